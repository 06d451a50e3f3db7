//! The table that `expected.R` simulates, and comparisons with what R finds in it.

use hessia::error::ModelError;
use hessia::prelude::*;
use hessia::{Error, Estimate};

pub fn rows() -> Table<'static> {
    Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inference/rows.csv")).unwrap()
}

/// The numbers that this test's `expected.R` computes under `key`.
pub fn from_r(key: &str) -> Vec<f64> {
    let all: serde_json::Value = serde_json::from_str(crate::EXPECTED).unwrap();
    serde_json::from_value(all[key].clone()).unwrap_or_else(|error| panic!("{key}: {error}"))
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], relative: f64) {
    let close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= relative * expected.abs();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(close),
        "found {found:?}\nexpected {expected:?}"
    );
}

#[track_caller]
pub fn assert_as_in_r(found: &[f64], key: &str) {
    assert_close(found, &from_r(key), 1e-5);
}

/// The estimates, and then their standard errors.
pub fn with_errors(estimates: impl IntoIterator<Item = Estimate>) -> Vec<f64> {
    let (values, errors): (Vec<f64>, Vec<f64>) =
        estimates.into_iter().map(|own| (own.estimate, own.std_error)).unzip();
    [values, errors].concat()
}

/// The coefficients that were estimated, and then their standard errors.
pub fn estimated(fit: &Fit) -> Vec<f64> {
    let all = fit.coefficients().into_iter().map(|(_, own)| own);
    with_errors(all.filter(|own| own.status == hessia::Status::Estimated))
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(outcome: hessia::Result<T>) -> ModelError {
    match outcome {
        Err(Error::Model(error)) => *error,
        other => panic!("expected a model error, found {other:?}"),
    }
}
