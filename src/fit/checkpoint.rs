//! The best point of a long fit so far, kept in a file from which the fit can resume.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::model::Model;
use super::saving::{Format, checksum};
use crate::Result;
use crate::error::ModelError;
use crate::likelihood::{Addend, Corpus, Layout, Sums, Survey};
use crate::objective::Order;

const CHECKPOINT: Format = Format { name: "hessia-checkpoint", version: 1 };

#[derive(Serialize, Deserialize)]
struct Progress {
    /// Of the coefficients' names and of the rows. It does not depend on how the rows are shared out.
    model: String,
    /// On the user's scale, since the solver's coordinates depend on a sample.
    coefficients: Vec<f64>,
}

/// Adds nothing to the likelihood, but sees every pass over all rows, and writes down each best one.
pub(super) struct Checkpoint<'a> {
    path: &'a Path,
    model: &'a Model,
    layout: &'a Layout,
    identity: String,
    /// Only one of several processes reads and writes.
    leads: bool,
    best: f64,
}

impl<'a> Checkpoint<'a> {
    pub(super) fn new(
        model: &'a Model,
        layout: &'a Layout,
        survey: &Survey,
        corpus: &dyn Corpus,
    ) -> Option<Self> {
        let path = model.checkpoint.as_deref()?;
        let names: Vec<String> = layout.places().map(|place| layout.name(place)).collect();
        let identity = checksum(&(names, &layout.resolved.data, survey.tally.used));
        Some(Self { path, model, layout, identity, leads: corpus.leads(), best: f64::NEG_INFINITY })
    }

    /// The point in the file, if there is a file.
    pub(super) fn resume(&self, corpus: &dyn Corpus) -> Result<Option<Vec<f64>>> {
        let mut point = Vec::new();
        if self.leads && self.path.exists() {
            let progress: Progress = CHECKPOINT.read(self.path, self.model)?;
            if progress.model != self.identity {
                let reason =
                    "it is the checkpoint of other formulas or rows; delete it, or choose another path"
                        .to_owned();
                return Err(ModelError::Unloadable { file: self.path.display().to_string(), reason }.into());
            }
            point.resize(self.layout.dimension, 0.0);
            self.layout
                .assign(&self.layout.places().zip(progress.coefficients).collect::<Vec<_>>(), &mut point);
        }
        Ok(Some(corpus.share(point)?).filter(|point| !point.is_empty()))
    }
}

impl Addend for Checkpoint<'_> {
    fn add(&mut self, _: &[f64], _: Order, _: &mut Sums) -> Result<()> {
        Ok(())
    }

    fn passed(&mut self, point: &[f64], value: f64) -> Result<()> {
        if !(self.leads && value > self.best) {
            return Ok(());
        }
        self.best = value;
        // A standard deviation that is held at 0 resumes from 1.
        let finite = |coefficient: f64| if coefficient.is_finite() { coefficient } else { 0.0 };
        let coefficients = crate::likelihood::CoefficientMap::new(self.layout)
            .values(point)
            .into_iter()
            .map(finite)
            .collect();
        CHECKPOINT.write(self.path, self.model, &Progress { model: self.identity.clone(), coefficients })
    }
}
