//! The extended Rosenbrock function (Moré, Garbow and Hillstrom, 1981, problem 21).

use hessia::optimize::Optimum;
use hessia::prelude::*;

/// The gradient norm at which every solver stops.
pub const TOLERANCE: f64 = 1e-8;

#[objective]
pub fn rosenbrock<D: Real>(x: &[D]) -> D {
    x.chunks_exact(2).map(|x| (1.0 - x[0]).powi(2) + 100.0 * (x[1] - x[0] * x[0]).powi(2)).sum()
}

/// The usual start, (−1.2, 1, ...).
pub fn start(variables: usize) -> Vec<f64> {
    [-1.2, 1.0].repeat(variables / 2)
}

/// The minimum by the default solver, which is given only the function.
pub fn minimize(start: &[f64]) -> hessia::Result<Optimum<Vec<f64>>> {
    rosenbrock::with().minimize_with(start, Solver::default().stop(Stop::GradientNorm(TOLERANCE)))
}
