//! What every macro on a function shares: the checks on its signature, and its companion struct.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, FnArg, Ident, ItemFn, Safety, Type, TypeParam, TypeParamBound, WherePredicate};

/// The `D` of `fn name<D: Real>(..)`, after checking that the library can call the function.
pub fn number_parameter(function: &ItemFn) -> syn::Result<Ident> {
    let signature = &function.sig;
    let name = &signature.ident;
    if let Some(keyword) = &signature.asyncness {
        return Err(Error::new_spanned(keyword, "remove `async`: load the data first, and pass it in"));
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        return Err(Error::new_spanned(
            keyword,
            "remove `unsafe`: use an `unsafe` block inside the function",
        ));
    }
    if let Some(FnArg::Receiver(receiver)) = signature.inputs.first() {
        return Err(Error::new_spanned(
            receiver,
            "a method cannot be differentiated: write a free function, and pass `self` as an argument",
        ));
    }
    let mut parameters = signature.generics.type_params();
    let Some(number) = parameters.next() else {
        return Err(Error::new_spanned(
            name,
            format!(
                "make the function generic over its numbers: write `fn {name}<D: Real>`, and `D` for `f64`"
            ),
        ));
    };
    let extra = parameters.map(|other| &other.ident);
    if let Some(extra) = extra.chain(signature.generics.const_params().map(|other| &other.ident)).next() {
        return Err(Error::new_spanned(
            extra,
            "the only generic parameter is the number type, `<D: Real>`: write a concrete type or a `&dyn` here",
        ));
    }
    if !is_real(number, function) {
        return Err(Error::new_spanned(number, format!("write `{}: Real`", number.ident)));
    }
    Ok(number.ident.clone())
}

fn is_real(number: &TypeParam, function: &ItemFn) -> bool {
    let predicates = function.sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let elsewhere = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(bounded) if is_named(&bounded.bounded_ty, &number.ident) => {
            Some(&bounded.bounds)
        }
        _ => None,
    });
    number.bounds.iter().chain(elsewhere.flatten()).any(|bound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().is_some_and(|last| last.ident == "Real"),
        _ => false,
    })
}

/// Whether `candidate` is the bare type `name`.
pub fn is_named(candidate: &Type, name: &Ident) -> bool {
    matches!(unwrapped(candidate), Type::Path(path) if path.qself.is_none() && path.path.is_ident(name))
}

/// A type without its parentheses, or the invisible ones that `macro_rules!` adds.
pub fn unwrapped(mut candidate: &Type) -> &Type {
    loop {
        candidate = match candidate {
            Type::Group(group) => &group.elem,
            Type::Paren(parenthesised) => &parenthesised.elem,
            _ => return candidate,
        };
    }
}

/// The struct that shares the function's name and carries its associated functions. It has braces, since a
/// unit struct would also claim the name as a value.
pub fn companion(function: &ItemFn) -> TokenStream {
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let summary = format!("What hessia derives from the function [`{name}()`].");
    quote! {
        #[doc = #summary]
        #[allow(non_camel_case_types, dead_code, rustdoc::private_intra_doc_links)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #visibility struct #name {}
    }
}
