//! McFadden's conditional logit: each traveller chooses one of the routes that are open to them.
//!
//! The likelihood takes the `Rows` of one traveller at a time, however many there are.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// The log-probability of the chosen row. An intercept would cancel, so the utility has none.
#[likelihood]
pub fn conditional_logit<D: Real>(#[data] chosen: Rows<bool>, #[no_intercept] utility: Rows<D>) -> D {
    let of_choice: D = chosen.iter().zip(utility).filter(|row| *row.0).map(|row| *row.1).sum();
    of_choice - utility.iter().map(|utility| utility.exp()).sum::<D>().ln()
}

/// What a traveller would pay to save an hour.
#[derived]
pub fn value_of_time<D: Real>(per_minute: D, per_dollar: D) -> D {
    60.0 * per_minute / per_dollar
}

#[derive(Row)]
struct Route {
    traveller: u32,
    chosen: bool,
    minutes: f64,
    fare: f64,
}

/// Fits the model to simulated journeys, and estimates the value of time.
pub fn fit() -> hessia::Result<(Fit, hessia::Estimate)> {
    let (mut random, mut routes) = (Pcg64::seed_from_u64(3), Vec::new());
    for traveller in 0..2000 {
        let (mut best, mut highest) = (0, f64::NEG_INFINITY);
        for _ in 0..random.random_range(2..=6) {
            let (minutes, fare) = (random.random_range(10.0..70.0), random.random_range(1.0..12.0));
            let gumbel = -(-random.random::<f64>().ln()).ln();
            let utility = -0.06 * minutes - 0.3 * fare + gumbel;
            if utility > highest {
                (best, highest) = (routes.len(), utility);
            }
            routes.push(Route { traveller, chosen: false, minutes, fare });
        }
        routes[best].chosen = true;
    }
    let model = conditional_logit::model().formula("chosen ~ minutes + fare").group("traveller");
    let fit = model.fit(&Table::from_rows(&routes)?)?;
    let ratio = value_of_time::quantity().coefficient("per_minute", "utility:minutes");
    let value = fit.estimate(ratio.coefficient("per_dollar", "utility:fare"))?;
    Ok((fit, value))
}

fn main() -> hessia::Result<()> {
    let (fit, value) = fit()?;
    println!("{fit}\n\nDollars per hour: {value}");
    Ok(())
}
