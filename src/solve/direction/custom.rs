//! Directions written against the public interface.

use nalgebra::DMatrix;

use super::{Heading, Length};
use crate::Result;
use crate::objective::Order;
use crate::solve::Vector;
use crate::solve::driver::Run;

/// A solver of your own: a rule for the direction of the next step.
/// [`Solver::custom`](crate::solve::Solver::custom) gives it any step rule, the stopping rules, the observers
/// and the verdict.
pub trait Direction {
    /// [`Order::Hessian`] if the rule needs [`Position::hessian`].
    fn order(&self) -> Order {
        Order::Gradient
    }

    /// The direction in which to move from `position`, with one entry per variable.
    fn direction(&mut self, position: &Position) -> Vector;
}

/// The current point of a run, in terms of the function that is minimised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Position {
    /// The variables.
    pub point: Vector,
    /// The value.
    pub value: f64,
    /// The gradient, with zeros for the variables that a bound holds.
    pub gradient: Vector,
    /// The Hessian, if [`Direction::order`] asks for it.
    pub hessian: Option<DMatrix<f64>>,
}

pub(in crate::solve) struct Custom(pub Box<dyn Direction>);

impl Heading for Custom {
    fn order(&self) -> Order {
        self.0.order().max(Order::Gradient)
    }

    fn find(&mut self, run: &mut Run, gradient: &[f64], _: &[bool], direction: &mut [f64]) -> Result<Length> {
        let (state, n) = (&run.state, gradient.len());
        let hessian = || DMatrix::from_column_slice(n, n, &state.evaluation.hessian);
        let found = self.0.direction(&Position {
            point: state.point.as_slice().into(),
            value: state.value(),
            gradient: gradient.into(),
            hessian: (self.order() == Order::Hessian).then(hessian),
        });
        if found.len() != n {
            return Err(crate::solve::invalid(format!(
                "a direction has {} entries for {n} variables",
                found.len()
            )));
        }
        direction.copy_from_slice(found.as_slice());
        Ok(Length::Arbitrary)
    }
}
