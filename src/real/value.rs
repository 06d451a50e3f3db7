//! The value of every primitive at plain numbers.

use super::Primitive;
use super::kernels::elementary::{self, harmless_at_zero};
use super::kernels::normal::{self, Interval};
use super::kernels::{gamma, ratios};
use super::primitive::spread;

impl Primitive {
    /// The value at as many arguments as the arity.
    #[inline]
    pub fn value(self, arguments: &[f64]) -> f64 {
        use Primitive::*;
        let [x, y, z] = spread(arguments);
        match self {
            Min => elementary::min(x, y),
            Max => elementary::max(x, y),
            Select => {
                if x < 0.0 {
                    y
                } else {
                    z
                }
            }
            _ => self.evaluate(x, y, z),
        }
    }

    fn evaluate(self, x: f64, y: f64, z: f64) -> f64 {
        use Primitive::*;
        match self {
            Add => x + y,
            Sub => x - y,
            Mul => x * y,
            Div => x / y,
            Rem => x % y,
            Neg => -x,
            Recip => x.recip(),
            Abs => x.abs(),
            Min | Max | Select => self.value(&[x, y, z]),
            Gap => elementary::gap(x, y),
            Floor => x.floor(),
            Ceil => x.ceil(),
            Round => x.round(),
            Trunc => x.trunc(),
            Sqrt => x.sqrt(),
            Cbrt => x.cbrt(),
            Hypot => x.hypot(y),
            Powi(n) => x.powi(n),
            Powf | Pow => x.powf(y),
            ScaledPow => z * harmless_at_zero(z, x).powf(y),
            LnBase => harmless_at_zero(x, x).ln(),
            Exp => x.exp(),
            Exp2 => x.exp2(),
            ExpM1 => x.exp_m1(),
            Ln => x.ln(),
            Log2 => x.log2(),
            Log10 => x.log10(),
            Ln1p => x.ln_1p(),
            Ln1pRatio(n) => ratios::ln_1p_ratio(n, x),
            ExpM1Ratio(n) => ratios::exp_m1_ratio(n, x),
            XLnY => x * harmless_at_zero(x, y).ln(),
            XOverY => x / harmless_at_zero(x, y),
            Ln1mExp => elementary::ln_1m_exp(x),
            Sin => x.sin(),
            Cos => x.cos(),
            Tan => x.tan(),
            Asin => x.asin(),
            Acos => x.acos(),
            Atan => x.atan(),
            Atan2 => x.atan2(y),
            Sinh => x.sinh(),
            Cosh => x.cosh(),
            Tanh => x.tanh(),
            Asinh => libm::asinh(x),
            Acosh => libm::acosh(x),
            Atanh => libm::atanh(x),
            SphericalBessel(n) => spherical_bessel(n, x),
            LnGamma => gamma::ln_gamma(x),
            Polygamma(n) => polygamma(n).at(x),
            LnGammaRatio => gamma::ln_gamma_ratio(x, y),
            PolygammaGap(n) => polygamma(n).gap(x, y),
            Erf => normal::erf(x),
            Erfc => normal::erfc(x),
            NormalPdf => normal::density(x),
            NormalExcess => normal::excess(x),
            NormalLnCdfSlope(n @ 2..) => super::normal::ln_cdf_slope(n, x),
            NormalLnInterval => Interval::new(x, y).ln(),
            NormalIntervalHazard => Interval::new(x, y).hazard(),
            NormalIntervalExcess => Interval::new(x, y).excess(),
            NormalQuantile => super::normal::quantile(x),
            BivariateNormalCdf => super::normal::bivariate_cdf(x, y, z),
            IncompleteGamma(tail, orders) => super::incomplete::partial(tail, &orders, &[x, y]),
            IncompleteBeta(tail, orders) => super::incomplete::partial(tail, &orders, &[x, y, z]),
            LnBeta | Softplus | LnAddExp | Logistic | LogisticComplement | LogisticDensity | NormalCdf
            | NormalLnCdf | NormalLnCdfSlope(_) => {
                self.expand(&[x, y]).expect("these primitives are defined by expansion")
            }
        }
    }
}

fn polygamma(order: u8) -> gamma::Polygamma {
    match order {
        0 => gamma::Polygamma::DIGAMMA,
        1 => gamma::Polygamma::TRIGAMMA,
        _ => gamma::Polygamma::new(order),
    }
}

/// jₙ(x): the power series (DLMF 10.53.1) where the upward recurrence (DLMF 10.51.1) would cancel.
fn spherical_bessel(order: u8, x: f64) -> f64 {
    let odd = |k: u8| 2.0 * f64::from(k) + 1.0;
    if x.is_infinite() {
        0.0
    } else if x.abs() < f64::from(order) + 1.0 {
        let ratio = |k: u8| -0.5 * x * x / (f64::from(k) * odd(order + k));
        let series = (1..30).rev().fold(1.0, |sum, k| 1.0 + sum * ratio(k));
        (1..=order).fold(series, |product, k| product * x / odd(k))
    } else {
        (0..order).fold((x.cos() / x, x.sin() / x), |(lower, at), k| (at, odd(k) / x * at - lower)).1
    }
}
