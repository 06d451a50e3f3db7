//! Forward differentiation: one chain rule for every dual number of the first or second order.

use std::fmt::Debug;

use num_dual::{Dual64, HyperDual64};

use super::partials::Partials;
use super::primitive::spread;
use super::{Algebra, Comparison, Number, Primitive};

/// A value and its derivative in one direction.
pub type Dual = Number<Dual64>;

/// A value, its derivatives in two directions, and the mixed second derivative.
pub type HyperDual = Number<HyperDual64>;

/// The storage of a dual number. Subscripts i and j stand for its directions.
pub trait Forward: Copy + Send + Sync + Debug + 'static {
    /// 1 or 2.
    const DEGREE: usize;

    /// A number whose derivatives are 0.
    fn flat(value: f64) -> Self;

    /// The value.
    fn primal(&self) -> f64;

    /// Whether every derivative is 0.
    fn is_flat(&self) -> bool;

    /// A number of this `value`, whose every derivative is `combine` of those of `self` and `other`.
    fn zip(self, other: Self, value: f64, combine: impl Fn(f64, f64) -> f64) -> Self;

    /// Adds `term([aᵢ, aⱼ], [bᵢ, bⱼ])` to each second derivative.
    fn bend(self, a: Self, b: Self, term: impl Fn([f64; 2], [f64; 2]) -> f64) -> Self;
}

/// f(x), given the value and two derivatives of f.
#[inline(always)]
fn chain<F: Forward>(x: F, [value, first, second]: [f64; 3]) -> F {
    x.zip(x, value, |dx, _| first * dx).bend(x, x, |[i, j], _| second * i * j)
}

/// f(x), given its value, u f′ and u² f″ for some `unit` u of x. Near 10²⁰⁰ the second derivative of a
/// logarithm underflows though its product with the slopes of x does not, so those are divided by u first.
#[inline(always)]
fn chain_in_units<F: Forward>(x: F, unit: f64, derivatives: [f64; 3]) -> F {
    let inverse = unit.recip();
    chain(x.zip(x, x.primal(), |dx, _| dx * inverse), derivatives)
}

/// Adds `weight` times the symmetric product of the gradients of `a` and `b` to the second derivatives.
#[inline(always)]
fn cross<F: Forward>(sum: F, a: F, b: F, weight: f64) -> F {
    sum.bend(a, b, |[ai, aj], [bi, bj]| weight * ai * bj + weight * aj * bi)
}

/// The chain rule through the table, in the arguments that vary.
fn compose<F: Forward>(primitive: Primitive, arguments: &[F], varies: [bool; 3]) -> F {
    let values = spread(arguments).map(|argument| argument.primal());
    let partials = Partials::new(primitive, &values[..arguments.len()], varies, F::DEGREE);
    let mut sum = F::flat(partials.value);
    for (i, &argument) in arguments.iter().enumerate().filter(|&(i, _)| varies[i]) {
        sum = sum.plus(chain(argument, [-0.0, partials.first[i], partials.second[i][i]]));
        for j in (0..i).filter(|&j| varies[j]) {
            sum = cross(sum, argument, arguments[j], partials.second[i][j]);
        }
    }
    sum
}

/// Whether an argument must be differentiated through.
///
/// Derivatives that are all 0 may belong to a constant or to x³ at 0. Under a root the two differ, so there
/// an infinite slope is left to give NaN. Elsewhere an infinite slope comes with no finite derivative to
/// lose.
fn varies<F: Forward>(primitive: Primitive, which: usize, argument: &F) -> bool {
    use Primitive::*;
    match (primitive, which) {
        (Powf, 1) => false,
        (Pow | Powf | ScaledPow, 0) | (Sqrt | Cbrt | Hypot | Asin | Acos | Acosh, _) => true,
        _ => !(argument.is_flat() || (argument.primal().is_infinite() && primitive.is_flat_at_infinity())),
    }
}

impl<F: Forward> Algebra for F {
    const ORDER: usize = F::DEGREE;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        F::flat(value)
    }

    #[inline(always)]
    fn escape(self) -> f64 {
        self.primal()
    }

    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let [x, y, z] = spread(arguments);
        // A choice passes one argument on whole, so that the derivatives of the other cannot spoil it.
        let choose = |first: bool| if first || x.primal().is_nan() { x } else { y };
        match primitive {
            Primitive::Add => x.plus(y),
            Primitive::Sub => x.minus(y),
            Primitive::Mul => x.times(y),
            Primitive::Div => x.over(y),
            Primitive::Min => choose(x.primal() < y.primal()),
            Primitive::Max => choose(x.primal() >= y.primal()),
            Primitive::Select => {
                if x.primal() < 0.0 {
                    y
                } else {
                    z
                }
            }
            _ => {
                let varies = [varies(primitive, 0, &x), varies(primitive, 1, &y), varies(primitive, 2, &z)];
                compose(primitive, arguments, varies)
            }
        }
    }

    #[inline(always)]
    fn test(comparison: Comparison, left: Self, right: Self) -> bool {
        comparison.holds(left.primal(), right.primal())
    }

    #[inline(always)]
    fn unary(self, primitive: Primitive) -> Self {
        let x = self.primal();
        match (primitive, shortcut(primitive, x)) {
            (Primitive::Ln, _) => chain_in_units(self, x, [x.ln(), 1.0, -1.0]),
            (Primitive::Ln1p, _) => chain_in_units(self, 1.0 + x, [x.ln_1p(), 1.0, -1.0]),
            (Primitive::Recip, _) => self.divided_into(1.0),
            (_, Some(derivatives)) => chain(self, derivatives),
            (_, None) => Self::apply(primitive, &[self]),
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.zip(other, self.primal() + other.primal(), |da, db| da + db)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.zip(other, self.primal() - other.primal(), |da, db| da - db)
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let (a, b) = (self.primal(), other.primal());
        cross(self.zip(other, a * b, |da, db| da * b + db * a), self, other, 1.0)
    }

    /// Differentiates a = q b and solves for the derivatives of q, which needs no power of b.
    #[inline(always)]
    fn over(self, other: Self) -> Self {
        let (quotient, inverse) = (self.primal() / other.primal(), other.primal().recip());
        let linear = self.zip(other, quotient, |da, db| (da - quotient * db) * inverse);
        cross(linear, linear, other, -inverse)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self.zip(self, -self.primal(), |dx, _| -dx)
    }

    #[inline(always)]
    fn plus_constant(self, constant: f64) -> Self {
        self.zip(self, self.primal() + constant, |dx, _| dx)
    }

    #[inline(always)]
    fn minus_constant(self, constant: f64) -> Self {
        self.plus_constant(-constant)
    }

    #[inline(always)]
    fn times_constant(self, constant: f64) -> Self {
        self.zip(self, self.primal() * constant, |dx, _| dx * constant)
    }

    #[inline(always)]
    fn over_constant(self, constant: f64) -> Self {
        let inverse = constant.recip();
        self.zip(self, self.primal() / constant, |dx, _| dx * inverse)
    }

    #[inline(always)]
    fn subtracted_from(self, constant: f64) -> Self {
        self.negated().plus_constant(constant)
    }

    #[inline(always)]
    fn divided_into(self, constant: f64) -> Self {
        let quotient = constant / self.primal();
        chain_in_units(self, self.primal(), [quotient, -quotient, 2.0 * quotient])
    }

    fn exponent_of(self, base: f64) -> Self {
        compose(Primitive::Pow, &[F::flat(base), self], [false, true, false])
    }
}

/// The table's value and two derivatives for the commonest primitives, small enough to inline.
#[inline(always)]
fn shortcut(primitive: Primitive, x: f64) -> Option<[f64; 3]> {
    Some(match primitive {
        Primitive::Powi(2) => [x * x, 2.0 * x, 2.0],
        Primitive::Powi(n @ 3..) => {
            let order = f64::from(n);
            [x.powi(n), order * x.powi(n - 1), order * (order - 1.0) * x.powi(n - 2)]
        }
        Primitive::Abs => [x.abs(), if x < 0.0 { -1.0 } else { 1.0 }, 0.0],

        Primitive::Exp => [x.exp(); 3],

        Primitive::Sqrt => [x.sqrt(), 0.5 / x.sqrt(), -0.25 / x.sqrt() / x],
        _ => return None,
    })
}

impl Forward for Dual64 {
    const DEGREE: usize = 1;

    #[inline(always)]
    fn flat(value: f64) -> Self {
        Self::new(value, 0.0)
    }

    #[inline(always)]
    fn primal(&self) -> f64 {
        self.re
    }

    #[inline]
    fn is_flat(&self) -> bool {
        self.eps == 0.0
    }

    #[inline(always)]
    fn zip(self, other: Self, value: f64, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(value, combine(self.eps, other.eps))
    }

    #[inline(always)]
    fn bend(self, _: Self, _: Self, _: impl Fn([f64; 2], [f64; 2]) -> f64) -> Self {
        self
    }
}

impl Forward for HyperDual64 {
    const DEGREE: usize = 2;

    #[inline(always)]
    fn flat(value: f64) -> Self {
        Self::new(value, 0.0, 0.0, 0.0)
    }

    #[inline(always)]
    fn primal(&self) -> f64 {
        self.re
    }

    #[inline]
    fn is_flat(&self) -> bool {
        [self.eps1, self.eps2, self.eps1eps2] == [0.0; 3]
    }

    #[inline(always)]
    fn zip(self, other: Self, value: f64, combine: impl Fn(f64, f64) -> f64) -> Self {
        let mixed = combine(self.eps1eps2, other.eps1eps2);
        Self::new(value, combine(self.eps1, other.eps1), combine(self.eps2, other.eps2), mixed)
    }

    #[inline(always)]
    fn bend(mut self, a: Self, b: Self, term: impl Fn([f64; 2], [f64; 2]) -> f64) -> Self {
        self.eps1eps2 += term([a.eps1, a.eps2], [b.eps1, b.eps2]);
        self
    }
}
