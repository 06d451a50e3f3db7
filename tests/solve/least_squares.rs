//! Residuals: losses, standard errors, rank and bounds.

use hessia::objective::Order;
use hessia::real::prelude::*;
use hessia::solve::{Loss, Solver};

use crate::harness::*;

fn line(y: &[f64]) -> Closure<'_> {
    residuals(2, |b| (0..).zip(y.iter()).map(|(t, y)| y - b[0] - b[1] * f64::from(t)).collect())
}

#[test]
fn a_line_has_its_closed_form_errors() {
    for solver in [Solver::default(), Solver::gauss_newton(), Solver::trust_region(), Solver::lbfgs()] {
        let fit = line(&[1.0, 3.0, 2.0, 5.0]).run(&[7.0, -3.0], &solver).unwrap();
        assert_close(&fit.point, &[1.1, 1.1], 1e-13);
        assert_close(
            &fit.standard_errors().unwrap(),
            &[(1.35f64 * 0.7).sqrt(), (1.35f64 / 5.0).sqrt()],
            1e-12,
        );
    }
}

/// Expected values solve the estimating equations in SciPy, with Huber's covariance.
#[test]
fn robust_losses_resist_an_outlier() {
    let y = [1.2, 2.9, 5.1, 7.3, 8.8, 11.1, 30.0, 15.2, 16.7, 19.1];
    for (loss, estimates, errors) in [
        (Loss::Huber(0.25), [1.10517621145, 1.9968061674], [0.174603636933, 0.0327062578003]),
        (Loss::Cauchy(1.0), [1.10677519854, 1.98793300703], [0.137123769632, 0.0256856354135]),
    ] {
        for solver in [Solver::default(), Solver::trust_region(), Solver::bfgs()] {
            let fit = line(&y).run(&[0.0, 1.5], &solver.loss(loss)).unwrap();
            assert_close(&fit.point, &estimates, 1e-10);
            assert_close(&fit.standard_errors().unwrap(), &errors, 1e-9);
        }
    }
}

#[test]
fn a_singular_jacobian_gives_a_minimum_but_no_errors() {
    let fit =
        residuals(2, |b| [1.0, 2.0, 6.0].map(|y| y - b[0] - b[1]).into()).minimize(&[0.0, 0.0]).unwrap();
    assert_close(&[fit.point[0] + fit.point[1]], &[3.0], 1e-12);
    assert!(fit.covariance.is_none());
    let fit = residuals(3, |b| vec![b[0] * b[1] + b[2] - 1.0]).minimize(&[1.0, 2.0, 3.0]).unwrap();
    assert!(fit.evaluation.value < 1e-28 && fit.covariance.is_none());
}

#[test]
fn a_variable_on_its_bound_has_no_error() {
    for solver in [Solver::default(), Solver::gauss_newton()] {
        let mut bounded = line(&[1.0, 3.0, 2.0, 5.0]).bounded(&[f64::NEG_INFINITY; 2], &[f64::INFINITY, 0.5]);
        let fit = bounded.run(&[0.0, 0.0], &solver).unwrap();
        let errors = fit.standard_errors().unwrap();
        assert_close(&[fit.point[0], fit.point[1], errors[0]], &[2.0, 0.5, 0.375f64.sqrt()], 1e-13);
        assert!(fit.on_bound == [1] && errors[1].is_nan());
    }
}

#[test]
fn a_jacobian_alone_is_enough_for_full_accuracy() {
    // The minimum solves 2·exp(2b) − 4·exp(b) + 2b = 0 with large residuals, where Gauss-Newton is slow.
    let mut problem = residuals(1, |b| vec![b[0].exp() - 2.0, b[0]]);
    problem.profile.order = Order::Gradient;
    let b = problem.minimize(&[3.0]).unwrap().point[0];
    assert_close(&[b.exp() * (b.exp() - 2.0) + b], &[0.0], 1e-14);
}
