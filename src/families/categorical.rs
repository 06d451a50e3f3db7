//! Binary, ordered and unordered responses.

use crate::prelude::*;

/// Logistic regression: P(y = 1) = logistic(`eta`).
#[likelihood]
pub fn logit<D: Real>(#[data] y: bool, eta: D) -> D {
    if y { eta } else { -eta }.logistic().ln()
}

/// [`logit()`] under the name of its use with a random intercept, `y ~ x + (1 | group)`.
#[likelihood]
pub fn glmm_logit<D: Real>(#[data] y: bool, eta: D) -> D {
    logit(y, eta)
}

/// P(y = 1) under [`logit()`], to predict or to take marginal effects of.
#[derived]
pub fn logit_probability<D: Real>(eta: D) -> D {
    eta.logistic()
}

/// Probit regression: P(y = 1) = Φ(`eta`).
#[likelihood]
pub fn probit<D: Real>(#[data] y: bool, eta: D) -> D {
    if y { eta } else { -eta }.normal_ln_cdf()
}

/// P(y = 1) under [`probit()`], to predict or to take marginal effects of.
#[derived]
pub fn probit_probability<D: Real>(eta: D) -> D {
    eta.normal_cdf()
}

/// Proportional odds: P(y ≤ k) = logistic(`cut[k]` − `eta`). Levels of text need
/// [`Table::with_levels`](crate::Table::with_levels).
#[likelihood]
pub fn ordered_logit<D: Real>(#[data] y: Level, #[no_intercept] eta: D, #[ordered(y)] cut: &[D]) -> D {
    let up_to = cut.get(y.index()).map_or(D::from(1.0), |&cut| (cut - eta).logistic());
    let below = cut[..y.index()].last().map_or(D::from(0.0), |&cut| (cut - eta).logistic());
    (up_to - below).ln()
}

/// Multinomial logit. Each level but the first has its own coefficients, the log odds against the first.
#[likelihood]
pub fn multinomial<D: Real>(#[data] y: Level, #[simplex(y)] p: &[D]) -> D {
    p[y.index()].ln()
}
