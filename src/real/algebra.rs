//! The few operations from which [`Number`] builds a whole [`Real`](super::Real).

use std::fmt::Debug;

use super::Primitive;

/// A predicate on two values. Each is false if either side is NaN, so none is the negation of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `left < right`
    Less,
    /// `left <= right`
    LessOrEqual,
    /// `left == right`
    Equal,
}

impl Comparison {
    /// Whether the predicate is true of these values.
    #[inline]
    pub fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Equal => left == right,
        }
    }
}

/// A way to carry out primitives: on dual numbers, or by recording them.
///
/// The provided methods all reduce to [`apply`](Self::apply). Dual numbers override them, so that
/// arithmetic inlines without the table, and so that an `f64` operand is known to have no derivative.
pub trait Algebra: Copy + Send + Sync + Debug + 'static {
    /// The highest order of derivative that may be taken.
    const ORDER: usize;

    /// A number with no derivatives.
    fn constant(value: f64) -> Self;

    /// The value, leaving the derivatives and any recording behind.
    fn escape(self) -> f64;

    /// A primitive of as many arguments as its arity.
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self;

    /// Compares values. Every branch on a number passes through here.
    fn test(comparison: Comparison, left: Self, right: Self) -> bool;

    /// A primitive of one argument.
    #[inline]
    fn unary(self, primitive: Primitive) -> Self {
        Self::apply(primitive, &[self])
    }

    /// `self + other`
    #[inline]
    fn plus(self, other: Self) -> Self {
        Self::apply(Primitive::Add, &[self, other])
    }

    /// `self - other`
    #[inline]
    fn minus(self, other: Self) -> Self {
        Self::apply(Primitive::Sub, &[self, other])
    }

    /// `self * other`
    #[inline]
    fn times(self, other: Self) -> Self {
        Self::apply(Primitive::Mul, &[self, other])
    }

    /// `self / other`
    #[inline]
    fn over(self, other: Self) -> Self {
        Self::apply(Primitive::Div, &[self, other])
    }

    /// `-self`
    #[inline]
    fn negated(self) -> Self {
        Self::apply(Primitive::Neg, &[self])
    }

    /// `self + constant`
    #[inline]
    fn plus_constant(self, constant: f64) -> Self {
        self.plus(Self::constant(constant))
    }

    /// `self - constant`
    #[inline]
    fn minus_constant(self, constant: f64) -> Self {
        self.minus(Self::constant(constant))
    }

    /// `self * constant`
    #[inline]
    fn times_constant(self, constant: f64) -> Self {
        self.times(Self::constant(constant))
    }

    /// `self / constant`
    #[inline]
    fn over_constant(self, constant: f64) -> Self {
        self.over(Self::constant(constant))
    }

    /// `constant - self`
    #[inline]
    fn subtracted_from(self, constant: f64) -> Self {
        Self::constant(constant).minus(self)
    }

    /// `constant / self`
    #[inline]
    fn divided_into(self, constant: f64) -> Self {
        Self::constant(constant).over(self)
    }

    /// `base` to the power `self`.
    #[inline]
    fn exponent_of(self, base: f64) -> Self {
        Self::apply(Primitive::Pow, &[Self::constant(base), self])
    }
}

/// The [`Real`](super::Real) of an [`Algebra`].
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Number<A>(pub A);
