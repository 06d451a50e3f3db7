//! The value of every primitive at plain numbers.

use super::Primitive;
use super::primitive::spread;

impl Primitive {
    /// The value at as many arguments as the arity.
    #[inline]
    pub fn value(self, arguments: &[f64]) -> f64 {
        use Primitive::*;
        let [x, y, z] = spread(arguments);
        match self {
            Min => {
                if x < y || x.is_nan() {
                    x
                } else {
                    y
                }
            }
            Max => {
                if x >= y || x.is_nan() {
                    x
                } else {
                    y
                }
            }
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
        let tail = |x: f64| 0.5 * libm::erfc(x / std::f64::consts::SQRT_2);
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
            Gap => {
                if x == y {
                    0.0
                } else {
                    x - y
                }
            }
            Floor => x.floor(),
            Ceil => x.ceil(),
            Round => x.round(),
            Trunc => x.trunc(),
            Sqrt => x.sqrt(),
            Cbrt => x.cbrt(),
            Hypot => x.hypot(y),
            Powi(n) => x.powi(n),
            Powf | Pow => x.powf(y),
            ScaledPow => {
                if z == 0.0 {
                    0.0
                } else {
                    z * x.powf(y)
                }
            }
            LnBase => {
                if x == 0.0 {
                    0.0
                } else {
                    x.ln()
                }
            }
            Exp => x.exp(),
            Exp2 => x.exp2(),
            ExpM1 => x.exp_m1(),
            Ln => x.ln(),
            Log2 => x.log2(),
            Log10 => x.log10(),
            Ln1p => x.ln_1p(),
            Ln1pRatio(n) => {
                let factorial = |n: u8| (1..=n).map(f64::from).product::<f64>();
                let w = x / (1.0 + x);
                let sum = if w.abs() < 0.5 {
                    (0..56).rev().fold(0.0, |sum, k| sum * w + 1.0 / f64::from(n + 1 + k))
                } else {
                    (1..=n).fold(x.ln_1p() / w, |sum, k| (sum - 1.0 / f64::from(k)) / w)
                };
                -factorial(n) * sum * (-1.0 - x).powi(-1 - i32::from(n))
            }
            ExpM1Ratio(n) if x.abs() < 1.0 => {
                (0..20).rev().fold(0.0, |sum, k| sum * x / f64::from(k + 1) + 1.0 / f64::from(n + 1 + k))
            }
            ExpM1Ratio(n) => (1..=n).fold(x.exp_m1() / x, |lower, k| (x.exp() - f64::from(k) * lower) / x),
            XLnY => {
                if x == 0.0 && !y.is_nan() {
                    0.0
                } else {
                    x * y.ln()
                }
            }
            XOverY => {
                if x == 0.0 && !y.is_nan() {
                    0.0
                } else {
                    x / y
                }
            }
            Ln1mExp => {
                if x < -0.7 {
                    (-x.exp()).ln_1p()
                } else {
                    (-x.exp_m1()).ln()
                }
            }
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
            LnGamma => libm::lgamma(x),
            Polygamma(n) => polygamma(n, x),
            LnGammaRatio => libm::lgamma(x + y) - libm::lgamma(x),
            PolygammaGap(n) => polygamma(n, x + y) - polygamma(n, x),
            LnBeta => libm::lgamma(x) + libm::lgamma(y) - libm::lgamma(x + y),
            Erf => libm::erf(x),
            Erfc => libm::erfc(x),
            NormalPdf => (-0.5 * x * x - super::expand::LN_SQRT_TAU).exp(),
            NormalExcess if x < 4.0 => NormalPdf.value(&[x]) / tail(x) - x,
            NormalExcess => (1..60).rev().fold(0.0, |rest, k| f64::from(k) / (x + rest)),
            NormalLnCdfSlope(n @ 2..) => {
                let mut c = vec![NormalLnCdfSlope(0).value(&[x]), NormalLnCdfSlope(1).value(&[x])];
                for k in 1..usize::from(n) {
                    let square: f64 = (0..=k).map(|j| c[j] * c[k - j]).sum();
                    c.push(-(x * c[k] + c[k - 1] + square) / (k + 1) as f64);
                }
                c[usize::from(n)] * (1..=n).map(f64::from).product::<f64>()
            }
            NormalLnInterval => (if x > 0.0 { tail(x) - tail(y) } else { tail(-y) - tail(-x) }).ln(),
            NormalIntervalHazard => NormalPdf.value(&[x]) / NormalLnInterval.value(&[x, y]).exp(),
            NormalIntervalExcess if x == f64::NEG_INFINITY => 0.0,
            NormalIntervalExcess => NormalIntervalHazard.value(&[x, y]) - x,
            Softplus | LnAddExp | Logistic | LogisticComplement | LogisticDensity | NormalCdf
            | NormalLnCdf | NormalLnCdfSlope(_) => {
                self.expand(&[x, y]).expect("these primitives are defined by expansion")
            }
        }
    }
}

fn polygamma(n: u8, x: f64) -> f64 {
    let power = i32::from(n) + 1;
    let far = x + 20.0;
    let near: f64 = (0..20).map(|k| (x + f64::from(k)).powi(-power)).sum();
    let integral = if n == 0 { -far.ln() } else { far.powi(1 - power) / f64::from(n) };
    let mut sum = near + integral + 0.5 * far.powi(-power);
    let mut term = f64::from(power) * far.powi(-power - 1) / 2.0;
    for (k, bernoulli) in (1..).zip([1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0]) {
        sum += bernoulli * term;
        term *= f64::from((power + 2 * k - 1) * (power + 2 * k))
            / f64::from((2 * k + 1) * (2 * k + 2))
            / (far * far);
    }
    -sum * (1..=n).map(|k| -f64::from(k)).product::<f64>()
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
