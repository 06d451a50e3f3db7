//! Do 95% intervals hold the truth 95% of the time? A Poisson regression is fitted to many simulated samples.
//!
//! Where the counts are Poisson, every kind of interval should. Where they vary more than that, the model is wrong
//! about all but their mean, and only the sandwich should.

use hessia::families::poisson;
use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, Poisson};
use rand_pcg::Pcg64;

const SLOPE: f64 = 0.5;
/// The number of samples behind each share.
pub const SAMPLES: u32 = 2000;

/// The share of the intervals of each kind that hold the true slope.
#[derive(Debug)]
pub struct Coverage {
    /// Wald intervals from the observed information.
    pub wald: f64,
    /// Profile-likelihood intervals.
    pub profile: f64,
    /// Wald intervals from the sandwich.
    pub sandwich: f64,
}

fn sample(overdispersed: bool, random: &mut Pcg64) -> hessia::Result<Table<'static>> {
    let x: Vec<f64> = (0..500).map(|_| random.random_range(-1.0..1.0)).collect();
    let count = |x: &f64| {
        let frailty = if overdispersed { random.sample(Exp1) } else { 1.0 };
        random.sample(Poisson::new(frailty * (1.0 + SLOPE * x).exp()).expect("the mean is positive"))
    };
    Table::new().with("y", x.iter().map(count).collect::<Vec<f64>>())?.with("x", x)
}

/// Fits the samples, and counts.
pub fn coverage(overdispersed: bool) -> hessia::Result<Coverage> {
    let model = poisson::model().formula("y ~ x");
    let robust = model.clone().covariance(Covariance::Sandwich);
    let (mut random, mut hits) = (Pcg64::seed_from_u64(9), [0; 3]);
    for _ in 0..SAMPLES {
        let table = sample(overdispersed, &mut random)?;
        let fit = model.fit(&table)?;
        let intervals = [
            fit.coefficient("mu:x")?.interval(0.95)?,
            fit.profile_interval("mu:x", 0.95, &table)?,
            robust.fit(&table)?.coefficient("mu:x")?.interval(0.95)?,
        ];
        for (hits, interval) in hits.iter_mut().zip(intervals) {
            *hits += u32::from((interval.lower..=interval.upper).contains(&SLOPE));
        }
    }
    let [wald, profile, sandwich] = hits.map(|hits| f64::from(hits) / f64::from(SAMPLES));
    Ok(Coverage { wald, profile, sandwich })
}

/// The standard error of a share whose expectation is 0.95.
pub fn sampling_error() -> f64 {
    (0.95 * 0.05 / f64::from(SAMPLES)).sqrt()
}

fn main() -> hessia::Result<()> {
    println!("Coverage in {SAMPLES} samples, with a sampling error of {:.3}", sampling_error());
    for (label, overdispersed) in [("Right model", false), ("Wrong model", true)] {
        let Coverage { wald, profile, sandwich } = coverage(overdispersed)?;
        println!("{label}: Wald {wald:.3}, profile {profile:.3}, sandwich {sandwich:.3}");
    }
    Ok(())
}
