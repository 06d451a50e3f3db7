//! `Real` and its functions. The tables are also read by the unit tests, which reach the vector kernels.

mod densities;
mod duals;
mod edges;
mod implicit;
mod matrices;
mod syntax;

use hessia::real::Jet;

/// The value and two derivatives of a function of one variable.
fn triple(x: f64, function: impl FnOnce(Jet<1>) -> Jet<1>) -> [f64; 3] {
    let y = function(Jet::variable(x, 0));
    [y.value(), y.gradient(0), y.hessian(0, 0)]
}

/// Each number agrees to 10⁻¹⁰ relative, or is below 10⁻¹⁴ where 0 is expected.
#[track_caller]
fn assert_close<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    let close =
        |(a, e): (&f64, f64)| a == &e || (a - e).abs() < if e == 0.0 { 1e-14 } else { 1e-10 * e.abs() };
    assert!(actual.iter().zip(expected).all(close), "{actual:?} is not {expected:?}");
}
