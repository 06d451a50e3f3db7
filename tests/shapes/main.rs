//! Every shape of likelihood, through the public interface and with no starting values. `expected.R` shows how R
//! finds each expected value.

mod bounds;
mod examples;
mod groups;
mod language;
mod missing;
mod series;
#[path = "../inference/support.rs"]
mod support;
mod vectors;

const EXPECTED: &str = include_str!("expected.json");

/// The estimates, their standard errors and the log-likelihood.
fn summarised(fit: &hessia::Fit) -> Vec<f64> {
    [support::estimated(fit), vec![fit.log_likelihood()]].concat()
}

/// A numeric column of [`support::rows`], with NaN where it is missing.
fn numbers(column: &str) -> Vec<f64> {
    let mut lines = include_str!("../inference/rows.csv").lines().map(|line| line.split(','));
    let position = lines.next().unwrap().position(|name| name == column).unwrap();
    lines.map(|mut cells| cells.nth(position).unwrap().parse().unwrap_or(f64::NAN)).collect()
}
