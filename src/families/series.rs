//! Time series.

use std::f64::consts::TAU;

use crate::prelude::*;
use crate::{Sample, Start};

/// Gaussian GARCH(1, 1): with e = `ret` − `mu`, the variance is h\[t\] = `omega` + `alpha`·e\[t − 1\]² + `beta`·h\[t − 1\].
///
/// Before the first period, e² and h are both the mean of e² over the series (Fiorentini, Calzolari and
/// Panattoni, 1996), and every period counts.
#[likelihood(start = starts)]
pub fn garch<D: Real>(
    #[data] ret: Rows<f64>,
    mu: D,
    #[at_least(0)] omega: D,
    #[at_least(0)] alpha: D,
    #[at_least(0)] beta: D,
) -> impl Iterator<Item = D> {
    let average =
        |term: &dyn Fn(f64) -> f64| ret.iter().map(|&ret| term(ret)).sum::<f64>() / ret.len() as f64;
    let mean = average(&|ret| ret);
    let mean_square = (mu - mean).powi(2) + average(&|ret| (ret - mean).powi(2));
    ret.iter().scan(omega + (alpha + beta) * mean_square, move |variance, &ret| {
        let square = (ret - mu).powi(2);
        let term = -0.5 * (variance.ln() + square / *variance + TAU.ln());
        *variance = omega + alpha * square + beta * *variance;
        Some(term)
    })
}

/// Values that are usual for daily returns, with the variance of the series. A short series may have other maxima,
/// with a very long or a very short memory.
fn starts(ret: &Sample) -> Vec<Start> {
    let start = |(alpha, beta): (f64, f64)| {
        let omega = (1.0 - alpha - beta) * ret.sd().powi(2);
        Start::new().with("mu", ret.mean()).with("omega", omega).with("alpha", alpha).with("beta", beta)
    };
    let count = if ret.values().len() < 1000 { 3 } else { 1 };
    [(0.1, 0.8), (0.01, 0.98), (0.1, 0.1)].into_iter().take(count).map(start).collect()
}
