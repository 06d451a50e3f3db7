//! Functions of the normal distribution that are too rare to have vector kernels.

use smallvec::{SmallVec, smallvec};

use super::Primitive;
use super::kernels::normal::NORMAL_RANGE;

/// The derivative of m = φ / Φ of this `order`, from 2 up.
pub(super) fn ln_cdf_slope(order: u8, x: f64) -> f64 {
    let n = usize::from(order);
    let convolve = |a: &[f64], b: &[f64]| a.iter().zip(b.iter().rev()).map(|(a, b)| a * b).sum::<f64>();
    // The Taylor coefficients of m, or of m + x, which from the second on are the same.
    let mut series: SmallVec<[f64; 8]> = SmallVec::new();
    if x < -2.0 {
        // Φ / φ is ∫₀^∞ exp(x u − u²/2) du, and the ratios of its successive derivatives are the tails of
        // Laplace's continued fraction. Its logarithmic derivative is m + x.
        let mut mills: SmallVec<[f64; 8]> = smallvec![1.0; n + 2];
        let mut ratio = 0.0;
        for k in (1..n + 20 + (600.0 / (x * x)) as usize).rev() {
            let inverse = (ratio - x).recip();
            mills.iter_mut().skip(k).for_each(|coefficient| *coefficient *= inverse);
            ratio = k as f64 * inverse;
        }
        for k in 1..=n + 1 {
            series.push(k as f64 * mills[k] - convolve(&series, &mills[1..k]));
        }
    } else {
        // m′ = −x m − m²
        let x = if x > NORMAL_RANGE { NORMAL_RANGE } else { x };
        series.extend([0, 1].map(|order| Primitive::NormalLnCdfSlope(order).value(&[x])));
        for k in 1..n {
            series.push(-(x * series[k] + series[k - 1] + convolve(&series, &series)) / (k + 1) as f64);
        }
    }
    series[n] * (1..=order).map(f64::from).product::<f64>()
}
