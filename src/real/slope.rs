//! The partial derivatives of every primitive.
//!
//! A rule is written in primitives alone, and in a form that stays accurate when it is differentiated
//! again. Where no such form exists, the derivative is a primitive of its own.

use std::f64::consts::{LN_2, LOG2_E, LOG10_E, SQRT_2};

use super::kernels::normal::NORMAL_RANGE;
use super::primitive::spread;
use super::{Primitive, Real};

impl Primitive {
    /// The partial derivative in argument number `which`, given the `result` at these arguments.
    pub fn slope<D: Real>(self, which: usize, arguments: &[D], result: D) -> D {
        self.slope_in_line(which, arguments, result)
    }

    /// Calls `body` with this primitive and `which`, as constants for the commonest. A loop over
    /// [`Primitive::slope_in_line`] in an inlined `body` then looks in the table once, and vectorises.
    #[inline(always)]
    pub(crate) fn specialise(self, which: usize, mut body: impl FnMut(Self, usize)) {
        use Primitive::*;
        match (self, which) {
            (Div, 0) => body(Div, 0),
            (Div, _) => body(Div, 1),
            (Exp, _) => body(Exp, 0),
            (Ln, _) => body(Ln, 0),
            _ => body(self, which),
        }
    }

    #[inline(always)]
    pub(crate) fn slope_in_line<D: Real>(self, which: usize, arguments: &[D], result: D) -> D {
        use Primitive::*;
        let [x, y, z] = spread(arguments);
        let of = D::apply;
        let constant = |value: f64| D::from(value);
        let step = |sign: D, below: f64, above: f64| of(Select, &[sign, below.into(), above.into()]);
        match (self, which) {
            (Add, _) | (Sub | Gap | Rem, 0) => constant(1.0),
            (Sub | Gap | Neg, _) => constant(-1.0),
            (Mul, 0) => y,
            (Mul, _) => x,
            (Div | XOverY, 0) => y.recip(),
            (Div, _) => -(result * y.recip()),
            (Rem, _) => ((result - x) / y).round(),
            (Recip, _) => -(result * result),
            (Abs, _) => step(x, -1.0, 1.0),
            (Min, 0) | (Max, 1) => step(x - y, 1.0, 0.0),
            (Min | Max, _) => step(x - y, 0.0, 1.0),
            (Select, 1) => step(x, 1.0, 0.0),
            (Select, 2) => step(x, 0.0, 1.0),
            (Select | Floor | Ceil | Round | Trunc | Powi(0), _) | (Powf, 1) => constant(0.0),

            (Sqrt, _) => result.recip() * 0.5,
            (Cbrt, _) => result.powi(-2) / 3.0,
            (Hypot, _) => arguments[which] / result,
            (Powi(1), _) => constant(1.0),
            (Powi(2), _) => x * 2.0,
            (Powi(i32::MIN), _) => result / x * f64::from(i32::MIN),
            (Powi(n), _) => x.powi(n - 1) * f64::from(n),
            (Powf, _) | (Pow, 0) => of(ScaledPow, &[x, y - 1.0, y]),
            (ScaledPow, 0) => of(ScaledPow, &[x, y - 1.0, z * y]),
            (Pow, _) | (ScaledPow, 1) => result * of(LnBase, &[x]),
            (ScaledPow, _) => of(Pow, &[x, y]),
            (LnBase, _) => of(XOverY, &[step(-x.abs(), 1.0, 0.0), x]),

            (Exp, _) => result,
            (Exp2, _) => result * LN_2,
            (ExpM1, _) => x.exp(),
            (Ln, _) => x.recip(),
            (Log2, _) => x.recip() * LOG2_E,
            (Log10, _) => x.recip() * LOG10_E,
            (Ln1p, _) => (x + 1.0).recip(),
            (Ln1pRatio(n), _) => of(Ln1pRatio(n + 1), arguments),
            (ExpM1Ratio(n), _) => of(ExpM1Ratio(n + 1), arguments),
            (XLnY, 0) => y.ln(),
            (XLnY, _) => of(XOverY, arguments),
            (XOverY, _) => -of(XOverY, &[result, y]),

            (Softplus, _) => x.logistic(),
            (Logistic, _) => of(LogisticDensity, arguments),
            (LogisticComplement, _) => -of(LogisticDensity, arguments),
            (LogisticDensity, _) => result * (of(LogisticComplement, arguments) - x.logistic()),
            (LnAddExp, 0) => of(Gap, arguments).logistic(),
            (LnAddExp, _) => of(LogisticComplement, &[of(Gap, arguments)]),
            (Ln1mExp, _) => -(-result).exp_m1(),

            (Sin, _) => x.cos(),
            (Cos, _) => -x.sin(),
            (Tan, _) => result * result + 1.0,
            (Asin, _) => one_minus_square(x).sqrt().recip(),
            (Acos, _) => -one_minus_square(x).sqrt().recip(),
            (Atan, _) => (x * x + 1.0).recip(),
            (Atan2, _) => {
                let radius = x.hypot(y);
                (if which == 0 { y } else { -x }) / radius / radius
            }
            (Sinh, _) => x.cosh(),
            (Cosh, _) => x.sinh(),
            (Tanh, _) => of(LogisticDensity, &[x * 2.0]) * 4.0,
            (Asinh, _) => x.hypot(1.0).recip(),
            (Acosh, _) => ((x - 1.0).sqrt() * (x + 1.0).sqrt()).recip(),
            (Atanh, _) => one_minus_square(x).recip(),
            (SphericalBessel(0), _) => -x.sph_j1(),
            // DLMF 10.51.1
            (SphericalBessel(n), _) => {
                let share = f64::from(n) / (2.0 * f64::from(n) + 1.0);
                of(SphericalBessel(n - 1), arguments) * share
                    - of(SphericalBessel(n + 1), arguments) * (1.0 - share)
            }

            (LnGamma, _) => x.digamma(),
            (Polygamma(n), _) => of(Polygamma(n + 1), arguments),
            (LnGammaRatio, 0) => of(PolygammaGap(0), arguments),
            (LnGammaRatio, _) => (x + y).digamma(),
            (PolygammaGap(n), 0) => of(PolygammaGap(n + 1), arguments),
            (PolygammaGap(n), _) => of(Polygamma(n + 1), &[x + y]),
            (LnBeta, 0) => -of(PolygammaGap(0), arguments),
            (LnBeta, _) => -of(PolygammaGap(0), &[y, x]),

            (Erf, _) => (x * SQRT_2).normal_pdf() * (2.0 * SQRT_2),
            (Erfc, _) => (x * SQRT_2).normal_pdf() * (-2.0 * SQRT_2),
            (NormalPdf, _) => -(result * within_range(x)),
            (NormalCdf, _) => x.normal_pdf(),
            (NormalLnCdf, _) => of(NormalLnCdfSlope(0), arguments),
            (NormalLnCdfSlope(n), _) => of(NormalLnCdfSlope(n + 1), arguments),
            (NormalExcess, _) => (x + result) * result - 1.0,
            (NormalLnInterval, 0) => -of(NormalIntervalHazard, arguments),
            (NormalLnInterval, _) => of(NormalIntervalHazard, &[-y, -x]),
            (NormalIntervalHazard, 0) => result * of(NormalIntervalExcess, arguments),
            (NormalIntervalExcess, 0) => of(NormalIntervalHazard, arguments) * result - 1.0,
            (NormalIntervalHazard | NormalIntervalExcess, _) => {
                -(of(NormalIntervalHazard, arguments) * of(NormalIntervalHazard, &[-y, -x]))
            }
            (NormalQuantile, _) => result.normal_pdf().recip(),
            (BivariateNormalCdf, _) => {
                let (given, other) = if which == 1 { (y, x) } else { (x, y) };
                let deviation = one_minus_square(z).sqrt();
                let score = (within_range(other) - z * within_range(given)) / deviation;
                given.normal_pdf()
                    * if which == 2 { score.normal_pdf() / deviation } else { score.normal_cdf() }
            }

            (IncompleteGamma(tail, orders), _) => of(IncompleteGamma(tail, raised(orders, which)), arguments),
            (IncompleteBeta(tail, orders), _) => of(IncompleteBeta(tail, raised(orders, which)), arguments),
        }
    }
}

fn raised<const N: usize>(mut orders: [u8; N], which: usize) -> [u8; N] {
    orders[which] += 1;
    orders
}

/// Keeps an infinite x from multiplying a normal density of 0.
fn within_range<D: Real>(x: D) -> D {
    x.clamp(-NORMAL_RANGE, NORMAL_RANGE)
}

/// 1 − x², accurate near ±1.
fn one_minus_square<D: Real>(x: D) -> D {
    (1.0 - x) * (x + 1.0)
}
