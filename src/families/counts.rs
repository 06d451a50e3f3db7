//! Counts.

use crate::prelude::*;

/// The Poisson distribution with mean `mu`. An exposure goes in as `offset(log(exposure))`.
#[likelihood]
pub fn poisson<D: Real>(#[data(count)] y: D, #[positive] mu: D) -> D {
    y.x_ln_y(mu) - mu - (y + 1.0).ln_gamma()
}

/// [`poisson()`] under the name of its use with a random intercept, `y ~ x + (1 | group)`.
#[likelihood]
pub fn glmm_poisson<D: Real>(#[data(count)] y: D, #[positive] mu: D) -> D {
    poisson(y, mu)
}

/// The negative binomial distribution with mean `mu` and variance `mu` + `mu`² / `theta`.
#[likelihood]
pub fn negbin<D: Real>(#[data(count)] y: D, #[positive] mu: D, #[positive] theta: D) -> D {
    let odds = mu / theta;
    theta.ln_gamma_ratio(y) - (y + 1.0).ln_gamma() + y * odds.ln() - (y + theta) * odds.ln_1p()
}

/// The zero-inflated Poisson distribution: 0 with probability `zero`, and otherwise Poisson with mean `mu`.
#[likelihood]
pub fn zip<D: Real>(#[data(count)] y: D, #[positive] mu: D, #[unit] zero: D) -> D {
    if y == 0.0 { (zero + (1.0 - zero) * (-mu).exp()).ln() } else { (1.0 - zero).ln() + poisson(y, mu) }
}
