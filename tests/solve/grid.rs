//! Solvers × the Moré-Garbow-Hillstrom problems, from 1, 10 and 100 times the standard start.

use hessia::nalgebra::DVector;
use hessia::prelude::*;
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
            assert!(strict, "{}×{factor} is no minimum: {:?}", case.name, best.point);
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
    assert_eq!(
        misses(&Solver::default(), Form::Objective, ALL),
        "powell_badly_scaled×100 jennrich_sampson×100 gulf×100 osborne_2×10 osborne_2×100"
    );
}

#[test]
fn the_default_for_residuals() {
    assert_eq!(
        misses(&Solver::default(), Form::Residuals, ALL),
        "powell_badly_scaled×100 jennrich_sampson×100 gulf×100 box×100 osborne_2×10 osborne_2×100"
    );
}

#[test]
fn newton_with_a_line_search() {
    assert_eq!(
        misses(&capped(Solver::newton()), Form::Objective, ALL),
        "powell_badly_scaled×100 jennrich_sampson×100 gulf×100 box×100 biggs×1 biggs×100 osborne_2×10 \
        osborne_2×100"
    );
}

#[test]
fn newton_cg() {
    assert_eq!(
        misses(&capped(Solver::newton_cg()), Form::Objective, ALL),
        "powell_badly_scaled×100 jennrich_sampson×100 gaussian×100 gulf×100 osborne_1×10 osborne_2×10 \
        osborne_2×100"
    );
}

#[test]
fn bfgs() {
    assert_eq!(
        misses(&capped(Solver::bfgs()), Form::Objective, ALL),
        "powell_badly_scaled×100 jennrich_sampson×100 gulf×100 box×100 kowalik_osborne×100 \
        osborne_1×10 osborne_2×10 osborne_2×100"
    );
}

#[test]
fn lbfgs() {
    assert_eq!(
        misses(&capped(Solver::lbfgs()), Form::Objective, ALL),
        "powell_badly_scaled×100 jennrich_sampson×100 gulf×100 kowalik_osborne×100 osborne_1×10 \
        osborne_2×10 osborne_2×100 watson×1 watson×10 watson×100"
    );
}

#[test]
fn gauss_newton() {
    assert_eq!(
        misses(&capped(Solver::gauss_newton()), Form::Residuals, &[1.0]),
        "freudenstein_roth×1 jennrich_sampson×1 gulf×1 linear_rank_1×1 chebyquad×1"
    );
}

#[test]
fn newton_raphson() {
    assert_eq!(
        misses(&capped(Solver::newton_raphson()), Form::Objective, &[1.0]),
        "powell_badly_scaled×1 beale×1 meyer×1 gulf×1 wood×1 kowalik_osborne×1 biggs×1 osborne_2×1 \
        linear_rank_1×1 linear_rank_1_zeros×1 chebyquad×1"
    );
}

#[test]
fn the_bold_driver() {
    let solver = capped(Solver::gradient_descent(StepRule::BoldDriver(1e-3)));
    assert_eq!(
        misses(&solver, Form::Objective, &[1.0]),
        "rosenbrock×1 freudenstein_roth×1 powell_badly_scaled×1 brown_badly_scaled×1 \
        jennrich_sampson×1 helical_valley×1 bard×1 meyer×1 gulf×1 box×1 powell_singular×1 wood×1 \
        kowalik_osborne×1 osborne_1×1 biggs×1 osborne_2×1 watson×1 extended_rosenbrock×1 \
        extended_powell×1 penalty_1×1 penalty_2×1 brown_almost_linear×1 boundary_value×1"
    );
}
