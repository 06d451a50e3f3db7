//! The gamma distribution with shape a and rate 1.

use super::fraction::{Fraction, Level};
use super::{Side, deviance, ln_factorial, ln_power_series, stirling_error};
use crate::real::Real;
use crate::real::kernels::gamma::SHIFT;
use crate::real::kernels::normal::LN_SQRT_TAU;

pub(super) fn side<D: Real>(a: D, x: D) -> Side<D> {
    if x == f64::INFINITY {
        Side::Plain { lower: false, probability: D::zero() }
    } else if x < 2.0 {
        let series = ln_power_series(a, x, |_| D::from(-1.0));
        if D::NDERIV == 0 && a >= 1.0 {
            // A value alone can avoid the logarithm, whose rounding grows with its size.
            let leading = x.re().powf(a.re()) / libm::tgamma(a.re()) / a.re();
            if leading.is_normal() {
                return Side::Plain { lower: true, probability: series.exp() * leading };
            }
        }
        let rest = series - ln_factorial(a);
        if x == 0.0 {
            Side::Plain { lower: true, probability: x.pow(a) * rest.exp() }
        } else {
            Side::Logarithm { lower: true, ln: a * x.ln() + rest }
        }
    } else {
        let lower = x < a;
        let fraction = if lower {
            Lower::evaluate(a / (a + 1.0) * (a - x + 1.0), [a, x])
        } else {
            Upper::evaluate(x - a + 1.0, [a, x])
        };
        Side::Logarithm { lower, ln: ln_kernel(a, x, 0.0) - fraction.ln() }
    }
}

pub(super) fn density<D: Real>(a: D, x: D) -> D {
    if x == f64::INFINITY {
        D::zero()
    } else if x == 0.0 {
        x.pow(a - 1.0) * (-x - a.ln_gamma()).exp()
    } else {
        ln_kernel(a, x, 1.0).exp()
    }
}

/// ln(xᵃ⁻ᵈ e⁻ˣ / Γ(a)), where d is `drop`.
fn ln_kernel<D: Real>(a: D, x: D, drop: f64) -> D {
    if a < SHIFT {
        (a - drop) * x.ln() - x - a.ln_gamma()
    } else {
        0.5 * a.ln() - LN_SQRT_TAU - stirling_error(a) - drop * x.ln() - deviance(a, x, x - a)
    }
}

/// xᵃ e⁻ˣ / γ(a, x): the even part of DLMF 8.9.1, whose terms are all positive for x < a.
struct Lower;

impl Fraction<2> for Lower {
    fn level<D: Real>([a, x]: [D; 2], m: f64) -> Level<D> {
        let (step, next) = (x / (a + (2.0 * m - 1.0)), 2.0 * m + 1.0);
        Level {
            vanishing: D::from(m),
            numerator: (a + (m - 1.0)) * step * step,
            denominator: m + m * step + (a + m) / (a + next) * (a - x + next),
        }
    }
}

/// xᵃ e⁻ˣ / Γ(a, x): Legendre's fraction, the even part of DLMF 8.9.2.
struct Upper;

impl Fraction<2> for Upper {
    fn level<D: Real>([a, x]: [D; 2], m: f64) -> Level<D> {
        Level { vanishing: a - m, numerator: D::from(m), denominator: x - a + (2.0 * m + 1.0) }
    }
}
