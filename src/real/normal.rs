//! Functions of the normal distribution that are too rare to have vector kernels.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use smallvec::{SmallVec, smallvec};

use super::kernels::normal::{NORMAL_RANGE, density, erf};
use super::{Primitive, Real, integral};

/// The derivative of m = φ / Φ of this `order`, from 2 up.
pub(super) fn ln_cdf_slope(order: u8, x: f64) -> f64 {
    let n = usize::from(order);
    let convolve = |a: &[f64], b: &[f64]| a.iter().zip(b.iter().rev()).map(|(a, b)| a * b).sum::<f64>();
    // The Taylor coefficients of m, or of m + x, which from the second on are the same.
    let mut series: SmallVec<[f64; 8]> = SmallVec::new();
    if x < -2.0 {
        // Φ / φ is ∫₀^∞ exp(x u − u²/2) du, and the ratios of its successive derivatives are the tails of
        // Laplace's continued fraction. Its logarithmic derivative is m + x.
        let mut mills: SmallVec<[f64; 8]> = smallvec![1.0; n + 2];
        let mut ratio = 0.0;
        for k in (1..n + 20 + (600.0 / (x * x)) as usize).rev() {
            let inverse = (ratio - x).recip();
            mills.iter_mut().skip(k).for_each(|coefficient| *coefficient *= inverse);
            ratio = k as f64 * inverse;
        }
        for k in 1..=n + 1 {
            series.push(k as f64 * mills[k] - convolve(&series, &mills[1..k]));
        }
    } else {
        // m′ = −x m − m²
        let x = if x > NORMAL_RANGE { NORMAL_RANGE } else { x };
        series.extend([0, 1].map(|order| Primitive::NormalLnCdfSlope(order).value(&[x])));
        for k in 1..n {
            series.push(-(x * series[k] + series[k - 1] + convolve(&series, &series)) / (k + 1) as f64);
        }
    }
    series[n] * (1..=order).map(f64::from).product::<f64>()
}

/// Φ⁻¹(p): the start of Abramowitz and Stegun 26.2.23, good to 5·10⁻⁴, and three steps of Newton's method.
pub(super) fn quantile(p: f64) -> f64 {
    let tail = if p > 0.5 { 1.0 - p } else { p };
    if tail == 0.0 {
        return f64::INFINITY.copysign(p - 0.5);
    }
    let t = (-2.0 * tail.ln()).sqrt();
    let correction = (2.515_517 + t * (0.802_853 + t * 0.010_328))
        / (1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308)));
    let mut x = if tail > 0.49 { (tail - 0.5) / density(0.0) } else { correction - t };
    for _ in 0..3 {
        // Each residual keeps its relative accuracy: the first near the median, the second in the tail.
        x -= if tail > 0.25 {
            (0.5 * erf(x * FRAC_1_SQRT_2) - (tail - 0.5)) / density(x)
        } else {
            (x.normal_ln_cdf() - tail.ln()) / Primitive::NormalLnCdfSlope(0).value(&[x])
        };
    }
    x.copysign(p - 0.5)
}

/// P(X ≤ x, Y ≤ y) for standard normal variables of correlation ρ.
///
/// The slope in ρ is the density (Plackett, 1954), which is integrated from a correlation where the answer
/// is known: from 0, or from −1 where starting at 0 would cancel. So the tails keep their relative accuracy.
pub(super) fn bivariate_cdf(x: f64, y: f64, rho: f64) -> f64 {
    if x.is_nan() || y.is_nan() || !(-1.0..=1.0).contains(&rho) {
        return f64::NAN;
    }
    let independent = x.normal_cdf() * y.normal_cdf();
    if rho == 0.0 || x.abs().max(y.abs()) >= NORMAL_RANGE {
        return independent;
    }
    if rho == 1.0 {
        return x.min(y).normal_cdf();
    }
    // In t = √((1 − |ρ|) / (1 + |ρ|)) the density has no singular factor.
    let start = ((1.0 - rho.abs()) / (1.0 + rho.abs())).sqrt();
    let signed = y * rho.signum();
    let (apart, together) = ((x - signed).powi(2) / 8.0, (x + signed).powi(2) / 8.0);
    let integrand = |t: f64| (-(1.0 + t * t) * (apart / t / t + together)).exp() / (PI * (1.0 + t * t));
    // The exponent is gentle enough here for one fixed rule.
    if rho.abs() < 0.9 && apart + together < 6.0 {
        let (middle, half) = ((1.0 + start) / 2.0, (1.0 - start) / 2.0);
        let pair = |&(node, weight): &(f64, f64)| {
            weight * (integrand(middle - half * node) + integrand(middle + half * node))
        };
        let probability = independent + rho.signum() * half * GAUSS_LEGENDRE.iter().map(pair).sum::<f64>();
        if probability > 0.02 * independent {
            return probability;
        }
    }
    // The integrand rises from 0 where t² passes `apart`, which is a smooth step only in ln t.
    let between = |low: f64, high: f64| integral(|s: f64| integrand(s.exp()) * s.exp(), low.ln(), high.ln());
    if rho > 0.0 {
        return independent + between(start, 1.0);
    }
    let opposed = if -y < x { (-y).normal_ln_interval(x).exp() } else { 0.0 };
    let negligible = (start.powi(-2) + 60.0 / apart).sqrt().recip().max(1e-18 * start);
    opposed + if start == 0.0 { 0.0 } else { between(negligible, start) }
}

/// The positive nodes of the 24-point Gauss-Legendre rule on [−1, 1], with their weights.
const GAUSS_LEGENDRE: [(f64, f64); 12] = [
    (0.06405689286260563, 0.12793819534675216),
    (0.1911188674736163, 0.1258374563468283),
    (0.3150426796961634, 0.12167047292780339),
    (0.4337935076260451, 0.1155056680537256),
    (0.5454214713888396, 0.10744427011596563),
    (0.6480936519369755, 0.09761865210411388),
    (0.7401241915785544, 0.08619016153195327),
    (0.820001985973903, 0.0733464814110803),
    (0.8864155270044011, 0.05929858491543678),
    (0.9382745520027328, 0.04427743881741981),
    (0.9747285559713095, 0.028531388628933663),
    (0.9951872199970213, 0.0123412297999872),
];
