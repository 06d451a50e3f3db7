//! Random intercepts against the closed forms of the balanced one-way layout, and against a direct integral.

use hessia::families::{normal, poisson};
use hessia::prelude::*;
use hessia::{Limit, Status};

use super::*;

const GROUPS: usize = 12;
const SIZE: usize = 5;

/// The table, each group's mean, and the sums of squares within and between groups.
fn one_way(spread: f64) -> (Table<'static>, Vec<f64>, f64, f64) {
    let (effects, noise) = (normals(GROUPS, 1), normals(GROUPS * SIZE, 2));
    let centred = |rows: &[f64]| {
        rows.iter().map(|value| value - rows.iter().sum::<f64>() / SIZE as f64).collect::<Vec<_>>()
    };
    let means: Vec<f64> = effects.iter().map(|effect| 10.0 + spread * effect).collect();
    let y: Vec<f64> = noise
        .chunks(SIZE)
        .zip(&means)
        .flat_map(|(rows, &mean)| centred(rows).into_iter().map(move |own| mean + own))
        .collect();
    let group: Vec<f64> = (0..y.len()).map(|row| (row / SIZE) as f64).collect();
    let grand = means.iter().sum::<f64>() / GROUPS as f64;
    let within = y.iter().enumerate().map(|(row, y)| (y - means[row / SIZE]).powi(2)).sum();
    let between = means.iter().map(|mean| SIZE as f64 * (mean - grand).powi(2)).sum();
    (table(&[("y", &y), ("g", &group)]), means, within, between)
}

#[test]
fn a_normal_model_is_exact_with_any_number_of_nodes() {
    let (data, means, within, between) = one_way(2.0);
    let (groups, size) = (GROUPS as f64, SIZE as f64);
    let (noise, total) = (within / (groups * (size - 1.0)), between / groups);
    let (grand, variance) = (means.iter().sum::<f64>() / groups, (total - noise) / size);
    for nodes in [1, 2, 7] {
        let fit = normal::model().formula("y ~ 1 + (1 | g)").nodes(nodes).fit(&data).unwrap();
        assert_estimate(&fit, "mu", grand, (total / (groups * size)).sqrt());
        assert_estimate(&fit, "sigma", noise.sqrt(), (noise / (2.0 * groups * (size - 1.0))).sqrt());
        let of_variance =
            2.0 * (total * total / groups + noise * noise / (groups * (size - 1.0))) / (size * size);
        assert_estimate(&fit, "sd", variance.sqrt(), (of_variance / (4.0 * variance)).sqrt());
        let effect = &fit.group_effects(&data).unwrap()[3];
        assert_eq!(effect.level, "3");
        assert_close(effect.estimate, (means[3] - grand) * size * variance / total, 1e-6);
        assert_close(effect.std_dev, (variance * noise / total).sqrt(), 1e-6);
    }
}

#[test]
fn a_standard_deviation_of_zero_is_a_flagged_optimum() {
    let (data, _, within, between) = one_way(0.2);
    let fit = normal::model().formula("y ~ 1 + (1 | g)").fit(&data).unwrap();
    let sd = fit.parameter("sd").unwrap();
    assert_eq!((sd.estimate, sd.status), (0.0, Status::OnBound));
    let rows = (GROUPS * SIZE) as f64;
    assert_close(fit.parameter("sigma").unwrap().estimate, ((within + between) / rows).sqrt(), 1e-7);

    // Minus twice the log-likelihood, but for a constant, at its best over σ and at a given mean.
    let deviance = |sd: f64, between: f64| {
        let at = |noise: f64| {
            let total = noise + SIZE as f64 * sd * sd;
            (rows - GROUPS as f64) * noise.ln()
                + GROUPS as f64 * total.ln()
                + within / noise
                + between / total
        };
        (1..40_000).map(|step| at(f64::from(step) * 5e-5)).fold(f64::INFINITY, f64::min)
    };
    let interval = fit.profile_interval("sd", 0.95, &data).unwrap();
    assert_eq!((interval.lower, interval.lower_limit), (0.0, Limit::Bound));
    assert_close(deviance(interval.upper, between) - deviance(0.0, between), 3.841458820694, 1e-5);

    // Far enough from its estimate, the mean makes the groups look spread after all.
    let (mean, far) = (fit.parameter("mu").unwrap().estimate, 0.8);
    let shifted = between + rows * far * far;
    let best = (rows - GROUPS as f64) * (within / (rows - GROUPS as f64)).ln()
        + GROUPS as f64 * (shifted / GROUPS as f64).ln()
        + rows;
    let test = fit.likelihood_ratio_test(&Hypothesis::new("mu", mean + far), &data).unwrap();
    assert_close(test.statistic, best - deviance(0.0, between), 1e-5);
}

#[test]
fn quadrature_agrees_with_a_direct_integral_in_groups_of_all_sizes() {
    let sizes = [1, 1, 2, 3, 3, 3, 5, 8, 13, 300];
    let group: Vec<f64> = sizes
        .iter()
        .zip(0..)
        .flat_map(|(&size, level)| std::iter::repeat_n(f64::from(level), size))
        .collect();
    let (effects, x, noise) = (normals(sizes.len(), 3), normals(group.len(), 4), uniforms(group.len(), 5));
    let y: Vec<f64> = (0..group.len())
        .map(|row| (2.0 * noise[row] * (1.0 + effects[group[row] as usize] + 0.3 * x[row]).exp()).floor())
        .collect();
    let data = table(&[("y", &y), ("x", &x), ("g", &group)]);
    let fit = poisson::model().formula("y ~ x + (1 | g)").nodes(100).fit(&data).unwrap();
    let integrated = |[intercept, slope, ln_sd]: [f64; 3]| -> f64 {
        let of_group = |level: usize| {
            let height = |u: f64| {
                let rows = (0..y.len()).filter(|&row| group[row] == level as f64);
                rows.map(|row| poisson(y[row], (intercept + slope * x[row] + u).exp())).sum::<f64>()
                    + density::normal(u, 0.0, ln_sd.exp())
            };
            ln_sum_exp((-900..900).map(|step| height(f64::from(step) * 0.02))) + 0.02f64.ln()
        };
        (0..sizes.len()).map(of_group).sum()
    };
    let coefficients = fit.coefficients();
    let at = |index: usize, step: f64| {
        integrated([0, 1, 2].map(|own| coefficients[own].1.estimate + if own == index { step } else { 0.0 }))
    };
    assert_close(fit.log_likelihood(), at(0, 0.0), 1e-10);
    let information = fit.covariance().try_inverse().unwrap();
    for index in 0..3 {
        let (step, precision) = (1e-3, information[(index, index)]);
        assert!(((at(index, step) - at(index, -step)) / (2.0 * step)).abs() < 1e-4 * precision.sqrt());
        assert_close(
            (2.0 * at(index, 0.0) - at(index, step) - at(index, -step)) / (step * step),
            precision,
            1e-4,
        );
    }
}

#[test]
fn an_escape_from_the_recording_changes_nothing() {
    #[likelihood]
    fn escaping<D: Real>(#[data] y: D, #[positive] mu: D) -> D {
        y.re() * mu.ln() - mu - ln_gamma(y.re() + 1.0)
    }
    let data = table(&[
        ("y", &[0.0, 1.0, 7.0, 9.0, 3.0, 2.0, 15.0, 11.0]),
        ("g", &[1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0]),
    ]);
    let [recorded, direct] =
        [poisson::model(), escaping::model()].map(|model| model.formula("y ~ (1 | g)").fit(&data).unwrap());
    for (name, own) in recorded.coefficients() {
        assert_estimate(&direct, &name, own.estimate, own.std_error);
    }
}
