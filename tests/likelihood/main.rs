//! Likelihoods from the macro to the verdict, through the public interface.

mod derivatives;
mod expressions;
mod invariance;
mod mistakes;
mod optima;
mod random_intercepts;
mod reference;
mod saved;
mod verdicts;

#[allow(dead_code, reason = "its `main` is not run here")]
#[path = "../../examples/fit.rs"]
mod shell;

use hessia::error::{Cause, ModelError, SolveError};
use hessia::prelude::*;

/// A table of numeric columns.
fn table(columns: &[(&str, &[f64])]) -> Table<'static> {
    columns.iter().fold(Table::new(), |table, (name, values)| table.with(name, values.to_vec()).unwrap())
}

/// The treatment of the small hard cases.
const D: [f64; 6] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!((found - expected).abs() <= relative * expected.abs(), "{found} is not {expected}");
}

/// The estimate to 10⁻⁶ of its standard error, and that to 10⁻⁶ of itself.
#[track_caller]
fn assert_estimate(fit: &Fit, name: &str, estimate: f64, std_error: f64) {
    let found = fit.estimate(name).unwrap();
    assert!(
        (found.estimate - estimate).abs() <= 1e-6 * std_error,
        "{name} is {found:?}, not {estimate}\n{fit}"
    );
    assert_close(found.std_error, std_error, 1e-6);
}

#[track_caller]
fn solve_error(outcome: hessia::Result<Fit>) -> SolveError {
    match outcome {
        Err(hessia::Error::Solve(error)) => *error,
        other => panic!("no failure of the solver: {other:?}"),
    }
}

#[track_caller]
fn model_error<T: std::fmt::Debug>(outcome: hessia::Result<T>) -> ModelError {
    match outcome {
        Err(hessia::Error::Model(error)) => *error,
        other => panic!("no error in the model: {other:?}"),
    }
}

/// The coefficients that run away, with their limits.
#[track_caller]
fn runaways(error: &SolveError) -> Vec<(&str, f64)> {
    let Cause::Unbounded { coefficients } = &error.cause else { panic!("nothing runs away: {error}") };
    coefficients.iter().map(|own| (own.name.as_str(), own.limit)).collect()
}

/// Seeded uniform numbers in (0, 1).
fn uniforms(count: usize, stream: u64) -> Vec<f64> {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_pcg::Pcg64::seed_from_u64(stream);
    (0..count).map(|_| random.random_range(1e-12..1.0)).collect()
}

fn normals(count: usize, stream: u64) -> Vec<f64> {
    uniforms(count, stream).into_iter().map(Real::normal_quantile).collect()
}

#[test]
fn misuse_is_a_compile_error_that_says_what_to_write() {
    trybuild::TestCases::new().compile_fail("tests/likelihood/misuse/*.rs");
}
