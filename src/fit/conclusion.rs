//! From a verified optimum to a [`Fit`]: the covariance, and the log-likelihood apart from any penalty.

use nalgebra::DMatrix;

use super::ascent::Ascent;
use super::result::{Fit, Record};
use crate::Result;
use crate::error::ModelError;
use crate::inference::{Covariance, Information, Optimum, Penalties, Replicates};
use crate::likelihood::{LikelihoodProblem, Units, Wanted, Weights};
use crate::objective::Order;
use crate::solve::Solution;

impl Ascent<'_, '_, '_> {
    pub(super) fn conclude(&mut self, mut solution: Solution) -> Result<Fit> {
        let (model, layout, tally) = (self.model, self.problem.engine.layout, &self.survey.tally);
        let (size, kind) = (layout.dimension, model.covariance_kind());
        let counted = matches!(model.specification.weights, Some(Weights::Frequency(_)));
        let observations = if counted { tally.weight } else { tally.used as f64 };
        let mut value = -solution.evaluation.value;
        let mut coefficients =
            size as f64 + f64::from(layout.random.as_ref().is_some_and(|random| random.vanished));
        let mut penalty = None;
        if model.loss.is_some() {
            let sums = self.problem.sum(&solution.point, Wanted::Derivatives(Order::Hessian))?;
            (value, solution.evaluation.hessian) =
                (sums.value, sums.hessian.iter().map(|entry| -entry).collect());
        }
        let information = Information {
            point: &solution.point,
            hessian: &solution.evaluation.hessian,
            on_bound: &solution.on_bound,
        };
        if !model.penalties.is_empty() {
            let added = self.problem.addends(&solution.point, Order::Hessian)?;
            // The effective number of coefficients is tr(H⁻¹ (H − P)), for a penalty with curvature P.
            if !solution.kink {
                coefficients += crate::linalg::dot(
                    information.invert(information.hessian, "the observed information")?.as_slice(),
                    &added.hessian,
                );
            }
            (value, penalty) = (value - added.value, Some(-added.value));
        }
        let freedom = model.loss.map(|_| observations - (size - solution.on_bound.len()) as f64);
        let (covariance, replicates) = match (&kind, freedom) {
            (Covariance::Bootstrap(bootstrap), _) => {
                let shard = self.problem.corpus.whole("the bootstrap")?;
                let refit = |units: &Units| {
                    let (engine, penalties) = (
                        &mut model.engine(layout, self.survey),
                        &mut Penalties::new(&model.penalties, layout)?,
                    );
                    let problem = LikelihoodProblem {
                        engine,
                        corpus: shard,
                        sample: Some(units),
                        addends: vec![penalties],
                    };
                    Ok(Ascent { model, survey: self.survey, problem }.solve(&solution.point)?.point)
                };
                bootstrap
                    .covariance(&mut model.engine(layout, self.survey), shard, &solution.point, &refit)
                    .map(|(covariance, replicates)| (Some(covariance), replicates))?
            }
            _ if solution.kink => (None, Replicates::default()),
            (Covariance::Observed, Some(freedom)) => {
                let mut covariance = solution
                    .covariance
                    .take()
                    .ok_or(ModelError::Singular { what: "JᵀJ over the spare rows" })?;
                // The solver counted each row once, and left NaN for what is on a bound.
                let factor = (freedom - observations + tally.used as f64) / freedom;
                covariance
                    .iter_mut()
                    .for_each(|entry| *entry = if entry.is_nan() { 0.0 } else { *entry * factor });
                (Some(DMatrix::from_vec(size, size, covariance)), Replicates::default())
            }
            _ => information
                .covariance(&kind, &mut self.problem)
                .map(|(covariance, replicates)| (Some(covariance), replicates))?,
        };
        let covariance = covariance.map(|matrix| matrix.data.into());
        let optimum = Optimum {
            layout: layout.clone(),
            point: solution.point,
            covariance,
            on_bound: solution.on_bound,
            freedom,
        };
        let record = Record {
            optimum,
            value,
            penalty,
            coefficients,
            observations,
            groups: self.survey.groups,
            tally: tally.clone(),
            covariance: kind,
            replicates,
            robust: model.loss.is_some_and(|loss| loss != crate::solve::Loss::Squared),
        };
        Ok(Fit { model: model.clone(), record, run: Some((solution.stop, solution.counts)) })
    }
}
