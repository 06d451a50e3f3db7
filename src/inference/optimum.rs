//! The estimates in the solver's coordinates, with their covariance: all that Wald inference needs.

use serde::{Deserialize, Serialize};

use super::estimate::{Estimate, Reference, Status};
use super::quantity::Quantity;
use super::target::Target;
use crate::Result;
use crate::likelihood::{CoefficientMap, Layout, Role};
use crate::objective::Order;
use crate::parameters::Constraint;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Optimum {
    pub(crate) layout: Layout,
    pub(crate) point: Vec<f64>,
    /// Row by row, and 0 for the coordinates on a bound. `None` on a kink.
    pub(crate) covariance: Option<Vec<f64>>,
    pub(crate) on_bound: Vec<usize>,
    /// The residual degrees of freedom of least squares.
    pub(crate) freedom: Option<f64>,
}

impl Optimum {
    pub(crate) fn reference(&self) -> Reference {
        Reference::new(self.freedom)
    }

    /// The covariance of two linear functions of the coordinates.
    pub(crate) fn covariance_of(&self, left: &[(usize, f64)], right: &[(usize, f64)]) -> f64 {
        let Some(covariance) = &self.covariance else { return f64::NAN };
        let row = |own: usize| &covariance[own * self.point.len()..];
        left.iter()
            .map(|&(own, a)| a * right.iter().map(|&(other, b)| b * row(own)[other]).sum::<f64>())
            .sum()
    }

    /// The variance of one, from a triangle of the matrix.
    fn variance_of(&self, slopes: &[(usize, f64)]) -> f64 {
        let Some(covariance) = &self.covariance else { return f64::NAN };
        let term = |(index, &(own, a)): (usize, &(usize, f64))| {
            let row = &covariance[own * self.point.len()..];
            a * (a * row[own] + 2.0 * slopes[..index].iter().map(|&(other, b)| b * row[other]).sum::<f64>())
        };
        slopes.iter().enumerate().map(term).sum()
    }

    /// The estimate of something with this value and these slopes in the coordinates.
    pub(super) fn delta(
        &self,
        value: f64,
        slopes: &[(usize, f64)],
        link: Constraint,
        reference: Reference,
    ) -> Estimate {
        let mut moving = slopes.iter().filter(|slope| slope.1 != 0.0).peekable();
        let status = match self.covariance {
            _ if moving.peek().is_some() && moving.all(|slope| self.on_bound.contains(&slope.0)) => {
                Status::OnBound
            }
            Some(_) => Status::Estimated,
            None => Status::OnKink,
        };
        Estimate::new(value, self.variance_of(slopes).abs().sqrt(), link, status, reference)
    }

    pub(super) fn of_role(&self, role: &Role, link: Constraint, reference: Reference) -> Estimate {
        let status = match role {
            Role::Estimated(terms) => return self.delta(role.value(&self.point), terms, link, reference),
            Role::Fixed(_) => Status::Fixed,
            Role::Vanished => Status::OnBound,
            Role::Omitted => return Estimate::new(f64::NAN, f64::NAN, link, Status::Omitted, reference),
        };
        Estimate::new(role.value(&self.point), f64::NAN, link, status, reference)
    }

    /// Every coefficient with its name.
    pub(crate) fn coefficients(&self) -> Vec<(String, Estimate)> {
        let (layout, reference) = (&self.layout, self.reference());
        let named = |(place, role)| {
            // A bounded constant has no link, but its interval keeps to the bounds.
            let link = Some(layout.constraint(place)).filter(|own| matches!(own, Constraint::Closed { .. }));
            (layout.name(place), self.of_role(&role, link.unwrap_or_default(), reference))
        };
        layout.places().zip(CoefficientMap::new(layout).roles).map(named).collect()
    }

    pub(crate) fn estimate(&self, quantity: &Quantity) -> Result<Estimate> {
        let mut target = Target::new(&self.layout, quantity)?;
        let estimate = match &target {
            Target::Linear { role, shift: 0.0, link } => self.of_role(role, *link, self.reference()),
            _ => {
                let at = target.evaluate(&self.point, Order::Gradient)?;
                self.delta(at.value, &sparse(&at.gradient), Constraint::Free, self.reference())
            }
        };
        Ok(estimate.within(quantity.range(&self.layout)))
    }
}

/// The entries of `dense` that are not 0.
pub(super) fn sparse(dense: &[f64]) -> Vec<(usize, f64)> {
    dense.iter().copied().enumerate().filter(|entry| entry.1 != 0.0).collect()
}
