//! Linear least squares: the automatic derivatives are Xᵀ(Xβ − y) and XᵀX, and since the objective is quadratic,
//! Newton-Raphson arrives in one step.

use hessia::nalgebra::{DMatrix, DVector};
use hessia::prelude::*;

#[objective]
fn half_squared_error<D: Real>(beta: &[D], x: &DMatrix<f64>, y: &DVector<f64>) -> D {
    let error = |i: usize| x.row(i).iter().zip(beta).map(|(x, b)| x * b).sum::<D>() - y[i];
    0.5 * (0..y.len()).map(|i| error(i).powi(2)).sum::<D>()
}

/// The columns 1, t and t², and a response.
fn data() -> (DMatrix<f64>, DVector<f64>) {
    let y = DVector::from(vec![1.1, 2.9, 7.2, 12.8, 21.3, 30.7]);
    (DMatrix::from_fn(y.len(), 3, |t, power| (t as f64).powi(power as i32)), y)
}

fn main() -> hessia::Result<()> {
    let (x, y) = data();
    let objective = half_squared_error::with(&x, &y);
    let beta = DVector::from(vec![1.0, -2.0, 3.0]);
    println!("gradient {:.1}Xᵀ(Xβ − y) {:.1}", objective.gradient(&beta)?, x.tr_mul(&(&x * &beta - &y)));
    println!("Hessian {}XᵀX {}", objective.hessian(&beta)?, x.tr_mul(&x));
    println!("{}", objective.minimize_with(&beta, Solver::newton_raphson())?);
    Ok(())
}

#[test]
fn derivatives_are_the_textbook_ones_and_newton_takes_one_step() -> hessia::Result<()> {
    let (x, y) = data();
    let objective = half_squared_error::with(&x, &y);
    let beta = DVector::from(vec![1.0, -2.0, 3.0]);
    assert!((objective.gradient(&beta)? - x.tr_mul(&(&x * &beta - &y))).amax() < 1e-12);
    assert_eq!(objective.hessian(&beta)?, x.tr_mul(&x));

    let best = objective.minimize_with(&beta, Solver::newton_raphson())?;
    let normal_equations = x.tr_mul(&x).cholesky().unwrap().solve(&x.tr_mul(&y));
    assert!((best.coordinates() - normal_equations).amax() < 1e-11);
    assert_eq!(best.counts.iterations, 1);
    Ok(())
}
