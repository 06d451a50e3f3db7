//! What a solver may ask of a function, and how a user's function answers with automatic derivatives.

mod automatic;
mod callable;
mod evaluator;
mod function;

mod problem;
pub use problem::*;

pub(crate) use automatic::Automatic;
pub(crate) use callable::{Callable, Linked, Summed};
pub(crate) use evaluator::{Evaluator, summary};
pub(crate) use function::Bound;
#[doc(hidden)]
pub use function::Output;
pub use function::{Function, Residuals, Scalar};
