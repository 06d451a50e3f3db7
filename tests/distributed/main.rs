//! Fits to files and by several processes, against the fit to the same rows in one table.

#[cfg(feature = "distributed")]
mod faults;
#[cfg(feature = "distributed")]
mod processes;
mod streamed;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hessia::families::poisson;
use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Poisson};

const HEADER: &str = "y,x,z,site,grade,w\n";

/// Standard errors come from the Hessian one negligible step before the optimum, so they differ by this share
/// between fits that warm up on different samples, as one to a large table and one to its files do.
const OTHER_WARM_UP: f64 = 1e-7;

/// Counts with gaps in `z`. Each `part` has its own range of `x`, and only part 1 has the site that sorts first.
fn rows(part: u64, count: usize) -> String {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(part);
    let mut text = HEADER.to_owned();
    for row in 0..count {
        let (x, z) = (part as f64 + random.random::<f64>(), random.random::<f64>());
        let site = if part == 1 && row % 5 == 0 { "alpha" } else { ["north", "south"][row % 2] };
        let mean = (0.2 + 0.3 * x - 0.5 * z + if site == "south" { 0.4 } else { 0.0 }).exp();
        let y: f64 = Poisson::new(mean).unwrap().sample(&mut random);
        let z = if row % 97 == 13 { "NA".to_owned() } else { format!("{z:.4}") };
        writeln!(text, "{y},{x:.4},{z},{site},{},{}", y.min(3.0), row % 3).unwrap();
    }
    text
}

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, text).unwrap();
    path
}

/// One file for each of `counts`.
fn parts(folder: &Path, counts: &[usize]) -> Vec<PathBuf> {
    counts
        .iter()
        .zip(0..)
        .map(|(&count, part)| write(folder, &format!("{part}.csv"), &rows(part, count)))
        .collect()
}

fn whole(files: &[PathBuf]) -> Table<'static> {
    Table::concat(&files.iter().map(|file| Table::read_csv(file).unwrap()).collect::<Vec<_>>()).unwrap()
}

fn counts() -> Model {
    poisson::model().formula("y ~ x + z + site")
}

/// Models that between them use every kind of sum over rows.
fn models() -> Vec<Model> {
    use hessia::families::{negbin, normal, ordered_logit};
    vec![
        counts(),
        counts().covariance(Covariance::Sandwich).frequency_weights("w"),
        counts().sampling_weights("w").ridge(50.0, ["mu"]),
        counts().covariance(Covariance::OuterProduct),
        negbin::model().formula("y ~ x + I(2 * x) + z").fix("theta", 5.0),
        normal::model().formula("log1p(y) ~ . - grade").formula("sigma ~ x"),
        ordered_logit::model().formula("grade ~ x + site"),
    ]
}

#[track_caller]
fn assert_same(fit: &Fit, expected: &Fit) {
    assert_same_with_errors_within(fit, expected, 1e-9);
}

/// Estimates and log-likelihoods are always held to 10⁻⁹.
#[track_caller]
fn assert_same_with_errors_within(fit: &Fit, expected: &Fit, relative: f64) {
    let close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * b.abs().max(1.0) || a.is_nan() && b.is_nan();
    assert_eq!((fit.rows(), fit.dropped()), (expected.rows(), expected.dropped()));
    assert!(close(fit.log_likelihood(), expected.log_likelihood()), "{fit}\n{expected}");
    assert_eq!(fit.coefficients().len(), expected.coefficients().len());
    for ((name, own), (expected_name, other)) in fit.coefficients().iter().zip(&expected.coefficients()) {
        assert_eq!(name, expected_name);
        assert!(close(own.estimate, other.estimate), "{name}: {own:?} against {other:?}");
        let omitted = own.std_error.is_nan() && other.std_error.is_nan();
        let near = (own.std_error - other.std_error).abs() <= relative * other.std_error;
        assert!(omitted || near, "{name}: {own:?} against {other:?}");
    }
}

#[track_caller]
fn assert_fails(outcome: &hessia::Result<Fit>, phrases: &[&str]) {
    let message = outcome.as_ref().map(Fit::to_string).expect_err("the fit must fail").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}
