//! The value and the derivatives of an objective, for their own sake.

use std::sync::{Mutex, PoisonError};

use nalgebra::{DMatrix, DVector};

use super::Objective;
use super::objective::Setup;
use crate::Result;
use crate::error::ObjectiveError;
use crate::objective::{Callable, Evaluation, Evaluator, Function, Order, Residuals, Summed, summary};
use crate::parameters::{Coordinates, Layout, Point};

/// The most entries in a dense Hessian or Jacobian, which then takes 2 GB.
const DENSE_LIMIT: usize = 1 << 28;

/// Derivatives are exact and on the natural scale, in every variable, whatever is fixed or bounded. They may be
/// infinite; NaN is an error.
impl<F: Function> Objective<'_, F> {
    /// The value at `point`. For residuals it is the sum of their losses, by default ½·Σ r².
    pub fn value(&self, point: &(impl Point<F::Point> + ?Sized)) -> Result<f64> {
        self.at(point, |setup, _| Ok(setup.evaluate(&self.cache, Order::Value)?.value))
    }

    /// The first derivatives of the value.
    pub fn gradient(&self, point: &(impl Point<F::Point> + ?Sized)) -> Result<DVector<f64>> {
        self.at(point, |setup, _| Ok(setup.evaluate(&self.cache, Order::Gradient)?.gradient.into()))
    }

    /// The second derivatives of the value.
    pub fn hessian(&self, point: &(impl Point<F::Point> + ?Sized)) -> Result<DMatrix<f64>> {
        self.at(point, |setup, _| setup.hessian(&self.cache))
    }

    /// The Hessian times `vector`, at about the cost of two gradients and without forming the Hessian.
    pub fn hessian_vector(
        &self,
        point: &(impl Point<F::Point> + ?Sized),
        vector: &(impl Coordinates + ?Sized),
    ) -> Result<DVector<f64>> {
        self.at(point, |setup, _| setup.hessian_vector(&self.cache, &vector.coordinates()))
    }

    /// The first derivatives of what the function returns: a row per residual, or one row for an objective.
    pub fn jacobian(&self, point: &(impl Point<F::Point> + ?Sized)) -> Result<DMatrix<f64>> {
        self.at(point, |setup, _| setup.jacobian(&self.cache))
    }
}

impl<F: Function<Output = Residuals>> Objective<'_, F> {
    /// The residuals at `point`.
    pub fn residuals(&self, point: &(impl Point<F::Point> + ?Sized)) -> Result<DVector<f64>> {
        self.at(point, |setup, _| setup.residuals().map(DVector::from))
    }
}

impl Setup<'_> {
    /// Gives `task` the function, or the sum of the losses of its residuals.
    pub fn with_scalar<T>(&self, task: impl FnOnce(&dyn Callable) -> T) -> T {
        if self.is_scalar {
            return task(self.function);
        }
        let loss = self.settings.loss.unwrap_or_default();
        task(&Summed { function: self.function, cost: &|r| loss.cost(r), recorded_cost: &|r| loss.cost(r) })
    }

    pub fn evaluate(&self, cache: &Cache, order: Order) -> Result<Evaluation> {
        let mut evaluation = Evaluation::new(self.point.len(), order);
        self.with_scalar(|function| {
            let task = &mut |evaluator: &mut Evaluator| {
                evaluator.evaluate(function, self.point, order, &mut evaluation)
            };
            if order == Order::Value {
                task(&mut Evaluator::default())
            } else {
                cache.scalar.lend(self, function, task)
            }
        })?;
        defined(&[evaluation.value], |_| "the value".to_owned())?;
        defined(&evaluation.gradient, |place| format!("the derivative in `{}`", self.layout.name_at(place)))?;
        Ok(evaluation)
    }

    fn hessian(&self, cache: &Cache) -> Result<DMatrix<f64>> {
        let n = self.point.len();
        check_size(n, n)?;
        let hessian = self.evaluate(cache, Order::Hessian)?.hessian;
        let name = |place| self.layout.name_at(place);
        defined(&hessian, |entry| {
            format!("the second derivative in `{}` and `{}`", name(entry / n), name(entry % n))
        })?;
        Ok(DMatrix::from_vec(n, n, hessian))
    }

    fn hessian_vector(&self, cache: &Cache, vector: &[f64]) -> Result<DVector<f64>> {
        ObjectiveError::check_length("vector", vector.len(), self.point.len())?;
        self.evaluate(cache, Order::Value)?;
        let mut product = vec![0.0; vector.len()];
        self.with_scalar(|function| {
            cache.scalar.lend(self, function, &mut |evaluator| {
                evaluator.hessian_product(function, self.point, vector, &mut product)
            })
        })?;
        defined(&product, |place| {
            format!("the second derivative in `{}` and the vector", self.layout.name_at(place))
        })?;
        Ok(product.into())
    }

    fn residuals(&self) -> Result<Vec<f64>> {
        let residuals = Evaluator::default().values(self.function, self.point)?;
        defined(&residuals, |row| format!("residual {row}"))?;
        Ok(residuals)
    }

    fn jacobian(&self, cache: &Cache) -> Result<DMatrix<f64>> {
        let n = self.point.len();
        if self.is_scalar {
            return Ok(DMatrix::from_vec(1, n, self.evaluate(cache, Order::Gradient)?.gradient));
        }
        let mut residuals = self.residuals()?;
        let m = residuals.len();
        check_size(m, n)?;
        let mut jacobian = vec![0.0; m * n];
        cache.residuals.lend(self, self.function, &mut |evaluator| {
            evaluator.jacobian(self.function, self.point, &mut residuals, &mut jacobian)
        })?;
        let name = |place| self.layout.name_at(place);
        defined(&jacobian, |entry| {
            format!("the derivative of residual {} in `{}`", entry % m, name(entry / m))
        })?;
        Ok(DMatrix::from_vec(m, n, jacobian))
    }
}

fn defined(numbers: &[f64], quantity: impl FnOnce(usize) -> String) -> Result<()> {
    match numbers.iter().position(|number| number.is_nan()) {
        Some(place) => Err(ObjectiveError::Undefined { quantity: quantity(place) }.into()),
        None => Ok(()),
    }
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > DENSE_LIMIT {
        return Err(ObjectiveError::TooLarge { rows, columns, limit: DENSE_LIMIT }.into());
    }
    Ok(())
}

/// The tapes of earlier calls, so that a loop of the user's own does not record at every step.
#[derive(Default)]
pub(super) struct Cache {
    scalar: Shelf,
    residuals: Shelf,
}

/// The evaluator is taken out while in use, so no lock is held during a call of the user's function.
#[derive(Default)]
struct Shelf(Mutex<Option<Box<Kept>>>);

struct Kept {
    evaluator: Evaluator,
    layout: Layout,
    /// The function may read data that change between calls. It is taken to be the same while it gives the same
    /// value at this point, where no variable is 0 or any other number that could hide a change.
    witness: Vec<f64>,
    testimony: f64,
}

impl Shelf {
    fn replace(&self, kept: Option<Box<Kept>>) -> Option<Box<Kept>> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), kept)
    }

    fn lend(
        &self,
        setup: &Setup<'_>,
        function: &dyn Callable,
        task: &mut dyn FnMut(&mut Evaluator) -> Result<()>,
    ) -> Result<()> {
        let is_current =
            |kept: &Kept| kept.layout == *setup.layout && summary(function, &kept.witness) == kept.testimony;
        if let Some(mut kept) = self.replace(None).filter(|kept| is_current(kept)) {
            task(&mut kept.evaluator)?;
            self.replace(Some(kept));
            return Ok(());
        }
        let mut evaluator = Evaluator::default();
        task(&mut evaluator)?;
        if evaluator.has_tape() {
            let witness: Vec<f64> = setup.point.iter().enumerate().map(nudge).collect();
            let testimony = summary(function, &witness);
            let kept = Kept { evaluator, layout: setup.layout.clone(), witness, testimony };
            self.replace(testimony.is_finite().then(|| Box::new(kept)));
        }
        Ok(())
    }
}

/// Moves a variable by about a millionth, and each by a different share: from 0 upwards, else towards 0.
fn nudge((place, &x): (usize, &f64)) -> f64 {
    let share = 1e-6 * (1.0 + (place as f64 * std::f64::consts::GOLDEN_RATIO).fract());
    if x == 0.0 { share } else { x * (1.0 - share) }
}
