//! Many starts, for functions with several minima.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Cause, Solution, SolveError, Solver, invalid};
use crate::objective::Problem;
use crate::{Error, Result};

/// Two optima are the same if no variable differs by more than this share of the region's width.
const SAME: f64 = 1e-5;

/// Runs a solver from the given start and from others spread over a box by a seeded Latin hypercube.
#[derive(Clone, Debug)]
pub struct MultiStart {
    starts: usize,
    seed: u64,
    region: Option<Vec<(f64, f64)>>,
}

/// What a [`MultiStart`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optima {
    /// The distinct optima, best first. Never empty.
    pub distinct: Vec<LocalOptimum>,
    /// The runs that ended without an optimum. One that ran away may have passed the best optimum's value.
    pub failures: Vec<SolveError>,
}

/// One of the distinct optima.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocalOptimum {
    /// The first run that reached it.
    pub solution: Solution,
    /// How many starts led to it.
    pub starts: usize,
}

impl MultiStart {
    /// This many starts in all.
    pub fn new(starts: usize) -> Self {
        Self { starts, seed: 0, region: None }
    }

    /// Seeds the starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The interval from which to draw each variable. By default it is the variable's bounds where both are
    /// finite, and otherwise reaches 2·max(1, |start|) to either side.
    pub fn region(self, intervals: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { region: Some(intervals.into_iter().collect()), ..self }
    }

    /// Minimises `problem` from every start. If no run succeeds, the error is that of `start`.
    pub fn run(&self, problem: &mut dyn Problem, start: &[f64], solver: &Solver) -> Result<Optima> {
        super::settings::check(problem, start, solver)?;
        let region = self.region.clone().unwrap_or_else(|| default_region(problem, start));
        if region.len() != start.len()
            || region.iter().any(|(low, high)| !(low <= high && (high - low).is_finite()))
        {
            return Err(invalid("a multi-start region needs a finite interval for each variable".into()));
        }
        if !(1..=1_000_000).contains(&self.starts) {
            return Err(invalid(format!("a multi-start needs 1 to 1000000 starts, not {}", self.starts)));
        }
        let (mut random, draws) = (Pcg64::seed_from_u64(self.seed), self.starts - 1);
        let mut strata = vec![(0..draws as u32).collect::<Vec<_>>(); start.len()];
        strata.iter_mut().for_each(|order| order.shuffle(&mut random));
        let drawn = (0..draws).map(|draw| {
            let mut place =
                |order: &Vec<u32>| (f64::from(order[draw]) + random.random::<f64>()) / draws as f64;
            region.iter().zip(&strata).map(|((low, high), order)| low + (high - low) * place(order)).collect()
        });
        let mut optima = Optima { distinct: Vec::new(), failures: Vec::new() };
        for start in std::iter::once(start.to_vec()).chain(drawn) {
            match super::run(problem, &start, solver) {
                Ok(solution) => optima.add(solution, &region),
                Err(Error::Solve(error)) if error.cause != Cause::Interrupted => optima.failures.push(*error),
                Err(error) => return Err(error),
            }
        }
        if optima.distinct.is_empty() {
            return Err(optima.failures.swap_remove(0).into());
        }
        optima.distinct.sort_by(|a, b| a.solution.evaluation.value.total_cmp(&b.solution.evaluation.value));
        Ok(optima)
    }
}

impl Optima {
    /// The optimum with the best value.
    pub fn best(&self) -> &Solution {
        &self.distinct[0].solution
    }

    fn add(&mut self, solution: Solution, region: &[(f64, f64)]) {
        let same = |known: &&mut LocalOptimum| {
            let mut pairs = known.solution.point.iter().zip(&solution.point).zip(region);
            pairs.all(|((a, b), (low, high))| (a - b).abs() <= SAME * (high - low) + 1e-9 * a.abs())
        };
        match self.distinct.iter_mut().find(same) {
            Some(known) => known.starts += 1,
            None => self.distinct.push(LocalOptimum { solution, starts: 1 }),
        }
    }
}

fn default_region(problem: &dyn Problem, start: &[f64]) -> Vec<(f64, f64)> {
    let bounds = problem.bounds();
    let interval = |(j, &x): (usize, &f64)| {
        let open = (f64::NEG_INFINITY, f64::INFINITY);
        let (lower, upper) = bounds.as_ref().map_or(open, |bounds| (bounds.lower[j], bounds.upper[j]));
        let x = x.clamp(lower, upper);
        let reach = if (upper - lower).is_finite() { upper - lower } else { 2.0 * x.abs().max(1.0) };
        ((x - reach).max(lower), (x + reach).min(upper))
    };
    start.iter().enumerate().map(interval).collect()
}
