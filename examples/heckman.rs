//! Heckman's selection model: a wage is seen only for those who work, and they are not a random sample.
//!
//! The wage and its predictor are `Option`s, so the rows that lack them are kept.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// A person works if `work` plus a standard normal error is positive. That error has the correlation `rho` with
/// the error of the wage.
#[likelihood]
pub fn heckman<D: Real>(
    #[data] wage: Option<D>,
    mu: Option<D>,
    work: D,
    #[positive] sigma: D,
    #[between(-1, 1)] rho: D,
) -> D {
    let Some(wage) = wage else { return (-work).normal_cdf().ln() };
    // Who has a wage but lacks one of its regressors still tells that they work.
    let Some(mu) = mu else { return work.normal_cdf().ln() };
    let z = (wage - mu) / sigma;
    (z.normal_pdf() / sigma).ln() + ((work + rho * z) / (1.0 - rho * rho).sqrt()).normal_cdf().ln()
}

#[derive(Row)]
struct Person {
    wage: Option<f64>,
    tenure: Option<f64>,
    schooling: f64,
    children: u32,
}

/// Fits the model to simulated people.
pub fn fit() -> hessia::Result<Fit> {
    let mut random = Pcg64::seed_from_u64(1);
    let person = |_| {
        let (schooling, tenure) = (random.random_range(8.0..18.0), random.random_range(0.0..20.0));
        let children = random.random_range(0..4);
        let [shared, own]: [f64; 2] = [random.sample(StandardNormal), random.sample(StandardNormal)];
        let works = -0.5 + 0.1 * schooling - 0.4 * f64::from(children) + shared > 0.0;
        let wage = 2.0 + 0.8 * schooling + 0.3 * tenure + 3.0 * (0.6 * shared + 0.8 * own);
        Person { wage: works.then_some(wage), tenure: works.then_some(tenure), schooling, children }
    };
    let table = Table::from_rows(&(0..5000).map(person).collect::<Vec<_>>())?;
    heckman::model().formula("wage ~ schooling + tenure").formula("work ~ schooling + children").fit(&table)
}

fn main() -> hessia::Result<()> {
    let fit = fit()?;
    println!("{fit}\n\nNo selection? {}", fit.wald_test(&Hypothesis::zero(["rho"]))?);
    Ok(())
}
