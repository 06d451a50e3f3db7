//! The one loop that runs every solver.

use std::time::Instant;

use super::function::{Function, State};
use super::observer::{lock, mention_debug_build};
use super::trail::Trail;
use super::{Criterion, Iteration, Solution, Solver, Stop, StopReason};
use crate::error::{BestPoint, Cause, Counts, SolveError};
use crate::linalg::norm;
use crate::objective::{Order, Problem};
use crate::{Error, Result};

/// One iteration of a solver.
pub(super) trait Stepper {
    /// The derivatives that it needs at the current point.
    fn order(&self) -> Order;

    /// Moves `run` by one iteration, or says why it does not.
    fn advance(&mut self, run: &mut Run) -> Result<Option<Halt>>;
}

/// Why a stepper makes no further move. What that means is for the verdict to say.
#[derive(Clone, Debug)]
pub(super) enum Halt {
    /// Newton's method has converged on a positive definite Hessian.
    Converged {
        reason: StopReason,
        /// Whether the Hessian was seen to hold still over a full step, which proves a minimum nearby.
        steady: bool,
        /// A direction of so little curvature that rounding may have hidden a slope along it.
        doubt: Option<Vec<f64>>,
    },
    /// A stopping rule is met.
    Rule(StopReason),
    /// Steps still succeed, but gain next to nothing.
    Idle,
    /// No step succeeds.
    Stalled,
    /// Progress has been slow, or in one direction, for long: a search further afield may help.
    Slow,
    /// The iterations or the time ran out.
    Limit(Cause),
}

pub(super) struct Run<'a> {
    pub function: Function<'a>,
    pub state: State,
    /// Scratch space for the next point; after [`Run::accept`], the previous one.
    pub trial: State,
    pub trail: Trail,
    pub solver: &'a Solver,
    /// The best point so far, kept only while the current one is worse.
    best: Option<(Vec<f64>, f64)>,
    /// Set only where something reads it: the clock costs as much as an iteration of a small problem.
    began: Option<Instant>,
    /// The limit on iterations, unless the user sets one.
    pub default_limit: usize,
    /// The iteration at which the default solver gives up on its first method.
    pub patience: usize,
    /// Set once the solver has finished and the verdict takes steps of its own: the evaluations until then,
    /// and the steps since.
    pub verifying: Option<(usize, usize)>,
    /// The steps that the verdict has taken among kinks.
    pub kink_steps: usize,
}

/// Steps that the verdict may take to confirm or reach a minimum.
const VERDICT_STEPS: usize = 5_000;

impl BestPoint {
    /// Describes a solver's `point` and minimised `value` in the user's terms.
    pub(super) fn of(problem: &dyn Problem, point: Vec<f64>, value: f64, counts: Counts) -> Self {
        let (names, coefficients) = (problem.names(), problem.coefficients(&point));
        Self { point, names, coefficients, value: problem.profile().reported(value), counts }
    }
}

impl<'a> Run<'a> {
    /// Evaluates the start.
    pub fn begin(
        mut function: Function<'a>,
        start: &[f64],
        solver: &'a Solver,
        order: Order,
    ) -> Result<Self> {
        let timed = cfg!(debug_assertions)
            || !solver.observers.is_empty()
            || solver.stops.iter().any(|stop| matches!(stop, Stop::Time(_)));
        let began = timed.then(Instant::now);
        let mut state = State::at(start);
        function.project(&mut state.point);
        let mut culprits = state.point.clone();
        if crate::linalg::all_finite(&culprits) {
            function.evaluate(&mut state, order)?;
        }
        if !state.finite {
            if state.order > Order::Value && state.evaluation.value.is_finite() {
                culprits = state.gradient().to_vec();
                culprits
                    .iter_mut()
                    .zip(state.curvatures())
                    .for_each(|(slope, curvature)| *slope += curvature);
            }
            let named = function.problem.names().into_iter().zip(culprits);
            let names = named.filter(|(_, x)| !x.is_finite()).map(|(name, _)| name).collect();
            return Err(SolveError::from(Cause::StartNotFinite { names }).into());
        }
        let (trial, trail) = (State::default(), Trail::new(&state, function.is_likelihood()));
        let (best, verifying, default_limit) = (None, None, function.counts.iterations + 10_000);
        let run = Self {
            function,
            state,
            trial,
            trail,
            solver,
            best,
            began,
            default_limit,
            patience: usize::MAX,
            verifying,
            kink_steps: 0,
        };
        run.notify()?;
        Ok(run)
    }

    /// Iterates until `stepper` halts or a stopping rule is met.
    pub fn drive(&mut self, stepper: &mut dyn Stepper) -> Result<Halt> {
        self.function.raise(&mut self.state, stepper.order())?;
        if !self.state.finite {
            return Ok(Halt::Stalled);
        }
        loop {
            if let Some(halt) = self.rule_met() {
                return Ok(halt);
            }
            if let Some(halt) = stepper.advance(self)? {
                return Ok(halt);
            }
            self.count_iteration()?;
            let marching = self.trail.streak % 32 == 31
                && (stepper.order() == Order::Hessian || self.verifying.is_some());
            if marching || self.function.counts.iterations >= self.patience {
                return Ok(Halt::Slow);
            }
        }
    }

    fn count_iteration(&mut self) -> Result<()> {
        self.began.filter(|_| cfg!(debug_assertions)).into_iter().for_each(mention_debug_build);
        match &mut self.verifying {
            Some((_, steps)) => *steps += 1,
            None => {
                self.function.counts.iterations += 1;
                self.notify()?;
            }
        }
        Ok(())
    }

    /// Moves to the trial point.
    #[inline]
    pub fn accept(&mut self) {
        self.trail.record(&self.state, &self.trial);
        let best = self.best_value();
        if self.trial.value() <= best + 100.0 * self.state.noise {
            self.best = None;
        } else if self.best.is_none() {
            self.best = Some((self.state.point.clone(), best));
        }
        std::mem::swap(&mut self.state, &mut self.trial);
    }

    #[inline]
    pub fn best_value(&self) -> f64 {
        self.best.as_ref().map_or(self.state.evaluation.value, |(_, value)| *value)
    }

    /// Hands over from the solver to the verdict, whose steps are not iterations.
    pub fn start_verifying(&mut self) {
        self.verifying.get_or_insert((self.function.counts.evaluations(), 0));
    }

    /// Whether the user's tolerances replace the solver's own.
    pub fn has_tolerance(&self) -> bool {
        let tolerance = |stop: &Stop| matches!(stop, Stop::GradientNorm(_) | Stop::StepNorm(_));
        self.verifying.is_none() && self.solver.stops.iter().any(tolerance)
    }

    pub fn gradient_norm(&self) -> f64 {
        match self.function.bounds {
            Some(_) => norm(&self.function.projected_gradient(&self.state)),
            None => norm(self.state.gradient()),
        }
    }

    pub fn step_norm(&self) -> f64 {
        self.trail.step.iter().map(|step| step.abs()).sum()
    }

    fn elapsed(&self) -> std::time::Duration {
        self.began.map(|began| began.elapsed()).unwrap_or_default()
    }

    fn rule_met(&self) -> Option<Halt> {
        let iterations = self.function.counts.iterations;
        let (mut allowed, mut late) = (None::<usize>, None);
        for &stop in &self.solver.stops {
            let (criterion, value, threshold) = match stop {
                Stop::Time(limit) => {
                    late = late.or((self.elapsed() >= limit).then_some(Cause::TimeLimit { limit }));
                    continue;
                }
                _ if self.verifying.is_some() => continue,
                Stop::Iterations(limit) => {
                    allowed = Some(allowed.map_or(limit, |other| other.min(limit)));
                    continue;
                }
                Stop::StepNorm(_) if self.step_norm() == 0.0 => continue,
                Stop::StepNorm(threshold) => (Criterion::StepNorm, self.step_norm(), threshold),
                Stop::GradientNorm(threshold) => (Criterion::GradientNorm, self.gradient_norm(), threshold),
            };
            if value <= threshold {
                return Some(Halt::Rule(StopReason { criterion, value, threshold }));
            }
        }
        let (done, limit) = match self.verifying {
            Some((_, steps)) => (steps, VERDICT_STEPS),
            None => (iterations, allowed.unwrap_or(self.default_limit)),
        };
        late.or_else(|| (done >= limit).then_some(Cause::IterationLimit { limit })).map(Halt::Limit)
    }

    #[inline]
    fn notify(&self) -> Result<()> {
        if self.solver.observers.is_empty() {
            return Ok(());
        }
        let iteration = Iteration {
            point: self.function.problem.coefficients(&self.state.point),
            value: self.function.profile.reported(self.state.value()),
            gradient_norm: self.gradient_norm(),
            step_norm: self.step_norm(),
            counts: self.function.counts,
            elapsed: self.elapsed(),
        };
        let stops =
            self.solver.observers.iter().filter(|observer| lock(observer).observe(&iteration).is_break());
        if stops.count() > 0 { Err(self.fail(Cause::Interrupted)) } else { Ok(()) }
    }

    fn counts(&self) -> Counts {
        let mut counts = self.function.counts;
        counts.verification = self.verifying.map_or(0, |(before, _)| counts.evaluations() - before);
        counts
    }

    /// The error for `cause`, with the best point.
    pub fn fail(&self, cause: Cause) -> Error {
        let point = self.best.as_ref().map_or(&self.state.point, |(point, _)| point).clone();
        let best = BestPoint::of(self.function.problem, point, self.best_value(), self.counts());
        SolveError { best: Some(best), ..cause.into() }.into()
    }

    /// The solution at the current point, which the verdict has accepted.
    pub fn succeed(mut self, stop: StopReason, kink: bool) -> Result<Solution> {
        let order = if self.function.is_likelihood() { Order::Hessian } else { Order::Gradient };
        self.function.raise(&mut self.state, order)?;
        if self.state.order < Order::Hessian {
            self.state.evaluation.hessian.clear();
        }
        let touches = |&j: &usize| <[f64; 2]>::from(self.function.limits(j)).contains(&self.state.point[j]);
        let bounded = self.function.bounds.as_ref().map_or(0, |bounds| bounds.lower.len());
        let on_bound: Vec<usize> = (0..bounded).filter(touches).collect();
        let covariance = if kink { None } else { self.function.covariance(&self.state, &on_bound) };
        let counts = self.counts();
        let State { point, evaluation, .. } = self.state;
        Ok(Solution { point, evaluation, stop, counts, on_bound, kink, covariance })
    }
}
