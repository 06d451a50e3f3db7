//! Bounds that let `D: Real` alone imply operators whose left side is not `D`, such as `1.0 - x`.
//!
//! A `where` clause on a trait must be repeated by its users, but a bound on an associated type of a
//! supertrait is implied. `Implies<T, Same: Bound>` therefore says `T: Bound` to every user of the trait.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

use super::{Algebra, Number, Pow, Real};

/// Names `T` as an associated type.
pub trait Is<T> {
    /// `T` itself.
    type Same;
}

impl<T, U> Is<T> for U {
    type Same = T;
}

/// Carries bounds on `T`.
pub trait Implies<T>: Is<T, Same = T> {}

impl<T, U> Implies<T> for U {}

macro_rules! bundle {
    ($(#[$doc:meta])* $name:ident<$($parameter:ident),*>: $($bounds:tt)*) => {
        $(#[$doc])*
        pub trait $name<$($parameter),*>: $($bounds)* {}
        impl<T, $($parameter),*> $name<$($parameter),*> for T where T: $($bounds)* {}
    };
}

bundle! {
    /// The five operators with `R` on the right, giving `O`.
    Arithmetic<R, O>: Add<R, Output = O> + Sub<R, Output = O> + Mul<R, Output = O> + Div<R, Output = O>
        + Rem<R, Output = O>
}

bundle! {
    /// The five compound assignments.
    Assignment<R>: AddAssign<R> + SubAssign<R> + MulAssign<R> + DivAssign<R> + RemAssign<R>
}

bundle! {
    /// The left side of an operator, which gives `D` with a `D` and `O` with an `f64`. The plain `f64`
    /// operations are restated because a bound in scope hides the implementations that it resembles.
    Operand<D, O>: Arithmetic<D, D> + for<'r> Arithmetic<&'r D, D> + Arithmetic<f64, O>
        + for<'r> Arithmetic<&'r f64, O> + Neg<Output = O>
}

bundle! {
    /// The base of a power, which gives `D` with a `D` and `O` with a plain exponent.
    Base<D, O>: Pow<D, Output = D> + Pow<f64, Output = O> + Pow<i32, Output = O>
}

bundle! {
    /// What `f64` can do with references and with other plain numbers.
    Plain<>: Sized + Default + for<'r> Assignment<&'r Self> + for<'r> Assignment<&'r f64>
        + for<'r> Sum<&'r Self> + for<'r> Product<&'r Self>
        + From<i32> + From<u32> + From<u8> + From<bool>
}

/// A number or a reference to one.
pub trait Term {
    /// The number.
    type Value;

    /// Copies the number.
    fn copied_value(self) -> Self::Value;
}

impl Term for f64 {
    type Value = Self;

    fn copied_value(self) -> Self {
        self
    }
}

impl<A: Algebra> Term for Number<A> {
    type Value = Self;

    fn copied_value(self) -> Self {
        self
    }
}

impl<D: Real> Term for &D {
    type Value = D;

    fn copied_value(self) -> D {
        *self
    }
}
