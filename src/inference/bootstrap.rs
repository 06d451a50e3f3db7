//! The nonparametric bootstrap, by unit or by cluster.

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::covariance::{Replicates, at_least_two};
use crate::data::RowSet;
use crate::error::ModelError;
use crate::likelihood::{Engine, Layout, Shard, Units, Weights};
use crate::{Error, Result};

/// If more resamples than this share have no optimum, the rest are no picture of the sampling distribution.
const MOST_FAILED: f64 = 0.1;
const MOST_RESAMPLES: usize = 1_000_000;
/// Frequency weights are resampled one observation at a time.
const MOST_OBSERVATIONS: f64 = 1e8;

/// Standard errors from fits to resampled data, on all cores. The result depends on the seed alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bootstrap {
    resamples: usize,
    seed: u64,
    pub(super) cluster: Option<String>,
}

impl Bootstrap {
    /// This many resamples of the rows, or of the groups of a grouped likelihood.
    pub fn new(resamples: usize) -> Self {
        Self { resamples, seed: 0, cluster: None }
    }

    /// Draws the resamples from this seed, and not from 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Resamples whole levels of this column.
    #[must_use]
    pub fn by(self, cluster: &str) -> Self {
        Self { cluster: Some(cluster.to_owned()), ..self }
    }

    /// The covariance of what `refit` finds on each resample of `shard`.
    pub(crate) fn covariance(
        &self,
        engine: &mut Engine<'_>,
        shard: &Shard<'_>,
        point: &[f64],
        refit: &(dyn Fn(&Units) -> Result<Vec<f64>> + Sync),
    ) -> Result<(DMatrix<f64>, Replicates)> {
        if !(2..=MOST_RESAMPLES).contains(&self.resamples) {
            let (name, expected) =
                ("the number of resamples".to_owned(), format!("from 2 to {MOST_RESAMPLES}"));
            return Err(ModelError::InvalidValue { name, value: self.resamples as f64, expected }.into());
        }
        let layout = engine.layout;
        // A likelihood in one piece, such as Cox's, is resampled by its rows if their order does not matter.
        let rows = (shard.units.len() == 1 && engine.ignores_order(shard, point)?)
            .then(|| Units::of_rows(&RowSet::Listed(shard.units.unit(0))));
        let units = rows.as_ref().unwrap_or(&shard.units);
        let urn = Urn::new(layout, shard, units, self.cluster.as_deref())?;
        let draw = |seed| match urn.draw(units, seed) {
            drawn if rows.is_some() => {
                Units::of_groups(vec![drawn.first_rows().map(|row| row as u32).collect()])
            }
            drawn => drawn,
        };
        let mut seeds = Pcg64::seed_from_u64(self.seed);
        let seeds: Vec<u64> = (0..self.resamples).map(|_| seeds.random()).collect();
        let outcome = |seed| match refit(&draw(seed)) {
            Err(Error::Solve(_)) => Ok(None),
            other => other.map(Some),
        };
        let outcomes =
            seeds.into_par_iter().map(outcome).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let points: Vec<Vec<f64>> = outcomes.into_iter().flatten().collect();
        let (kept, failed) = (points.len(), self.resamples - points.len());
        if kept < 2 || failed as f64 > MOST_FAILED * self.resamples as f64 {
            return Err(ModelError::FailedResamples { failed, resamples: self.resamples }.into());
        }
        let mut deviations = DMatrix::from_iterator(layout.dimension, kept, points.into_iter().flatten());
        let mean = deviations.column_mean();
        deviations.column_iter_mut().for_each(|mut column| column -= &mean);
        let clusters = if let Urn::Clusters(clusters) = &urn { Some(clusters.len()) } else { None };
        let replicates = Replicates { clusters, resamples: Some((kept, failed)) };
        Ok((&deviations * deviations.transpose() / (kept - 1) as f64, replicates))
    }
}

/// What is drawn with replacement.
enum Urn {
    Units,
    /// The units of each cluster.
    Clusters(Vec<Vec<usize>>),
    /// The running total of the units' frequencies.
    Observations(Vec<f64>),
}

impl Urn {
    fn new(layout: &Layout, shard: &Shard<'_>, units: &Units, cluster: Option<&str>) -> Result<Self> {
        if units.len() <= layout.dimension && layout.resolved.specification.weights.is_none() {
            return Err(ModelError::TooFewParts { parts: units.len(), coefficients: layout.dimension }.into());
        }
        if let Some(column) = cluster {
            let (codes, levels) = shard.clusters(layout, column)?;
            let mut clusters = vec![Vec::new(); levels];
            units.first_rows().enumerate().for_each(|(index, row)| clusters[codes[row] as usize].push(index));
            clusters.retain(|members| !members.is_empty());
            at_least_two(clusters.len(), column)?;
            return Ok(Self::Clusters(clusters));
        }
        // Under a random intercept, frequencies count rows within the groups that are drawn.
        let (Some(Weights::Frequency(column)), None) =
            (&layout.resolved.specification.weights, &layout.random)
        else {
            return Ok(Self::Units);
        };
        let weights = shard.table.numbers(column)?;
        let mut total = 0.0;
        let running: Vec<f64> = (units.first_rows())
            .map(|row| {
                total += weights[row];
                total
            })
            .collect();
        if total > MOST_OBSERVATIONS {
            let (what, remedy) = ("resampling frequencies that add up to more than 10⁸", "use the sandwich");
            return Err(ModelError::Unsupported { what, remedy }.into());
        }
        Ok(Self::Observations(running))
    }

    /// The units come in their own order, so that the columns are read in order too.
    fn draw(&self, units: &Units, seed: u64) -> Units {
        let mut random = Pcg64::seed_from_u64(seed);
        let mut counts = vec![0usize; units.len()];
        match self {
            Self::Units => (0..units.len()).for_each(|_| counts[random.random_range(0..units.len())] += 1),
            Self::Clusters(clusters) => {
                let drawn = clusters.iter().flat_map(|_| &clusters[random.random_range(0..clusters.len())]);
                drawn.for_each(|&unit| counts[unit] += 1);
            }
            Self::Observations(running) => {
                let total = running[running.len() - 1];
                for _ in 0..total.round() as usize {
                    let position = random.random_range(0.0..total);
                    counts[running.partition_point(|&reached| reached <= position)] += 1;
                }
            }
        }
        let mut drawn = units.chosen(
            counts.into_iter().enumerate().flat_map(|(unit, count)| std::iter::repeat_n(unit, count)),
        );
        drawn.unweighted = matches!(self, Self::Observations(_));
        drawn
    }
}
