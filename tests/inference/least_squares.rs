//! Residuals over a table, against R's `nls`.

use hessia::prelude::*;

use crate::support::*;

#[residual]
fn saturation<D: Real>(#[data] rate: D, #[data] z: D, top: D, half: D) -> D {
    rate - top * z / (half + z)
}

fn curve() -> Model {
    saturation::model().formula("top ~ h")
}

#[test]
fn estimates_criteria_and_t_intervals() -> hessia::Result<()> {
    let fit = curve().fit(&rows())?;
    assert_as_in_r(&estimated(&fit), "nls");
    assert_as_in_r(&[fit.log_likelihood(), fit.aic(), fit.bic()], "nls_criteria");
    let shift = fit.coefficient("top:hv")?;
    assert_as_in_r(&[shift.lower, shift.upper, shift.p_value()], "nls_shift");
    assert_close(&[fit.wald_test(&Hypothesis::zero(["top:hv"]))?.p_value], &from_r("nls_shift")[2..], 1e-5);
    Ok(())
}

#[test]
fn the_sandwich() -> hessia::Result<()> {
    assert_as_in_r(&estimated(&curve().covariance(Covariance::Sandwich).fit(&rows())?), "nls_sandwich");
    Ok(())
}

#[test]
fn frequency_weights_are_repeated_rows() -> hessia::Result<()> {
    assert_as_in_r(&estimated(&curve().frequency_weights("w").fit(&rows())?), "nls_frequency");
    Ok(())
}

#[test]
fn hubers_loss() -> hessia::Result<()> {
    let fit = saturation::model().loss(Huber(0.8)).fit(&rows())?;
    assert_as_in_r(&[&estimated(&fit)[..2], fit.loss().as_slice()].concat(), "huber");
    Ok(())
}
