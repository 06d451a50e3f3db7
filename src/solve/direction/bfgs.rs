//! The BFGS method (Nocedal and Wright, algorithm 6.1).

use super::{Heading, Length, gradient_change};
use crate::Result;
use crate::linalg::{add_scaled, dot, scale, set_scaled, transposed_product};
use crate::solve::driver::Run;
use crate::solve::function::State;

#[derive(Default)]
pub(in crate::solve) struct Bfgs {
    inverse: InverseHessian,
    change: Vec<f64>,
}

impl Heading for Bfgs {
    fn find(&mut self, _: &mut Run, gradient: &[f64], _: &[bool], direction: &mut [f64]) -> Result<Length> {
        if self.inverse.descend(gradient, direction) {
            return Ok(Length::Natural);
        }
        set_scaled(direction, -1.0, gradient);
        Ok(Length::Arbitrary)
    }

    fn learn(&mut self, step: &[f64], from: &State, to: &State, held: &[bool]) {
        gradient_change(from, to, held, &mut self.change);
        self.inverse.update(step, &self.change, |_| 1.0);
    }

    fn forget(&mut self) -> bool {
        !std::mem::take(&mut self.inverse.matrix).is_empty()
    }
}

/// An approximation of the inverse Hessian, empty until the first update.
#[derive(Default)]
pub(in crate::solve) struct InverseHessian {
    matrix: Vec<f64>,
    work: Vec<f64>,
}

impl InverseHessian {
    /// Writes −H·`gradient`, unless there has been no update yet.
    pub fn descend(&self, gradient: &[f64], direction: &mut [f64]) -> bool {
        if !self.matrix.is_empty() {
            transposed_product(&self.matrix, gradient, direction);
            scale(direction, -1.0);
        }
        !self.matrix.is_empty()
    }

    /// Equation 6.17, for a step s and the change y in the gradient; skipped unless sᵀy > 0. The first update
    /// starts from the `diagonal`, scaled as in equation 6.20.
    pub fn update(&mut self, s: &[f64], y: &[f64], diagonal: impl Fn(usize) -> f64) {
        let (n, curvature) = (s.len(), dot(s, y));
        if !(curvature.is_normal() && curvature > 0.0) {
            return;
        }
        if self.matrix.is_empty() {
            let factor = curvature / y.iter().enumerate().map(|(j, y)| y * y * diagonal(j)).sum::<f64>();
            self.matrix.resize(n * n, 0.0);
            self.work.resize(n, 0.0);
            (0..n).for_each(|j| self.matrix[j * n + j] = factor * diagonal(j));
        }
        transposed_product(&self.matrix, y, &mut self.work);
        let weight = 1.0 + dot(y, &self.work) / curvature;
        for (j, column) in self.matrix.chunks_exact_mut(n).enumerate() {
            add_scaled(column, (weight * s[j] - self.work[j]) / curvature, s);
            add_scaled(column, -s[j] / curvature, &self.work);
        }
    }
}
