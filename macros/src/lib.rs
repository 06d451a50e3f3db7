//! The attribute and derive macros of hessia. They parse, check and emit trait impls; use them through
//! the `hessia` crate.

mod argument;
mod constraint;
mod function;
mod likelihood;
mod objective;
mod parameters;
mod row;

use likelihood::Purpose;
use proc_macro::TokenStream;

/// Turns `fn name<D: Real>(variables, others..) -> D` into an objective: `name::with(others..)` binds the
/// other arguments and offers derivatives, `minimize` and `maximize`.
#[proc_macro_attribute]
pub fn objective(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(objective::expand_objective(options.into(), item.into()))
}

/// Turns the log-likelihood of one row, `fn name<D: Real>(#[data] y: D, parameters..) -> D`, into a model:
/// `name::model()` takes formulas and is fitted to a table.
///
/// The options `start = function` and `relabel = function` supply starting values and a canonical labelling.
#[proc_macro_attribute]
pub fn likelihood(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(likelihood::expand(Purpose::Likelihood, options.into(), item.into()))
}

/// Turns a function of a likelihood's parameters, matched by name, into `name::quantity()`, which a fit can
/// estimate, predict, profile and test.
#[proc_macro_attribute]
pub fn derived(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(likelihood::expand(Purpose::Derived, options.into(), item.into()))
}

/// Turns residuals into a least-squares problem. With `#[data]` arguments the function gives the residual of
/// one row of a table, and `name::model()` fits it. Without, it takes the variables first and returns all
/// residuals, and `name::with(others..)` minimises their squares.
#[proc_macro_attribute]
pub fn residual(options: TokenStream, item: TokenStream) -> TokenStream {
    let (options, item) = (options.into(), item.into());
    finish(match likelihood::takes_data(&item) {
        true => likelihood::expand(Purpose::Residual, options, item),
        false => objective::expand_residual(options, item),
    })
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
