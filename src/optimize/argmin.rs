//! An objective as a problem for the solvers of [argmin](::argmin).

use std::sync::{Mutex, PoisonError};

use argmin::core::{CostFunction, Gradient, Hessian};
use argmin_math::ArgminDot;
use nalgebra::DMatrix;

use super::Objective;
use super::derivatives::check_size;
use crate::Result;
use crate::error::{Cause, ObjectiveError, SolveError};
use crate::objective::{Evaluation, Evaluator, Function, Linked, Order};
use crate::parameters::{Layout, Links, Parameters, Point};
use crate::solve::Vector;

/// An objective in its free variables, made by [`Objective::for_argmin`]. A reference to it is an argmin problem
/// with a cost, a gradient and a Hessian.
///
/// ```
/// use argmin::core::{Executor, State};
/// use argmin::solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS};
/// use hessia::prelude::*;
///
/// #[objective]
/// fn cost<D: Real>(#[positive] x: D) -> D {
///     x - 3.0 * x.ln()
/// }
///
/// let objective = cost::with();
/// let problem = objective.for_argmin(&1.0)?;
/// let solver = LBFGS::new(MoreThuenteLineSearch::new(), 7);
/// let run = Executor::new(&problem, solver).configure(|state| state.param(problem.start())).run()?;
/// let best = problem.point(run.state.get_best_param().unwrap())?;
/// assert!((best - 3.0).abs() < 1e-6);
/// # Ok::<(), argmin::core::Error>(())
/// ```
pub struct ArgminProblem<'o, 'a, F: Function> {
    objective: &'o Objective<'a, F>,
    shape: F::Point,
    layout: Layout,
    links: Links,
    start: Vec<f64>,
    evaluator: Mutex<Evaluator>,
}

/// A Hessian that argmin can multiply with a [`Vector`].
#[derive(Clone, Debug, PartialEq)]
pub struct ArgminMatrix(pub DMatrix<f64>);

impl ArgminDot<Vector, Vector> for ArgminMatrix {
    fn dot(&self, vector: &Vector) -> Vector {
        Vector(&self.0 * &vector.0)
    }
}

impl<'a, F: Function> Objective<'a, F> {
    /// The objective as an argmin problem. Links and fixed variables are kept; closed bounds are an error, since
    /// argmin's solvers would cross them.
    pub fn for_argmin(&self, start: &(impl Point<F::Point> + ?Sized)) -> Result<ArgminProblem<'_, 'a, F>> {
        self.at(start, |setup, shape| {
            let (links, start) = Links::new(setup.layout, setup.point, &setup.settings.restrictions)?;
            if links.bounds().is_some() {
                let reason =
                    "argmin does not keep to closed bounds; use a link such as `#[positive]`".to_owned();
                return Err(SolveError::from(Cause::InvalidSetting { reason }).into());
            }
            let (shape, layout) = (shape.rebuild(&mut { setup.point }), setup.layout.clone());
            Ok(ArgminProblem { objective: self, shape, layout, links, start, evaluator: Mutex::default() })
        })
    }
}

impl<F: Function> ArgminProblem<'_, '_, F> {
    /// The start, in the free variables.
    pub fn start(&self) -> Vector {
        self.start.clone().into()
    }

    /// The user's variables, on their natural scale, at a point that argmin has reached.
    pub fn point(&self, free: &Vector) -> Result<F::Point> {
        self.check(free)?;
        Ok(self.shape.rebuild(&mut &self.links.natural(free.as_slice())[..]))
    }

    fn check(&self, free: &Vector) -> Result<()> {
        ObjectiveError::check_length("point", free.len(), self.start.len())
    }

    fn evaluate(&self, free: &Vector, order: Order) -> Result<Evaluation> {
        self.check(free)?;
        let mut evaluation = Evaluation::new(free.len(), order);
        let mut evaluator = self.evaluator.lock().unwrap_or_else(PoisonError::into_inner);
        self.objective.with_setup(
            &self.shape,
            &self.layout,
            &self.links.natural(free.as_slice()),
            |setup| {
                setup.with_scalar(|function| {
                    evaluator.evaluate(
                        &Linked { function, links: &self.links },
                        free.as_slice(),
                        order,
                        &mut evaluation,
                    )
                })
            },
        )?;
        Ok(evaluation)
    }
}

impl<F: Function> CostFunction for &ArgminProblem<'_, '_, F> {
    type Param = Vector;
    type Output = f64;

    fn cost(&self, free: &Vector) -> Result<f64, argmin::core::Error> {
        Ok(self.evaluate(free, Order::Value)?.value)
    }
}

impl<F: Function> Gradient for &ArgminProblem<'_, '_, F> {
    type Param = Vector;
    type Gradient = Vector;

    fn gradient(&self, free: &Vector) -> Result<Vector, argmin::core::Error> {
        Ok(self.evaluate(free, Order::Gradient)?.gradient.into())
    }
}

impl<F: Function> Hessian for &ArgminProblem<'_, '_, F> {
    type Param = Vector;
    type Hessian = ArgminMatrix;

    fn hessian(&self, free: &Vector) -> Result<ArgminMatrix, argmin::core::Error> {
        let n = free.len();
        check_size(n, n)?;
        Ok(ArgminMatrix(DMatrix::from_vec(n, n, self.evaluate(free, Order::Hessian)?.hessian)))
    }
}
