//! Solvers: one driver loop, a direction times a step rule, and a verdict on the point reached.

mod differences;
mod direction;
mod driver;
mod function;
mod multi_start;
mod observer;
mod plan;
mod residuals;
mod root;
mod settings;
mod solution;
mod solver;
mod step;
mod stochastic;
mod trail;
mod vector;
mod verdict;

pub use crate::error::{BestPoint, Cause, Counts, Runaway, SolveError};
pub use observer::{History, Iteration, Log, Observer, Progress};
pub use solution::{Criterion, Solution, StopReason};
pub use solver::{Loss, Solver, StepRule, Stop};

/// The vector algebra that [`Vector`] implements.
pub use argmin_math;
pub use direction::custom::{Direction, Position};
pub use multi_start::{LocalOptimum, MultiStart, Optima};
pub use plan::run;
pub use root::root;
pub use vector::Vector;

/// The most variables for which least squares are solved on a dense Jacobian, with a covariance.
const DENSE_RESIDUAL_LIMIT: usize = 2_000;

fn invalid(reason: String) -> crate::Error {
    SolveError::from(Cause::InvalidSetting { reason }).into()
}
