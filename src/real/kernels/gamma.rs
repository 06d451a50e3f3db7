//! ln Γ, its derivatives, and their differences between two arguments.
//!
//! Arguments below [`SHIFT`] are moved up by it with Γ(x + 1) = x Γ(x), and then take Stirling's series
//! (DLMF 5.11.1, 5.15.8). A difference is carried through each step as a number of its own, so it keeps
//! its relative accuracy however close the two arguments are.

use super::coefficients::{LN_GAMMA, LN_GAMMA_DENOMINATOR};
use super::elementary::{ln_1p_in_range, ln_of_normal, powi};
use super::lanes::{Lanes, Mask};
use super::normal::LN_SQRT_TAU;
use super::ratios::signed_factorial;

/// From here on the series below are good to 10⁻¹⁵.
pub(in crate::real) const SHIFT: f64 = 8.0;
const STEPS: [f64; SHIFT as usize] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// Products of shifted arguments stay within the range of a double between these.
const SMALLEST: f64 = 1e-20;
const LARGEST_STEP: f64 = 1e12;

/// B₂, B₄, …
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174_611.0 / 330.0,
];

/// ln Γ(x) = (x − ½) ln x − x + ln √(2π) + Σ `STIRLING[k]` x⁻²ᵏ⁻¹
pub(in crate::real) const STIRLING: [f64; 8] = {
    let mut series = [0.0; 8];
    let mut k = 0;
    while k < series.len() {
        series[k] = BERNOULLI[k] / ((2 * k + 2) * (2 * k + 1)) as f64;
        k += 1;
    }
    series
};

#[inline(always)]
pub(in crate::real) fn ln_gamma<V: Lanes>(x: V) -> V {
    let (small, below_one) = (x.below(SHIFT), x.below(1.0));
    let logarithm = ln_of_normal(x);
    let mut result = x;
    if small.any() {
        // The roots at 1 and 2 are factors, which keeps the relative accuracy beside them.
        let t = V::select(below_one, x, x - 1.0);
        let ratio = t.polynomial(&LN_GAMMA) / t.polynomial(&LN_GAMMA_DENOMINATOR);
        result = (t * (t - 1.0)).fused(ratio, -logarithm.except(!below_one, 0.0));
    }
    if !small.all() {
        let u = x.inverse();
        let rest = u.fused((u * u).polynomial(&STIRLING), x.splat(LN_SQRT_TAU - 0.5));
        result = V::select(small, result, (x - 0.5).fused(logarithm - 1.0, rest));
    }
    result.patch(x.above(f64::MIN_POSITIVE) & x.below(f64::INFINITY), x, x, |x, _| libm::lgamma(x))
}

/// A quantity at the lower of two arguments, and how much it changes on the way to the upper.
#[derive(Clone, Copy)]
struct Change<V> {
    from: V,
    by: V,
}

impl<V: Lanes> Change<V> {
    /// 1 / x as x goes from `z` to `z + step`.
    #[inline(always)]
    fn reciprocal(z: V, step: V) -> Self {
        let from = z.inverse();
        Self { from, by: -(step / (z + step)) * from }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self { from: self.from * other.from, by: self.by.fused(other.from + other.by, self.from * other.by) }
    }

    #[inline(always)]
    fn plus(self, constant: f64) -> Self {
        Self { from: self.from + constant, by: self.by }
    }

    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: &[f64; N]) -> Self {
        let to = self.from + self.by;
        let (mut value, mut slope) = (to.splat(coefficients[N - 1]), to.splat(0.0));
        for &coefficient in coefficients[..N - 1].iter().rev() {
            slope = slope.fused(to, value);
            value = value.fused(self.from, to.splat(coefficient));
        }
        Self { from: value, by: slope * self.by }
    }
}

/// The arguments x and x + y of a difference, in ascending order.
struct Span<V: Lanes> {
    lower: V,
    step: V,
    /// The lanes that are shifted.
    small: V::Mask,
    /// `lower` after the shift.
    z: V,
    /// Elsewhere the two terms differ so much, or are so near a pole, that they are subtracted as they are.
    valid: V::Mask,
}

impl<V: Lanes> Span<V> {
    #[inline(always)]
    fn new(x: V, y: V) -> Self {
        let (lower, step) = (V::select(y.below(0.0), x + y, x), y.magnitude());
        let small = lower.below(SHIFT);
        let valid =
            lower.above(SMALLEST) & lower.below(1e290) & step.less(lower * LARGEST_STEP + LARGEST_STEP);
        Self { lower, step, small, z: V::select(small, lower + SHIFT, lower), valid }
    }
}

/// ln Γ(x + y) − ln Γ(x)
#[inline(always)]
pub(in crate::real) fn ln_gamma_ratio<V: Lanes>(x: V, y: V) -> V {
    let Span { lower, step, small, z, valid } = Span::new(x, y);
    let u = Change::reciprocal(z, step);
    let series = u.times(u.times(u).polynomial(&STIRLING)).by;
    let leading = step.fused(ln_of_normal(z + step) - 1.0, series);
    let mut result = (z - 0.5).fused(ln_1p_in_range(step * u.from), leading);
    if small.any() {
        // x (x + 1) … (x + 7), by pairs (x + k) (x + 7 − k) = x (x + 7) + k (7 − k).
        let pair = Change { from: lower * (lower + 7.0), by: step * (lower + lower + step + 7.0) };
        let product = pair.times(pair.plus(6.0)).times(pair.plus(10.0).times(pair.plus(12.0)));
        result = V::select(small, result - ln_1p_in_range(product.by / product.from), result);
    }
    V::select(y.below(0.0), -result, result).patch(valid, x, y, |x, y| match (x, y) {
        (_, 0.0) if !x.is_nan() => 0.0,
        _ if x >= 1e290 && y.abs() < 1e-17 * x => y * x.ln(),
        _ => libm::lgamma(x + y) - libm::lgamma(x),
    })
}

/// ψ⁽ⁿ⁾(x) = (−1)ⁿ⁺¹ n! ζ(n + 1, x), where ζ(1, x) stands for −ψ(x).
#[derive(Clone, Copy)]
pub(in crate::real) struct Polygamma {
    order: u8,
    factor: f64,
    /// ζ(n + 1, x) = x⁻ⁿ (1/n + 1/2x + Σ `series[k]` x⁻²ᵏ⁻²), with −ln x for the first term if n = 0.
    series: [f64; 10],
}

impl Polygamma {
    pub const DIGAMMA: Self = Self::new(0);
    pub const TRIGAMMA: Self = Self::new(1);

    pub const fn new(order: u8) -> Self {
        let n = order as f64;
        let mut series = BERNOULLI;
        let mut weight = (n + 1.0) / 2.0;
        let mut k = 0;
        while k < series.len() {
            series[k] *= weight;
            let even = (2 * k + 2) as f64;
            weight *= (n + even) * (n + even + 1.0) / ((even + 1.0) * (even + 2.0));
            k += 1;
        }
        Self { order, factor: signed_factorial(order), series }
    }

    /// ψ⁽ⁿ⁾(x)
    #[inline(always)]
    pub fn at<V: Lanes>(&self, x: V) -> V {
        let n = i32::from(self.order);
        let small = x.below(SHIFT);
        let z = V::select(small, x + SHIFT, x);
        let u = z.inverse();
        let rest = u * u.fused((u * u).polynomial(&self.series), u.splat(0.5));
        let mut zeta = if n == 0 { rest - ln_of_normal(z) } else { (rest + 1.0 / f64::from(n)) * powi(u, n) };
        if small.any() {
            let mut sum = Fraction::zero(x);
            for k in STEPS {
                sum = sum.plus(x.splat(1.0), self.raise(x + k), n);
            }
            zeta = V::select(small, zeta + sum.value(), zeta);
        }
        (zeta * self.factor).patch(x.above(SMALLEST) & x.below(f64::INFINITY), x, x, |x, _| self.rare(x))
    }

    /// ψ⁽ⁿ⁾(x + y) − ψ⁽ⁿ⁾(x)
    #[inline(always)]
    pub fn gap<V: Lanes>(&self, x: V, y: V) -> V {
        let n = i32::from(self.order);
        let Span { lower, step, small, z, valid } = Span::new(x, y);
        let u = Change::reciprocal(z, step);
        let mut zeta = u.times(u.times(u.times(u).polynomial(&self.series)).plus(0.5));
        if n == 0 {
            zeta.by = zeta.by - ln_1p_in_range(step * u.from);
        } else {
            zeta = zeta.plus(1.0 / f64::from(n));
            for _ in 0..n {
                zeta = zeta.times(u);
            }
        }
        let mut change = zeta.by;
        if small.any() {
            // p⁻ⁿ⁻¹ − q⁻ⁿ⁻¹ = (q − p) (pⁿ + pⁿ⁻¹ q + … + qⁿ) / (p q)ⁿ⁺¹
            let mut sum = Fraction::zero(x);
            for k in STEPS {
                let (p, q) = (lower + k, lower + step + k);
                let (mut mixed, mut power) = (x.splat(1.0), p);
                for _ in 0..n {
                    (mixed, power) = (mixed.fused(q, power), power * p);
                }
                sum = sum.plus(mixed, self.raise(p * q), n);
            }
            change = V::select(small, change - step * sum.value(), change);
        }
        let result = V::select(y.below(0.0), -change, change) * self.factor;
        result.patch(valid, x, y, |x, y| {
            if y == 0.0 && !x.is_nan() { 0.0 } else { self.plain(x + y) - self.plain(x) }
        })
    }

    /// xⁿ⁺¹
    #[inline(always)]
    fn raise<V: Lanes>(&self, x: V) -> V {
        let mut power = x;
        for _ in 0..self.order {
            power = power * x;
        }
        power
    }

    #[inline(never)]
    fn plain(&self, x: f64) -> f64 {
        self.at(x)
    }

    /// At and below the pole at 0, and at infinity.
    fn rare(&self, x: f64) -> f64 {
        let sign = self.factor.signum();
        if x.abs() <= SMALLEST {
            self.factor * self.raise(x.recip()) + self.plain(x + 1.0)
        } else if x == f64::INFINITY {
            if self.order == 0 { x } else { 0.0 }
        } else if x.is_nan() || x == x.floor() {
            if sign > 0.0 && x.is_finite() { f64::INFINITY } else { f64::NAN }
        } else {
            // ψ⁽ⁿ⁾(x) ± ψ⁽ⁿ⁾(1 − x) has period 1 (DLMF 5.15.6).
            self.plain(x - x.floor()) + sign * (self.plain(x.ceil() - x) - self.plain(1.0 - x))
        }
    }
}

/// A sum of fractions over their common denominator, which needs one division in all.
struct Fraction<V> {
    above: V,
    below: V,
}

impl<V: Lanes> Fraction<V> {
    #[inline(always)]
    fn zero(like: V) -> Self {
        Self { above: like.splat(0.0), below: like.splat(1.0) }
    }

    /// From the second `order` of polygamma on the common denominator could overflow, and is not formed.
    #[inline(always)]
    fn plus(self, above: V, below: V, order: i32) -> Self {
        if order < 2 {
            Self { above: self.above.fused(below, above * self.below), below: self.below * below }
        } else {
            Self { above: self.above + above / below, below: self.below }
        }
    }

    #[inline(always)]
    fn value(self) -> V {
        self.above / self.below
    }
}
