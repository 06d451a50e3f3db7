//! The textbook methods, their stopping rules, and roots.

use std::time::Duration;

use hessia::real::prelude::*;
use hessia::solve::{self, Cause, Criterion, History, Solver, StepRule, Stop};

use crate::harness::*;

/// The squared error of c + m·t, least at (95.1, 16.3). The largest eigenvalue of its Hessian is 118.3.
fn line() -> Closure<'static> {
    objective(2, |b| {
        (1..)
            .zip([118.0, 122.0, 145.0, 149.0, 186.0])
            .map(|(t, y)| (y - b[0] - b[1] * f64::from(t)).powi(2))
            .sum()
    })
}

fn fixed(rate: f64) -> Solver {
    Solver::gradient_descent(StepRule::Fixed(rate))
}

#[test]
fn every_rate_rule_fits_the_line() {
    for rule in [
        StepRule::Fixed(0.01),
        StepRule::BoldDriver(1.0),
        StepRule::GoldenSection(999_999.0),
        StepRule::Backtracking,
        StepRule::StrongWolfe,
    ] {
        assert_close(
            &line().run(&[0.0, 0.0], &Solver::gradient_descent(rule)).unwrap().point,
            &[95.1, 16.3],
            1e-12,
        );
    }
    assert_eq!(line().run(&[0.0, 0.0], &Solver::newton_raphson()).unwrap().counts.iterations, 1);
}

#[test]
fn the_bold_driver_takes_the_taught_steps_at_one_evaluation_each() {
    let history = History::new();
    let solver = Solver::gradient_descent(StepRule::BoldDriver(1.6)).observe(history.clone());
    let counts = objective(1, |x| x[0] * x[0]).run(&[1.0], &solver).unwrap().counts;
    let path: Vec<f64> = history.iterations().iter().map(|iteration| iteration.point[0]).collect();
    assert_close(&path[..4], &[1.0, 1.0, 1.0 - 2.0 * 0.8, -0.6 * (1.0 - 2.0 * 0.84)], 1e-15);
    assert_eq!(counts.evaluations() - counts.verification, counts.iterations + 1);
}

#[test]
fn a_bad_rate_is_reported_as_such() {
    for rate in [0.0172, 0.02, 1.0, 1e300] {
        let (cause, best) = failure(line().run(&[0.0, 0.0], &fixed(rate)));
        assert_eq!((cause, best.point), (Cause::Diverges { rate }, vec![0.0, 0.0]));
    }
    assert_eq!(
        failure(objective(1, |x| x[0] * x[0]).run(&[1.0], &fixed(1.0))).0,
        Cause::Oscillates { rate: 1.0 }
    );
    assert_eq!(
        failure(objective(1, |x| x[0].cosh().ln()).run(&[0.1], &fixed(3.0))).0,
        Cause::Oscillates { rate: 3.0 }
    );
    let timid = fixed(1e-9).stop(Stop::StepNorm(1e-3));
    assert!(matches!(failure(line().run(&[0.0, 0.0], &timid)).0, Cause::Stalled { .. }));
}

#[test]
fn pure_newton_fails_where_the_default_does_not() {
    let mut cone = objective(1, |x| (1.0 + x[0] * x[0]).sqrt());
    assert_eq!(failure(cone.run(&[1.5], &Solver::newton_raphson())).0, Cause::Diverges { rate: 1.0 });
    assert_close(&cone.minimize(&[1.5]).unwrap().point, &[0.0], 1e-14);
    let summit = objective(1, |x| x[0].cos()).run(&[0.3], &Solver::newton_raphson());
    assert_eq!(failure(summit).0, Cause::Saddle { names: vec!["x[0]".into()] });
}

#[test]
fn the_first_rule_met_ends_the_run() {
    let run = |rule| line().run(&[0.0, 0.0], &fixed(0.01).stop(Stop::GradientNorm(1e-6)).stop(rule));
    let stop = run(Stop::StepNorm(1e-4)).unwrap().stop;
    assert!(stop.criterion == Criterion::StepNorm && (0.9e-4..=stop.threshold).contains(&stop.value));
    let stop = run(Stop::StepNorm(1e-12)).unwrap().stop;
    assert!(stop.criterion == Criterion::GradientNorm && (0.9e-6..=stop.threshold).contains(&stop.value));
    let (cause, best) = failure(run(Stop::Iterations(7)));
    assert_eq!((cause, best.counts.iterations), (Cause::IterationLimit { limit: 7 }, 7));
    assert_eq!(failure(run(Stop::Time(Duration::ZERO))).0, Cause::TimeLimit { limit: Duration::ZERO });
}

#[test]
fn newton_raphson_finds_roots_by_the_taught_steps() {
    let history = History::new();
    let solver = Solver::newton_raphson().observe(history.clone());
    let root = solve::root(&mut residuals(1, |x| vec![x[0] * x[0] - 2.0]), &[1.0], &solver).unwrap();
    let path: Vec<f64> = history.iterations().iter().map(|iteration| iteration.point[0]).collect();
    assert_close(&path[..4], &[1.0, 1.5, 17.0 / 12.0, 577.0 / 408.0], 1e-15);
    assert_close(&root.point, &[2f64.sqrt()], 1e-15);
    let mut system = residuals(2, |x| vec![x[0] * x[0] + x[1] * x[1] - 25.0, x[0] * x[1] - 12.0]);
    assert_close(
        &solve::root(&mut system, &[5.0, 1.0], &Solver::newton_raphson()).unwrap().point,
        &[4.0, 3.0],
        1e-14,
    );
}

#[test]
fn the_default_root_finder_is_safeguarded() {
    let root =
        |f: fn(D) -> D, start, solver| solve::root(&mut residuals(1, |x| vec![f(x[0])]), &[start], &solver);
    let cycling = |x: D| x.powi(3) - 2.0 * x + 2.0;
    assert_eq!(failure(root(cycling, 0.0, Solver::newton_raphson())).0, Cause::Oscillates { rate: 1.0 });
    assert_close(&root(cycling, 0.0, Solver::default()).unwrap().point, &[-1.769_292_354_238_631_4], 1e-14);
    assert!(root(|x| x.atan(), 2.0, Solver::newton_raphson()).is_err());
    assert_close(&root(|x| x.atan(), 2.0, Solver::default()).unwrap().point, &[0.0], 1e-14);
    assert_close(&root(|x| (x - 2.0).powi(2), 0.0, Solver::default()).unwrap().point, &[2.0], 1e-7);
    assert!(matches!(failure(root(|x| x * x + 1.0, 3.0, Solver::default())).0, Cause::NoRoot { .. }));
    assert!(
        root(|x| x.exp(), 0.0, Solver::default()).is_err()
            && root(|x| 1.0 / x, 1.0, Solver::default()).is_err()
    );
}
