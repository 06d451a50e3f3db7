//! Each example recovers the parameters that it simulates from.

use hessia::Estimate;
use hessia::prelude::*;

#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/blockmodel.rs"]
pub mod blockmodel;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/conditional_logit.rs"]
pub mod conditional_logit;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/dose_response.rs"]
pub mod dose_response;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/heckman.rs"]
pub mod heckman;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/hidden_markov.rs"]
pub mod hidden_markov;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/interval_regression.rs"]
pub mod interval_regression;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/kalman_filter.rs"]
pub mod kalman_filter;
#[allow(dead_code, reason = "the example has its own `main`")]
#[path = "../../examples/three_component_mixture.rs"]
pub mod three_component_mixture;

#[track_caller]
fn assert_covers(name: &str, found: Estimate, truth: f64) {
    assert!((found.estimate - truth).abs() < 3.5 * found.std_error, "{name} is {found}, and not {truth}");
    assert!(found.std_error < 0.2 * truth.abs().max(1.0), "{name} is {found}, which says little");
}

#[track_caller]
fn assert_recovers(fit: &Fit, truths: &[(&str, f64)]) {
    truths.iter().for_each(|&(name, truth)| assert_covers(name, fit.estimate(name).unwrap(), truth));
}

#[track_caller]
fn assert_recovers_vector(fit: &Fit, name: &str, truths: &[f64]) {
    for (index, &truth) in truths.iter().enumerate() {
        assert_recovers(fit, &[(&format!("{name}[{index}]"), truth)]);
    }
}

#[test]
fn selection() -> hessia::Result<()> {
    let fit = heckman::fit()?;
    assert_eq!(fit.rows(), 5000);
    assert_recovers(&fit, &[("mu:schooling", 0.8), ("mu:tenure", 0.3), ("sigma", 3.0), ("rho", 0.6)]);
    assert_recovers(&fit, &[("work:(Intercept)", -0.5), ("work:schooling", 0.1), ("work:children", -0.4)]);
    Ok(())
}

#[test]
fn brackets() -> hessia::Result<()> {
    let truths = [("mu:(Intercept)", 20_000.0), ("mu:age", 800.0), ("sigma", 12_000.0)];
    assert_recovers(&interval_regression::fit()?, &truths);
    Ok(())
}

#[test]
fn choices() -> hessia::Result<()> {
    let (fit, value_of_time) = conditional_logit::fit()?;
    assert_recovers(&fit, &[("utility:minutes", -0.06), ("utility:fare", -0.3)]);
    assert_covers("the value of time", value_of_time, 12.0);
    Ok(())
}

#[test]
fn three_components() -> hessia::Result<()> {
    for seed in 0..10 {
        let fit = three_component_mixture::mixture::model().fit(&three_component_mixture::simulate(seed)?)?;
        assert_recovers_vector(&fit, "mu", &[20.0, 31.0, 45.0]);
        assert_recovers_vector(&fit, "sigma", &[2.0, 3.0, 4.0]);
        assert_recovers_vector(&fit, "share", &[0.5, 0.3, 0.2]);
    }
    Ok(())
}

#[test]
fn hidden_states() -> hessia::Result<()> {
    for seed in 0..10 {
        let fit = hidden_markov::hidden_markov::model().fit(&hidden_markov::simulate(seed)?)?;
        assert_recovers_vector(&fit, "mu", &[-1.0, 3.0]);
        assert_recovers_vector(&fit, "sigma", &[2.0, 1.0]);
        assert_recovers_vector(&fit, "stay", &[0.8, 0.95]);
        assert_covers("a spell", fit.estimate(hidden_markov::spell::quantity())?, 5.0);
    }
    Ok(())
}

#[test]
fn a_drifting_level() -> hessia::Result<()> {
    assert_recovers(&kalman_filter::fit()?, &[("noise", 14_400.0), ("drift", 1600.0)]);
    Ok(())
}

#[test]
fn a_curve_through_outliers() -> hessia::Result<()> {
    let table = dose_response::simulate()?;
    let truths = [("bottom", 10.0), ("top", 100.0), ("ec50", 50.0), ("slope", 1.2)];
    assert_recovers(&dose_response::robust().fit(&table)?, &truths);
    assert!(dose_response::hill::model().fit(&table)?.parameter("top")?.upper < 100.0);
    Ok(())
}

#[test]
fn a_network() -> hessia::Result<()> {
    let fit = blockmodel::fit()?;
    assert_recovers(&fit, &[("theta:distance", blockmodel::GAMMA)]);
    for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let name = format!("alpha[{second}]:state{}", ["Calm", "Tense"][first]);
        let [intercept, slope] = blockmodel::BETA[first][second];
        assert_recovers(&fit, &[(&name, intercept), (&format!("{name}:wealth"), slope)]);
        assert_recovers(&fit, &[(&format!("theta:block{first}{second}"), blockmodel::BLOCKS[first][second])]);
    }
    Ok(())
}

#[test]
fn small_components_beside_a_large_one() -> hessia::Result<()> {
    let component = |(count, mu): (u32, f64)| {
        (0..count).map(move |rank| mu + ((f64::from(rank) + 0.5) / f64::from(count)).normal_quantile())
    };
    let y: Vec<f64> = [(1600, 0.0), (260, 4.0), (140, 9.0)].into_iter().flat_map(component).collect();
    let fit = three_component_mixture::mixture::model().fit(&Table::new().with("y", y)?)?;
    assert_recovers_vector(&fit, "mu", &[0.0, 4.0, 9.0]);
    Ok(())
}
