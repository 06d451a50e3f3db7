//! Ordinary Rust inside a likelihood. Each function is a well-known model written in a roundabout way.

use hessia::prelude::*;

use crate::summarised;
use crate::support::*;

#[track_caller]
fn assert_is_poisson(model: Model) {
    assert_as_in_r(&summarised(&model.formula("count ~ x + z").fit(&rows()).unwrap()), "poisson");
}

#[track_caller]
fn assert_is_logit(model: Model) {
    assert_as_in_r(&summarised(&model.formula("pass ~ x + z").fit(&rows()).unwrap()), "logit");
}

#[track_caller]
fn assert_is_weibull(model: Model) {
    assert_as_in_r(&summarised(&model.formula("scale ~ x").fit(&rows()).unwrap()), "weibull");
}

#[likelihood]
fn by_loop<D: Real>(#[data(count)] y: D, #[positive] mu: D) -> D {
    let (mut chance, mut k) = ((-mu).exp(), 1.0);
    while k <= y {
        chance *= mu / k;
        k += 1.0;
    }
    chance.ln()
}

#[test]
fn a_loop_as_long_as_the_data_say() {
    assert_is_poisson(by_loop::model());
}

#[likelihood]
fn by_escape<D: Real>(#[data(count)] y: D, #[positive] mu: D) -> D {
    match y.re() as u32 {
        0 => -mu,
        count => y * mu.ln() - mu - (1..=count).map(|k| f64::from(k).ln()).sum::<f64>(),
    }
}

#[test]
fn data_taken_out_as_plain_numbers() {
    assert_is_poisson(by_escape::model());
}

fn ln_one_plus_exp<D: Real>(x: D) -> D {
    if x > 0.0 {
        return x + ln_one_plus_exp(-x);
    }
    x.exp().ln_1p()
}

#[likelihood]
fn by_helper<D: Real>(#[data] y: bool, eta: D) -> D {
    let signed = |sign: f64| -ln_one_plus_exp(sign * eta);
    if y { signed(-1.0) } else { signed(1.0) }
}

#[test]
fn helpers_closures_and_a_branch_on_a_parameter() {
    assert_is_logit(by_helper::model());
}

#[likelihood]
fn by_shift<D: Real>(#[data] y: bool, eta: D) -> D {
    let shift = eta.re().max(0.0);
    (if y { eta } else { D::from(0.0) }) - shift - ((eta - shift).exp() + (-shift).exp()).ln()
}

#[test]
fn a_parameter_taken_out_where_it_cancels() {
    assert_is_logit(by_shift::model());
}

#[likelihood]
fn lossy<D: Real>(#[data] y: D, mu: D, #[positive] sigma: D) -> D {
    -0.5 * ((y - mu) / sigma).powi(2) - 0.5 * sigma.ln() - 0.5 * sigma.re().ln()
}

#[test]
fn a_lost_derivative_gives_no_fit() {
    let outcome = lossy::model().fit(&rows());
    assert!(outcome.is_err(), "{outcome:?}");
}

/// Each binary digit of `y` picks a branch, so there are as many paths as values.
#[likelihood]
fn by_digits<D: Real>(#[data(count)] y: D, #[unit] p: D) -> D {
    let (mut rest, mut total) = (y, D::from(0.0));
    for place in (0..10).rev().map(|digit| f64::from(1 << digit)) {
        if rest >= place {
            (rest, total) = (rest - place, total + p.ln());
        } else {
            total += (1.0 - p).ln();
        }
    }
    total
}

#[test]
fn a_thousand_paths() -> hessia::Result<()> {
    let y: Vec<u32> = (0..5000).map(|row| row * 7 % 1000).collect();
    let share = f64::from(y.iter().map(|y| y.count_ones()).sum::<u32>()) / 50_000.0;
    let found = by_digits::model().fit(&Table::new().with("y", y)?)?.parameter("p")?;
    assert_close(&with_errors([found]), &[share, (share * (1.0 - share) / 50_000.0).sqrt()], 1e-7);
    Ok(())
}

#[likelihood]
fn by_integral<D: Real>(
    #[data] time: D,
    #[data] event: bool,
    #[positive] scale: D,
    #[positive] spread: D,
) -> D {
    let hazard = |t: D| (t / scale).pow(1.0 / spread) / (spread * t);
    let survival = -integral(hazard, 0.0, time);
    if event { survival + hazard(time).ln() } else { survival }
}

#[test]
fn an_integral_of_the_hazard() {
    assert_is_weibull(by_integral::model());
}

#[likelihood]
fn by_root<D: Real>(#[data] y: bool, eta: D) -> D {
    let p = root(|p: D| (p / (1.0 - p)).ln() - eta, 1e-12, 1.0 - 1e-12);
    if y { p } else { 1.0 - p }.ln()
}

#[test]
fn a_link_inverted_by_a_root() {
    assert_is_logit(by_root::model());
}
