//! The list of primitives. Their values are in `value`, their derivatives in `slope`, their cheaper forms
//! in `expand` and their vector forms in `kernels`.

use super::Tail;

/// A function whose partial derivatives are again written in primitives.
///
/// The arguments are called x, y and z, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// x + y
    Add,
    /// x − y
    Sub,
    /// x y
    Mul,
    /// x / y
    Div,
    /// x % y
    Rem,
    /// −x
    Neg,
    /// 1 / x
    Recip,
    /// |x|, with slope 1 at 0.
    Abs,
    /// The smaller of x and y: y at a tie, NaN if either is.
    Min,
    /// The larger of x and y: x at a tie, NaN if either is.
    Max,
    /// y if x < 0, and otherwise z.
    Select,
    /// x − y, but 0 where both are the same infinity.
    Gap,
    /// ⌊x⌋
    Floor,
    /// ⌈x⌉
    Ceil,
    /// The nearest integer, with halves away from zero.
    Round,
    /// The integer part.
    Trunc,

    /// √x
    Sqrt,
    /// ∛x
    Cbrt,
    /// √(x² + y²)
    Hypot,
    /// xⁿ
    Powi(i32),
    /// xʸ for a constant y.
    Powf,
    /// xʸ
    Pow,
    /// z xʸ, but 0 where z is 0: the derivatives of a power stay right at a zero base.
    ScaledPow,
    /// ln x, but 0 at 0, where the power that multiplies it vanishes faster.
    LnBase,

    /// eˣ
    Exp,
    /// 2ˣ
    Exp2,
    /// eˣ − 1
    ExpM1,
    /// ln x
    Ln,
    /// log₂ x
    Log2,
    /// log₁₀ x
    Log10,
    /// ln(1 + x)
    Ln1p,
    /// The nth derivative of ln(1 + x) / x.
    Ln1pRatio(u8),
    /// The nth derivative of (eˣ − 1) / x.
    ExpM1Ratio(u8),
    /// x ln y, but 0 where x is 0.
    XLnY,
    /// x / y, but 0 where x is 0.
    XOverY,

    /// σ(x) = 1 / (1 + e⁻ˣ)
    Logistic,
    /// σ(−x)
    LogisticComplement,
    /// σ(x) σ(−x)
    LogisticDensity,
    /// ln(1 + eˣ)
    Softplus,
    /// ln(eˣ + eʸ)
    LnAddExp,
    /// ln(1 − eˣ)
    Ln1mExp,

    /// sin x
    Sin,
    /// cos x
    Cos,
    /// tan x
    Tan,
    /// arcsin x
    Asin,
    /// arccos x
    Acos,
    /// arctan x
    Atan,
    /// The angle of the point (y, x).
    Atan2,
    /// sinh x
    Sinh,
    /// cosh x
    Cosh,
    /// tanh x
    Tanh,
    /// arsinh x
    Asinh,
    /// arcosh x
    Acosh,
    /// artanh x
    Atanh,
    /// The spherical Bessel function jₙ(x).
    SphericalBessel(u8),

    /// ln |Γ(x)|
    LnGamma,
    /// ψ⁽ⁿ⁾(x), the nth derivative of the digamma function.
    Polygamma(u8),
    /// ln Γ(x + y) − ln Γ(x)
    LnGammaRatio,
    /// ψ⁽ⁿ⁾(x + y) − ψ⁽ⁿ⁾(x)
    PolygammaGap(u8),
    /// ln B(x, y)
    LnBeta,

    /// erf x
    Erf,
    /// 1 − erf x
    Erfc,
    /// φ(x)
    NormalPdf,
    /// Φ(x)
    NormalCdf,
    /// ln Φ(x)
    NormalLnCdf,
    /// The nth derivative of φ(x) / Φ(x), which is the slope of ln Φ.
    NormalLnCdfSlope(u8),
    /// φ(x) / Φ(−x) − x for x ≥ 0: by how much a normal variable that exceeds x does so on average.
    NormalExcess,
    /// ln(Φ(y) − Φ(x))
    NormalLnInterval,
    /// φ(x) / (Φ(y) − Φ(x))
    NormalIntervalHazard,
    /// φ(x) / (Φ(y) − Φ(x)) − x, but 0 at x = −∞, where the hazard that multiplies it vanishes faster.
    NormalIntervalExcess,
    /// Φ⁻¹(x)
    NormalQuantile,
    /// P(X ≤ x, Y ≤ y) for standard normal variables of correlation z.
    BivariateNormalCdf,

    /// A tail at y of the gamma distribution with shape x, differentiated so many times in each argument.
    IncompleteGamma(Tail, [u8; 2]),
    /// A tail at z of the beta distribution with shapes x and y, differentiated so many times in each
    /// argument.
    IncompleteBeta(Tail, [u8; 3]),
}

const _: () = assert!(size_of::<Primitive>() <= 8);

impl Primitive {
    /// The number of arguments, from 1 to 3.
    #[inline]
    pub fn arity(self) -> usize {
        use Primitive::*;
        match self {
            Select | ScaledPow | BivariateNormalCdf | IncompleteBeta(..) => 3,
            IncompleteGamma(..) | Add | Sub | Mul | Div | Rem | Min | Max | Gap | Hypot | Powf | Pow
            | XLnY | XOverY | LnAddExp | Atan2 | LnGammaRatio | PolygammaGap(_) | LnBeta
            | NormalLnInterval | NormalIntervalHazard | NormalIntervalExcess => 2,
            _ => 1,
        }
    }

    /// Whether the value or a slope jumps inside the domain.
    #[inline]
    pub(crate) fn has_corner(self) -> bool {
        use Primitive::*;
        matches!(self, Abs | Min | Max | Select | Floor | Ceil | Round | Trunc | Rem)
    }

    /// Whether an infinite argument counts as a constant, whatever its own derivatives are.
    ///
    /// A normal tail falls faster than any exponential, so a bound such as (∞ − μ) / σ contributes
    /// nothing. The far tail of a gamma distribution is treated alike. That is not so of
    /// `exp` or `logistic`: exp(ln x) has slope 1 at 0.
    pub fn is_flat_at_infinity(self) -> bool {
        use Primitive::*;
        matches!(
            self,
            BivariateNormalCdf
                | IncompleteGamma(..)
                | Erf
                | Erfc
                | NormalPdf
                | NormalCdf
                | NormalLnCdf
                | NormalLnCdfSlope(_)
                | NormalLnInterval
                | NormalIntervalHazard
                | NormalIntervalExcess
        )
    }
}

/// The arguments as x, y and z. Those beyond the arity repeat the last, and are not read.
#[inline(always)]
pub(super) fn spread<T: Copy>(arguments: &[T]) -> [T; 3] {
    let last = arguments.len() - 1;
    [arguments[0], arguments[last.min(1)], arguments[last]]
}
