use super::direction::newton::Newton;
use super::driver::{Halt, Run, Stepper};
use super::function::Function;
use super::step::trust_region::TrustRegion;
use super::verdict::{self, Finding};
use super::{Cause, Solution, Solver};
use crate::Result;
use crate::objective::{Order, Problem};

/// Minimises `problem` from `start`. `Ok` is always a verified minimum.
pub fn run(problem: &mut dyn Problem, start: &[f64], solver: &Solver) -> Result<Solution> {
    let mut run = Run::begin(Function::new(problem, solver.loss), start, solver, Order::Hessian)?;
    let mut stepper = TrustRegion::<Newton>::default();
    let mut last = None;
    for _ in 0..40 {
        let halt = run.drive(&mut stepper as &mut dyn Stepper)?;
        match halt {
            Halt::Limit(cause) => return Err(run.fail(cause)),
            Halt::Rule(_) => {
                run.start_verifying();
                continue;
            }
            _ => {}
        }
        match verdict::examine(&mut run, &halt, true)? {
            (Finding::Minimum { kink }, reason) => return run.succeed(reason, kink),
            (Finding::Failure(cause), _) => return Err(run.fail(cause)),
            (Finding::Slid(cause), _) => last = Some(cause),
            _ => {}
        }
        stepper = TrustRegion::default();
    }
    Err(run.fail(last.unwrap_or(Cause::Stalled { gradient_norm: run.gradient_norm() })))
}
