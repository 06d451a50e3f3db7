//! The covariance of the estimates, from the Hessian and the scores.

use std::fmt;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::bootstrap::Bootstrap;
use crate::Result;
use crate::error::ModelError;
use crate::likelihood::{LikelihoodProblem, Wanted, Weights};
use crate::linalg::{Cholesky, isolate};

/// How standard errors are found. H is the observed information and s the score of a row, group or period.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Covariance {
    /// H⁻¹. The default, except with sampling weights, which imply the sandwich.
    #[default]
    Observed,
    /// (Σ s sᵀ)⁻¹.
    OuterProduct,
    /// H⁻¹ (Σ s sᵀ) H⁻¹, which holds under a wrong model too. It has no small-sample factor (HC0).
    Sandwich,
    /// The sandwich with the scores summed within each of the G levels of a column, times G / (G − 1).
    Clustered(String),
    /// The covariance of fits to resampled rows or clusters.
    Bootstrap(Bootstrap),
}

impl Covariance {
    /// [`Covariance::Clustered`] by this column.
    pub fn clustered(column: &str) -> Self {
        Self::Clustered(column.to_owned())
    }

    pub(crate) fn cluster(&self) -> Option<&str> {
        match self {
            Self::Clustered(column) => Some(column),
            Self::Bootstrap(bootstrap) => bootstrap.cluster.as_deref(),
            _ => None,
        }
    }
}

impl From<Bootstrap> for Covariance {
    fn from(bootstrap: Bootstrap) -> Self {
        Self::Bootstrap(bootstrap)
    }
}

impl fmt::Display for Covariance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Observed => "observed information",
            Self::OuterProduct => "outer product of scores",
            Self::Sandwich | Self::Clustered(_) => "sandwich",
            Self::Bootstrap(_) => "bootstrap",
        })?;
        self.cluster().map_or(Ok(()), |column| write!(formatter, ", clustered by {column}"))
    }
}

/// What a clustered or resampled covariance rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replicates {
    pub(crate) clusters: Option<usize>,
    /// The resamples that had an optimum, and those that had none.
    pub(crate) resamples: Option<(usize, usize)>,
}

/// The curvature of a likelihood at a point, in the coordinates that are not on a bound.
pub(crate) struct Information<'a> {
    pub(crate) point: &'a [f64],
    /// Of minus the log-likelihood.
    pub(crate) hessian: &'a [f64],
    pub(crate) on_bound: &'a [usize],
}

impl Information<'_> {
    /// The inverse over the free coordinates, with zeros for the others.
    pub(crate) fn invert(&self, matrix: &[f64], what: &'static str) -> Result<DMatrix<f64>> {
        let size = self.point.len();
        let mut isolated = std::borrow::Cow::Borrowed(matrix);
        if !self.on_bound.is_empty() {
            isolate(isolated.to_mut(), &(0..size).map(|j| self.on_bound.contains(&j)).collect::<Vec<_>>());
        }
        let mut inverse = Cholesky::new(&isolated, size).ok_or(ModelError::Singular { what })?.inverse();
        self.on_bound.iter().for_each(|&held| inverse[(held, held)] = 0.0);
        Ok(inverse)
    }

    /// Any covariance but the bootstrap.
    pub(crate) fn covariance(
        &self,
        kind: &Covariance,
        problem: &mut LikelihoodProblem<'_, '_>,
    ) -> Result<(DMatrix<f64>, Replicates)> {
        let (size, mut replicates) = (self.point.len(), Replicates::default());
        let bread = || self.invert(self.hessian, "the observed information");
        if *kind == Covariance::Observed {
            return Ok((bread()?, replicates));
        }
        let parts = problem.engine.parts(problem.corpus);
        if parts <= size {
            return Err(ModelError::TooFewParts { parts, coefficients: size }.into());
        }
        let meat = if let Covariance::Clustered(column) = kind {
            let (products, clusters) = self.cluster_products(column, problem)?;
            replicates.clusters = Some(clusters);
            products
        } else {
            let sampled =
                matches!(problem.engine.layout.resolved.specification.weights, Some(Weights::Sampling(_)));
            let sums =
                problem.sum(self.point, Wanted::ScoreProducts { power: if sampled { 2 } else { 1 } })?;
            problem.engine.require_finite(&sums)?;
            DMatrix::from_vec(size, size, sums.hessian)
        };
        if *kind == Covariance::OuterProduct {
            return Ok((self.invert(meat.as_slice(), "the outer product of the scores")?, replicates));
        }
        let bread = bread()?;
        Ok((&bread * meat * &bread, replicates))
    }

    fn cluster_products(
        &self,
        column: &str,
        problem: &mut LikelihoodProblem<'_, '_>,
    ) -> Result<(DMatrix<f64>, usize)> {
        let shard = problem.corpus.whole("a clustered covariance")?;
        let (codes, levels) = shard.clusters(problem.engine.layout, column)?;
        let mut totals = DMatrix::<f64>::zeros(self.point.len(), levels);
        let mut met = vec![false; levels];
        problem.engine.for_each_score(shard, &shard.units, self.point, &mut |unit| {
            let cluster = codes[unit.row] as usize;
            met[cluster] = true;
            unit.score
                .iter()
                .for_each(|&(coordinate, slope)| totals[(coordinate, cluster)] += unit.weight * slope);
        })?;
        let clusters = at_least_two(met.iter().filter(|&&met| met).count(), column)?;
        Ok((&totals * totals.transpose() * (clusters as f64 / (clusters - 1) as f64), clusters))
    }
}

pub(super) fn at_least_two(clusters: usize, column: &str) -> Result<usize> {
    let (name, expected) = (format!("the number of clusters in {column}"), "at least 2".to_owned());
    if clusters < 2 {
        Err(ModelError::InvalidValue { name, value: clusters as f64, expected }.into())
    } else {
        Ok(clusters)
    }
}
