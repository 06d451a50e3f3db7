//! Newton's model: the dense Hessian, scaled by its diagonal so that units do not matter.

use crate::Result;
use crate::linalg::{Cholesky, add_scaled, clear_marked, dot, isolate, norm, quadratic_form, set_scaled};
use crate::objective::Order;
use crate::solve::driver::Run;
use crate::solve::function::{Function, State};
use crate::solve::step::trust_region::Model;

/// An eigenvalue of a Hessian with a unit diagonal below this may be the rounding error of a long sum.
pub(in crate::solve) const SINGULAR: f64 = 1e-11;

/// The shift that makes such a Hessian positive definite if only rounding keeps it from being so.
pub(in crate::solve) const ROUNDING_SHIFT: f64 = 1e-13;

#[derive(Default)]
pub(in crate::solve) struct Newton {
    /// D: the trust region is a ball in the variables D·x.
    scales: Vec<f64>,
    /// The magnitudes of the variables along the path, and at least 1.
    sizes: Vec<f64>,
    /// D⁻¹HD⁻¹ and D⁻¹g.
    matrix: Vec<f64>,
    gradient: Vec<f64>,
    cholesky: Cholesky,
    /// The shift with which `cholesky` holds a factorisation.
    shift: Option<f64>,
    /// The diagonal of the unscaled factor, here and at the previous point.
    pivots: Vec<f64>,
    previous_pivots: Vec<f64>,
    work: Vec<f64>,
}

impl Model for Newton {
    const ORDER: Order = Order::Hessian;

    #[inline]
    fn rescale(&mut self, run: &Run) {
        let n = run.state.point.len();
        for buffer in [
            &mut self.scales,
            &mut self.sizes,
            &mut self.gradient,
            &mut self.pivots,
            &mut self.previous_pivots,
            &mut self.work,
        ] {
            buffer.resize(n, 0.0);
        }
        std::mem::swap(&mut self.pivots, &mut self.previous_pivots);
        // A scale may fall only gradually, or a passing inflection would open the region without limit.
        for (j, (scale, curvature)) in self.scales.iter_mut().zip(run.state.curvatures()).enumerate() {
            self.sizes[j] = run.trail.size(j).max(1.0);
            *scale = curvature.abs().sqrt().max(0.7 * *scale);
            if curvature <= 0.0 {
                *scale = scale.max((run.state.gradient()[j].abs() / run.trail.size(j)).sqrt());
            }
            *scale = if *scale > 0.0 { scale.max(1e-150) } else { 1.0 };
        }
    }

    #[inline]
    fn factor(
        &mut self,
        _: &mut Function,
        at: &State,
        held: &[bool],
        step: &mut [f64],
    ) -> Result<Option<f64>> {
        self.load(&at.evaluation.hessian, at.gradient(), held);
        if !self.factor_shifted(0.0) && !self.factor_shifted(ROUNDING_SHIFT) {
            self.pivots.fill(f64::NAN);
            self.restrain(at, held);
            return Ok(None);
        }
        let factors = self.cholesky.reciprocal_diagonal().iter().zip(&self.scales).zip(held);
        for (pivot, ((reciprocal, scale), &held)) in self.pivots.iter_mut().zip(factors) {
            *pivot = if held { -1.0 } else { scale / reciprocal };
        }
        let decrement = self.solve(step);
        unscale(step, &self.scales);
        Ok((decrement + dot(step, step)).is_finite().then_some(decrement))
    }

    /// Moré and Sorensen's iteration on the shift μ in (H + μI)s = −g (Nocedal and Wright, algorithm 4.3).
    fn constrained_step(&mut self, radius: f64, step: &mut [f64]) {
        let n = step.len();
        let columns = self.matrix.chunks_exact(n).map(|column| column.iter().map(|x| x.abs()).sum::<f64>());
        let (spread, pull) = (columns.fold(0.0, f64::max), norm(&self.gradient) / radius);
        let least_diagonal = self.matrix.iter().step_by(n + 1).fold(0.0, |least, &x| x.min(least));
        let (mut low, mut high) = ((pull - spread).max(-least_diagonal), 1.01 * (pull + spread));
        let mut shift = self.shift.unwrap_or(-1.0);
        set_scaled(step, -1.0 / pull.max(f64::MIN_POSITIVE), &self.gradient);
        for _ in 0..40 {
            if !(low..=high).contains(&shift) || (self.shift.is_none() && shift == low) {
                shift = (low.sqrt() * high.sqrt()).max(low + 1e-3 * (high - low));
            }
            if self.shift != Some(shift) && !self.factor_shifted(shift) {
                low = shift;
                continue;
            }
            let energy = self.solve(step);
            let length = norm(step);
            if (length - radius).abs() <= 0.1 * radius || (length < radius && shift <= ROUNDING_SHIFT) {
                break;
            }
            self.work.copy_from_slice(step);
            self.cholesky.solve_lower(&mut self.work);
            let next = shift + (length / norm(&self.work)).powi(2) * (length - radius) / radius;
            if length < radius {
                // The hard case (equation 4.45): fill up to the boundary along the least eigenvector.
                let eigenvalue = self.cholesky.least_eigenpair(&mut self.work);
                let (along, room) = (dot(step, &self.work), radius * radius - length * length);
                let fill = room / (along + (along * along + room).sqrt().copysign(along));
                if eigenvalue < 0.5 * shift
                    && fill * fill * eigenvalue <= 0.1 * (energy + shift * radius * radius)
                {
                    add_scaled(step, fill, &self.work);
                    break;
                }
                (low, high) = (low.max(shift - eigenvalue), shift);
            } else {
                low = shift;
            }
            shift = if next > low { next } else { -1.0 };
        }
        let length = norm(step);
        if length > 1.1 * radius {
            crate::linalg::scale(step, radius / length);
        }
        unscale(step, &self.scales);
    }

    #[inline]
    fn length(&self, step: &[f64]) -> f64 {
        scaled_length(step, &self.scales)
    }

    fn first_radius(&self, _: &State, full_length: Option<f64>) -> f64 {
        // A singular Hessian gives an arbitrarily long step.
        let trusted = full_length.filter(|_| self.shift == Some(0.0));
        trusted.unwrap_or_else(|| norm(&self.gradient))
    }

    #[inline]
    fn predicted(&mut self, at: &State, step: &[f64]) -> f64 {
        -dot(at.gradient(), step) - 0.5 * quadratic_form(&at.evaluation.hessian, step)
    }

    /// Entries show the change in each variance, and pivots that along a nearly flat combination.
    fn change(&self, at: &State, previous: &State) -> f64 {
        let n = self.scales.len();
        let mut change = pivot_change(&self.pivots, &self.previous_pivots);
        let (new, old) = (&at.evaluation.hessian, &previous.evaluation.hessian);
        for j in (0..n).filter(|&j| self.pivots[j] > 0.0) {
            for i in (0..j).filter(|&i| self.pivots[i] > 0.0) {
                change =
                    change.max((new[j * n + i] - old[j * n + i]).abs() / (self.scales[i] * self.scales[j]));
            }
        }
        change
    }

    fn is_regular(&mut self) -> bool {
        if self.shift != Some(0.0) {
            return false;
        }
        // The scales lag behind a falling diagonal, which is no sign of singularity.
        let eigenvalue = self.cholesky.least_eigenpair(&mut self.work);
        let diagonal = self.matrix.iter().step_by(self.work.len() + 1);
        eigenvalue > SINGULAR * diagonal.zip(&self.work).map(|(h, v)| h * v * v).sum::<f64>()
            || self.work.is_empty()
    }

    fn flat_direction(&self, run: &Run, held: &[bool], negligible: f64) -> Option<Vec<f64>> {
        let mut direction = flat_axis(run, &self.pivots, held, negligible)?;
        self.cholesky.solve_upper(&mut direction);
        unscale(&mut direction, &self.scales);
        Some(direction)
    }
}

impl Newton {
    /// Without a minimum the step fills the radius, and a variable whose curvature has faded would be flung
    /// far out. Raises its scale so that it moves by a third of its magnitude at most.
    #[cold]
    fn restrain(&mut self, at: &State, held: &[bool]) {
        let reach = norm(&self.gradient);
        for (j, scale) in self.scales.iter_mut().enumerate().filter(|(j, _)| at.point[*j] != 0.0) {
            *scale = scale.max((3.0 * reach / self.sizes[j]).min(1e150));
        }
        self.load(&at.evaluation.hessian, at.gradient(), held);
    }

    /// Scales a `matrix` and a `gradient`, and takes out the `held` variables.
    #[inline]
    fn load(&mut self, matrix: &[f64], gradient: &[f64], held: &[bool]) {
        let n = gradient.len();
        self.work.iter_mut().zip(&self.scales).for_each(|(inverse, scale)| *inverse = 1.0 / scale);
        self.matrix.resize(n * n, 0.0);
        for (j, &factor) in self.work.iter().enumerate() {
            let entries = self.matrix[j * n..][..n].iter_mut().zip(&matrix[j * n..][..n]);
            entries.zip(&self.work).for_each(|((scaled, entry), inverse)| *scaled = entry * inverse * factor);
            self.gradient[j] = gradient[j] * factor;
        }
        isolate(&mut self.matrix, held);
        clear_marked(&mut self.gradient, held);
    }

    #[inline]
    fn factor_shifted(&mut self, shift: f64) -> bool {
        self.shift = self.cholesky.factor(&self.matrix, self.gradient.len(), shift).then_some(shift);
        self.shift.is_some()
    }

    /// Writes the scaled step −(H + μI)⁻¹g and returns gᵀ(H + μI)⁻¹g.
    #[inline]
    fn solve(&self, step: &mut [f64]) -> f64 {
        set_scaled(step, -1.0, &self.gradient);
        self.cholesky.solve_lower(step);
        let decrement = dot(step, step);
        self.cholesky.solve_upper(step);
        decrement
    }
}

/// From the scaled variables D·x back to x.
#[inline]
pub(in crate::solve) fn unscale(step: &mut [f64], scales: &[f64]) {
    step.iter_mut().zip(scales).for_each(|(step, scale)| *step /= scale);
}

/// ‖D·step‖.
#[inline]
pub(super) fn scaled_length(step: &[f64], scales: &[f64]) -> f64 {
    step.iter().zip(scales).map(|(step, scale)| (step * scale).powi(2)).sum::<f64>().sqrt()
}

/// The greatest relative change in a squared pivot; infinite if one is unknown.
pub(super) fn pivot_change(pivots: &[f64], previous: &[f64]) -> f64 {
    let changes = pivots.iter().zip(previous).map(|(new, old)| 2.0 * (new / old - 1.0).abs());
    changes.fold(0.0, |most, change| if change.is_nan() { f64::INFINITY } else { most.max(change) })
}

/// The unit vector of the pivot under which a move by the variable's size costs least, if that is negligible.
pub(super) fn flat_axis(run: &Run, pivots: &[f64], held: &[bool], negligible: f64) -> Option<Vec<f64>> {
    let costs = (0..pivots.len()).filter(|&j| !held[j]).map(|j| (j, (pivots[j] * run.trail.size(j)).powi(2)));
    let (flattest, _) = costs.filter(|&(_, cost)| cost < negligible).min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((0..pivots.len()).map(|j| f64::from(j == flattest)).collect())
}
