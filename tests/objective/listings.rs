//! The shapes of function that the macros accept.

use hessia::nalgebra::{DMatrix, DVector, Vector2};
use hessia::prelude::*;

use crate::{assert_all_close, assert_close, assert_fails};

#[objective]
pub fn rosenbrock<D: Real>(x: &[D], steepness: f64) -> D {
    (1.0 - x[0]).powi(2) + steepness * (x[1] - x[0] * x[0]).powi(2)
}

#[test]
fn a_slice_objective_is_differentiated_and_minimised() -> hessia::Result<()> {
    let objective = rosenbrock::with(100.0);
    assert_eq!(rosenbrock(&[0.0, 0.0], 100.0), 1.0);
    assert_eq!(objective.gradient(&[0.0, 0.0])?, DVector::from(vec![-2.0, 0.0]));
    assert_eq!(objective.hessian(&[1.0, 1.0])?.as_slice(), [802.0, -400.0, -400.0, 200.0]);
    assert_eq!(objective.hessian_vector(&[1.0, 1.0], &[1.0, 2.0])?, DVector::from(vec![2.0, 0.0]));
    assert_eq!(objective.jacobian(&[0.0, 0.0])?, DMatrix::from_row_slice(1, 2, &[-2.0, 0.0]));
    let best = objective.minimize(&[-1.2, 1.0])?;
    assert_all_close(&best.point, &[1.0, 1.0], 1e-9);
    assert!(best.counts.iterations > 5 && best.stop.value <= best.stop.threshold);
    Ok(())
}

#[test]
fn points_go_in_as_slices_arrays_vecs_and_vectors() -> hessia::Result<()> {
    let objective = rosenbrock::with(100.0);
    let list = vec![2.0, 3.0];
    let matrix = DMatrix::from_row_slice(2, 2, &[2.0, 3.0, 0.0, 0.0]);
    let values = [
        objective.value(&list)?,
        objective.value(&list[..])?,
        objective.value(&list.as_slice())?,
        objective.value(&Vector2::new(2.0, 3.0))?,
        objective.value(&DVector::from(vec![2.0, 3.0]))?,
        objective.value(&matrix.row(0))?,
    ];
    assert_eq!(values, [101.0; 6]);
    Ok(())
}

#[derive(Parameters, Debug)]
pub struct Decay<D> {
    pub level: D,
    #[positive]
    pub rate: D,
}

#[objective]
pub fn squared_error<D: Real>(p: &Decay<D>, samples: &[(f64, f64)]) -> D {
    samples.iter().map(|&(t, y)| (y - p.level * (-p.rate * t).exp()).powi(2)).sum()
}

#[test]
fn a_struct_comes_back_on_its_natural_scale() -> hessia::Result<()> {
    let samples = [(0.0, 8.0), (1.0, 4.0), (2.0, 2.0), (3.0, 1.0)];
    let best = squared_error::with(&samples).minimize(&Decay { level: 1.0, rate: 1.0 })?;
    assert_all_close(&[best.point.level, best.point.rate], &[8.0, 2f64.ln()], 1e-9);

    // (2 − a·e⁻ʳ)² has slopes −2(2 − a·e⁻ʳ)e⁻ʳ and 2(2 − a·e⁻ʳ)·a·e⁻ʳ.
    let objective = squared_error::with(&[(1.0, 2.0)]);
    let gradient = objective.gradient(&Decay { level: 2.0, rate: 2f64.ln() })?;
    assert_all_close(gradient.as_slice(), &[-1.0, 2.0], 1e-14);
    assert_eq!(objective.gradient(&[2.0, 2f64.ln()])?, gradient);
    assert_eq!(objective.names(&[1.0, 1.0])?, ["level", "rate"]);
    Ok(())
}

#[objective]
fn one_variable<D: Real>(#[positive] x: D) -> D {
    3.0 * x.ln() - x
}

#[objective]
fn destructured<D>([a, b]: [D; 2], (first, second): (f64, f64), _: bool) -> D
where
    D: Real,
{
    (a - first).powi(2) + (b - second).powi(2)
}

#[objective]
fn borrowing<'data, D: Real>(
    x: &DVector<D>,
    names: &'data [&str],
    owned: Vec<f64>,
    weigh: &dyn Fn(&str) -> f64,
    pointer: fn(&f64) -> f64,
) -> D {
    (0..x.len()).map(|i| (x[i] - weigh(names[i]) - pointer(&owned[i])).powi(2)).sum()
}

#[test]
fn signatures_of_many_kinds() -> hessia::Result<()> {
    let best = one_variable::with().maximize(&10.0)?;
    assert_all_close(&[best.point, best.value], &[3.0, 3.0 * 3f64.ln() - 3.0], 1e-9);

    let [a, b] = destructured::with((2.0, 5.0), true).minimize(&[0.0, 0.0])?.point;
    assert_all_close(&[a, b], &[2.0, 5.0], 1e-12);

    let weigh = |name: &str| name.len() as f64;
    let objective = borrowing::with(&["a", "bcd"], vec![1.0, 2.0], &weigh, |x| 10.0 * x);
    assert_all_close(objective.minimize(&[0.0, 0.0])?.point.as_slice(), &[11.0, 23.0], 1e-12);
    Ok(())
}

#[objective]
fn looped<D: Real>(x: &[D], terms: usize) -> D {
    (0..terms).map(|i| x[i] * x[i]).sum()
}

#[objective]
fn optional_third<D: Real>(x: &[D]) -> D {
    if x.len() < 3 {
        return x[0];
    }
    x[2]
}

#[test]
fn a_point_of_the_wrong_length_is_an_error() {
    assert_fails(rosenbrock::with(1.0).minimize(&[1.0]), &["has 1 numbers", "at least 2"]);
    assert_fails(looped::with(7).gradient(&[1.0; 6]), &["has 6 numbers", "at least 7"]);
    assert_fails(destructured::with((0.0, 0.0), true).value(&[1.0; 3]), &["has 3 numbers", "2 variables"]);
    assert_fails(rosenbrock::with(1.0).hessian_vector(&[1.0, 1.0], &[1.0]), &["vector has 1"]);
    assert_close(optional_third::with().value(&[4.0]).unwrap(), 4.0, 0.0);
}

#[test]
#[should_panic = "the len is 1 but the index is 1"]
fn a_panic_on_the_data_is_passed_on() {
    #[objective]
    fn misindexed<D: Real>(x: &[D], data: &[f64]) -> D {
        x[0] * data[1]
    }
    let _ = misindexed::with(&[1.0]).value(&[1.0, 2.0]);
}
