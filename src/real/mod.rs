//! [`Real`], the number type that objectives and likelihoods are generic over.
//!
//! Every function of a `Real` is a primitive of one table, which gives its value and its partial
//! derivatives. Dual numbers, recorded graphs and vector kernels all read that table.

#[cfg(test)]
mod accuracy;
mod algebra;
mod bounds;
pub mod density;
mod expand;
mod forward;
mod functions;
mod incomplete;
mod integral;
mod jet;
mod kernels;
pub mod matrix;
mod normal;
mod number;
mod operators;
mod partials;
mod primitive;
mod root;
mod slope;
mod tangent;
mod value;

#[doc(hidden)]
pub use algebra::{Algebra, Comparison, Number};
#[doc(hidden)]
pub use forward::{Dual, HyperDual};
pub use functions::{Pow, Real, erf, erfc, ln_gamma, ln_sum_exp};
#[doc(hidden)]
pub use incomplete::Tail;
pub use integral::integral;
#[doc(hidden)]
pub use jet::Jet;
pub use num_dual::{DualNum, DualStruct};
#[doc(hidden)]
pub(crate) use partials::Partials;
pub use primitive::Primitive;
pub use root::root;

/// What a function that is generic over [`Real`] needs in scope.
pub mod prelude {
    pub use super::{
        DualNum, DualStruct, Pow, Real, density, erf, erfc, integral, ln_gamma, ln_sum_exp, matrix, root,
    };
}
