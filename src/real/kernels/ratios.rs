//! ln(1 + x) / x and (eˣ − 1) / x with their derivatives of any order: a series near the removable
//! singularity, and away from it the recurrence that comes from differentiating x f(x).

use super::elementary::{exp, exp_m1, ln_1p, powi};
use super::lanes::{Lanes, Mask};

/// 1 / k, for every k that an order and a term of a series can add up to.
pub(super) static RECIPROCALS: [f64; 288] = {
    let mut table = [f64::INFINITY; 288];
    let mut k = 1;
    while k < table.len() {
        table[k] = 1.0 / k as f64;
        k += 1;
    }
    table
};

/// (−1)ⁿ⁺¹ n!
pub(super) const fn signed_factorial(n: u8) -> f64 {
    if n == 0 { -1.0 } else { -(n as f64) * signed_factorial(n - 1) }
}

/// The nth derivative is (−1)ⁿ n! (1 + x)⁻ⁿ⁻¹ Σ wᵏ / (n + 1 + k), where w = x / (1 + x).
#[inline(always)]
pub(in crate::real) fn ln_1p_ratio<V: Lanes>(order: u8, x: V) -> V {
    let n = usize::from(order);
    let shrink = (x + 1.0).inverse();
    let w = x * shrink;
    let near = w.magnitude().below(0.25);
    let mut sum = x.splat(0.0);
    if near.any() {
        for &coefficient in RECIPROCALS[n + 1..n + 27].iter().rev() {
            sum = sum.fused(w, x.splat(coefficient));
        }
    }
    if !near.all() {
        let inverse = (x + 1.0) / x;
        let mut far = ln_1p(x) * inverse;
        for &term in &RECIPROCALS[1..=n] {
            far = (far - term) * inverse;
        }
        sum = V::select(near, sum, far);
    }
    let size = (sum * powi(shrink, i32::from(order) + 1)).except(x.is(f64::INFINITY), 0.0);
    size.except(x.is(-1.0), f64::INFINITY) * -signed_factorial(order)
}

/// The nth derivative is ∫₀¹ tⁿ eˣᵗ dt = Σ xᵏ / (k! (n + 1 + k)).
#[inline(always)]
pub(in crate::real) fn exp_m1_ratio<V: Lanes>(order: u8, x: V) -> V {
    let n = usize::from(order);
    let near = x.magnitude().below(1.0);
    let mut sum = x.splat(0.0);
    if near.any() {
        for k in (1..19).rev() {
            sum = sum.fused(x * RECIPROCALS[k], x.splat(RECIPROCALS[n + k]));
        }
    }
    if !near.all() {
        // Above 0 the factor eˣ is applied last and in halves, so that only the result can overflow.
        let (inverse, positive) = (x.inverse(), x.above(0.0));
        let half = exp(x * 0.5);
        let (end, scale) = ((half * half).except(positive, 1.0), half.except(!positive, 1.0));
        let mut far = -exp_m1(-x.magnitude()) * inverse.magnitude();
        for k in 1..=order {
            far = (end - far * f64::from(k)) * inverse;
        }
        sum = V::select(near, sum, (far * scale * scale).except(x.is(f64::INFINITY), f64::INFINITY));
    }
    sum
}
