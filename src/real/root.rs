//! Roots of a user's function, with the derivatives that the implicit function theorem gives them.

use super::{Primitive, Real};

/// Bisections between two looks at the bracket. Only a look branches, so that rows share their recordings.
const BISECTIONS: usize = 12;
/// Enough rounds to narrow any finite bracket to two neighbouring doubles.
const MAX_ROUNDS: usize = 2100 / BISECTIONS;
/// The function counts as linear on a bracket if it strays from its chord by this share of its rise.
const LINEARITY: f64 = 1e-5;
/// Each step along the chord multiplies the error by about `LINEARITY`. Each order of derivative lags by one.
const CHORD_STEPS: usize = 4;

/// An x between `lower` and `upper` at which `function` is 0, with its derivatives in whatever the closure
/// captures.
///
/// The limits must be finite, and the function must have opposite signs at them. The result is NaN if it
/// has not, or if it only jumps across 0. It may be NaN at a kink or a slope of 0, where the root has no
/// derivative.
///
/// ```
/// use hessia::real::{Real, root};
///
/// /// The share of a population that an epidemic reaches.
/// fn final_size<D: Real>(reproduction: D) -> D {
///     root(|share: D| share + (-reproduction * share).exp_m1(), 1e-9, 1.0)
/// }
///
/// assert!((final_size(2.0) - 0.796_812_130_020_02).abs() < 1e-12);
/// ```
pub fn root<D: Real>(mut function: impl FnMut(D) -> D, lower: impl Into<D>, upper: impl Into<D>) -> D {
    solve(&mut function, lower.into(), upper.into()).unwrap_or_else(|| D::from(f64::NAN))
}

fn solve<D: Real>(function: &mut dyn FnMut(D) -> D, lower: D, upper: D) -> Option<D> {
    let select = |sign: D, below: D, above: D| D::apply(Primitive::Select, &[sign, below, above]);
    let (at_lower, at_upper) = (function(lower), function(upper));
    if !(at_lower.min(at_upper) <= 0.0 && at_lower.max(at_upper) >= 0.0 && (upper - lower).is_finite()) {
        return None;
    }
    let fall = at_upper - at_lower;
    let (mut below, mut above) = (select(fall, upper, lower), select(fall, lower, upper));
    for _ in 0..MAX_ROUNDS {
        for _ in 0..BISECTIONS {
            let middle = below + (above - below) * 0.5;
            let sign = function(middle);
            (below, above) = (select(sign, middle, below), select(sign, above, middle));
        }
        let (width, start) = (above - below, function(below));
        let rise = function(above) - start;
        // Two probes, since a curve that is symmetric about one of them meets its chord there.
        let mut stray = |share: f64| (function(below + width * share) - start - rise * share).abs();
        if stray(0.3) + stray(0.6) < rise.abs() * LINEARITY {
            let run = width / rise;
            return Some((0..CHORD_STEPS + D::NDERIV).fold(below, |x, _| x - function(x) * run));
        }
        if width.abs() <= below.abs() * f64::EPSILON {
            break;
        }
    }
    None
}
