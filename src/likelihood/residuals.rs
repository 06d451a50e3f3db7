//! A row function that gives residuals, as a least-squares problem.

use super::engine::Engine;
use super::shard::Shard;
use super::units::Units;
use crate::error::ModelError;
use crate::objective::{Evaluation, Order, Problem, Profile};
use crate::{Error, Result};

pub(crate) struct ResidualProblem<'a, 'l> {
    pub(crate) engine: &'a mut Engine<'l>,
    pub(crate) shard: &'a Shard<'a>,
    pub(crate) units: &'a Units,
}

impl Problem for ResidualProblem<'_, '_> {
    fn dimension(&self) -> usize {
        self.engine.layout.dimension
    }

    fn profile(&self) -> Profile {
        let mut profile = Profile::new(Order::Value);
        profile.residuals = Some(self.units.len());
        profile
    }

    fn evaluate(&mut self, point: &[f64], _: Order, evaluation: &mut Evaluation) -> Result<()> {
        let mut residuals = vec![0.0; self.units.len()];
        self.residuals(point, &mut residuals, None)?;
        evaluation.value = 0.5 * crate::linalg::dot(&residuals, &residuals);
        Ok(())
    }

    fn residuals(
        &mut self,
        point: &[f64],
        residuals: &mut [f64],
        mut jacobian: Option<&mut [f64]>,
    ) -> Result<()> {
        let (count, mut index) = (residuals.len(), 0);
        jacobian.iter_mut().for_each(|jacobian| jacobian.fill(0.0));
        let outcome = self.engine.for_each_score(self.shard, self.units, point, &mut |unit| {
            let factor = unit.weight.sqrt();
            residuals[index] = factor * unit.value;
            if let Some(jacobian) = &mut jacobian {
                unit.score
                    .iter()
                    .for_each(|&(coordinate, slope)| jacobian[coordinate * count + index] += factor * slope);
            }
            index += 1;
        });
        match outcome {
            Err(Error::Model(error)) if matches!(*error, ModelError::NotFinite { .. }) => {
                residuals.fill(f64::NAN)
            }
            other => other?,
        }
        Ok(())
    }

    super::problem::report_by_layout!();
}
