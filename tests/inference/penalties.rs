//! Fixed values, penalties and log-priors.

use hessia::Status;
use hessia::families::{logit, normal, poisson, weibull};
use hessia::prelude::*;

use crate::support::*;

fn with_objective(fit: &Fit) -> Vec<f64> {
    [estimated(fit), vec![fit.log_likelihood(), fit.penalty()]].concat()
}

#[test]
fn a_fixed_coefficient_is_an_offset() -> hessia::Result<()> {
    let fit = poisson::model().formula("count ~ x + z").fix("mu:x", 0.3).fit(&rows())?;
    assert_as_in_r(&estimated(&fit), "fixed_slope");
    let slope = fit.coefficient("mu:x")?;
    assert_eq!((slope.estimate, slope.status, fit.degrees_of_freedom()), (0.3, Status::Fixed, 2.0));
    Ok(())
}

#[test]
fn a_parameter_is_fixed_on_its_natural_scale() -> hessia::Result<()> {
    let fit = weibull::model().formula("scale ~ x").fix("shape", 2.0).fit(&rows())?;
    assert_as_in_r(&estimated(&fit), "fixed_shape");
    Ok(())
}

#[test]
fn a_ridge_is_kept_apart_from_the_log_likelihood() -> hessia::Result<()> {
    for names in [&["eta"][..], &["eta:x", "eta:z"]] {
        let fit = logit::model().formula("pass ~ x + z").ridge(10.0, names.iter().copied()).fit(&rows())?;
        assert_as_in_r(&with_objective(&fit), "ridge");
    }
    Ok(())
}

/// With two copies of a column, each slope is Σxy / (2 Σx² + strength).
#[test]
fn a_ridge_shares_a_slope_between_equal_columns() -> hessia::Result<()> {
    let table = Table::new().with("y", [1, 2, 6])?.with("x", [-1, 0, 1])?.with("copy", [-1, 0, 1])?;
    let fit = normal::model().formula("y ~ x + copy").fix("sigma", 1.0).ridge(3.0, ["mu"]).fit(&table)?;
    assert_close(&estimated(&fit)[..3], &[3.0, 5.0 / 7.0, 5.0 / 7.0], 1e-8);
    assert_close(&[fit.degrees_of_freedom()], &[1.0 + 4.0 / 7.0], 1e-8);
    Ok(())
}

#[derived]
fn cauchy_prior<D: Real>(slopes: &[D]) -> D {
    slopes.iter().map(|&slope| density::cauchy(slope, D::from(0.0), 0.5)).sum()
}

#[test]
fn a_log_prior_gives_the_posterior_mode() -> hessia::Result<()> {
    let prior = cauchy_prior::quantity().coefficients("slopes", ["eta:x", "eta:z"]);
    let fit = logit::model().formula("pass ~ x + z").log_prior(prior).fit(&rows())?;
    assert_as_in_r(&with_objective(&fit), "cauchy_prior");
    Ok(())
}

#[derived]
fn beta_prior<D: Real>(eta: D) -> D {
    density::beta(eta.logistic(), D::from(2.0), 2.0)
}

/// Under a Beta(2, 2) prior the mode is (successes + 1) / (trials + 2).
#[test]
fn a_log_prior_on_a_parameter_gives_an_optimum_where_there_was_none() -> hessia::Result<()> {
    let table = Table::new().with("y", [true; 8])?;
    assert!(logit::model().fit(&table).is_err());
    let fit = logit::model().log_prior(beta_prior::quantity()).fit(&table)?;
    assert_close(&[fit.parameter("eta")?.estimate.logistic()], &[0.9], 1e-7);
    Ok(())
}
