//! From residuals and a loss to a value, its derivatives and a covariance.

use super::Loss;
use super::function::{Function, State};
use crate::Result;
use crate::linalg::{Qr, absolute_dot, dot, norm, set_scaled, transposed_product};
use crate::objective::Order;
use crate::real::Real;

/// Below this, a diagonal entry of R for a Jacobian with unit columns is rounding error.
pub(super) const SINGULAR_JACOBIAN: f64 = 1e-13;

impl Loss {
    /// ρ(r).
    pub(crate) fn cost<D: Real>(self, r: D) -> D {
        match self {
            Self::Squared => 0.5 * r * r,
            Self::Huber(k) => {
                let clipped = r.clamp(-k, k);
                clipped * (r - 0.5 * clipped)
            }
            Self::Cauchy(k) => 0.5 * k * k * (r / k).powi(2).ln_1p(),
        }
    }

    /// ρ′(r)/r, the weight of iteratively reweighted least squares.
    pub(super) fn weight(self, r: f64) -> f64 {
        match self {
            Self::Huber(k) if r.abs() > k => k / r.abs(),
            Self::Cauchy(k) => 1.0 / (1.0 + (r / k).powi(2)),
            _ => 1.0,
        }
    }

    /// ρ″(r).
    pub(super) fn curvature(self, r: f64) -> f64 {
        match self {
            Self::Huber(k) if r.abs() > k => 0.0,
            Self::Cauchy(_) => self.weight(r) * (2.0 * self.weight(r) - 1.0),
            _ => 1.0,
        }
    }

    /// ρ′ of each residual.
    fn slopes(self, residuals: &[f64]) -> std::borrow::Cow<'_, [f64]> {
        match self {
            Self::Squared => residuals.into(),
            _ => residuals.iter().map(|&r| r * self.weight(r)).collect(),
        }
    }
}

impl Function<'_> {
    /// Σ ρ(rᵢ) and its derivatives, up to the order of `state`.
    pub fn evaluate_residuals(&mut self, state: &mut State, count: usize) -> Result<()> {
        let State { point, evaluation, residuals, jacobian, order, .. } = state;
        let derivatives = *order > Order::Value;
        residuals.resize(count, 0.0);
        jacobian.resize(count * point.len(), 0.0);
        self.count((*order).min(Order::Gradient));
        self.problem.residuals(point, residuals, derivatives.then_some(jacobian))?;
        evaluation.value = match self.loss {
            Loss::Squared => 0.5 * dot(residuals, residuals),
            loss => residuals.iter().map(|&r| loss.cost(r)).sum(),
        };
        if !derivatives {
            return Ok(());
        }
        let slopes = self.loss.slopes(residuals);
        transposed_product(jacobian, &slopes, &mut evaluation.gradient);
        // A residual is a difference of terms of about the size Σ |Jᵢⱼxⱼ|, and is rounded as they are.
        for (column, x) in jacobian.chunks_exact(count.max(1)).zip(&*point) {
            let rounding = f64::EPSILON * x.abs();
            evaluation.noise += rounding * (absolute_dot(column, &slopes) + rounding * dot(column, column));
        }
        if *order == Order::Hessian && evaluation.value.is_finite() {
            let mut hessian = std::mem::take(&mut evaluation.hessian);
            let loss = self.loss;
            self.residual_curvature(state, &mut hessian)?;
            add_weighted_products(state, &mut hessian, |r| loss.curvature(r));
            state.evaluation.hessian = hessian;
        }
        Ok(())
    }

    /// Writes Σ ρ′(rᵢ)·∇²rᵢ.
    pub fn residual_curvature(&mut self, state: &State, curvature: &mut [f64]) -> Result<()> {
        let slopes = self.loss.slopes(&state.residuals);
        if self.problem.residual_curvature(&state.point, &slopes, curvature)? {
            self.counts.hessians += 1;
            return Ok(());
        }
        let (mut residuals, mut jacobian) = (state.residuals.clone(), state.jacobian.clone());
        self.differentiate_gradient(&state.point, curvature, &mut |function, point, out| {
            function.counts.gradients += 1;
            function.problem.residuals(point, &mut residuals, Some(&mut jacobian))?;
            transposed_product(&jacobian, &slopes, out);
            Ok(())
        })
    }

    /// s²·(JᵀJ)⁻¹ over the variables that are not `on_bound`. Under a robust loss s² is that of Huber (Robust
    /// Statistics, section 7.6), with his correction K for small samples.
    pub fn covariance(&self, state: &State, on_bound: &[usize]) -> Option<Vec<f64>> {
        let (m, n) = (self.profile.residuals?, state.point.len());
        if state.jacobian.len() != m * n || n > super::DENSE_RESIDUAL_LIMIT {
            return None;
        }
        let free: Vec<usize> = (0..n).filter(|j| on_bound.binary_search(j).is_err()).collect();
        let freedom = m.checked_sub(free.len()).filter(|&freedom| freedom > 0)?;
        let curvatures = || state.residuals.iter().map(|&r| self.loss.curvature(r));
        let mean = curvatures().sum::<f64>() / m as f64;
        let spread = curvatures().map(|c| (c / mean - 1.0).powi(2)).sum::<f64>() / m as f64;
        let correction = 1.0 + free.len() as f64 / m as f64 * spread;
        let variance =
            (correction * norm(&self.loss.slopes(&state.residuals)) / mean).powi(2) / freedom as f64;

        let column = |j: usize| &state.jacobian[j * m..][..m];
        let mut qr = Qr::default();
        qr.factor(m, free.len(), |matrix| {
            matrix.chunks_exact_mut(m).zip(&free).for_each(|(target, &j)| target.copy_from_slice(column(j)));
        });
        let regular = (0..free.len()).all(|k| qr.diagonal(k).abs() > SINGULAR_JACOBIAN * norm(qr.column(k)));
        if !(regular && mean > 0.0) {
            return None;
        }
        let (mut covariance, mut solved) = (vec![f64::NAN; n * n], vec![0.0; free.len()]);
        for (k, &j) in free.iter().enumerate() {
            solved.fill(0.0);
            solved[k] = variance;
            qr.solve_lower(&mut solved);
            qr.solve_upper(&mut solved);
            for (&i, &entry) in free.iter().zip(&solved) {
                (covariance[j * n + i], covariance[i * n + j]) = (entry, entry);
            }
        }
        Some(covariance)
    }
}

/// matrix += Jᵀ·diag(weight(rᵢ))·J.
pub(super) fn add_weighted_products(state: &State, matrix: &mut [f64], weight: impl Fn(f64) -> f64) {
    let (m, n) = (state.residuals.len(), state.point.len());
    let mut weighted = vec![0.0; m];
    for j in 0..n {
        set_scaled(&mut weighted, 1.0, &state.jacobian[j * m..][..m]);
        weighted.iter_mut().zip(&state.residuals).for_each(|(entry, &r)| *entry *= weight(r));
        for i in 0..=j {
            matrix[j * n + i] += dot(&state.jacobian[i * m..][..m], &weighted);
            matrix[i * n + j] = matrix[j * n + i];
        }
    }
}
