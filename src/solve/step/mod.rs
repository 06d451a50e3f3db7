//! Step rules: how far to go along a direction, or within a model.

mod backtracking;
mod convergence;
pub(super) mod golden_section;
mod learning_rate;
pub(super) mod line_search;
pub(super) mod trust_region;
mod wolfe;

use super::driver::Run;
use crate::linalg::dot;
use crate::objective::Order;

/// The decrease from the current point to the trial, `step` away; −∞ if the trial is not finite.
///
/// Below the rounding noise of the value it is taken from the slopes at both ends, by the trapezoid rule. So
/// it is when they confirm the `predicted` decrease and cancellation could explain a value that does not.
#[inline]
fn decrease(run: &Run, step: &[f64], predicted: f64) -> f64 {
    let (from, to) = (&run.state, &run.trial);
    let by_values = from.value() - to.value();
    if !to.finite || (by_values > 0.25 * predicted && by_values > 30.0 * from.noise) {
        return by_values;
    }
    let by_slopes = -0.5 * (dot(from.gradient(), step) + dot(to.gradient(), step));
    let cancellation = || {
        let squares = from.curvatures().zip(&from.point).map(|(h, x)| h.abs() * x * x);
        let terms = if from.order == Order::Hessian { squares.sum() } else { 0.0 };
        1e4 * from.noise + 100.0 * f64::EPSILON * (terms + run.trail.gain(from))
    };
    let discrepancy = (by_values - by_slopes).abs();
    let confirmed = (by_slopes - predicted).abs() <= 0.1 * predicted && discrepancy <= cancellation();
    if discrepancy <= 30.0 * from.noise || confirmed { by_slopes } else { by_values }
}
