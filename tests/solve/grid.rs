//! Solvers × the Moré-Garbow-Hillstrom problems, from 1, 10 and 100 times the standard start.

use hessia::nalgebra::DVector;
use hessia::prelude::*;
use hessia::real::prelude::*;
use hessia::solve::{Solver, StepRule, Stop};

use crate::mgh;

#[objective]
fn sum_of_squares<D: Real>(x: &[D], name: &str) -> D {
    mgh::residuals(name, x).into_iter().map(|r| r * r).sum()
}

#[residual]
fn residuals<D: Real>(x: &[D], name: &str) -> Vec<D> {
    mgh::residuals(name, x)
}

#[derive(Clone, Copy)]
enum Form {
    Objective,
    Residuals,
}

/// The runs that end in an error, as `name×factor`. Any other must end at a published minimum, or at another
/// strict local one, which is checked here by an eigendecomposition.
fn misses(solver: &Solver, form: Form, factors: &[f64]) -> String {
    let mut misses = Vec::new();
    for (case, &factor) in
        mgh::cases().iter().flat_map(|case| factors.iter().map(move |factor| (case, factor)))
    {
        // The paper scales Watson's start of zeros by replacing them.
        let scaled = |x: &f64| if case.name == "watson" && factor > 1.0 { factor } else { factor * x };
        let (start, objective) =
            (case.start.iter().map(scaled).collect::<Vec<_>>(), sum_of_squares::with(case.name));
        let result = match form {
            Form::Objective => objective.minimize_with(&start, solver),
            Form::Residuals => residuals::with(case.name).minimize_with(&start, solver),
        };
        let Ok(best) = result else {
            misses.push(format!("{}×{factor}", case.name));
            continue;
        };
        let value = sum_of_squares(&best.point, case.name);
        assert!(!best.kink, "{}×{factor}", case.name);
        if !case.minima.iter().any(|minimum| (value - minimum).abs() <= 1e-5 * minimum + 1e-18) {
            let (gradient, hessian): (DVector<f64>, _) =
                (objective.gradient(&best.point).unwrap(), objective.hessian(&best.point).unwrap());
            let curvatures = hessian.symmetric_eigenvalues();
            let strict =
                curvatures.min() > 1e-9 * curvatures.max() && gradient.norm() <= 1e-9 * curvatures.min();
            if !strict {
                misses.push(format!("!!{}×{factor}={value:e}@{:?}", case.name, best.point));
            }
        }
    }
    misses.join(" ")
}

const ALL: &[f64] = &[1.0, 10.0, 100.0];

fn capped(solver: Solver) -> Solver {
    solver.stop(Stop::Iterations(2_000))
}

#[test]
fn the_default_for_objectives() {
    assert_eq!(misses(&Solver::default(), Form::Objective, ALL), "?");
}

#[test]
fn the_default_for_residuals() {
    assert_eq!(misses(&Solver::default(), Form::Residuals, ALL), "?");
}

#[test]
fn newton_with_a_line_search() {
    assert_eq!(misses(&capped(Solver::newton()), Form::Objective, ALL), "?");
}

#[test]
fn newton_cg() {
    assert_eq!(misses(&capped(Solver::newton_cg()), Form::Objective, ALL), "?");
}

#[test]
fn bfgs() {
    assert_eq!(misses(&capped(Solver::bfgs()), Form::Objective, ALL), "?");
}

#[test]
fn lbfgs() {
    assert_eq!(misses(&capped(Solver::lbfgs()), Form::Objective, ALL), "?");
}

#[test]
fn gauss_newton() {
    assert_eq!(misses(&capped(Solver::gauss_newton()), Form::Residuals, &[1.0]), "?");
}

#[test]
fn newton_raphson() {
    assert_eq!(misses(&capped(Solver::newton_raphson()), Form::Objective, &[1.0]), "?");
}

#[test]
fn the_bold_driver() {
    let solver = capped(Solver::gradient_descent(StepRule::BoldDriver(1e-3)));
    assert_eq!(misses(&solver, Form::Objective, &[1.0]), "?");
}
