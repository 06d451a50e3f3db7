//! Smooth penalties and log-priors, which are added to the log-likelihood and reported apart from it.

use super::quantity::Quantity;
use super::target::Target;
use crate::Result;
use crate::error::ModelError;
use crate::likelihood::{Addend, CoefficientMap, Layout, Place, Role, Sums};
use crate::linalg::add_scaled;
use crate::objective::Order;

#[derive(Clone, Debug)]
pub(crate) enum Penalty {
    /// `strength / 2` times the sum of the squares of some coefficients.
    Ridge { strength: f64, names: Vec<String> },
    /// `factor` times a quantity is added to the log-likelihood.
    Smooth { quantity: Quantity, factor: f64 },
}

impl Penalty {
    /// The coefficients that it names. The name of a parameter stands for all its slopes.
    pub(crate) fn places(&self, layout: &Layout) -> Result<Vec<Place>> {
        let names: Vec<&String> = match self {
            Self::Ridge { names, .. } => names.iter().collect(),
            Self::Smooth { quantity, .. } => quantity.bound.iter().flat_map(|bound| &bound.1).collect(),
        };
        let mut places = Vec::new();
        for name in names {
            match layout.parameters.iter().position(|own| own.name == *name && !own.encoding.is_constant()) {
                Some(parameter) => {
                    let first = usize::from(layout.parameters[parameter].encoding.has_intercept());
                    let predictors = layout.predictors_of(parameter);
                    places.extend(
                        layout
                            .places()
                            .filter(|place| predictors.contains(&place.predictor) && place.column >= first),
                    );
                }
                None => places.push(layout.find(name)?),
            }
        }
        Ok(places)
    }
}

enum Term {
    Ridge(f64, Vec<Role>),
    Smooth(f64, Target),
}

/// The penalties of a model, in its coordinates.
pub(crate) struct Penalties(Vec<Term>);

impl Penalties {
    pub(crate) fn new(penalties: &[Penalty], layout: &Layout) -> Result<Self> {
        let term = |penalty: &Penalty| match *penalty {
            Penalty::Ridge { strength, .. } if !(0.0..f64::INFINITY).contains(&strength) => {
                let (name, expected) =
                    ("the strength of a ridge".to_owned(), "finite and at least 0".to_owned());
                Err(ModelError::InvalidValue { name, value: strength, expected }.into())
            }
            Penalty::Ridge { strength, .. } => {
                let roles = CoefficientMap::new(layout).roles;
                let role = |place| roles[layout.position(place)].clone();
                Ok(Term::Ridge(strength, penalty.places(layout)?.into_iter().map(role).collect()))
            }
            Penalty::Smooth { ref quantity, factor } => {
                Ok(Term::Smooth(factor, Target::new(layout, quantity)?))
            }
        };
        penalties.iter().map(term).collect::<Result<_>>().map(Self)
    }
}

impl Addend for Penalties {
    fn add(&mut self, point: &[f64], order: Order, sums: &mut Sums) -> Result<()> {
        for term in &mut self.0 {
            match term {
                Term::Ridge(strength, roles) => {
                    roles
                        .iter()
                        .for_each(|role| sums.subtract_square(*strength, role.value(point), role.terms()));
                }
                Term::Smooth(factor, target) => {
                    let at = target.try_evaluate(point, order)?;
                    sums.value += *factor * at.value;
                    sums.magnitude += at.magnitude;
                    add_scaled(&mut sums.gradient, *factor, &at.gradient);
                    sums.hessian.iter_mut().zip(&at.hessian).for_each(|(sum, own)| *sum += *factor * own);
                }
            }
        }
        Ok(())
    }
}

impl Sums {
    /// Subtracts `strength / 2 · value²`, leaving out any curvature that `value` has itself.
    pub(super) fn subtract_square(&mut self, strength: f64, value: f64, slopes: &[(usize, f64)]) {
        self.value -= 0.5 * strength * value * value;
        self.magnitude += 0.5 * strength * value * value;
        let dimension = self.gradient.len();
        for &(row, slope) in slopes {
            self.gradient[row] -= strength * value * slope;
            if !self.hessian.is_empty() {
                slopes.iter().for_each(|&(column, other)| {
                    self.hessian[row * dimension + column] -= strength * slope * other
                });
            }
        }
    }
}
