//! Finite differences, for the derivatives that a hand-written problem leaves out (Nocedal and Wright,
//! section 8.1).

use super::function::{Function, State};
use crate::Result;
use crate::linalg::{largest, set_scaled};
use crate::objective::Order;

/// About ∛ε, which balances rounding against truncation in a central difference.
const RELATIVE_STEP: f64 = 6e-6;

impl Function<'_> {
    /// Fills the highest order of `state` from differences of the order below.
    #[cold]
    pub fn evaluate_by_differences(&mut self, state: &mut State) -> Result<()> {
        let order = state.order;
        let below = if order == Order::Hessian { Order::Gradient } else { Order::Value };
        self.evaluate(state, below)?;
        state.order = order;
        if !state.finite {
            return Ok(());
        }
        let mut nearby = State::at(&state.point);
        if order == Order::Gradient {
            return self.differentiate(
                &state.point,
                &mut state.evaluation.gradient,
                &mut |function, point, out| {
                    nearby.point.copy_from_slice(point);
                    function.evaluate(&mut nearby, below).map(|()| out[0] = nearby.value())
                },
            );
        }
        if self.profile.hessian_product {
            let n = state.point.len();
            let mut axis = vec![0.0; n];
            self.counts.hessian_products += n;
            for (j, column) in state.evaluation.hessian.chunks_exact_mut(n).enumerate() {
                axis[j] = 1.0;
                self.problem.hessian_product(&state.point, &axis, column)?;
                axis[j] = 0.0;
            }
            return Ok(());
        }
        self.differentiate_gradient(
            &state.point,
            &mut state.evaluation.hessian,
            &mut |function, point, out| {
                nearby.point.copy_from_slice(point);
                function.evaluate(&mut nearby, below)?;
                set_scaled(out, if nearby.finite { 1.0 } else { f64::NAN }, nearby.gradient());
                Ok(())
            },
        )
    }

    /// The symmetric derivative of a `gradient`.
    pub fn differentiate_gradient(
        &mut self,
        point: &[f64],
        hessian: &mut [f64],
        gradient: Sample,
    ) -> Result<()> {
        self.differentiate(point, hessian, gradient)?;
        let n = point.len();
        for (i, j) in (0..n).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let mean = 0.5 * (hessian[j * n + i] + hessian[i * n + j]);
            (hessian[j * n + i], hessian[i * n + j]) = (mean, mean);
        }
        Ok(())
    }

    /// Writes a column per variable: central differences, or one-sided at a bound or the edge of the domain.
    fn differentiate(&mut self, point: &[f64], derivative: &mut [f64], sample: Sample) -> Result<()> {
        let rows = (derivative.len() / point.len().max(1)).max(1);
        let (mut moved, mut behind) = (point.to_vec(), vec![0.0; rows]);
        for (j, ahead) in derivative.chunks_exact_mut(rows).enumerate() {
            let (lower, upper) = self.limits(j);
            let step = RELATIVE_STEP * point[j].abs().max(1e-2);
            let mut ends = [(point[j] + step).min(upper), (point[j] - step).max(lower)];
            for (end, out) in ends.iter_mut().zip([&mut *ahead, &mut behind]) {
                moved[j] = *end;
                sample(self, &moved, out)?;
                moved[j] = point[j];
                if !crate::linalg::all_finite(out) {
                    *end = point[j];
                    sample(self, &moved, out)?;
                }
            }
            let width = (ends[0] - ends[1]).max(f64::MIN_POSITIVE);
            ahead.iter_mut().zip(&behind).for_each(|(ahead, behind)| *ahead = (*ahead - behind) / width);
        }
        Ok(())
    }

    /// Hessian × vector as a forward difference of gradients (equation 8.20).
    pub fn product_by_differences(&mut self, at: &State, vector: &[f64], product: &mut [f64]) -> Result<()> {
        let length = f64::EPSILON.sqrt() * largest(&at.point).max(1e-2) / largest(vector).max(1e-290);
        let mut nearby = State::default();
        self.evaluate_along(&mut nearby, (&at.point, vector), length, Order::Gradient)?;
        product.fill(f64::NAN);
        if nearby.finite {
            let gradients = nearby.gradient().iter().zip(at.gradient());
            product.iter_mut().zip(gradients).for_each(|(entry, (new, old))| *entry = (new - old) / length);
        }
        Ok(())
    }
}

/// Writes a vector function's values at a point.
pub(super) type Sample<'a> = &'a mut dyn FnMut(&mut Function, &[f64], &mut [f64]) -> Result<()>;
