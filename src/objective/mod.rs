//! The objective module.

mod problem;
pub use problem::*;
