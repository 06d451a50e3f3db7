//! Optimisation and maximum likelihood on exact automatic derivatives.

// The macros name this crate as `::hessia`, and the ready-made families use them from inside it.
extern crate self as hessia;

pub mod data;
pub mod error;
mod linalg;
pub mod objective;
pub mod parameters;
pub mod plot;
pub mod real;
pub mod solve;

pub use error::{Error, Result};
pub use hessia_macros::{Parameters, Row, objective, residual};
pub use nalgebra;
