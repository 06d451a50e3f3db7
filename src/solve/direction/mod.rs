//! Directions, and the quadratic models of trust-region methods.

pub(super) mod bfgs;
pub(super) mod newton;
