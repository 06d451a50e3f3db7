//! Primitives over many rows at once, and the special functions that scalars share with them.

mod coefficients;
mod counts;
pub(super) mod elementary;
mod expansion;
pub(super) mod gamma;
mod lanes;
pub(super) mod normal;
pub(super) mod ratios;
#[cfg(test)]
pub(super) mod tests;

use fearless_simd::prelude::*;

use super::Primitive;
use super::primitive::spread;
use crate::simd::{InstructionSet, Kernel};
use elementary::harmless_at_zero;
use gamma::Polygamma;
use lanes::{Lanes, Vector};
use normal::Interval;

/// A function of up to three arguments, applied lane by lane.
trait Formula {
    fn of<S: Simd>(&self, x: Vector<S>, y: Vector<S>, z: Vector<S>) -> Vector<S>;
}

/// One pass of a [`Formula`] over slices. Each is a function of its own, which keeps its registers to itself.
struct Pass<'a, F> {
    formula: F,
    arguments: [&'a [f64]; 3],
    result: &'a mut [f64],
}

impl<F: Formula> Kernel for Pass<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (width, length) = (S::f64s::LEN, self.result.len());
        let [x, y, z] = self.arguments;
        let (x, y, z) = (&x[..length], &y[..length], &z[..length]);
        for start in 0..length / width {
            let lanes = start * width..(start + 1) * width;
            let x = Vector::<S>(SimdBase::from_slice(simd, &x[lanes.clone()]));
            let y = Vector(SimdBase::from_slice(simd, &y[lanes.clone()]));
            let z = Vector(SimdBase::from_slice(simd, &z[lanes.clone()]));
            self.formula.of(x, y, z).0.store_slice(&mut self.result[lanes]);
        }
    }
}

impl Primitive {
    /// The value in each lane. All slices have one length, a multiple of 8.
    ///
    /// A lane's result depends on its own arguments and the instruction set alone. It may differ from
    /// [`value`](Self::value) in the last digits.
    pub(crate) fn apply_lanes(self, set: InstructionSet, arguments: &[&[f64]], result: &mut [f64]) {
        debug_assert!(result.len().is_multiple_of(8) && arguments.len() == self.arity());
        let arguments = spread(arguments);
        let is_difference = matches!(self, Self::LnGammaRatio | Self::PolygammaGap(_));
        if !(is_difference && counts::look_up(self, set, arguments[0], arguments[1], result)) {
            self.compute_lanes(set, arguments, result);
        }
    }

    fn compute_lanes(self, set: InstructionSet, arguments: [&[f64]; 3], result: &mut [f64]) {
        macro_rules! pass {
            ($([$name:ident: $kind:ty])? |$x:pat_param, $y:pat_param, $z:pat_param| $body:expr) => {{
                struct This { $($name: $kind)? }
                impl Formula for This {
                    #[inline(always)]
                    fn of<S: Simd>(&self, $x: Vector<S>, $y: Vector<S>, $z: Vector<S>) -> Vector<S> {
                        $(let $name = self.$name;)?
                        $body
                    }
                }
                set.dispatch(Pass { formula: This { $($name)? }, arguments, result })
            }};
        }
        match self {
            Self::Add => pass!(|x, y, _| x + y),
            Self::Sub => pass!(|x, y, _| x - y),
            Self::Mul => pass!(|x, y, _| x * y),
            Self::Div => pass!(|x, y, _| x / y),
            Self::Neg => pass!(|x, _, _| -x),
            Self::Recip => pass!(|x, _, _| x.inverse()),
            Self::Abs => pass!(|x, _, _| x.magnitude()),
            Self::Min => pass!(|x, y, _| elementary::min(x, y)),
            Self::Max => pass!(|x, y, _| elementary::max(x, y)),
            Self::Select => pass!(|x, y, z| Lanes::select(x.below(0.0), y, z)),
            Self::Gap => pass!(|x, y, _| elementary::gap(x, y)),
            Self::Sqrt => pass!(|x, _, _| Vector(x.0.sqrt())),
            Self::Powi(2) => pass!(|x, _, _| x * x),
            Self::Powi(n) => pass!([n: i32] |x, _, _| elementary::powi(x, n)),
            Self::Pow | Self::Powf => pass!(|x, y, _| elementary::pow(x, y)),
            Self::ScaledPow => pass!(|x, y, z| z * elementary::pow(harmless_at_zero(z, x), y)),
            Self::LnBase => pass!(|x, _, _| elementary::ln(harmless_at_zero(x, x))),
            Self::Exp => pass!(|x, _, _| elementary::exp(x)),
            Self::ExpM1 => pass!(|x, _, _| elementary::exp_m1(x)),
            Self::Ln => pass!(|x, _, _| elementary::ln(x)),
            Self::Ln1p => pass!(|x, _, _| elementary::ln_1p(x)),
            Self::Ln1pRatio(n) => pass!([n: u8] |x, _, _| ratios::ln_1p_ratio(n, x)),
            Self::ExpM1Ratio(n) => pass!([n: u8] |x, _, _| ratios::exp_m1_ratio(n, x)),
            Self::XLnY => pass!(|x, y, _| x * elementary::ln(harmless_at_zero(x, y))),
            Self::XOverY => pass!(|x, y, _| x / harmless_at_zero(x, y)),
            Self::Ln1mExp => pass!(|x, _, _| elementary::ln_1m_exp(x)),
            Self::Sinh => pass!(|x, _, _| elementary::sinh(x)),
            Self::Cosh => pass!(|x, _, _| elementary::cosh(x)),
            Self::Tanh => pass!(|x, _, _| elementary::tanh(x)),
            Self::LnGamma => pass!(|x, _, _| gamma::ln_gamma(x)),
            Self::Polygamma(0) => pass!(|x, _, _| Polygamma::DIGAMMA.at(x)),
            Self::Polygamma(1) => pass!(|x, _, _| Polygamma::TRIGAMMA.at(x)),
            Self::LnGammaRatio => pass!(|x, y, _| gamma::ln_gamma_ratio(x, y)),
            Self::PolygammaGap(0) => pass!(|x, y, _| Polygamma::DIGAMMA.gap(x, y)),
            Self::PolygammaGap(1) => pass!(|x, y, _| Polygamma::TRIGAMMA.gap(x, y)),
            Self::Erf => pass!(|x, _, _| normal::erf(x)),
            Self::Erfc => pass!(|x, _, _| normal::erfc(x)),
            Self::NormalPdf => pass!(|x, _, _| normal::density(x)),
            Self::NormalExcess => pass!(|x, _, _| normal::excess(x)),
            Self::NormalLnInterval => pass!(|x, y, _| Interval::new(x, y).ln()),
            Self::NormalIntervalHazard => pass!(|x, y, _| Interval::new(x, y).hazard()),
            Self::NormalIntervalExcess => pass!(|x, y, _| Interval::new(x, y).excess()),
            _ if self.expand(&[1.0; 2]).is_some() => expansion::run(self, set, arguments, result),
            _ => {
                for (lane, result) in result.iter_mut().enumerate() {
                    *result = self.value(&arguments.map(|argument| argument[lane]));
                }
            }
        }
    }
}
