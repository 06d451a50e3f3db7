//! A likelihood that reproduces its data exactly has no maximum: its scale shrinks until the residuals are
//! rounding errors, and those make an optimum of their own.

use super::{Inquiry, blame};
use crate::Result;
use crate::error::Cause;
use crate::linalg::largest;
use crate::objective::Order;

/// Noise of this share of the value, or of 1 for each row, means residuals within some tens of rounding errors.
const UNRESOLVED: f64 = 1e-4;

/// The distance that a scale's logarithm has to lie from the start, or after a warm start from 0.
const FAR: f64 = 10.0;

/// Its curvature stays as it was, while that of a location grows with the inverse square of the scale.
const BLUNT: f64 = 1e-6;

impl Inquiry<'_, '_> {
    /// The cause, if variables have gone far while making others ever sharper, and the value is now noisy.
    pub(super) fn exact_fit(&mut self) -> Result<Option<Cause>> {
        let (run, state) = (&*self.run, &self.run.state);
        if !(run.function.is_likelihood() && state.order == Order::Hessian) {
            return Ok(None);
        }
        let sharpest = state.curvatures().fold(0.0, f64::max);
        let runaway = |((&now, start), curvature): ((&f64, &f64), f64)| {
            let far = [now - start, now].into_iter().find(|distance| distance.abs() > FAR);
            far.filter(|_| curvature.abs() < BLUNT * sharpest).unwrap_or(0.0)
        };
        let direction: Vec<f64> =
            state.point.iter().zip(&run.trail.start).zip(state.curvatures()).map(runaway).collect();
        if largest(&direction) == 0.0 {
            return Ok(None);
        }
        let state = state.clone();
        let noise =
            self.jitter(&state)?.into_iter().filter(|change| change.is_finite()).fold(state.noise, f64::max);
        let size = state.value().abs().max(self.run.function.profile.rows.unwrap_or(1) as f64);
        Ok((noise > UNRESOLVED * size).then(|| blame::unbounded(self.run, &direction, None)))
    }
}
