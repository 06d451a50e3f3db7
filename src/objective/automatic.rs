//! A user's function of its free variables, as a [`Problem`].

use super::{Bounds, Callable, Evaluation, Evaluator, Order, Problem, Profile, Summed};
use crate::Result;
use crate::error::ObjectiveError;
use crate::linalg::scale;
use crate::parameters::{Layout, Links};

pub(crate) struct Automatic<'a> {
    /// It takes the free variables.
    function: &'a dyn Callable,
    layout: &'a Layout,
    links: &'a Links,
    profile: Profile,
    evaluator: Evaluator,
    /// For ½·Σ r², when a solver asks for that rather than for the residuals.
    sum_evaluator: Option<Box<Evaluator>>,
}

impl<'a> Automatic<'a> {
    pub fn new(
        function: &'a dyn Callable,
        layout: &'a Layout,
        links: &'a Links,
        residuals: Option<usize>,
        negated: bool,
    ) -> Self {
        let profile = Profile { hessian_product: true, residuals, negated, ..Profile::new(Order::Hessian) };
        Self { function, layout, links, profile, evaluator: Evaluator::default(), sum_evaluator: None }
    }

    /// Fails if the function has changed since it was recorded, or changes from call to call.
    pub fn check_purity(&mut self, point: &[f64], scale: f64) -> Result<()> {
        if self.sum_evaluator.is_some() {
            self.with_scalar(|evaluator, function| evaluator.check_purity(function, point, scale))?;
        }
        self.evaluator.check_purity(self.function, point, scale)
    }

    #[inline]
    fn with_scalar<T>(&mut self, task: impl FnOnce(&mut Evaluator, &dyn Callable) -> T) -> T {
        if self.profile.residuals.is_none() {
            return task(&mut self.evaluator, self.function);
        }
        let sum = Summed { function: self.function, cost: &|r| r * r * 0.5, recorded_cost: &|r| r * r * 0.5 };
        task(self.sum_evaluator.get_or_insert_default(), &sum)
    }
}

impl Problem for Automatic<'_> {
    fn dimension(&self) -> usize {
        self.links.free_len()
    }

    fn profile(&self) -> Profile {
        self.profile
    }

    fn evaluate(&mut self, point: &[f64], order: Order, evaluation: &mut Evaluation) -> Result<()> {
        self.with_scalar(|evaluator, function| -> Result<()> {
            evaluator.evaluate(function, point, order, evaluation)?;
            if order > Order::Value {
                evaluation.smoothness = evaluator.smoothness(function, point);
            }
            Ok(())
        })?;
        if self.profile.negated {
            evaluation.value = -evaluation.value;
            if order >= Order::Gradient {
                scale(&mut evaluation.gradient, -1.0);
            }
            if order == Order::Hessian {
                scale(&mut evaluation.hessian, -1.0);
            }
        }
        Ok(())
    }

    fn hessian_product(&mut self, point: &[f64], vector: &[f64], product: &mut [f64]) -> Result<()> {
        self.with_scalar(|evaluator, function| evaluator.hessian_product(function, point, vector, product))?;
        if self.profile.negated {
            scale(product, -1.0);
        }
        Ok(())
    }

    fn residuals(
        &mut self,
        point: &[f64],
        residuals: &mut [f64],
        jacobian: Option<&mut [f64]>,
    ) -> Result<()> {
        if let Some(jacobian) = jacobian {
            return self.evaluator.jacobian(self.function, point, residuals, jacobian);
        }
        let values = self.evaluator.values(self.function, point)?;
        if values.len() != residuals.len() {
            return Err(ObjectiveError::ResidualCount { first: residuals.len(), then: values.len() }.into());
        }
        residuals.copy_from_slice(&values);
        Ok(())
    }

    fn residual_curvature(&mut self, point: &[f64], weights: &[f64], curvature: &mut [f64]) -> Result<bool> {
        self.evaluator.weighted_hessian(self.function, point, weights, curvature).map(|()| true)
    }

    fn linear_variables(&mut self) -> Vec<usize> {
        self.evaluator.linear_variables()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.links.bounds().map(|(lower, upper)| Bounds { lower, upper })
    }

    fn names(&self) -> Vec<String> {
        self.layout.names()
    }

    fn coefficients(&self, point: &[f64]) -> Vec<f64> {
        self.links.natural(point)
    }

    fn coefficient_changes(&self, point: &[f64], direction: &[f64]) -> Option<Vec<f64>> {
        (!self.links.is_identity()).then(|| self.links.changes(point, direction))
    }
}
