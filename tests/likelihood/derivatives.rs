//! Derivatives that other tools get wrong, on the recorded path. Expected values are closed forms or mpmath's.

use std::f64::consts::LN_2;
use std::sync::atomic::{AtomicUsize, Ordering};

use hessia::error::ModelError;
use hessia::prelude::*;

use super::*;

/// A likelihood whose optimum is at `x` = `at`, where its value, its score and its information reveal `f` and its
/// first two derivatives: `f(x) − slope·(x − at) − ½·BOWL·(x − at)²`.
macro_rules! assert_triple {
    (|$x:ident, $datum:ident| $f:expr, $data:expr, $at:expr, $expected:expr) => {{
        const BOWL: f64 = 10.0;
        #[likelihood]
        fn tilted<D: Real>(#[data] $datum: D, #[data] at: D, #[data] slope: D, $x: D) -> D {
            let _ = $datum;
            $f - slope * ($x - at) - 0.5 * BOWL * ($x - at).powi(2)
        }
        let [value, slope, curvature]: [f64; 3] = $expected;
        let data = table(&[(stringify!($datum), &[$data]), ("at", &[$at]), ("slope", &[slope])]);
        let fit = tilted::model().start(stringify!($x), $at).fit(&data).unwrap();
        let found = fit.parameter(stringify!($x)).unwrap();
        assert!((found.estimate - $at).abs() <= 1e-9 * slope.abs().max(1.0), "the slope is off: {fit}");
        assert!(
            (fit.log_likelihood() - value).abs() <= 1e-12 * value.abs().max(1.0),
            "{} is not {value}",
            fit.log_likelihood()
        );
        assert!((BOWL - found.std_error.powi(-2) - curvature).abs() <= 1e-8, "the curvature is off: {fit}");
    }};
}

#[test]
fn power_at_a_zero_base() {
    assert_triple!(|m, e| (m - 2.0).pow(e), 2.0, 2.0, [0.0, 0.0, 2.0]);
    assert_triple!(|m, e| (m - 2.0).pow(e), 1.0, 2.0, [0.0, 1.0, 0.0]);
    assert_triple!(|m, e| (m - 2.0).pow(e), 0.0, 2.0, [1.0, 0.0, 0.0]);
    assert_triple!(|m, e| (m - 2.0).pow(2), 0.0, 2.0, [0.0, 0.0, 2.0]);
}

#[test]
fn zero_data_under_a_root_or_power() {
    assert_triple!(|s, zero| (zero / s).pow(0.5), 0.0, 1.5, [0.0, 0.0, 0.0]);

    #[likelihood]
    fn power_law<D: Real>(#[data] y: D, #[data] x: D, h: D) -> D {
        -0.5 * (y - x.pow(h)).powi(2)
    }
    let fit = power_law::model()
        .fit(&table(&[("x", &[0.0, 1.0, 2.0, 4.0]), ("y", &[0.1, 1.1, 2.7, 8.2])]))
        .unwrap();
    assert_estimate(&fit, "h", 1.51536582791, 0.0870198454865);
}

#[test]
fn zero_times_the_logarithm_of_zero() {
    #[likelihood]
    fn exposed<D: Real>(#[data] y: D, #[data] t: D, #[positive] rate: D) -> D {
        y.x_ln_y(rate * t) - rate * t - (y + 1.0).ln_gamma()
    }
    let fit = exposed::model().fit(&table(&[("t", &[0.0, 1.0, 2.0]), ("y", &[0.0, 2.0, 4.0])])).unwrap();
    assert_estimate(&fit, "rate", 2.0, 0.816496580928);
    assert_close(fit.log_likelihood(), -2.93972920531, 1e-11);
}

#[test]
fn softplus_and_its_textbook_forms() {
    assert_triple!(|x, y| x.softplus(), 0.0, 0.0, [LN_2, 0.5, 0.25]);
    assert_triple!(|x, y| x.softplus(), 0.0, 800.0, [800.0, 1.0, 0.0]);
    assert_triple!(|x, y| (1.0 + x.exp()).ln(), 0.0, 800.0, [800.0, 1.0, 0.0]);
    assert_triple!(|x, y| (1.0 - 1.0 / (1.0 + (-x).exp())).ln(), 0.0, 800.0, [-800.0, -1.0, 0.0]);
    assert_triple!(|x, y| (x.exp() / (1.0 + x.exp())).ln(), 0.0, -800.0, [-800.0, 1.0, 0.0]);
}

#[test]
fn normal_tails() {
    let at_40 = [-804.608442013754, 40.0249688472073, -0.999377331621409];
    assert_triple!(|x, y| x.normal_ln_cdf(), 0.0, -40.0, at_40);
    assert_triple!(|x, y| x.normal_cdf().ln(), 0.0, -40.0, at_40);
    assert_triple!(|x, y| (1.0 - (-x).normal_cdf()).ln(), 0.0, -40.0, at_40);
    assert_triple!(|x, y| x.normal_ln_cdf(), 0.0, -1e4, [-50000010.1292789, 10000.0001, -0.99999999]);
    assert_triple!(
        |x, y| ((y + 1.0).normal_cdf() - y.normal_cdf()).ln() + 0.0 * x,
        9.0,
        0.0,
        [-43.6282166322808, 0.0, 0.0]
    );
}

#[test]
fn an_infinite_censoring_bound() {
    let expected = [-1.84102164500926, 1.52513527616098, -0.800902334429651];
    assert_triple!(|mu, upper| (1.0 - mu).normal_ln_interval(upper - mu), f64::INFINITY, 0.0, expected);
    // In s, with z = 1/s: the slope is that in μ, and the curvature is that in μ less twice the slope.
    let in_scale = [expected[0], expected[1], expected[2] - 2.0 * expected[1]];
    assert_triple!(|s, upper| (1.0 / s).normal_ln_interval(upper / s), f64::INFINITY, 1.0, in_scale);
}

#[test]
fn cancellation_in_ln_gamma() {
    #[likelihood]
    fn textbook<D: Real>(#[data] y: D, #[positive] mu: D, #[positive] theta: D) -> D {
        (y + theta).ln_gamma() - (y + 1.0).ln_gamma() - theta.ln_gamma()
            + theta * (theta / (theta + mu)).ln()
            + y * (mu / (theta + mu)).ln()
    }
    for model in [textbook::model(), hessia::families::negbin::model()] {
        let fit = model.fix("mu", 2.0).fix("theta", 1e15).fit(&table(&[("y", &[3.0])])).unwrap();
        assert_close(fit.log_likelihood(), -1.71231792754822, 1e-12);
    }
}

#[test]
fn a_removable_singularity() {
    fn gev<D: Real>(y: D, shape: D) -> D {
        let reduced = y * (shape * y).ln_1p_ratio();
        -(1.0 + shape) * reduced - (-reduced).exp()
    }
    let expected = [-2.13533528323661, -0.270670566473225, -1.15288628901785];
    assert_triple!(|shape, y| gev(y, shape), 2.0, 0.0, expected);
    assert_triple!(|shape, y| gev(y, shape + 1e-13), 2.0, 0.0, expected);
}

#[test]
fn survival_that_underflows() {
    // The curvature is mpmath's.
    assert_triple!(
        |shape, t| shape.ln_gamma_q(t),
        800.0,
        2.0,
        [-793.314139052932, 6.26307739062363, -0.6449325082495816]
    );
}

#[test]
fn a_rewrite_does_not_widen_the_domain() {
    #[likelihood]
    fn widened<D: Real>(#[data] y: D, mu: D) -> D {
        -(y.ln().exp() - mu).powi(2)
    }
    let error = model_error(widened::model().fit(&table(&[("y", &[1.0, -1.0, 2.0])])));
    assert!(matches!(error, ModelError::NoFiniteStart { location } if location.row == 2));
}

#[test]
fn a_rewrite_does_not_narrow_the_domain() {
    #[likelihood]
    fn narrowed<D: Real>(#[data] y: D, a: D) -> D {
        (y * a.exp() * y).ln() - a.exp()
    }
    let fit = narrowed::model().fit(&table(&[("y", &[-2.0, 2.0])])).unwrap();
    assert_close(fit.log_likelihood(), 2.0 * (4f64.ln() - 1.0), 1e-12);
}

#[test]
fn an_impure_function_is_named() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    #[likelihood]
    fn drifting<D: Real>(#[data] y: D, mu: D) -> D {
        -(y - mu - CALLS.fetch_add(1, Ordering::Relaxed) as f64).powi(2)
    }
    assert!(matches!(
        model_error(drifting::model().fit(&table(&[("y", &[1.0, 2.0])]))),
        ModelError::Impure { .. }
    ));
}

#[test]
fn a_panic_in_the_function_leaves_later_fits_intact() {
    #[likelihood]
    fn fragile<D: Real>(#[data] y: D, mu: D) -> D {
        assert!(y < 5.0, "too large");
        -0.5 * (y - mu).powi(2)
    }
    assert!(std::panic::catch_unwind(|| fragile::model().fit(&table(&[("y", &[9.0])]))).is_err());
    assert_estimate(&fragile::model().fit(&table(&[("y", &[1.0, 2.0, 3.0, 4.0])])).unwrap(), "mu", 2.5, 0.5);
}

#[test]
fn a_fit_may_run_inside_a_recording() {
    #[likelihood]
    fn outer<D: Real>(#[data] y: D, mu: D) -> D {
        let inner = hessia::families::normal::model().fit(&table(&[("y", &[1.0, 3.0])])).unwrap();
        -0.5 * (y - mu - inner.parameter("mu").unwrap().estimate).powi(2)
    }
    assert_estimate(&outer::model().fit(&table(&[("y", &[7.0])])).unwrap(), "mu", 5.0, 1.0);
}
