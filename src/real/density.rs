//! Log-densities of the common distributions, constants included, in forms whose derivatives are stable.
//!
//! The observation comes first. Any argument but the first parameter may be a plain `f64`. Outside the
//! support the result is −∞, and a parameter outside its range gives a result that is not finite. Counts are
//! not checked to be whole.
//!
//! ```
//! use hessia::real::{Real, density};
//!
//! fn robust<D: Real>(y: D, mean: D, scale: D) -> D {
//!     density::student_t(y, mean, scale, 4.0)
//! }
//!
//! assert!((robust(0.0, 0.0, 1.0) - 0.375f64.ln()).abs() < 1e-14);
//! ```

use std::f64::consts::{LN_2, PI};

use super::kernels::normal::LN_SQRT_TAU;
use super::matrix::Cholesky;
use super::{Primitive, Real};

/// Defines densities whose other arguments convert to the type of the first parameter.
macro_rules! densities {
    ($($(#[$doc:meta])* fn $name:ident($y:ident, $first:ident $(, $other:ident)*) $body:block)*) => {$(
        $(#[$doc])*
        pub fn $name<D: Real>($y: impl Into<D>, $first: D $(, $other: impl Into<D>)*) -> D {
            let $y: D = $y.into();
            $(let $other: D = $other.into();)*
            $body
        }
    )*};
}

densities! {
    /// The normal distribution with standard deviation `sd`.
    fn normal(y, mean, sd) {
        -0.5 * ((y - mean) / sd).powi(2) - sd.ln() - LN_SQRT_TAU
    }

    /// The distribution whose logarithm is normal with this `mean` and `sd`.
    fn log_normal(y, mean, sd) {
        if y <= 0.0 { impossible() } else { normal(y.ln(), mean, sd) - y.ln() }
    }

    /// Student's t with `freedom` degrees of freedom, moved and scaled.
    fn student_t(y, location, scale, freedom) {
        let square = ((y - location) / scale).powi(2);
        let constant = (0.5 * freedom).ln_gamma_ratio(0.5) - 0.5 * (PI * freedom).ln();
        constant - scale.ln() - 0.5 * (freedom + 1.0) * (square / freedom).ln_1p()
    }

    /// The Cauchy distribution.
    fn cauchy(y, location, scale) {
        -((y - location) / scale).powi(2).ln_1p() - scale.ln() - PI.ln()
    }

    /// The Laplace, or double exponential, distribution.
    fn laplace(y, location, scale) {
        -(y - location).abs() / scale - scale.ln() - LN_2
    }

    /// The logistic distribution.
    fn logistic(y, location, scale) {
        let z = (y - location) / scale;
        z - 2.0 * z.softplus() - scale.ln()
    }

    /// The exponential distribution, whose mean is 1 / `rate`.
    fn exponential(y, rate) {
        rate.ln() - rate * y + unless_negative(y)
    }

    /// The gamma distribution, whose mean is `shape / rate`.
    fn gamma(y, shape, rate) {
        let kernel = (shape - 1.0).x_ln_y(y.abs()) - rate * y;
        kernel + shape * rate.ln() - shape.ln_gamma() + unless_negative(y) + unless_negative(shape)
    }

    /// The beta distribution, whose mean is a / (a + b).
    fn beta(y, a, b) {
        if y.min(1.0 - y) < 0.0 {
            return impossible();
        }
        (a - 1.0).x_ln_y(y) + x_ln_1m(b - 1.0, y) - a.ln_beta(b) + unless_negative(a.min(b))
    }

    /// The Weibull distribution, whose survival function is exp(−(y / scale)^shape).
    fn weibull(y, scale, shape) {
        if y <= 0.0 {
            return if y < 0.0 { impossible() } else { shape.ln() - scale.ln() + (shape - 1.0).x_ln_y(y) };
        }
        let ln_hazard = shape * (y.ln() - scale.ln());
        shape.ln() - y.ln() + ln_hazard - ln_hazard.exp()
    }

    /// The Gumbel distribution of maxima.
    fn gumbel(y, location, scale) {
        let z = (y - location) / scale;
        -z - (-z).exp() - scale.ln()
    }

    /// The generalised extreme value distribution. A positive `shape` gives a heavy upper tail, and at 0 it
    /// passes smoothly through the Gumbel distribution.
    fn gev(y, location, scale, shape) {
        let z = (y - location) / scale;
        if shape * z <= -1.0 {
            return impossible();
        }
        let reduced = z * (shape * z).ln_1p_ratio();
        -(shape + 1.0) * reduced - (-reduced).exp() - scale.ln()
    }

    /// One trial: `y` is 1 (or `true`) with this `probability`, and otherwise 0.
    fn bernoulli(y, probability) {
        if y == 1.0 {
            probability.ln() + unless_negative(1.0 - probability)
        } else if y == 0.0 {
            (-probability).ln_1p() + unless_negative(probability)
        } else {
            y + impossible::<D>()
        }
    }

    /// One trial whose probability is the logistic function of `log_odds`.
    fn bernoulli_logit(y, log_odds) {
        -((1.0 - 2.0 * y) * log_odds).softplus() + unless_negative(-(y * (1.0 - y)).abs())
    }

    /// The number of successes in `trials` trials.
    fn binomial(y, probability, trials) {
        let in_range = unless_negative(probability.min(1.0 - probability));
        ln_choose(trials, y) + y.x_ln_y(probability) + x_ln_1m(trials - y, probability) + in_range
    }

    /// The Poisson distribution.
    fn poisson(y, mean) {
        y.x_ln_y(mean) - mean - ln_factorial(y) + unless_negative(mean)
    }

    /// The negative binomial distribution with variance mean + mean² / theta, accurate however large `theta`
    /// is.
    fn negative_binomial(y, mean, theta) {
        let kernel = y.x_ln_y(mean) - (theta + y) * (mean / theta).ln_1p();
        kernel + (theta.ln_gamma_ratio(y.abs()) - y * theta.ln()) - ln_factorial(y) + unless_negative(mean)
    }

    /// The number of successes in `trials` trials that share a probability drawn from Beta(a, b).
    fn beta_binomial(y, a, b, trials) {
        let ratios = a.ln_gamma_ratio(y.abs()) + b.ln_gamma_ratio((trials - y).abs());
        ln_choose(trials, y) + ratios - (a + b).ln_gamma_ratio(trials) + unless_negative(a.min(b))
    }
}

/// The Dirichlet distribution of shares `y`, which must sum to 1.
///
/// # Panics
/// If the lengths differ.
pub fn dirichlet<D: Real>(y: &[impl Into<D> + Copy], concentration: &[D]) -> D {
    assert_eq!(y.len(), concentration.len(), "each share needs one concentration");
    let term = |(&y, &alpha): (&_, &D)| {
        let y: D = Into::into(y);
        (alpha - 1.0).x_ln_y(y.abs()) - alpha.ln_gamma() + unless_negative(y) + unless_negative(alpha)
    };
    y.iter().zip(concentration).map(term).sum::<D>() + concentration.iter().sum::<D>().ln_gamma()
}

/// The multivariate normal distribution.
///
/// # Panics
/// If the sizes differ.
pub fn multivariate_normal<D: Real>(y: &[impl Into<D> + Copy], mean: &[D], covariance: &Cholesky<D>) -> D {
    assert_eq!(y.len(), mean.len(), "each observation needs one mean");
    let residuals: Vec<D> = y.iter().zip(mean).map(|(&y, mean)| y.into() - mean).collect();
    let distance: D = covariance.whiten(&residuals).iter().map(|z| z.powi(2)).sum();
    -0.5 * (distance + covariance.ln_determinant()) - y.len() as f64 * LN_SQRT_TAU
}

fn impossible<D: Real>() -> D {
    D::from(f64::NEG_INFINITY)
}

/// 0, or −∞ if `x` is negative, with no branch and no derivative.
fn unless_negative<D: Real>(x: D) -> D {
    D::apply(Primitive::Select, &[x, impossible(), D::zero()])
}

/// x ln(1 − p), which is 0 where x is 0, even at p = 1.
fn x_ln_1m<D: Real>(x: D, p: D) -> D {
    if p < 1.0 { x * (-p).ln_1p() } else { x.x_ln_y(1.0 - p) }
}

/// ln y!, which is +∞ for a negative y.
fn ln_factorial<D: Real>(y: D) -> D {
    (y.abs() + 1.0).ln_gamma() - unless_negative(y)
}

/// The logarithm of the binomial coefficient, which is −∞ unless 0 ≤ k ≤ n.
fn ln_choose<D: Real>(n: D, k: D) -> D {
    let fewer = k.min(n - k);
    (n - fewer + 1.0).ln_gamma_ratio(fewer.abs()) - ln_factorial(fewer)
}
