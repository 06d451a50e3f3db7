//! The verdict: whether the point at which a solver halted is a minimum, and if not, why not.
//!
//! Where Newton's method has converged on a Hessian that holds still, nothing is left to check. Everything
//! else is decided by following the value along the directions that the Hessian cannot vouch for.

mod blame;
mod branch;
mod descent;
mod edge;
mod exact_fit;
mod kink;
mod line;
mod matrix_free;
mod ray;
mod survey;
mod valley;

pub(super) use matrix_free::converged_without_hessian;
use survey::Survey;

use super::driver::{Halt, Run};
use super::{Criterion, StopReason};
use crate::Result;
use crate::error::Cause;
use crate::linalg::{difference, dot, largest, quadratic_form};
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
    if let Some(cause) = inquiry.exact_fit()? {
        return Ok((Finding::Failure(cause), inquiry.no_improvement()));
    }
    if let Halt::Converged { reason, doubt, .. } = halt
        && doubt.as_ref().map_or(Ok(true), |direction| inquiry.curves_as_modelled(direction))?
    {
        let finding = match inquiry.march_goes_on()? {
            Some(cause) => Finding::Failure(cause),
            None => inquiry.check_branches()?,
        };
        return Ok((finding, *reason));
    }
    inquiry
        .run
        .function
        .raise(&mut inquiry.run.state, if dense { Order::Hessian } else { Order::Gradient })?;
    inquiry.margin = inquiry.measure_margin(&inquiry.run.state.clone())?;
    let mut finding = inquiry.explore(halt, dense)?;
    // Among kinks some line always gains a little, and Newton's method nothing.
    if matches!(finding, Finding::Resume) && dense && inquiry.run.state.is_piecewise() {
        finding = inquiry.examine_obstacle(&Halt::Slow, dense)?;
    }
    if matches!(finding, Finding::Minimum { kink: true }) {
        finding = inquiry.confirm_kink()?;
    }
    Ok((finding, inquiry.no_improvement()))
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
    fn no_improvement(&self) -> StopReason {
        StopReason { criterion: Criterion::Improvement, value: 0.0, threshold: self.margin }
    }

    fn explore(&mut self, halt: &Halt, dense: bool) -> Result<Finding> {
        let likelihood = self.run.function.is_likelihood();
        let negligible = (10.0 * self.margin).max(if likelihood { 1e-8 } else { 0.0 });
        let survey = match (dense, self.run.state.finite) {
            (_, false) => return self.examine_obstacle(halt, false),
            (true, _) => Survey::dense(self.run, if likelihood { negligible } else { 1e3 * negligible }),
            (false, _) => Survey::matrix_free(self.run, negligible)?,
        };
        self.stationary =
            survey.decrement <= negligible || self.is_immaterial(&survey.newton, 1.0, survey.decrement);
        let marched = self.marched_to_the_end();
        // Far along a march the function's own arithmetic breaks down, and rays would only find its noise.
        if let (Some(cause), true) = (&marched, likelihood && matches!(halt, Halt::Stalled)) {
            return Ok(Finding::Failure(cause.clone()));
        }
        if self.run.state.value() < -1e250 {
            let travel = difference(&self.run.state.point, &self.run.trail.start);
            return Ok(Finding::Failure(blame::unbounded(
                self.run,
                &blame::gainful(self.run, &travel),
                None,
            )));
        }
        if matches!(halt, Halt::Stalled | Halt::Idle)
            && let Some(finding) = self.examine_edge()?
        {
            return Ok(finding);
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
        if let Some(finding) = self.lost_in_valley(&survey)? {
            return Ok(finding);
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
        // Steps that creep along a kink can keep their length too, but a march covers ground.
        (faded && last && free && self.span(&march.step) < 1e4)
            .then(|| blame::unbounded(run, &march.step, Some(&march.marching)))
    }

    /// The cause, if a likelihood still improves along a march where its Hessian says that it must worsen.
    /// Far out, underflow in the chain rule can leave a Hessian that is regular and wrong.
    fn march_goes_on(&mut self) -> Result<Option<Cause>> {
        let run = &*self.run;
        let applies = run.function.is_likelihood()
            && run.function.bounds.is_none()
            && run.state.order == Order::Hessian;
        let Some(step) = run.trail.march.as_ref().filter(|_| applies).map(|march| march.step.clone()) else {
            return Ok(None);
        };
        let curvature = quadratic_form(&run.state.evaluation.hessian, &step);
        let distance = (2.0 * (1e3 * self.margin).max(1e-4) / curvature).sqrt();
        let rises =
            self.sample(&step, distance, Order::Value)? > self.run.state.value() + self.margin.max(1e-11);
        Ok((!rises).then(|| blame::unbounded(self.run, &step, None)))
    }

    /// Follows the directions in which the run has been moving, or would move next.
    fn follow_drift(&mut self, survey: &Survey, halt: &Halt) -> Result<Option<Finding>> {
        let (trail, point) = (&self.run.trail, &self.run.state.point);
        let (travel, mut drifts) = (difference(point, &trail.start), Vec::new());
        // A slope that has not eased over the whole run drowns everything else, so it comes first.
        let gainful = blame::gainful(self.run, &travel);
        if -dot(&gainful, self.run.state.gradient()) > 0.5 * trail.gain(&self.run.state) {
            drifts.push(gainful);
        }
        drifts.extend(trail.march.as_ref().map(|march| march.step.clone()));
        if matches!(halt, Halt::Slow) {
            drifts.push(trail.step.clone());
        }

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

/// The vector of `n` entries that is zero but for `length` at `index`.
fn axis(n: usize, index: usize, length: f64) -> Vec<f64> {
    (0..n).map(|j| if j == index { length } else { 0.0 }).collect()
}
