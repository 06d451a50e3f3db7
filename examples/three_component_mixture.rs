//! A mixture of three normal distributions, with a vector for each kind of parameter.
//!
//! Ordering the means gives each component one label, and the shares add up to 1.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// The log-density of one value.
#[likelihood]
pub fn mixture<D: Real>(
    #[data] y: D,
    #[ordered] mu: [D; 3],
    #[positive] sigma: [D; 3],
    #[simplex] share: [D; 3],
) -> D {
    (0..3).map(|k| share[k] * ((y - mu[k]) / sigma[k]).normal_pdf() / sigma[k]).sum::<D>().ln()
}

/// The lengths of fish of three ages, which have the shares 0.5, 0.3 and 0.2.
pub fn simulate(seed: u64) -> hessia::Result<Table<'static>> {
    let mut random = Pcg64::seed_from_u64(seed);
    let length = |_| {
        let (mu, sigma) = match random.random::<f64>() {
            ..0.5 => (20.0, 2.0),
            ..0.8 => (31.0, 3.0),
            _ => (45.0, 4.0),
        };
        mu + sigma * random.sample::<f64, _>(StandardNormal)
    };
    Table::new().with("y", (0..3000).map(length).collect::<Vec<f64>>())
}

fn main() -> hessia::Result<()> {
    println!("{}", mixture::model().fit(&simulate(4)?)?);
    Ok(())
}
