//! The local-level model, a random walk seen through noise, by the Kalman filter (Durbin and Koopman, 2012,
//! chapter 2).
//!
//! The series is `Rows` of `Option`s, so the filter steps over a missing reading.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// The log-density of each reading given those before it. The first reading only sets the level.
///
/// `noise` and `drift` are variances. A level that never moves has a `drift` of 0, so that bound is closed.
#[likelihood]
pub fn local_level<D: Real>(
    #[data] y: Rows<Option<D>>,
    #[positive] noise: D,
    #[at_least(0)] drift: D,
) -> Vec<D> {
    let mut state: Option<(D, D)> = None;
    let period = |&y: &Option<D>| {
        let (filtered, term) = match (state, y) {
            (Some((level, variance)), Some(y)) => {
                let gain = variance / (variance + noise);
                let term = density::normal(y, level, (variance + noise).sqrt());
                (Some((level + gain * (y - level), gain * noise)), term)
            }
            (None, Some(y)) => (Some((y, noise)), D::from(0.0)),
            (_, None) => (state, D::from(0.0)),
        };
        state = filtered.map(|(level, variance)| (level, variance + drift));
        term
    };
    y.iter().map(period).collect()
}

/// Fits the model to simulated readings of a river's flow, of which a tenth are missing.
pub fn fit() -> hessia::Result<Fit> {
    let (mut random, mut level) = (Pcg64::seed_from_u64(6), 1000.0);
    let reading = |_| {
        level += 40.0 * random.sample::<f64, _>(StandardNormal);
        let error = 120.0 * random.sample::<f64, _>(StandardNormal);
        random.random_bool(0.9).then_some(level + error)
    };
    local_level::model().fit(&Table::new().with("y", (0..1000).map(reading).collect::<Vec<Option<f64>>>())?)
}

fn main() -> hessia::Result<()> {
    println!("{}", fit()?);
    Ok(())
}
