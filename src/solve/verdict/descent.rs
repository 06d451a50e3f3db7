//! Descent through kinks.
//!
//! Newton's method stalls at the first kink that it meets. BFGS with a weak Wolfe search does not, since its
//! matrix learns the kinks as directions of unbounded curvature (Lewis and Overton, Nonsmooth optimization
//! via quasi-Newton methods, 2013).

use super::Inquiry;
use crate::Result;
use crate::linalg::{difference, dot, generic_entry};
use crate::objective::Order;
use crate::solve::direction::bfgs::InverseHessian;

impl Inquiry<'_, '_> {
    /// Descends as far as gradients and values allow, in at most `iterations`. Tells whether that gained more
    /// than noise.
    pub(super) fn descend_through_kinks(&mut self, iterations: usize) -> Result<bool> {
        let (n, origin) = (self.run.state.point.len(), self.run.state.value());
        let sizes = self.sizes()?;
        let mut inverse = InverseHessian::default();
        let mut direction = vec![0.0; n];
        let mut idle = 0;
        for _ in 0..iterations {
            self.run.kink_steps += 1;
            let gradient = self.run.function.projected_gradient(&self.run.state);
            if !inverse.descend(&gradient, &mut direction) {
                direction = gradient.iter().zip(&sizes).map(|(g, size)| -g * size * size).collect();
                let span = Self::distance_of(&direction, |j| sizes[j]);
                crate::linalg::scale(&mut direction, 1e-2 * span);
            }
            for (j, change) in direction.iter_mut().enumerate() {
                if gradient[j] == 0.0
                    && self.run.function.blocks(j, self.run.state.point[j], -self.run.state.gradient()[j])
                    || self.run.function.blocks(j, self.run.state.point[j], *change)
                {
                    *change = 0.0;
                }
            }
            if !self.weak_wolfe(&direction)? {
                break;
            }
            let run = &mut *self.run;
            let mut change = difference(run.trial.gradient(), run.state.gradient());
            let step = difference(&run.trial.point, &run.state.point);
            change
                .iter_mut()
                .zip(&step)
                .filter(|(_, step)| **step == 0.0 && run.function.bounds.is_some())
                .for_each(|(y, _)| *y = 0.0);
            inverse.update(&step, &change, |j| sizes[j] * sizes[j]);
            idle = if run.state.value() - run.trial.value() > run.state.noise { 0 } else { idle + 1 };
            std::mem::swap(&mut run.state, &mut run.trial);
            if idle > n + 5 {
                break;
            }
        }
        Ok(self.run.state.value() < origin - self.margin)
    }

    /// The same from a point nearby, since on a kink itself the first search may find no step at all.
    pub(super) fn descend_from_beside(&mut self, iterations: usize) -> Result<bool> {
        let (origin, sizes) = (self.run.state.clone(), self.sizes()?);
        let aside: Vec<f64> = sizes.iter().enumerate().map(|(j, size)| size * generic_entry(j, 0)).collect();
        if self.sample(&aside, 1e-4, Order::Gradient)?.is_finite() {
            std::mem::swap(&mut self.run.state, &mut self.run.trial);
            self.descend_through_kinks(iterations)?;
        }
        let descended = self.run.state.value() < origin.value() - self.margin;
        if !descended {
            self.run.state = origin;
        }
        Ok(descended)
    }

    /// Bisection and doubling for a step of sufficient decrease beyond which the slope has flattened. Leaves
    /// it in the trial point.
    fn weak_wolfe(&mut self, direction: &[f64]) -> Result<bool> {
        let (origin, slope) = (self.run.state.value(), dot(self.run.state.gradient(), direction));
        let (mut low, mut high, mut length) = (0.0, f64::INFINITY, 1.0);
        if slope.is_nan() || slope >= 0.0 {
            return Ok(false);
        }
        for _ in 0..50 {
            let reached = self.slope(direction, length)?;
            if self.run.trial.value() > origin + 1e-4 * length * slope + self.run.state.noise {
                high = length;
            } else if reached < 0.5 * slope {
                low = length;
            } else {
                return Ok(true);
            }
            length = if high.is_finite() { 0.5 * (low + high) } else { 2.0 * low };
        }
        Ok(low > 0.0 && self.sample(direction, low, Order::Gradient)? < origin)
    }
}
