//! Bounds, many variables, mini-batches, multi-start, observers, a user's own solver, and bad input.

use std::ops::ControlFlow;

use hessia::objective::Order;
use hessia::prelude::*;
use hessia::solve::argmin_math::{ArgminDot, ArgminMul, ArgminScaledSub};
use hessia::solve::{
    Cause, Direction, Iteration, Log, Loss, MultiStart, Position, Solver, StepRule, Stop, Vector,
};
use proptest::prelude::*;

use crate::harness::{self, D as Dual, assert_close, failure, likelihood, working_solvers};

const INF: f64 = f64::INFINITY;

#[objective]
fn rosenbrock<D: Real>(x: &[D]) -> D {
    x.chunks(2).map(|x| (1.0 - x[0]).powi(2) + 100.0 * (x[1] - x[0] * x[0]).powi(2)).sum()
}

fn banana() -> harness::Closure<'static> {
    harness::objective(2, rosenbrock::<Dual>)
}

#[track_caller]
fn cause<T: std::fmt::Debug>(result: hessia::Result<T>) -> Cause {
    match result {
        Err(hessia::Error::Solve(error)) => error.cause,
        other => panic!("expected a solver's error, not {:.300}", format!("{other:?}")),
    }
}

#[test]
fn bounds_are_reached_exactly_and_equal_ones_fix_a_variable() {
    for (name, solver) in working_solvers() {
        let fit = banana().bounded(&[-INF; 2], &[0.5, INF]).run(&[-1.2, 1.0], &solver).expect(name);
        assert_close(&fit.point, &[0.5, 0.25], 1e-12);
        assert_eq!(fit.on_bound, [0]);
        let fit = banana().bounded(&[3.0, -INF], &[3.0, INF]).run(&[0.0, 0.0], &solver).expect(name);
        assert_close(&fit.point, &[3.0, 9.0], 1e-12);
        let corner = |f: fn(Dual) -> Dual| {
            harness::objective(1, |x| f(x[0]))
                .bounded(&[0.0], &[90.0])
                .run(&[1.0], &solver)
                .expect(name)
                .point
        };
        assert_eq!(
            [corner(|x| x), corner(|x| x.sqrt()), corner(|x| -x * x), corner(|x| 1.0 + (-x).exp())],
            [[0.0], [0.0], [90.0], [90.0]],
            "{name}"
        );
        let mean = likelihood(1, 4, |b, i| -0.5 * ([-0.5, 0.2, -0.9, 0.0][i] - b[0]).powi(2));
        let fit = mean.bounded(&[0.0], &[INF]).run(&[1.0], &solver).expect(name);
        assert_eq!((fit.point, fit.on_bound), (vec![0.0], vec![0]));
    }
}

fn check_optimality_in_a_box(entries: &[f64]) {
    let residual =
        |x: &[Dual], row: &[f64]| row.iter().zip(x).map(|(a, x)| *x * a).sum::<Dual>() - 3.0 * row[5];
    let problem = harness::residuals(5, |x| entries.chunks(6).map(|row| residual(x, row)).collect());
    let mut problem = problem.bounded(&[0.0; 5], &[1.0; 5]);
    for (name, solver) in working_solvers().into_iter().chain([("trust region", Solver::trust_region())]) {
        let fit = problem.run(&[0.5; 5], &solver).expect(name);
        for (x, g) in fit.point.iter().zip(&fit.evaluation.gradient) {
            assert!((x - (x - g).clamp(0.0, 1.0)).abs() < 1e-10, "{name}: {fit:?}");
        }
    }
}

proptest! {
    #![proptest_config(harness::seeded(200))]

    #[test]
    fn a_convex_problem_in_a_box_is_solved(entries in prop::collection::vec(-3.0..3.0, 42)) {
        check_optimality_in_a_box(&entries);
    }
}

#[test]
fn many_variables_take_few_passes() {
    for solver in [Solver::default(), Solver::newton_cg()] {
        let best = rosenbrock::with().minimize_with(&[-1.2, 1.0].repeat(1_000), solver).unwrap();
        assert_close(&best.point, &[1.0; 2_000], 1e-12);
        assert!(best.counts.hessians == 0 && best.counts.evaluations() < 120, "{:?}", best.counts);
    }
    let boxed = rosenbrock::with().bound(0, ..=0.5).minimize(&[-1.2, 1.0].repeat(1_000)).unwrap();
    assert_close(&boxed.point[..4], &[0.5, 0.25, 1.0, 1.0], 1e-9);
}

/// A bowl in all variables but the first, whose term `shape` chooses.
#[objective]
fn odd_one_out<D: Real>(x: &[D], shape: usize) -> D {
    let bowl: D = (1..).zip(&x[1..]).map(|(j, x)| f64::from(1 + j % 7) * (*x - 1.0).cosh()).sum();
    bowl + [(-x[0]).exp(), (x[0] * x[0] - 1.0).powi(2), (x[0] - 1.0).powi(4), -x[0]][shape]
}

#[test]
fn the_verdict_holds_without_a_dense_hessian() {
    for n in [150, 1_500] {
        let run = |shape| odd_one_out::with(shape).minimize(&vec![0.0; n]);
        for shape in [0, 3] {
            let Cause::Unbounded { coefficients } = cause(run(shape)) else {
                panic!("{n} {shape} {:?}", cause(run(shape)))
            };
            assert_eq!((coefficients.len(), &*coefficients[0].name, coefficients[0].limit), (1, "x[0]", INF));
        }
        assert_close(&[run(1).unwrap().point[0].abs()], &[1.0], 1e-8);
        assert_close(&run(2).unwrap().point[..1], &[1.0], 1e-2);
    }
}

#[test]
fn derivatives_that_are_left_out_come_from_differences() {
    for (order, tolerance) in [(Order::Gradient, 1e-12), (Order::Value, 1e-6)] {
        let mut problem = banana();
        problem.profile.order = order;
        assert_close(&problem.minimize(&[-1.2, 1.0]).unwrap().point, &[1.0, 1.0], tolerance);
    }
}

#[test]
fn methods_over_rows_reach_the_maximum_and_repeat_with_their_seed() {
    let mut counts = likelihood(2, 60, |b, i| {
        let eta = b[0] + b[1] * f64::from(i % 6 >= 3);
        [1.0, 2.0, 3.0, 4.0, 6.0, 8.0][i % 6] * eta - eta.exp()
    });
    for solver in [Solver::bhhh(), Solver::sgd(0.01, 0.9).batch_size(10), Solver::adam(0.05).batch_size(10)] {
        assert_close(&counts.run(&[0.0, 0.0], &solver).unwrap().point, &[2f64.ln(), 3f64.ln()], 1e-7);
    }
    let mut early = |seed| {
        failure(counts.run(&[0.0, 0.0], &Solver::adam(0.01).seed(seed).stop(Stop::Iterations(2)))).1.point
    };
    assert_eq!(early(1), early(1));
    assert_ne!(early(1), early(2));
    assert_eq!(failure(counts.run(&[0.0, 0.0], &Solver::sgd(50.0, 0.9))).0, Cause::Diverges { rate: 50.0 });
}

#[test]
fn a_multi_start_finds_the_four_minima_of_himmelblau() {
    let mut problem =
        harness::objective(2, |x| (x[0] * x[0] + x[1] - 11.0).powi(2) + (x[0] + x[1] * x[1] - 7.0).powi(2));
    let search = MultiStart::new(30).seed(3).region([(-5.0, 5.0); 2]);
    let optima = search.run(&mut problem, &[0.0, 0.0], &Solver::default()).unwrap();
    let mut found: Vec<f64> = optima.distinct.iter().map(|optimum| optimum.solution.point[0]).collect();
    found.sort_by(f64::total_cmp);
    assert_close(&found, &[-3.779310, -2.805118, 3.0, 3.584428], 1e-6);
    assert_eq!(optima.distinct.iter().map(|optimum| optimum.starts).sum::<usize>(), 30);
}

#[test]
fn an_observer_stops_a_run_and_keeps_the_best_point() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let below_one =
        |at: &Iteration| if at.value < 1.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let solver = Solver::default().observe(below_one).observe(Log::new(log.reopen().unwrap()));
    let (cause, best) = failure(banana().run(&[-1.2, 1.0], &solver));
    assert!(cause == Cause::Interrupted && best.value < 1.0 && best.value == rosenbrock(&best.point));
    assert_eq!(std::fs::read_to_string(log.path()).unwrap().lines().count(), best.counts.iterations + 2);
}

/// Fletcher and Reeves's conjugate gradients.
#[derive(Clone, Default)]
struct Conjugate(Option<(Vector, f64)>);

impl Direction for Conjugate {
    fn direction(&mut self, position: &Position) -> Vector {
        let (gradient, square): (_, f64) =
            (&position.gradient, ArgminDot::dot(&position.gradient, &position.gradient));
        let direction = match &self.0 {
            Some((last, last_square)) => last.mul(&(square / last_square)).scaled_sub(&1.0, gradient),
            None => gradient.mul(&-1.0),
        };
        self.0.insert((direction, square)).0.clone()
    }
}

#[test]
fn a_direction_of_the_users_own_gets_a_step_rule_and_a_verdict() {
    assert_close(
        &banana().run(&[-1.2, 1.0], &Solver::custom(Conjugate::default())).unwrap().point,
        &[1.0, 1.0],
        1e-12,
    );
}

#[test]
fn bad_input_is_a_typed_error() {
    let refusal = |solver: Solver| cause(banana().run(&[0.0, 0.0], &solver));
    for solver in
        [Solver::bhhh(), Solver::gauss_newton(), Solver::adam(0.1), Solver::default().loss(Loss::Huber(1.0))]
    {
        assert!(matches!(refusal(solver), Cause::Unsuitable { .. }));
    }
    let invalid = [
        refusal(Solver::gradient_descent(StepRule::Fixed(-1.0))),
        refusal(Solver::bfgs().step(StepRule::TrustRegion)),
        refusal(Solver::default().stop(Stop::GradientNorm(f64::NAN))),
        refusal(Solver::adam(0.1).batch_size(0)),
        cause(banana().minimize(&[0.0])),
        cause(banana().bounded(&[1.0, 0.0], &[0.0, 1.0]).minimize(&[0.0, 0.0])),
    ];
    assert!(invalid.iter().all(|cause| matches!(cause, Cause::InvalidSetting { .. })), "{invalid:?}");
    assert_eq!(
        cause(banana().minimize(&[0.0, f64::NAN])),
        Cause::StartNotFinite { names: vec!["x[1]".into()] }
    );
    assert_eq!(
        cause(harness::objective(1, |x| x[0].ln()).minimize(&[-1.0])),
        Cause::StartNotFinite { names: vec![] }
    );
    assert_eq!(likelihood(0, 1, |_, _| Dual::from(-2.0)).minimize(&[]).unwrap().evaluation.value, 2.0);
    assert_eq!(harness::residuals(0, |_| vec![Dual::from(2.0)]).minimize(&[]).unwrap().evaluation.value, 2.0);
}
