//! A row function and design matrices make an objective.
//!
//! A *predictor* is one linear combination of columns: a scalar parameter has one, a vector several. A
//! *unit* is what the function sees in one call: a row, a group of rows, or the whole series. Derivatives
//! are taken in a unit's few predictors, and assembled into Xᵀg and XᵀWX block by block.

mod assemble;
mod basis;
mod coefficients;
mod conditioning;
mod direct;
mod engine;
mod estimability;
mod evaluator;
mod frame;
mod function;
mod inputs;
mod kernels;
mod layout;
mod mixed;
mod names;
mod pass;
mod plan;
mod predictor;
mod problem;
mod projection;
mod quadrature;
mod reduce;
mod residuals;
mod scores;
mod selection;
mod shard;
mod shifted;
mod signature;
mod specification;
mod survey;
mod sweep;
mod units;
mod whole;

pub(crate) use coefficients::{CoefficientMap, Role};
pub(crate) use engine::Engine;
#[doc(hidden)]
pub use function::{Function, Sink, Terms};
#[doc(hidden)]
pub use inputs::Inputs;
pub use inputs::{Level, Rows};
pub(crate) use layout::{Absorption, Layout, Place};
pub(crate) use problem::{Addend, LikelihoodProblem};
pub(crate) use projection::{Origin, Projection};
pub(crate) use reduce::{Sums, Wanted};
pub(crate) use residuals::ResidualProblem;

pub(crate) use selection::Selection;
pub(crate) use shard::{Corpus, Shard};
#[doc(hidden)]
pub use signature::{Argument, Content, Domain, Length, Shape, Signature};
pub(crate) use specification::{Resolved, Specification, Weights};
pub(crate) use survey::{Extent, Survey, Tally};
pub(crate) use units::Units;
