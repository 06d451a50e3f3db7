//! Derivatives at the edges of domains, in every mode. Expected values are closed forms or from mpmath.

use std::f64::consts::LN_2;

use hessia::prelude::*;

use crate::{assert_all_close, assert_close, assert_fails};

#[derive(Clone, Copy, Debug)]
enum Case {
    IntegerPower(i32),
    FloatPower(f64),
    NumberPower(f64),
    RootOfZeroData,
    PowerOfZeroData,
    ZeroExposure,
    Softplus,
    TextbookSoftplus,
    NormalTail,
    TextbookNormalTail,
    NormalInterval,
    InfiniteBound,
    InfiniteLogisticBound,
    NegativeBinomial,
    Gev,
    GammaSurvival,
    Hinge,
    RootOfCube,
    Root,
}

/// The case in the first two variables, plus the squares of any others.
#[objective]
fn padded<D: Real>(x: &[D], case: Case) -> D {
    let (a, b) = (x[0], x[1]);
    let value = match case {
        Case::IntegerPower(e) => (a - 2.0).pow(e),
        Case::FloatPower(e) => (a - 2.0).pow(e),
        Case::NumberPower(e) => (a - 2.0).pow(D::from(e)),
        Case::RootOfZeroData => (0.0 / a).pow(0.5),
        Case::PowerOfZeroData => {
            let rows = [(0.0, 0.1), (1.0, 1.1), (2.0, 2.7), (4.0, 8.2)];
            rows.iter().map(|&(x, y)| 0.5 * (y - D::from(x).pow(a)).powi(2)).sum()
        }
        Case::ZeroExposure => {
            let term = |&(t, y): &(f64, f64)| D::from(y).x_ln_y(a * t) - a * t - ln_gamma(y + 1.0);
            [(0.0, 0.0), (1.0, 2.0), (2.0, 4.0)].iter().map(term).sum()
        }
        Case::Softplus => a.softplus(),
        Case::TextbookSoftplus => (1.0 + a.exp()).ln(),
        Case::NormalTail => a.normal_ln_cdf(),
        Case::TextbookNormalTail => a.normal_cdf().ln(),
        Case::NormalInterval => a.normal_ln_interval(b),
        Case::InfiniteBound => ((1.0 - a) / b).normal_ln_interval((f64::INFINITY - a) / b),
        Case::InfiniteLogisticBound => (((f64::INFINITY - a) / b).logistic() - (-a / b).logistic()).ln(),
        Case::NegativeBinomial => {
            let (y, mean, theta) = (3.0, a, b);
            theta.ln_gamma_ratio(y) - ln_gamma(y + 1.0) - theta * (mean / theta).ln_1p()
                + y * (mean / (theta + mean)).ln()
        }
        Case::Gev => {
            let reduced = 2.0 * (2.0 * a).ln_1p_ratio();
            -(1.0 + a) * reduced - (-reduced).exp()
        }
        Case::GammaSurvival => a.ln_gamma_q(800.0 * b),
        Case::Hinge => a.max(0.0).pow(1.5) + a,
        Case::RootOfCube => a.powi(3).cbrt(),
        Case::Root => a.sqrt() + 3.0 * b * b,
    };
    value + x[2..].iter().map(|x| x * x).sum::<D>()
}

/// Points for the two sizes of jet, a tape, and a tape in parts.
fn points(a: f64, b: f64) -> impl Iterator<Item = Vec<f64>> {
    [2, 4, 9, 30_000]
        .into_iter()
        .map(move |len| [a, b].into_iter().chain(std::iter::repeat(0.0)).take(len).collect())
}

/// Checks the value, and as many derivatives in the first variable as are given.
#[track_caller]
fn check(case: Case, (a, b): (f64, f64), expected: &[f64]) {
    for x in points(a, b) {
        let objective = padded::with(case);
        let mut unit = vec![0.0; x.len()];
        unit[0] = 1.0;
        let found = || -> hessia::Result<_> {
            let second = objective.hessian_vector(&x, &unit)?[0];
            if x.len() < 100 {
                assert_close(objective.hessian(&x)?[(0, 0)], second, 1e-14);
            }
            Ok([objective.value(&x)?, objective.gradient(&x)?[0], second])
        };
        let found = found().unwrap_or_else(|error| panic!("{case:?} in {} variables: {error}", x.len()));
        assert_all_close(&found[..expected.len()], expected, 1e-9);
    }
}

#[test]
fn power_at_a_zero_base() {
    for (e, expected) in [(2, [0.0, 0.0, 2.0]), (1, [0.0, 1.0, 0.0]), (0, [1.0, 0.0, 0.0])] {
        for case in [Case::IntegerPower(e), Case::FloatPower(e.into()), Case::NumberPower(e.into())] {
            check(case, (2.0, 0.0), &expected);
        }
    }
}

#[test]
fn zero_data_under_a_root_a_power_or_a_logarithm() -> hessia::Result<()> {
    check(Case::RootOfZeroData, (1.5, 0.0), &[0.0; 3]);
    check(Case::ZeroExposure, (2.0, 0.0), &[-2.93972920531, 0.0, -1.5]);
    for x in points(1.0, 0.0).take(3) {
        let objective = padded::with(Case::PowerOfZeroData).hold(1);
        let best = objective.minimize(&x)?;
        let error = objective.hessian(&best.point)?[(0, 0)].powf(-0.5);
        assert_all_close(&[best.point[0], error], &[1.51536582791, 0.0870198454865], 1e-9);
    }
    Ok(())
}

#[test]
fn softplus_and_the_normal_tail_in_stable_and_textbook_form() {
    for case in [Case::Softplus, Case::TextbookSoftplus] {
        check(case, (0.0, 0.0), &[LN_2, 0.5, 0.25]);
        check(case, (800.0, 0.0), &[800.0, 1.0, 0.0]);
    }
    for case in [Case::NormalTail, Case::TextbookNormalTail] {
        check(case, (-40.0, 0.0), &[-804.608442013754, 40.0249688472073, -0.999377331621409]);
        check(case, (-1e4, 0.0), &[-50000010.1292789, 10000.0001, -0.99999999]);
    }
    check(Case::NormalInterval, (9.0, 10.0), &[-43.6282166322808]);
}

#[test]
fn an_infinite_censoring_bound() -> hessia::Result<()> {
    check(Case::InfiniteBound, (0.0, 1.0), &[-1.84102164500926, 1.52513527616098, -0.800902334429651]);
    for x in points(0.0, 1.0) {
        assert_close(padded::with(Case::InfiniteBound).gradient(&x)?[1], 1.52513527616098, 1e-9);
    }
    check(Case::InfiniteLogisticBound, (0.0, 1.0), &[-LN_2, 0.5, -0.25]);
    Ok(())
}

#[test]
fn cancellation_and_a_removable_singularity() {
    check(Case::NegativeBinomial, (2.0, 1e15), &[-1.71231792754822, 0.5, -0.75]);
    for shape in [0.0, 1e-11] {
        check(Case::Gev, (shape, 0.0), &[-2.13533528323661, -0.270670566473225, -1.15288628901785]);
    }
}

#[test]
fn survival_that_underflows() {
    check(Case::GammaSurvival, (2.0, 1.0), &[-793.314139052932, 6.26307739062363]);
}

#[test]
fn the_side_of_a_maximum_that_is_not_taken_does_no_harm() -> hessia::Result<()> {
    check(Case::Hinge, (-1.0, 0.0), &[-1.0, 1.0, 0.0]);
    let objective = padded::with(Case::Hinge);
    for (a, second) in [(-1.0, 0.0), (4.0, 0.375), (-2.0, 0.0)] {
        assert_close(objective.hessian(&[a, 0.0, 0.0, 0.0, 0.0])?[(0, 0)], second, 1e-15);
    }
    Ok(())
}

#[test]
fn only_structural_zeros_annihilate() -> hessia::Result<()> {
    for x in points(0.0, 1.0).take(3) {
        assert_fails(
            padded::with(Case::RootOfCube).gradient(&x),
            &["the derivative in `x[0]`", "not defined"],
        );
        let root = padded::with(Case::Root);
        assert_eq!(root.gradient(&x)?.as_slice()[..2], [f64::INFINITY, 6.0]);
        let hessian = root.hessian(&x)?;
        assert_eq!([hessian[(0, 0)], hessian[(0, 1)], hessian[(1, 1)]], [f64::NEG_INFINITY, 0.0, 6.0]);
    }
    Ok(())
}

#[test]
fn a_point_outside_the_domain_is_an_error() {
    for x in points(-1.0, 1.0) {
        assert_fails(padded::with(Case::Root).gradient(&x), &["the value is not defined"]);
    }
}

/// At 0 the squared error falls by 2·|target| per unit, so the penalty of 1 holds the smaller targets there.
#[test]
fn kinks_made_by_abs_are_reached_and_reported() -> hessia::Result<()> {
    #[objective]
    fn lasso<D: Real>(x: &[D], targets: &[f64]) -> D {
        x.iter().zip(targets).map(|(&x, target)| (x - target).powi(2) + x.abs()).sum()
    }
    for n in [2, 3, 12, 25] {
        let targets: Vec<f64> = (0..n).map(|j| f64::from(j).sin() + 0.1).collect();
        let best = lasso::with(&targets).minimize(&vec![0.7; targets.len()])?;
        assert!(best.kink);
        for (found, target) in best.point.iter().zip(&targets) {
            assert!((found - (target.abs() - 0.5).max(0.0).copysign(*target)).abs() < 1e-5, "{best}");
        }
    }
    Ok(())
}

#[test]
fn a_level_valley_is_no_kink() -> hessia::Result<()> {
    #[objective]
    fn shortfall<D: Real>(x: &[D]) -> D {
        (x.iter().sum::<D>() - 1.0).powi(2)
    }
    for n in [3, 9, 60] {
        let best = shortfall::with().minimize(&vec![0.0; n])?;
        assert!(best.value < 1e-20 && !best.kink, "{best}");
    }
    Ok(())
}
