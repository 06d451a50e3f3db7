//! One number or a vector of them, so that each function is written once for both.
//!
//! A lane's result never depends on its neighbours: [`Mask::any`] may only skip work that no lane selects.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

/// A truth value per lane.
pub(in crate::real) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    fn any(self) -> bool;
    fn all(self) -> bool;
}

/// An `f64` per lane. Functions over it are `#[inline(always)]` and use loops rather than iterator
/// adaptors with closures, since only inlined code gets the wider instructions.
pub(in crate::real) trait Lanes:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Mask: Mask;
    /// Unsigned integers that wrap.
    type Bits: Copy
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>;

    /// `value` in as many lanes as `self` has.
    fn splat(self, value: f64) -> Self;
    /// `self * factor + term`, rounded once where the processor can.
    fn fused(self, factor: Self, term: Self) -> Self;
    fn magnitude(self) -> Self;
    fn with_sign_of(self, sign: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn equal(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self;
    fn bits(self) -> Self::Bits;
    fn of_bits(bits: Self::Bits) -> Self;
    /// Shifts the low 12 bits into the places of the sign and exponent.
    fn shift_up(bits: Self::Bits) -> Self::Bits;
    /// Shifts the sign and exponent into the low 12 bits.
    fn shift_down(bits: Self::Bits) -> Self::Bits;
    /// `self` in the `valid` lanes, and `rare(x, y)` in the others, one at a time.
    fn patch(self, valid: Self::Mask, x: Self, y: Self, rare: impl Fn(f64, f64) -> f64) -> Self;

    #[inline(always)]
    fn below(self, bound: f64) -> Self::Mask {
        self.less(self.splat(bound))
    }

    #[inline(always)]
    fn above(self, bound: f64) -> Self::Mask {
        self.splat(bound).less(self)
    }

    #[inline(always)]
    fn is(self, value: f64) -> Self::Mask {
        self.equal(self.splat(value))
    }

    /// The smaller of `self` and `bound`, keeping NaN.
    #[inline(always)]
    fn capped(self, bound: f64) -> Self {
        Self::select(self.above(bound), self.splat(bound), self)
    }

    /// `self`, but `value` in the lanes of `mask`.
    #[inline(always)]
    fn except(self, mask: Self::Mask, value: f64) -> Self {
        Self::select(mask, self.splat(value), self)
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        self.splat(1.0) / self
    }

    /// Σ cₖ selfᵏ, with the even and the odd powers in two chains that overlap in time.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: &[f64; N]) -> Self {
        let square = self * self;
        let (mut upper, mut lower) = (self.splat(coefficients[N - 1]), self.splat(coefficients[N - 2]));
        // Unrolled by hand, so that the coefficients are constants at every level of optimisation.
        macro_rules! steps {
            ($($k:literal)*) => {$(
                if N >= $k {
                    (upper, lower) = (lower, upper.fused(square, self.splat(coefficients[N.saturating_sub($k)])));
                }
            )*};
        }
        const { assert!(N <= 13) };
        steps!(3 4 5 6 7 8 9 10 11 12 13);
        upper.fused(self, lower)
    }
}

/// Methods that are one expression.
macro_rules! inline {
    ($(fn $name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameters)*) -> $output {
            $body
        }
    )*};
}

impl Mask for bool {
    inline! {
        fn any(self) -> bool = self;
        fn all(self) -> bool = self;
    }
}

impl Lanes for f64 {
    type Mask = bool;
    type Bits = std::num::Wrapping<u64>;

    inline! {
        fn splat(self, value: f64) -> Self = value;
        fn fused(self, factor: Self, term: Self) -> Self = self * factor + term;
        fn magnitude(self) -> Self = self.abs();
        fn with_sign_of(self, sign: Self) -> Self = self.copysign(sign);
        fn less(self, other: Self) -> bool = self < other;
        fn at_most(self, other: Self) -> bool = self <= other;
        fn equal(self, other: Self) -> bool = self == other;
        fn select(mask: bool, chosen: Self, otherwise: Self) -> Self = if mask { chosen } else { otherwise };
        fn bits(self) -> Self::Bits = std::num::Wrapping(self.to_bits());
        fn of_bits(bits: Self::Bits) -> Self = Self::from_bits(bits.0);
        fn shift_up(bits: Self::Bits) -> Self::Bits = bits << 52;
        fn shift_down(bits: Self::Bits) -> Self::Bits = bits >> 52;
        fn patch(self, valid: bool, x: Self, y: Self, rare: impl Fn(f64, f64) -> f64) -> Self =
            if valid { self } else { rare(x, y) };
    }
}

/// The widest vector of an instruction set.
#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(pub S::f64s);

#[derive(Clone, Copy)]
pub(super) struct VectorMask<S: Simd>(S::mask64s);

macro_rules! operators {
    ($wrapper:ident: $($operator:ident::$method:ident),*) => {$(
        impl<S: Simd> $operator for $wrapper<S> {
            type Output = Self;
            inline! { fn $method(self, other: Self) -> Self = Self(self.0.$method(other.0)); }
        }
    )*};
    (f64: $($operator:ident::$method:ident),*;) => {$(
        impl<S: Simd> $operator<f64> for Vector<S> {
            type Output = Self;
            inline! { fn $method(self, other: f64) -> Self = Self(self.0.$method(other)); }
        }
    )*};
}

operators!(Vector: Add::add, Sub::sub, Mul::mul, Div::div);
operators!(VectorMask: BitAnd::bitand, BitOr::bitor);
operators!(f64: Add::add, Sub::sub, Mul::mul;);

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;
    inline! { fn neg(self) -> Self = Self(-self.0); }
}

impl<S: Simd> Not for VectorMask<S> {
    type Output = Self;
    inline! { fn not(self) -> Self = Self(!self.0); }
}

impl<S: Simd> Mask for VectorMask<S> {
    inline! {
        fn any(self) -> bool = self.0.any_true();
        fn all(self) -> bool = self.0.all_true();
    }
}

impl<S: Simd> Lanes for Vector<S> {
    type Mask = VectorMask<S>;
    type Bits = S::u64s;

    inline! {
        fn splat(self, value: f64) -> Self = Self(SimdBase::splat(self.0.token(), value));
        fn fused(self, factor: Self, term: Self) -> Self = Self(self.0.mul_add(factor.0, term.0));
        fn magnitude(self) -> Self = Self(self.0.abs());
        fn with_sign_of(self, sign: Self) -> Self = Self(self.0.copysign(sign.0));
        fn less(self, other: Self) -> Self::Mask = VectorMask(self.0.simd_lt(other.0));
        fn at_most(self, other: Self) -> Self::Mask = VectorMask(self.0.simd_le(other.0));
        fn equal(self, other: Self) -> Self::Mask = VectorMask(self.0.simd_eq(other.0));
        fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self =
            Self(mask.0.select(chosen.0, otherwise.0));
        fn bits(self) -> Self::Bits = self.0.to_bits();
        fn of_bits(bits: Self::Bits) -> Self = Self(SimdFloat::from_bits(bits));
        fn shift_up(bits: Self::Bits) -> Self::Bits = bits << 52;
        fn shift_down(bits: Self::Bits) -> Self::Bits = bits >> 52;
    }

    #[inline(always)]
    fn patch(self, valid: Self::Mask, x: Self, y: Self, rare: impl Fn(f64, f64) -> f64) -> Self {
        if valid.all() {
            return self;
        }
        let (mut result, x, y) = (self.0, x.0, y.0);
        patch_lanes(result.as_mut_slice(), valid.0.to_bitmask(), x.as_slice(), y.as_slice(), &rare);
        Self(result)
    }
}

#[cold]
#[inline(never)]
fn patch_lanes(result: &mut [f64], valid: u64, x: &[f64], y: &[f64], rare: &dyn Fn(f64, f64) -> f64) {
    for lane in (0..result.len()).filter(|lane| valid >> lane & 1 == 0) {
        result[lane] = rare(x[lane], y[lane]);
    }
}
