//! Wald and profile-likelihood intervals.

use hessia::error::ModelError;
use hessia::families::{gev, logit, normal, return_level, weibull};
use hessia::prelude::*;
use hessia::{Interval, Limit, Status};

use crate::coverage::{coverage, sampling_error};
use crate::support::*;

/// The 95% quantile of χ² on one degree of freedom.
const CUTOFF: f64 = 3.841_458_820_694_124;

#[derived]
fn ratio<D: Real>(above: D, below: D) -> D {
    above / below
}

fn ends(interval: Interval) -> [f64; 2] {
    [interval.lower, interval.upper]
}

#[test]
fn of_a_coefficient_and_a_ratio() -> hessia::Result<()> {
    let table = rows();
    let fit = logit::model().formula("pass ~ x + z + g").fit(&table)?;
    assert_as_in_r(&ends(fit.coefficient("eta:x")?.interval(0.99)?), "wald_99");
    assert_as_in_r(&ends(fit.profile_interval("eta:x", 0.95, &table)?), "profile_slope");
    let ratio = ratio::quantity().coefficient("above", "eta:z").coefficient("below", "eta:x");
    assert_as_in_r(&with_errors([fit.estimate(&ratio)?]), "ratio");
    assert_as_in_r(&ends(fit.profile_interval(&ratio, 0.95, &table)?), "profile_ratio");
    assert!(matches!(refusal(fit.profile_interval("eta:x", 95.0, &table)), ModelError::InvalidValue { .. }));
    Ok(())
}

#[test]
fn of_a_positive_parameter() -> hessia::Result<()> {
    let table = rows();
    let fit = weibull::model().formula("scale ~ x").fit(&table)?;
    let shape = fit.parameter("shape")?;
    assert_as_in_r(&[shape.estimate, shape.std_error, shape.lower, shape.upper], "shape");
    assert_as_in_r(&ends(fit.profile_interval("shape", 0.9, &table)?), "profile_shape");
    Ok(())
}

#[test]
fn of_a_return_level() -> hessia::Result<()> {
    let table = rows();
    let fit = gev::model().column("y", "peak").fit(&table)?;
    let century = return_level::quantity().at("periods", 100);
    assert_as_in_r(&with_errors([fit.estimate(&century)?]), "return_level");
    assert_as_in_r(&ends(fit.profile_interval(&century, 0.95, &table)?), "profile_return_level");
    assert!(matches!(refusal(fit.estimate(return_level::quantity())), ModelError::NotConstant { .. }));
    Ok(())
}

/// The deviance of a normal mean is n ln(1 + (mean − mu)² / variance).
#[test]
fn the_curve_of_a_profile_is_the_deviance() -> hessia::Result<()> {
    let table = Table::new().with("y", [1, 2, 3, 4, 5])?;
    let profile = normal::model().fit(&table)?.profile("mu", 0.95, &table)?;
    assert!(profile.deviances.len() > 10);
    for (mu, deviance) in profile.deviances {
        assert!((deviance - 5.0 * ((mu - 3.0).powi(2) / 2.0).ln_1p()).abs() < 1e-6, "{deviance} at {mu}");
    }
    let reach = (2.0 * (CUTOFF / 5.0).exp_m1()).sqrt();
    assert_close(&ends(profile.interval), &[3.0 - reach, 3.0 + reach], 1e-6);
    Ok(())
}

#[likelihood]
fn signal<D: Real>(#[data] y: D, #[at_least(0)] mu: D) -> D {
    density::normal(y, mu, 1.0)
}

#[likelihood]
fn linked_signal<D: Real>(#[data] y: D, #[positive] mu: D) -> D {
    signal(y, mu)
}

/// With four rows the deviance is 4 (mu − mean)², less its least value in the range.
#[test]
fn a_bound_makes_an_interval_one_sided() -> hessia::Result<()> {
    for (mean, status) in [(-0.25, Status::OnBound), (0.25, Status::Estimated)] {
        let table = Table::new().with("y", [-1.0, 1.0, -0.5, 0.5].map(|error| mean + error))?;
        let fit = signal::model().fit(&table)?;
        assert_eq!(fit.parameter("mu")?.status, status);
        let interval = fit.profile_interval("mu", 0.95, &table)?;
        assert_eq!((interval.lower_limit, interval.upper_limit), (Limit::Bound, Limit::Interior));
        assert_close(&ends(interval), &[0.0, mean + (CUTOFF / 4.0 + mean.min(0.0).powi(2)).sqrt()], 1e-6);
    }
    Ok(())
}

#[test]
fn a_limit_that_is_infinite_on_the_link_scale_is_reported() -> hessia::Result<()> {
    let table = Table::new().with("y", [-0.75, 1.25, -0.25, 0.75])?;
    let fit = linked_signal::model().fit(&table)?;
    let upper = 0.25 + (CUTOFF / 4.0).sqrt();
    let natural = fit.profile_interval("mu", 0.95, &table)?;
    assert_close(&ends(natural), &[0.0, upper], 1e-6);
    let linked = fit.profile_interval("mu:(Intercept)", 0.95, &table)?;
    assert_eq!((linked.lower, linked.lower_limit), (f64::NEG_INFINITY, Limit::Unbounded));
    assert_close(&[linked.upper], &[upper.ln()], 1e-6);
    Ok(())
}

/// Fieller's set for the ratio r of two means with unit errors, 3 and 1, is (3 − r)² ≤ cutoff · (1 + r²).
#[test]
fn a_ratio_whose_denominator_may_be_zero_has_no_upper_limit() -> hessia::Result<()> {
    let table = Table::new().with("y", [3, 1])?.with("arm", ["a", "b"])?;
    let fit = normal::model().formula("y ~ 0 + arm").fix("sigma", 1.0).fit(&table)?;
    let ratio = ratio::quantity().coefficient("above", "mu:arma").coefficient("below", "mu:armb");
    let interval = fit.profile_interval(ratio, 0.95, &table)?;
    let lower = (3.0 - (9.0 - (1.0 - CUTOFF) * (9.0 - CUTOFF)).sqrt()) / (1.0 - CUTOFF);
    assert_close(&[interval.lower], &[lower], 1e-6);
    assert_eq!((interval.upper, interval.upper_limit), (f64::INFINITY, Limit::Unbounded));
    Ok(())
}

fn is_nominal(share: f64) -> bool {
    (share - 0.95).abs() < 3.0 * sampling_error()
}

#[test]
fn every_interval_covers_under_the_right_model() -> hessia::Result<()> {
    let found = coverage(false)?;
    assert!([found.wald, found.profile, found.sandwich].into_iter().all(is_nominal), "{found:?}");
    Ok(())
}

#[test]
fn only_the_sandwich_covers_under_a_wrong_model() -> hessia::Result<()> {
    let found = coverage(true)?;
    assert!(is_nominal(found.sandwich) && found.wald < 0.8 && found.profile < 0.8, "{found:?}");
    Ok(())
}
