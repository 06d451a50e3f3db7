//! The beta distribution with shapes a and b. Throughout, y = 1 − x and λ = a y − b x.

use super::fraction::{Fraction, Level};
use super::{Side, deviance, ln_factorial, ln_power_series, stirling_error};
use crate::real::Real;
use crate::real::kernels::gamma::SHIFT;
use crate::real::kernels::normal::LN_SQRT_TAU;

pub(super) fn side<D: Real>(a: D, b: D, x: D) -> Side<D> {
    let y = 1.0 - x;
    // The upper tail at (a, b, x) is the lower tail at (b, a, y). Take the one that converges.
    let lower = x.re() * (b.re() + 1.0) < y.re() * (a.re() + 1.0);
    let (p, q, near, far) = if lower { (a, b, x, y) } else { (b, a, y, x) };
    if p < 1.0 || near == 0.0 {
        let rest = q.ln_gamma_ratio(p) - ln_factorial(p) + ln_power_series(p, near, |k| k - q);
        if near == 0.0 {
            return Side::Plain { lower, probability: near.pow(p) * rest.exp() };
        }
        return Side::Logarithm { lower, ln: p * if lower { x.ln() } else { (-x).ln_1p() } + rest };
    }
    let start = p * far - q * near + 1.0;
    let fraction = Lower::evaluate(p / (p + 1.0) * start, [p, q, near, start]);
    Side::Logarithm { lower, ln: ln_kernel(a, b, x, 0.0) - fraction.ln() }
}

pub(super) fn density<D: Real>(a: D, b: D, x: D) -> D {
    if x == 0.0 || x == 1.0 {
        x.pow(a - 1.0) * (1.0 - x).pow(b - 1.0) * (-a.ln_beta(b)).exp()
    } else {
        ln_kernel(a, b, x, 1.0).exp()
    }
}

/// ln(xᵃ⁻ᵈ yᵇ⁻ᵈ / B(a, b)), where d is `drop`.
fn ln_kernel<D: Real>(a: D, b: D, x: D, drop: f64) -> D {
    let (ln_x, ln_y) = (x.ln(), (-x).ln_1p());
    if a < SHIFT || b < SHIFT {
        return (a - drop) * ln_x + (b - drop) * ln_y - a.ln_beta(b);
    }
    let (total, y) = (a + b, 1.0 - x);
    let lambda = a * y - b * x;
    let scale = 0.5 * (a / total * b).ln() - LN_SQRT_TAU - drop * (ln_x + ln_y);
    let errors = stirling_error(total) - stirling_error(a) - stirling_error(b);
    scale + errors - deviance(a, total * x, -lambda) - deviance(b, total * y, lambda)
}

/// xᵃ yᵇ / (B(a, b) Iₓ(a, b)) in the arguments (a, b, x, λ + 1), from DiDonato and Morris (1992), eq. 40.
struct Lower;

impl Fraction<4> for Lower {
    fn level<D: Real>([a, b, x, start]: [D; 4], m: f64) -> Level<D> {
        let (step, vanishing) = (x / (a + (2.0 * m - 1.0)), b - m);
        let rest = (a + m) / (a + (2.0 * m + 1.0)) * (start + m * (2.0 - x));
        Level {
            vanishing,
            numerator: (a + (m - 1.0)) * step * (a + b + (m - 1.0)) * step * m,
            denominator: m + m * vanishing * step + rest,
        }
    }
}
