//! The Gauss-Newton model ½‖r + Js‖², on a QR factorisation so that the condition number is never squared.
//! In a trust region it is the Levenberg-Marquardt method (Moré 1978).
//!
//! It converges only linearly unless the residuals vanish. So near the minimum the full step is Newton's,
//! from the exact Hessian JᵀJ + S written as Rᵀ(I + R⁻ᵀSR⁻¹)R.

use super::newton::{flat_axis, pivot_change, scaled_length, unscale};
use crate::Result;
use crate::linalg::{Cholesky, Qr, add_scaled, dot, isolate, norm, set_scaled};
use crate::objective::Order;
use crate::solve::Loss;
use crate::solve::driver::Run;
use crate::solve::function::{Function, State};
use crate::solve::residuals::{SINGULAR_JACOBIAN, add_weighted_products};
use crate::solve::step::trust_region::Model;

/// The exact Hessian is used once a step would gain less than this share of the value.
const NEAR: f64 = 1e-5;

/// Linear variables are refitted only if a step changed their columns by less than this factor. A refit could
/// make up for a step of any length, even one across a pole. From 10 to 10⁶, NIST's problems fare alike.
const GROWTH: f64 = 100.0;

/// `POLISH` turns on the Newton steps near the minimum.
#[derive(Default)]
pub(in crate::solve) struct GaussNewton<const POLISH: bool> {
    /// D: the greatest norm so far of each column of J.
    scales: Vec<f64>,
    /// Of JD⁻¹, with rows weighted for the loss; and of R stacked on √μ·I.
    qr: Qr,
    damped: Qr,
    /// The leading n entries of Qᵀr.
    rotated: Vec<f64>,
    singular: bool,
    /// Of I + R⁻ᵀSR⁻¹, valid if `exact`.
    correction: Cholesky,
    exact: bool,
    /// The last μ, which is a good guess for the next.
    damping: f64,
    /// Whether the last step came from `damped`.
    is_damped: bool,
    excess: Vec<f64>,
    /// The unbounded variables in which the residuals are linear, once known, and the factor of their columns.
    linear: Option<Vec<usize>>,
    linear_qr: Qr,
    pivots: Vec<f64>,
    previous_pivots: Vec<f64>,
    work: Vec<f64>,
}

impl<const POLISH: bool> Model for GaussNewton<POLISH> {
    const ORDER: Order = Order::Gradient;

    fn rescale(&mut self, run: &Run) {
        let (m, n) = (run.state.residuals.len(), run.state.point.len());
        for buffer in [&mut self.scales, &mut self.pivots, &mut self.previous_pivots] {
            buffer.resize(n, 0.0);
        }
        std::mem::swap(&mut self.pivots, &mut self.previous_pivots);
        for (j, scale) in self.scales.iter_mut().enumerate() {
            *scale = scale.max(norm(&run.state.jacobian[j * m..][..m]));
            *scale = if scale.is_normal() { *scale } else { 1.0 };
        }
    }

    fn factor(
        &mut self,
        function: &mut Function,
        at: &State,
        held: &[bool],
        step: &mut [f64],
    ) -> Result<Option<f64>> {
        let (m, n) = (at.residuals.len(), step.len());
        if POLISH && self.linear.is_none() {
            let mut linear = function.problem.linear_variables();
            linear.retain(|&j| j < n && function.limits(j) == (f64::NEG_INFINITY, f64::INFINITY));
            self.linear = Some(linear);
        }
        // Below the residuals, a row for each held variable pins its step at zero.
        let rows = if m < n || held.contains(&true) { m + n } else { m };

        self.qr.factor(rows, n, |matrix| {
            for (j, column) in matrix.chunks_exact_mut(rows.max(1)).enumerate() {
                if held[j] {
                    column[m + j] = 1.0;
                } else {
                    set_scaled(column, 1.0 / self.scales[j], &at.jacobian[j * m..][..m]);
                    weigh(function.loss, at, column);
                }
            }
        });
        self.rotated.clone_from(&at.residuals);
        weigh(function.loss, at, &mut self.rotated);
        self.rotated.resize(rows, 0.0);
        self.qr.rotate(&mut self.rotated);
        self.rotated.truncate(n);
        (0..n).for_each(|j| self.pivots[j] = self.qr.diagonal(j).abs() * self.scales[j]);
        self.singular =
            (0..n).any(|j| self.qr.diagonal(j).abs() <= SINGULAR_JACOBIAN * norm(self.qr.column(j)));
        (self.exact, self.is_damped) = (false, false);
        if self.singular {
            return Ok(None);
        }
        set_scaled(step, -1.0, &self.rotated);
        if POLISH && dot(step, step) <= NEAR * at.value() + 1e3 * at.noise {
            self.exact = self.correct(function, at, held)?;
        }
        if self.exact {
            self.correction.solve(step);
            // The factor of the exact Hessian is the product of the two.
            unscale(&mut self.pivots, self.correction.reciprocal_diagonal());
        }
        let decrement = -dot(step, &self.rotated);
        self.qr.solve_upper(step);
        unscale(step, &self.scales);
        crate::linalg::clear_marked(step, held);
        Ok(dot(step, step).is_finite().then_some(decrement))
    }

    /// Newton's iteration on the damping μ, safeguarded as in section 5 of Moré's paper.
    fn constrained_step(&mut self, radius: f64, step: &mut [f64]) {
        let n = step.len();
        (0..n).for_each(|j| step[j] = dot(self.qr.column(j), &self.rotated));
        let (mut low, mut high) = (0.0, norm(step) / radius);
        let least = SINGULAR_JACOBIAN.powi(2) * if self.singular { 1e6 } else { 1e-200 };
        for _ in 0..30 {
            if !(self.damping > low && self.damping < high) {
                self.damping = (low.sqrt() * high.sqrt()).max(1e-3 * high);
            }
            self.damping = self.damping.max(least);
            self.factor_damped();
            set_scaled(step, -1.0, &self.rotated);
            Self::solve_damped(&self.damped, &mut self.work, step);
            let length = norm(step);
            let undamped =
                length < radius && self.damping * length * length <= 1e-6 * dot(&self.rotated, &self.rotated);
            if (length - radius).abs() <= 0.1 * radius
                || (length < radius && self.damping == least)
                || undamped && !self.singular
            {
                break;
            }
            *if length > radius { &mut low } else { &mut high } = self.damping;
            set_scaled(&mut self.work, 1.0 / length, step);
            self.damped.solve_lower(&mut self.work);
            self.damping += (length - radius) / radius / dot(&self.work[..n], &self.work);
        }
        unscale(step, &self.scales);
    }

    /// Refits the linear variables, or else adds geodesic acceleration (Transtrum and Sethna 2012), which follows a
    /// curved valley. The residuals' second derivative along the step is read from the trial point, so it costs
    /// nothing while steps go well.
    fn bend(&mut self, loss: Loss, (at, trial): (&State, &State), wanted: f64, step: &mut [f64]) -> bool {
        if self.refit_linear(loss, (at, trial), wanted, step) {
            return true;
        }
        let (m, n) = (at.residuals.len(), step.len());
        let mut excess = std::mem::take(&mut self.excess);
        excess.clone_from(&trial.residuals);
        add_scaled(&mut excess, -1.0, &at.residuals);
        (0..n)
            .for_each(|j| add_scaled(&mut excess, at.point[j] - trial.point[j], &at.jacobian[j * m..][..m]));
        weigh(loss, at, &mut excess);
        excess.resize(self.qr.rows(), 0.0);
        self.qr.rotate(&mut excess);
        if self.is_damped {
            Self::solve_damped(&self.damped, &mut self.work, &mut excess[..n]);
        } else {
            self.qr.solve_upper(&mut excess);
        }
        let modest = norm(&excess[..n]) <= 0.5 * self.length(step);
        if modest {
            unscale(&mut excess[..n], &self.scales);
            add_scaled(step, -1.0, &excess);
        }
        self.excess = excess;
        modest
    }

    fn length(&self, step: &[f64]) -> f64 {
        scaled_length(step, &self.scales)
    }

    /// No variable should at first change by more than a share of its size: a longer step often lands where
    /// the model has saturated and the Jacobian vanishes.
    fn first_radius(&self, at: &State, full_length: Option<f64>) -> f64 {
        let size = self.length(&at.point);
        if size > 1e-6 * norm(&self.rotated) {
            0.3 * size
        } else {
            full_length.unwrap_or_else(|| norm(&self.rotated))
        }
    }

    fn predicted(&mut self, _: &State, step: &[f64]) -> f64 {
        self.work.clear();
        self.work.resize(step.len(), 0.0);
        (0..step.len()).for_each(|j| add_scaled(&mut self.work, step[j] * self.scales[j], self.qr.column(j)));
        -dot(&self.work, &self.rotated) - 0.5 * dot(&self.work, &self.work)
    }

    fn change(&self, _: &State, _: &State) -> f64 {
        pivot_change(&self.pivots, &self.previous_pivots)
    }

    fn is_regular(&mut self) -> bool {
        self.exact && self.correction.least_pivot() > 1e-8
    }

    fn flat_direction(&self, run: &Run, held: &[bool], negligible: f64) -> Option<Vec<f64>> {
        let mut direction = flat_axis(run, &self.pivots, held, negligible)?;
        self.qr.solve_upper(&mut direction);
        unscale(&mut direction, &self.scales);
        Some(direction)
    }
}

impl<const POLISH: bool> GaussNewton<POLISH> {
    /// Moves the linear variables to their best at the trial point, as in variable projection (Golub and Pereyra
    /// 1973), if that brings the value down to `wanted`. A valley along which they change by orders of magnitude
    /// otherwise takes thousands of steps.
    fn refit_linear(
        &mut self,
        loss: Loss,
        (at, trial): (&State, &State),
        wanted: f64,
        step: &mut [f64],
    ) -> bool {
        let (m, linear) = (trial.residuals.len(), self.linear.as_deref().unwrap_or_default());
        let growth = |j: usize| norm(&trial.jacobian[j * m..][..m]) / norm(&at.jacobian[j * m..][..m]);
        let modest = linear.iter().all(|&j| (1.0 / GROWTH..GROWTH).contains(&growth(j)));
        if !(modest && (1..m.min(step.len())).contains(&linear.len())) {
            return false;
        }
        let (qr, change) = (&mut self.linear_qr, &mut self.excess);
        qr.factor(m, linear.len(), |matrix| {
            for (column, &j) in matrix.chunks_exact_mut(m).zip(linear) {
                column.copy_from_slice(&trial.jacobian[j * m..][..m]);
                weigh(loss, trial, column);
            }
        });
        change.clone_from(&trial.residuals);
        weigh(loss, trial, change);
        qr.rotate(change);
        change.truncate(linear.len());
        let regular = (0..linear.len()).all(|k| qr.diagonal(k).abs() > 1e-6 * norm(qr.column(k)));
        let pays = regular && trial.value() - 0.5 * dot(change, change) <= wanted;
        if pays {
            qr.solve_upper(change);
            linear.iter().zip(change).for_each(|(&j, change)| step[j] -= *change);
        }
        pays
    }

    fn factor_damped(&mut self) {
        let n = self.scales.len();
        self.is_damped = true;
        self.damped.factor(2 * n, n, |matrix| {
            for (j, column) in matrix.chunks_exact_mut(2 * n).enumerate() {
                // The damping goes on top: Householder's method wants its heavy rows first.
                column[j] = self.damping.sqrt();
                column[n..=n + j].copy_from_slice(self.qr.column(j));
            }
        });
    }

    /// Overwrites b with the s that minimises ‖Rs − b‖² + μ‖s‖².
    fn solve_damped(damped: &Qr, work: &mut Vec<f64>, b: &mut [f64]) {
        work.clear();
        work.resize(b.len(), 0.0);
        work.extend_from_slice(b);
        damped.rotate(work);
        damped.solve_upper(work);
        set_scaled(b, 1.0, work);
    }

    /// Factors I + R⁻ᵀSR⁻¹, and tells whether it is positive definite.
    fn correct(&mut self, function: &mut Function, at: &State, held: &[bool]) -> Result<bool> {
        let (n, loss) = (held.len(), function.loss);
        let matrix = &mut self.work;
        matrix.resize(n * n, 0.0);
        function.residual_curvature(at, matrix)?;
        if loss != Loss::Squared {
            add_weighted_products(at, matrix, |r| loss.curvature(r) - loss.weight(r));
        }
        isolate(matrix, held);
        for _ in 0..2 {
            for column in matrix.chunks_exact_mut(n.max(1)) {
                unscale(column, &self.scales);
                self.qr.solve_lower(column);
            }
            nalgebra::DMatrixViewMut::from_slice(matrix, n, n).transpose_mut();
        }
        Ok(self.correction.factor(matrix, n, 1.0))
    }
}

/// Multiplies each row by the root of the weight that the loss gives its residual.
fn weigh(loss: Loss, at: &State, rows: &mut [f64]) {
    if loss != Loss::Squared {
        rows.iter_mut().zip(&at.residuals).for_each(|(row, &r)| *row *= loss.weight(r).sqrt());
    }
}
