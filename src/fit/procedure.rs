//! The path of one fit: resolve the names, survey the rows, lay out the coefficients, climb, conclude.

use super::ascent::{Ascent, Starts};
use super::checkpoint::Checkpoint;
use super::model::Model;
use super::result::Fit;
use crate::data::Table;
use crate::error::ModelError;
use crate::inference::{Covariance, Penalties, Penalty};
use crate::likelihood::{
    Addend, Corpus, Engine, Layout, LikelihoodProblem, Resolved, Selection, Shard, Survey, Weights,
};

use crate::solve::{Loss, Solution};
use crate::{Error, Result};

/// The rows on which a predictor is first tested for blindness to a shift.
const ABSORPTION_ROWS: usize = 1024;

impl Model {
    /// Finds the maximum of the likelihood on `table`, and its standard errors.
    ///
    /// A row is dropped if a column that the model uses is missing in it. `Ok` is always a verified optimum.
    ///
    /// # Errors
    /// [`Error::Data`] or [`Error::Model`] if the table or an option does
    /// not suit the model, and [`Error::Solve`], with the cause and the best point reached, if
    /// there is no optimum.
    pub fn fit(&self, table: &Table) -> Result<Fit> {
        self.fit_table(table).map_err(|mut error| {
            if let Error::Solve(failure) = &mut error {
                let names = self.function.signature.parameters().map(|(argument, _)| argument.name);
                failure.also_columns = names.filter(|name| table.contains(name)).collect();
            }
            error
        })
    }

    fn fit_table(&self, table: &Table) -> Result<Fit> {
        let signature = &self.function.signature;
        let resolved = Resolved::new(signature, &self.specification, table)?;
        let completed = resolved.complete(table)?;
        let table = completed.as_ref().unwrap_or(table);
        let selection = Selection::new(signature, &resolved, table)?;
        let survey = Survey::new(signature, &resolved, table, &selection)?;
        let layout = Layout::new(signature, resolved, &survey, table)?;
        let shard = Shard::new(signature, &layout, table, &selection.rows)?;
        let Some((row, column)) = selection.gap else { return self.fit_corpus(layout, &survey, &shard) };
        // Dropping a row splices nothing only if the order of the rows does not matter.
        if !signature.returns_terms {
            let fit = self.fit_corpus(layout, &survey, &shard)?;
            let optimum = &fit.record.optimum;
            if self.engine(&optimum.layout, &survey).ignores_order(&shard, &optimum.point)? {
                return Ok(fit);
            }
        }
        Err(ModelError::GapInSeries { column, location: table.locate(row) }.into())
    }

    pub(super) fn engine<'l>(&self, layout: &'l Layout, survey: &Survey) -> Engine<'l> {
        Engine::new(self.function, layout, &survey.extents, survey.tally.used).with_loss(self.loss)
    }

    /// Fits a layout that has yet to be conditioned to rows that may be anywhere.
    pub(super) fn fit_corpus(&self, mut layout: Layout, survey: &Survey, corpus: &dyn Corpus) -> Result<Fit> {
        self.check_options(&layout)?;
        for penalty in &self.penalties {
            for place in penalty.places(&layout)? {
                layout.predictors[place.predictor].penalised.push(place.column);
            }
        }
        // A random intercept starts from the fit without it, which may prove to be the optimum.
        let sd_is_free = !layout.has_fixed(layout.predictors.len() - 1);
        let has_prior = self.penalties.iter().any(|penalty| matches!(penalty, Penalty::Smooth { .. }));
        layout.random.iter_mut().for_each(|random| random.vanished = sd_is_free && !has_prior);
        layout.absorptions = self.absorbable(&layout);
        let mut solution = loop {
            layout.condition(corpus)?;
            if let Some(solution) = self.climb_layout(&mut layout, survey, corpus)? {
                break solution;
            }
            layout.absorptions.clear();
        };
        if layout.random.as_ref().is_some_and(|random| random.vanished)
            && let Some(freed) = self.free_intercepts((&layout, &solution), survey, corpus)?
        {
            (layout, solution) = freed;
        }
        self.with_ascent(&layout, survey, corpus, |ascent, _| ascent.conclude(solution))
    }

    /// Runs `body` on the likelihood with its penalties and its checkpoint, whose point it is given.
    pub(super) fn with_ascent<T>(
        &self,
        layout: &Layout,
        survey: &Survey,
        corpus: &dyn Corpus,
        body: impl FnOnce(&mut Ascent<'_, '_, '_>, Option<Vec<f64>>) -> Result<T>,
    ) -> Result<T> {
        let (engine, penalties) =
            (&mut self.engine(layout, survey), &mut Penalties::new(&self.penalties, layout)?);
        let mut checkpoint = Checkpoint::new(self, layout, survey, corpus);
        let resumed = checkpoint.as_ref().map(|checkpoint| checkpoint.resume(corpus)).transpose()?.flatten();
        let mut problem = LikelihoodProblem { engine, corpus, sample: None, addends: vec![penalties] };
        problem.addends.extend(checkpoint.as_mut().map(|checkpoint| checkpoint as &mut dyn Addend));
        let mut ascent = Ascent { model: self, survey, problem };
        let outcome = body(&mut ascent, resumed);
        ascent.problem.engine.check_pure().and(outcome)
    }

    /// `None` if the layout has absorptions that the likelihood does not bear out.
    fn climb_layout(
        &self,
        layout: &mut Layout,
        survey: &Survey,
        corpus: &dyn Corpus,
    ) -> Result<Option<Solution>> {
        if !layout.absorptions.is_empty() {
            let found = self.with_ascent(layout, survey, corpus, |ascent, _| {
                let (start, sample) = (
                    ascent.starts(true)?.points.swap_remove(0),
                    corpus.at_hand().units.sample(ABSORPTION_ROWS),
                );
                self.find_absorptions(&mut ascent.problem, survey, Some(&sample), &start)
            })?;
            let Some(found) = found else { return Ok(None) };
            layout.absorptions = found;
        }
        self.with_ascent(layout, survey, corpus, |ascent, resumed| {
            let starts = resumed.map_or_else(|| ascent.starts(true), |point| Ok(Starts::at(point)))?;
            let solution = ascent.climb(&starts)?;
            let found = self.find_absorptions(&mut ascent.problem, survey, None, &solution.point)?;
            Ok((found.as_ref() == Some(&layout.absorptions)).then_some(solution))
        })
    }

    pub(super) fn covariance_kind(&self) -> Covariance {
        let sampled = matches!(self.specification.weights, Some(Weights::Sampling(_)));
        self.covariance.clone().unwrap_or(if sampled { Covariance::Sandwich } else { Covariance::Observed })
    }

    fn check_options(&self, layout: &Layout) -> Result<()> {
        let (weights, kind) = (&self.specification.weights, self.covariance_kind());
        let model_based = matches!(kind, Covariance::Observed | Covariance::OuterProduct);
        let (what, remedy) = match self.loss {
            _ if self.stray_loss => {
                ("a loss for a likelihood", "write a `#[residual]`, or a likelihood with heavier tails")
            }
            _ if model_based && matches!(weights, Some(Weights::Sampling(_))) => (
                "a model-based covariance with sampling weights",
                "use the sandwich, or frequency weights if they are counts",
            ),
            Some(loss) if loss != Loss::Squared && weights.is_some() => {
                ("weights with a robust loss", "weight the residual in its function")
            }
            Some(_) if kind == Covariance::OuterProduct => {
                ("the outer product of scores for residuals", "use the sandwich")
            }
            Some(_)
                if !self.penalties.is_empty()
                    || layout.resolved.random.is_some()
                    || self.function.signature.takes_rows() =>
            {
                ("a penalty, a random intercept or `Rows` for residuals", "write a normal `#[likelihood]`")
            }
            _ => return Ok(()),
        };
        Err(ModelError::Unsupported { what, remedy }.into())
    }
}
