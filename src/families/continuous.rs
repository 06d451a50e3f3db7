//! Continuous responses.

use crate::prelude::*;

/// The normal distribution. `sigma` is the maximum-likelihood estimate, with the divisor n.
#[likelihood]
pub fn normal<D: Real>(#[data] y: D, mu: D, #[positive] sigma: D) -> D {
    density::normal(y, mu, sigma)
}

/// A normal response that is censored from below at 0.
#[likelihood]
pub fn tobit<D: Real>(#[data(non_negative)] y: D, mu: D, #[positive] sigma: D) -> D {
    if y > 0.0 { normal(y, mu, sigma) } else { (-mu / sigma).normal_ln_cdf() }
}

/// The gamma distribution with mean `mu` and variance `mu`² / `shape`.
#[likelihood]
pub fn gamma<D: Real>(#[data(positive)] y: D, #[positive] mu: D, #[positive] shape: D) -> D {
    let scaled = shape * y / mu;
    shape * scaled.ln() - scaled - y.ln() - shape.ln_gamma()
}

/// The beta distribution with mean `mu` and precision `phi`, whose shapes are `mu`·`phi` and (1 − `mu`)·`phi`.
#[likelihood]
pub fn beta<D: Real>(#[data(unit)] y: D, #[unit] mu: D, #[positive] phi: D) -> D {
    let (a, b) = (mu * phi, (1.0 - mu) * phi);
    (a - 1.0) * y.ln() + (b - 1.0) * (-y).ln_1p() - a.ln_beta(b)
}

/// The generalised extreme value distribution. A positive `shape` is a heavy tail, and 0 is Gumbel's.
#[likelihood]
pub fn gev<D: Real>(#[data] y: D, location: D, #[positive] scale: D, shape: D) -> D {
    density::gev(y, location, scale, shape)
}

/// The level that [`gev()`] exceeds once in `periods` periods on average. Set those with `.at("periods", 100)`.
#[derived]
pub fn return_level<D: Real>(#[data] periods: D, location: D, scale: D, shape: D) -> D {
    let gumbel = -(-(-periods.recip()).ln_1p()).ln();
    location + scale * gumbel * (shape * gumbel).exp_m1_ratio()
}
