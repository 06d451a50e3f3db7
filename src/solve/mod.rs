//! Solvers: one driver loop, a direction times a step rule, and a verdict on the point reached.

mod differences;
mod direction;
mod driver;
mod function;
mod observer;
mod plan;
mod residuals;
mod solution;
mod solver;
mod step;
mod trail;
mod verdict;

pub use crate::error::{BestPoint, Cause, Counts, Runaway, SolveError};
pub use observer::{History, Iteration, Log, Observer, Progress};
pub use solution::{Criterion, Solution, StopReason};
pub use solver::{Loss, Solver, StepRule, Stop};

pub use plan::run;

/// The most variables for which least squares are solved on a dense Jacobian, with a covariance.
const DENSE_RESIDUAL_LIMIT: usize = 2_000;
