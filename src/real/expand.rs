//! Primitives whose values are defined in cheaper ones, so that a function and its derivatives share one
//! exponential. These forms are accurate in value only, and must not be differentiated.

use super::kernels::normal::{LN_SQRT_TAU, NORMAL_RANGE};
use super::primitive::spread;
use super::{Primitive, Real};

impl Primitive {
    /// The value in other primitives, none of which expands in turn, or `None` if it has a kernel of its own.
    pub fn expand<D: Real>(self, arguments: &[D]) -> Option<D> {
        use Primitive::*;
        let [x, y, _] = spread(arguments);
        Some(match self {
            Softplus => x.max(0.0) + decay(x).ln_1p(),
            LnAddExp => x.max(y) + decay(D::apply(Gap, arguments)).ln_1p(),
            Logistic | LogisticComplement | LogisticDensity => {
                let odds = decay(x);
                let larger = (odds + 1.0).recip();
                let smaller = odds * larger;
                match self {
                    Logistic => select(x, smaller, larger),
                    LogisticComplement => select(x, larger, smaller),
                    _ => smaller * larger,
                }
            }
            LnBeta => x.min(y).ln_gamma() - x.max(y).ln_gamma_ratio(x.min(y)),
            NormalCdf => {
                let tail = NormalTail::beyond(x).probability;
                select(x, tail, 1.0 - tail)
            }
            // On the left ln Φ = ln φ − ln(hazard). Both sides share one logarithm.
            NormalLnCdf => {
                let tail = NormalTail::beyond(x);
                let logarithm = select(x, tail.hazard - 1.0, -tail.probability).ln_1p();
                select(x, x * -0.5 * x - LN_SQRT_TAU - logarithm, logarithm)
            }
            NormalLnCdfSlope(order @ (0 | 1)) => {
                let tail = NormalTail::beyond(x);
                let slope = select(x, tail.hazard, tail.density / (1.0 - tail.probability));
                if order == 0 {
                    slope
                } else {
                    -(slope * select(x, tail.excess, x.min(NORMAL_RANGE) + slope))
                }
            }
            _ => return None,
        })
    }
}

#[inline]
fn select<D: Real>(sign: D, below: D, above: D) -> D {
    D::apply(Primitive::Select, &[sign, below, above])
}

/// exp(−|x|)
#[inline]
fn decay<D: Real>(x: D) -> D {
    (-x.abs()).exp()
}

/// The standard normal distribution beyond |x|.
struct NormalTail<D> {
    density: D,
    probability: D,
    /// `density / probability`
    hazard: D,
    /// `hazard - |x|`
    excess: D,
}

impl<D: Real> NormalTail<D> {
    fn beyond(x: D) -> Self {
        let distance = x.abs();
        let density = distance.normal_pdf();
        let excess = D::apply(Primitive::NormalExcess, &[distance]);
        let hazard = distance + excess;
        Self { density, probability: density / hazard, hazard, excess }
    }
}
