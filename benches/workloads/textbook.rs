//! Likelihoods as a user copies them from a textbook: no stable rewriting by hand, and no starts.

use std::f64::consts::TAU;

use hessia::prelude::*;

#[likelihood]
pub fn logit<D: Real>(#[data] y: bool, eta: D) -> D {
    let p = 1.0 / (1.0 + (-eta).exp());
    if y { p.ln() } else { (1.0 - p).ln() }
}

/// Log-density of one right-censored lifetime.
#[rustfmt::skip]
#[likelihood]
pub fn weibull<D: Real>(#[data] time: D, #[data] event: bool, #[positive] scale: D, #[positive] shape: D) -> D {
    let hazard = (time / scale).pow(shape);
    if event { (shape * hazard / time).ln() - hazard } else { -hazard }
}

#[likelihood]
pub fn negbin<D: Real>(#[data] y: D, #[positive] mu: D, #[positive] theta: D) -> D {
    (y + theta).ln_gamma() - theta.ln_gamma() - (y + 1.0).ln_gamma()
        + theta * (theta / (theta + mu)).ln()
        + y * (mu / (theta + mu)).ln()
}

#[likelihood]
pub fn zip<D: Real>(#[data] y: D, #[positive] mu: D, #[unit] zero: D) -> D {
    if y == 0.0 {
        (zero + (1.0 - zero) * (-mu).exp()).ln()
    } else {
        (1.0 - zero).ln() + y * mu.ln() - mu - (y + 1.0).ln_gamma()
    }
}

#[likelihood]
pub fn mixture<D: Real>(
    #[data] y: D,
    #[unit] weight: D,
    mu1: D,
    #[positive] sigma1: D,
    mu2: D,
    #[positive] sigma2: D,
) -> D {
    let normal = |mu: D, sigma: D| (-0.5 * ((y - mu) / sigma).powi(2)).exp() / (sigma * TAU.sqrt());
    (weight * normal(mu1, sigma1) + (1.0 - weight) * normal(mu2, sigma2)).ln()
}

/// Gaussian GARCH(1, 1), with the variance of the series standing in for the period before the first.
#[likelihood]
pub fn garch<D: Real>(
    #[data] ret: Rows<f64>,
    mu: D,
    #[at_least(0)] omega: D,
    #[at_least(0)] alpha: D,
    #[at_least(0)] beta: D,
) -> Vec<D> {
    let periods = ret.len() as f64;
    let mean = ret.iter().sum::<f64>() / periods;
    let spread = ret.iter().map(|ret| (ret - mean).powi(2)).sum::<f64>() / periods;
    let mut variance = omega + (alpha + beta) * spread;
    let term = |&ret: &f64| {
        let square = (ret - mu).powi(2);
        let term = -0.5 * (TAU.ln() + variance.ln() + square / variance);
        variance = omega + alpha * square + beta * variance;
        term
    };
    ret.iter().map(term).collect()
}

/// A skewed form of Huber's density, less its constant. A row changes branch as the parameters move.
#[likelihood]
pub fn branches<D: Real>(#[data] y: D, mu: D, #[positive] sigma: D) -> D {
    let z = (y - mu) / sigma;
    let loss = if z < -1.0 {
        -z - 0.5
    } else if z < 0.0 {
        z * z / 2.0
    } else if z < 2.0 {
        z * z / 4.0
    } else {
        z - 1.0
    };
    -loss - sigma.ln()
}

#[likelihood]
pub fn conditional_logit<D: Real>(#[data] chosen: Rows<bool>, #[no_intercept] utility: Rows<D>) -> D {
    let taken: D = (0..chosen.len()).filter(|&option| chosen[option]).map(|option| utility[option]).sum();
    taken - utility.iter().map(|utility| utility.exp()).sum::<D>().ln()
}
