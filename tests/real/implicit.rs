//! Roots and integrals against closed forms, with two derivatives.

use std::f64::consts::PI;

use hessia::real::Jet;
use hessia::real::prelude::*;

use crate::{assert_close, triple};

type D = Jet<1>;
const INFINITY: f64 = f64::INFINITY;

#[track_caller]
fn same(at: f64, computed: impl FnOnce(D) -> D, exact: impl FnOnce(D) -> D) {
    assert_close(triple(at, computed), triple(at, exact));
}

#[test]
fn integrals_over_every_kind_of_range() {
    same(1.3, |a| integral(|x: D| (a * x).cos(), a, a * a), |a| (a.powi(3).sin() - (a * a).sin()) / a);
    same(1.3, |a| integral(|x: D| x.exp(), a, 1.3), |a| 1.3f64.exp() - a.exp());
    same(0.4, |a| integral(|x: D| x.pow(a - 1.0) * (-x).exp(), 0.0, INFINITY), |a| ln_gamma(a).exp());
    same(-2.0, |a| integral(|x: D| x.normal_pdf(), -INFINITY, a), Real::normal_cdf);
    same(-2.0, |a| integral(|x: D| x.normal_pdf(), INFINITY, a), |a| -(-a).normal_cdf());
    same(0.7, |a| integral(|x: D| (x * x + a * a).recip(), -INFINITY, INFINITY), |a| PI / a);
    same(0.0, |a| integral(|x: D| a * x, 0.0, 2.0), |a| 2.0 * a);
}

#[test]
fn integrals_at_awkward_scales() {
    for rate in [1e-9, 1e9] {
        same(rate, |a| integral(|x: D| (-a * x).exp(), 0.0, INFINITY), |a| a.recip());
    }
    same(1.5, |a| integral(|x: D| x.powi(3) / (a * x).exp_m1(), 0.0, INFINITY), |a| (PI / a).powi(4) / 15.0);
    same(50.0, |a| integral(|x: D| x.powi(2) * (x - a).normal_pdf(), -INFINITY, INFINITY), |a| a * a + 1.0);
}

#[test]
fn an_integral_that_does_not_converge_is_nan() {
    assert!(integral(|x: f64| x.recip(), 0.0, 1.0).is_nan());
    assert!(integral(|x: f64| x.recip(), 1.0, INFINITY).is_nan());
    assert!(integral(|x: f64| (x - 0.5).sqrt(), 0.0, 1.0).is_nan());
    assert!(integral(|x: f64| f64::from(x < 0.3), 0.0, 1.0).is_nan());
    assert!(integral(|x: f64| x, 0.0, f64::NAN).is_nan());
}

#[test]
fn roots_have_implicit_derivatives() {
    same(2.0, |a| root(|x: D| x * x - a, 0.0, a + 1.0), |a| a.sqrt());
    same(0.0, |a| root(|x: D| a + 1.0 - x.exp(), -3.0, 7.0), |a| a.ln_1p());
    same(0.0, |a| root(|x: D| x.sinh() - a, -5.0, 5.0), |a| a.asinh());
    same(-200.0, |a| root(|x: D| x.ln() - a, 0.0, 1e200), |a| a.exp());
    same(1.0, |a| root(|x: D| x.ln() - a.ln(), 1.0, 3.0), |a| a);
    same(0.9, |p| root(|x: D| x.normal_cdf() - p, 50.0, -50.0), Real::normal_quantile);
}

#[test]
fn a_missing_root_is_nan() {
    assert!(root(|x: f64| x * x + 1.0, -1.0, 1.0).is_nan());
    assert!(root(|x: f64| (x - 0.3).recip(), 0.0, 1.0).is_nan());
    assert!(root(|x: f64| x.signum(), -1.0, 2.0).is_nan());
    assert!(root(|x: f64| x, -1.0, INFINITY).is_nan());
}

#[test]
fn a_root_of_an_integral() {
    let median = |growth: D| root(|end: D| integral(|t: D| (growth * t).exp(), 0.0, end) - 700.0, 0.0, 200.0);
    same(0.1, median, |growth| (700.0 * growth).ln_1p() / growth);
}
