//! What `#[objective]` and `#[residual]` implement.

use super::Callable;
use crate::parameters::{Constraint, Parameters};
use crate::real::{Jet, Real};
use crate::tape::Recorded;

/// A function under `#[objective]` or `#[residual]`. The macros implement this for the struct of its name.
pub trait Function {
    /// The variables on `f64`. For a slice it is a `Vec`.
    type Point: Parameters<With<f64> = Self::Point>;

    /// [`Scalar`] or [`Residuals`].
    type Output: Output;

    /// The arguments after the first.
    #[doc(hidden)]
    type Arguments<'a>;

    /// The name of the first argument.
    #[doc(hidden)]
    const VARIABLES: &'static str;

    /// The constraint on the first argument as a whole.
    #[doc(hidden)]
    const CONSTRAINT: Constraint;

    /// The length that the literal indices in the function call for.
    #[doc(hidden)]
    const LEAST_LEN: usize;

    /// Calls the function on `numbers`, arranged as in `shape`.
    #[doc(hidden)]
    fn call<D: Real>(
        arguments: &Self::Arguments<'_>,
        shape: &Self::Point,
        numbers: &[D],
    ) -> <Self::Output as Output>::Of<D>;
}

/// Marks a [`Function`] that returns one number.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {}

/// Marks a [`Function`] that returns residuals.
#[derive(Clone, Copy, Debug)]
pub enum Residuals {}

/// What a [`Function`] returns.
#[doc(hidden)]
pub trait Output {
    type Of<D>;
    const IS_SCALAR: bool;
    fn into_vec<D>(output: Self::Of<D>) -> Vec<D>;
    fn into_scalar<D>(output: Self::Of<D>) -> Option<D>;
}

impl Output for Scalar {
    type Of<D> = D;
    const IS_SCALAR: bool = true;

    fn into_vec<D>(output: D) -> Vec<D> {
        vec![output]
    }

    fn into_scalar<D>(output: D) -> Option<D> {
        Some(output)
    }
}

impl Output for Residuals {
    type Of<D> = Vec<D>;
    const IS_SCALAR: bool = false;

    fn into_vec<D>(output: Vec<D>) -> Vec<D> {
        output
    }

    fn into_scalar<D>(_: Vec<D>) -> Option<D> {
        None
    }
}

/// A function with its other arguments. This is the only code that is compiled once per user's function.
pub(crate) struct Bound<'b, 'a, F: Function> {
    pub arguments: &'b F::Arguments<'a>,
    pub shape: &'b F::Point,
}

impl<F: Function> Bound<'_, '_, F> {
    #[inline]
    fn scalar<D: Real>(&self, point: &[D]) -> Option<D> {
        // The test is constant, so residuals are never compiled for jets.
        if F::Output::IS_SCALAR {
            F::Output::into_scalar(F::call(self.arguments, self.shape, point))
        } else {
            None
        }
    }
}

impl<F: Function> Callable for Bound<'_, '_, F> {
    fn value(&self, point: &[f64]) -> Option<f64> {
        self.scalar(point)
    }

    fn values(&self, point: &[f64]) -> Vec<f64> {
        F::Output::into_vec(F::call(self.arguments, self.shape, point))
    }

    fn recorded(&self, point: &[Recorded]) -> Vec<Recorded> {
        F::Output::into_vec(F::call(self.arguments, self.shape, point))
    }

    fn jet_of_two(&self, point: &[Jet<2>]) -> Option<Jet<2>> {
        self.scalar(point)
    }

    fn jet_of_four(&self, point: &[Jet<4>]) -> Option<Jet<4>> {
        self.scalar(point)
    }
}
