#![allow(unused_imports)]
use hessia::prelude::*;

#[objective]
fn not_generic(x: &[f64]) -> f64 { x[0] }

#[objective]
fn no_bound<D: Copy>(x: &[D]) -> D { x[0] }

#[objective]
fn two_types<D: Real, T>(x: &[D], data: T) -> D { x[0] }

#[objective]
async fn waits<D: Real>(x: &[D]) -> D { x[0] }

#[objective]
fn no_variables<D: Real>() -> D { D::from(0.0) }

#[objective]
fn data_first<D: Real>(data: &[f64], x: &[D]) -> D { x[0] }

#[objective]
fn two_variables<D: Real>(x: D, y: D) -> D { x * y }

#[objective]
fn changes_variables<D: Real>(x: &mut [D]) -> D { x[0] }

#[objective]
fn changes_data<D: Real>(x: &[D], calls: &mut usize) -> D { x[0] }

#[objective]
fn closure<D: Real>(x: &[D], weight: impl Fn() -> f64) -> D { x[0] }

#[objective]
fn column<D: Real>(#[data] y: D, mean: D) -> D { y - mean }

#[objective]
fn constrained_data<D: Real>(x: D, #[positive] scale: f64) -> D { x }

#[objective]
fn many<D: Real>(x: &[D]) -> Vec<D> { x.to_vec() }

#[residual]
fn plain<D: Real>(x: &[D]) -> Vec<f64> { Vec::new() }

#[objective(fast)]
fn options<D: Real>(x: D) -> D { x }

#[objective]
struct NotAFunction;

fn main() {}
