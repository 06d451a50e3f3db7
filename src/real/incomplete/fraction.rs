//! Continued fractions b₀ + a₁ / (b₁ + a₂ / (b₂ + …)) with derivatives.

use crate::real::Real;

/// The depth grows as the cube root of the shapes, so this serves shapes up to about 10¹³.
const MAX_DEPTH: u32 = 200_000;

/// Level m ≥ 1 of a fraction: aₘ = `vanishing * numerator`, and bₘ.
pub(super) struct Level<D> {
    /// The factor that is 0 at a whole shape. That ends the fraction of values, but not of derivatives.
    pub vanishing: D,
    pub numerator: D,
    pub denominator: D,
}

/// A fraction in `N` arguments.
pub(super) trait Fraction<const N: usize> {
    fn level<D: Real>(arguments: [D; N], m: f64) -> Level<D>;

    /// Finds the depth by Steed's recurrence on the values, and evaluates upward from there.
    fn evaluate<D: Real>(first: D, arguments: [D; N]) -> D {
        let values = arguments.map(|argument| argument.re());
        let tolerance = first.re().abs() * if D::NDERIV == 0 { 1e-17 } else { 1e-21 };
        let (mut ratio, mut change) = (0.0, 1.0);
        let depth = (1..MAX_DEPTH).find(|&m| {
            let Level { vanishing, numerator, denominator } = Self::level(values, m.into());
            let previous = if m == 1 { 1.0 } else { ratio };
            ratio = (denominator + vanishing * numerator * ratio).recip();
            change *= vanishing.abs().max(1.0) * numerator * ratio * previous;
            change.abs() <= tolerance || change.is_nan()
        });
        let Some(depth) = depth else { return D::from(f64::NAN) };
        let rest = (1..=depth + D::NDERIV as u32).rev().fold(D::zero(), |rest, m| {
            let Level { vanishing, numerator, denominator } = Self::level(arguments, m.into());
            vanishing * numerator / (denominator + rest)
        });
        first + rest
    }
}
