//! Fitting a random intercept, whose standard deviation may be 0 at the optimum, and predicting its groups.

use super::ascent::Starts;
use super::model::Model;
use super::result::Fit;
use crate::data::Table;
use crate::error::ModelError;
use crate::inference::{Optimum, Quantity};
use crate::likelihood::{Corpus, Engine, Layout, Shard, Survey};
use crate::solve::Solution;
use crate::{Error, Result};

/// The predicted random intercept of one group, on the link scale.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupEffect {
    /// The group's level.
    pub level: String,
    /// The most likely intercept, given the group's rows and the estimates.
    pub estimate: f64,
    /// Its standard deviation given those, from the curvature at that mode.
    pub std_dev: f64,
}

/// What the groups say about the variance of their intercepts where that is 0.
struct Evidence {
    /// Whether the log-likelihood rises with it.
    rises: bool,
    /// A moment estimate of the standard deviation, or without one, that of a typical group's own intercept.
    guess: f64,
}

impl Evidence {
    fn new(engine: &mut Engine<'_>, shard: &Shard<'_>, point: &[f64]) -> Result<Self> {
        let groups = engine.groups(shard, point)?;
        let total = |term: fn([f64; 3]) -> f64| groups.iter().map(|group| term(group.rows)).sum::<f64>();
        // The slope of a group's log-likelihood in the variance is half of ℓ′² + ℓ″.
        let slope = total(|[_, first, second]| first * first + second);
        let own = groups.len() as f64 / total(|[.., second]| second.abs());
        let variance = (slope / total(|[.., second]| second * second)).max(0.1 * own);
        Ok(Self {
            rises: slope > 0.0,
            guess: Some(if slope > 0.0 { variance } else { own }.sqrt())
                .filter(|sd| sd.is_normal())
                .unwrap_or(1.0),
        })
    }
}

impl Model {
    /// From the optimum with the standard deviation held at 0, the best one with it free, if that is another.
    pub(super) fn free_intercepts(
        &self,
        (layout, plain): (&Layout, &Solution),
        survey: &Survey,
        corpus: &dyn Corpus,
    ) -> Result<Option<(Layout, Solution)>> {
        let evidence = Evidence::new(
            &mut self.engine(layout, survey),
            corpus.whole("a random intercept")?,
            &plain.point,
        )?;
        let freed = layout.with_free_intercepts();
        let given = freed.parameters.last().and_then(|sd| self.start.get(&sd.name));
        let start = [&plain.point[..], &[given.unwrap_or(evidence.guess).ln()]].concat();
        let outcome = self.with_ascent(&freed, survey, corpus, |ascent, _| ascent.climb(&Starts::at(start)));
        match outcome {
            Ok(solution) if evidence.rises || super::ascent::improves(&solution, plain) => {
                Ok(Some((freed, solution)))
            }
            Ok(_) => Ok(None),
            Err(Error::Solve(error)) if !evidence.rises && !super::ascent::is_final(&error.cause) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Fit {
    /// The predicted random intercept of each group of the fitted `table`, in the order of their first rows.
    pub fn group_effects(&self, table: &Table) -> Result<Vec<GroupEffect>> {
        let Optimum { layout, point, .. } = &self.record.optimum;
        let (Some((_, column)), Some(random)) = (&layout.resolved.random, &layout.random) else {
            let (what, remedy) =
                ("a group effect without a random intercept", "add `(1 | group)` to a formula");
            return Err(ModelError::Unsupported { what, remedy }.into());
        };
        let mut groups =
            self.on_rows(table, |problem, _| problem.engine.groups(problem.corpus.at_hand(), point))?;
        groups.sort_by_key(|group| group.row);
        let levels = table.factor(column)?;
        let effects = groups.iter().map(|group| GroupEffect {
            level: levels.label(group.row).unwrap_or_default().to_owned(),
            estimate: group.mode,
            std_dev: if random.vanished { 0.0 } else { group.spread },
        });
        Ok(effects.collect())
    }

    /// A fit whose standard deviation is 0, as one that has it free and negligible, and a start for its logarithm.
    pub(super) fn revived(&self, table: &Table) -> Result<Option<(Self, f64)>> {
        /// As a share of the spread of a group's own intercept.
        const NEGLIGIBLE: f64 = 1e-4;
        let Optimum { layout, point, .. } = &self.record.optimum;
        if !self.has_vanished() {
            return Ok(None);
        }
        let evidence =
            self.on_rows(table, |problem, _| Evidence::new(problem.engine, problem.corpus.at_hand(), point))?;
        let mut revived = self.clone();
        revived.record.optimum.layout = layout.with_free_intercepts();
        revived.record.optimum.point.push((NEGLIGIBLE * evidence.guess).ln());
        Ok(Some((revived, evidence.guess.ln())))
    }

    fn has_vanished(&self) -> bool {
        self.record.optimum.layout.random.as_ref().is_some_and(|random| random.vanished)
    }

    /// Whether `quantity` is a standard deviation that is 0.
    pub(super) fn is_vanished(&self, quantity: &Quantity) -> bool {
        self.has_vanished()
            && self.record.optimum.layout.parameters.last().is_some_and(|sd| sd.name == quantity.label())
    }
}
