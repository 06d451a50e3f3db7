//! The best fit at which some quantities have given values.
//!
//! A stiff spring pulls each quantity towards an aim. Wherever it comes to rest, the point is exactly the
//! best one for the values that the quantities then have, and the spring's force is the slope of the profile
//! log-likelihood (Nocedal and Wright, section 17.3). So any smooth function can be held, on any solver.

use super::covariance::Information;
use super::optimum::{Optimum, sparse};
use super::target::Target;
use crate::error::Cause;
use crate::likelihood::{Addend, LikelihoodProblem, Sums};
use crate::objective::Order;
use crate::solve::{self, Solver};
use crate::{Error, Result};

/// The width of a spring, in standard errors. It gives way by the square of this, and costs the Hessian
/// that many digits.
pub(super) const WIDTH: f64 = 0.02;

pub(super) struct Spring {
    pub(super) target: Target,
    pub(super) aim: f64,
    pub(super) width: f64,
}

impl Addend for Spring {
    fn add(&mut self, point: &[f64], order: Order, sums: &mut Sums) -> Result<()> {
        let at = self.target.try_evaluate(point, order)?;
        let (stiffness, stretch) = (self.width.powi(-2), at.value - self.aim);
        sums.subtract_square(stiffness, stretch, &sparse(&at.gradient));
        sums.magnitude += stiffness * (stretch * self.aim).abs();
        sums.hessian.iter_mut().zip(&at.hessian).for_each(|(sum, own)| *sum -= stiffness * stretch * own);
        Ok(())
    }
}

/// A fit together with its likelihood on its rows.
pub(crate) struct Surface<'a, 'l> {
    pub(crate) optimum: &'a Optimum,
    pub(crate) problem: LikelihoodProblem<'a, 'l>,
    /// The log-likelihood with any penalties, and its derivatives, at the optimum.
    pub(crate) top: Sums,
    /// Where the last coordinate, the logarithm of a standard deviation that is 0 at the optimum, starts each
    /// time. From far down it would not find its way up when something else is held.
    pub(crate) revival: Option<f64>,
}

impl Surface<'_, '_> {
    /// Where the springs come to rest from `start`, and the log-likelihood there.
    pub(super) fn settle(&mut self, springs: &mut [Spring], start: &[f64]) -> Result<(Vec<f64>, f64)> {
        let start =
            &self.revival.map_or(start.to_vec(), |last| [&start[..start.len() - 1], &[last]].concat());
        let mut pulled = self.problem.on(None);
        springs.iter_mut().for_each(|spring| pulled.addends.push(spring));
        let point = match solve::run(&mut pulled, start, &Solver::default()) {
            Ok(solution) => solution.point,
            // The supremum over the other coefficients counts, whether or not they attain it.
            Err(Error::Solve(error)) => match (&error.cause, &error.best) {
                (
                    Cause::Unbounded { .. } | Cause::NotIdentified { .. } | Cause::EdgeOfDomain { .. },
                    Some(best),
                ) => best.point.clone(),
                _ => return Err(Error::Solve(error)),
            },
            Err(other) => return Err(other),
        };
        let value = self.problem.total(&point, Order::Value)?.value;
        Ok((point, value))
    }

    /// The value of `target` at the optimum, and about how far it moves for the log-likelihood to fall by ½.
    pub(super) fn locate(&self, target: &mut Target) -> Result<(f64, f64)> {
        let point = &self.optimum.point;
        let at = target.evaluate(point, Order::Gradient)?;
        let hessian: Vec<f64> = self.top.hessian.iter().map(|entry| -entry).collect();
        let inverse = Information { point, hessian: &hessian, on_bound: &[] }.invert(&hessian, "");
        let slopes = sparse(&at.gradient);
        let variance = match inverse {
            Ok(inverse) => crate::linalg::quadratic_form(inverse.as_slice(), &at.gradient),
            // On a bound or a kink the Hessian need not be definite.
            Err(_) => (slopes.iter())
                .map(|&(own, slope)| {
                    slope * slope / hessian[own * (point.len() + 1)].abs().max(self.top.gradient[own].powi(2))
                })
                .sum(),
        };
        Ok((at.value, if variance.is_normal() { variance.sqrt() } else { 0.1 * at.value.abs().max(1.0) }))
    }
}
