//! What must not change a fit: units, origins, the order of the rows, and weights in place of repeats.

use hessia::families::{cox, logit, negbin, ordered_logit, poisson, weibull};
use hessia::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const ROWS: usize = 150;

/// A response for each family, and covariates `x` (whole numbers) and `z`.
fn simulated(seed: u64) -> Table<'static> {
    let x: Vec<f64> = uniforms(ROWS, seed).iter().map(|u| (20.0 * u).floor() - 10.0).collect();
    let (z, noise) = (normals(ROWS, seed + 1), uniforms(ROWS, seed + 2));
    let time: Vec<f64> =
        (0..ROWS).map(|row| (1.0 + 0.05 * x[row] + 0.3 * z[row]).exp() * -noise[row].ln()).collect();
    let of_time = |convert: fn(f64) -> f64| time.iter().copied().map(convert).collect::<Vec<_>>();
    let event: Vec<f64> = uniforms(ROWS, seed + 3).iter().map(|&u| f64::from(u < 0.8)).collect();
    let (count, grade, flag) =
        (of_time(f64::floor), of_time(|t| t.floor().min(3.0)), of_time(|t| f64::from(t > 2.0)));
    table(&[
        ("x", &x),
        ("z", &z),
        ("time", &time),
        ("event", &event),
        ("count", &count),
        ("grade", &grade),
        ("flag", &flag),
    ])
}

/// Each family with a right side, and the parameter that it belongs to.
fn families(right: &str) -> [(Model, &'static str); 6] {
    let with = |model: Model, response: &str| model.formula(format!("{response} ~ {right}"));
    [
        (with(logit::model(), "flag"), "eta"),
        (with(poisson::model(), "count"), "mu"),
        (with(negbin::model(), "count"), "mu"),
        (with(weibull::model(), "time"), "scale"),
        (with(ordered_logit::model(), "grade"), "eta"),
        (with(cox::model(), "time"), "eta"),
    ]
}

fn moved(data: &Table, origin: f64, unit: f64) -> Table<'static> {
    let x: Vec<f64> = data.numbers("x").unwrap().iter().map(|x| origin + unit * x).collect();
    data.take_rows(&(0..data.rows()).collect::<Vec<_>>()).unwrap().with("moved", x).unwrap()
}

#[track_caller]
fn assert_same(found: &Fit, expected: &Fit) {
    assert!((found.log_likelihood() - expected.log_likelihood()).abs() < 1e-7, "{found}\n{expected}");
    for (name, own) in expected.coefficients() {
        assert_estimate(found, &name, own.estimate, own.std_error);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rescaling_or_shifting_a_column(seed in 0..1000u64, power in -30..30, origin in prop::sample::select(vec![0.0, 2000.0, 1.7e9])) {
        let unit = 2f64.powi(power);
        let data = moved(&simulated(seed), origin * unit, unit);
        for ((plain, parameter), (other, _)) in families("x + z").into_iter().zip(families("moved + z")) {
            let (plain, other) = (plain.fit(&data).unwrap(), other.fit(&data).unwrap());
            let [x, z] = ["x", "z"].map(|column| plain.coefficient(&format!("{parameter}:{column}")).unwrap());
            assert_estimate(&other, &format!("{parameter}:moved"), x.estimate / unit, x.std_error / unit);
            assert_estimate(&other, &format!("{parameter}:z"), z.estimate, z.std_error);
            prop_assert!((plain.log_likelihood() - other.log_likelihood()).abs() < 1e-7);
        }
    }

    #[test]
    fn years_or_dollars_and_their_square(seed in 0..1000u64, (origin, unit) in prop::sample::select(vec![(2000.0, 1.0), (6e4, 2500.0)])) {
        let data = moved(&simulated(seed), origin, unit);
        for ((plain, parameter), (other, _)) in families("x + I(x^2)").into_iter().zip(families("moved + I(moved^2)")) {
            let square = plain.fit(&data).unwrap().coefficient(&format!("{parameter}:I(x^2)")).unwrap();
            let name = format!("{parameter}:I(moved^2)");
            assert_estimate(&other.fit(&data).unwrap(), &name, square.estimate / unit / unit, square.std_error / unit / unit);
        }
    }

    #[test]
    fn reordering_rows(seed in 0..1000u64, order in Just((0..ROWS).collect::<Vec<_>>()).prop_shuffle()) {
        let data = simulated(seed);
        for (model, _) in families("x * z") {
            assert_same(&model.fit(&data.take_rows(&order).unwrap()).unwrap(), &model.fit(&data).unwrap());
        }
    }

    #[test]
    fn weights_in_place_of_repeated_rows(seed in 0..1000u64, counts in prop::collection::vec(0..4usize, ROWS)) {
        let repeated: Vec<usize> = counts.iter().enumerate().flat_map(|(row, &count)| std::iter::repeat_n(row, count)).collect();
        let weighted = simulated(seed).with("w", counts).unwrap();
        // Cox's likelihood is one piece, whose rows have no weights of their own.
        for (model, _) in families("x + z").into_iter().take(5) {
            for model in [Covariance::Observed, Covariance::OuterProduct, Covariance::Sandwich].map(|kind| model.clone().covariance(kind)) {
                let expected = model.fit(&weighted.take_rows(&repeated).unwrap()).unwrap();
                assert_same(&model.frequency_weights("w").fit(&weighted).unwrap(), &expected);
            }
        }
    }
}
