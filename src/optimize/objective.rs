//! A function with its data bound, and the limits put on its variables.

use std::any::Any;
use std::fmt;
use std::ops::{Bound as Limit, RangeBounds};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::derivatives::Cache;
use crate::Result;
use crate::error::ObjectiveError;
use crate::objective::{Bound, Callable, Function, Output, Residuals};
use crate::parameters::{Coordinates, Layout, Point, Restriction, Variable};
use crate::solve::Loss;

/// What `name::with(..)` gives for a function under `#[objective]` or `#[residual]`.
///
/// ```
/// use hessia::prelude::*;
///
/// #[objective]
/// fn bowl<D: Real>(x: &[D], centre: f64) -> D {
///     (x[0] - centre).powi(2) + (x[1] - x[0]).powi(2)
/// }
///
/// let objective = bowl::with(3.0);
/// assert_eq!(objective.gradient(&[0.0, 0.0])?.as_slice(), [-6.0, 0.0]);
/// let best = objective.bound(0, ..=2.0).minimize(&[0.0, 0.0])?;
/// assert_eq!(best.point[0], 2.0);
/// # Ok::<(), hessia::Error>(())
/// ```
#[must_use]
pub struct Objective<'a, F: Function> {
    arguments: F::Arguments<'a>,
    settings: Settings,
    pub(super) cache: Cache,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    pub restrictions: Vec<Restriction>,
    pub loss: Option<Loss>,
}

/// An objective at a point, free of the user's types, so that the work on it is compiled once.
pub(super) struct Setup<'a> {
    /// It takes the numbers on their natural scale.
    pub function: &'a dyn Callable,
    pub is_scalar: bool,
    pub settings: &'a Settings,
    pub layout: &'a Layout,
    pub point: &'a [f64],
}

impl<'a, F: Function> Objective<'a, F> {
    #[doc(hidden)]
    pub fn bind(arguments: F::Arguments<'a>) -> Self {
        Self { arguments, settings: Settings::default(), cache: Cache::default() }
    }

    /// Holds variables at `value` while optimising.
    pub fn fix(self, variable: impl Into<Variable>, value: f64) -> Self {
        self.restrict(Restriction::Fix(variable.into(), Some(value)))
    }

    /// Holds variables at their start while optimising.
    pub fn hold(self, variable: impl Into<Variable>) -> Self {
        self.restrict(Restriction::Fix(variable.into(), None))
    }

    /// Keeps variables within `range`, such as `0.0..=1.0` or `0.0..`. The optimum may reach an end that the range
    /// includes. A start outside the range moves onto it.
    pub fn bound(self, variable: impl Into<Variable>, range: impl RangeBounds<f64>) -> Self {
        let closed = |limit: Limit<&f64>, inwards: fn(f64) -> f64, open: f64| match limit {
            Limit::Included(&limit) => limit,
            Limit::Excluded(&limit) if limit != open => inwards(limit),
            _ => open,
        };
        let lower = closed(range.start_bound(), f64::next_up, f64::NEG_INFINITY);
        let upper = closed(range.end_bound(), f64::next_down, f64::INFINITY);
        self.restrict(Restriction::Bound(variable.into(), lower, upper))
    }

    /// Keeps every variable between its entries in `lower` and `upper`, which may be infinite.
    pub fn bounds(self, lower: &(impl Coordinates + ?Sized), upper: &(impl Coordinates + ?Sized)) -> Self {
        self.restrict(Restriction::Box(lower.coordinates().into(), upper.coordinates().into()))
    }

    fn restrict(mut self, restriction: Restriction) -> Self {
        self.settings.restrictions.push(restriction);
        self
    }

    /// The names of the variables, in the order of the gradient.
    pub fn names(&self, point: &(impl Point<F::Point> + ?Sized)) -> Result<Vec<String>> {
        self.at(point, |setup, _| Ok(setup.layout.names()))
    }

    /// Checks `point`, and gives `task` the objective there and a value with the shape of the variables.
    pub(super) fn at<T>(
        &self,
        point: &(impl Point<F::Point> + ?Sized),
        task: impl FnOnce(&Setup<'_>, &F::Point) -> Result<T>,
    ) -> Result<T> {
        let (shape, point) = point.take_apart()?;
        let layout = Layout::of(&shape, F::VARIABLES, F::CONSTRAINT);
        layout.check(point.len())?;
        if point.len() < F::LEAST_LEN {
            return Err(ObjectiveError::TooShort { given: point.len(), needed: F::LEAST_LEN }.into());
        }
        self.with_setup(&shape, &layout, &point, |setup| task(setup, &shape))
    }

    pub(super) fn with_setup<T>(
        &self,
        shape: &F::Point,
        layout: &Layout,
        point: &[f64],
        task: impl FnOnce(&Setup<'_>) -> Result<T>,
    ) -> Result<T> {
        let function = &Bound::<F> { arguments: &self.arguments, shape };
        let setup =
            Setup { function, is_scalar: F::Output::IS_SCALAR, settings: &self.settings, layout, point };
        // Nothing that the task has changed is used after a panic.
        catch_unwind(AssertUnwindSafe(|| task(&setup)))
            .unwrap_or_else(|panic| Err(index_past_the_point(panic, point.len()).into()))
    }
}

impl<F: Function<Output = Residuals>> Objective<'_, F> {
    /// Sets what a residual costs: `Huber(1.345)` or `Cauchy(2.385)` in place of half its square.
    pub fn loss(mut self, loss: Loss) -> Self {
        self.settings.loss = Some(loss);
        self.cache = Cache::default();
        self
    }
}

/// The error for a panic on an index beyond a slice as long as the point. Any other panic goes on.
fn index_past_the_point(panic: Box<dyn Any + Send>, given: usize) -> ObjectiveError {
    let needed = panic.downcast_ref::<String>().and_then(|message| {
        let index =
            message.strip_prefix(&format!("index out of bounds: the len is {given} but the index is "));
        let end = message.strip_suffix(&format!(" out of range for slice of length {given}"));
        match (index, end) {
            (Some(index), _) => index.parse::<usize>().ok()?.checked_add(1),
            (_, end) => end?.rsplit(' ').next()?.parse().ok(),
        }
    });
    ObjectiveError::TooShort { given, needed: needed.unwrap_or_else(|| resume_unwind(panic)) }
}

impl<'a, F: Function<Arguments<'a>: Clone>> Clone for Objective<'a, F> {
    fn clone(&self) -> Self {
        Self { settings: self.settings.clone(), ..Self::bind(self.arguments.clone()) }
    }
}

impl<F: Function> fmt::Debug for Objective<'_, F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Objective");
        fields
            .field("function", &std::any::type_name::<F>())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
