//! A dual number over any [`Real`], itself included, that knows when it is a constant.
//!
//! An infinite partial derivative in a constant does no harm, and a constant costs no arithmetic.

use super::primitive::spread;
use super::{Algebra, Comparison, Number, Primitive, Real};

#[derive(Clone, Copy, Debug)]
pub(super) struct Tangent<D> {
    pub value: D,
    pub slope: Option<D>,
}

#[inline]
fn sum<D: Real>(a: Option<D>, b: Option<D>) -> Option<D> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a + b),
        _ => a.or(b),
    }
}

impl<D: Real> Algebra for Tangent<D> {
    const ORDER: usize = D::NDERIV + 1;

    #[inline]
    fn constant(value: f64) -> Self {
        Self { value: value.into(), slope: None }
    }

    fn escape(self) -> f64 {
        self.value.re()
    }

    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let values = &spread(arguments).map(|argument| argument.value)[..arguments.len()];
        let value = D::apply(primitive, values);
        let term = |(i, argument): (usize, &Self)| Some(argument.slope? * primitive.slope(i, values, value));
        Self { value, slope: arguments.iter().enumerate().map(term).fold(None, sum) }
    }

    fn test(comparison: Comparison, left: Self, right: Self) -> bool {
        comparison.holds(left.escape(), right.escape())
    }

    fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: sum(self.slope, other.slope) }
    }

    fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    fn times(self, other: Self) -> Self {
        let slope = sum(self.slope.map(|da| da * other.value), other.slope.map(|db| db * self.value));
        Self { value: self.value * other.value, slope }
    }

    fn over(self, other: Self) -> Self {
        let value = self.value / other.value;
        Self { value, slope: sum(self.slope, other.slope.map(|db| -(db * value))).map(|d| d / other.value) }
    }

    fn negated(self) -> Self {
        Self { value: -self.value, slope: self.slope.map(|dx| -dx) }
    }
}

/// `f64` under as many [`Tangent`]s as the order of a mixed partial derivative, one for each direction.
pub(super) trait Nested: Real {
    /// Argument number `index`. `directions` names the argument that each level differentiates in.
    fn argument(value: f64, index: usize, directions: &[usize]) -> Self;

    /// The derivative in all the directions.
    fn innermost(self) -> f64;
}

impl Nested for f64 {
    fn argument(value: f64, _: usize, _: &[usize]) -> Self {
        value
    }

    fn innermost(self) -> f64 {
        self
    }
}

/// One more level of nesting.
pub(super) type Deeper<D> = Number<Tangent<D>>;

impl<D: Nested> Nested for Deeper<D> {
    fn argument(value: f64, index: usize, directions: &[usize]) -> Self {
        let slope = (directions[0] == index).then(D::one);
        Self(Tangent { value: D::argument(value, index, &directions[1..]), slope })
    }

    fn innermost(self) -> f64 {
        self.0.slope.map_or(0.0, D::innermost)
    }
}
