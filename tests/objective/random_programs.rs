//! Random functions with branches: the tape agrees with forward differentiation, at new points too.

use hessia::prelude::*;
use hessia::real::Jet;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const VARIABLES: usize = 5;

/// An operation, its two operands counted back from the latest result, and a constant.
type Step = (u8, usize, usize, f64);

/// Runs `steps` once for each of `rounds` rotations of the variables, and returns the last two results of each.
#[residual]
fn outputs<D: Real>(x: &[D], steps: &[Step], rounds: usize) -> Vec<D> {
    let mut outputs = Vec::new();
    for round in 0..rounds {
        let mut results: Vec<D> =
            (0..VARIABLES).map(|i| x[(i * (1 + round % 2) + round) % VARIABLES]).collect();
        results[0] = outputs.last().filter(|_| round % 5 == 4).map_or(results[0], |last: &D| last.sin());
        for &(operation, a, b, constant) in steps {
            let back = |distance: usize| results[results.len() - 1 - distance % results.len()];
            let (a, b, datum) = (back(a), back(b), constant + 0.1 * round as f64);
            results.push(match operation {
                0 => a + b,
                1 => a - b,
                2 => a.sin() * b,
                3 => a / (1.0 + b * b),
                4 => constant - a,
                5 => datum * a,
                6 => a.tanh().exp(),
                7 => (a * a + 0.5).ln(),
                8 => (1.5 + a.cos()).pow(b.atan()),
                9 => a.max(b + 0.123),
                10 => a.hypot(1.0 + datum * datum),
                11 => -a.atan().powi(2),
                12 => a + b - 0.5 * back(2) + datum + back(3).cos(),
                13 if a > constant => a.cos(),
                14 if a < b.sin() => D::from(datum),
                _ => a.ln_add_exp(b),
            });
        }
        outputs.extend(results.iter().rev().take(2));
    }
    outputs
}

#[objective]
fn total<D: Real>(x: &[D], steps: &[Step], rounds: usize) -> D {
    outputs(x, steps, rounds).into_iter().sum()
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * (1.0 + b.abs())
}

fn compare(steps: &[Step], rounds: usize, points: &[[f64; VARIABLES]]) -> Result<(), TestCaseError> {
    let (scalar, vector) = (total::with(steps, rounds), outputs::with(steps, rounds));
    for x in points {
        let jets: [Jet<VARIABLES>; VARIABLES] = std::array::from_fn(|i| Jet::variable(x[i], i));
        let (rows, sum) = (outputs(&jets, steps, rounds), total(&jets, steps, rounds));
        let (gradient, hessian) = (scalar.gradient(x)?, scalar.hessian(x)?);
        let (product, jacobian) = (scalar.hessian_vector(x, x)?, vector.jacobian(x)?);
        for i in 0..VARIABLES {
            prop_assert!(is_close(gradient[i], sum.gradient(i)));
            prop_assert!((0..VARIABLES).all(|j| is_close(hessian[(i, j)], sum.hessian(i, j))));
            prop_assert!(is_close(product[i], (0..VARIABLES).map(|j| sum.hessian(i, j) * x[j]).sum()));
            prop_assert!(
                rows.iter().enumerate().all(|(row, jet)| is_close(jacobian[(row, i)], jet.gradient(i)))
            );
        }
    }
    Ok(())
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..16u8, 0..6usize, 0..9usize, -1.0..1.0), 1..14)
}

fn point() -> impl Strategy<Value = [f64; VARIABLES]> {
    prop::array::uniform5(-2.0..2.0)
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn short_programs(steps in steps(), rounds in 1..24usize, first in point(), second in point()) {
        compare(&steps, rounds, &[first, first.map(|x| x + 1e-3), second])?;
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn programs_that_run_in_parts(steps in steps(), point in point()) {
        compare(&steps, 25_000 / steps.len(), &[point, point.map(|x| x + 1e-6), point.map(|x| -x)])?;
    }
}
