//! The regularised incomplete gamma and beta functions, with derivatives in every argument.
//!
//! The derivatives in the shapes have no closed form, so the series and continued fractions run on nested
//! dual numbers. The smaller tail is computed as a logarithm, and everything else follows from that.

mod beta;
mod fraction;
mod gamma;

use smallvec::SmallVec;

use super::kernels::gamma::STIRLING;
use super::tangent::{Deeper, Nested};
use super::{DualNum, Real};

/// Which probability an incomplete function gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    /// The probability below x.
    Lower,
    /// The probability above x.
    Upper,
    /// The logarithm of the probability below x.
    LnLower,
    /// The logarithm of the probability above x.
    LnUpper,
}

/// The probability on one side of x, and whether that is the lower side.
enum Side<D> {
    Logarithm {
        lower: bool,
        ln: D,
    },
    /// Serves at an end of the support, where the probability is 0 but its derivatives in x need not be.
    Plain {
        lower: bool,
        probability: D,
    },
}

impl<D: Real> Side<D> {
    fn tail(self, tail: Tail) -> D {
        let wants_lower = matches!(tail, Tail::Lower | Tail::LnLower);
        let wants_logarithm = matches!(tail, Tail::LnLower | Tail::LnUpper);
        match self {
            Self::Logarithm { lower, ln } => match (lower == wants_lower, wants_logarithm) {
                (true, true) => ln,
                (true, false) => ln.exp(),
                (false, true) => ln.ln_1m_exp(),
                (false, false) => -ln.exp_m1(),
            },
            Self::Plain { lower, probability } => match (lower == wants_lower, wants_logarithm) {
                (true, true) => probability.ln(),
                (true, false) => probability,
                (false, true) => (-probability).ln_1p(),
                (false, false) => 1.0 - probability,
            },
        }
    }
}

/// A partial derivative of the gamma function of (a, x) or of the beta function of (a, b, x).
/// It is NaN outside the domain, and beyond the fourth order.
pub(super) fn partial(tail: Tail, orders: &[u8], arguments: &[f64]) -> f64 {
    let (&x, shapes) = arguments.split_last().expect("x is an argument");
    let end = if shapes.len() == 1 { f64::INFINITY } else { 1.0 };
    if !((0.0..=end).contains(&x) && shapes.iter().all(|&shape| shape > 0.0 && shape.is_finite())) {
        return f64::NAN;
    }
    let mut directions: SmallVec<[usize; 8]> =
        orders.iter().enumerate().flat_map(|(i, &order)| std::iter::repeat_n(i, order.into())).collect();
    // Through its logarithm a probability loses its second derivative near 0. Its slope is the density.
    let from_density = matches!(tail, Tail::Lower | Tail::Upper) && orders[shapes.len()] > 0;
    if from_density {
        directions.pop();
    }
    let evaluate = match directions.len() {
        0 => evaluate::<f64>,
        1 => evaluate::<Deeper<f64>>,
        2 => evaluate::<Deeper<Deeper<f64>>>,
        3 => evaluate::<Deeper<Deeper<Deeper<f64>>>>,
        4 => evaluate::<Deeper<Deeper<Deeper<Deeper<f64>>>>>,
        _ => return f64::NAN,
    };
    let derivative = evaluate((!from_density).then_some(tail), arguments, &directions);
    if from_density && tail == Tail::Upper { -derivative } else { derivative }
}

/// The derivative of a tail, or without one of the density.
fn evaluate<D: Nested>(tail: Option<Tail>, arguments: &[f64], directions: &[usize]) -> f64 {
    let at = |index: usize| D::argument(arguments[index], index, directions);
    match (tail, arguments.len()) {
        (Some(tail), 2) => gamma::side(at(0), at(1)).tail(tail),
        (None, 2) => gamma::density(at(0), at(1)),
        (Some(tail), _) => beta::side(at(0), at(1), at(2)).tail(tail),
        (None, _) => beta::density(at(0), at(1), at(2)),
    }
    .innermost()
}

/// ln Γ(1 + a), which for a small a must not round the sum.
fn ln_factorial<D: Real>(a: D) -> D {
    if a < 1.0 { D::one().ln_gamma_ratio(a) } else { (a + 1.0).ln_gamma() }
}

/// ln Γ(a) − (a − ½) ln a + a − ln √(2π), for a large enough for Stirling's series.
fn stirling_error<D: Real>(a: D) -> D {
    let inverse = a.recip();
    let square = inverse * inverse;
    STIRLING.iter().rev().fold(D::zero(), |sum, coefficient| sum * square + coefficient) * inverse
}

/// m − a − a ln(m / a) given `excess` = m − a, by a series where the terms would cancel (Loader, 2000).
fn deviance<D: Real>(a: D, m: D, excess: D) -> D {
    let v = excess / (m + a);
    if v.re().abs() > 1.0 / 3.0 {
        let ratio = m / a;
        if !ratio.re().is_normal() {
            return excess - a * (m.ln() - a.ln());
        }
        // Each rounding here is magnified by a, so that of the ratio is put back and the product is fused.
        let rounding = (-ratio.re()).mul_add(a.re(), m.re()) / ratio.re();
        return DualNum::mul_add(&-a, ratio.ln(), excess) - rounding;
    }
    let square = v * v;
    let series = (1..22).rev().fold(D::zero(), |sum, k| (sum + 1.0 / f64::from(2 * k + 1)) * square);
    (excess - 2.0 * a * series) * v
}

/// ln(1 + a Σ tₖ / (a + k)) over k ≥ 1, where tₖ = tₖ₋₁ factor(k) x / k and t₀ = 1.
///
/// Apart from xᵃ this is the power series of both functions (DLMF 8.7.1, 8.17.7). It keeps the relative
/// accuracy of the upper tail when a is small and the lower tail is nearly 1.
fn ln_power_series<D: Real>(a: D, x: D, factor: impl Fn(f64) -> D) -> D {
    let (mut term, mut sum, mut bound) = (D::one(), D::zero(), 1.0);
    for k in (1..).map(f64::from) {
        let factor = factor(k);
        term *= factor * x / k;
        sum += term / (a + k);
        // A factor of 0 ends the series of values, but not that of the derivatives.
        bound *= factor.re().abs().max(1.0) * x.re() / k;
        if k > D::NDERIV as f64 && bound * k.powi(D::NDERIV as i32) < 1e-18 {
            break;
        }
    }
    (a * sum).ln_1p()
}
