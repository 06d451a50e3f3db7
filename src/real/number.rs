//! The traits of num-dual and num-traits for [`Number`], each method sent to the table of primitives.

use std::fmt;

use num_dual::{DualNum, DualStruct, Mappable};
use num_traits::{FromPrimitive, Inv, Num, One, Signed, Zero};

use super::{Algebra, Number, Primitive, Real};

macro_rules! conversions {
    ($($plain:ty),*) => {$(
        impl<A: Algebra> From<$plain> for Number<A> {
            #[inline(always)]
            fn from(value: $plain) -> Self {
                Self(A::constant(value.into()))
            }
        }
    )*};
}

conversions!(f64, i32, u32, u8, bool);

impl<A: Algebra> FromPrimitive for Number<A> {
    fn from_i64(value: i64) -> Option<Self> {
        Self::from_f64(value as f64)
    }

    fn from_u64(value: u64) -> Option<Self> {
        Self::from_f64(value as f64)
    }

    fn from_f64(value: f64) -> Option<Self> {
        Some(value.into())
    }
}

impl<A: Algebra> Default for Number<A> {
    fn default() -> Self {
        Self::zero()
    }
}

impl<A: Algebra> fmt::Display for Number<A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.re().fmt(formatter)
    }
}

impl<A: Algebra> Zero for Number<A> {
    #[inline]
    fn zero() -> Self {
        Self::from(0.0)
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }
}

impl<A: Algebra> One for Number<A> {
    #[inline]
    fn one() -> Self {
        Self::from(1.0)
    }
}

impl<A: Algebra> Num for Number<A> {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Self::from)
    }
}

impl<A: Algebra> Inv for Number<A> {
    type Output = Self;

    #[inline]
    fn inv(self) -> Self {
        self.recip()
    }
}

/// As for `f64`, a zero has a sign, which its reciprocal shows.
impl<A: Algebra> Signed for Number<A> {
    #[inline]
    fn abs(&self) -> Self {
        Self(self.0.unary(Primitive::Abs))
    }

    fn abs_sub(&self, other: &Self) -> Self {
        (self - other).max(0.0)
    }

    fn signum(&self) -> Self {
        Self::from(if self.is_positive() {
            1.0
        } else if self.is_negative() {
            -1.0
        } else {
            f64::NAN
        })
    }

    fn is_positive(&self) -> bool {
        *self > 0.0 || (self.is_zero() && self.recip() > 0.0)
    }

    fn is_negative(&self) -> bool {
        *self < 0.0 || (self.is_zero() && self.recip() < 0.0)
    }
}

impl<A: Algebra> DualStruct for Number<A> {
    type Real = f64;
    type Inner = Self;

    #[inline]
    fn re(&self) -> f64 {
        self.0.escape()
    }

    fn from_inner(inner: &Self) -> Self {
        *inner
    }
}

impl<A: Algebra> Mappable<Self> for Number<A> {
    type Output<O> = O;

    fn map_dual<M: Fn(Self) -> O, O>(self, map: M) -> O {
        map(self)
    }
}

macro_rules! unary {
    ($($method:ident => $primitive:expr,)*) => {$(
        #[inline(always)]
        fn $method(&self) -> Self {
            Self(self.0.unary($primitive))
        }
    )*};
}

/// To num-dual a `Number` is a scalar like `f64`, so its dual numbers can be nested over one.
impl<A: Algebra> DualNum for Number<A> {
    type Primitive = f64;
    type InnerDual = Self;
    const NDERIV: usize = A::ORDER;

    fn from_re(re: Self) -> Self {
        re
    }

    fn scale(self, factor: &Self) -> Self {
        self * factor
    }

    #[inline(always)]
    fn powi(&self, exponent: i32) -> Self {
        Self(self.0.unary(Primitive::Powi(exponent)))
    }

    #[inline]
    fn powf(&self, exponent: f64) -> Self {
        if exponent == 2.0 { self.powi(2) } else { Self::apply(Primitive::Powf, &[*self, exponent.into()]) }
    }

    fn powd(&self, exponent: Self) -> Self {
        Self::apply(Primitive::Pow, &[*self, exponent])
    }

    fn log(&self, base: f64) -> Self {
        self.ln() / base.ln()
    }

    fn sin_cos(&self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    fn atan2(&self, x: Self) -> Self {
        Self::apply(Primitive::Atan2, &[*self, x])
    }

    unary! {
        recip => Primitive::Recip,
        sqrt => Primitive::Sqrt,
        cbrt => Primitive::Cbrt,
        exp => Primitive::Exp,
        exp2 => Primitive::Exp2,
        exp_m1 => Primitive::ExpM1,
        ln => Primitive::Ln,
        log2 => Primitive::Log2,
        log10 => Primitive::Log10,
        ln_1p => Primitive::Ln1p,
        sin => Primitive::Sin,
        cos => Primitive::Cos,
        tan => Primitive::Tan,
        asin => Primitive::Asin,
        acos => Primitive::Acos,
        atan => Primitive::Atan,
        sinh => Primitive::Sinh,
        cosh => Primitive::Cosh,
        tanh => Primitive::Tanh,
        asinh => Primitive::Asinh,
        acosh => Primitive::Acosh,
        atanh => Primitive::Atanh,
        sph_j0 => Primitive::SphericalBessel(0),
        sph_j1 => Primitive::SphericalBessel(1),
        sph_j2 => Primitive::SphericalBessel(2),
    }
}
