//! Several solvers on the same problems.

use std::fmt;
use std::time::{Duration, Instant};

use comfy_table::{CellAlignment, Table, presets};

use super::Objective;
use super::optimum::digits;
use super::search::Goal;
use crate::objective::{Function, Problem, Scalar};
use crate::parameters::Point;
use crate::plot::{Axis, Chart, Mark, Plot};
use crate::solve::{self, Cause, Counts, Solver, StopReason};
use crate::{Error, Result};

/// Runs named solvers on each problem that it is given. `Display` gives a table of the trials.
///
/// A solver that fails is a row of the table. A start or a function that cannot be used is an error.
///
/// ```
/// use hessia::optimize::{Comparison, Cost};
/// use hessia::prelude::*;
///
/// #[objective]
/// fn valley<D: Real>(x: &[D], steepness: f64) -> D {
///     (1.0 - x[0]).powi(2) + steepness * (x[1] - x[0] * x[0]).powi(2)
/// }
///
/// let mut comparison = Comparison::new([("Newton", Solver::trust_region()), ("BFGS", Solver::bfgs())]);
/// comparison.minimize("gentle", &valley::with(1.0), &[-1.2, 1.0])?;
/// comparison.minimize("steep", &valley::with(100.0), &[-1.2, 1.0])?;
/// println!("{comparison}");
/// assert!(comparison.plot_profile(Cost::Evaluations).svg().contains("BFGS"));
/// # Ok::<(), hessia::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    solvers: Vec<(String, Solver)>,
    /// For each problem, one for each solver.
    trials: Vec<Trial>,
}

/// One run of one solver on one problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The name of the problem.
    pub problem: String,
    /// The name of the solver.
    pub solver: String,
    /// The test that ended a run at a verified optimum, or why there is none.
    pub outcome: Result<StopReason, Cause>,
    /// The best value reached, or NaN if the run never began.
    pub value: f64,
    /// By how much that falls short of the best value of any solver on this problem.
    pub shortfall: f64,
    /// The work done.
    pub counts: Counts,
    /// The time taken.
    pub time: Duration,
}

/// What a performance profile compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cost {
    /// Passes over the function, whatever derivatives they give.
    Evaluations,
    /// Iterations of the solver.
    Iterations,
    /// Time.
    Time,
}

type Finished = (StopReason, f64, Counts);

impl Comparison {
    /// A comparison of these solvers, on no problem yet.
    pub fn new(solvers: impl IntoIterator<Item = (impl Into<String>, Solver)>) -> Self {
        Self {
            solvers: solvers.into_iter().map(|(name, solver)| (name.into(), solver)).collect(),
            trials: Vec::new(),
        }
    }

    /// Has every solver minimise `objective`.
    pub fn minimize<F: Function>(
        &mut self,
        name: &str,
        objective: &Objective<'_, F>,
        start: &(impl Point<F::Point> + ?Sized),
    ) -> Result<&mut Self> {
        self.optimize(name, objective, start, Goal::Minimum)
    }

    /// Has every solver maximise `objective`.
    pub fn maximize<F: Function<Output = Scalar>>(
        &mut self,
        name: &str,
        objective: &Objective<'_, F>,
        start: &(impl Point<F::Point> + ?Sized),
    ) -> Result<&mut Self> {
        self.optimize(name, objective, start, Goal::Maximum)
    }

    /// Has every solver minimise a problem with derivatives of its own.
    pub fn solve(&mut self, name: &str, problem: &mut dyn Problem, start: &[f64]) -> Result<&mut Self> {
        let profile = problem.profile();
        self.run(name, if profile.negated { Goal::Maximum } else { Goal::Minimum }, &mut |solver| {
            let solution = solve::run(problem, start, solver)?;
            Ok((solution.stop, profile.reported(solution.evaluation.value), solution.counts))
        })
    }

    fn optimize<F: Function>(
        &mut self,
        name: &str,
        objective: &Objective<'_, F>,
        start: &(impl Point<F::Point> + ?Sized),
        goal: Goal,
    ) -> Result<&mut Self> {
        self.run(name, goal, &mut |solver| {
            let optimum = objective.at(start, |setup, _| setup.optimize(goal, solver))?;
            Ok((optimum.stop, optimum.value, optimum.counts))
        })
    }

    fn run(
        &mut self,
        name: &str,
        goal: Goal,
        run: &mut dyn FnMut(&Solver) -> Result<Finished>,
    ) -> Result<&mut Self> {
        let mut trials = Vec::new();
        for (solver_name, solver) in &self.solvers {
            let began = Instant::now();
            let (outcome, value, counts) = match run(solver) {
                Ok((stop, value, counts)) => (Ok(stop), value, counts),
                Err(Error::Solve(failure)) => match failure.best {
                    Some(best) => (Err(failure.cause), best.value, best.counts),
                    None => (Err(failure.cause), f64::NAN, Counts::default()),
                },
                Err(error) => return Err(error),
            };
            let (time, problem, solver) = (began.elapsed(), name.to_owned(), solver_name.clone());
            trials.push(Trial { problem, solver, outcome, value, shortfall: 0.0, counts, time });
        }
        let better = if goal == Goal::Maximum { f64::max } else { f64::min };
        let best = trials.iter().map(|trial| trial.value).fold(f64::NAN, better);
        self.trials
            .extend(trials.into_iter().map(|trial| Trial { shortfall: (trial.value - best).abs(), ..trial }));
        Ok(self)
    }

    /// Every run so far, problem by problem.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// For each solver, the share of the problems that it solves within a given multiple of the least cost of any
    /// solver (Dolan and Moré 2002). A problem is solved when a run ends at a verified optimum.
    pub fn plot_profile(&self, cost: Cost) -> Plot {
        let (noun, measure): (_, fn(&Trial) -> f64) = match cost {
            Cost::Evaluations => ("evaluations", |trial| trial.counts.evaluations().max(1) as f64),
            Cost::Iterations => ("iterations", |trial| trial.counts.iterations.max(1) as f64),
            Cost::Time => ("time", |trial| trial.time.as_nanos().max(1) as f64),
        };
        let mut ratios = vec![Vec::new(); self.solvers.len()];
        let problems = self.trials.chunks(self.solvers.len().max(1));
        let share = 1.0 / problems.len() as f64;
        for trials in problems {
            let solved = || trials.iter().enumerate().filter(|(_, trial)| trial.outcome.is_ok());
            let least = solved().map(|(_, trial)| measure(trial)).fold(f64::INFINITY, f64::min);
            solved().for_each(|(solver, trial)| ratios[solver].push(measure(trial) / least));
        }
        let widest = 1.2 * ratios.concat().into_iter().fold(1.5, f64::max);

        let x = Axis::logarithmic(format!("{noun}, as a multiple of the least")).limits(1.0, widest);
        let mut chart = Chart::new(
            "Performance profile",
            x,
            Axis::linear("share of problems solved").limits(-0.02, 1.02),
        );
        for ((name, _), mut ratios) in self.solvers.iter().zip(ratios) {
            ratios.sort_by(f64::total_cmp);
            let mut stairs = vec![(1.0, 0.0)];
            for (before, &ratio) in ratios.iter().enumerate() {
                stairs.extend([before, before + 1].map(|solved| (ratio, solved as f64 * share)));
            }
            stairs.push((widest, ratios.len() as f64 * share));
            chart.add(name, Mark::Line(stairs));
        }
        chart.plot()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new();
        let heading =
            ["problem", "solver", "iterations", "evaluations", "time", "value", "shortfall", "stop"];
        table.load_style(presets::NOTHING).set_header(heading);
        for trial in &self.trials {
            let stop = match &trial.outcome {
                Ok(stop) => stop.to_string(),
                // The remedy follows the semicolon.
                Err(cause) => format!("failed: {}", cause.to_string().split(';').next().unwrap_or_default()),
            };
            table.add_row([
                trial.problem.clone(),
                trial.solver.clone(),
                trial.counts.iterations.to_string(),
                trial.counts.evaluations().to_string(),
                format!("{:.1?}", trial.time),
                digits(trial.value),
                format!("{:.1e}", trial.shortfall),
                stop,
            ]);
        }
        table
            .column_iter_mut()
            .skip(2)
            .take(5)
            .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        formatter.write_str(&table.trim_fmt())
    }
}
