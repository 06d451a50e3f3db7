//! From starting values to a verified optimum.

use super::model::Model;
use super::search::Search;
use super::start::{Sample, Start};
use super::warm_up::Warm;
use crate::error::{Cause, ModelError};
use crate::likelihood::{CoefficientMap, Content, Engine, LikelihoodProblem, ResidualProblem, Survey, Units};
use crate::objective::Order;
use crate::solve::{self, Solution};
use crate::{Error, Result};

/// The rows that starting values are searched on.
const SEARCH_ROWS: usize = 256;
/// The rows that a family's own starts are computed from.
const FAMILY_ROWS: usize = 4096;

pub(super) struct Ascent<'m, 'a, 'l> {
    pub(super) model: &'m Model,
    pub(super) survey: &'m Survey,
    pub(super) problem: LikelihoodProblem<'a, 'l>,
}

/// The points to start from. A family's or a mixture's are rivals, which are all tried. Others are reserves,
/// which are tried in turn until one succeeds.
pub(super) struct Starts {
    pub(super) points: Vec<Vec<f64>>,
    rivals: bool,
    /// Whether they need no warm-up.
    warm: bool,
}

impl Starts {
    pub(super) fn at(point: Vec<f64>) -> Self {
        Self { points: vec![point], rivals: false, warm: true }
    }
}

impl Ascent<'_, '_, '_> {
    /// Starts with a finite log-likelihood on `sample`, or on all rows, if any such start is found.
    pub(super) fn starts(&mut self, on_sample: bool) -> Result<Starts> {
        let (shard, layout) = (self.problem.corpus.at_hand(), self.problem.engine.layout);
        let sample = shard.units.sample(SEARCH_ROWS);
        let numeric = self.model.function.signature.data().enumerate().filter(|&(index, own)| {
            matches!(own.content, Content::Number(_)) && !self.survey.extents[index].is_binary()
        });
        let response_in = |units: &Units| {
            let mut responses = numeric.clone().map(|(index, _)| {
                (Sample::new(shard.values(index, units)), Some(self.survey.extents[index]))
            });
            responses
                .find(|response| !response.0.values().is_empty())
                .unwrap_or((Sample::new(Vec::new()), None))
        };
        let (response, extent) = response_in(&sample);
        let mut rivals = self
            .model
            .family_starts
            .map_or(Vec::new(), |starts| starts(&response_in(&shard.units.sample(FAMILY_ROWS)).0));
        // What a family computes from degenerate data, such as a standard deviation of 0, is left to the search.
        rivals.retain(|start| start.0.iter().all(|(name, value)| layout.linked(name, *value).is_ok()));
        let mut problem = self.problem.on(on_sample.then_some(&sample));
        let mut points = Vec::new();
        for start in rivals.iter().chain(rivals.is_empty().then_some(&Start::new())) {
            let search = Search::new(&problem, &sample, (&response, extent), [start, &self.model.start])?;
            let wide = || response_in(&shard.units.sample(FAMILY_ROWS)).0;
            let components = if rivals.is_empty() && on_sample {
                search.component_starts(&mut problem, wide)?
            } else {
                Vec::new()
            };
            if !components.is_empty() {
                return Ok(Starts { points: components, rivals: true, warm: false });
            }
            let found = match search.plain().filter(|_| on_sample) {
                Some(point) => vec![point],
                None => search.run(&mut problem)?,
            };
            for point in found.into_iter().take(if rivals.len() > 1 { 1 } else { usize::MAX }) {
                if !points.contains(&point) {
                    points.push(point);
                }
            }
        }
        Ok(Starts { points, rivals: rivals.len() > 1, warm: false })
    }

    /// The best verified optimum from `starts`, or why the most promising of them has none.
    pub(super) fn climb(&mut self, starts: &Starts) -> Result<Solution> {
        let outcome = match self.climb_each(starts) {
            Err(error) if is_bad_start(&error) => {
                self.starts(false).and_then(|repaired| self.climb_each(&repaired))
            }
            outcome => outcome,
        };
        match outcome {
            Err(error) if is_bad_start(&error) => {
                let repaired = self.starts(false)?;
                let failed = self.problem.total(&repaired.points[0], Order::Hessian)?.failed_row;
                Err(failed.map_or(error, |location| ModelError::NoFiniteStart { location }.into()))
            }
            outcome => self.relabel(outcome?),
        }
    }

    fn climb_each(&mut self, starts: &Starts) -> Result<Solution> {
        let ladder = if starts.warm { Vec::new() } else { self.ladder() };
        let (first, rungs) = ladder.split_at(usize::from(starts.rivals).min(ladder.len()));
        let mut order = Vec::new();
        for start in &starts.points {
            order.push((
                start,
                first.first().map_or(Ok(Warm::cold(start.clone())), |first| self.warm_up(first, start))?,
            ));
        }
        order.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        let (mut best, mut failure): (Option<Solution>, Option<Error>) = (None, None);
        for (start, warm) in order {
            let mut warm = rungs.iter().try_fold(warm, |warm, units| self.warm_up(units, &warm.point))?;
            let chords = ladder.last().map_or(Ok(0), |sample| self.approach(sample, &mut warm))?;
            let counted = |mut solution: Solution| {
                solution.counts.gradients += chords;
                solution
            };
            match self.solve_from(&warm.point, start).map(counted) {
                // A reserve's optimum below where the first start was still rising is not the maximum.
                Ok(solution)
                    if !starts.rivals && failure.as_ref().is_some_and(|error| beats(error, &solution)) => {}
                Ok(solution) => {
                    best = Some(best.filter(|best| !improves(&solution, best)).unwrap_or(solution))
                }
                Err(Error::Solve(error)) if is_final(&error.cause) => return Err(Error::Solve(error)),
                Err(error @ Error::Solve(_)) => {
                    failure = failure.filter(|first| !is_bad_start(first)).or(Some(error))
                }
                Err(other) => return Err(other),
            }
            // Many rows tell rivals apart in the warm-up already.
            if best.is_some() && !(starts.rivals && ladder.is_empty())
                || self.model.solver.is_some() && !starts.rivals
            {
                break;
            }
        }
        best.ok_or_else(|| failure.expect("there is at least one start"))
    }

    /// A warm start may leave some row outside the support. It then retreats towards the cold one.
    fn solve_from(&mut self, warm: &[f64], cold: &[f64]) -> Result<Solution> {
        for retreat in [0.0, 0.1, 0.5].into_iter().filter(|_| warm != cold) {
            let start: Vec<f64> =
                warm.iter().zip(cold).map(|(warm, cold)| warm + retreat * (cold - warm)).collect();
            match self.solve(&start) {
                Err(error) if is_bad_start(&error) => {}
                outcome => return outcome,
            }
        }
        self.solve(cold)
    }

    pub(super) fn solve(&mut self, start: &[f64]) -> Result<Solution> {
        let solver = self.model.solver.clone().unwrap_or_default();
        let Some(loss) = self.model.loss else { return solve::run(&mut self.problem, start, &solver) };
        let shard = self.problem.corpus.whole("least squares")?;
        let engine = &mut Engine::new(
            self.model.function,
            self.problem.engine.layout,
            &self.survey.extents,
            shard.units.rows(),
        );
        let units = self.problem.sample.unwrap_or(&shard.units);
        solve::run(&mut ResidualProblem { engine, shard, units }, start, &solver.loss(loss))
    }

    /// Lets the family choose among optima that differ only in their labels, where all parameters are constants.
    fn relabel(&mut self, solution: Solution) -> Result<Solution> {
        let layout = self.problem.engine.layout;
        let constant = |predictor| layout.is_uniform(predictor) && !layout.has_fixed(predictor);
        let Some(relabel) = self.model.relabel.filter(|_| (0..layout.predictors.len()).all(constant)) else {
            return Ok(solution);
        };
        let (linked, mut natural) = (CoefficientMap::new(layout).values(&solution.point), Start::new());
        for (parameter, own) in layout.parameters.iter().enumerate() {
            for (entry, name) in own.entries.iter().enumerate() {
                if let Some((predictor, link)) = layout.own_predictor(parameter, entry) {
                    natural = natural.with(name, crate::inference::unlink(link, linked[predictor]).0);
                }
            }
        }
        let Some(relabelled) = relabel(&natural) else { return Ok(solution) };
        let mut point = solution.point;
        for (name, value) in &relabelled.0 {
            layout.assign(&layout.assignments(name, *value)?, &mut point);
        }
        self.solve(&point)
    }
}

fn is_bad_start(error: &Error) -> bool {
    matches!(error, Error::Solve(error) if matches!(error.cause, Cause::StartNotFinite { .. }))
}

/// Whether another start could not change the outcome, or the user asked for no more.
pub(super) fn is_final(cause: &Cause) -> bool {
    matches!(
        cause,
        Cause::Interrupted
            | Cause::TimeLimit { .. }
            | Cause::Unsuitable { .. }
            | Cause::InvalidSetting { .. }
    )
}

/// Log-likelihoods closer than this are the same optimum.
fn margin(solution: &Solution) -> f64 {
    1e-7 + 100.0 * solution.evaluation.noise
}

pub(super) fn improves(solution: &Solution, other: &Solution) -> bool {
    solution.evaluation.value < other.evaluation.value - margin(solution)
}

/// Whether a failed run reached a point no worse than `solution`. Its value has the user's sign, in which a
/// sum of squares is positive and better when lower.
fn beats(error: &Error, solution: &Solution) -> bool {
    let Error::Solve(error) = error else { return false };
    let cost = |value: f64| if solution.covariance.is_some() { value } else { -value };
    let stalled = matches!(error.cause, Cause::Stalled { .. } | Cause::IterationLimit { .. });
    let slack = if stalled { -margin(solution) } else { margin(solution) };
    error.best.as_ref().is_some_and(|best| cost(best.value) < solution.evaluation.value + slack)
}
