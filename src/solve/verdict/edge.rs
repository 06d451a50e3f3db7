//! Points at which the gradient is large but of no use.

use super::ray::Ray;
use super::{Finding, Inquiry, blame};
use crate::Result;
use crate::error::Cause;
use crate::linalg::largest;
use crate::objective::Order;
use crate::solve::driver::Halt;

impl Inquiry<'_, '_> {
    /// The gradient is not small, yet Newton's method cannot use it: an edge or a kink is in the way.
    pub(super) fn examine_obstacle(&mut self, halt: &Halt, dense: bool) -> Result<Finding> {
        self.run.function.evaluate(&mut self.run.state, Order::Gradient)?;
        if matches!(halt, Halt::Slow) {
            if dense && self.run.trail.streak < 16 {
                self.descend_through_kinks(100)?;
            }
            return Ok(Finding::Resume);
        }
        if let Some(finding) = self.examine_edge()? {
            return Ok(finding);
        }
        let n = self.run.state.point.len();
        if dense && self.descend_through_kinks(200 * n + 200)? {
            return Ok(Finding::Resume);
        }
        let finding = if dense { self.balance_gradients()? } else { None };
        Ok(finding
            .unwrap_or_else(|| Finding::Failure(Cause::Stalled { gradient_norm: self.run.gradient_norm() })))
    }

    /// If a tiny move downhill in some variables leaves the domain, slides along the others, or reports them.
    pub(super) fn examine_edge(&mut self) -> Result<Option<Finding>> {
        let gradient = self.run.function.projected_gradient(&self.run.state);
        let downhill = |(j, g): (usize, &f64)| {
            if g.abs() * self.run.trail.size(j) <= 1e6 * self.run.state.noise {
                0.0
            } else {
                -self.run.trail.size(j).copysign(*g)
            }
        };
        let mut blocked: Vec<f64> = gradient.iter().enumerate().map(downhill).collect();
        if largest(&blocked) == 0.0 || self.sample(&blocked, 1e-7, self.run.state.order)?.is_finite() {
            return Ok(None);
        }
        let (mut slid, all) = (false, blocked.clone());
        for j in (0..blocked.len().min(500)).filter(|&j| all[j] != 0.0) {
            let mut axis = super::axis(blocked.len(), j, blocked[j]);
            if self.sample(&axis, 1e-7, Order::Gradient)?.is_finite() {
                blocked[j] = 0.0;
            } else {
                // Away from the edge, in case a slope that points at it misleads.
                axis[j] = -axis[j];
            }
            if let Ray { better: Some((distance, _)), .. } = self.follow(&axis, 1e-7)? {
                slid |= self.move_to(&axis, distance)?.is_some();
            }
        }
        let blocked = if largest(&blocked) > 0.0 { blocked } else { all };
        let cause = Cause::EdgeOfDomain { names: blame::names(self.run, [&blocked[..]], &[]) };
        Ok(Some(if slid { Finding::Slid(cause) } else { Finding::Failure(cause) }))
    }
}
