//! Saying what happened. Expected values are closed forms.

use std::f64::consts::LN_2;

use hessia::error::{Cause, ModelError};
use hessia::families::{gamma, logit, negbin, normal, ordered_logit, poisson, weibull};
use hessia::prelude::*;
use hessia::{Limit, Status};

use super::*;

#[test]
fn separation() {
    let error = solve_error(
        logit::model().formula("y ~ d").fit(&table(&[("y", &[0.0, 0.0, 1.0, 1.0, 1.0, 1.0]), ("d", &D)])),
    );
    assert_eq!(runaways(&error), [("eta:d", f64::INFINITY)]);
    let best = error.best.unwrap();
    assert_close(best.coefficient("eta:(Intercept)").unwrap(), -LN_2, 1e-6);
    assert_close(best.value, -1.90954250488, 1e-7);
}

#[test]
fn separation_by_a_combination_of_columns() {
    let (a, b, c) = (normals(40, 1), normals(40, 2), normals(40, 3));
    let y: Vec<f64> = a.iter().zip(&b).map(|(a, b)| f64::from(a > b)).collect();
    let error = solve_error(logit::model().formula("y ~ a + b + c").fit(&table(&[
        ("y", &y),
        ("a", &a),
        ("b", &b),
        ("c", &c),
    ])));
    let named = runaways(&error);
    assert!(
        named.contains(&("eta:a", f64::INFINITY)) && named.contains(&("eta:b", f64::NEG_INFINITY)),
        "{error}"
    );
}

#[test]
fn separation_in_one_rare_level_of_many_rows() {
    let rows = 40_000;
    let rare: Vec<f64> = (0..rows).map(|row| f64::from(row % 15_000 == 7)).collect();
    let y: Vec<f64> =
        uniforms(rows, 4).iter().zip(&rare).map(|(&u, &rare)| f64::from(u < 0.4 && rare == 0.0)).collect();
    let data = table(&[("y", &y), ("rare", &rare), ("x", &normals(rows, 5))]);
    assert_eq!(
        runaways(&solve_error(logit::model().formula("y ~ x + rare").fit(&data))),
        [("eta:rare", f64::NEG_INFINITY)]
    );
}

#[test]
fn separation_in_counts() {
    let error = solve_error(
        poisson::model().formula("y ~ d").fit(&table(&[("y", &[1.0, 2.0, 3.0, 0.0, 0.0, 0.0]), ("d", &D)])),
    );
    assert_eq!(runaways(&error), [("mu:d", f64::NEG_INFINITY)]);
}

#[test]
fn dispersion_at_infinity() {
    let error = solve_error(negbin::model().fit(&table(&[("y", &[2.0, 3.0, 3.0, 3.0, 4.0])])));
    assert_eq!(runaways(&error), [("theta:(Intercept)", f64::INFINITY)]);
    assert_close(error.best.unwrap().coefficient("mu:(Intercept)").unwrap().exp(), 3.0, 1e-6);
}

#[test]
fn a_perfect_fit_has_no_standard_deviation() {
    let error = solve_error(
        normal::model().formula("y ~ d").fit(&table(&[("y", &D.map(|d| 1.0 + 2.0 * d)), ("d", &D)])),
    );
    assert!(error.to_string().contains("sigma:(Intercept)"), "{error}");
}

#[test]
fn the_later_of_collinear_columns_is_omitted() {
    let data = table(&[("y", &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0]), ("d", &D), ("e", &D.map(|d| 1.0 - d))]);
    let fit = poisson::model().formula("y ~ d + e").fit(&data).unwrap();
    assert_estimate(&fit, "mu:(Intercept)", LN_2, 6f64.sqrt().recip());
    assert_estimate(&fit, "mu:d", 3f64.ln(), (2.0f64 / 9.0).sqrt());
    assert_eq!(fit.coefficients()[2].1.status, Status::Omitted);
    assert!(matches!(model_error(fit.coefficient("mu:e")), ModelError::Omitted { .. }));
    assert!(fit.to_string().contains("omitted") && fit.to_json().contains(r#""mu:e":null"#));
}

#[test]
fn an_empty_cell_is_omitted_in_small_and_large_factors() {
    for levels in [2, 12] {
        let cells = (0..levels).flat_map(|a| [(a, "u"), (a, "v")]).filter(|&cell| cell != (1, "v"));
        let (a, b): (Vec<i32>, Vec<&str>) = cells.flat_map(|cell| [cell, cell]).unzip();
        let y: Vec<f64> = (0..a.len()).map(|row| (1 + row % 5) as f64).collect();
        let data = table(&[("y", &y)]).with("a", a).unwrap().with("b", b).unwrap();
        let fit = poisson::model().formula("y ~ factor(a) * b").fit(&data).unwrap();
        let omitted: Vec<String> = fit
            .coefficients()
            .into_iter()
            .filter(|own| own.1.status == Status::Omitted)
            .map(|own| own.0)
            .collect();
        assert_eq!(omitted, ["mu:factor(a)1:bv"]);
        assert_estimate(&fit, "mu:bv", (7.0f64 / 3.0).ln(), (1.0f64 / 3.0 + 1.0 / 7.0).sqrt());
    }
}

#[test]
fn parameters_that_are_not_identified() {
    #[likelihood]
    fn sum<D: Real>(#[data] y: D, a: D, b: D) -> D {
        -0.5 * (y - a - b).powi(2)
    }
    let error = solve_error(sum::model().fit(&table(&[("y", &[1.0, 2.0, 4.0])])));
    assert_eq!(
        error.cause,
        Cause::NotIdentified { names: vec!["a:(Intercept)".into(), "b:(Intercept)".into()] }
    );
}

#[test]
fn an_optimum_on_a_bound() {
    #[likelihood]
    fn bounded<D: Real>(#[data] y: D, #[at_least(0)] mu: D) -> D {
        -0.5 * (y - mu).powi(2)
    }
    let data = table(&[("y", &[-0.5, 0.2, -0.9, 0.0])]);
    let fit = bounded::model().fit(&data).unwrap();
    let mu = fit.parameter("mu").unwrap();
    assert!(mu.estimate == 0.0 && mu.status == Status::OnBound && mu.std_error.is_nan());
    let interval = fit.profile_interval("mu", 0.95, &data).unwrap();
    assert_eq!(
        (interval.lower, interval.lower_limit, interval.upper_limit),
        (0.0, Limit::Bound, Limit::Interior)
    );
    assert_close(interval.upper, 0.724873019, 1e-8);
}

#[test]
fn an_optimum_on_a_kink() {
    #[likelihood]
    fn laplace<D: Real>(#[data] y: D, mu: D, #[positive] scale: D) -> D {
        -(y - mu).abs() / scale - scale.ln()
    }
    let fit = laplace::model().fit(&table(&[("y", &[1.0, 2.0, 4.0, 8.0, 30.0])])).unwrap();
    let (mu, scale) = (fit.parameter("mu").unwrap(), fit.parameter("scale").unwrap());
    assert_eq!(mu.status, Status::OnKink);
    assert_close(mu.estimate, 4.0, 1e-6);
    assert_close(scale.estimate, 7.0, 1e-5);
}

#[test]
fn no_maximum_at_the_edge_of_the_support() {
    #[likelihood]
    fn shifted<D: Real>(#[data] y: D, location: D, #[positive] scale: D, #[positive] shape: D) -> D {
        let z = (y - location) / scale;
        (shape / scale).ln() + (shape - 1.0) * z.ln() - z.pow(shape)
    }
    let error = solve_error(shifted::model().fit(&table(&[("y", &[1.0, 2.0, 4.0, 8.0, 30.0])])));
    assert!(
        matches!(&error.cause, Cause::EdgeOfDomain { names } if names.contains(&"location:(Intercept)".into())),
        "{error}"
    );
    assert_close(error.best.unwrap().coefficient("location:(Intercept)").unwrap(), 1.0, 1e-6);
}

#[test]
fn impossible_data_are_named_by_row_and_column() {
    let lifetimes = table(&[("time", &[5.0, 2.0, -1.0]), ("event", &[1.0, 0.0, 1.0])]);
    let outcomes = [
        (weibull::model().fit(&lifetimes), "`time`"),
        (poisson::model().formula("visits ~ 1").fit(&table(&[("visits", &[1.0, 0.0, -1.0])])), "`visits`"),
        (poisson::model().fit(&table(&[("y", &[1.0, 0.0, 0.5])])), "`y`"),
        (logit::model().fit(&table(&[("y", &[1.0, 0.0, 2.0])])), "`y`"),
    ];
    for (outcome, column) in outcomes {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(column) && message.contains("row 3"), "{message}");
    }
}

#[test]
fn ordinal_text_needs_its_order() {
    let data = Table::new().with("y", ["low", "mid", "high", "mid", "low", "high", "high", "high"]).unwrap();
    assert!(matches!(model_error(ordered_logit::model().fit(&data)), ModelError::UnorderedLevels { .. }));
    let fit = ordered_logit::model().fit(&data.with_levels("y", ["low", "mid", "high"]).unwrap()).unwrap();
    assert_estimate(&fit, "cut:low|mid", (2.0f64 / 6.0).ln(), (1.0f64 / 2.0 + 1.0 / 6.0).sqrt());
    assert_estimate(&fit, "cut:mid|high", 0.0, 0.5f64.sqrt());
}

#[test]
fn a_stray_word_among_numbers() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "y,x\n1,10\n2,11\n4,12o\n3,13\n5,14\n").unwrap();
    let message =
        poisson::model().formula("y ~ x").fit(&Table::read_csv(&file).unwrap()).unwrap_err().to_string();
    assert!(message.contains("row 3") && message.contains("12o"), "{message}");
}

#[test]
fn an_exact_fit_has_no_maximum_whatever_its_rounding_errors() {
    for (seed, rows) in [(1, 12), (2, 30), (3, 200), (4, 50_000)] {
        let (x, z) = (normals(rows, seed), uniforms(rows, seed + 10));
        let y: Vec<f64> = x.iter().zip(&z).map(|(x, z)| 1.7 + 0.3 * x - 0.9 * z).collect();
        let growth: Vec<f64> = y.iter().map(|y| y.exp()).collect();
        let data = table(&[("y", &y), ("growth", &growth), ("x", &x), ("z", &z)]);
        for (model, runaway) in [
            (normal::model().formula("y ~ x + z"), ("sigma:(Intercept)", f64::NEG_INFINITY)),
            (gamma::model().formula("growth ~ x + z"), ("shape:(Intercept)", f64::INFINITY)),
        ] {
            assert_eq!(runaways(&solve_error(model.fit(&data))), [runaway], "{rows} rows");
        }
    }
}

#[test]
fn a_fit_to_ten_digits_is_not_taken_for_an_exact_one() {
    let x = [-2.0, -1.0, 0.0, 1.0, 2.0];
    let y: Vec<f64> =
        x.iter().zip([1.0, -2.0, 2.0, -2.0, 1.0]).map(|(x, error)| 3.0 * x + 1e-9 * error).collect();
    let fit = normal::model().formula("y ~ x").fit(&table(&[("y", &y), ("x", &x)])).unwrap();
    assert_close(fit.parameter("sigma").unwrap().estimate / 1e-9, 2.8f64.sqrt(), 1e-5);
}

/// With a coefficient for each group, the best locations are the groups' medians. Counts tie, so that many rows
/// meet at each kink, and some slopes are 0 from the start.
#[test]
fn a_median_regression_with_ties_finds_each_median() {
    #[likelihood]
    fn laplace<D: Real>(#[data] y: D, mu: D, #[positive] spread: D) -> D {
        -(2.0 * spread).ln() - (y - mu).abs() / spread
    }
    for (seed, groups) in (0..12).map(|seed| (seed, 2 + seed as usize)) {
        let draws = uniforms(11 * groups, seed).into_iter().enumerate();
        let y: Vec<f64> = draws.map(|(row, u)| (u * u * (3 + row / 11 % 3) as f64).floor()).collect();
        let group: Vec<f64> = (0..y.len()).map(|row| (row / 11) as f64).collect();
        let deviations = |rows: &[f64]| {
            rows.iter()
                .map(|centre| rows.iter().map(|y| (y - centre).abs()).sum())
                .fold(f64::INFINITY, f64::min)
        };
        let (rows, least) = (y.len() as f64, y.chunks(11).map(deviations).sum::<f64>());
        let fit = laplace::model().formula("y ~ factor(g)").fit(&table(&[("y", &y), ("g", &group)])).unwrap();
        assert_close(fit.log_likelihood(), -rows * ((2.0 * least / rows).ln() + 1.0), 1e-8);
    }
}

/// With its lower end on the tied zeros and a large shape, the density there has no limit.
#[test]
fn a_spike_at_the_edge_of_the_support_is_no_optimum() {
    for seed in 0..6 {
        let y: Vec<f64> = uniforms(60, seed)
            .iter()
            .map(|&u| if u < 0.6 { 0.0 } else { (250.0 * (u - 0.6)).ceil() })
            .collect();
        let outcome = hessia::families::gev::model().fit(&table(&[("y", &y)]));
        assert!(outcome.is_err(), "{outcome:?}");
    }
}
