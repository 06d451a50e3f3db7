//! What compiles for `f64` compiles for any `Real`, and means the same.

use hessia::real::Jet;
use hessia::real::prelude::*;
use num_dual::{Dual, implicit_derivative};

#[allow(clippy::op_ref, reason = "operators on references are what is tested")]
fn idioms<D: Real>(xs: &[D], weights: &[f64]) -> Vec<D> {
    let (x, y, w) = (xs[0], xs[1], weights[0]);
    let mut sum = D::default();
    for (x, w) in xs.iter().zip(weights) {
        sum += x;
        sum -= w * x + x * w - 2.0 * w + w * w - x / (x + 1.0) + x * x + (-x).exp() * -w;
        sum *= w;
    }
    let mut sorted = xs.to_vec();
    sorted.sort_by(|a, b| b.partial_cmp(a).unwrap());
    vec![
        sum,
        sorted[0],
        (1.0 - x).powi(2) + (2.0 * w).sqrt() * (w - 1.0).abs() + 1.0 / &y,
        xs.iter().map(|x| 2.0 * x * x).sum(),
        xs.iter().sum::<D>() + xs.iter().product::<D>() + weights.iter().sum::<f64>(),
        xs.iter().map(|x| x.pow(2) + x.max(0.5) + x.ln() + x.powf(1.5)).sum(),
        x.pow(2).ln() + x.pow(0.5).ln() + x.pow(y) + w.pow(x).ln() + w.pow(2).ln() + w.pow(2.0).ln(),
        x.powf(y) + x.powf(2.5) + x.powf(w).ln() + x.mul_add(2.0, y) + x.atan2(1.0),
        D::from(2) + D::from(2.0) + D::from(true) + D::from(xs.len() as f64) + D::zero() + D::one(),
        D::from(0.0 < x && x <= 1.0 && w > y && x != 0.0 && 1.0 != y && w < 9.0 && x < y),
        x.clamp(0.5, y) + x.min(y) + y.floor() + y.ceil() + y.round() + y.fract() + x.hypot(w) + y % 0.5,
        x.signum() + (x * -0.0).signum() + x.copysign(-0.0) + y.to_degrees().to_radians(),
        ln_gamma(x) + ln_gamma(w) + erf(x) + erfc(2.0) + x.ln_beta(2.0) + x.ln_beta(y),
        ln_sum_exp(xs) + ln_sum_exp([x, y]) + ln_sum_exp(xs.iter().map(|x| x * 2.0)) + ln_sum_exp(weights),
    ]
}

#[test]
fn idioms_have_the_same_value_on_plain_and_dual_numbers() {
    let weights = [2.5, 0.75];
    let plain = idioms(&[0.25, 1.75], &weights);
    let dual = idioms(&[Jet::<2>::variable(0.25, 0), Jet::variable(1.75, 1)], &weights);
    for (index, (plain, dual)) in plain.iter().zip(dual).enumerate() {
        assert!((plain - dual.value()).abs() <= 1e-15 * plain.abs(), "idiom {index}: {plain} and {dual}");
    }
}

#[test]
fn comparisons_with_nan_are_false() {
    let nan = Jet::<1>::variable(f64::NAN, 0);
    assert_eq!([nan < 1.0, nan <= 1.0, nan > 1.0, nan >= 1.0, nan == 1.0, nan.is_finite()], [false; 6]);
    assert!(nan.is_nan() && nan.partial_cmp(&1.0).is_none());
    let one = Jet::<1>::from(1);
    assert!([nan.max(one), one.max(nan), nan.min(one), one.min(nan)].iter().all(|x| x.is_nan()));
}

#[test]
fn code_written_for_num_dual_runs_on_a_real() {
    fn square_root<D: Real>(a: D) -> D {
        implicit_derivative(|x, a: &Dual<D>| x * x - a, a.re().sqrt(), &a)
    }
    let root = square_root(Jet::<1>::variable(4.0, 0));
    assert_eq!([root.value(), root.gradient(0), root.hessian(0, 0)], [2.0, 0.25, -1.0 / 32.0]);
}
