//! Derivatives at the edges of domains, against closed forms and mpmath.

use std::f64::consts::{FRAC_PI_2, LN_2, PI};

use hessia::real::Jet;
use hessia::real::prelude::*;
use num_traits::Signed;

use crate::{assert_close, triple};

#[test]
fn powers_at_a_zero_base() {
    for (exponent, expected) in [(2, [0.0, 0.0, 2.0]), (1, [0.0, 1.0, 0.0]), (0, [1.0, 0.0, 0.0])] {
        assert_eq!(triple(2.0, |m| (m - 2.0).pow(exponent)), expected);
        assert_eq!(triple(2.0, |m| (m - 2.0).pow(f64::from(exponent))), expected);
        assert_eq!(triple(2.0, |m| (m - 2.0).pow(Jet::from(exponent))), expected);
    }
    assert_eq!(triple(0.0, |x| x.powf(1.5)), [0.0, 0.0, f64::INFINITY]);
    assert_eq!(triple(0.5, |h| 0.0f64.pow(h)), [0.0; 3]);
}

#[test]
fn a_vanishing_derivative_under_a_root_is_not_taken_for_a_constant() {
    assert!(triple(0.0, |x| x.powi(3).cbrt())[1].is_nan());
    assert!(triple(0.0, |x| x.powi(4).pow(0.25))[1].is_nan());
}

#[test]
fn elementary_functions_at_extremes() {
    assert_close(triple(1e-200, |x| x.powf(0.5)), [1e-100, 0.5e100, -0.25e300]);
    assert_close(triple(1e150, |x| x.powf(0.5)), [1e75, 0.5e-75, -0.25e-225]);
    assert_eq!(triple(-2.0, |x| x.powd(Jet::from(2))), [4.0, -4.0, 2.0]);
    assert_eq!(triple(400.0, |x| x.tanh()), [1.0, 0.0, 0.0]);
    assert_eq!(triple(800.0, |x| x.tanh()), [1.0, 0.0, 0.0]);
    assert_close(triple(0.0, |x| Jet::from(1).atan2(x)), [FRAC_PI_2, -1.0, 0.0]);
    assert_close(triple(0.0, |x| x.sph_j0()), [1.0, 0.0, -1.0 / 3.0]);
}

#[test]
fn kinks_take_one_side_throughout() {
    assert_eq!(triple(0.0, |x| x.abs().powi(2)), [0.0, 0.0, 2.0]);
    assert_eq!(triple(0.0, |x| x.max(0.0) + x.min(0.0)), [0.0, 1.0, 0.0]);
    assert_eq!(triple(1.0, |x| x.clamp(0.0, 1.0) + x.clamp(1.0, 2.0)), [2.0, 2.0, 0.0]);
    assert_eq!(triple(0.0, |x| x.sqrt().max(1.0)), [1.0, 0.0, 0.0]);
}

#[test]
fn zero_times_the_logarithm_of_zero() {
    assert_eq!(triple(2.0, |rate| Jet::from(0).x_ln_y(rate * 0.0)), [0.0; 3]);
    assert_eq!(triple(0.0, |mean| Jet::from(0).x_ln_y(mean)), [0.0; 3]);
}

#[test]
fn softplus_and_sums_of_exponentials() {
    assert_close(triple(0.0, Real::softplus), [LN_2, 0.5, 0.25]);
    assert_eq!(triple(800.0, Real::softplus), [800.0, 1.0, 0.0]);
    assert_close(triple(900.0, |x| ln_sum_exp([x, Jet::from(900)])), [900.0 + LN_2, 0.5, 0.25]);
    let nothing = Jet::from(f64::NEG_INFINITY);
    assert_eq!(triple(3.0, |x| ln_sum_exp([nothing, nothing, x])), [3.0, 1.0, 0.0]);
    assert_eq!(ln_sum_exp([0.0; 0]), f64::NEG_INFINITY);
}

#[test]
fn normal_tails() {
    assert_close(
        triple(-40.0, Real::normal_ln_cdf),
        [-804.608442013754, 40.0249688472073, -0.999377331621409],
    );
    assert_close(triple(-1e4, Real::normal_ln_cdf), [-50000010.1292789, 10000.0001, -0.99999999]);
    assert_close([9.0.normal_ln_interval(10.0)], [-43.6282166322808]);
    assert_eq!([0.0.normal_cdf(), 0.5.normal_quantile(), erfc(0.0)], [0.5, 0.0, 1.0]);
    assert_eq!([0.0.normal_quantile(), 1.0.normal_quantile()], [f64::NEG_INFINITY, f64::INFINITY]);
    assert!(1.5.normal_quantile().is_nan() && 2.0.normal_ln_interval(1.0).is_nan());
}

#[test]
fn infinite_censoring_bounds() {
    let (mean, sd) = (Jet::<2>::variable(0.0, 0), Jet::variable(1.0, 1));
    let between = |lower: f64, upper: f64| ((lower - mean) / sd).normal_ln_interval((upper - mean) / sd);
    for (y, sign) in [(between(1.0, f64::INFINITY), 1.0), (between(f64::NEG_INFINITY, -1.0), -1.0)] {
        let actual = [y.value(), sign * y.gradient(0), y.gradient(1), y.hessian(0, 0)];
        assert_close(actual, [-1.84102164500926, 1.52513527616098, 1.52513527616098, -0.800902334429651]);
    }
    let all = between(f64::NEG_INFINITY, f64::INFINITY);
    assert_eq!([all.value(), all.gradient(0), all.hessian(0, 1)], [0.0; 3]);
    assert_eq!(between(2.0, 2.0).value(), f64::NEG_INFINITY);
}

#[test]
fn negative_binomial_near_its_poisson_limit() {
    assert_close([density::negative_binomial(3, 2.0, 1e15)], [-1.71231792754822]);
}

#[test]
fn gev_at_its_removable_singularity() {
    for shape in [0.0, 1e-11] {
        let actual = triple(shape, |shape| density::gev(2.0, Jet::from(0), 1.0, shape));
        assert_close(actual, [-2.13533528323661, -0.270670566473225, -1.15288628901785]);
    }
}

#[test]
fn incomplete_functions_in_tails_and_at_ends() {
    let [value, slope, _] = triple(2.0, |shape| shape.ln_gamma_q(800.0));
    assert_close([value, slope], [-793.314139052932, 6.26307739062363]);
    assert_close(triple(0.0, |x| Jet::from(1).gamma_p(x)), [0.0, 1.0, -1.0]);
    assert_close(triple(0.0, |x| Jet::from(2).ln_gamma_q(x)), [0.0, 0.0, -1.0]);
    assert_eq!(triple(0.5, |shape| shape.ln_gamma_q(0.0)), [0.0; 3]);
    assert_eq!(triple(2.0, |rate| rate.gamma_p(rate * f64::INFINITY)), [1.0, 0.0, 0.0]);
    assert_close(triple(1.0, |x| Jet::from(3).beta_i(1.0, x)), [1.0, 3.0, 6.0]);
    assert_eq!(triple(0.5, |a| a.beta_i(a, 0.0) + a.beta_i(a, 1.0)), [1.0, 0.0, 0.0]);
    // P(a, a) = ½ + 1 / (3 √(2πa)) + O(a^(−3/2))
    assert_close([1e10.gamma_p(1e10), 1e10.beta_i(1e10, 0.5)], [0.5 + 1.0 / (3.0 * (2e10 * PI).sqrt()), 0.5]);
    let outside = [0.0.gamma_p(1.0), 1.0.gamma_p(-1.0), 1.0.beta_i(1.0, 1.5), 1.0.beta_i(f64::NAN, 0.5)];
    assert!(outside.iter().all(|p| p.is_nan()));
}

#[test]
fn bivariate_normal_closed_forms() {
    for rho in [-0.99, -0.3, 0.0, 0.6, 0.95] {
        let orthant = triple(rho, |rho| 0.25 + rho.asin() / (2.0 * PI));
        assert_close(triple(rho, |rho| Jet::from(0).bivariate_normal_cdf(0.0, rho)), orthant);
        let margin = triple(0.7, Real::normal_cdf);
        assert_close(triple(0.7, |x| x.bivariate_normal_cdf(x * f64::INFINITY, rho)), margin);
        // The quadrants on either side of y add up to the margin.
        let halves =
            |x: Jet<1>| x.bivariate_normal_cdf(x * x, x * rho) + x.bivariate_normal_cdf(-x * x, -x * rho);
        assert_close(triple(0.7, halves), margin);
    }
    let perfect = [1.0.bivariate_normal_cdf(2.0, 1.0), 1.0.bivariate_normal_cdf(2.0, -1.0)];
    assert_close(perfect, [1.0.normal_cdf(), 1.0.normal_cdf() - (-2.0).normal_cdf()]);
}
