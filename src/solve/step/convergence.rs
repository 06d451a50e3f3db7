//! When Newton's method has converged.
//!
//! A small decrement λ² = gᵀH⁻¹g is not enough, since it also vanishes on the way to infinity. What proves a
//! minimum nearby is that the Hessian hardly changes over a full Newton step (Kantorovich's theorem). With δ
//! that relative change and ρ the ratio of successive λ, the next step changes the Hessian by about
//! δ·max(δ, ρ) and leaves an error of at most λ·ρ.

use crate::solve::driver::Run;
use crate::solve::{Criterion, StopReason};

/// The δ up to which the Hessian counts as holding still. It is near 1 on the way to infinity.
const STEADY: f64 = 1e-2;

/// The bound λ·ρ allowed on the error in the estimates of a likelihood, in standard errors.
const ESTIMATE_ERROR: f64 = 1e-6;

/// The λ² at which a start is the optimum of a likelihood already.
const ARRIVED: f64 = 1e-14;

/// The relative error allowed in the Hessian of a likelihood; that of a standard error is half as large.
const HESSIAN_ERROR: f64 = 5e-7;

/// The gain in log-likelihood below which steps that do not converge are examined.
const IDLE_LIKELIHOOD: f64 = 1e-10;

#[derive(Default)]
pub(in crate::solve) struct Convergence {
    /// λ² at the previous point, if a full Newton step led from there to here.
    pub previous: Option<f64>,
    /// The value when this test began, and the least gain predicted since.
    first_value: Option<f64>,
    least_gain: Option<f64>,
    idle: u32,
}

impl Convergence {
    /// The test passed by the Newton `step` with that `decrement`, if any. `change` gives δ.
    #[inline]
    pub fn test(
        &self,
        run: &Run,
        step: &[f64],
        decrement: f64,
        change: impl FnOnce() -> f64,
    ) -> Option<StopReason> {
        let passed = |threshold: f64| {
            let threshold = threshold.max(decrement);
            Some(StopReason { criterion: Criterion::NewtonDecrement, value: decrement, threshold })
        };
        let (likelihood, noise) = (run.function.is_likelihood(), run.state.noise);
        let Some(previous) = self.previous else {
            let arrived = likelihood && self.first_value.is_none() && decrement <= ARRIVED;
            return if arrived { passed(ARRIVED) } else { None };
        };
        // The λ² at which λ·ρ equals the error allowed.
        let threshold = if likelihood { ESTIMATE_ERROR * previous.sqrt() } else { 16.0 * noise };
        let tiny = !likelihood && run.trail.is_negligible(&run.state.point, step, 1e5);
        if decrement > threshold.max(16.0 * noise) && !tiny {
            return None;
        }
        let (delta, rho) = (change(), (decrement / previous).sqrt());
        let converged = match likelihood {
            true => decrement <= threshold && delta * delta.max(rho) <= HESSIAN_ERROR,
            false => tiny || delta.max(rho) <= 1e-4,
        };
        // In exact arithmetic ρ ≤ δ, so a decrement that has stopped falling is rounding error.
        let exhausted = rho > 0.5 && decrement <= 16.0 * noise;
        if delta <= STEADY && (converged || exhausted || decrement == 0.0) { passed(threshold) } else { None }
    }

    /// Whether steps have long gained next to nothing, given the `gain` predicted for the next `step`.
    #[inline]
    pub fn is_idle(&mut self, run: &Run, step: &[f64], gain: f64) -> bool {
        let state = &run.state;
        let gained = *self.first_value.get_or_insert(state.value()) - state.value();
        let total = run.trail.gain(state);
        let floor = match run.function.is_likelihood() {
            true => IDLE_LIKELIHOOD * total.min(1.0),
            false => f64::EPSILON.powi(2) * gained,
        };
        let falling = self.least_gain.is_none_or(|least| gain < 0.8 * least);
        if falling {
            self.least_gain = Some(gain);
        }
        let idle = gain <= floor
            || (gain <= 16.0 * state.noise && !falling)
            || (gain <= f64::EPSILON * total && run.trail.is_negligible(&state.point, step, 1.0));
        self.idle = if idle { self.idle + 1 } else { self.idle.saturating_sub(1) };
        self.idle > 3 || gain <= 0.0
    }
}
