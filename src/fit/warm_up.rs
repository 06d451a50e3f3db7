//! Getting near the optimum of a large table without taking its Hessian.

use std::ops::ControlFlow;

use super::ascent::Ascent;
use crate::error::Cause;
use crate::likelihood::{Addend, Sums, Units};
use crate::linalg::{Cholesky, add_scaled, dot};
use crate::objective::Order;
use crate::solve::{self, Iteration, Solver, Stop};
use crate::{Error, Result};

/// Each warm-up has this many times fewer rows than the next. From its optimum the next is about four
/// standard errors away, which Newton's method covers in two steps.
const THINNING: usize = 16;
/// The least rows of a warm-up, in all and for each coefficient.
const LEAST_ROWS: (usize, usize) = (1500, 40);
const MOST_ITERATIONS: usize = 60;
/// From this many columns on, XᵀWX is most of a pass.
const LEAST_COLUMNS_FOR_CHORDS: usize = 16;
const MOST_CHORDS: usize = 4;

/// Where a warm-up ended.
pub(super) struct Warm {
    pub(super) point: Vec<f64>,
    pub(super) value: f64,
    /// The sample's, at the point or a negligible step before it. Empty if the warm-up failed.
    hessian: Vec<f64>,
}

impl Warm {
    pub(super) fn cold(point: Vec<f64>) -> Self {
        Self { point, value: f64::NEG_INFINITY, hessian: Vec::new() }
    }
}

/// Keeps the last Hessian that a solver asked for.
impl Addend for Warm {
    fn add(&mut self, _: &[f64], order: Order, sums: &mut Sums) -> Result<()> {
        if order == Order::Hessian {
            self.hessian.clone_from(&sums.hessian);
        }
        Ok(())
    }
}

impl Ascent<'_, '_, '_> {
    /// Ever larger samples to warm up on. A solver that the user chose starts cold, as it is taught.
    pub(super) fn ladder(&self) -> Vec<Units> {
        if self.model.solver.is_some() || self.model.loss.is_some() {
            return Vec::new();
        }
        let at_hand = &self.problem.corpus.at_hand().units;
        let least = LEAST_ROWS.0.max(LEAST_ROWS.1 * self.problem.engine.layout.dimension);
        let sizes =
            std::iter::successors(Some(self.problem.corpus.rows() / THINNING), |rows| Some(rows / THINNING));
        let mut sizes: Vec<usize> =
            sizes.take_while(|&rows| rows >= least).map(|rows| rows.min(at_hand.rows())).collect();
        sizes.dedup();
        sizes.into_iter().rev().map(|rows| at_hand.sample(rows)).collect()
    }

    /// A gain in log-likelihood that chance would give.
    fn negligible(&self) -> f64 {
        0.5 * self.survey.tally.weight / self.survey.tally.used as f64
    }

    /// Climbs on a sample until a step gains less than chance would. That also keeps a level that is rare or
    /// separated in the sample from running away.
    pub(super) fn warm_up(&mut self, units: &Units, start: &[f64]) -> Result<Warm> {
        let (negligible, mut last) = (self.negligible(), f64::NEG_INFINITY);
        let observer = move |iteration: &Iteration| {
            let gain = iteration.value - std::mem::replace(&mut last, iteration.value);
            if gain > 0.0 && gain < negligible { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let solver = Solver::trust_region().stop(Stop::Iterations(MOST_ITERATIONS)).observe(observer);
        let (mut warm, mut problem) = (Warm::cold(start.to_vec()), self.problem.on(Some(units)));
        problem.addends.push(&mut warm);
        (warm.point, warm.value) = match solve::run(&mut problem, start, &solver) {
            Ok(solution) => (solution.point, -solution.evaluation.value),
            Err(Error::Solve(error)) => match (error.cause, error.best) {
                (Cause::Interrupted | Cause::NotIdentified { .. }, Some(best)) => (best.point, best.value),
                _ => return Ok(Warm::cold(warm.point)),
            },
            Err(other) => return Err(other),
        };
        Ok(warm)
    }

    /// Steps on the gradient of all rows and the Hessian of `sample` (the chord method), for as long as they gain
    /// what they promise and the rest is not within reach of two Newton steps. Returns the passes that it made.
    pub(super) fn approach(
        &mut self,
        sample: &Units,
        Warm { point, hessian, .. }: &mut Warm,
    ) -> Result<usize> {
        let (layout, rows) = (self.problem.engine.layout, self.problem.corpus.rows() as f64);
        let in_memory = self.problem.corpus.at_hand().units.rows() as f64 == rows;
        let plain = layout.bounds().is_none()
            && !self.model.function.signature.takes_rows()
            && layout.random.is_none();
        if !(in_memory && plain && !hessian.is_empty() && layout.dense_columns() >= LEAST_COLUMNS_FOR_CHORDS)
        {
            return Ok(0);
        }
        crate::linalg::scale(hessian, -rows / sample.rows() as f64);
        let Some(factor) = Cholesky::new(hessian, layout.dimension) else { return Ok(0) };
        // The sample's Hessian is off by about this share, and so is each step.
        let error = (layout.dimension as f64 / sample.rows() as f64).sqrt();
        let mut last: Option<(Vec<f64>, f64)> = None;
        for pass in 1..=MOST_CHORDS {
            let sums = self.problem.total(point, Order::Gradient)?;
            let mut step = sums.gradient.clone();
            factor.solve(&mut step);
            let decrement = dot(&step, &sums.gradient);
            // A level that the sample hardly has makes the Hessian far too small, and the step too long.
            let expected = 4.0 * self.negligible() * layout.dimension as f64 * rows / sample.rows() as f64;
            if let Some((earlier, _)) = last.take_if(|last| sums.value.is_nan() || sums.value < last.1) {
                *point = earlier;
                return Ok(pass);
            } else if !(sums.value.is_finite() && decrement <= expected) {
                return Ok(pass);
            }
            last = Some((point.clone(), sums.value + 0.25 * decrement));
            add_scaled(point, 1.0, &step);
            if decrement * error * error <= 1e-6 * self.negligible() * rows {
                return Ok(pass);
            }
        }
        Ok(MOST_CHORDS)
    }
}
