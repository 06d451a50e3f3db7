//! Solvers: one driver loop, a direction times a step rule, and a verdict on the point reached.

mod observer;
mod solution;
mod solver;

pub use crate::error::{BestPoint, Cause, Counts, Runaway, SolveError};
pub use observer::{History, Iteration, Log, Observer, Progress};
pub use solution::{Criterion, Solution, StopReason};
pub use solver::{Loss, Solver, StepRule, Stop};

use crate::Result;
use crate::objective::Problem;

/// Minimises `problem` from `start`. `Ok` is always a verified minimum.
pub fn run(problem: &mut dyn Problem, start: &[f64], solver: &Solver) -> Result<Solution> {
    let _ = (problem, start, solver);
    Err(SolveError::from(Cause::Unsuitable { needs: "a driver" }).into())
}
