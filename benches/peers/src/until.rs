//! A stop on the gradient for argmin's Newton and trust-region solvers, which have none.

use std::cell::Cell;

use argmin::core::{Error, KV, Problem, Solver, State, TerminationReason, TerminationStatus};

/// Runs `solver` until the problem sets `converged`.
pub struct Until<'a, S> {
    pub solver: S,
    pub converged: &'a Cell<bool>,
}

impl<O, I: State, S: Solver<O, I>> Solver<O, I> for Until<'_, S> {
    fn name(&self) -> &str {
        self.solver.name()
    }

    fn init(&mut self, problem: &mut Problem<O>, state: I) -> Result<(I, Option<KV>), Error> {
        self.solver.init(problem, state)
    }

    fn next_iter(&mut self, problem: &mut Problem<O>, state: I) -> Result<(I, Option<KV>), Error> {
        self.solver.next_iter(problem, state)
    }

    fn terminate(&mut self, _: &I) -> TerminationStatus {
        if self.converged.get() {
            TerminationStatus::Terminated(TerminationReason::SolverConverged)
        } else {
            TerminationStatus::NotTerminated
        }
    }
}
