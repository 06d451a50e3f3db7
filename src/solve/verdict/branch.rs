//! Checking, by finite steps, derivatives that a branch or an escape may have hidden.

use super::{Finding, Inquiry};
use crate::Result;
use crate::linalg::{dot, generic_entry};
use crate::objective::{Order, Smoothness};

/// Variables that are tried one by one once a step in all of them has shown a discrepancy.
const AXES: usize = 500;

impl Inquiry<'_, '_> {
    /// The finding for a point that is a minimum if its derivatives are true.
    pub(super) fn check_branches(&mut self) -> Result<Finding> {
        if self.run.state.evaluation.smoothness < Smoothness::Branched {
            return Ok(Finding::Minimum { kink: false });
        }
        let (_, generic) = self.probes();
        if self.is_smooth(&generic, 1.0)? && self.is_smooth(&generic, -1.0)? {
            return Ok(Finding::Minimum { kink: false });
        }

        Ok(self.hidden_descent()?.unwrap_or(Finding::Minimum { kink: true }))
    }

    /// Follows each variable, and all together, by values alone, if a derivative may be hidden.
    pub(super) fn hidden_descent(&mut self) -> Result<Option<Finding>> {
        if self.run.state.evaluation.smoothness < Smoothness::Branched {
            return Ok(None);
        }
        let (steps, generic) = self.probes();
        let n = steps.len();
        for direction in (0..n.min(AXES)).map(|j| super::axis(n, j, steps[j])).chain([generic]) {
            if let Some(finding) = self.follow_line(&direction, 1.0)? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    /// A step in each variable that raises the value by a little more than noise, so that a hidden slope stands
    /// out; and a mixture of them.
    fn probes(&self) -> (Vec<f64>, Vec<f64>) {
        let (run, rise) = (&*self.run, 100.0 * self.margin);
        let mut steps: Vec<f64> = (0..run.state.point.len()).map(|j| 1e-6 * run.trail.size(j)).collect();
        if run.state.order == Order::Hessian {
            for (step, curvature) in steps.iter_mut().zip(run.state.curvatures()).filter(|(_, h)| *h > 0.0) {
                *step = (rise / curvature).sqrt().clamp(1e-3 * *step, 1e4 * *step);
            }
        }
        let generic = steps.iter().enumerate().map(|(j, step)| step * generic_entry(j, 0)).collect();
        (steps, generic)
    }

    /// Whether the change in value over a step agrees with the slopes at its ends. Across a kink or a hidden
    /// slope the trapezoid rule is wrong by half.
    fn is_smooth(&mut self, direction: &[f64], distance: f64) -> Result<bool> {
        if !self.sample(direction, distance, Order::Gradient)?.is_finite() {
            return Ok(true);
        }
        let (from, to) = (&self.run.state, &self.run.trial);
        let step = crate::linalg::difference(&to.point, &from.point);
        let by_slopes = 0.5 * (dot(from.gradient(), &step) + dot(to.gradient(), &step));
        let by_values = to.value() - from.value();
        let allowed = 0.1 * by_slopes.abs() + self.margin + 100.0 * to.noise;
        Ok((by_values - by_slopes).abs() <= allowed)
    }
}
