//! The trait [`Real`] and the functions that it adds to [`DualNum`].

use num_dual::DualNum;

use super::bounds::{Base, Implies, Operand, Plain, Term};
use super::primitive::spread;
use super::{Algebra, Number, Primitive, Tail};

/// Defines methods that each apply one primitive to `self` and the other arguments, in order.
macro_rules! primitives {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident),*) = $primitive:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        fn $name(self $(, $argument: impl Into<Self>)*) -> Self {
            Self::apply($primitive, &[self $(, $argument.into())*])
        }
    )*};
}

/// A real number that may carry derivatives: `f64`, or one of the types that hessia calls your function with.
///
/// Write with it as with `f64`. A plain `f64` may stand on either side of an operator or a comparison, and
/// as any further argument of a method. The elementary functions (`exp`, `ln`, `sqrt`, `sin`, ...) come
/// from [`DualNum`], and `pow` from [`Pow`].
///
/// ```
/// use hessia::real::prelude::*;
///
/// fn poisson<D: Real>(count: f64, mean: D) -> D {
///     D::from(count).x_ln_y(mean) - mean - ln_gamma(count + 1.0)
/// }
///
/// assert!((poisson(2.0, 1.0) - (-1.0 - 2f64.ln())).abs() < 1e-14);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Real`",
    note = "make the function generic, as in `fn f<D: Real>(x: D) -> D`, and convert constants with `D::from`"
)]
pub trait Real:
    DualNum<Primitive = f64>
    + Copy
    + Send
    + Sync
    + Plain
    + Term<Value = Self>
    + Operand<Self, Self>
    + Base<Self, Self>
    + Implies<f64, Same: Operand<Self, f64> + Base<Self, f64> + PartialOrd<Self> + PartialOrd<f64>>
    + for<'a> Implies<&'a f64, Same: Operand<Self, f64>>
    + for<'a> Implies<&'a Self, Same: Operand<Self, Self>>
{
    /// A primitive of as many arguments as its arity.
    #[doc(hidden)]
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self;

    /// Whether the value is neither infinite nor NaN.
    #[inline]
    fn is_finite(self) -> bool {
        self.abs() < f64::INFINITY
    }

    /// Whether the value is +∞ or −∞.
    #[inline]
    fn is_infinite(self) -> bool {
        self.abs() == f64::INFINITY
    }

    /// Whether the value is NaN.
    #[inline]
    fn is_nan(self) -> bool {
        !self.le(&f64::INFINITY)
    }

    /// The nearest number between `lower` and `upper`. At either end the derivatives are those of `self`.
    #[inline]
    fn clamp(self, lower: impl Into<Self>, upper: impl Into<Self>) -> Self {
        upper.into().min(self.max(lower))
    }

    /// The same as [`pow`](Pow::pow), so that the exponent of `powf` may be a `Real` too.
    #[inline]
    fn powf<E>(self, exponent: E) -> Self
    where
        Self: Pow<E, Output = Self>,
    {
        Pow::pow(self, exponent)
    }

    /// `self * factor + term`.
    #[inline]
    fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
        self * factor.into() + term.into()
    }

    /// The part after the decimal point, with the sign of `self`.
    #[inline]
    fn fract(self) -> Self {
        self - self.trunc()
    }

    /// The magnitude of `self` with the sign of `sign`.
    #[inline]
    fn copysign(self, sign: impl Into<Self>) -> Self {
        // The reciprocal tells −0 from +0, and the sum keeps the sign of an infinity.
        let sign = sign.into();
        self.abs() * Self::apply(Primitive::Select, &[sign + sign.recip(), Self::from(-1.0), Self::from(1.0)])
    }

    /// Converts degrees to radians.
    #[inline]
    fn to_radians(self) -> Self {
        self * 1f64.to_radians()
    }

    /// Converts radians to degrees.
    #[inline]
    fn to_degrees(self) -> Self {
        self * 1f64.to_degrees()
    }

    primitives! {
        /// The smaller number, or NaN if either is. At a tie the derivatives are those of `other`.
        fn min(other) = Primitive::Min;
        /// The larger number, or NaN if either is. At a tie the derivatives are those of `self`.
        fn max(other) = Primitive::Max;
        /// The largest integer that is not above `self`.
        fn floor() = Primitive::Floor;
        /// The smallest integer that is not below `self`.
        fn ceil() = Primitive::Ceil;
        /// The nearest integer, with halves away from zero.
        fn round() = Primitive::Round;
        /// The integer part.
        fn trunc() = Primitive::Trunc;
        /// √(self² + other²), without overflow.
        fn hypot(other) = Primitive::Hypot;
        /// The angle of the point (`x`, `self`).
        fn atan2(x) = Primitive::Atan2;
        /// ln |Γ(self)|. On a plain `f64`, call the function [`ln_gamma`].
        fn ln_gamma() = Primitive::LnGamma;
        /// ψ(self), the derivative of ln Γ.
        fn digamma() = Primitive::Polygamma(0);
        /// ψ′(self), the second derivative of ln Γ.
        fn trigamma() = Primitive::Polygamma(1);
        /// ln B(self, b), the logarithm of the beta function.
        fn ln_beta(b) = Primitive::LnBeta;
        /// ln Γ(self + b) − ln Γ(self), accurate however much larger `self` is than `b`.
        fn ln_gamma_ratio(b) = Primitive::LnGammaRatio;
        /// P(self, x), the regularised lower incomplete gamma function with shape `self`.
        fn gamma_p(x) = Primitive::IncompleteGamma(Tail::Lower, [0; 2]);
        /// Q(self, x) = 1 − P(self, x).
        fn gamma_q(x) = Primitive::IncompleteGamma(Tail::Upper, [0; 2]);
        /// ln P(self, x), accurate in both tails.
        fn ln_gamma_p(x) = Primitive::IncompleteGamma(Tail::LnLower, [0; 2]);
        /// ln Q(self, x), accurate in both tails.
        fn ln_gamma_q(x) = Primitive::IncompleteGamma(Tail::LnUpper, [0; 2]);
        /// Iₓ(self, b), the regularised incomplete beta function with shapes `self` and `b`.
        fn beta_i(b, x) = Primitive::IncompleteBeta(Tail::Lower, [0; 3]);
        /// 1 − Iₓ(self, b).
        fn beta_i_complement(b, x) = Primitive::IncompleteBeta(Tail::Upper, [0; 3]);
        /// ln Iₓ(self, b), accurate in both tails.
        fn ln_beta_i(b, x) = Primitive::IncompleteBeta(Tail::LnLower, [0; 3]);
        /// ln(1 − Iₓ(self, b)), accurate in both tails.
        fn ln_beta_i_complement(b, x) = Primitive::IncompleteBeta(Tail::LnUpper, [0; 3]);
        /// The error function. On a plain `f64`, call the function [`erf`].
        fn erf() = Primitive::Erf;
        /// 1 − erf(self). On a plain `f64`, call the function [`erfc`].
        fn erfc() = Primitive::Erfc;
        /// φ(self), the standard normal density.
        fn normal_pdf() = Primitive::NormalPdf;
        /// Φ(self), the standard normal distribution function.
        fn normal_cdf() = Primitive::NormalCdf;
        /// ln Φ(self), accurate in both tails.
        fn normal_ln_cdf() = Primitive::NormalLnCdf;
        /// ln(Φ(upper) − Φ(self)). Either bound may be infinite.
        fn normal_ln_interval(upper) = Primitive::NormalLnInterval;
        /// Φ⁻¹(self), the standard normal quantile.
        fn normal_quantile() = Primitive::NormalQuantile;
        /// P(X ≤ self, Y ≤ y) for standard normal variables with this correlation.
        fn bivariate_normal_cdf(y, correlation) = Primitive::BivariateNormalCdf;
        /// 1 / (1 + exp(−self)).
        fn logistic() = Primitive::Logistic;
        /// ln(1 + exp(self)).
        fn softplus() = Primitive::Softplus;
        /// ln(exp(self) + exp(b)).
        fn ln_add_exp(b) = Primitive::LnAddExp;
        /// ln(1 − exp(self)), for `self` ≤ 0.
        fn ln_1m_exp() = Primitive::Ln1mExp;
        /// self · ln y, which is 0 where `self` is 0.
        fn x_ln_y(y) = Primitive::XLnY;
        /// ln(1 + self) / self, which is 1 at 0 and smooth there.
        fn ln_1p_ratio() = Primitive::Ln1pRatio(0);
        /// (exp(self) − 1) / self, which is 1 at 0 and smooth there.
        fn exp_m1_ratio() = Primitive::ExpM1Ratio(0);
    }
}

impl Real for f64 {
    #[inline]
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        primitive.value(arguments)
    }
}

impl<A: Algebra> Real for Number<A> {
    #[inline]
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let [x, y, z] = spread(arguments);
        Self(A::apply(primitive, &[x.0, y.0, z.0][..arguments.len()]))
    }
}

/// Powers with an `i32`, an `f64` or a [`Real`] exponent, of a `Real` or an `f64` base.
pub trait Pow<Exponent> {
    /// A `Real` if either side is one.
    type Output;

    /// `self` to the power `exponent`.
    fn pow(self, exponent: Exponent) -> Self::Output;
}

macro_rules! powers {
    ($([$($generics:tt)*] |$x:ident: $base:ty, $y:ident: $exponent:ty| -> $output:ty $body:block)*) => {$(
        impl<$($generics)*> Pow<$exponent> for $base {
            type Output = $output;

            #[inline(always)]
            fn pow(self, $y: $exponent) -> $output {
                let $x = self;
                $body
            }
        }
    )*};
}

powers! {
    [] |x: f64, n: i32| -> f64 { x.powi(n) }
    [] |x: f64, y: f64| -> f64 { x.powf(y) }
    [A: Algebra] |x: f64, y: Number<A>| -> Number<A> { Number(y.0.exponent_of(x)) }
    [A: Algebra] |x: Number<A>, n: i32| -> Self { x.powi(n) }
    [A: Algebra] |x: Number<A>, y: f64| -> Self { DualNum::powf(&x, y) }
    [A: Algebra] |x: Number<A>, y: Number<A>| -> Self { x.powd(y) }
}

/// ln |Γ(x)|. Unlike the method, this does not collide with an unstable method of `f64`.
#[inline]
pub fn ln_gamma<D: Real>(x: D) -> D {
    x.ln_gamma()
}

/// The error function. Unlike the method, this does not collide with an unstable method of `f64`.
#[inline]
pub fn erf<D: Real>(x: D) -> D {
    x.erf()
}

/// 1 − erf(x). Unlike the method, this does not collide with an unstable method of `f64`.
#[inline]
pub fn erfc<D: Real>(x: D) -> D {
    x.erfc()
}

/// ln Σ exp(term) over numbers or references to them, without overflow. It is −∞ if there are none.
pub fn ln_sum_exp<D: Real>(terms: impl IntoIterator<Item: Term<Value = D>>) -> D {
    let sum = terms.into_iter().map(Term::copied_value).reduce(|sum, term| sum.ln_add_exp(term));
    sum.unwrap_or_else(|| D::from(f64::NEG_INFINITY))
}
