//! A four-parameter dose-response curve, fitted to an assay in which some wells have failed.
//!
//! Least squares follows the failed wells, and Huber's loss does not.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// The residual from Hill's curve, which is halfway from `bottom` to `top` at the dose `ec50`.
#[residual]
pub fn hill<D: Real>(
    #[data] y: D,
    #[data(non_negative)] dose: D,
    bottom: D,
    top: D,
    #[positive] ec50: D,
    #[positive] slope: D,
) -> D {
    let odds = (dose / ec50).pow(slope);
    y - (bottom + (top - bottom) * odds / (1.0 + odds))
}

/// Twenty wells at each dose and as many controls, with errors of standard deviation 3. One in twenty reads 0.
pub fn simulate() -> hessia::Result<Table<'static>> {
    let mut random = Pcg64::seed_from_u64(7);
    let dose = [0.0, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0].repeat(20);
    let well = |&dose: &f64| {
        let expected = -hill(0.0, dose, 10.0, 100.0, 50.0, 1.2);
        if random.random_bool(0.05) { 0.0 } else { expected + 3.0 * random.sample::<f64, _>(StandardNormal) }
    };
    Table::new().with("y", dose.iter().map(well).collect::<Vec<_>>())?.with("dose", dose)
}

/// The threshold is in the units of the residuals: 1.345 standard deviations of a sound well.
pub fn robust() -> Model {
    hill::model().loss(Huber(1.345 * 3.0))
}

fn main() -> hessia::Result<()> {
    let table = simulate()?;
    println!("{}\n\n{}", hill::model().fit(&table)?, robust().fit(&table)?);
    Ok(())
}
