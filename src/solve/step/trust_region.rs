//! The trust-region step rule (Nocedal and Wright, algorithm 4.1), for any quadratic model.

use super::convergence::Convergence;
use super::decrease;
use crate::Result;
use crate::linalg::{dot, scale};
use crate::objective::Order;
use crate::solve::driver::{Halt, Run, Stepper};
use crate::solve::function::{Function, State};
use crate::solve::{Loss, StopReason};

/// A quadratic model of the function around the current point, in a norm scaled to its curvature.
pub(in crate::solve) trait Model {
    const ORDER: Order;

    /// Takes the scaling from a new point. Called once per point, before [`Model::factor`].
    fn rescale(&mut self, run: &Run);

    /// Factors the model over the variables that are not `held`. If it has a minimum, writes the step to it
    /// and returns the decrement.
    fn factor(
        &mut self,
        function: &mut Function,
        at: &State,
        held: &[bool],
        step: &mut [f64],
    ) -> Result<Option<f64>>;

    /// Writes the step that minimises the model within about `radius`.
    fn constrained_step(&mut self, radius: f64, step: &mut [f64]);

    /// Bends a `step` that went badly, by what its `trial` point has shown of the curvature. Tells whether it
    /// did. A good step would have brought the value down to `wanted`.
    fn bend(&mut self, _loss: Loss, _from_to: (&State, &State), _wanted: f64, _step: &mut [f64]) -> bool {
        false
    }

    /// The scaled length of a step.
    fn length(&self, step: &[f64]) -> f64;

    /// The radius to begin with, given the length of the step to the model's minimum.
    fn first_radius(&self, at: &State, full_length: Option<f64>) -> f64;

    /// The decrease that the model predicts.
    fn predicted(&mut self, at: &State, step: &[f64]) -> f64;

    /// The relative change in the model's curvature since the `previous` point.
    fn change(&self, at: &State, previous: &State) -> f64;

    /// Whether the model has the exact Hessian, positive definite beyond doubt from rounding.
    fn is_regular(&mut self) -> bool;

    /// The axis of the factorisation along which a move by the variable's size gains least, if that is
    /// under `negligible`.
    fn flat_direction(&self, run: &Run, held: &[bool], negligible: f64) -> Option<Vec<f64>>;
}

/// The share of the predicted decrease that makes a step good.
const GOOD: f64 = 0.75;

/// Trials in one iteration. Each shrinks the radius at least by half.
const TRIALS: usize = 60;

/// Iterations without a full Newton step after which the verdict looks for a kink or an edge. A
/// piecewise function gets a fifth as many.
const PATIENCE: usize = 150;

#[derive(Default)]
pub(in crate::solve) struct TrustRegion<M> {
    model: M,
    radius: Option<f64>,
    convergence: Convergence,
    held: Vec<bool>,
    full_step: Vec<f64>,
    step: Vec<f64>,
    spare: State,
    constrained_iterations: usize,
}

impl<M: Model> Stepper for TrustRegion<M> {
    fn order(&self) -> Order {
        M::ORDER
    }

    fn advance(&mut self, run: &mut Run) -> Result<Option<Halt>> {
        let n = run.state.point.len();
        self.full_step.resize(n, 0.0);
        self.step.resize(n, 0.0);
        run.function.mark_held(&run.state, &mut self.held);
        self.model.rescale(run);
        let mut decrement =
            self.model.factor(&mut run.function, &run.state, &self.held, &mut self.full_step)?;
        if let Some(decrement) = decrement {
            let change = || self.model.change(&run.state, &run.trial);
            if let Some(reason) = self.convergence.test(run, &self.full_step, decrement, change) {
                if self.model.is_regular() {
                    return self.finish(run, reason).map(Some);
                }
                if self.convergence.previous.is_some() && M::ORDER == Order::Hessian {
                    return Ok(Some(Halt::Idle));
                }
            }
            if self.convergence.is_idle(run, &self.full_step, decrement) {
                return Ok(Some(Halt::Idle));
            }
        }
        while decrement.is_some() && self.hold_blocked(run) {
            decrement = self.model.factor(&mut run.function, &run.state, &self.held, &mut self.full_step)?;
        }
        let patience = if run.state.is_piecewise() { PATIENCE / 5 } else { PATIENCE };
        if self.constrained_iterations >= patience && M::ORDER == Order::Hessian {
            self.constrained_iterations = 0;
            return Ok(Some(Halt::Slow));
        }
        self.search(run, decrement)
    }
}

impl<M: Model> TrustRegion<M> {
    /// Shrinks the radius until a step succeeds.
    #[inline]
    fn search(&mut self, run: &mut Run, decrement: Option<f64>) -> Result<Option<Halt>> {
        let full_length = decrement.map(|_| self.model.length(&self.full_step));
        let mut radius = self.radius.unwrap_or_else(|| self.model.first_radius(&run.state, full_length));
        let mut retreat = 0.25;
        for trial in 0..TRIALS {
            if !radius.is_normal() {
                break;
            }
            let mut full = decrement.filter(|_| full_length.is_some_and(|length| length <= 1.1 * radius));
            match full {
                Some(_) => self.step.copy_from_slice(&self.full_step),
                None => self.model.constrained_step(radius, &mut self.step),
            }
            let length = self.model.length(&self.step).min(1.1 * radius);
            if run.function.bounds.is_some() && self.respect_bounds(run) {
                full = None;
            }
            let predicted =
                full.map_or_else(|| self.model.predicted(&run.state, &self.step), |full| 0.5 * full);
            if full.is_none()
                && trial == 0
                && predicted > 0.0
                && self.is_idle_within(run, predicted, decrement)
            {
                return Ok(Some(Halt::Idle));
            }
            if predicted.is_nan() || predicted <= 0.0 {
                radius = 0.25 * length;
                continue;
            }
            run.function.evaluate_along(&mut run.trial, (&run.state.point, &self.step), 1.0, M::ORDER)?;
            let unmoved = run.trial.point == run.state.point;
            if unmoved && full.is_none() {
                break;
            }
            let mut actual = if unmoved { predicted } else { decrease(run, &self.step, predicted) };
            if actual < GOOD * predicted
                && let Some(better) = self.try_bent(run, predicted, actual)?
            {
                (actual, full) = (better, None);
            }
            let ratio = actual / predicted;
            radius = if (ratio - 1.0).abs() <= 1e-3 {
                radius.min(8.0 * length).max(4.0 * length)
            } else if ratio >= GOOD {
                radius.min(4.0 * length).max(2.0 * length)
            } else if ratio >= 0.25 {
                radius.min(2.0 * length)
            } else if ratio > -1e3 {
                // The minimum of the parabola through the two values and the slope (Moré 1978, section 4).
                let slope = -dot(run.state.gradient(), &self.step);
                length * (0.5 * slope / (slope - actual)).clamp(0.1, 0.5)
            } else {
                // Overflow says little about the right length, so the retreat speeds up.
                retreat = f64::max(0.4 * retreat, 1e-8);
                length * retreat
            };
            if ratio > 1e-4 {
                self.radius = Some(radius);
                self.convergence.previous = full;
                self.constrained_iterations =
                    if full.is_some() { 0 } else { self.constrained_iterations + 1 };
                run.accept();
                return Ok(None);
            }
        }
        Ok(Some(Halt::Stalled))
    }

    /// Tries the bent step, and keeps it as the trial point if its decrease is better than `actual`.
    #[inline]
    fn try_bent(&mut self, run: &mut Run, predicted: f64, actual: f64) -> Result<Option<f64>> {
        let wanted = run.state.value() - GOOD * predicted;
        let measurable = run.trial.finite && predicted > 1e3 * run.state.noise;
        if !(measurable
            && self.model.bend(run.function.loss, (&run.state, &run.trial), wanted, &mut self.step))
        {
            return Ok(None);
        }
        run.function.evaluate_along(&mut self.spare, (&run.state.point, &self.step), 1.0, M::ORDER)?;
        let decrease = run.state.value() - self.spare.value();
        if decrease > actual {
            std::mem::swap(&mut run.trial, &mut self.spare);
        }
        Ok((decrease > actual).then_some(decrease))
    }

    /// The test for idleness where the radius, and not the model's minimum, sets the step.
    fn is_idle_within(&mut self, run: &Run, predicted: f64, decrement: Option<f64>) -> bool {
        let cramped =
            decrement.is_none_or(|_| predicted <= run.state.noise && self.constrained_iterations > 20);
        cramped && self.convergence.is_idle(run, &self.step, predicted)
    }

    /// Also holds the variables on a bound that the full step would push through it; tells if there are any.
    fn hold_blocked(&mut self, run: &Run) -> bool {
        let mut any = false;
        if run.function.bounds.is_some() {
            for (j, held) in self.held.iter_mut().enumerate().filter(|(_, held)| !**held) {
                *held = run.function.blocks(j, run.state.point[j], self.full_step[j]);
                any |= *held;
            }
        }
        any
    }

    /// Replaces a step that leaves the bounds by the better of its projection and its part up to the first
    /// bound. Tells whether it did.
    fn respect_bounds(&mut self, run: &Run) -> bool {
        let point = &run.state.point;
        let (mut projected, mut share) = (self.step.clone(), 1.0f64);
        for (j, step) in projected.iter_mut().enumerate() {
            let (lower, upper) = run.function.limits(j);
            let target = point[j] + *step;
            if target < lower || target > upper {
                // Slightly past the bound, so that the projection of the point lands on it exactly.
                let allowed = (target.clamp(lower, upper) - point[j]) * (1.0 + 4.0 * f64::EPSILON);
                share = share.min(allowed / *step);
                *step = allowed;
            }
        }
        if projected == self.step {
            return false;
        }
        scale(&mut self.step, share);
        if self.model.predicted(&run.state, &projected) >= self.model.predicted(&run.state, &self.step) {
            self.step = projected;
        }
        true
    }

    /// Takes the last Newton step. For a likelihood the test has shown that the Hessian would not change, so
    /// the pass over the data is saved.
    fn finish(&mut self, run: &mut Run, reason: StopReason) -> Result<Halt> {
        let likelihood = run.function.is_likelihood();
        let steady = self.convergence.previous.is_some();
        let negligible = (1e3 * run.state.noise).max(if likelihood { 1e-8 } else { 0.0 });
        let doubt = self.model.flat_direction(run, &self.held, negligible);
        let State { point, evaluation, .. } = &mut run.state;
        if likelihood && M::ORDER == Order::Hessian {
            crate::linalg::add_scaled(point, 1.0, &self.full_step);
            run.function.project(point);
            evaluation.value -= 0.5 * reason.value;
            crate::linalg::transposed_product(&evaluation.hessian, &self.full_step, &mut self.step);
            crate::linalg::add_scaled(&mut evaluation.gradient, 1.0, &self.step);
        } else if point.iter().zip(&self.full_step).any(|(x, step)| step.abs() > 4.0 * f64::EPSILON * x.abs())
        {
            run.function.evaluate_along(&mut run.trial, (point, &self.full_step), 1.0, M::ORDER)?;
            if run.trial.value() <= run.state.value() + 1e3 * run.state.noise {
                std::mem::swap(&mut run.state, &mut run.trial);
            }
        }
        Ok(Halt::Converged { reason, steady, doubt })
    }
}
