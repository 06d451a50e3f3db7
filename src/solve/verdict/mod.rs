//! The verdict: whether the point at which a solver halted is a minimum, and if not, why not.
//!
//! Where Newton's method has converged on a Hessian that holds still, nothing is left to check. Everything
//! else is decided by following the value along the directions that the Hessian cannot vouch for.

mod blame;
mod branch;
mod kink;
mod matrix_free;
mod ray;
mod survey;

pub(super) use matrix_free::converged_without_hessian;
use ray::{End, Ray};
use survey::Survey;

use super::driver::{Halt, Run};
use super::{Criterion, StopReason};
use crate::Result;
use crate::error::Cause;
use crate::linalg::{all_finite, difference, dot, generic_entry, largest, quadratic_form};
use crate::objective::Order;

/// Flat directions that are followed one by one. Mixtures cover the rest.
const FLAT_RAYS: usize = 24;

pub(super) enum Finding {
    Minimum {
        kink: bool,
    },
    /// The solver should go on, usually from a better point.
    Resume,
    /// The run has moved along the edge of the domain. If that is all it can do, this is the cause.
    Slid(Cause),
    Failure(Cause),
}

/// One examination of one point.
struct Inquiry<'a, 'b> {
    run: &'a mut Run<'b>,
    /// Differences in value up to this are noise.
    margin: f64,
    /// Whether Newton's method has nothing left to gain in the directions of clear curvature.
    stationary: bool,
    /// Set when some direction is level both ways, and when one rises by a kink.
    level: bool,
    kink: bool,
}

/// Judges the point at which Newton's method halted, and gives the test that it passed.
pub(super) fn examine(run: &mut Run, halt: &Halt, dense: bool) -> Result<(Finding, StopReason)> {
    let margin = 100.0 * run.state.noise;
    let mut inquiry = Inquiry { run, margin, stationary: false, level: false, kink: false };
    if let Halt::Converged { reason, doubt, .. } = halt
        && doubt.as_ref().map_or(Ok(true), |direction| inquiry.curves_as_modelled(direction))?
    {
        return Ok((inquiry.check_branches()?, *reason));
    }
    inquiry
        .run
        .function
        .raise(&mut inquiry.run.state, if dense { Order::Hessian } else { Order::Gradient })?;
    inquiry.measure_noise()?;
    let finding = inquiry.explore(halt, dense)?;
    Ok((finding, StopReason { criterion: Criterion::Improvement, value: 0.0, threshold: inquiry.margin }))
}

/// The coefficients along which the value curves downwards, if the current point is next to a saddle.
pub(super) fn saddle(run: &mut Run) -> Result<Option<Vec<String>>> {
    run.function.raise(&mut run.state, Order::Hessian)?;
    if !run.state.finite {
        return Ok(None);
    }
    let (state, survey) = (&run.state, Survey::dense(run, 0.0));
    let directions = survey.flat.iter().map(|(_, direction)| direction).chain(&survey.extra);
    let mut downward = directions.filter(|direction| {
        let curvature = quadratic_form(&state.evaluation.hessian, direction);
        let size: f64 = direction.iter().zip(&survey.scales).map(|(d, scale)| (d * scale).powi(2)).sum();
        let distance = dot(state.gradient(), direction) / curvature;
        curvature < -1e-8 * size && run.trail.is_negligible(&state.point, direction, 1e-5 * distance.abs())
    });
    Ok(downward.next().map(|direction| blame::names(run, [&direction[..]], &survey.scales)))
}

impl Inquiry<'_, '_> {
    /// Raises the margin to what rounding is seen to do, since a value may hide cancellation.
    fn measure_noise(&mut self) -> Result<()> {
        self.margin = 100.0 * self.run.state.noise;
        for draw in 0..3 {
            let point = self.run.state.point.iter().enumerate();
            let jitter: Vec<f64> = point.map(|(j, x)| x * generic_entry(j, draw)).collect();
            let value = self.sample(&jitter, 4.0 * f64::EPSILON, Order::Value)?;
            let change = (value - self.run.state.value()).abs();
            // More than this is a jump or a pole, not rounding.
            if change <= 1e-6 * (self.run.trail.gain(&self.run.state) + value.abs()) && value.is_finite() {
                self.margin = self.margin.max(4.0 * change);
            }
        }
        Ok(())
    }

    fn explore(&mut self, halt: &Halt, dense: bool) -> Result<Finding> {
        let likelihood = self.run.function.is_likelihood();
        let negligible = (10.0 * self.margin).max(if likelihood { 1e-8 } else { 0.0 });
        let survey = match (dense, self.run.state.finite) {
            (_, false) => return self.examine_obstacle(halt, false),
            (true, _) => Survey::dense(self.run, negligible),
            (false, _) => Survey::matrix_free(self.run, negligible)?,
        };
        self.stationary =
            survey.decrement <= negligible || self.is_immaterial(&survey.newton, 1.0, survey.decrement);
        let marched = self.marched_to_the_end();
        // Far along a march the function's own arithmetic breaks down, and rays would only find its noise.
        if let (Some(cause), true) = (&marched, likelihood && matches!(halt, Halt::Stalled)) {
            return Ok(Finding::Failure(cause.clone()));
        }
        if let Some(finding) = self.follow_drift(&survey, halt)? {
            return Ok(finding);
        }
        if matches!(halt, Halt::Slow) {
            return self.examine_obstacle(halt, dense);
        }
        if let Some(cause) = marched {
            return Ok(Finding::Failure(cause));
        }
        if !self.stationary {
            return self.examine_obstacle(halt, dense);
        }
        if let Some(finding) = self.follow_flat_directions(&survey)? {
            return Ok(finding);
        }
        // A slope that no ray could turn into a gain lies across a kink or against an edge.
        let gradient = self.run.state.gradient();
        let slope =
            |(j, direction): &(usize, Vec<f64>)| dot(gradient, direction).abs() * self.run.trail.size(*j);
        if self.kink && survey.flat.iter().any(|flat| slope(flat) > 1e3 * negligible) {
            return self.examine_obstacle(halt, dense);
        }
        let regular = matches!(halt, Halt::Converged { steady: true, .. })
            || (survey.flat.is_empty() && self.curves_as_modelled(&survey.newton)?);
        if likelihood && (self.level || !(regular || self.kink)) {
            let flat = survey.flat.iter().map(|(_, direction)| direction.as_slice());
            let directions = flat.chain(survey.flat.is_empty().then_some(survey.newton.as_slice()));
            return Ok(Finding::Failure(Cause::NotIdentified {
                names: blame::names(self.run, directions, &survey.scales),
            }));
        }
        if dense
            && !self.kink
            && let Some(finding) = self.follow_valleys(&survey)?
        {
            return Ok(finding);
        }
        if self.kink { Ok(Finding::Minimum { kink: true }) } else { self.check_branches() }
    }

    /// Whether a move is too short, and its `gain` too small, to be worth making.
    fn is_immaterial(&self, direction: &[f64], distance: f64, gain: f64) -> bool {
        let (state, trail) = (&self.run.state, &self.run.trail);
        gain <= f64::EPSILON * trail.gain(state)
            && trail.is_negligible(&state.point, direction, 0.1 * distance)
    }

    /// The cause, if variables marched on until their gains were lost in rounding and no bound awaits them.
    fn marched_to_the_end(&self) -> Option<Cause> {
        let (run, march) = (&*self.run, self.run.trail.march.as_ref()?);
        let small = if run.function.is_likelihood() { 1e-4 } else { 1e2 * self.margin };
        let faded = march.gain <= small.min(1e-4 * run.trail.gain(&run.state));
        let last = march.value - run.state.value() <= 30.0 * march.gain + self.margin;
        let open = |j: usize| {
            let (lower, upper) = run.function.limits(j);
            if march.step[j] > 0.0 { upper } else { lower }.is_infinite()
        };
        let free = (0..march.step.len()).all(|j| !march.marching[j] || open(j));
        (faded && last && free).then(|| blame::unbounded(run, &march.step, Some(&march.marching)))
    }

    /// Follows the directions in which the run has been moving, or would move next.
    fn follow_drift(&mut self, survey: &Survey, halt: &Halt) -> Result<Option<Finding>> {
        let (trail, point) = (&self.run.trail, &self.run.state.point);
        let mut drifts = Vec::new();
        drifts.extend(trail.march.as_ref().map(|march| march.step.clone()));
        if matches!(halt, Halt::Slow) {
            drifts.push(trail.step.clone());
        }
        let travel = difference(point, &trail.start);
        drifts.extend([survey.combine(|j| travel[j]), survey.combine(|j| point[j]), survey.newton.clone()]);
        for direction in drifts {
            if let Some(finding) = self.follow_line(&direction, 1.0)? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    fn follow_flat_directions(&mut self, survey: &Survey) -> Result<Option<Finding>> {
        let flat = survey.flat.iter().take(FLAT_RAYS).map(|(_, direction)| direction);
        for direction in flat.chain(&survey.extra) {
            if let Some(finding) = self.follow_line(direction, f64::INFINITY)? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    /// Follows a line both ways, from the distance `first` or a small share of the variables' sizes.
    fn follow_line(&mut self, direction: &[f64], first: f64) -> Result<Option<Finding>> {
        if !(all_finite(direction) && largest(direction) > 1e-290) {
            return Ok(None);
        }
        let first = first.min(1e-7 * self.span(direction)).max(f64::EPSILON * self.span(direction));
        let opposite: Vec<f64> = direction.iter().map(|d| -d).collect();
        let ahead = self.follow(direction, first)?;
        if let Some(finding) = self.take_descent(direction, ahead)? {
            return Ok(Some(finding));
        }
        let behind = self.follow(&opposite, first)?;
        if let Some(finding) = self.take_descent(&opposite, behind)? {
            return Ok(Some(finding));
        }
        match (ahead.end, behind.end) {
            (End::Level, End::Level) => self.level = true,
            (End::Level, End::Rise(back)) => return self.judge_plateau(direction, ahead, back),
            (End::Rise(back), End::Level) => return self.judge_plateau(&opposite, behind, back),
            (End::Bound(distance), End::Rise(_)) if self.presses_on(direction, distance)? => {
                return self.move_to(direction, distance);
            }
            (End::Rise(distance), End::Rise(back)) if !self.kink => {
                self.kink =
                    self.rises_by_kink(direction, distance)? || self.rises_by_kink(&opposite, back)?;
            }
            (End::Wall, _) | (_, End::Wall) => {
                self.stationary &= !self.leans_on_wall(direction, [ahead, behind])
            }
            (End::Level | End::Bound(_), End::Level | End::Bound(_)) => self.level = true,
            _ => {}
        }
        Ok(None)
    }

    /// Whether the function slopes down into a wall that is too close for the gain to show.
    fn leans_on_wall(&self, direction: &[f64], [ahead, behind]: [Ray; 2]) -> bool {
        let gain = -dot(self.run.state.gradient(), direction) * self.span(direction);
        (ahead.end == End::Wall && gain > 1e4 * self.margin)
            || (behind.end == End::Wall && -gain > 1e4 * self.margin)
    }

    /// Whether the slope leads to a bound at `distance`, although the value cannot show it.
    fn presses_on(&mut self, direction: &[f64], distance: f64) -> Result<bool> {
        let downhill =
            dot(self.run.state.gradient(), direction) < 0.0 && self.slope(direction, distance)? <= 0.0;
        Ok(downhill
            && !self.run.trail.is_negligible(
                &self.run.state.point,
                &difference(&self.run.trial.point, &self.run.state.point),
                1.0,
            ))
    }

    /// Acts on a ray that found a better point.
    fn take_descent(&mut self, direction: &[f64], ray: Ray) -> Result<Option<Finding>> {
        let Some((distance, value)) = ray.better else { return Ok(None) };
        // Behind a link, the wall at the end of a march is underflow.
        let linked = self.run.function.is_likelihood() && self.run.trail.streak >= 16;
        match ray.end {
            End::Abyss => Ok(Some(Finding::Failure(blame::unbounded(self.run, direction, None)))),
            End::Wall if linked => Ok(Some(Finding::Failure(blame::unbounded(self.run, direction, None)))),
            End::Level if self.stationary => Ok(None),
            _ if self.is_immaterial(direction, distance, self.run.state.value() - value) => Ok(None),
            _ => self.move_to(direction, distance),
        }
    }

    /// Judges a line that never rises ahead, and rises at the distance `back` behind.
    fn judge_plateau(&mut self, direction: &[f64], ahead: Ray, back: f64) -> Result<Option<Finding>> {
        if !self.stationary {
            return Ok(None);
        }
        if self.reaches_floor(direction, back)? {
            self.level = true;
            return ahead.better.map_or(Ok(None), |(distance, _)| self.move_to(direction, distance));
        }
        let march = self.run.trail.march.as_ref().filter(|march| march.step == direction);
        Ok(Some(Finding::Failure(blame::unbounded(
            self.run,
            direction,
            march.map(|march| &march.marching[..]),
        ))))
    }

    /// A straight line leaves a curved valley. So step along each flat direction, return to the valley's floor
    /// by Newton steps in the other variables, and compare the value there.
    fn follow_valleys(&mut self, survey: &Survey) -> Result<Option<Finding>> {
        for (_, direction) in survey.flat.iter().take(4) {
            for share in [0.3, -0.3, 0.01, -0.01] {
                self.sample(direction, share * self.span(direction), Order::Hessian)?;
                for _ in 0..8 {
                    let run = &mut *self.run;
                    let step =
                        run.trial.finite.then(|| survey::partial_newton_step(&run.trial, &survey.excluded));
                    let Some(step) = step.flatten() else { break };
                    let origin = run.trial.point.clone();
                    run.function.evaluate_along(&mut run.trial, (&origin, &step), 1.0, Order::Hessian)?;
                    let gain = run.state.value() - run.trial.value();
                    if gain > self.margin.max(f64::EPSILON.powi(2) * run.trail.gain(&run.state)) {
                        run.accept();
                        return Ok(Some(Finding::Resume));
                    }
                    if -dot(&step, run.trial.gradient()).abs() > -1e-3 * self.margin {
                        break;
                    }
                }
            }
        }
        Ok(None)
    }

    /// The gradient is not small, yet Newton's method cannot use it: an edge or a kink is in the way.
    fn examine_obstacle(&mut self, halt: &Halt, dense: bool) -> Result<Finding> {
        self.run.function.evaluate(&mut self.run.state, Order::Gradient)?;
        if matches!(halt, Halt::Slow) {
            if dense && self.run.trail.streak < 16 {
                self.descend_through_kinks(100)?;
            }
            return Ok(Finding::Resume);
        }
        if let Some(finding) = self.examine_edge()? {
            return Ok(finding);
        }
        let n = self.run.state.point.len();
        if dense && self.descend_through_kinks(200 * n + 200)? {
            return Ok(Finding::Resume);
        }
        let finding = if dense { self.balance_gradients()? } else { None };
        Ok(finding
            .unwrap_or_else(|| Finding::Failure(Cause::Stalled { gradient_norm: self.run.gradient_norm() })))
    }

    /// If a tiny move downhill in some variables leaves the domain, slides along the others, or reports them.
    fn examine_edge(&mut self) -> Result<Option<Finding>> {
        let gradient = self.run.function.projected_gradient(&self.run.state);
        let downhill =
            |(j, g): (usize, &f64)| if *g == 0.0 { 0.0 } else { -self.run.trail.size(j).copysign(*g) };
        let mut blocked: Vec<f64> = gradient.iter().enumerate().map(downhill).collect();
        if self.sample(&blocked, 1e-7, Order::Hessian.min(self.run.state.order))?.is_finite() {
            return Ok(None);
        }
        let (mut slid, all) = (false, blocked.clone());
        for j in (0..blocked.len().min(500)).filter(|&j| gradient[j] != 0.0) {
            let mut axis = vec![0.0; blocked.len()];
            axis[j] = blocked[j];
            if self.sample(&axis, 1e-7, Order::Gradient)?.is_finite() {
                blocked[j] = 0.0;
            } else {
                // Away from the edge, in case a slope that points at it misleads.
                axis[j] = -axis[j];
            }
            if let Ray { better: Some((distance, _)), .. } = self.follow(&axis, 1e-7)? {
                slid |= self.move_to(&axis, distance)?.is_some();
            }
        }
        let blocked = if largest(&blocked) > 0.0 { blocked } else { all };
        let cause = Cause::EdgeOfDomain { names: blame::names(self.run, [&blocked[..]], &[]) };
        Ok(Some(if slid { Finding::Slid(cause) } else { Finding::Failure(cause) }))
    }

    /// Whether the value rises both ways along `direction` as the Hessian says, within a factor of 2.
    fn curves_as_modelled(&mut self, direction: &[f64]) -> Result<bool> {
        let state = &self.run.state;
        if largest(direction) == 0.0 {
            return Ok(true);
        }
        let curvature = match state.order {
            Order::Hessian => quadratic_form(&state.evaluation.hessian, direction),
            _ => 1.0,
        };
        let rise = (10.0 * self.margin).max(if self.run.function.is_likelihood() { 1e-6 } else { 0.0 });
        let (origin, distance) = (state.value(), (2.0 * rise / curvature).sqrt());
        for distance in [distance, -distance] {
            if !(0.5 * rise..2.0 * rise).contains(&(self.sample(direction, distance, Order::Value)? - origin))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Moves the run along `direction`, backing off from a point whose derivatives are not finite.
    fn move_to(&mut self, direction: &[f64], distance: f64) -> Result<Option<Finding>> {
        let order = self.run.state.order.max(Order::Gradient);
        for share in [1.0, 0.99, 0.5, 0.1] {
            if self.sample(direction, share * distance, order)? <= self.run.state.value() + self.margin {
                self.run.accept();
                return Ok(Some(Finding::Resume));
            }
        }
        Ok(None)
    }
}
