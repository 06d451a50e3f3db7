//! Objectives with their data bound: derivatives, optima, comparisons of solvers, and plots.

#[cfg(feature = "argmin")]
mod argmin;
mod comparison;
mod derivatives;
mod objective;
mod optimum;
mod plots;
mod search;
mod starts;

pub use comparison::{Comparison, Cost, Trial};
pub use objective::Objective;
pub use optimum::Optimum;
pub use plots::plot_convergence;
pub use starts::{Optima, Starts};

#[cfg(feature = "argmin")]
pub use self::argmin::{ArgminMatrix, ArgminProblem};
