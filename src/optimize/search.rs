//! From a start on the natural scale, through a solver on free variables, and back.

use std::borrow::{Borrow, Cow};

use nalgebra::DMatrix;

use super::objective::Setup;
use super::{Objective, Optimum};
use crate::objective::{Automatic, Callable, Function, Linked, Residuals, Scalar, summary};
use crate::parameters::{Constraint, Links, Point};
use crate::solve::{self, Cause, Solution, Solver};
use crate::{Error, Result};

/// `Ok` is always a verified optimum. An [`Error::Solve`] names the cause and keeps the best point reached.
impl<F: Function> Objective<'_, F> {
    /// A local minimum, by the solver that suits the problem.
    pub fn minimize(&self, start: &(impl Point<F::Point> + ?Sized)) -> Result<Optimum<F::Point>> {
        self.minimize_with(start, Solver::default())
    }

    /// A local minimum, by the given solver.
    pub fn minimize_with(
        &self,
        start: &(impl Point<F::Point> + ?Sized),
        solver: impl Borrow<Solver>,
    ) -> Result<Optimum<F::Point>> {
        self.at(start, |setup, shape| Ok(setup.optimize(Goal::Minimum, solver.borrow())?.shaped(shape)))
    }
}

impl<F: Function<Output = Scalar>> Objective<'_, F> {
    /// A local maximum, by the solver that suits the problem.
    pub fn maximize(&self, start: &(impl Point<F::Point> + ?Sized)) -> Result<Optimum<F::Point>> {
        self.maximize_with(start, Solver::default())
    }

    /// A local maximum, by the given solver.
    pub fn maximize_with(
        &self,
        start: &(impl Point<F::Point> + ?Sized),
        solver: impl Borrow<Solver>,
    ) -> Result<Optimum<F::Point>> {
        self.at(start, |setup, shape| Ok(setup.optimize(Goal::Maximum, solver.borrow())?.shaped(shape)))
    }
}

impl<F: Function<Output = Residuals>> Objective<'_, F> {
    /// A point at which every residual is 0, by a safeguarded Newton method.
    pub fn find_root(&self, start: &(impl Point<F::Point> + ?Sized)) -> Result<Optimum<F::Point>> {
        self.find_root_with(start, Solver::default())
    }

    /// A point at which every residual is 0, by the given solver, such as [`Solver::newton_raphson`].
    pub fn find_root_with(
        &self,
        start: &(impl Point<F::Point> + ?Sized),
        solver: impl Borrow<Solver>,
    ) -> Result<Optimum<F::Point>> {
        self.at(start, |setup, shape| Ok(setup.find_root(solver.borrow())?.shaped(shape)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Minimum,
    Maximum,
}

/// An objective as a solver sees it.
pub(super) struct Search<'a> {
    pub problem: Automatic<'a>,
    pub start: Vec<f64>,
    setup: &'a Setup<'a>,
    pub links: &'a Links,
    goal: Goal,
    /// The size of the value at the start.
    scale: f64,
}

impl Setup<'_> {
    pub fn optimize(&self, goal: Goal, solver: &Solver) -> Result<Optimum<Vec<f64>>> {
        self.search(goal, |search| {
            let outcome = solve::run(&mut search.problem, &search.start, &self.with_loss(solver));
            search.conclude(outcome)
        })
    }

    fn find_root(&self, solver: &Solver) -> Result<Optimum<Vec<f64>>> {
        self.search(Goal::Minimum, |search| {
            let outcome = solve::root(&mut search.problem, &search.start, solver);
            search.conclude(outcome)
        })
    }

    pub fn with_loss<'s>(&self, solver: &'s Solver) -> Cow<'s, Solver> {
        self.settings.loss.map_or(Cow::Borrowed(solver), |loss| Cow::Owned(solver.clone().loss(loss)))
    }

    pub fn search<T>(&self, goal: Goal, task: impl FnOnce(&mut Search<'_>) -> Result<T>) -> Result<T> {
        let (links, start) = Links::new(self.layout, self.point, &self.settings.restrictions)?;
        let linked = Linked { function: self.function, links: &links };
        let function: &dyn Callable = if links.is_identity() { self.function } else { &linked };
        let residuals = (!self.is_scalar).then(|| function.values(&start).len());
        let scale = summary(function, &start).abs();
        let problem = Automatic::new(function, self.layout, &links, residuals, goal == Goal::Maximum);
        task(&mut Search { problem, start, setup: self, links: &links, goal, scale })
    }
}

impl Search<'_> {
    /// The outcome in the user's terms.
    pub fn conclude(&mut self, outcome: Result<Solution>) -> Result<Optimum<Vec<f64>>> {
        let solution = outcome.map_err(|error| self.explain(error))?;
        self.problem.check_purity(&solution.point, self.scale)?;
        Ok(self.optimum(solution))
    }

    /// An impure function is the cause of whatever else went wrong.
    pub fn explain(&mut self, error: Error) -> Error {
        let Error::Solve(mut failure) = error else { return error };
        self.name_links(&mut failure.cause);
        let purity = failure.best.as_ref().map(|best| self.problem.check_purity(&best.point, self.scale));
        purity.and_then(Result::err).unwrap_or(Error::Solve(failure))
    }

    fn optimum(&self, solution: Solution) -> Optimum<Vec<f64>> {
        let layout = self.setup.layout;
        let elementwise =
            self.links.elementwise().take(if solution.on_bound.is_empty() { 0 } else { usize::MAX });
        let on_bound = elementwise.filter(|(.., variable)| solution.on_bound.binary_search(variable).is_ok());
        let on_bound: Vec<usize> = on_bound.map(|(_, place, _)| place).collect();
        let value = solution.evaluation.value;
        Optimum {
            point: self.links.natural(&solution.point),
            value: if self.goal == Goal::Maximum { -value } else { value },
            stop: solution.stop,
            counts: solution.counts,
            kink: solution.kink,
            covariance: solution
                .covariance
                .map(|free| self.natural_covariance(&solution.point, free, &on_bound)),
            on_bound: on_bound.into_iter().map(|place| layout.name_at(place)).collect(),
            layout: layout.clone(),
        }
    }

    /// The delta method, JΣJᵀ with the Jacobian J of the links.
    fn natural_covariance(&self, point: &[f64], free: Vec<f64>, on_bound: &[usize]) -> DMatrix<f64> {
        let free = DMatrix::from_vec(point.len(), point.len(), free);
        if self.links.is_identity() {
            return free;
        }
        let carry = |matrix: DMatrix<f64>| {
            let columns =
                matrix.column_iter().flat_map(|column| self.links.tangent(point, column.as_slice()));
            DMatrix::from_vec(self.links.natural_len(), matrix.ncols(), columns.collect())
        };
        let mut natural =
            carry(carry(free.map(|entry| if entry.is_nan() { 0.0 } else { entry })).transpose());
        for &place in on_bound {
            natural.fill_row(place, f64::NAN);
            natural.fill_column(place, f64::NAN);
        }
        natural
    }

    /// A variable behind a link stays in its range: it is the link that runs to infinity.
    fn name_links(&self, cause: &mut Cause) {
        let Cause::Unbounded { coefficients } = cause else { return };
        let layout = self.setup.layout;
        let linked: rustc_hash::FxHashMap<String, Constraint> = (0..layout.len())
            .map(|place| (layout.name_at(place), layout.field_at(place).constraint))
            .collect();
        for runaway in coefficients {
            let link = match linked.get(&runaway.name) {
                Some(Constraint::Positive | Constraint::Simplex) if runaway.limit < 0.0 => "ln",
                Some(Constraint::Unit | Constraint::Between(..) | Constraint::Simplex) => "logit",
                _ => continue,
            };
            runaway.name = format!("{link}({})", runaway.name);
        }
    }
}
