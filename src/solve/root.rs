//! Roots of equations, given as the residuals of a problem.

use super::function::{Function, State};
use super::solver::Method;
use super::{BestPoint, Cause, Counts, Loss, Solution, SolveError, Solver};
use crate::linalg::norm;
use crate::objective::{Order, Problem};
use crate::{Error, Result};

/// A residual counts as zero if moving the variables by this share of their size would change it as much.
const TOLERANCE: f64 = 1e-7;

/// Finds a point at which all the residuals of `problem` are zero.
///
/// [`Solver::newton_raphson`] takes the pure steps x − J⁻¹r. The default is safeguarded: Levenberg-Marquardt,
/// and if that ends in a dip that is no root, bisection on a change of sign (one equation in one variable) or
/// Newton-Raphson, which can jump out of it.
pub fn root(problem: &mut dyn Problem, start: &[f64], solver: &Solver) -> Result<Solution> {
    let Some(equations) = problem.profile().residuals else {
        return Err(SolveError::from(Cause::Unsuitable { needs: "residuals" }).into());
    };
    let using = |base: Solver| Solver { method: Method::GaussNewton, step: base.step, ..solver.clone() };
    if solver.method == Method::NewtonRaphson {
        return attempt(problem, start, &using(solver.clone()));
    }
    let error = match attempt(problem, start, solver) {
        Err(Error::Solve(error)) if solver.method == Method::Automatic && is_dead_end(&error.cause) => error,
        settled => return settled,
    };
    let second = match (equations, start) {
        (1, &[start]) => bisect(problem, start)?.map(|near| attempt(problem, &[near], solver)),
        _ => Some(attempt(problem, start, &using(Solver::newton_raphson()))),
    };
    second.and_then(Result::ok).ok_or(Error::Solve(error))
}

fn is_dead_end(cause: &Cause) -> bool {
    matches!(
        cause,
        Cause::NoRoot { .. } | Cause::Unbounded { .. } | Cause::Stalled { .. } | Cause::EdgeOfDomain { .. }
    )
}

/// Minimises the sum of squares, and checks that it is zero.
fn attempt(problem: &mut dyn Problem, start: &[f64], solver: &Solver) -> Result<Solution> {
    let solution = super::run(problem, start, solver)?;
    let mut state = State::at(&solution.point);
    Function::new(problem, Loss::Squared).evaluate(&mut state, Order::Gradient)?;
    let size =
        |j: usize| state.point[j].abs().max(if start[j] == 0.0 { 1.0 } else { start[j].abs() }).min(1.0);
    let reach = |j: usize| TOLERANCE * size(j) + 100.0 * f64::EPSILON * state.point[j].abs();
    let equations = state.residuals.len();
    let allowed =
        |i: usize| (0..start.len()).map(|j| state.jacobian[j * equations + i].abs() * reach(j)).sum::<f64>();
    if (0..equations).all(|i| state.residuals[i].abs() <= allowed(i)) {
        return Ok(Solution {
            covariance: None,
            counts: Counts { gradients: solution.counts.gradients + 1, ..solution.counts },
            ..solution
        });
    }
    let best = BestPoint::of(problem, solution.point, solution.evaluation.value, solution.counts);
    Err(SolveError { best: Some(best), ..Cause::NoRoot { residual_norm: norm(&state.residuals) }.into() }
        .into())
}

/// Widens an interval around `start` until the sign changes, and narrows that down.
fn bisect(problem: &mut dyn Problem, start: f64) -> Result<Option<f64>> {
    let mut function = Function::new(problem, Loss::Squared);
    let (lower, upper) = function.limits(0);
    let start = start.clamp(lower, upper);
    let mut residual = |x: f64| {
        let mut state = State::at(&[x]);
        function.evaluate(&mut state, Order::Value).map(|()| state.residuals[0])
    };
    let first = residual(start)?;
    let widths = (0..240).map(|k| 1e-3 * start.abs().max(1.0) * 1.25f64.powi(k));
    for mut far in widths.flat_map(|width| [(start + width).min(upper), (start - width).max(lower)]) {
        if residual(far)? * first.signum() <= 0.0 {
            let mut near = start;
            for _ in 0..100 {
                let middle = 0.5 * (near + far);
                *if residual(middle)? * first.signum() <= 0.0 { &mut far } else { &mut near } = middle;
            }
            // The sign also changes at a pole.
            return Ok((residual(far)?.abs() < first.abs()).then_some(far));
        }
    }
    Ok(None)
}
