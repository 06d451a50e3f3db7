//! The normal distribution and the error function, all from the density and the mean excess of a tail.

use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};

use super::coefficients::{NORMAL_EXCESS, NORMAL_EXCESS_DENOMINATOR};
use super::elementary::{exp, exp_m1, exp_of_sum, ln, ln_1p};
use super::lanes::{Lanes, Mask};
use super::ratios::RECIPROCALS;

/// ln √(2π)
pub(in crate::real) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// Beyond this the density is 0 in double precision.
pub(in crate::real) const NORMAL_RANGE: f64 = 40.0;

/// φ(0), which is half of the mean excess at 0. Taking it from there makes Φ(0) exactly ½.
const PEAK: f64 = NORMAL_EXCESS[0] / 2.0;

/// erf(x) / x in x² (DLMF 7.6.1), good to 10⁻¹⁶ for |x| < ½.
const ERF: [f64; 12] = {
    let mut series = [0.0; 12];
    let (mut term, mut k) = (FRAC_2_SQRT_PI, 0);
    while k < series.len() {
        series[k] = term / (2 * k + 1) as f64;
        k += 1;
        term /= -(k as f64);
    }
    series
};

/// exp(−rate x²) for a rate of ½ or 1. The leading 26 bits of x square exactly, so the tail loses nothing.
#[inline(always)]
fn gaussian<V: Lanes>(x: V, rate: f64) -> V {
    let x = x.magnitude().capped(NORMAL_RANGE);
    let high = V::of_bits(x.bits() & x.splat(f64::from_bits(u64::MAX >> 28 << 27)).bits());
    exp_of_sum(high * high * -rate, (high - x) * (high + x) * rate)
}

#[inline(always)]
pub(in crate::real) fn density<V: Lanes>(x: V) -> V {
    gaussian(x, 0.5) * PEAK
}

/// φ(t) / Φ(−t) − t for t ≥ 0.
#[inline(always)]
pub(in crate::real) fn excess<V: Lanes>(t: V) -> V {
    let ratio = t.polynomial(&NORMAL_EXCESS) / t.polynomial(&NORMAL_EXCESS_DENOMINATOR);
    ratio.patch(t.below(1e20), t, t, |t, _| t.recip())
}

/// Φ(−|x|)
#[inline(always)]
fn tail<V: Lanes>(x: V) -> V {
    let t = x.magnitude().capped(NORMAL_RANGE);
    density(t) / (t + excess(t))
}

#[inline(always)]
pub(in crate::real) fn erfc<V: Lanes>(x: V) -> V {
    let t = x.magnitude().capped(NORMAL_RANGE) * SQRT_2;
    let beyond = gaussian(x, 1.0) * (2.0 * PEAK) / (t + excess(t));
    V::select(x.below(0.0), -beyond + 2.0, beyond)
}

#[inline(always)]
pub(in crate::real) fn erf<V: Lanes>(x: V) -> V {
    let (near, series) = (x.magnitude().below(0.5), x * (x * x).polynomial(&ERF));
    if near.all() { series } else { V::select(near, series, (-erfc(x.magnitude()) + 1.0).with_sign_of(x)) }
}

/// The probability P = Φ(y) − Φ(x) of an interval, held so that it cannot underflow.
pub(in crate::real) struct Interval<V: Lanes> {
    x: V,
    /// Whether the interval was reflected, to put its middle at or above 0.
    reflected: V::Mask,
    /// The lower end after that.
    near: V,
    /// ln(φ(near) / φ(far))
    fall: V,
    /// Whether the interval is wide and holds 0. Then `size` is −(1 − P), and otherwise P / φ(near).
    central: V::Mask,
    size: V,
    /// Whether the interval is wide and on one side of 0. Then `excess` is φ(near) / P − near.
    outer: V::Mask,
    excess: V,
}

impl<V: Lanes> Interval<V> {
    #[inline(always)]
    pub fn new(x: V, y: V) -> Self {
        let reflected = (x + y).below(0.0);
        let (near, far) = (V::select(reflected, -y, x), V::select(reflected, -x, y));
        let (width, middle) = (far - near, ((near + far) * 0.5).except(near.is(f64::NEG_INFINITY), 1.0));
        let fall = width * middle;
        let narrow = width.below(0.5) & fall.below(0.5);
        let central = !narrow & near.below(0.0);
        let outer = !(narrow | central);
        let (mut size, mut outer_excess) = (x, x);
        if central.any() {
            size = -(tail(near) + tail(far));
        }
        if outer.any() {
            // With the hazard h = φ / Φ(−·), the far tail is the share e^(−fall) h(near) / h(far) of the near.
            let (start, end) = (near.magnitude(), far.magnitude().capped(1e19));
            let start_excess = excess(start);
            let hazard = start + start_excess;
            let share = exp(-fall) * hazard / (end + excess(end));
            size = V::select(outer, (-share + 1.0) / hazard, size);
            outer_excess = start_excess + share / size;
        }
        if narrow.any() {
            let half = (width * 0.5).except(!narrow, 0.0);
            let middle = middle.except(!narrow, 0.0);
            let to_middle = exp_m1(half * (half * 0.5 - middle)) + 1.0;
            size = V::select(narrow, width * to_middle * mean_density(middle * half, half * half), size);
        }
        Self {
            x,
            reflected,
            near,
            fall,
            central,
            size: size.except(y.less(x), f64::NAN),
            outer,
            excess: outer_excess,
        }
    }

    /// ln P
    #[inline(always)]
    pub fn ln(&self) -> V {
        let mut result = ln_1p(self.size.except(!self.central, 0.0));
        if !self.central.all() {
            let ln_density = self.near * -0.5 * self.near - LN_SQRT_TAU;
            result = V::select(self.central, result, ln_density + ln(self.size.except(self.central, 1.0)));
        }
        result.except(self.near.is(f64::INFINITY) & self.x.magnitude().is(f64::INFINITY), f64::NEG_INFINITY)
    }

    /// φ(x) / P
    #[inline(always)]
    pub fn hazard(&self) -> V {
        let scaled = exp(-self.fall.except(!self.reflected, 0.0)) / self.size;
        V::select(self.central, density(self.x) / (self.size + 1.0), scaled)
    }

    /// φ(x) / P − x
    #[inline(always)]
    pub fn excess(&self) -> V {
        let excess = V::select(self.outer & !self.reflected, self.excess, self.hazard() - self.x);
        excess.except(self.x.is(f64::NEG_INFINITY), 0.0)
    }
}

/// The mean of φ over m ± h, relative to φ(m): Σ He₂ₖ(m) h²ᵏ / (2k + 1)!, given m h and h² below ¼.
#[inline(always)]
fn mean_density<V: Lanes>(product: V, square: V) -> V {
    let (mut previous, mut term, mut sum) = (product.splat(1.0), product, product.splat(1.0));
    for k in 2..17 {
        (previous, term) = (term, (product * term - square * previous) * RECIPROCALS[k]);
        if k % 2 == 0 {
            sum = sum + term * RECIPROCALS[k + 1];
        }
    }
    sum
}
