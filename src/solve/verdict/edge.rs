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
        let slow = matches!(halt, Halt::Slow);
        if slow && !(dense && self.run.state.is_piecewise()) {
            if dense && self.run.trail.streak < 16 {
                self.descend_through_kinks(100)?;
            }
            return Ok(Finding::Resume);
        }
        if !slow && let Some(finding) = self.examine_edge()? {
            return Ok(finding);
        }
        Ok(match if dense { self.settle_among_kinks()? } else { None } {
            Some(finding) => finding,
            None if slow => Finding::Resume,
            None => Finding::Failure(Cause::Stalled { gradient_norm: self.run.gradient_norm() }),
        })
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
        // A march whose slope has all but gone has met overflow, not an edge.
        let slope = -crate::linalg::dot(&gradient, &blocked);
        if let Some(march) = &self.run.trail.march
            && self.span(&march.step) < 1e4
            && slope <= 0.1 * self.run.trail.gain(&self.run.state)
        {
            return Ok(Some(Finding::Failure(blame::unbounded(self.run, &march.step, None))));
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
