//! Minima where the gradient jumps.
//!
//! The point that `descent` reaches is a minimum if zero lies in the convex hull of the gradients around it; if
//! not, the shortest vector in the hull is a direction of descent.

use super::survey::Survey;
use super::{Finding, Inquiry, blame};
use crate::Result;
use crate::error::Cause;
use crate::linalg::{Hull, absolute_dot, generic_entry, largest, norm};
use crate::objective::Order;

/// The shortest gradient in the hull counts as zero below this share of the gradients around it.
const BALANCE: f64 = 1e-6;

/// Unless it is below this share, a few more gradients are gathered in case it points along a narrow valley.
const EXACT_BALANCE: f64 = 1e-12;

/// A share of the variables' sizes that is well beyond rounding, and within any curvature.
const BESIDE: f64 = 1e-9;

/// The steps of BFGS that a whole run may take among kinks, for each variable.
const STEPS: usize = 1000;

/// How often descent and the gathering of gradients may take turns.
const TURNS: usize = 50;

impl Inquiry<'_, '_> {
    /// Descends and balances until the point is a minimum or smooth, or neither helps.
    pub(super) fn settle_among_kinks(&mut self) -> Result<Option<Finding>> {
        let (iterations, mut moved) = (200 * self.run.state.point.len() + 200, false);
        for _ in 0..TURNS {
            if self.run.kink_steps > STEPS * (self.run.state.point.len() + 1) {
                break;
            }
            let descended = self.descend_through_kinks(iterations)?;
            moved |= descended;
            if descended && (!self.run.state.is_piecewise() || self.is_smooth_here()?) {
                break;
            }
            match self.balance_gradients()? {
                // Gradients also balance in a valley that is narrow enough, and BFGS finds its way along that.
                _ if self.run.state.is_piecewise() && self.descend_from_beside(iterations)? => moved = true,
                Some(Finding::Resume) => moved = true,
                None if descended => {}
                None => break,
                minimum => return Ok(minimum),
            }
        }
        Ok(moved.then_some(Finding::Resume))
    }

    /// The finding for a point that seems to be a minimum on a kink.
    pub(super) fn confirm_kink(&mut self) -> Result<Finding> {
        if let Some(finding) = self.plateau_beyond()? {
            return Ok(finding);
        }
        let (n, likelihood) = (self.run.state.point.len(), self.run.function.is_likelihood());
        let generic: Vec<f64> = (0..n).map(|j| self.run.trail.size(j) * generic_entry(j, 0)).collect();
        let (near, far) = (self.slope(&generic, BESIDE)?, self.slope(&generic, 2.0 * BESIDE)?);
        // A density that soars at the edge of its support peaks where rounding takes over.
        if likelihood && (near + self.slope(&generic, -BESIDE)?).is_nan() {
            let names = blame::names(self.run, [&generic[..]], &[]);
            return Ok(Finding::Failure(Cause::EdgeOfDomain { names }));
        }
        if self.run.state.is_piecewise() || likelihood {
            return Ok(self.hidden_descent()?.unwrap_or(Finding::Minimum { kink: true }));
        }
        // A norm has a kink with no branch. Along a level valley only rounding errors look like one.
        Ok(Finding::Minimum { kink: far.is_nan() || far < 1.5 * near })
    }

    /// Whether the Hessian is regular and explains the gradient, so that Newton's method can finish.
    fn is_smooth_here(&mut self) -> Result<bool> {
        self.run.function.raise(&mut self.run.state, Order::Hessian)?;
        let survey = self.run.state.finite.then(|| Survey::dense(self.run, 0.0));
        Ok(survey.is_none_or(|survey| survey.flat.is_empty() && survey.decrement <= 1e3 * self.margin))
    }

    /// The scale of each variable. The Hessian knows nothing of kinks, but the scores of a likelihood do.
    pub(super) fn sizes(&mut self) -> Result<Vec<f64>> {
        let (n, run) = (self.run.state.point.len(), &mut *self.run);
        let mut sizes: Vec<f64> = (0..n).map(|j| run.trail.size(j)).collect();
        if run.function.profile.scores {
            let mut products = vec![0.0; n * n];
            run.function.counts.gradients += 1;
            run.function.problem.score_products(&run.state.point, &mut products)?;
            let rows = run.function.profile.rows.unwrap_or(100) as f64;
            for (size, square) in sizes.iter_mut().zip(products.iter().step_by(n + 1)) {
                *size = Some((rows / square).sqrt()).filter(|size| size.is_normal()).unwrap_or(*size);
            }
        }
        Ok(sizes)
    }

    /// Gathers gradients from just across the kinks until they balance, or until they show a way down.
    fn balance_gradients(&mut self) -> Result<Option<Finding>> {
        let (n, sizes) = (self.run.state.point.len(), self.sizes()?);
        let mut gradients = vec![self.run.function.projected_gradient(&self.run.state)];
        let (mut hull, mut steepest, widest) = (Hull::default(), vec![0.0f64; n], largest(&sizes).max(1.0));
        let mut balanced = 0;
        'gather: for _ in 0..50 * n + 50 {
            steepest
                .iter_mut()
                .zip(&gradients[gradients.len() - 1])
                .for_each(|(most, g)| *most = most.max(g.abs()));
            // Each slope is measured against the steepest in its own variable, which a size may belie: one that has
            // sat on a kink at 0 seems tiny. Only slopes that are negligible over any size are let off.
            let unit =
                steepest.iter().zip(&sizes).map(|(g, size)| g * size).fold(f64::MIN_POSITIVE, f64::max);
            let weights: Vec<f64> = steepest.iter().map(|g| g.recip().min(widest / unit)).collect();
            let weighted =
                |vector: &Vec<f64>| vector.iter().zip(&weights).map(|(g, weight)| g * weight).collect();
            let shortest = hull.shortest(&gradients.iter().map(weighted).collect::<Vec<_>>());
            let length = norm(&shortest);
            balanced += usize::from(length <= BALANCE);
            if length <= EXACT_BALANCE || balanced > 2 * n + 10 {
                break;
            }
            let mut direction: Vec<f64> = weighted(&shortest);
            crate::linalg::scale(&mut direction, -1.0 / length);
            // The first distance at which the slope has turned shows the far side of a kink.
            let mut distance = 4.0 * f64::EPSILON * Self::distance_of(&direction, |j| sizes[j]);
            let furthest = widest / largest(&direction);
            loop {
                let slope = self.slope(&direction, distance)?;
                let value = self.run.trial.value();
                if value < self.run.state.value() - self.margin {
                    let ray = self.follow(&direction, distance)?;
                    return self.move_to(&direction, ray.better.map_or(distance, |(distance, _)| distance));
                }
                if slope.is_nan() || !(f64::MIN_POSITIVE..furthest).contains(&distance) {
                    break 'gather;
                }
                if slope > -0.5 * length {
                    break;
                }
                // A value that rises where the slope falls has jumped, or lost a derivative.
                if value > self.run.state.value() + 10.0 * self.margin {
                    return Ok(None);
                }
                distance *= 4.0;
            }
            let mut across = self.run.trial.gradient().to_vec();
            let held = |j: usize| self.run.function.blocks(j, self.run.state.point[j], -across[j]);
            let held: Vec<bool> = (0..n).map(held).collect();
            crate::linalg::clear_marked(&mut across, &held);
            gradients.push(across);
        }
        Ok((balanced > 0).then_some(Finding::Minimum { kink: true }))
    }

    /// Whether the rise at `distance` along a flat direction comes from a jump in the slope: then the
    /// curvature there explains next to none of it.
    pub(super) fn rises_by_kink(&mut self, direction: &[f64], distance: f64) -> Result<bool> {
        let slope = self.slope(direction, distance)?;
        let rounding = 1e3 * f64::EPSILON * absolute_dot(self.run.trial.gradient(), direction);
        let further = self.slope(direction, distance * (1.0 + 1e-3))?;
        Ok(slope > rounding
            && slope * distance > 0.5 * self.margin
            && (further - slope).abs() <= 1e-4 * slope)
    }
}
