//! Optima: bounds, fixed variables, residuals, roots, many starts, and what an error keeps.

use hessia::prelude::*;
use hessia::solve::Cause;

use crate::listings::{Decay, rosenbrock};
use crate::{assert_all_close, assert_close, assert_fails};

#[test]
fn a_bound_is_reached_exactly_and_named() -> hessia::Result<()> {
    for solver in [Solver::default(), Solver::lbfgs()] {
        let best =
            rosenbrock::with(100.0).bounds(&[-2.0, -2.0], &[0.5, 2.0]).minimize_with(&[3.0, 1.0], solver)?;
        assert_eq!((best.point[0], &best.on_bound[..]), (0.5, &["x[0]".to_owned()][..]));
        assert_close(best.point[1], 0.25, 1e-7);
    }
    Ok(())
}

#[test]
fn fixed_variables_stay_under_any_solver() -> hessia::Result<()> {
    let best = rosenbrock::with(100.0).fix(0, 3.0).minimize_with(&[0.0, 0.0], Solver::bfgs())?;
    assert_all_close(&best.point, &[3.0, 9.0], 1e-9);
    let nothing_free = rosenbrock::with(100.0).hold("x").minimize(&[2.0, 3.0])?;
    assert_eq!((nothing_free.point, nothing_free.value), (vec![2.0, 3.0], 101.0));
    Ok(())
}

#[objective]
fn extended<D: Real>(x: &[D]) -> D {
    x.chunks(2).map(|pair| rosenbrock(pair, 100.0)).sum()
}

#[test]
fn many_variables_by_default_and_by_hessian_products() -> hessia::Result<()> {
    for (n, solver) in [(10, Solver::default()), (20_000, Solver::default()), (1_000, Solver::newton_cg())] {
        let best = extended::with().minimize_with(&[-1.2, 1.0].repeat(n / 2), solver)?;
        assert_all_close(&best.point, &vec![1.0; n], 1e-7);
    }
    Ok(())
}

#[test]
fn an_error_keeps_the_best_point_on_the_natural_scale() {
    let samples = [(0.0, 8.0), (1.0, 4.0), (2.0, 2.0)];
    let objective = crate::listings::squared_error::with(&samples);
    let start = Decay { level: 1.0, rate: 5.0 };
    let Err(hessia::Error::Solve(failure)) =
        objective.minimize_with(&start, Solver::default().stop(Stop::Iterations(2)))
    else {
        panic!("two iterations were enough")
    };
    assert_eq!(failure.cause, Cause::IterationLimit { limit: 2 });
    let best = failure.best.unwrap();
    assert_close(objective.value(&best.coefficients).unwrap(), best.value, 1e-14);
    assert!(best.value < objective.value(&start).unwrap());
    assert_fails(objective.minimize(&Decay { level: 1.0, rate: -1.0 }), &["`rate` must be positive", "-1.0"]);
}

#[test]
fn a_minimum_at_infinity_names_its_variable() {
    #[objective]
    fn falling<D: Real>(depth: D) -> D {
        (-depth).exp()
    }
    #[objective]
    fn vanishing<D: Real>(#[positive] width: D) -> D {
        width
    }
    assert_fails(falling::with().minimize(&0.0), &["depth → +∞"]);
    assert_fails(vanishing::with().minimize(&1.0), &["ln(width) → −∞"]);
}

#[test]
fn a_branch_on_equality_does_not_pass_for_a_minimum() -> hessia::Result<()> {
    #[objective]
    fn special_at_zero<D: Real>(x: &[D]) -> D {
        let first = if x[0] == 0.0 { D::from(1.0) } else { (x[0] - 1.0).powi(2) };
        first + x[1..].iter().map(|x| x * x).sum::<D>()
    }
    for n in [2, 6] {
        assert_close(special_at_zero::with().minimize(&vec![0.0; n])?.point[0], 1.0, 1e-8);
    }
    Ok(())
}

#[residual]
fn decay<D: Real>(p: &Decay<D>, samples: &[(f64, f64)]) -> Vec<D> {
    samples.iter().map(|&(t, y)| y - p.level * (-p.rate * t).exp()).collect()
}

/// With a rate of exactly ln 2 the columns of the Jacobian are known, and so is s²(JᵀJ)⁻¹.
#[test]
fn standard_errors_are_on_the_natural_scale() -> hessia::Result<()> {
    // The errors (1, −4, 4)/100 are orthogonal to both columns, (1, ½, ¼) and (0, −4, −4).
    let samples = [(0.0, 8.01), (1.0, 3.96), (2.0, 2.04)];
    let start = Decay { level: 1.0, rate: 1.0 };
    let best = decay::with(&samples).minimize(&start)?;
    assert_all_close(&[best.point.level, best.point.rate, best.value], &[8.0, 2f64.ln(), 0.00165], 1e-10);
    let errors = best.standard_errors().unwrap();
    // JᵀJ = [21/16, −3; −3, 32] has determinant 33, and s² = 0.0033.
    assert_all_close(&[errors.level.powi(2), errors.rate.powi(2)], &[32e-4, 21e-4 / 16.0], 1e-9);

    let fixed = decay::with(&samples).fix("rate", 2f64.ln()).minimize(&start)?.standard_errors().unwrap();
    assert_all_close(&[fixed.level.powi(2), fixed.rate], &[0.00165 * 16.0 / 21.0, 0.0], 1e-9);
    let bounded = decay::with(&samples).bound("rate", ..=0.3).minimize(&start)?;
    assert_eq!(bounded.point.rate, 0.3);
    assert!(bounded.standard_errors().is_some_and(|errors| errors.rate.is_nan() && errors.level > 0.0));
    Ok(())
}

#[test]
fn a_robust_loss_discounts_an_outlier() -> hessia::Result<()> {
    #[residual]
    fn deviations<D: Real>(centre: D, data: [f64; 4]) -> [D; 4] {
        data.map(|y| y - centre)
    }
    // The outlier pulls with force 1.5, which three points share.
    let objective = deviations::with([-0.5, 0.0, 0.5, 100.0]);
    let huber = objective.clone().loss(Huber(1.5));
    assert_close(huber.minimize(&0.0)?.point, 0.5, 1e-10);
    for robust in [huber, objective.loss(Cauchy(1.5))] {
        let best = robust.minimize(&0.0)?;
        assert_close(robust.value(&best.point)?, best.value, 1e-14);
        assert_close(robust.gradient(&best.point)?[0], 0.0, 1e-9);
    }
    Ok(())
}

#[test]
fn residuals_may_not_come_and_go() {
    #[residual]
    fn filtered<D: Real>(x: D) -> Vec<D> {
        [x - 1.0, x + 3.0].into_iter().filter(|&r| r > 0.0).collect()
    }
    assert_fails(filtered::with().minimize(&5.0), &["2 residuals and then 1"]);
}

#[test]
fn roots() -> hessia::Result<()> {
    #[residual]
    fn cube<D: Real>(x: D, target: f64) -> D {
        x.powi(3) - target
    }
    #[residual]
    fn circle_and_line<D: Real>(&[x, y]: &[D; 2], offset: f64) -> [D; 2] {
        [x * x + y * y - 25.0, y - x - offset]
    }
    assert_close(cube::with(27.0).find_root_with(&1.0, Solver::newton_raphson())?.point, 3.0, 1e-12);
    assert_all_close(&circle_and_line::with(1.0).find_root(&[1.0, 1.0])?.point, &[3.0, 4.0], 1e-12);
    assert_fails(circle_and_line::with(20.0).find_root(&[1.0, 1.0]), &["no root"]);
    Ok(())
}

#[test]
fn many_starts_find_the_distinct_optima() -> hessia::Result<()> {
    #[objective]
    fn two_peaks<D: Real>(#[positive] x: D) -> D {
        // The slope is −12(x − 10)(x − 20)(x − 40).
        -(3.0 * x.powi(4) - 280.0 * x.powi(3) + 8400.0 * x * x - 96000.0 * x)
    }
    let objective = two_peaks::with();
    let optima = objective.multi_start(12).seed(3).region(&5.0, &50.0).maximize(&9.0)?;
    let points: Vec<f64> = optima.distinct.iter().map(|(optimum, _)| optimum.point).collect();
    assert_all_close(&points, &[40.0, 10.0], 1e-9);
    assert_close(optima.best().value, 640_000.0, 1e-12);
    assert_eq!(optima.distinct.iter().map(|(_, starts)| starts).sum::<usize>(), 12);
    Ok(())
}

/// From this start the amplitude falls by many orders of magnitude and rises again.
#[test]
fn a_valley_in_a_linear_variable_takes_few_steps() -> hessia::Result<()> {
    #[residual]
    fn misfit<D: Real>(b: &[D]) -> Vec<D> {
        let curve = |t: f64| b[0] * (b[1] / (t + b[2])).exp() - 0.005 * (6000.0 / (t + 340.0)).exp();
        (10..26).map(|step| curve(5.0 * f64::from(step))).collect()
    }
    let best = misfit::with().minimize(&[2.0, 4e5, 2.5e4])?;
    assert_all_close(&best.point, &[0.005, 6000.0, 340.0], 1e-8);
    assert!(best.counts.iterations < 500, "{:?}", best.counts);
    Ok(())
}
