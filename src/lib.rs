//! Optimisation and maximum likelihood on exact automatic derivatives.

// The macros name this crate as `::hessia`, and the ready-made families use them from inside it.
extern crate self as hessia;

pub mod data;
pub mod error;
mod graph;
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

pub use error::{Error, Result};
pub use hessia_macros::{Parameters, Row, objective, residual};
pub use nalgebra;
