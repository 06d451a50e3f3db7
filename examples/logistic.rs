//! Logistic regression: the automatic derivatives are Xᵀ(y − θ) and −XᵀDX with D = diag(θ(1 − θ)), so Newton's
//! method is iteratively reweighted least squares. Gradient ascent needs far more passes, and from a poor start
//! pure Newton fails where the default solver does not.

use hessia::nalgebra::{DMatrix, DVector};
use hessia::optimize::Comparison;
use hessia::prelude::*;
use hessia::solve::History;

const ZERO: [f64; 2] = [0.0, 0.0];
const POOR_START: [f64; 2] = [3.0, 3.0];

#[objective]
fn log_likelihood<D: Real>(beta: &[D], x: &DMatrix<f64>, y: &DVector<f64>) -> D {
    let row = |i: usize| {
        let eta: D = x.row(i).iter().zip(beta).map(|(x, b)| x * b).sum();
        y[i] * eta - eta.softplus()
    };
    (0..y.len()).map(row).sum()
}

/// An intercept and a dose, and whether each subject responded.
fn data() -> (DMatrix<f64>, DVector<f64>) {
    let y = DVector::from(vec![0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
    (DMatrix::from_fn(y.len(), 2, |i, j| if j == 0 { 1.0 } else { 0.5 * i as f64 }), y)
}

/// Xᵀ(y − θ) and XᵀDX.
fn by_hand(beta: &DVector<f64>, x: &DMatrix<f64>, y: &DVector<f64>) -> (DVector<f64>, DMatrix<f64>) {
    let theta = (x * beta).map(|eta| 1.0 / (1.0 + (-eta).exp()));
    let d = DMatrix::from_diagonal(&theta.map(|theta| theta * (1.0 - theta)));
    (x.tr_mul(&(y - theta)), x.tr_mul(&(d * x)))
}

/// Each of Newton's iterates beside that of reweighted least squares, β = (XᵀDX)⁻¹XᵀDz with the working response
/// z = Xβ + D⁻¹(y − θ).
fn iterates(x: &DMatrix<f64>, y: &DVector<f64>) -> hessia::Result<Vec<[DVector<f64>; 2]>> {
    let history = History::new();
    log_likelihood::with(x, y).maximize_with(&ZERO, Solver::newton_raphson().observe(history.clone()))?;
    let reweighted = std::iter::successors(Some(DVector::zeros(2)), |beta| {
        let (score, information) = by_hand(beta, x, y);
        let weighted_response = &information * beta + score;
        Some(information.cholesky()?.solve(&weighted_response))
    });
    Ok(history
        .iterations()
        .into_iter()
        .zip(reweighted)
        .map(|(step, beta)| [step.point.into(), beta])
        .collect())
}

fn compare(x: &DMatrix<f64>, y: &DVector<f64>) -> hessia::Result<Comparison> {
    let objective = log_likelihood::with(x, y);
    let mut comparison = Comparison::new([
        ("gradient ascent", Solver::gradient_descent(StepRule::Fixed(0.1))),
        ("pure Newton", Solver::newton_raphson()),
        ("default", Solver::default()),
    ]);
    comparison.maximize("from 0", &objective, &ZERO)?.maximize("from (3, 3)", &objective, &POOR_START)?;
    Ok(comparison)
}

fn main() -> hessia::Result<()> {
    let (x, y) = data();
    println!("{:>30} {:>30}", "Newton", "reweighted least squares");
    for [newton, reweighted] in iterates(&x, &y)? {
        println!("{:15.10}{:15.10} {:15.10}{:15.10}", newton[0], newton[1], reweighted[0], reweighted[1]);
    }
    println!("\n{}", compare(&x, &y)?);
    Ok(())
}

#[test]
fn derivatives_are_the_textbook_ones() -> hessia::Result<()> {
    let (x, y) = data();
    let (objective, beta) = (log_likelihood::with(&x, &y), DVector::from(vec![-1.0, 0.7]));
    let (score, information) = by_hand(&beta, &x, &y);
    assert!((objective.gradient(&beta)? - score).amax() < 1e-13);
    assert!((objective.hessian(&beta)? + information).amax() < 1e-13);
    Ok(())
}

#[test]
fn newton_is_reweighted_least_squares() -> hessia::Result<()> {
    let (x, y) = data();
    let iterates = iterates(&x, &y)?;
    assert!(iterates.len() > 4);
    assert!(iterates.iter().all(|[newton, reweighted]| (newton - reweighted).amax() < 1e-12));
    Ok(())
}

#[test]
fn ascent_is_slow_and_pure_newton_is_fragile() -> hessia::Result<()> {
    let (x, y) = data();
    let comparison = compare(&x, &y)?;
    let [ascent, newton, _, _, poor_newton, poor_default] = comparison.trials() else {
        panic!("{comparison}")
    };
    assert!(ascent.outcome.is_ok() && ascent.counts.evaluations() > 20 * newton.counts.evaluations());
    assert!(poor_newton.outcome.is_err() && poor_default.outcome.is_ok());
    assert!([ascent, poor_default].iter().all(|trial| (trial.value - newton.value).abs() < 1e-10));
    Ok(())
}
