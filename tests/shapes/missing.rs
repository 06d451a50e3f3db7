//! `Option` data and predictors.

use hessia::error::ModelError;
use hessia::prelude::*;

use crate::examples::heckman::heckman;
use crate::examples::interval_regression::interval;
use crate::support::*;
use crate::{numbers, summarised};

#[test]
fn exact_bracketed_and_open_responses_match_survreg() -> hessia::Result<()> {
    let limits = |(row, y): (usize, f64)| {
        let (lower, upper) =
            if row % 5 == 0 { (y, y) } else { (y.floor().min(2.0), (y.floor() + 1.0).max(-2.0)) };
        ((y >= -2.0).then_some(lower), (y < 2.0).then_some(upper))
    };
    let (lower, upper): (Vec<_>, Vec<_>) = numbers("y").into_iter().enumerate().map(limits).unzip();
    let model = interval::model().formula("mu ~ x + z");
    assert_as_in_r(
        &summarised(&model.fit(&rows().with("lower", &lower)?.with("upper", &upper)?)?),
        "interval",
    );
    // An open side may be written as an infinite limit too.
    let filled =
        |limits: &[Option<f64>], open| limits.iter().map(|own| own.unwrap_or(open)).collect::<Vec<_>>();
    let table = rows().with("lower", filled(&lower, f64::NEG_INFINITY))?;
    assert_as_in_r(
        &summarised(&model.fit(&table.with("upper", filled(&upper, f64::INFINITY))?)?),
        "interval",
    );
    Ok(())
}

#[test]
fn a_row_that_lacks_an_optional_predictor_is_kept() -> hessia::Result<()> {
    let seen = numbers("y").into_iter().zip(numbers("pass")).map(|(y, pass)| (pass == 1.0).then_some(y));
    let table = rows().with("wage", seen.collect::<Vec<_>>())?;
    let fit = heckman::model().formula("wage ~ patchy").formula("work ~ x + z").fit(&table)?;
    assert_eq!(fit.rows(), 240);
    assert_as_in_r(&summarised(&fit), "heckman");
    Ok(())
}

#[likelihood]
fn answers<D: Real>(#[data] answer: Option<bool>, #[unit] replies: D, #[unit] agrees: D) -> D {
    answer.map_or(1.0 - replies, |yes| replies * if yes { agrees } else { 1.0 - agrees }).ln()
}

#[likelihood]
fn votes<D: Real>(#[data] party: Option<Level>, #[unit] turnout: D, #[simplex(party)] share: &[D]) -> D {
    party.map_or(1.0 - turnout, |party| turnout * share[party.index()]).ln()
}

#[test]
fn flags_and_levels_may_be_missing() -> hessia::Result<()> {
    let table = Table::new().with("answer", [Some(true), None, Some(false), Some(true), Some(true)])?;
    let table = table.with("party", [Some("b"), None, None, Some("a"), Some("b")])?;
    let values = |fit: Fit| fit.parameters().into_iter().map(|own| own.1.estimate).collect::<Vec<_>>();
    assert_close(&values(answers::model().fit(&table)?), &[0.8, 0.75], 1e-7);
    assert_close(&values(votes::model().fit(&table)?), &[0.6, 1.0 / 3.0, 2.0 / 3.0], 1e-7);
    Ok(())
}

#[test]
fn limits_in_the_wrong_order_name_their_row() -> hessia::Result<()> {
    let table = Table::new().with("lower", [0, 1, 5, 2])?.with("upper", [1, 2, 3, 4])?;
    let error = refusal(interval::model().fit(&table));
    assert!(
        matches!(error, ModelError::NoFiniteStart { .. }) && error.to_string().contains("row 3"),
        "{error}"
    );
    Ok(())
}
