//! A hidden Markov model with two states, by the forward algorithm (Hamilton, 1989).
//!
//! The likelihood takes the whole series and returns a term per period, so each period has a score.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// The log-density of each value given those before it. The chain starts from its stationary distribution.
#[likelihood]
pub fn hidden_markov<D: Real>(
    #[data] y: Rows<f64>,
    #[ordered] mu: [D; 2],
    #[positive] sigma: [D; 2],
    #[unit] stay: [D; 2],
) -> Vec<D> {
    let mut in_first = (1.0 - stay[1]) / (2.0 - stay[0] - stay[1]);
    let period = |&y: &f64| {
        let density = |state: usize| ((y - mu[state]) / sigma[state]).normal_pdf() / sigma[state];
        let (first, second) = (in_first * density(0), (1.0 - in_first) * density(1));
        in_first = (first * stay[0] + second * (1.0 - stay[1])) / (first + second);
        (first + second).ln()
    };
    y.iter().map(period).collect()
}

/// The mean length of a spell in the first state.
#[derived]
pub fn spell<D: Real>(stay: [D; 2]) -> D {
    1.0 / (1.0 - stay[0])
}

/// Growth rates in recessions and in expansions.
pub fn simulate(seed: u64) -> hessia::Result<Table<'static>> {
    let (mu, sigma, stay) = ([-1.0, 3.0], [2.0, 1.0], [0.8, 0.95]);
    let (mut random, mut state) = (Pcg64::seed_from_u64(seed), 1);
    let growth = |_| {
        if !random.random_bool(stay[state]) {
            state = 1 - state;
        }
        mu[state] + sigma[state] * random.sample::<f64, _>(StandardNormal)
    };
    Table::new().with("y", (0..2000).map(growth).collect::<Vec<f64>>())
}

fn main() -> hessia::Result<()> {
    let fit = hidden_markov::model().fit(&simulate(5)?)?;
    println!("{fit}\n\nPeriods in a recession: {}", fit.estimate(spell::quantity().positive())?);
    Ok(())
}
