//! A [`Quantity`] that is one number, as a function of the solver's coordinates.

use super::optimum::sparse;
use super::quantity::{Quantity, Subject};
use crate::Result;
use crate::data::{RowSet, Table};
use crate::error::ModelError;
use crate::likelihood::{Layout, Projection, Role, Shard, Sums, Wanted};
use crate::objective::Order;
use crate::parameters::Constraint;

pub(super) enum Target {
    /// A combination of coordinates plus `shift`, which `link` takes to the scale that the user asked for.
    Linear { role: Role, shift: f64, link: Constraint },
    /// A function, and the one row that it is evaluated in.
    Function(Box<(Projection, Table<'static>)>),
}

impl Target {
    pub(super) fn new(layout: &Layout, quantity: &Quantity) -> Result<Self> {
        match &quantity.subject {
            Subject::Named(name) => match layout.entry(name) {
                Some((parameter, entry)) => {
                    if let Some((role, link)) = layout.constant_entry(parameter, entry) {
                        return Ok(Self::Linear { role, shift: 0.0, link });
                    }
                }
                None => {
                    return Ok(Self::Linear {
                        role: layout.estimable(name)?,
                        shift: 0.0,
                        link: Constraint::Free,
                    });
                }
            },
            Subject::Combination(terms) => {
                let (mut slopes, mut shift) = (vec![0.0; layout.dimension], 0.0);
                for (name, factor) in terms {
                    let role = layout.estimable(name)?;
                    role.terms().iter().for_each(|&(coordinate, own)| slopes[coordinate] += factor * own);
                    shift += factor * role.constant();
                }
                return Ok(Self::linear(&slopes, shift));
            }
            Subject::Function(_) => {}
        }
        let (projection, row) = (quantity.project(layout, false)?, quantity.settle(&Table::new(), 1)?);
        if let Some(column) = projection.columns().into_iter().find(|column| !row.contains(column)) {
            return Err(
                ModelError::NotConstant { quantity: quantity.label(), column: column.to_owned() }.into()
            );
        }
        Ok(Self::Function(Box::new((projection, row))))
    }

    pub(super) fn linear(slopes: &[f64], shift: f64) -> Self {
        Self::Linear { role: Role::Estimated(sparse(slopes)), shift, link: Constraint::Free }
    }

    pub(super) fn link(&self) -> Constraint {
        if let Self::Linear { link, .. } = self { *link } else { Constraint::Free }
    }

    /// The value, before any link, and its derivatives. The value is NaN outside the function's domain.
    pub(super) fn try_evaluate(&mut self, point: &[f64], order: Order) -> Result<Sums> {
        match self {
            Self::Linear { role, shift, .. } => {
                let mut sums = Sums::new(point.len(), Wanted::Derivatives(Order::Gradient));
                sums.value = role.value(point) + *shift;
                role.terms().iter().for_each(|&(coordinate, factor)| sums.gradient[coordinate] += factor);
                Ok(sums)
            }
            Self::Function(function) => {
                let (projection, row) = &**function;
                let shard =
                    Shard::new(&projection.function.signature, &projection.layout, row, &RowSet::All(1))?;
                let sums = projection.engine().sum(
                    &shard,
                    &shard.units,
                    &projection.point(point),
                    Wanted::Derivatives(order),
                )?;
                Ok(projection.pull_back(sums, point.len()))
            }
        }
    }

    pub(super) fn evaluate(&mut self, point: &[f64], order: Order) -> Result<Sums> {
        let sums = self.try_evaluate(point, order)?;
        match (self, &sums.failed_row) {
            (Self::Function(function), Some(location)) => Err(ModelError::NotFinite {
                function: function.0.function.signature.name,
                location: location.clone(),
            }
            .into()),
            _ => Ok(sums),
        }
    }
}
