//! The [`Model`] builder and the [`Fit`]: starting values, the ascent, and everything that a fit reports.

mod absorption;
mod ascent;
mod checkpoint;
mod comparison;
mod conclusion;
mod files;
mod model;
mod plots;
mod procedure;
mod questions;
mod random;
mod result;
mod saving;
mod search;
mod start;
mod summary;
mod warm_up;

pub use comparison::ModelComparison;
pub use model::Model;
pub use questions::Contributions;
pub use random::GroupEffect;
pub use result::Fit;
pub use start::{Sample, Start};
