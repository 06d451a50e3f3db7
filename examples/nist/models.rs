//! The models of NIST's Statistical Reference Datasets, as their files state them.

use std::error::Error;
use std::f64::consts::{PI, TAU};

use hessia::optimize::Optimum;
use hessia::prelude::*;

/// Each row holds the response, then the predictors.
#[residual]
pub fn misfit<D: Real>(b: &[D], name: &str, rows: &[Vec<f64>]) -> Vec<D> {
    rows.iter().filter_map(|row| Some(row[0] - predict(name, b, &row[1..])?)).collect()
}

/// Fits the model of the data set `name` by least squares.
pub fn fit(name: &str, rows: &[Vec<f64>], start: &[f64]) -> Result<Optimum<Vec<f64>>, Box<dyn Error>> {
    predict(name, &[1.0; 11], &[1.0; 6])
        .ok_or("this is not the name of one of NIST's regression data sets")?;
    Ok(misfit::with(name, rows).minimize(start)?)
}

fn polynomial<D: Real>(b: &[D], x: f64) -> D {
    b.iter().rev().fold(D::from(0.0), |sum, &b| sum * x + b)
}

/// The model of the data set `name` at the predictors `xs`, or `None` for an unknown name.
fn predict<D: Real>(name: &str, b: &[D], xs: &[f64]) -> Option<D> {
    let x = xs[0];
    let decay = |level: D, rate: D| level * (-rate * x).exp();
    let peak = |b: &[D]| b[0] * (-((x - b[1]) / b[2]).powi(2)).exp();
    let cycle = |period: D, b: &[D]| b[0] * (TAU * x / period).cos() + b[1] * (TAU * x / period).sin();
    let rational = |terms: usize| polynomial(&b[..terms], x) / (1.0 + x * polynomial(&b[terms..], x));
    Some(match name {
        "Bennett5" => b[0] * (b[1] + x).pow(-1.0 / b[2]),
        "BoxBOD" | "Misra1a" => b[0] * (1.0 - (-b[1] * x).exp()),
        "Chwirut1" | "Chwirut2" => (-b[0] * x).exp() / (b[1] + b[2] * x),
        "DanWood" => b[0] * (b[1] * x.ln()).exp(),
        "ENSO" => b[0] + cycle(D::from(12.0), &b[1..]) + cycle(b[3], &b[4..]) + cycle(b[6], &b[7..]),
        "Eckerle4" => b[0] / b[1] * (-0.5 * ((x - b[2]) / b[1]).powi(2)).exp(),
        "Gauss1" | "Gauss2" | "Gauss3" => decay(b[0], b[1]) + peak(&b[2..]) + peak(&b[5..]),
        "Hahn1" | "Thurber" => rational(4),
        "Kirby2" => rational(3),
        "Lanczos1" | "Lanczos2" | "Lanczos3" => decay(b[0], b[1]) + decay(b[2], b[3]) + decay(b[4], b[5]),
        "MGH09" => b[0] * (x * x + x * b[1]) / (x * x + x * b[2] + b[3]),
        "MGH10" => b[0] * (b[1] / (x + b[2])).exp(),
        "MGH17" => b[0] + decay(b[1], b[3]) + decay(b[2], b[4]),
        "Misra1b" => b[0] * (1.0 - (1.0 + b[1] * x / 2.0).powi(-2)),
        "Misra1c" => b[0] * (1.0 - 1.0 / (1.0 + 2.0 * b[1] * x).sqrt()),
        "Misra1d" => b[0] * b[1] * x / (1.0 + b[1] * x),
        "Nelson" => b[0] - b[1] * x * (-b[2] * xs[1]).exp(),
        "Rat42" => b[0] / (1.0 + (b[1] - b[2] * x).exp()),
        "Rat43" => b[0] / (1.0 + (b[1] - b[2] * x).exp()).pow(1.0 / b[3]),
        "Roszman1" => b[0] - b[1] * x - (b[2] / (x - b[3])).atan() / PI,
        "Longley" => b[1..].iter().zip(xs).fold(b[0], |sum, (&b, &x)| sum + b * x),
        "NoInt1" | "NoInt2" => b[0] * x,
        "Filip" | "Norris" | "Pontius" => polynomial(b, x),
        _ if name.starts_with("Wampler") => polynomial(b, x),
        _ => return None,
    })
}
