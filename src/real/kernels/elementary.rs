//! Exponentials, logarithms and powers over lanes. Arguments outside a kernel's range go to `std`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::coefficients::{EXP, LN};
use super::lanes::{Lanes, Mask};

/// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact (Cody and Waite, 1980).
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0x1f_ffff);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// Doubles from here to twice as much are the integers, and the low bits count up from it.
pub(super) const INTEGERS: f64 = (1u64 << 52) as f64;

/// Within this distance of 0 an exponential is a normal double.
const EXP_RANGE: f64 = 708.0;

#[inline(always)]
pub(in crate::real) fn min<V: Lanes>(x: V, y: V) -> V {
    V::select(x.less(y) | !x.equal(x), x, y)
}

#[inline(always)]
pub(in crate::real) fn max<V: Lanes>(x: V, y: V) -> V {
    V::select(y.at_most(x) | !x.equal(x), x, y)
}

#[inline(always)]
pub(in crate::real) fn gap<V: Lanes>(x: V, y: V) -> V {
    (x - y).except(x.equal(y), 0.0)
}

/// `y`, but 1 where `x` is 0 and `y` is a number, so that x ln y and x / y are 0 there.
#[inline(always)]
pub(in crate::real) fn harmless_at_zero<V: Lanes>(x: V, y: V) -> V {
    y.except(x.is(0.0) & y.equal(y), 1.0)
}

/// The pair (s, p) with exp(x + small) = s (1 + p) and s a power of two.
#[inline(always)]
fn exp_parts<V: Lanes>(x: V, small: V) -> (V, V) {
    // The sum rounds x / ln 2 to an integer and leaves its biased exponent in the low bits.
    let shift = 1.5 * INTEGERS + 1023.0;
    let shifted = x.fused(x.splat(LOG2_E), x.splat(shift));
    let n = shifted - shift;
    let r = n.fused(x.splat(-LN_2_LOW), n.fused(x.splat(-LN_2_HIGH), x)) + small;
    (V::of_bits(V::shift_up(shifted.bits())), (r * r).fused(r.polynomial(&EXP), r))
}

#[inline(always)]
pub(super) fn exp<V: Lanes>(x: V) -> V {
    exp_of_sum(x, x.splat(-0.0))
}

/// exp(x + small) for |small| < 10⁻⁴, without rounding the sum.
#[inline(always)]
pub(super) fn exp_of_sum<V: Lanes>(x: V, small: V) -> V {
    let (scale, excess) = exp_parts(x, small);
    let (result, valid) = (scale.fused(excess, scale), x.magnitude().below(EXP_RANGE));
    if valid.all() {
        return result;
    }
    // Far tails are common enough to stay in the vector.
    let vanishes = x.below(-746.0);
    result.except(vanishes, 0.0).patch(valid | vanishes, x, small, |x, small| x.exp() * small.exp())
}

#[inline(always)]
pub(super) fn exp_m1<V: Lanes>(x: V) -> V {
    let (scale, excess) = exp_parts(-(-x).capped(40.0), x.splat(-0.0));
    scale.fused(excess, scale - 1.0).with_sign_of(x).patch(x.below(EXP_RANGE), x, x, |x, _| x.exp_m1())
}

/// For a normal x = 2ᵏ m with √½ ≤ m < √2: k, and what 2ᵏ adds to the bits of m.
#[inline(always)]
fn exponent<V: Lanes>(x: V) -> (V, V::Bits) {
    let one = x.splat(1.0).bits();
    let biased = V::shift_down(x.bits() + (one - x.splat(FRAC_1_SQRT_2).bits()));
    (V::of_bits(biased | x.splat(INTEGERS).bits()) - (INTEGERS + 1023.0), V::shift_up(biased) - one)
}

/// ln(2ᵏ (1 + f)), from ln(1 + f) = 2 artanh(f / (2 + f)).
#[inline(always)]
fn ln_of_parts<V: Lanes>(k: V, f: V) -> V {
    let s = f / (f + 2.0);
    s.fused((s * s).polynomial(&LN), k * LN_2)
}

/// ln x for a positive normal x.
#[inline(always)]
pub(super) fn ln_of_normal<V: Lanes>(x: V) -> V {
    let (k, scale) = exponent(x);
    ln_of_parts(k, V::of_bits(x.bits() - scale) - 1.0)
}

#[inline(always)]
fn is_positive_normal<V: Lanes>(x: V) -> V::Mask {
    x.above(f64::MIN_POSITIVE) & x.below(f64::INFINITY)
}

#[inline(always)]
pub(super) fn ln<V: Lanes>(x: V) -> V {
    ln_of_normal(x).patch(is_positive_normal(x), x, x, |x, _| x.ln())
}

/// ln(1 + x) for −1 < x < 10³⁰⁰.
#[inline(always)]
pub(super) fn ln_1p_in_range<V: Lanes>(x: V) -> V {
    // The rounded sum 1 + x gives the exponent only: f = 2⁻ᵏ (1 + x) − 1 is formed from x itself.
    let (k, scale) = exponent(x + 1.0);
    let shrink = V::of_bits(x.splat(1.0).bits() - scale);
    ln_of_parts(k, x.fused(shrink, shrink - 1.0))
}

#[inline(always)]
pub(super) fn ln_1p<V: Lanes>(x: V) -> V {
    let logarithm = V::select(x.magnitude().below(1e-17), x, ln_1p_in_range(x));
    logarithm.patch(x.above(-1.0) & x.below(1e300), x, x, |x, _| x.ln_1p())
}

/// ln(1 − eˣ), by the two forms of Mächler (2012).
#[inline(always)]
pub(in crate::real) fn ln_1m_exp<V: Lanes>(x: V) -> V {
    let far = x.below(-LN_2);
    let mut result = x;
    if far.any() {
        result = ln_1p(-exp(x.capped(-LN_2)));
    }
    if !far.all() {
        result = V::select(far, result, ln(-exp_m1(x)));
    }
    result
}

/// exp(y ln x), while the exponent is too small to magnify the rounding of the logarithm past 2·10⁻¹⁴.
#[inline(always)]
pub(super) fn pow<V: Lanes>(x: V, y: V) -> V {
    let logarithm = y * ln_of_normal(x);
    let (scale, excess) = exp_parts(logarithm, x.splat(-0.0));
    let valid = is_positive_normal(x) & logarithm.magnitude().below(64.0);
    scale.fused(excess, scale).patch(valid, x, y, f64::powf)
}

/// xⁿ by repeated squaring.
#[inline(always)]
pub(super) fn powi<V: Lanes>(x: V, n: i32) -> V {
    let (mut product, mut square, mut rest) = (x.splat(1.0), x, n.unsigned_abs());
    loop {
        if rest & 1 == 1 {
            product = product * square;
        }
        rest >>= 1;
        if rest == 0 {
            return if n < 0 { product.inverse() } else { product };
        }
        square = square * square;
    }
}

#[inline(always)]
pub(super) fn tanh<V: Lanes>(x: V) -> V {
    let (scale, excess) = exp_parts(x.magnitude().capped(20.0) * 2.0, x.splat(-0.0));
    let grown = scale.fused(excess, scale - 1.0);
    (grown / (grown + 2.0)).with_sign_of(x)
}

#[inline(always)]
pub(super) fn cosh<V: Lanes>(x: V) -> V {
    let (scale, excess) = exp_parts(x.magnitude(), x.splat(-0.0));
    let grown = scale.fused(excess, scale);
    ((grown + grown.inverse()) * 0.5).patch(x.magnitude().below(EXP_RANGE), x, x, |x, _| x.cosh())
}

#[inline(always)]
pub(super) fn sinh<V: Lanes>(x: V) -> V {
    let (scale, excess) = exp_parts(x.magnitude(), x.splat(-0.0));
    let grown = scale.fused(excess, scale - 1.0);
    let result = ((grown + grown / (grown + 1.0)) * 0.5).with_sign_of(x);
    result.patch(x.magnitude().below(EXP_RANGE), x, x, |x, _| x.sinh())
}
