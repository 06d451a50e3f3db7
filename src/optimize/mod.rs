//! Objectives with their data bound: derivatives, optima, comparisons of solvers, and plots.

mod derivatives;
mod objective;
mod optimum;
mod search;

pub use objective::Objective;
pub use optimum::Optimum;
