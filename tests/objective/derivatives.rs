//! Derivatives of many variables, by the tape, against closed forms.

use hessia::nalgebra::{DMatrix, DVector};
use hessia::prelude::*;

use crate::{assert_all_close, assert_close, assert_fails};

#[objective]
fn chained<D: Real>(x: &[D], stride: usize) -> D {
    let term = |pair: &[D]| (1.0 - pair[0]).powi(2) + 100.0 * (pair[1] - pair[0] * pair[0]).powi(2);
    x.windows(2).step_by(stride).map(term).sum()
}

fn wavy(len: usize, phase: f64) -> Vec<f64> {
    (0..len).map(|i| 0.3 + (i as f64 * 0.7 + phase).sin()).collect()
}

/// The gradient and the Hessian times `v`, by hand.
fn chained_by_hand(x: &[f64], stride: usize, v: &[f64]) -> (DVector<f64>, DVector<f64>) {
    let (mut gradient, mut product) = (DVector::zeros(x.len()), DVector::zeros(x.len()));
    for i in (0..x.len() - 1).step_by(stride) {
        let (a, b) = (x[i], x[i + 1]);
        gradient[i] += 2.0 * (a - 1.0) - 400.0 * a * (b - a * a);
        gradient[i + 1] += 200.0 * (b - a * a);
        product[i] += (2.0 - 400.0 * b + 1200.0 * a * a) * v[i] - 400.0 * a * v[i + 1];
        product[i + 1] += 200.0 * v[i + 1] - 400.0 * a * v[i];
    }
    (gradient, product)
}

#[test]
fn rosenbrock_at_every_size() -> hessia::Result<()> {
    for (n, stride) in [2, 3, 4, 5, 10, 131, 1_000, 100_000].into_iter().flat_map(|n| [(n, 1), (n, 2)]) {
        let objective = chained::with(stride);
        for phase in [0.0, 1.0] {
            let (x, v) = (wavy(n, phase), wavy(n, 2.5));
            let (gradient, product) = chained_by_hand(&x, stride, &v);
            assert!((objective.gradient(&x)? - gradient).amax() < 1e-11, "n = {n}");
            assert!((objective.hessian_vector(&x, &v)? - &product).amax() < 1e-11, "n = {n}");
            if n <= 1_000 {
                let hessian = objective.hessian(&x)?;
                assert_eq!(hessian, hessian.transpose());
                assert!((hessian * DVector::from(v) - product).amax() < 1e-11, "n = {n}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_dense_hessian_too_large_to_hold_is_refused() {
    assert_fails(chained::with(2).hessian(&vec![0.0; 100_000]), &["100000 × 100000", "hessian_vector"]);
}

#[objective]
fn penalised_poisson<D: Real>(beta: &[D], x: &DMatrix<f64>, y: &[f64]) -> D {
    let mut total = D::from(0.0);
    for (row, y) in x.row_iter().zip(y) {
        let eta: D = row.iter().zip(beta).map(|(x, b)| x * b).sum();
        total -= y * eta - eta.exp();
    }
    total / y.len() as f64 + 0.5 * beta.iter().map(|b| b * b).sum::<D>()
}

#[test]
fn a_regression_whose_sum_is_cut_into_parts() -> hessia::Result<()> {
    let (m, n) = (5_000, 7);
    let x = DMatrix::from_fn(m, n, |i, j| ((i * (j + 1)) as f64).sin());
    let y = DVector::from_fn(m, |i, _| (i % 4) as f64);
    let objective = penalised_poisson::with(&x, y.as_slice());
    for phase in [0.0, 1.0] {
        let beta = DVector::from(wavy(n, phase)) / 4.0;
        let mean = (&x * &beta).map(f64::exp);
        let gradient = x.tr_mul(&(&mean - &y)) / m as f64 + &beta;
        let weighted = DMatrix::from_fn(m, n, |i, j| mean[i] * x[(i, j)]);
        let hessian = x.tr_mul(&weighted) / m as f64 + DMatrix::identity(n, n);
        assert!((objective.gradient(&beta)? - gradient).amax() < 1e-13);
        assert!((objective.hessian(&beta)? - hessian).amax() < 1e-13);
    }
    Ok(())
}

#[objective]
fn huber_by_branches<D: Real>(x: &[D]) -> D {
    x.iter().map(|&x| if x.abs() < 1.0 { 0.5 * x * x } else { x.abs() - 0.5 }).sum()
}

#[objective]
fn escaping<D: Real>(x: &[D]) -> D {
    x.iter().map(|&x| if x.re() > 0.0 { x * x } else { -x }).sum()
}

#[test]
fn a_tape_is_dropped_where_a_branch_goes_the_other_way() -> hessia::Result<()> {
    for n in [6, 30_000] {
        let (branching, escaping) = (huber_by_branches::with(), escaping::with());
        let mut x = wavy(n, 0.0);
        for (place, value) in [(0, 0.1), (n - 1, 5.0), (n - 1, 0.5), (n / 2, -3.0), (0, -0.2)] {
            x[place] = value;
            let clipped: Vec<f64> = x.iter().map(|x| x.clamp(-1.0, 1.0)).collect();
            assert_all_close(branching.gradient(&x)?.as_slice(), &clipped, 1e-15);
            let slopes: Vec<f64> = x.iter().map(|&x| if x > 0.0 { 2.0 * x } else { -1.0 }).collect();
            assert_all_close(escaping.gradient(&x)?.as_slice(), &slopes, 1e-15);
        }
    }
    Ok(())
}

#[objective]
fn geometric<D: Real>(x: &[D], ratio: f64) -> D {
    x.iter().fold(D::from(0.0), |state, x| (ratio * state + x).sin())
}

#[test]
fn a_long_recursion_needs_no_stack() -> hessia::Result<()> {
    let n = 200_000;
    let gradient = geometric::with(0.9999).gradient(&vec![0.0; n])?;
    assert_close(gradient[0], 0.9999f64.powi(n as i32 - 1), 1e-10);
    Ok(())
}

/// Broyden's tridiagonal function, and then `dense` rows that sum all squares.
#[residual]
fn tridiagonal<D: Real>(x: &[D], banded: usize, dense: usize) -> impl Iterator<Item = D> {
    let at = |i: usize| x.get(i).copied().unwrap_or(D::from(0.0));
    let band =
        (0..banded).map(move |i| (3.0 - 2.0 * x[i]) * x[i] - at(i.wrapping_sub(1)) - 2.0 * at(i + 1) + 1.0);
    band.chain((0..dense).map(|_| x.iter().map(|x| x * x).sum()))
}

#[test]
fn jacobians_banded_dense_and_flat() -> hessia::Result<()> {
    for (n, banded, dense) in [(1, 1, 0), (3, 3, 1), (200, 200, 0), (200, 200, 1), (200, 0, 2), (70, 5, 1)] {
        let x = wavy(n, 0.0);
        let expected = DMatrix::from_fn(banded + dense, n, |i, j| match j as isize - i as isize {
            _ if i >= banded => 2.0 * x[j],
            0 => 3.0 - 4.0 * x[j],
            -1 => -1.0,
            1 => -2.0,
            _ => 0.0,
        });
        let objective = tridiagonal::with(banded, dense);
        assert!((objective.jacobian(&x)? - &expected).amax() < 1e-14);
        let residuals = objective.residuals(&x)?;
        assert_close(objective.value(&x)?, 0.5 * residuals.norm_squared(), 1e-14);
        assert!((objective.gradient(&x)? - expected.tr_mul(&residuals)).amax() < 1e-10);
    }
    Ok(())
}
