//! Hard cases for the verdict. Expected values are closed forms or from mpmath.

use std::f64::consts::LN_2;

use hessia::real::prelude::*;
use hessia::solve::{Cause, Solver, StepRule};
use num_traits::Signed;
use proptest::prelude::*;

use crate::harness::*;

const DUMMY: [f64; 6] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];

fn logit(y: f64, eta: D) -> D {
    -((1.0 - 2.0 * y) * eta).softplus()
}

fn poisson(y: f64, eta: D) -> D {
    y * eta - eta.exp()
}

fn normal(y: f64, mean: D) -> D {
    -0.5 * (y - mean).powi(2)
}

fn line<'a>(y: &'a [f64], x: &'a [f64], density: fn(f64, D) -> D) -> Closure<'a> {
    likelihood(2, y.len(), move |b, i| density(y[i], b[0] + b[1] * x[i]))
}

#[test]
fn the_scale_of_a_covariate_does_not_matter() {
    let x = DUMMY.map(|d| 2e6 * d);
    let fit = line(&[1.0, 2.0, 3.0, 4.0, 6.0, 8.0], &x, poisson).minimize(&[0.0, 0.0]).unwrap();
    assert_close(&fit.point, &[LN_2, 5.49306144334e-7], 1e-7);
    assert_close(&standard_errors(&fit), &[0.408248290464, 2.35702260396e-7], 1e-6);
}

#[test]
fn a_newton_step_into_overflow_is_rejected() {
    for (name, solver) in working_solvers() {
        let fit =
            likelihood(1, 3, |b, i| poisson([9e4, 1e5, 11e4][i], b[0])).run(&[0.0], &solver).expect(name);
        assert_close(&fit.point, &[11.5129254650], 1e-10);
        assert_close(&standard_errors(&fit), &[0.00182574185835], 1e-6);
    }
}

#[test]
fn a_start_on_a_saddle_is_left() {
    let y = [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0];
    let mut mixture = likelihood(2, 6, |b, i| (normal(y[i], b[0]).exp() + normal(y[i], b[1]).exp()).ln());
    for (name, solver) in working_solvers() {
        let fit = mixture.run(&[0.0, 0.0], &solver).expect(name);
        assert_close(&[fit.point[0].abs(), -fit.point[1] * fit.point[0].signum()], &[1.98722065574; 2], 1e-7);
        assert_close(&standard_errors(&fit), &[0.596444820848; 2], 1e-6);
    }
    assert!(matches!(failure(mixture.run(&[0.0, 0.0], &Solver::newton_raphson())).0, Cause::Saddle { .. }));
}

#[test]
fn saddles_of_higher_order_are_left() {
    let quartic = |x: &[D]| x.iter().map(|x| x.powi(4)).sum::<D>();
    let value = |f: &dyn Fn(&[D]) -> D, n| objective(n, f).minimize(&vec![0.0; n]).unwrap().evaluation.value;
    assert_close(&[value(&|x| x[0].powi(3) + quartic(x), 1)], &[-27.0 / 256.0], 1e-12);
    assert_close(&[value(&|x| x[0] * x[1] + quartic(x), 2)], &[-0.125], 1e-12);
    assert_close(&[value(&|x| x[0] * x[1] * x[2] + quartic(x), 3)], &[-1.0 / 256.0], 1e-12);
    assert_eq!(runaways(objective(1, |x| (x[0] - 1.0).powi(3)).minimize(&[2.0])).0, "x[0]-");
}

#[test]
fn every_search_recovers_from_a_step_out_of_the_domain() {
    let rules = [
        StepRule::Backtracking,
        StepRule::StrongWolfe,
        StepRule::BoldDriver(1.0),
        StepRule::GoldenSection(999_999.0),
    ];
    let descents = rules.map(|rule| ("gradient", Solver::gradient_descent(rule)));
    for (name, solver) in working_solvers().into_iter().chain(descents).chain([("bhhh", Solver::bhhh())]) {
        let fit = likelihood(1, 3, |b, i| b[0].ln() - b[0] * [100.0, 200.0, 300.0][i])
            .run(&[1.0], &solver)
            .expect(name);
        assert_close(&fit.point, &[0.005], 1e-7);
        assert_close(&standard_errors(&fit), &[0.00288675134595], 1e-6);
    }
}

#[test]
fn huge_weights_and_constants_cost_no_digits() {
    for (name, solver) in working_solvers() {
        let mut weighted = likelihood(1, 3, |b, i| [1e9, 2e9, 4e9][i] * poisson([0.0, 1.0, 3.0][i], b[0]));
        let fit = weighted.run(&[0.0], &solver).expect(name);
        assert_close(&fit.point, &[LN_2], 1e-11);
        assert_close(&standard_errors(&fit), &[8.45154254729e-6], 1e-6);
        let shifted = |b: &[D]| 14.0 * b[0] - 7.0 * b[0].exp() - 1e12;
        assert_close(&objective(1, |b| -shifted(b)).run(&[5.0], &solver).expect(name).point, &[LN_2], 1e-12);
        assert_close(
            &likelihood(1, 1, |b, _| shifted(b)).run(&[5.0], &solver).expect(name).point,
            &[LN_2],
            1e-7,
        );
    }
}

#[test]
fn a_slope_hidden_by_a_branch_is_found() {
    for unit in [1.0, 1000.0] {
        let y = [12.0, 19.0, 23.0, 27.0, 31.0, 36.0, 44.0, 52.0, 71.0, 118.0].map(|y| unit * (1000.0 + y));
        let gev = likelihood(3, 10, |b, i| {
            let z = (y[i] - b[0]) / b[1].exp();
            let reduced = if b[2] == 0.0 { z } else { (1.0 + b[2] * z).ln() / b[2] };
            -b[1] - (if b[2] == 0.0 { z } else { (1.0 + b[2]) * reduced }) - (-reduced).exp()
        });
        let fit = gev.branched().minimize(&[unit * 1040.0, (unit * 30.0).ln(), 0.0]).unwrap();
        let natural = [fit.point[0] / unit, fit.point[1].exp() / unit, fit.point[2]];
        assert_close(&natural, &[1027.64276068, 15.5936521253, 0.347375547341], 1e-7);
        assert!(!fit.kink);
    }
    let hidden = objective(1, |x| x[0] * x[0] + if x[0] == 0.0 { D::from(0.0) } else { x[0] });
    assert_close(&hidden.branched().minimize(&[0.0]).unwrap().point, &[-0.5], 1e-12);
}

#[test]
fn separation_names_the_slope_and_keeps_the_limits() {
    for (name, solver) in working_solvers().into_iter().chain([("bhhh", Solver::bhhh())]) {
        println!("{name}");
        let (names, best) =
            runaways(line(&[0.0, 0.0, 1.0, 1.0, 1.0, 1.0], &DUMMY, logit).run(&[0.0, 0.0], &solver));
        assert_eq!(names, "x[1]+");
        assert_close(&[best.point[0], best.value], &[-LN_2, -1.90954250488], 1e-7);
        assert_eq!(
            runaways(line(&[1.0, 2.0, 3.0, 0.0, 0.0, 0.0], &DUMMY, poisson).run(&[0.0, 0.0], &solver)).0,
            "x[1]-"
        );
    }
}

#[test]
fn separation_is_found_in_any_form_and_from_any_start() {
    let textbook = |y: f64, eta: D| y * eta - (1.0 + eta.exp()).ln();
    let probit = |y: f64, eta: D| ((2.0 * y - 1.0) * eta).normal_ln_cdf();
    let (quasi, ramp) = ([0.0, 0.0, 1.0, 1.0, 1.0, 1.0], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    for density in [logit, textbook, probit] {
        for start in [[0.0, 0.0], [-LN_2, 25.0], [-LN_2, 60.0], [3.0, -4.0]] {
            println!("{start:?}");
            assert_eq!(runaways(line(&quasi, &DUMMY, density).minimize(&start)).0, "x[1]+");
            assert_eq!(runaways(line(&DUMMY, &ramp, density).minimize(&start)).0, "x[0]- x[1]+");
            let tied = [1.0, 2.0, 3.0, 3.0, 5.0, 6.0];
            assert_eq!(runaways(line(&DUMMY, &tied, density).minimize(&start)).0, "x[0]- x[1]+");
        }
    }
}

#[test]
fn one_separated_row_among_a_million_is_found_through_a_rotation() {
    for (cos, sin, expected) in [(1.0, 0.0, "x[1]+"), (0.6, 0.8, "x[0]- x[1]+")] {
        let mut rare = likelihood(2, 3, |b, i| {
            let eta = cos * b[0] + sin * b[1] + [0.0, 0.0, 1.0][i] * (cos * b[1] - sin * b[0]);
            [4e5, 6e5, 1.0][i] * logit([0.0, 1.0, 1.0][i], eta)
        });
        assert_eq!(runaways(rare.minimize(&[0.0, 0.0])).0, expected);
    }
}

#[test]
fn a_steep_but_finite_optimum_is_ok() {
    for overlap in [1e-2, 1e-4, 1e-7] {
        let x = [-2.0, -1.0, overlap, -overlap, 1.0, 2.0];
        let fit = line(&DUMMY, &x, logit).minimize(&[0.3, 0.0]).unwrap();
        let slope = fit.point[1];
        let score = 2.0 / (1.0 + (2.0 * slope).exp()) + 1.0 / (1.0 + slope.exp());
        assert_close(&[score], &[overlap / (1.0 + (-overlap * slope).exp())], 1e-6);
    }
}

#[test]
fn a_dispersion_at_infinity_is_named_even_through_cancellation() {
    for stable in [true, false] {
        let mut negbin = likelihood(2, 5, |b, i| {
            let (y, mu, theta) = ([2.0, 3.0, 3.0, 3.0, 4.0][i], b[0].exp(), b[1].exp());
            match stable {
                true => theta.ln_gamma_ratio(y) - y * b[1] + y * b[0] - (theta + y) * (mu / theta).ln_1p(),
                false => {
                    (theta + y).ln_gamma() - theta.ln_gamma()
                        + theta * (theta / (theta + mu)).ln()
                        + y * (mu / (theta + mu)).ln()
                }
            }
        });
        for start in [0.0, 1.0, 2.5, 5.0, -2.0] {
            println!("{stable} {start}");
            let (names, best) = runaways(negbin.minimize(&[0.0, start]));
            assert_eq!(names, "x[1]+");
            assert_close(&[best.point[0].exp()], &[3.0], 1e-5);
        }
    }
}

#[test]
fn a_minimum_at_infinity_names_its_variable() {
    let functions: [fn(D) -> D; 8] = [
        |x| (-x).exp(),
        |x| 1.0 + (-x).exp(),
        |x| 1e12 + (-x).exp(),
        |x| 1.0 / (1.0 + x * x),
        |x| -x,
        |x| -x * x,
        |x| -x.exp(),
        |x| -(x + 1.0).ln(),
    ];
    for (number, f) in functions.into_iter().enumerate() {
        for (name, solver) in working_solvers() {
            println!("{number} {name}");
            assert_eq!(runaways(objective(1, |x| f(x[0])).run(&[0.5], &solver)).0, "x[0]+");
        }
        assert_eq!(
            runaways(objective(2, |x| (x[0] - 1.0).cosh() + f(x[1])).minimize(&[0.0, 0.5])).0,
            "x[1]+"
        );
    }
    assert_eq!(runaways(objective(1, |x| (-x[0]).exp()).minimize(&[800.0])).0, "x[0]+");
}

#[test]
fn parameters_that_are_not_identified_are_named() {
    let y = [0.5, 1.5, 2.5, 4.0];
    let means: [fn(&[D]) -> D; 3] = [|b| b[0] + b[2], |b| b[0] * b[2], |b| b[0].exp() + 1e6 * b[2]];
    for mean in means {
        let mut problem = likelihood(3, 4, |b, i| normal(y[i], mean(b)) + poisson(y[i], b[1]));
        for (name, solver) in working_solvers() {
            let expected = Cause::NotIdentified { names: vec!["x[0]".into(), "x[2]".into()] };
            assert_eq!(failure(problem.run(&[1.0, 0.0, 0.5], &solver)).0, expected, "{name}");
        }
    }
    let unused = likelihood(2, 4, |b, i| normal(y[i], b[0])).minimize(&[0.0, 0.0]);
    assert_eq!(failure(unused).0, Cause::NotIdentified { names: vec!["x[1]".into()] });
}

#[test]
fn singular_minima_of_objectives_are_ok() {
    for (name, solver) in working_solvers() {
        let minimum =
            |f: fn(D) -> D, start: f64| objective(1, |x| f(x[0])).run(&[start], &solver).expect(name).point;
        assert_close(&minimum(|x| x.powi(4), 1.0), &[0.0], 1e-7);
        assert_close(&minimum(|x| x.powi(4), 0.0), &[0.0], 0.0);
        assert_close(&minimum(|x| (x - 3.0).powi(8), -10.0), &[3.0], 1e-6);
        assert_close(&minimum(|x| 1.0 + (x - 3.0).powi(4), -10.0), &[3.0], 1e-4);
        assert_close(&[minimum(|x| x.powi(4) - x * x, 1e20)[0].abs()], &[0.5f64.sqrt()], 1e-12);
        assert_close(&minimum(|x| x.cosh(), 300.0), &[0.0], 1e-12);
        assert_close(&minimum(|x| (1.0 + (x - 1.7e9).powi(2)).sqrt(), 1.6e9), &[1.7e9], 1e-15);
        assert!(minimum(|x| if x > 1.0 { (x - 1.0).powi(2) } else { D::from(0.0) }, 5.0)[0] <= 1.0 + 1e-12);
        let valley = objective(2, |x| (x[0] * x[1] - 2.0).powi(2)).run(&[3.0, 5.0], &solver).expect(name);
        assert_close(&[valley.point[0] * valley.point[1]], &[2.0], 1e-12);
    }
}

#[test]
fn a_likelihood_that_rises_to_the_edge_of_its_support_says_so() {
    let mut weibull = likelihood(3, 5, |b, i| {
        let z = (([1.0, 2.0, 4.0, 8.0, 30.0][i] - b[2]).ln() - b[0]) * b[1].exp();
        b[1] - ([1.0, 2.0, 4.0, 8.0, 30.0][i] - b[2]).ln() + z - z.exp()
    });
    for (name, solver) in working_solvers() {
        let (cause, best) = failure(weibull.run(&[2.0, 0.0, 0.0], &solver));
        assert_eq!(cause, Cause::EdgeOfDomain { names: vec!["x[2]".into()] }, "{name}");
        assert_close(&best.point[2..], &[1.0], 1e-6);
    }
    let (cause, _) = failure(objective(2, |x| x[0].sqrt() + (x[1] - 1.0).powi(2)).minimize(&[1.0, 0.0]));
    assert_eq!(cause, Cause::EdgeOfDomain { names: vec!["x[0]".into()] });
}

#[test]
fn an_optimum_on_a_kink_is_reached_and_reported() {
    for start in [0.0, 0.3, -7.0] {
        let fit = objective(1, |x| x[0].abs()).branched().minimize(&[start]).unwrap();
        assert!(fit.kink && fit.point[0].abs() < 1e-8, "{fit:?}");
        let fit = objective(2, |x| (x[0] - 1.0).abs() + 0.1 * x[0] * x[0] + (x[1] - x[0]).powi(2))
            .branched()
            .minimize(&[start, 0.0])
            .unwrap();
        assert!(fit.kink);
        assert_close(&fit.point, &[1.0, 1.0], 1e-6);
    }
    let y = [0.3, 1.1, 2.0, 4.5, 9.0, 12.0];
    let laplace = |rows| {
        likelihood(2, rows, |b, i| -b[1] - (y[i] - b[0]).abs() / b[1].exp())
            .branched()
            .minimize(&[0.0, 0.0])
            .unwrap()
    };
    let (odd, even) = (laplace(5), laplace(6));
    assert!(odd.kink && even.kink && (2.0..=4.5).contains(&even.point[0]));
    assert_close(
        &[odd.point[0], odd.point[1].exp(), even.point[1].exp()],
        &[2.0, 12.1 / 5.0, 22.1 / 6.0],
        1e-6,
    );
}

#[test]
fn a_quantile_regression_reaches_the_best_line_through_two_points() {
    let x: Vec<f64> = (0..41).map(|i| f64::from(i) / 4.0).collect();
    let y: Vec<f64> = x.iter().map(|x| 1.0 + 0.5 * x + (37.0 * x * x).sin()).collect();
    for quantile in [0.5, 0.9] {
        let loss = |b: &[D]| {
            x.iter()
                .zip(&y)
                .map(|(x, y)| y - b[0] - b[1] * x)
                .map(|r| r * (quantile - f64::from(r < 0.0)))
                .sum::<D>()
        };
        let through = |(i, j): (usize, usize)| {
            let slope = (y[i] - y[j]) / (x[i] - x[j]);
            loss(&[y[i] - slope * x[i], slope].map(D::from)).re()
        };
        let least =
            (0..41).flat_map(|j| (0..j).map(move |i| (i, j))).map(through).fold(f64::INFINITY, f64::min);
        for (name, solver) in [("default", Solver::default()), ("bfgs", Solver::bfgs())] {
            let fit = objective(2, loss).branched().run(&[0.0, 0.0], &solver).expect(name);
            assert!(fit.kink);
            assert_close(&[fit.evaluation.value], &[least], 1e-11);
        }
    }
}

#[test]
fn a_regular_likelihood_spends_nothing_on_its_verdict() {
    let mut large = likelihood(2, 2, |b, i| 5e5 * poisson([2.0, 6.0][i], b[0] + b[1] * i as f64));
    let (optimum, errors) = ([LN_2, 3f64.ln()], [1e-3, (4e-6f64 / 3.0).sqrt()]);
    let fit = large.minimize(&[optimum[0] + 4.0 * errors[0], optimum[1] + 3.0 * errors[1]]).unwrap();
    assert_eq!((large.calls, fit.counts.evaluations()), (3, 3));
    assert_close(&fit.point, &optimum, 1e-10);
    assert_close(&standard_errors(&fit), &errors, 1e-6);
    assert_eq!(large.minimize(&fit.point).unwrap().counts.evaluations(), 1);
    assert_eq!(likelihood(1, 2, |b, i| normal([-1.0, 1.0][i], b[0])).minimize(&[0.0]).unwrap().point, [0.0]);
}

#[test]
fn a_branch_alone_does_not_make_a_kink() {
    let mut valley = objective(2, |x| (1.0 - x[0]).powi(2) + 1e6 * (x[1] - x[0] * x[0]).powi(2)).branched();
    let fit = valley.minimize(&[-12.0, 10.0]).unwrap();
    assert!(!fit.kink);
    assert_close(&fit.point, &[1.0, 1.0], 1e-10);
}

fn check_units(a: f64, b: f64, c: f64) {
    let mut rosenbrock =
        objective(2, |x| c * ((1.0 - x[0] / a).powi(2) + 100.0 * (x[1] / b - (x[0] / a).powi(2)).powi(2)));
    assert_close(&rosenbrock.minimize(&[-1.2 * a, b]).unwrap().point, &[a, b], 1e-11);
    let y = [0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
    let mut separated = likelihood(2, 6, |x, i| c.powf(0.3) * logit(y[i], x[0] / a + x[1] / b * DUMMY[i]));
    assert_eq!(runaways(separated.minimize(&[0.0, 0.0])).0, "x[1]+");
    let mut flat = objective(2, |x| c * ((-x[0] / a).exp() + (x[1] / b - 1.0).powi(2)));
    assert_eq!(runaways(flat.minimize(&[0.0, 0.0])).0, "x[0]+");
}

/// The density overflows before complete separation has run its course.
fn check_design(entries: &[f64]) {
    let (u, v) = entries.split_at(entries.len() / 2);
    let density = |y: bool, eta: D| logit(f64::from(y), eta) + 0.0 * eta.exp();
    let eta = |b: &[D], i: usize| b[0] + b[1] * u[i] + b[2] * v[i];
    let mut separated = likelihood(3, u.len(), |b, i| density(u[i] + v[i] > 0.1, eta(b, i)));
    runaways(separated.minimize(&[0.0; 3]));
    // Beyond 372 the textbook form has a finite but wrong second derivative, which must not pass for an optimum.
    let textbook = |y: bool, eta: D| f64::from(y) * eta - (1.0 + eta.exp()).ln();
    failure(likelihood(3, u.len(), |b, i| textbook(u[i] + v[i] > 0.1, eta(b, i))).minimize(&[0.0; 3]));
    let mut collinear =
        likelihood(4, u.len(), |b, i| density(i % 3 == 0, eta(b, i) + b[3] * (0.3 * u[i] + 0.7 * v[i])));
    let names = ["x[1]", "x[2]", "x[3]"].map(String::from).into();
    assert_eq!(failure(collinear.minimize(&[0.0; 4])).0, Cause::NotIdentified { names });
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn units_change_neither_minimum_nor_verdict(a in -12.0..12.0, b in -12.0..12.0, c in -30.0..30.0) {
        check_units(10f64.powf(a), 10f64.powf(b), 10f64.powf(c));
    }

    #[test]
    fn separation_and_collinearity_are_told_apart(entries in prop::collection::vec(-1.0..1.0, 200)) {
        check_design(&entries);
    }
}

/// The textbook form cancels to exactly 0 far out, where its gradient is rounding noise.
#[test]
fn noise_on_a_plateau_is_never_a_kink() {
    let textbook = |y: f64, eta: D| y * eta - (1.0 + eta.exp()).ln();
    for (intercept, slope) in (-10..10).flat_map(|a| (-10..20).map(move |b| (f64::from(a), f64::from(b)))) {
        let start = [3.1 * intercept, 2.9 * slope];
        let result = line(&DUMMY, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], textbook).minimize(&start);
        assert!(result.is_err(), "from {start:?}: {result:?}");
    }
}
