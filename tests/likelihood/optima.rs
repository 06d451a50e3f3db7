//! Optima that are hard to reach. Expected values are closed forms or mpmath's.

use std::f64::consts::LN_2;

use hessia::families::{gev, logit, mixture, normal, poisson, weibull};
use hessia::prelude::*;

use super::*;

#[test]
fn a_covariate_in_millions() {
    let data = table(&[("y", &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0]), ("x", &D.map(|d| 2e6 * d))]);
    let fit = poisson::model().formula("y ~ x").fit(&data).unwrap();
    assert_estimate(&fit, "mu:(Intercept)", LN_2, 0.408248290464);
    assert_estimate(&fit, "mu:x", 5.49306144334e-7, 2.35702260396e-7);
}

#[test]
fn a_newton_step_that_overflows() {
    let fit =
        poisson::model().start("mu:(Intercept)", 0.0).fit(&table(&[("y", &[9e4, 1e5, 1.1e5])])).unwrap();
    assert_estimate(&fit, "mu:(Intercept)", 11.5129254650, 0.00182574185835);
}

#[test]
fn a_start_on_a_saddle() {
    #[likelihood]
    fn halves<D: Real>(#[data] y: D, a: D, b: D) -> D {
        (0.5 * (y - a).normal_pdf() + 0.5 * (y - b).normal_pdf()).ln()
    }
    let data = table(&[("y", &[-3.0, -2.0, -1.0, 1.0, 2.0, 3.0])]);
    for model in [halves::model().start("a", 0.0).start("b", 0.0), halves::model()] {
        let fit = model.fit(&data).unwrap();
        let sign = fit.parameter("a").unwrap().estimate.signum();
        assert_estimate(&fit, "a", sign * 1.98722065574, 0.596444820848);
        assert_estimate(&fit, "b", -sign * 1.98722065574, 0.596444820848);
        assert_close(fit.log_likelihood(), -11.6350540644, 1e-10);
    }
}

#[test]
fn a_step_out_of_the_domain_under_every_line_search() {
    #[likelihood]
    fn exponential<D: Real>(#[data] t: D, rate: D) -> D {
        rate.ln() - rate * t
    }
    let descents = [StepRule::Backtracking, StepRule::StrongWolfe].map(Solver::gradient_descent);
    for solver in [
        Solver::default(),
        Solver::newton(),
        Solver::newton_cg(),
        Solver::bfgs(),
        Solver::lbfgs(),
        Solver::bhhh(),
    ]
    .into_iter()
    .chain(descents)
    {
        let fit = exponential::model()
            .start("rate", 1.0)
            .solver(solver.clone())
            .fit(&table(&[("t", &[100.0, 200.0, 300.0])]));
        assert_estimate(
            &fit.unwrap_or_else(|error| panic!("{solver:?}: {error}")),
            "rate",
            0.005,
            0.00288675134595,
        );
    }
}

#[test]
fn huge_weights() {
    let data = table(&[("y", &[0.0, 1.0, 3.0]), ("w", &[1e9, 2e9, 4e9])]);
    assert_estimate(
        &poisson::model().frequency_weights("w").fit(&data).unwrap(),
        "mu:(Intercept)",
        LN_2,
        8.45154254729e-6,
    );
}

#[test]
fn a_huge_constant() {
    #[likelihood]
    fn sunk<D: Real>(#[data] y: D, b: D) -> D {
        y * b - 7.0 * b.exp() - 1e12
    }
    let fit = sunk::model().start("b", 5.0).fit(&table(&[("y", &[14.0])])).unwrap();
    assert_estimate(&fit, "b", LN_2, 14f64.sqrt().recip());
}

#[test]
fn support_that_depends_on_the_parameters() {
    #[likelihood]
    fn textbook<D: Real>(#[data] y: D, location: D, #[positive] scale: D, shape: D) -> D {
        let t = 1.0 + shape * (y - location) / scale;
        -scale.ln() - (1.0 + 1.0 / shape) * t.ln() - t.pow(-1.0 / shape)
    }
    #[likelihood]
    fn with_gumbel<D: Real>(#[data] y: D, location: D, #[positive] scale: D, shape: D) -> D {
        let z = (y - location) / scale;
        if shape == 0.0 { -scale.ln() - z - (-z).exp() } else { textbook(y, location, scale, shape) }
    }
    #[likelihood]
    fn unlinked<D: Real>(#[data] y: D, location: D, scale: D, shape: D) -> D {
        textbook(y, location, scale, shape)
    }
    let models = [
        gev::model(),
        textbook::model(),
        unlinked::model(),
        with_gumbel::model(),
        with_gumbel::model().start("shape", 0.0),
    ];
    for (model, unit) in models.iter().flat_map(|model| [(model, 1.0), (model, 1000.0)]) {
        let y = [12.0, 19.0, 23.0, 27.0, 31.0, 36.0, 44.0, 52.0, 71.0, 118.0].map(|y| unit * (1000.0 + y));
        let fit = model.fit(&table(&[("y", &y)])).unwrap();
        assert_estimate(&fit, "location", unit * 1027.64276068, unit * 5.79797564931);
        assert_estimate(&fit, "scale", unit * 15.5936521253, unit * 5.04219527788);
        assert_estimate(&fit, "shape", 0.347375547341, 0.332122347666);
        assert_close(fit.log_likelihood() + 10.0 * unit.ln(), -45.2259741402, 1e-10);
    }
}

#[test]
fn a_steep_but_finite_optimum_is_accepted() {
    // One success and one failure are out of order, by a thousandth.
    let x = [-3.0, -2.0, -1.0, 0.001, -0.001, 1.0, 2.0, 3.0];
    let fit = logit::model()
        .formula("y ~ x")
        .fit(&table(&[("y", &[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]), ("x", &x)]))
        .unwrap();
    let slope = fit.coefficient("eta:x").unwrap().estimate;
    let score: f64 = [1.0, 2.0, 3.0].iter().map(|x| x * (-slope * x).logistic()).sum::<f64>()
        - 0.001 * (0.001 * slope).logistic();
    assert!(slope > 7.0 && score.abs() < 1e-9, "{fit}");
}

#[test]
fn responses_in_any_unit_and_at_any_origin() {
    let (noise, x) = (normals(50, 1), normals(50, 2));
    let fit_in = |origin: f64, unit: f64| {
        let y: Vec<f64> = noise.iter().zip(&x).map(|(noise, x)| origin + unit * (3.0 * x + noise)).collect();
        normal::model()
            .formula("y ~ x")
            .fit(&table(&[("y", &y), ("x", &x)]))
            .unwrap()
            .coefficient("mu:x")
            .unwrap()
    };
    let plain = fit_in(0.0, 1.0);
    for (origin, unit) in [(1e6, 1.0), (0.0, 1e-12), (0.0, 1e12), (-5e15, 1e10)] {
        assert_close(fit_in(origin, unit).estimate, unit * plain.estimate, 1e-7);
        assert_close(fit_in(origin, unit).std_error, unit * plain.std_error, 1e-6);
    }
}

#[test]
fn a_warm_start_is_not_misled_by_sorted_rows_or_a_rare_level() {
    let rows = 60_000;
    let mut y: Vec<f64> = uniforms(rows, 3).iter().map(|&u| f64::from(u < 0.3)).collect();
    y.sort_by(f64::total_cmp);
    let rare = [10, 30_000, rows - 1];
    let level: Vec<&str> = (0..rows).map(|row| if rare.contains(&row) { "rare" } else { "common" }).collect();
    let fit =
        logit::model().formula("y ~ level").fit(&table(&[("y", &y)]).with("level", level).unwrap()).unwrap();
    let successes = y.iter().sum::<f64>() - 1.0;
    let failures = (rows - 3) as f64 - successes;
    let variance = 1.5 + successes.recip() + failures.recip();
    assert_estimate(&fit, "eta:levelrare", -LN_2 - (successes / failures).ln(), variance.sqrt());
}

#[test]
fn a_factor_with_many_levels_gives_each_its_mean() {
    let (levels, rows) = (300, 3000);
    let y: Vec<f64> = uniforms(rows, 4).iter().map(|u| (1.0 + 9.0 * u).floor()).collect();
    let group: Vec<f64> = (0..rows).map(|row| (row % levels) as f64).collect();
    let fit = poisson::model().formula("y ~ 0 + factor(g)").fit(&table(&[("y", &y), ("g", &group)])).unwrap();
    for level in [0, 150, 299] {
        let total: f64 = y.iter().skip(level).step_by(levels).sum();
        assert_estimate(&fit, &format!("mu:factor(g){level}"), (total / 10.0).ln(), total.sqrt().recip());
    }
}

#[test]
fn many_levels_are_contrasts_with_the_first_and_a_coarser_factor_is_omitted() {
    let (levels, rows) = (500, 5000);
    let y: Vec<f64> = uniforms(rows, 4).iter().map(|u| (1.0 + 9.0 * u).floor()).collect();
    let [group, parity] =
        [levels, 2].map(|count| (0..rows).map(|row| (row % count) as f64).collect::<Vec<_>>());
    let data = table(&[("y", &y), ("g", &group), ("parity", &parity)]);
    let total = |level: usize| y.iter().skip(level).step_by(levels).sum::<f64>();
    for formula in ["y ~ factor(g)", "y ~ factor(g) + parity"] {
        let fit = poisson::model().formula(formula).fit(&data).unwrap();
        for level in [1, 250, 499] {
            let (own, first) = (total(level), total(0));
            let error = (own.recip() + first.recip()).sqrt();
            assert_estimate(&fit, &format!("mu:factor(g){level}"), (own / first).ln(), error);
        }
        let omitted = fit.coefficients().into_iter().filter(|own| own.1.status == Status::Omitted);
        assert_eq!(
            omitted.map(|own| own.0).collect::<String>(),
            if formula.ends_with("parity") { "mu:parity" } else { "" }
        );
    }
}

#[test]
fn the_first_component_of_a_mixture_has_the_lower_mean() {
    let draws = normals(400, 5).into_iter().zip(uniforms(400, 6));
    let y: Vec<f64> = draws.map(|(z, u)| if u < 0.3 { -4.0 + z } else { 4.0 + 1.5 * z }).collect();
    let fit = mixture::model().start("mu1", 4.0).start("mu2", -4.0).fit(&table(&[("y", &y)])).unwrap();
    for (name, truth) in [("weight", 0.3), ("mu1", -4.0), ("sigma1", 1.0), ("mu2", 4.0), ("sigma2", 1.5)] {
        let found = fit.parameter(name).unwrap();
        assert!((found.estimate - truth).abs() < 3.5 * found.std_error, "{fit}");
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let (rows, x) = (50_000, normals(50_000, 7));
    let time: Vec<f64> =
        uniforms(rows, 8).iter().zip(&x).map(|(u, x)| (0.3 * x).exp() * (-u.ln()).powf(0.7)).collect();
    let event: Vec<f64> = uniforms(rows, 9).iter().map(|&u| f64::from(u < 0.8)).collect();
    let data = table(&[("time", &time), ("event", &event), ("x", &x)]);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            weibull::model()
                .formula("scale ~ x")
                .covariance(Covariance::Sandwich)
                .fit(&data)
                .unwrap()
                .to_json()
        })
    };
    assert!([2, 3, 8].into_iter().all(|threads| on(threads) == on(1)));
}
