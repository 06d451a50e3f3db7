use hessia::prelude::*;

#[derive(Parameters)]
struct NotGeneric { rate: f64 }

#[derive(Parameters)]
enum Choice<D> { One(D) }

#[derive(Parameters)]
struct Twice<D> { #[positive] #[unit] share: D }

#[derive(Parameters)]
struct Reversed<D> { #[between(1, -1)] rho: D }

#[derive(Parameters)]
struct OneLimit<D> { #[between(1)] rho: D }

#[derive(Parameters)]
struct Arguments<D> { #[positive(3)] rate: D }

#[derive(Parameters)]
struct Lonely<D> { #[simplex] share: D }

#[derive(Parameters)]
struct Sized<D> { #[ordered(y)] cuts: Vec<D> }

#[derive(Parameters)]
struct Constant<D> { level: D, #[positive] rate: f64 }

fn main() {}
