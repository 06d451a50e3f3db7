//! Objectives as users write them: the macros, derivatives in every mode, optima, and errors.

#[cfg(feature = "argmin")]
mod argmin;
mod derivatives;
mod hard_cases;
mod listings;
mod misuse;
mod parameters;
mod plots;
mod purity;
mod random_programs;
mod searches;

#[path = "../../examples/least_squares.rs"]
#[expect(dead_code, reason = "its `main`")]
mod example_least_squares;
#[path = "../../examples/line.rs"]
#[expect(dead_code, reason = "its `main`")]
mod example_line;
#[path = "../../examples/logistic.rs"]
#[expect(dead_code, reason = "its `main`")]
mod example_logistic;

/// Asserts that `actual` is within `tolerance` of `expected`, relative to it or, if that is 0, absolutely.
#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    let allowed = tolerance * if expected == 0.0 { 1.0 } else { expected.abs() };
    assert!(actual == expected || (actual - expected).abs() <= allowed, "{actual:?} is not {expected:?}");
}

#[track_caller]
fn assert_all_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    actual.iter().zip(expected).for_each(|(&actual, &expected)| assert_close(actual, expected, tolerance));
}

/// Asserts that `result` is an error whose message has all the `words`.
#[track_caller]
fn assert_fails<T>(result: hessia::Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("no error that says {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error:?} does not say {words:?}");
}
