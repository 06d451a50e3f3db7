//! What can be given where a point is asked for.

use std::borrow::Cow;

use nalgebra::{Dim, Matrix, RawStorage};

use super::Parameters;
use crate::Result;
use crate::error::ObjectiveError;

/// A flat list of numbers: a slice, an array, a `Vec`, a nalgebra vector, or one `f64`.
pub trait Coordinates {
    /// The numbers, in order.
    fn coordinates(&self) -> Cow<'_, [f64]>;
}

impl Coordinates for f64 {
    fn coordinates(&self) -> Cow<'_, [f64]> {
        std::slice::from_ref(self).into()
    }
}

impl Coordinates for [f64] {
    fn coordinates(&self) -> Cow<'_, [f64]> {
        self.into()
    }
}

impl<const N: usize> Coordinates for [f64; N] {
    fn coordinates(&self) -> Cow<'_, [f64]> {
        self.into()
    }
}

impl Coordinates for Vec<f64> {
    fn coordinates(&self) -> Cow<'_, [f64]> {
        self.into()
    }
}

impl<R: Dim, C: Dim, S: RawStorage<f64, R, C>> Coordinates for Matrix<f64, R, C, S> {
    fn coordinates(&self) -> Cow<'_, [f64]> {
        (0..self.nrows()).flat_map(|row| (0..self.ncols()).map(move |column| self[(row, column)])).collect()
    }
}

impl<T: Coordinates + ?Sized> Coordinates for &T {
    fn coordinates(&self) -> Cow<'_, [f64]> {
        T::coordinates(self)
    }
}

/// A point for an objective whose variables are a `P`: the struct itself, or its [`Coordinates`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a point for variables of type `{P}`",
    note = "give a reference to the function's own `Parameters` struct, or to a slice, an array, a `Vec` or a \
            nalgebra vector of `f64`"
)]
pub trait Point<P> {
    /// A value with the shape of the variables, and their numbers.
    #[doc(hidden)]
    fn take_apart(&self) -> Result<(P, Cow<'_, [f64]>)>;
}

impl<P: Parameters, C: Coordinates + ?Sized> Point<P> for C {
    fn take_apart(&self) -> Result<(P, Cow<'_, [f64]>)> {
        let numbers = self.coordinates();
        Ok((P::blank(Some(numbers.len())).ok_or(ObjectiveError::UnknownShape)?, numbers))
    }
}
