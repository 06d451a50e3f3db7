//! Optimisation and maximum likelihood on exact automatic derivatives.

// The macros name this crate as `::hessia`, and the ready-made families use them from inside it.
extern crate self as hessia;

pub mod data;
pub mod distributed;
pub mod error;
pub mod families;
mod fit;
mod graph;
mod inference;
#[doc(hidden)]
pub mod likelihood;
mod linalg;
pub mod objective;
pub mod optimize;
pub mod parameters;
pub mod plot;
pub mod prelude;
pub mod real;
pub mod solve;
#[doc(hidden)]
pub mod tape;

mod text;

pub use data::Table;
pub use error::{Error, Result};
pub use fit::{Comparison, Contributions, Fit, GroupEffect, Model, Sample, Start};
pub use inference::{Bootstrap, Covariance, Estimate, Hypothesis, Interval, LikelihoodProfile, Limit, Quantity, Setting, Status, Test, TestKind};
pub use likelihood::{Level, Rows};
pub use hessia_macros::{Parameters, Row, derived, likelihood, objective, residual};
pub use nalgebra;
