//! Interval regression: a survey records only the bracket that an income is in.
//!
//! The lowest and the highest bracket are open, which a missing limit says.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// A normal response that lies between two limits. Equal limits are an exact value.
#[likelihood]
pub fn interval<D: Real>(
    #[data] lower: Option<D>,
    #[data] upper: Option<D>,
    mu: D,
    #[positive] sigma: D,
) -> D {
    let below = |limit: D| ((limit - mu) / sigma).normal_cdf();
    match (lower, upper) {
        (Some(lower), Some(upper)) if lower == upper => density::normal(lower, mu, sigma),
        (Some(lower), Some(upper)) => (below(upper) - below(lower)).ln(),
        (Some(lower), None) => (1.0 - below(lower)).ln(),
        (None, Some(upper)) => below(upper).ln(),
        (None, None) => D::from(0.0),
    }
}

#[derive(Row)]
struct Answer {
    lower: Option<f64>,
    upper: Option<f64>,
    age: f64,
}

/// Fits the model to simulated answers, in dollars.
pub fn fit() -> hessia::Result<Fit> {
    const LIMITS: [f64; 5] = [30_000.0, 40_000.0, 50_000.0, 65_000.0, 80_000.0];
    let mut random = Pcg64::seed_from_u64(2);
    let answer = |_| {
        let (age, error): (f64, f64) = (random.random_range(20.0..65.0), random.sample(StandardNormal));
        let income = 20_000.0 + 800.0 * age + 12_000.0 * error;
        let (below, above) = LIMITS.split_at(LIMITS.partition_point(|&limit| limit < income));
        Answer { lower: below.last().copied(), upper: above.first().copied(), age }
    };
    let table = Table::from_rows(&(0..3000).map(answer).collect::<Vec<_>>())?;
    interval::model().formula("mu ~ age").fit(&table)
}

fn main() -> hessia::Result<()> {
    println!("{}", fit()?);
    Ok(())
}
