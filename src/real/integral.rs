//! Integrals of a user's function, by the double-exponential rule of Takahasi and Mori (1974).

use std::f64::consts::FRAC_PI_2;

use super::Real;

/// The step in t of the first sum, which finds where the integrand matters.
const COARSE_STEP: f64 = 0.25;
/// Steps to either side of 0. The last node is 10⁻¹⁰⁰ of the way from a finite end, or 10⁵⁰ away.
const COARSE_STEPS: i32 = 20;
/// A term this much smaller than the largest does not reach the sum.
const NEGLIGIBLE: f64 = 1e-19;
/// Convergence is judged on the value, so the derivatives get at least this many halvings of the step.
const MIN_HALVINGS: u32 = 2;
const MAX_HALVINGS: u32 = 9;
/// A halving about doubles the correct digits, so the error is far below this change between two sums.
const TOLERANCE: f64 = 1e-11;

/// The integral of `integrand` from `lower` to `upper`, with its derivatives in the limits and in whatever
/// the closure captures.
///
/// Either limit may be infinite. The integrand must be smooth between the limits, and may have an
/// integrable singularity at a limit of 0. The result is NaN if the sum does not converge: split the range
/// at a kink or a jump. Split it also at a peak that is under about a thousandth as wide as the range or as
/// its distance from 0, which the rule could step over.
///
/// ```
/// use hessia::real::{Real, integral};
///
/// fn mean_lifetime<D: Real>(rate: D) -> D {
///     integral(|t: D| (-rate * t).exp(), 0.0, f64::INFINITY)
/// }
///
/// assert!((mean_lifetime(0.25) - 4.0).abs() < 1e-12);
/// ```
pub fn integral<D: Real>(mut integrand: impl FnMut(D) -> D, lower: impl Into<D>, upper: impl Into<D>) -> D {
    integrate(&mut integrand, lower.into(), upper.into())
}

fn integrate<D: Real>(integrand: &mut dyn FnMut(D) -> D, lower: D, upper: D) -> D {
    let finite = (lower.is_finite(), upper.is_finite());
    if finite != (true, true) {
        if lower > upper {
            return -integrate(integrand, upper, lower);
        } else if lower == upper {
            return D::zero();
        } else if lower.is_nan() || upper.is_nan() {
            return D::from(f64::NAN);
        }
    }
    // The integrand in t, leaving out the width of a finite range, which may be 0.
    let mut term = |t: f64| {
        let (u, speed) = (FRAC_PI_2 * t.sinh(), FRAC_PI_2 * t.cosh());
        let (x, stretch) = match finite {
            (true, true) => {
                let share = 1.0 / (1.0 + (2.0 * u.abs()).exp());
                let inset = (upper - lower) * share;
                (if t < 0.0 { lower + inset } else { upper - inset }, 2.0 * share * (1.0 - share))
            }
            (true, false) => (lower + u.exp(), u.exp()),
            (false, true) => (upper - u.exp(), u.exp()),
            (false, false) => (D::from(u.sinh()), u.cosh()),
        };
        integrand(x) * (stretch * speed)
    };
    let sum = trapezoid(&mut term);
    if finite == (true, true) { sum * (upper - lower) } else { sum }
}

/// ∫ term(t) dt over the line, halving the step until two sums agree.
fn trapezoid<D: Real>(term: &mut dyn FnMut(f64) -> D) -> D {
    let coarse: Vec<D> = (-COARSE_STEPS..=COARSE_STEPS).map(|k| term(f64::from(k) * COARSE_STEP)).collect();
    // Far out, a formula may overflow where its true value is negligible. Those nodes are left out.
    let finite = coarse.iter().filter(|term| term.is_finite());
    let threshold = finite.fold(D::zero(), |largest, term| largest.max(term.abs())) * NEGLIGIBLE;
    let matters = |term: &D| term.abs() > threshold && term.is_finite();
    let end = coarse.len() - 1;
    let (first, last) = match (coarse.iter().position(matters), coarse.iter().rposition(matters)) {
        (Some(first), Some(last)) => (first.saturating_sub(1), end.min(last + 1)),
        _ => (0, end),
    };
    let start = (first as f64 - f64::from(COARSE_STEPS)) * COARSE_STEP;
    let mut sum: D = coarse[first..=last].iter().sum();
    let mut size: D = coarse[first..=last].iter().map(|term| term.abs()).sum();
    let cut_off = coarse[first].abs() + coarse[last].abs();
    let mut step = COARSE_STEP;
    for halving in 1..=MAX_HALVINGS {
        step /= 2.0;
        let previous = sum;
        for k in 0..(last - first) << (halving - 1) {
            let term = term(start + (2 * k + 1) as f64 * step);
            sum += term;
            size += term.abs();
        }
        if !size.is_finite() {
            break;
        }
        // A sum of zeros has not converged until the finest step has found nothing either.
        let change = (sum - 2.0 * previous).abs() + cut_off / step;
        let settled = halving >= MIN_HALVINGS && change < size * TOLERANCE;
        if settled || (halving == MAX_HALVINGS && size < 1e-300) {
            return sum * step;
        }
    }
    D::from(f64::NAN)
}
