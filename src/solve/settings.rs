//! Refusing settings that make no sense, and solvers that do not suit the problem.

use super::solver::Method;
use super::{Cause, Loss, SolveError, Solver, StepRule, Stop, invalid};
use crate::Result;
use crate::objective::{Bounds, Kind, Problem};

/// The most variables for a solver that stores a dense matrix, which then takes 3.2 GB.
const DENSE_LIMIT: usize = 20_000;

pub(super) fn check(problem: &dyn Problem, start: &[f64], solver: &Solver) -> Result<()> {
    let n = problem.dimension();
    if start.len() != n {
        return Err(invalid(format!("the start has {} entries, but there are {n} variables", start.len())));
    }
    if let Some(Bounds { lower, upper }) = problem.bounds() {
        if lower.len() != n || upper.len() != n {
            return Err(invalid(format!(
                "the bounds need a lower and an upper limit for each of {n} variables"
            )));
        }
        let admits =
            |j: usize| lower[j] <= upper[j] && lower[j] < f64::INFINITY && upper[j] > f64::NEG_INFINITY;
        if let Some(j) = (0..n).find(|&j| !admits(j)) {
            let name = problem.names().into_iter().nth(j).unwrap_or_default();
            return Err(invalid(format!(
                "no value of {name} lies between its bounds {} and {}",
                lower[j], upper[j]
            )));
        }
    }
    check_numbers(solver)?;
    check_suitability(problem, solver)
}

fn check_numbers(solver: &Solver) -> Result<()> {
    let positive = |what: &str, value: f64| match value > 0.0 && value.is_finite() {
        true => Ok(()),
        false => Err(invalid(format!("{what} must be positive and finite, not {value}"))),
    };
    if let Some(StepRule::Fixed(rate) | StepRule::BoldDriver(rate) | StepRule::GoldenSection(rate)) =
        solver.step
    {
        positive("the learning rate", rate)?;
    }
    if let Method::Sgd { rate, .. } | Method::Adam { rate } = solver.method {
        positive("the learning rate", rate)?;
        positive("the batch size", solver.batches.size as f64)?;
    }
    if let Method::Sgd { momentum, .. } = solver.method
        && !(0.0..1.0).contains(&momentum)
    {
        return Err(invalid(format!("the momentum must be at least 0 and below 1, not {momentum}")));
    }
    if let Loss::Huber(threshold) | Loss::Cauchy(threshold) = solver.loss {
        positive("the threshold of a loss", threshold)?;
    }
    for stop in &solver.stops {
        if let Stop::GradientNorm(tolerance) | Stop::StepNorm(tolerance) = *stop
            && !(0.0..f64::INFINITY).contains(&tolerance)
        {
            return Err(invalid(format!("a tolerance must be finite and at least 0, not {tolerance}")));
        }
    }
    Ok(())
}

fn check_suitability(problem: &dyn Problem, solver: &Solver) -> Result<()> {
    use Method::*;
    let (profile, method) = (problem.profile(), solver.method);
    let stochastic = matches!(method, Sgd { .. } | Adam { .. });
    let lacking = [
        (profile.residuals.is_none() && (method == GaussNewton || solver.loss != Loss::Squared), "residuals"),
        (method == Bhhh && !profile.scores, "the scores of the rows of a likelihood"),
        (stochastic && profile.rows.is_none(), "the gradients of single rows"),
    ];
    if let Some(&(_, needs)) = lacking.iter().find(|(lacks, _)| *lacks) {
        return Err(SolveError::from(Cause::Unsuitable { needs }).into());
    }
    let dense = matches!(method, Newton | NewtonRaphson | Bfgs | Bhhh | GaussNewton)
        || profile.kind == Kind::Likelihood;
    let faults = [
        (stochastic && solver.step.is_some(), "SGD and Adam take no step rule: set their rate"),
        (
            stochastic && solver.loss != Loss::Squared,
            "SGD and Adam take no robust loss: use the default solver",
        ),
        (
            solver.step == Some(StepRule::TrustRegion) && !matches!(method, Automatic | Newton | GaussNewton),
            "a trust region needs the Newton or the Gauss-Newton direction: use a line search",
        ),
        (
            dense && problem.dimension() > DENSE_LIMIT,
            "a dense matrix is limited to 20000 variables: minimise an objective with L-BFGS or Newton-CG",
        ),
    ];
    faults.iter().find(|(fault, _)| *fault).map_or(Ok(()), |(_, reason)| Err(invalid((*reason).into())))
}
