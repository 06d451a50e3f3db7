//! Searching from many starts.

use super::objective::Setup;
use super::search::Goal;
use super::{Objective, Optimum};
use crate::Result;
use crate::error::ObjectiveError;
use crate::objective::{Function, Scalar};
use crate::parameters::{Coordinates, Point};
use crate::solve::{MultiStart, SolveError, Solver};

/// A search from a given start and from others around it, made by [`Objective::multi_start`].
#[must_use]
pub struct Starts<'o, 'a, F: Function> {
    objective: &'o Objective<'a, F>,
    plan: Plan,
}

struct Plan {
    starts: MultiStart,
    region: Option<(Vec<f64>, Vec<f64>)>,
    solver: Solver,
}

/// The distinct optima that a search from many starts has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optima<P> {
    /// Each optimum and how many starts led to it, the best first. Never empty.
    pub distinct: Vec<(Optimum<P>, usize)>,
    /// The runs that ended without an optimum. One that ran away may have passed the value of the best.
    pub failures: Vec<SolveError>,
}

impl<P> Optima<P> {
    /// The optimum with the best value.
    pub fn best(&self) -> &Optimum<P> {
        &self.distinct[0].0
    }
}

impl<'a, F: Function> Objective<'a, F> {
    /// Prepares a search from `count` starts, for a function with several local optima.
    pub fn multi_start(&self, count: usize) -> Starts<'_, 'a, F> {
        Starts {
            objective: self,
            plan: Plan { starts: MultiStart::new(count), region: None, solver: Solver::default() },
        }
    }
}

impl<F: Function> Starts<'_, '_, F> {
    /// Seeds the starts. The same seed gives the same result.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.starts = self.plan.starts.seed(seed);
        self
    }

    /// Draws the starts between `lower` and `upper`, on the natural scale; a run may leave that box. By default they
    /// come from a variable's bounds, or from around the given start. Those of an ordered vector, a simplex or a
    /// matrix always come from around the start.
    pub fn region(
        mut self,
        lower: &(impl Coordinates + ?Sized),
        upper: &(impl Coordinates + ?Sized),
    ) -> Self {
        self.plan.region = Some((lower.coordinates().into(), upper.coordinates().into()));
        self
    }

    /// Sets the solver of every run.
    pub fn solver(mut self, solver: Solver) -> Self {
        self.plan.solver = solver;
        self
    }

    /// The local minima. If no run finds one, the error is that of `start`.
    pub fn minimize(&self, start: &(impl Point<F::Point> + ?Sized)) -> Result<Optima<F::Point>> {
        self.optimize(start, Goal::Minimum)
    }

    fn optimize(&self, start: &(impl Point<F::Point> + ?Sized), goal: Goal) -> Result<Optima<F::Point>> {
        self.objective.at(start, |setup, shape| {
            let Optima { distinct, failures } = self.plan.run(setup, goal)?;
            let distinct =
                distinct.into_iter().map(|(optimum, starts)| (optimum.shaped(shape), starts)).collect();
            Ok(Optima { distinct, failures })
        })
    }
}

impl<F: Function<Output = Scalar>> Starts<'_, '_, F> {
    /// The local maxima. If no run finds one, the error is that of `start`.
    pub fn maximize(&self, start: &(impl Point<F::Point> + ?Sized)) -> Result<Optima<F::Point>> {
        self.optimize(start, Goal::Maximum)
    }
}

impl Plan {
    fn run(&self, setup: &Setup<'_>, goal: Goal) -> Result<Optima<Vec<f64>>> {
        setup.search(goal, |search| {
            let mut starts = self.starts.clone();
            if let Some((lower, upper)) = &self.region {
                for limits in [lower, upper] {
                    ObjectiveError::check_length("region", limits.len(), setup.point.len())?;
                }
                starts = starts.region(search.links.region(&search.start, lower, upper));
            }
            let found = starts.run(&mut search.problem, &search.start, &setup.with_loss(&self.solver));
            let found = found.map_err(|error| search.explain(error))?;
            let conclude =
                |local: crate::solve::LocalOptimum| Ok((search.conclude(Ok(local.solution))?, local.starts));
            Ok(Optima {
                distinct: found.distinct.into_iter().map(conclude).collect::<Result<_>>()?,
                failures: found.failures,
            })
        })
    }
}
