//! The method of Berndt, Hall, Hall and Hausman (1974): near the optimum of a true model, the outer product
//! of the scores estimates the Hessian, and it is never indefinite.

use super::{Heading, Length};
use crate::Result;
use crate::linalg::{Cholesky, isolate, set_scaled};
use crate::solve::driver::Run;

/// The relative increase of the diagonal that keeps collinear scores from failing the factorisation.
const RIDGE: f64 = 1e-10;

#[derive(Default)]
pub(in crate::solve) struct Bhhh {
    products: Vec<f64>,
    cholesky: Cholesky,
}

impl Heading for Bhhh {
    fn find(
        &mut self,
        run: &mut Run,
        gradient: &[f64],
        held: &[bool],
        direction: &mut [f64],
    ) -> Result<Length> {
        let n = gradient.len();
        self.products.resize(n * n, 0.0);
        run.function.counts.gradients += 1;
        run.function.problem.score_products(&run.state.point, &mut self.products)?;
        isolate(&mut self.products, held);
        self.products.iter_mut().step_by(n + 1).for_each(|diagonal| *diagonal *= 1.0 + RIDGE);
        set_scaled(direction, -1.0, gradient);
        if !self.cholesky.factor(&self.products, n, f64::MIN_POSITIVE) {
            return Ok(Length::Arbitrary);
        }
        self.cholesky.solve(direction);
        Ok(Length::Natural)
    }
}
