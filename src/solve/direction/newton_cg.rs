//! Newton's method by conjugate gradients on Hessian × vector products (Nocedal and Wright, algorithm 7.1).

use super::{Heading, Length};
use crate::Result;
use crate::linalg::{add_scaled, clear_marked, dot, norm, set_scaled};
use crate::solve::driver::Run;

/// Iterations of one solve, however many variables there are.
const MOST_ITERATIONS: usize = 2_000;

#[derive(Default)]
pub(in crate::solve) struct NewtonCg {
    solver: ConjugateGradients,
    first_norm: Option<f64>,
}

impl Heading for NewtonCg {
    fn find(
        &mut self,
        run: &mut Run,
        gradient: &[f64],
        held: &[bool],
        direction: &mut [f64],
    ) -> Result<Length> {
        // The forcing sequence for superlinear convergence, made free of units. Another solver that has
        // already come close leaves only accurate steps to take.
        let size = norm(gradient);
        let first = *self.first_norm.get_or_insert(size);
        let close = run.function.counts.iterations > 0 && size == first;
        let tolerance = if close { 1e-4 } else { (size / first).sqrt().clamp(1e-6, 0.01) };
        let end = self.solver.solve(run, (gradient, held), (tolerance, usize::MAX), direction)?;
        if end.iterations > 0 {
            // Negative curvature is a way down: follow it as far as the same curvature upwards would allow.
            if let Some(length) = end.flat.filter(|length| length.is_finite()) {
                add_scaled(direction, length.abs() * size, &self.solver.search);
            }
            return Ok(Length::Natural);
        }
        set_scaled(direction, -1.0, gradient);
        Ok(Length::Arbitrary)
    }
}

/// Algorithm 5.2, with its buffers.
#[derive(Default)]
pub(in crate::solve) struct ConjugateGradients {
    residual: Vec<f64>,
    pub search: Vec<f64>,
    product: Vec<f64>,
}

pub(in crate::solve) struct Outcome {
    pub iterations: usize,
    /// If it ended because `search` has no curvature or a negative one, the step length that this gave.
    pub flat: Option<f64>,
}

impl ConjugateGradients {
    /// Solves H·`step` = −`gradient` over the variables that are not `held`, to a relative `tolerance`.
    pub fn solve(
        &mut self,
        run: &mut Run,
        (gradient, held): (&[f64], &[bool]),
        (tolerance, limit): (f64, usize),
        step: &mut [f64],
    ) -> Result<Outcome> {
        let (n, size) = (gradient.len(), norm(gradient));
        step.fill(0.0);
        if !size.is_normal() {
            return Ok(Outcome { iterations: 0, flat: None });
        }
        // A right side of unit length keeps the squares below from underflowing.
        self.residual.clear();
        self.residual.extend(gradient.iter().map(|g| g * (-1.0 / size)));
        self.search.clone_from(&self.residual);
        self.product.resize(n, 0.0);
        let (mut square, limit) = (1.0, limit.min(2 * n + 20).min(MOST_ITERATIONS));
        for iterations in 0..limit {
            run.function.hessian_product(&run.state, &self.search, &mut self.product)?;
            if run.function.bounds.is_some() {
                clear_marked(&mut self.product, held);
            }
            let length = square / dot(&self.search, &self.product);
            if !(length > 0.0 && length.is_finite()) {
                return Ok(Outcome { iterations, flat: Some(length) });
            }
            add_scaled(step, length * size, &self.search);
            add_scaled(&mut self.residual, -length, &self.product);
            let next = dot(&self.residual, &self.residual);
            if next <= tolerance * tolerance {
                return Ok(Outcome { iterations: iterations + 1, flat: None });
            }
            self.search.iter_mut().zip(&self.residual).for_each(|(p, r)| *p = r + next / square * *p);
            square = next;
        }
        Ok(Outcome { iterations: limit, flat: None })
    }
}
