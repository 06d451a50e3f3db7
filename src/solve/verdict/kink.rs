//! Minima where the gradient jumps.
//!
//! Newton's method stalls at the first kink that it meets. BFGS with a weak Wolfe search does not, since its
//! matrix learns the kinks as directions of unbounded curvature (Lewis and Overton, Nonsmooth optimization
//! via quasi-Newton methods, 2013). The point reached is a minimum if zero lies in the convex hull of the
//! gradients around it; if not, the shortest vector in the hull is a direction of descent.

use super::{Finding, Inquiry};
use crate::Result;
use crate::linalg::{difference, dot, norm, shortest_in_hull};
use crate::objective::Order;
use crate::solve::direction::bfgs::InverseHessian;

/// The shortest gradient in the hull counts as zero below this share of the gradients around it.
const BALANCE: f64 = 1e-6;

impl Inquiry<'_, '_> {
    /// Descends as far as gradients and values allow, in at most `iterations`. Tells whether that gained more
    /// than noise.
    pub(super) fn descend_through_kinks(&mut self, iterations: usize) -> Result<bool> {
        let (n, origin) = (self.run.state.point.len(), self.run.state.value());
        let sizes: Vec<f64> = (0..n).map(|j| self.run.trail.size(j)).collect();
        let mut inverse = InverseHessian::default();
        let mut direction = vec![0.0; n];
        let mut idle = 0;
        for _ in 0..iterations {
            let gradient = self.run.function.projected_gradient(&self.run.state);
            if !inverse.descend(&gradient, &mut direction) {
                direction = gradient.iter().zip(&sizes).map(|(g, size)| -g * size * size).collect();
                let span = self.span(&direction);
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

    /// Gathers gradients from just across the kinks until they balance, or until they show a way down.
    pub(super) fn balance_gradients(&mut self) -> Result<Option<Finding>> {
        let n = self.run.state.point.len();
        let sizes: Vec<f64> = (0..n).map(|j| self.run.trail.size(j)).collect();
        let scaled =
            |gradient: Vec<f64>| gradient.iter().zip(&sizes).map(|(g, size)| g * size).collect::<Vec<_>>();
        let mut gradients = vec![scaled(self.run.function.projected_gradient(&self.run.state))];
        for _ in 0..10 * n + 20 {
            let unit = gradients.iter().map(|gradient| norm(gradient)).fold(f64::MIN_POSITIVE, f64::max);
            let normalised: Vec<Vec<f64>> =
                gradients.iter().map(|g| g.iter().map(|g| g / unit).collect()).collect();
            let shortest = shortest_in_hull(&normalised);
            let length = norm(&shortest);
            if length <= BALANCE {
                return Ok(Some(Finding::Minimum { kink: true }));
            }
            let direction: Vec<f64> =
                shortest.iter().zip(&sizes).map(|(g, size)| -g * size / length).collect();
            // The first distance at which the slope has turned shows the far side of a kink.
            let mut distance = 4.0 * f64::EPSILON;
            loop {
                let slope = self.slope(&direction, distance)?;
                let value = self.run.trial.value();
                if value < self.run.state.value() - self.margin {
                    let ray = self.follow(&direction, distance)?;
                    return self.move_to(&direction, ray.better.map_or(distance, |(distance, _)| distance));
                }
                if slope.is_nan() || distance > 1.0 {
                    return Ok(None);
                }
                if slope > -0.5 * length * unit {
                    break;
                }
                distance *= 4.0;
            }
            let mut across = self.run.trial.gradient().to_vec();
            let held = |j: usize| self.run.function.blocks(j, self.run.state.point[j], -across[j]);
            let held: Vec<bool> = (0..n).map(held).collect();
            crate::linalg::clear_marked(&mut across, &held);
            gradients.push(scaled(across));
        }
        Ok(None)
    }

    /// Whether the rise at `distance` along a flat direction comes from a jump in the slope: then the
    /// curvature there explains next to none of it.
    pub(super) fn rises_by_kink(&mut self, direction: &[f64], distance: f64) -> Result<bool> {
        let slope = self.slope(direction, distance)?;
        let further = self.slope(direction, distance * (1.0 + 1e-3))?;
        Ok(slope * distance > 0.5 * self.margin && (further - slope).abs() <= 1e-4 * slope)
    }
}
