//! Flat valleys that curve, which a straight line soon leaves.

use super::survey::{Survey, partial_newton_step};
use super::{Finding, Inquiry, blame};
use crate::Result;
use crate::linalg::{difference, dot};
use crate::objective::Order;

/// A variable that has grown by this factor, and meets no rise ahead, is running away.
const GROWN: f64 = 1e4;

impl Inquiry<'_, '_> {
    /// Compares the value with that on the valley's floor, some way along each flat direction.
    pub(super) fn follow_valleys(&mut self, survey: &Survey) -> Result<Option<Finding>> {
        let least = self.margin.max(f64::EPSILON.powi(2) * self.run.trail.gain(&self.run.state));
        for (_, direction) in survey.flat.iter().take(4) {
            for share in [0.3, -0.3, 0.01, -0.01] {
                if self.floor(survey, direction, share * self.span(direction))?
                    < self.run.state.value() - least
                {
                    self.run.accept();
                    return Ok(Some(Finding::Resume));
                }
            }
        }
        Ok(None)
    }

    /// The finding for a singular point that lies so far out along a valley that its slope is lost in
    /// rounding.
    pub(super) fn lost_in_valley(&mut self, survey: &Survey) -> Result<Option<Finding>> {
        let (point, start) = (&self.run.state.point, &self.run.trail.start);
        let grown = |j: usize| if point[j].abs() > GROWN * start[j].abs().max(1.0) { point[j] } else { 0.0 };
        let grown: Vec<f64> = (0..point.len()).map(grown).collect();
        if survey.flat.is_empty() {
            return Ok(None);
        }
        let travel = difference(point, start);
        let outwards = survey.combine(|j| if grown[j] == 0.0 { 0.0 } else { travel[j] });
        let (value, leaders) = (self.run.state.value(), survey.flat.iter().map(|(_, direction)| direction));
        for direction in [&outwards, &grown].into_iter().chain(leaders.take(4)) {
            let span = self.span(direction);
            let carried = |&j: &usize| grown[j] != 0.0 && (direction[j] * span / grown[j]).abs() > 0.1;
            let Some(j) = (0..grown.len()).find(carried) else { continue };
            let span = span.copysign(direction[j] * grown[j]);
            // A straight valley that is level all the way back is a set of minima, as is a floor at zero.
            let straight = self.sample(direction, -span, Order::Value)? <= value + self.margin;
            if !straight
                && value.abs() > self.margin
                && self.floor(survey, direction, 0.1 * span)? <= value + self.margin
            {
                return Ok(Some(Finding::Failure(blame::unbounded(self.run, &grown, None))));
            }
        }
        Ok(None)
    }

    /// Steps along `direction`, then takes Newton steps in the well-determined variables. Returns the value
    /// at the trial point so reached.
    fn floor(&mut self, survey: &Survey, direction: &[f64], distance: f64) -> Result<f64> {
        self.sample(direction, distance, Order::Hessian)?;
        let run = &mut *self.run;
        for _ in 0..10 {
            let step = run.trial.finite.then(|| partial_newton_step(&run.trial, &survey.excluded)).flatten();
            let Some(step) = step.filter(|step| -dot(step, run.trial.gradient()) > 1e-2 * self.margin) else {
                break;
            };
            let origin = run.trial.point.clone();
            run.function.evaluate_along(&mut run.trial, (&origin, &step), 1.0, Order::Hessian)?;
        }
        Ok(run.trial.value())
    }
}
