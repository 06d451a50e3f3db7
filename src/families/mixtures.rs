//! A mixture of two normal distributions.

use crate::prelude::*;
use crate::{Sample, Start};

/// Two normal components, of which the first has the lower mean and the share `weight`.
///
/// The likelihood is unbounded where a component shrinks onto one value. The fit is the best interior maximum
/// from several starts.
#[likelihood(start = starts, relabel = lower_mean_first)]
pub fn mixture<D: Real>(
    #[data] y: D,
    #[unit] weight: D,
    mu1: D,
    #[positive] sigma1: D,
    mu2: D,
    #[positive] sigma2: D,
) -> D {
    let component = |mu: D, sigma: D| ((y - mu) / sigma).normal_pdf() / sigma;
    (weight * component(mu1, sigma1) + (1.0 - weight) * component(mu2, sigma2)).ln()
}

fn components(weight: f64, [mu1, sigma1]: [f64; 2], [mu2, sigma2]: [f64; 2]) -> Start {
    Start::new()
        .with("weight", weight)
        .with("mu1", mu1)
        .with("sigma1", sigma1)
        .with("mu2", mu2)
        .with("sigma2", sigma2)
}

/// The data cut in two at several shares, and a narrow component inside a wide one.
fn starts(y: &Sample) -> Vec<Start> {
    let moments = |part: Sample| [part.mean(), part.sd().max(0.05 * y.sd())];
    let cut = |share| components(share, moments(y.between(0.0, share)), moments(y.between(share, 1.0)));
    let nested = |share| components(0.5, [y.quantile(share), 0.4 * y.sd()], [y.mean(), 1.3 * y.sd()]);
    [0.5, 0.25, 0.75, 0.08, 0.92].map(cut).into_iter().chain([0.5, 0.25, 0.75].map(nested)).collect()
}

fn lower_mean_first(fit: &Start) -> Option<Start> {
    let (first, second) = ([fit.get("mu1")?, fit.get("sigma1")?], [fit.get("mu2")?, fit.get("sigma2")?]);
    (first[0] > second[0]).then_some(components(1.0 - fit.get("weight")?, second, first))
}
