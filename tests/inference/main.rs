//! Inference from a fit, through the public interface. `expected.R` shows how R finds each expected value.

mod covariance;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/coverage.rs"]
mod coverage;
mod hypotheses;
mod intervals;
mod least_squares;
mod output;
mod penalties;
mod prediction;
mod saving;
mod support;

const EXPECTED: &str = include_str!("expected.json");
