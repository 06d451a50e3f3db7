//! The attribute and derive macros of hessia. They parse, check and emit trait impls; use them through
//! the `hessia` crate.

mod constraint;
mod function;
mod objective;
mod parameters;
mod row;

use proc_macro::TokenStream;

/// Turns `fn name<D: Real>(variables, others..) -> D` into an objective: `name::with(others..)` binds the
/// other arguments and offers derivatives, `minimize` and `maximize`.
#[proc_macro_attribute]
pub fn objective(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(objective::expand_objective(options.into(), item.into()))
}

/// Turns a function that returns residuals into a least-squares problem.
#[proc_macro_attribute]
pub fn residual(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(objective::expand_residual(options.into(), item.into()))
}

/// Lets a struct that is generic over its number type hold the variables of an objective.
#[proc_macro_derive(
    Parameters,
    attributes(positive, unit, between, at_least, at_most, ordered, simplex, covariance, correlation)
)]
pub fn derive_parameters(item: TokenStream) -> TokenStream {
    finish(parameters::expand(item.into()))
}

/// Lets a slice of a struct become a table, with one column per field.
#[proc_macro_derive(Row, attributes(row))]
pub fn derive_row(item: TokenStream) -> TokenStream {
    finish(row::expand(item.into()))
}

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
