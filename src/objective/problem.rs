//! What a solver may ask of a function.

use crate::Result;
use crate::error::{Cause, SolveError};

/// How many derivatives an evaluation includes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// The value alone.
    #[default]
    Value,
    /// The value and the gradient.
    Gradient,
    /// The value, the gradient and the dense Hessian.
    Hessian,
}

/// A function and its derivatives at one point, in buffers that are reused from call to call.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evaluation {
    /// The value to minimise. NaN or infinity marks a point outside the domain.
    pub value: f64,
    /// The n first derivatives.
    pub gradient: Vec<f64>,
    /// The n × n second derivatives, both triangles, column by column.
    pub hessian: Vec<f64>,
    /// The rounding error of `value`, such as ε·Σ|termᵢ| for a sum. Solvers assume at least ε·|value|.
    pub noise: f64,
    /// How far the derivatives can be trusted around this point.
    pub smoothness: Smoothness,
}

/// What may be irregular about a function, from the least to the most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum Smoothness {
    /// Nothing that is known.
    #[default]
    Smooth,
    /// The gradient may jump, as that of |x| does. Slow progress is then taken for a kink.
    Piecewise,
    /// A branch on the variables, or an escape to `f64`, may also have hidden a derivative. An optimum is then
    /// checked by finite steps.
    Branched,
}

impl Smoothness {
    /// Of a function whose inputs are all variables.
    pub(crate) fn of(traits: crate::tape::Traits) -> Self {
        if traits.branched {
            Self::Branched
        } else if traits.cornered {
            Self::Piecewise
        } else {
            Self::Smooth
        }
    }
}

impl Evaluation {
    /// Zeroed buffers for `dimension` variables, up to `order`.
    pub fn new(dimension: usize, order: Order) -> Self {
        let mut evaluation = Self::default();
        evaluation.prepare(dimension, order);
        evaluation
    }

    /// Sizes the buffers that `order` needs, without clearing them, and resets `noise` and `smoothness`.
    #[inline]
    pub fn prepare(&mut self, dimension: usize, order: Order) {
        (self.noise, self.smoothness) = (0.0, Smoothness::Smooth);
        if order >= Order::Gradient {
            self.gradient.resize(dimension, 0.0);
        }
        if order == Order::Hessian {
            self.hessian.resize(dimension * dimension, 0.0);
        }
    }
}

/// What a [`Problem`] provides and how it is to be judged. Start from [`Profile::new`] and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The highest order of [`Problem::evaluate`]. Solvers take differences for higher ones.
    pub order: Order,
    /// Whether [`Problem::hessian_product`] is implemented.
    pub hessian_product: bool,
    /// The number of residuals, if [`Problem::residuals`] is implemented.
    pub residuals: Option<usize>,
    /// Whether [`Problem::score_products`] is implemented.
    pub scores: bool,
    /// The number of rows, if [`Problem::batch_gradient`] is implemented.
    pub rows: Option<usize>,
    /// What the value means.
    pub kind: Kind,
    /// Whether the user maximises, so that reports show the negated value.
    pub negated: bool,
}

impl Profile {
    /// An objective to minimise, with derivatives up to `order` and nothing else.
    pub const fn new(order: Order) -> Self {
        Self {
            order,
            hessian_product: false,
            residuals: None,
            scores: false,
            rows: None,
            kind: Kind::Objective,
            negated: false,
        }
    }

    /// The user's value for a minimised `value`.
    pub fn reported(&self, value: f64) -> f64 {
        if self.negated { -value } else { value }
    }
}

/// What the value of a [`Problem`] means, which decides when a point counts as its optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Any function, in any unit. A singular but true minimum, such as that of x⁴, is accepted.
    Objective,
    /// A negated log-likelihood: the inverse Hessian is a covariance, so the optimum is located in standard
    /// errors, the dense Hessian is always computed, and a singular one means "not identified".
    Likelihood,
}

/// Closed limits on each variable. Infinite limits are allowed, and equal ones fix the variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    /// The least value of each variable.
    pub lower: Vec<f64>,
    /// The greatest value of each variable.
    pub upper: Vec<f64>,
}

/// A function to minimise. Implement it to supply derivatives by hand, and pass it to
/// [`solve::run`](crate::solve::run).
///
/// Solvers size every buffer before a call; the problem overwrites all of it. A point outside the domain is
/// no error: give a value that is not finite. An `Err` ends the run and is passed on unchanged.
pub trait Problem {
    /// The number of variables.
    fn dimension(&self) -> usize;

    /// What this problem provides.
    fn profile(&self) -> Profile;

    /// Writes the value at `point`, and the derivatives up to `order`.
    fn evaluate(&mut self, point: &[f64], order: Order, evaluation: &mut Evaluation) -> Result<()>;

    /// Writes Hessian × `vector`. Many calls in a row share one `point`, usually the last one evaluated.
    fn hessian_product(&mut self, point: &[f64], vector: &[f64], product: &mut [f64]) -> Result<()> {
        let _ = (point, vector, product);
        Err(missing("Hessian × vector products"))
    }

    /// Writes the m residuals and, if asked, their m × n Jacobian, column by column. The value of such a
    /// problem is ½·Σ rᵢ², and solvers derive it and its derivatives from the residuals.
    fn residuals(
        &mut self,
        point: &[f64],
        residuals: &mut [f64],
        jacobian: Option<&mut [f64]>,
    ) -> Result<()> {
        let _ = (point, residuals, jacobian);
        Err(missing("residuals"))
    }

    /// Writes the n × n matrix Σ weightᵢ·∇²rᵢ, the part of the exact Hessian that the Jacobian lacks, and
    /// returns `true`. With the default, `false`, solvers take differences of the Jacobian.
    fn residual_curvature(&mut self, point: &[f64], weights: &[f64], curvature: &mut [f64]) -> Result<bool> {
        let _ = (point, weights, curvature);
        Ok(false)
    }

    /// Variables in all of which together the residuals are linear, such as the amplitudes of some peaks.
    /// Levenberg-Marquardt solves for them afresh after a poor step. It asks once it has had a Jacobian.
    fn linear_variables(&mut self) -> Vec<usize> {
        Vec::new()
    }

    /// Writes the n × n matrix Σ sᵢsᵢᵀ over the gradients sᵢ of the rows.
    fn score_products(&mut self, point: &[f64], products: &mut [f64]) -> Result<()> {
        let _ = (point, products);
        Err(missing("the scores of the rows of a likelihood"))
    }

    /// Writes the sum of the gradients of the given rows, which the solver draws from its seed.
    fn batch_gradient(&mut self, point: &[f64], rows: &[usize], gradient: &mut [f64]) -> Result<()> {
        let _ = (point, rows, gradient);
        Err(missing("the gradients of single rows"))
    }

    /// Limits that the optimum may reach. No point outside them is evaluated.
    fn bounds(&self) -> Option<Bounds> {
        None
    }

    /// The names of the coefficients that [`Problem::coefficients`] gives.
    fn names(&self) -> Vec<String> {
        (0..self.dimension()).map(|index| format!("x[{index}]")).collect()
    }

    /// The user's coefficients at a solver's `point`, for errors and observers.
    fn coefficients(&self, point: &[f64]) -> Vec<f64> {
        point.to_vec()
    }

    /// For a problem whose coefficients mix its variables: the signed change of each coefficient along
    /// `direction`, in units that make them comparable (such as times the size of its column). Errors name
    /// the coefficients whose change is not negligible beside the largest. With `None`, coefficient i is
    /// taken to be an increasing function of variable i.
    fn coefficient_changes(&self, point: &[f64], direction: &[f64]) -> Option<Vec<f64>> {
        let _ = (point, direction);
        None
    }
}

fn missing(needs: &'static str) -> crate::Error {
    SolveError::from(Cause::Unsuitable { needs }).into()
}
