//! Right-censored lifetimes.

use crate::prelude::*;

/// The Weibull distribution, with survival exp(−(`time` / `scale`)^`shape`). `event` is false where a lifetime
/// is censored.
#[likelihood]
pub fn weibull<D: Real>(
    #[data(positive)] time: D,
    #[data] event: bool,
    #[positive] scale: D,
    #[positive] shape: D,
) -> D {
    let hazard = (time / scale).pow(shape);
    if event { (shape * hazard / time).ln() - hazard } else { -hazard }
}

/// Cox's partial likelihood with the hazard ratio exp(`eta`), and Efron's treatment of ties.
/// [`Model::group`](crate::Model::group) gives strata.
#[likelihood]
pub fn cox<D: Real>(#[data] time: Rows<f64>, #[data] event: Rows<bool>, #[no_intercept] eta: Rows<D>) -> D {
    let mut latest_first: Vec<(f64, usize)> = time.iter().copied().zip(0..).collect();
    latest_first.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut at_risk, mut total) = (D::from(0.0), D::from(0.0));
    for tied in latest_first.chunk_by(|a, b| a.0 == b.0) {
        let (mut failing, mut events) = (D::from(0.0), 0);
        for &(_, row) in tied {
            if event[row] {
                (failing, total, events) = (failing + eta[row].exp(), total + eta[row], events + 1);
            } else {
                at_risk += eta[row].exp();
            }
        }
        // Of those who fail together, an equal share has left before each failure.
        for remaining in 1..=events {
            total -= (at_risk + failing * (f64::from(remaining) / f64::from(events))).ln();
        }
        at_risk += failing;
    }
    total
}
