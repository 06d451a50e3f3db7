//! Tests of restrictions, and comparisons of fits.

use hessia::error::ModelError;
use hessia::families::{logit, weibull};
use hessia::prelude::*;
use hessia::{ModelComparison, Test};

use crate::support::*;

fn passes(formula: &str) -> Fit {
    logit::model().formula(formula).fit(&rows()).unwrap()
}

fn outcome(test: Test) -> [f64; 2] {
    [test.statistic, test.p_value]
}

#[test]
fn the_three_tests_of_a_factor() -> hessia::Result<()> {
    let (fit, table, none) = (passes("pass ~ x + z + g"), rows(), Hypothesis::zero(["eta:gb", "eta:gc"]));
    assert_as_in_r(&outcome(fit.wald_test(&none)?), "wald_test");
    assert_as_in_r(&outcome(fit.likelihood_ratio_test(&none, &table)?), "likelihood_ratio_test");
    assert_as_in_r(&outcome(fit.test_against(&passes("pass ~ x + z"))?), "likelihood_ratio_test");
    assert_as_in_r(&outcome(fit.score_test(&none, &table)?), "score_test");
    let robust = logit::model().formula("pass ~ x + z + g").covariance(Covariance::Sandwich).fit(&table)?;
    assert_as_in_r(&outcome(robust.wald_test(&none)?), "robust_wald_test");
    Ok(())
}

#[test]
fn a_contrast_and_a_parameter_on_its_natural_scale() -> hessia::Result<()> {
    let table = rows();
    let equal = Hypothesis::zero([Quantity::combination([("eta:gb", 1.0), ("eta:gc", -1.0)])]);
    let test = passes("pass ~ x + z + g").likelihood_ratio_test(&equal, &table)?;
    assert_as_in_r(&outcome(test), "equal_levels_test");
    let lifetimes = weibull::model().formula("scale ~ x");
    let fit = lifetimes.fit(&table)?;
    let test = fit.likelihood_ratio_test(&Hypothesis::new("shape", 1.0), &table)?;
    assert_as_in_r(&outcome(test), "exponential_test");
    assert_as_in_r(
        &outcome(fit.test_against(&lifetimes.fix("shape", 1.0).fit(&table)?)?),
        "exponential_test",
    );
    Ok(())
}

#[test]
fn restrictions_that_repeat_or_cannot_hold_are_refused() -> hessia::Result<()> {
    let (fit, table) = (passes("pass ~ x + z"), rows());
    let twice = Hypothesis::zero(["eta:x"]).and("eta:x", 1.0);
    for outcome in
        [fit.wald_test(&twice), fit.likelihood_ratio_test(&twice, &table), fit.score_test(&twice, &table)]
    {
        assert_eq!(refusal(outcome), ModelError::Untestable);
    }
    let negative = weibull::model().fit(&table)?.wald_test(&Hypothesis::new("shape", -1.0));
    assert!(matches!(refusal(negative), ModelError::InvalidValue { .. }));
    Ok(())
}

#[test]
fn fits_to_different_rows_are_not_compared() -> hessia::Result<()> {
    let (small, gappy, table) = (passes("pass ~ x"), passes("pass ~ x + patchy"), rows());
    let half = |first: usize| table.take_rows(&(first..first + 120).collect::<Vec<_>>());
    let early = logit::model().formula("pass ~ x + z").fit(&half(0)?)?;
    let late = logit::model().formula("pass ~ x").fit(&half(120)?)?;
    for error in [
        refusal(gappy.test_against(&small)),
        refusal(passes("event ~ x + z").test_against(&small)),
        refusal(early.test_against(&late)),
        refusal(ModelComparison::new([("small", &small), ("gappy", &gappy)])),
        refusal(early.profile_interval("eta:x", 0.95, &half(120)?)),
    ] {
        assert!(matches!(error, ModelError::DifferentRows { .. }), "{error}");
    }
    assert_eq!(refusal(small.test_against(&passes("pass ~ x + z"))), ModelError::NotNested);
    Ok(())
}

#[test]
fn a_comparison_lists_the_criteria_and_tests_nested_fits() -> hessia::Result<()> {
    let (restricted, full) = (passes("pass ~ x + z"), passes("pass ~ x + z + g"));
    let table = ModelComparison::new([("restricted", &restricted), ("full", &full)])?.to_string();
    let line = |name| table.lines().find(|line| line.starts_with(name)).unwrap();
    for (fit, name, key) in [(&restricted, "restricted", "restricted_criteria"), (&full, "full", "criteria")]
    {
        assert_as_in_r(&[fit.log_likelihood(), fit.aic(), fit.bic()], key);
        assert!(from_r(key).iter().all(|value| line(name).contains(&format!("{value:.2}"))), "{table}");
    }
    assert!(line("full").contains(&format!("{:.2}", from_r("likelihood_ratio_test")[0])), "{table}");
    Ok(())
}

#[test]
fn a_joint_test_of_calendar_years_and_their_square() -> hessia::Result<()> {
    let (fit, none) =
        (passes("pass ~ x + year + I(year^2)"), Hypothesis::zero(["eta:year", "eta:I(year^2)"]));
    let tests =
        [fit.wald_test(&none)?, fit.likelihood_ratio_test(&none, &rows())?, fit.score_test(&none, &rows())?];
    assert_as_in_r(&tests.map(|test| test.statistic), "year_tests");
    Ok(())
}
