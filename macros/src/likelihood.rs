//! `#[likelihood]`, `#[derived]`, and `#[residual]` over a table: functions whose arguments are columns and
//! parameters.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, ItemFn, ReturnType, Type};

use crate::argument::{Argument, Role, Value};
use crate::function::{companion, is_named, number_parameter, unwrapped};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Likelihood,
    Residual,
    Derived,
}

/// Whether `item` is a function with a `#[data]` argument.
pub fn takes_data(item: &TokenStream) -> bool {
    let is_data = |input: &FnArg| matches!(input, FnArg::Typed(input) if input.attrs.iter().any(|own| own.path().is_ident("data")));
    syn::parse2::<ItemFn>(item.clone()).is_ok_and(|function| function.sig.inputs.iter().any(is_data))
}

pub fn expand(purpose: Purpose, options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let number = number_parameter(&function)?;
    let hooks = hooks(purpose, options)?;
    let inputs = function.sig.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(input) => Some(Argument::parse(input, &number)),
        FnArg::Receiver(_) => None,
    });
    let arguments = inputs.collect::<syn::Result<Vec<_>>>()?;
    check_arguments(purpose, &function, &arguments)?;
    let returns_terms = returns_terms(purpose, &function, &number, &arguments)?;

    let (name, visibility) = (&function.sig.ident, &function.vis);
    let label = name.to_string();
    let [inputs, sink] = ["inputs", "sink"].map(|local| Ident::new(local, Span::mixed_site()));
    let descriptions = arguments.iter().map(Argument::description);
    let supplied = arguments.iter().enumerate().map(|(index, argument)| argument.supply(index, &inputs));
    let call = quote!(#name::<#number>(#(#supplied),*));
    let terms = if returns_terms { call } else { quote!([#call]) };
    let body = quote_spanned!(function.sig.output.span()=> #sink.extend(#terms););
    let erased = quote!(::hessia::likelihood::Function::of::<Self>());
    let entry = match purpose {
        Purpose::Likelihood => quote! {
            /// A model of this likelihood, in which every parameter is a constant until it gets a formula.
            #[inline] #visibility fn model() -> ::hessia::Model { ::hessia::Model::of_likelihood(#erased) #hooks }
        },
        Purpose::Residual => quote! {
            /// A least-squares model of these residuals.
            #[inline] #visibility fn model() -> ::hessia::Model { ::hessia::Model::of_residual(#erased) #hooks }
        },
        Purpose::Derived => quote! {
            /// This function of a fit's parameters, to estimate, predict, profile or test.
            #[inline] #visibility fn quantity() -> ::hessia::Quantity { ::hessia::Quantity::of_function(#erased) }
        },
    };
    let companion = companion(&function);
    Ok(quote! {
        #[allow(clippy::too_many_arguments)]
        #function
        #companion
        impl ::hessia::likelihood::Terms for #name {
            const SIGNATURE: ::hessia::likelihood::Signature = ::hessia::likelihood::Signature {
                name: #label,
                arguments: &[#(#descriptions),*],
                returns_terms: #returns_terms,
            };

            #[inline(always)]
            fn terms<#number: ::hessia::real::Real>(
                #inputs: &::hessia::likelihood::Inputs<'_, #number>,
                #sink: &mut ::hessia::likelihood::Sink<#number>,
            ) {
                #body
            }
        }
        #[allow(dead_code)]
        impl #name { #entry }
    })
}

/// The calls on the model that `start = f` and `relabel = g` stand for.
fn hooks(purpose: Purpose, options: TokenStream) -> syn::Result<TokenStream> {
    let mut calls = TokenStream::new();
    let parser = syn::meta::parser(|option| {
        let method = match option.path.get_ident().map(Ident::to_string).as_deref() {
            _ if purpose == Purpose::Derived => return Err(option.error("`#[derived]` takes no options")),
            Some("start") => quote!(starts_from),
            Some("relabel") => quote!(relabelled_by),
            _ => return Err(option.error("the options are `start = function` and `relabel = function`")),
        };
        let function: syn::Expr = option.value()?.parse()?;
        calls.extend(quote!(.#method(#function)));
        Ok(())
    });
    parser.parse2(options)?;
    Ok(calls)
}

fn check_arguments(purpose: Purpose, function: &ItemFn, arguments: &[Argument]) -> syn::Result<()> {
    let is_data = |argument: &Argument| matches!(argument.role, Role::Data(_));
    if arguments.iter().all(is_data) {
        return Err(Error::new_spanned(
            &function.sig.ident,
            "add a parameter: an argument without `#[data]`",
        ));
    }
    if purpose == Purpose::Likelihood && !arguments.iter().any(is_data) {
        let advice = "no argument is a column of the table: write `#[data]` before the response, and before any other column";
        return Err(Error::new_spanned(&arguments[0].name, advice));
    }
    for argument in arguments {
        let Role::Parameter { constraint, sized_by, .. } = &argument.role else { continue };
        let is_factor = |name: &Ident| {
            arguments.iter().any(|other| other.name == *name && matches!(other.value, Value::Level))
        };
        match (constraint, sized_by) {
            (Some(constraint), _) if purpose == Purpose::Derived => {
                return Err(Error::new(
                    constraint.span,
                    "remove this: a parameter keeps the constraint of its likelihood",
                ));
            }
            (_, Some(factor)) if !is_factor(factor) => {
                return Err(Error::new_spanned(
                    factor,
                    format!("add the argument `#[data] {factor}: Level`, whose levels set the length"),
                ));
            }
            (_, None) if matches!(argument.value, Value::Slice) && purpose != Purpose::Derived => {
                let advice = "say which factor sets the length, with `#[per_level(y)]`, `#[ordered(y)]` or `#[simplex(y)]`; \
                              or write an array; or for the rows of a group write `Rows`";
                return Err(Error::new_spanned(&argument.declared, advice));
            }
            _ => {}
        }
    }
    Ok(())
}

fn returns_terms(
    purpose: Purpose,
    function: &ItemFn,
    number: &Ident,
    arguments: &[Argument],
) -> syn::Result<bool> {
    let ReturnType::Type(_, returned) = &function.sig.output else {
        return Err(Error::new_spanned(
            &function.sig.ident,
            format!("return the row's value: write `-> {number}`"),
        ));
    };
    let is_plain = matches!(unwrapped(returned), Type::Path(path) if path.path.is_ident("f64"));
    match is_named(returned, number) {
        true => Ok(false),
        false
            if !is_plain
                && purpose != Purpose::Residual
                && arguments.iter().any(|argument| argument.per_row) =>
        {
            Ok(true)
        }
        false => Err(Error::new_spanned(
            returned,
            format!(
                "write `-> {number}`; only a likelihood of `Rows` may return a term per row, as `Vec<{number}>`"
            ),
        )),
    }
}
