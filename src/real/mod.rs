//! [`Real`], the number type that objectives and likelihoods are generic over.
//!
//! Every function of a `Real` is a primitive of one table, which gives its value and its partial
//! derivatives. Dual numbers, recorded graphs and vector kernels all read that table.

mod algebra;
mod bounds;
mod expand;
mod forward;
mod functions;
mod jet;
mod kernels;
mod normal;
mod number;
mod operators;
mod partials;
mod primitive;
pub(crate) mod simd;
mod slope;
mod value;

#[doc(hidden)]
pub use algebra::{Algebra, Comparison, Number};
#[doc(hidden)]
pub use forward::{Dual, HyperDual};
pub use functions::{Pow, Real, erf, erfc, ln_gamma, ln_sum_exp};
#[doc(hidden)]
pub use jet::Jet;
pub use num_dual::{DualNum, DualStruct};
#[doc(hidden)]
pub use primitive::Primitive;

/// What a function that is generic over [`Real`] needs in scope.
pub mod prelude {
    pub use super::{DualNum, DualStruct, Pow, Real, erf, erfc, ln_gamma, ln_sum_exp};
}
