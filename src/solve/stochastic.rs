//! Mini-batch methods. An iteration is one pass over the rows, in a seeded order.

use argmin_math::{ArgminAdd, ArgminDiv, ArgminMul, ArgminScaledAdd, ArgminScaledSub, ArgminZeroLike};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::driver::{Halt, Run, Stepper};
use super::solver::Batches;
use super::{Cause, Vector};
use crate::Result;
use crate::objective::Order;

/// Passes without a better value after which the noise of the batches has the upper hand.
const PATIENCE: usize = 10;

/// Turns the mean gradient of a batch into the direction to subtract.
pub(super) type Update = Box<dyn FnMut(&Vector) -> Vector>;

/// Polyak's heavy ball: v ← momentum·v + g.
pub(super) fn momentum(momentum: f64) -> Update {
    let mut velocity: Option<Vector> = None;
    Box::new(move |gradient| {
        let previous = velocity.take().unwrap_or_else(|| gradient.zero_like());
        velocity.insert(gradient.scaled_add(&momentum, &previous)).clone()
    })
}

/// Algorithm 1 of Kingma and Ba (2015), with their constants.
pub(super) fn adam() -> Update {
    const DECAY: (f64, f64) = (0.9, 0.999);
    let mut moments: Option<(Vector, Vector)> = None;
    let mut bias = (1.0, 1.0);
    Box::new(move |gradient| {
        let (mean, square) = moments.get_or_insert_with(|| (gradient.zero_like(), gradient.zero_like()));
        *mean = mean.mul(&DECAY.0).scaled_add(&(1.0 - DECAY.0), gradient);
        *square = square.mul(&DECAY.1).scaled_add(&(1.0 - DECAY.1), &gradient.mul(gradient));
        bias = (bias.0 * DECAY.0, bias.1 * DECAY.1);
        let spread = Vector(square.map(|square| (square / (1.0 - bias.1)).sqrt()));
        mean.div(&(1.0 - bias.0)).div(&spread.add(&1e-8))
    })
}

pub(super) struct Stochastic {
    update: Update,
    rate: f64,
    rows: Vec<usize>,
    batch_size: usize,
    random: Pcg64,
    stale: usize,
}

impl Stochastic {
    pub fn new(update: Update, rate: f64, rows: usize, batches: Batches) -> Self {
        let random = Pcg64::seed_from_u64(batches.seed);
        Self { update, rate, rows: (0..rows).collect(), batch_size: batches.size, random, stale: 0 }
    }
}

impl Stepper for Stochastic {
    fn order(&self) -> Order {
        Order::Gradient
    }

    fn advance(&mut self, run: &mut Run) -> Result<Option<Halt>> {
        if self.stale >= PATIENCE {
            return Ok(Some(Halt::Idle));
        }
        let mut point = Vector::from(run.state.point.as_slice());
        let mut gradient = point.zero_like();
        self.rows.shuffle(&mut self.random);
        for batch in self.rows.chunks(self.batch_size) {
            run.function.counts.batches += 1;
            run.function.problem.batch_gradient(point.as_slice(), batch, gradient.as_mut_slice())?;
            point = point.scaled_sub(&self.rate, &(self.update)(&gradient.div(&(batch.len() as f64))));
            run.function.project(point.as_mut_slice());
            if !crate::linalg::all_finite(point.as_slice()) {
                return Err(run.fail(Cause::Diverges { rate: self.rate }));
            }
        }
        point.as_slice().clone_into(&mut run.trial.point);
        run.function.evaluate(&mut run.trial, Order::Gradient)?;
        self.stale = if run.trial.value() < run.best_value() { 0 } else { self.stale + 1 };
        if !run.trial.finite
            || (self.stale >= PATIENCE
                && run.trial.value() > run.trail.start_value + run.trail.start_value.abs())
        {
            return Err(run.fail(Cause::Diverges { rate: self.rate }));
        }
        run.accept();
        Ok(None)
    }
}
