//! Steepest descent.

use argmin_math::ArgminMul;

use super::custom::{Direction, Position};
use crate::solve::Vector;

pub(in crate::solve) struct SteepestDescent;

impl Direction for SteepestDescent {
    fn direction(&mut self, position: &Position) -> Vector {
        position.gradient.mul(&-1.0)
    }
}
