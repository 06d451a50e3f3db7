//! Finds starting values for any likelihood, from its values alone.
//!
//! The search gives each predictor one level, with no slopes. It knows nothing of what the parameters mean,
//! so it tries each as the location and as the scale of the response, and then improves one at a time.

use super::start::{Sample, Start};
use crate::Result;
use crate::likelihood::{Extent, Layout, LikelihoodProblem, Place, Units};
use crate::objective::Order;
use crate::parameters::Constraint;

/// Only so many predictors are tried in pairs.
const MOST_PAIRED: usize = 6;
const SWEEPS: usize = 2;
/// A shape of exactly 0 is often a removable singularity, and a stationary point.
const NUDGE: f64 = 0.1;

/// The level of each predictor on the link scale, and minus the log-likelihood there.
#[derive(Clone, PartialEq)]
pub(super) struct Levels {
    values: Vec<f64>,
    cost: f64,
}

pub(super) struct Search<'s> {
    layout: &'s Layout,
    response: &'s Sample,
    /// The mean and standard deviation of the response.
    moments: (f64, f64),
    extent: Option<Extent>,
    /// What offsets add to each predictor.
    offsets: Vec<f64>,
    given: Vec<(Place, f64)>,
    defaults: Vec<f64>,
    /// The predictors that the search may move, with their links.
    open: Vec<(usize, Constraint)>,
}

impl<'s> Search<'s> {
    /// Later `starts` override earlier ones.
    pub(super) fn new<'l: 's>(
        problem: &LikelihoodProblem<'_, 'l>,
        sample: &Units,
        (response, extent): (&'s Sample, Option<Extent>),
        starts: [&Start; 2],
    ) -> Result<Self> {
        let layout = problem.engine.layout;
        let offsets = (0..layout.predictors.len())
            .map(|index| problem.corpus.at_hand().mean_offset(layout, index, sample));
        let (moments, offsets) = ((response.mean(), response.sd()), offsets.collect());
        let mut search = Self {
            layout,
            response,
            moments,
            extent,
            offsets,
            given: Vec::new(),
            defaults: Vec::new(),
            open: Vec::new(),
        };
        for (parameter, own) in layout.parameters.iter().enumerate() {
            let count = layout.predictors_of(parameter).len();
            search.defaults.extend((0..count).map(|entry| default_level(own.constraint, entry, count)));
            let predictors = (0..count).filter_map(|entry| layout.own_predictor(parameter, entry));
            search.open.extend(predictors.filter(|own| layout.can_raise(own.0)));
        }
        for (name, value) in starts.iter().flat_map(|start| &start.0) {
            let pinned = match layout.linked(name, *value)? {
                Some((predictor, level)) => {
                    search.defaults[predictor] = level;
                    Some(predictor)
                }
                None => {
                    search.given.extend(layout.assignments(name, *value)?);
                    search
                        .given
                        .last()
                        .filter(|given| layout.is_intercept(given.0))
                        .map(|given| given.0.predictor)
                }
            };
            search.open.retain(|open| Some(open.0) != pinned);
        }
        Ok(search)
    }

    pub(super) fn point(&self, values: &[f64]) -> Vec<f64> {
        let mut point = vec![0.0; self.layout.dimension];
        for (predictor, (value, offset)) in values.iter().zip(&self.offsets).enumerate() {
            self.layout.raise(predictor, value - offset, &mut point);
        }
        if !self.given.is_empty() {
            self.layout.assign(&self.given, &mut point);
        }
        point
    }

    /// Points to start from, the most promising first.
    pub(super) fn run(&self, problem: &mut LikelihoodProblem<'_, '_>) -> Result<Vec<Vec<f64>>> {
        let mut tried: Vec<Levels> = Vec::new();
        let mut rate = |values: Vec<f64>| -> Result<Levels> {
            if let Some(known) = tried.iter().find(|known| known.values == values) {
                return Ok(known.clone());
            }
            let value = problem.total(&self.point(&values), Order::Value)?.value;
            tried.push(Levels { values, cost: if value.is_finite() { -value } else { f64::INFINITY } });
            Ok(tried[tried.len() - 1].clone())
        };
        let seeds = self.seeds().into_iter().map(&mut rate).collect::<Result<Vec<_>>>()?;
        let seed = seeds.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or(&seeds[0]).clone();
        let mut best = seed.clone();
        for (predictor, link) in std::iter::repeat_n(&self.open, SWEEPS).flatten() {
            for level in self.candidates(*link) {
                let mut values = best.values.clone();
                values[*predictor] = level;
                best = Some(rate(values)?).filter(|trial| trial.cost < best.cost).unwrap_or(best);
            }
        }
        // Equal locations, as of a mixture's components, sit on a saddle that may be flat to second order.
        let central = self.locations().filter(|&predictor| best.values[predictor] == self.moments.0).count();
        let apart = rate(self.spread(best.values.clone()))?;
        let [first, second] = if central > 1 { [apart, best] } else { [best, apart] };
        let mut ranked = vec![first, second, seed, seeds[0].clone()];
        ranked.sort_by_key(|levels| levels.cost.is_infinite());
        let mut points = Vec::new();
        for point in ranked.iter().map(|levels| self.point(&levels.values)) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        Ok(points)
    }

    /// The one start to try before any search, if there is nothing to go by.
    pub(super) fn plain(&self) -> Option<Vec<f64>> {
        (self.open.is_empty() || self.response.values().is_empty()).then(|| self.point(&self.defaults))
    }

    fn locations(&self) -> impl Iterator<Item = usize> {
        self.open.iter().filter(|open| open.1 == Constraint::Free).map(|open| open.0)
    }

    /// `values` with the unlinked predictors at evenly spaced quantiles of the response.
    fn spread(&self, mut values: Vec<f64>) -> Vec<f64> {
        let count = self.locations().count();
        for (rank, predictor) in
            self.locations().enumerate().filter(|_| count > 1 && !self.response.values().is_empty())
        {
            values[predictor] = self.response.quantile((rank as f64 + 0.5) / count as f64);
        }
        values
    }

    /// The defaults first.
    fn seeds(&self) -> Vec<Vec<f64>> {
        let (mean, sd) = self.moments;
        let set = |mut values: Vec<f64>, open: Option<&(usize, Constraint)>, natural: f64| {
            if let Some((predictor, level)) = open.and_then(|open| Some((open.0, link(open.1, natural)?))) {
                values[predictor] = level;
            }
            values
        };
        let mut nudged = self.defaults.clone();
        self.locations()
            .filter(|&predictor| self.defaults[predictor] == 0.0)
            .for_each(|predictor| nudged[predictor] = NUDGE);
        let choices = || std::iter::once(None).chain(self.open.iter().take(MOST_PAIRED).map(Some));
        let mut seeds = Vec::new();
        for base in [&self.defaults, &nudged] {
            for (location, scale) in
                choices().flat_map(|location| choices().map(move |scale| (location, scale)))
            {
                seeds.push(set(set(base.clone(), scale, sd), location, mean));
            }
        }
        for share in [1.0, 1.0 / self.locations().count().max(1) as f64] {
            let scales = self.open.iter().filter(|open| open.1 == Constraint::Positive);
            seeds.push(scales.fold(self.spread(self.defaults.clone()), |values, open| {
                set(values, Some(open), share * sd)
            }));
        }
        seeds
    }

    /// The levels worth trying for one predictor.
    fn candidates(&self, constraint: Constraint) -> Vec<f64> {
        let (mean, sd) = self.moments;
        let (least, greatest) = self.extent.map_or((f64::NAN, f64::NAN), |extent| (extent.min, extent.max));
        let thresholds = [least - NUDGE * sd, greatest + NUDGE * sd];
        let natural = match constraint {
            Constraint::Positive => {
                vec![mean, sd, 1.0, mean.recip(), sd * sd, (mean / sd).powi(2), thresholds[1]]
            }
            Constraint::Unit => vec![mean, 0.1, 0.5, 0.9],
            Constraint::Between(lower, upper) => {
                [0.1, 0.5, 0.9].map(|share| lower + share * (upper - lower)).to_vec()
            }
            Constraint::Closed { .. } => {
                vec![mean, sd, mean.recip(), sd * sd, NUDGE * sd * sd, NUDGE, 0.5, 0.8, thresholds[0]]
            }
            // With no link of its own, a parameter may get one inside the function.
            _ => vec![
                mean,
                sd,
                mean.ln(),
                sd.ln(),
                mean.recip(),
                0.0,
                NUDGE,
                -NUDGE,
                1.0,
                thresholds[0],
                thresholds[1],
            ],
        };
        natural.into_iter().filter_map(|natural| link(constraint, natural)).collect()
    }
}

fn link(constraint: Constraint, natural: f64) -> Option<f64> {
    constraint.unconstrain(&[natural]).map(|linked| linked[0])
}

fn default_level(constraint: Constraint, entry: usize, count: usize) -> f64 {
    match constraint {
        // The cut points of equally likely levels under a logistic.
        Constraint::Ordered => ((entry + 1) as f64 / (count - entry) as f64).ln(),
        Constraint::Closed { lower, upper } => {
            let margin = NUDGE * (upper - lower).min(1.0);
            0f64.clamp(lower + margin, upper - margin)
        }
        _ => 0.0,
    }
}
