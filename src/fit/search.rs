//! Finds starting values for any likelihood, from its values alone.
//!
//! The search gives each predictor one level, with no slopes. It knows nothing of what the parameters mean,
//! so it tries each as the location and as the scale of the response, and then improves one at a time.

use super::start::{Sample, Start};
use crate::Result;
use crate::error::ModelError;
use crate::likelihood::{Extent, Layout, LikelihoodProblem, Place, Sums, Units};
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
                None if layout.entry(name).is_some() => None,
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
        for parameter in (0..layout.parameters.len()).filter(|&own| layout.own_predictor(own, 0).is_none()) {
            search.start_jointly(parameter, starts)?;
        }
        Ok(search)
    }

    /// Starts a simplex or a matrix from those of its entries that are given. The others share what is left of
    /// a simplex, or mirror a given entry, or are the identity's.
    fn start_jointly(&mut self, parameter: usize, starts: [&Start; 2]) -> Result<()> {
        let own = &self.layout.parameters[parameter];
        let given: Vec<Option<f64>> =
            own.entries.iter().map(|name| starts[1].get(name).or(starts[0].get(name))).collect();
        let Some((name, value)) =
            own.entries.iter().zip(&given).find_map(|(name, value)| Some((name.clone(), (*value)?)))
        else {
            return Ok(());
        };
        let (side, missing) = (given.len().isqrt(), given.iter().filter(|entry| entry.is_none()).count());
        let fill = |entry: usize| match own.constraint {
            Constraint::Simplex => (1.0 - given.iter().flatten().sum::<f64>()) / missing as f64,
            _ => {
                given[entry % side * side + entry / side].unwrap_or(f64::from(entry.is_multiple_of(side + 1)))
            }
        };
        let natural: Vec<f64> =
            given.iter().enumerate().map(|(entry, given)| given.unwrap_or_else(|| fill(entry))).collect();
        let expected = format!("such that `{}` is {}", own.name, own.constraint);
        let free =
            own.constraint.unconstrain(&natural).ok_or(ModelError::InvalidValue { name, value, expected })?;
        self.defaults[self.layout.predictors_of(parameter)].copy_from_slice(&free);
        Ok(())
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
        let mut ranked = [best, rate(self.spread(seed.values.clone()))?, seed, seeds[0].clone()];
        ranked.sort_by_key(|levels| levels.cost.is_infinite());
        let mut points = Vec::new();
        for point in ranked.iter().map(|levels| self.point(&levels.values)) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        Ok(points)
    }

    /// Rival starts, if the likelihood is a mixture: it has an ordered vector of locations, or locations that it
    /// treats alike. Its optima differ in which of the response's modes get a component. `response` should be large
    /// enough to show small ones.
    pub(super) fn component_starts(
        &self,
        problem: &mut LikelihoodProblem<'_, '_>,
        response: impl FnOnce() -> Sample,
    ) -> Result<Vec<Vec<f64>>> {
        let locations: Vec<usize> = self.locations().collect();
        if locations.len() < 2 || self.response.values().is_empty() {
            return Ok(Vec::new());
        }
        let is_ordered =
            |&own: &usize| self.layout.constraint(Place { predictor: own, column: 0 }) == Constraint::Ordered;
        let mut components: Vec<usize> = locations.iter().copied().filter(is_ordered).collect();
        if components.is_empty() {
            let (mean, sd) = self.moments;
            let centred = self.placed(&locations, &vec![mean; locations.len()], sd);
            let mut moved = |location: usize| {
                let mut values = centred.clone();
                values[location] += 0.5 * sd;
                Ok((location, problem.total(&self.point(&values), Order::Value)?))
            };
            let sums = locations
                .iter()
                .take(MOST_PAIRED)
                .map(|&location| moved(location))
                .collect::<Result<Vec<_>>>()?;
            let has_twin = |own: &&(usize, Sums)| {
                sums.iter().any(|other| other.0 != own.0 && own.1.agrees_with(&other.1))
            };
            components = sums.iter().filter(has_twin).map(|own| own.0).collect();
        }
        if components.len() < 2 {
            return Ok(Vec::new());
        }
        let (response, count) = (response(), components.len() as f64);
        let (least, range) = (response.quantile(0.005), response.quantile(0.995) - response.quantile(0.005));
        let placements: [&dyn Fn(f64) -> f64; 5] = [
            &|share| response.quantile(share),
            &|share| least + range * share,
            &|share| response.quantile(1.0 - (1.0 - share).powi(2)),
            &|share| response.quantile(share * share),
            &|share| response.quantile(0.5 + 0.5 * (std::f64::consts::PI * (share - 0.5)).sin()),
        ];
        let start = |(place, width): (&&dyn Fn(f64) -> f64, f64)| {
            // Ties in the response must not make two locations equal.
            let at = |rank: usize| place((rank as f64 + 0.5) / count) + 1e-3 * range * rank as f64;
            self.point(&self.placed(&components, &(0..components.len()).map(at).collect::<Vec<_>>(), width))
        };
        let widths = [response.sd() / count, response.sd()];
        Ok(widths
            .into_iter()
            .flat_map(|width| placements.iter().map(move |place| (place, width)))
            .map(start)
            .collect())
    }

    /// The defaults, with these levels for some predictors and `width` for all that are positive.
    fn placed(&self, predictors: &[usize], levels: &[f64], width: f64) -> Vec<f64> {
        let mut values = self.defaults.clone();
        for &(predictor, _) in self.open.iter().filter(|open| open.1 == Constraint::Positive && width > 0.0) {
            values[predictor] = width.ln();
        }
        predictors.iter().zip(levels).for_each(|(&predictor, &level)| values[predictor] = level);
        values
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
            if let Some((predictor, level)) = open.and_then(|open| Some((open.0, open.1.linked(natural)?))) {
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
        seeds.push(self.spread(self.placed(&[], &[], sd)));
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
        natural.into_iter().filter_map(|natural| constraint.linked(natural)).collect()
    }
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
