//! What a fit can answer given a table: predictions on any rows, and profiles and tests on its own.

use nalgebra::DMatrix;

use super::result::Fit;
use crate::Result;
use crate::data::{RowSet, Table};
use crate::error::ModelError;
use crate::inference::{
    Estimate, Hypothesis, Interval, LikelihoodProfile, Penalties, Quantity, Surface, Test, Tracing,
};
use crate::likelihood::{CoefficientMap, LikelihoodProblem, Selection, Shard, Sums, Survey, Weights};
use crate::objective::Order;

/// The log-likelihood and the score of each independent part of a fit: a row, a group, or a period.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contributions {
    /// The table row, from 0, at which each part starts, in increasing order.
    pub rows: Vec<usize>,
    /// Each part's log-likelihood, not weighted.
    pub log_likelihoods: Vec<f64>,
    /// A row for each part and a column for each of [`Fit::coefficients`], not weighted. The column of a
    /// coefficient that is omitted or fixed is 0.
    pub scores: DMatrix<f64>,
}

impl Fit {
    /// A parameter on its natural scale, or a [`#[derived]`](crate::derived) function, in each row of `table`.
    ///
    /// The table needs only the columns that the quantity depends on. A row gets `None` if one of those is
    /// missing in it, or if it lies where the fitted rows say nothing, such as an empty cell of an interaction.
    /// A random intercept counts as 0.
    pub fn predict(&self, quantity: impl Into<Quantity>, table: &Table) -> Result<Vec<Option<Estimate>>> {
        self.record.optimum.predict(&quantity.into(), table)
    }

    /// How the mean of a quantity over the rows of `table` answers to each column in its formulas, through all
    /// interactions and transforms: its slope in a number, and its change from a factor's baseline to each level.
    pub fn marginal_effects(
        &self,
        quantity: impl Into<Quantity>,
        table: &Table,
    ) -> Result<Vec<(String, Estimate)>> {
        self.record.optimum.marginal_effects(&quantity.into(), table)
    }

    /// The values of a quantity that a likelihood-ratio test at `level`, such as 0.95, does not reject.
    pub fn profile_interval(
        &self,
        quantity: impl Into<Quantity>,
        level: f64,
        table: &Table,
    ) -> Result<Interval> {
        Ok(self.trace(&quantity.into(), level, false, table)?.interval)
    }

    /// The same with the curve around it, for a plot.
    pub fn profile(
        &self,
        quantity: impl Into<Quantity>,
        level: f64,
        table: &Table,
    ) -> Result<LikelihoodProfile> {
        self.trace(&quantity.into(), level, true, table)
    }

    fn trace(
        &self,
        quantity: &Quantity,
        level: f64,
        drawn: bool,
        table: &Table,
    ) -> Result<LikelihoodProfile> {
        let upwards = self.is_vanished(quantity);
        self.on_surface(table, |surface| surface.profile(quantity, level, Tracing { drawn, upwards }))
    }

    /// Tests restrictions by how far the log-likelihood falls under them. For two fits, see [`Fit::test_against`].
    pub fn likelihood_ratio_test(&self, hypothesis: &Hypothesis, table: &Table) -> Result<Test> {
        self.on_surface(table, |surface| surface.likelihood_ratio_test(hypothesis))
    }

    /// Tests restrictions by the score and the observed information under them.
    pub fn score_test(&self, hypothesis: &Hypothesis, table: &Table) -> Result<Test> {
        self.on_surface(table, |surface| surface.score_test(hypothesis))
    }

    /// The rows of the fitted `table` that were used, from 0.
    pub fn rows_used(&self, table: &Table) -> Result<Vec<usize>> {
        self.on_rows(table, |_, rows| Ok(rows.iter().collect()))
    }

    /// The log-likelihood and the score of each row, group or period of the fitted `table`.
    pub fn contributions(&self, table: &Table) -> Result<Contributions> {
        let optimum = &self.record.optimum;
        let (map, mut parts) = (CoefficientMap::new(&optimum.layout), Vec::new());
        self.on_rows(table, |problem, _| {
            let shard = problem.corpus.at_hand();
            problem.engine.for_each_score(shard, &shard.units, &optimum.point, &mut |unit| {
                parts.push((unit.row, unit.value, map.scores(&optimum.layout, unit.score)));
            })
        })?;
        parts.sort_by_key(|part| part.0);
        Ok(Contributions {
            rows: parts.iter().map(|part| part.0).collect(),
            log_likelihoods: parts.iter().map(|part| part.1).collect(),
            scores: DMatrix::from_fn(parts.len(), map.roles.len(), |part, coefficient| {
                parts[part].2[coefficient]
            }),
        })
    }

    fn on_surface<T>(
        &self,
        table: &Table,
        body: impl FnOnce(&mut Surface<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        self.require_likelihood()?;
        if self.record.penalty.is_some() == self.model.penalties.is_empty() {
            let (what, remedy) =
                ("a fit loaded into a model with other penalties", "load it with the model that made it");
            return Err(ModelError::Unsupported { what, remedy }.into());
        }
        let revived = self.revived(table)?;
        let (fit, revival) = revived.as_ref().map_or((self, None), |(fit, start)| (fit, Some(*start)));
        let optimum = &fit.record.optimum;
        fit.on_rows(table, |problem, _| {
            let top = Sums {
                value: self.record.value - self.penalty(),
                ..problem.total(&optimum.point, Order::Hessian)?
            };
            body(&mut Surface { optimum, problem: problem.on(None), top, revival })
        })
    }

    /// Differences of a weighted or a least-squares objective have no χ² distribution.
    pub(super) fn require_likelihood(&self) -> Result<()> {
        let sampled =
            matches!(self.record.optimum.layout.resolved.specification.weights, Some(Weights::Sampling(_)));
        let (what, remedy) =
            ("a profile, likelihood-ratio or score test with sampling weights or residuals", "use Wald's");
        if sampled || self.loss().is_some() {
            Err(ModelError::Unsupported { what, remedy }.into())
        } else {
            Ok(())
        }
    }

    /// Runs `body` on the likelihood of `table`, once that is known to be the table of the fit.
    pub(super) fn on_rows<T>(
        &self,
        table: &Table,
        body: impl FnOnce(&mut LikelihoodProblem<'_, '_>, &RowSet) -> Result<T>,
    ) -> Result<T> {
        let (signature, optimum) = (&self.model.function.signature, &self.record.optimum);
        let (layout, completed) = (&optimum.layout, optimum.layout.resolved.complete(table)?);
        let table = completed.as_ref().unwrap_or(table);
        let selection = Selection::new(signature, &layout.resolved, table)?;
        let survey = Survey::new(signature, &layout.resolved, table, &selection)?;
        let shard = Shard::new(signature, layout, table, &selection.rows)?;
        let (engine, penalties) =
            (&mut self.model.engine(layout, &survey), &mut Penalties::new(&self.model.penalties, layout)?);
        let mut problem =
            LikelihoodProblem { engine, corpus: &shard, sample: None, addends: vec![penalties] };
        let sums = problem.sum(&optimum.point, crate::likelihood::Wanted::Derivatives(Order::Value))?;
        if survey.tally.used == self.rows()
            && (sums.value - self.record.value).abs() <= 1e-6 + 1e-8 * sums.magnitude
        {
            return body(&mut problem, &selection.rows);
        }
        let remedy = "pass the table that was fitted, to the likelihood that was fitted";
        Err(ModelError::DifferentRows {
            what: "the fit and this table",
            first: self.rows(),
            second: survey.tally.used,
            remedy,
        }
        .into())
    }
}
