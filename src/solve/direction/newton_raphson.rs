//! The pure Newton-Raphson direction −H⁻¹g, which heads for any stationary point.

use nalgebra::{DMatrix, DVectorViewMut};

use super::{Heading, Length};
use crate::Result;
use crate::linalg::{isolate, set_scaled};
use crate::objective::Order;
use crate::solve::driver::Run;

pub(in crate::solve) struct NewtonRaphson;

impl Heading for NewtonRaphson {
    fn order(&self) -> Order {
        Order::Hessian
    }

    fn find(
        &mut self,
        run: &mut Run,
        gradient: &[f64],
        held: &[bool],
        direction: &mut [f64],
    ) -> Result<Length> {
        let n = gradient.len();
        let mut hessian = DMatrix::from_column_slice(n, n, &run.state.evaluation.hessian);
        isolate(hessian.as_mut_slice(), held);
        set_scaled(direction, -1.0, gradient);
        if !hessian.lu().solve_mut(&mut DVectorViewMut::from_slice(direction, n)) {
            direction.fill(f64::NAN);
        }
        Ok(Length::Natural)
    }
}
