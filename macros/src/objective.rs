//! `#[objective]`, and `#[residual]` on a function whose first argument holds the variables.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, FnArg, Ident, ItemFn, Lifetime, Lit, Pat, PatType, ReturnType, Type, parse_quote};

use crate::constraint::take_constraint;
use crate::function::{companion, is_named, number_parameter, unwrapped};
use crate::parameters::{constraint_on, mentions, on_floats};

#[derive(Clone, Copy, PartialEq)]
enum Output {
    Scalar,
    Residuals,
}

pub fn expand_objective(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    expand(options, item, Output::Scalar)
}

pub fn expand_residual(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    expand(options, item, Output::Residuals)
}

fn expand(options: TokenStream, item: TokenStream, output: Output) -> syn::Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "this attribute takes no options: remove them"));
    }
    let mut function: ItemFn = syn::parse2(item).map_err(|error| {
        Error::new(error.span(), "this attribute goes on a function, `fn name<D: Real>(..)`")
    })?;
    let number = number_parameter(&function)?;
    let name = function.sig.ident.clone();
    let mut inputs = function.sig.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(argument) => Some(argument),
        FnArg::Receiver(_) => None,
    });
    let Some(first) = inputs.next() else {
        return Err(Error::new_spanned(
            &name,
            format!("add a first argument for the variables, such as `x: &[{number}]`"),
        ));
    };
    let Variables { label, point, constraint, passed } = variables(first, &number)?;
    let indexed = simple_name(first).cloned();
    let others = inputs.enumerate().map(|(position, argument)| other_argument(argument, position, &number));
    let others = others.collect::<syn::Result<Vec<_>>>()?;
    let names: Vec<_> = others.iter().map(|other| &other.name).collect();
    let types: Vec<_> = others.iter().map(|other| &other.stored).collect();
    let others_passed = others.iter().map(|other| &other.passed);

    let least_len = indexed.map_or(0, |variables| least_len(&function, &variables));
    let call = quote!(#name::<__D>(#passed, #(#others_passed),*));
    let (marker, returned, body) = result(&function, &number, output, call)?;
    let (companion, visibility) = (companion(&function), &function.vis);
    let summary = format!("Binds the arguments of [`{name}()`] after the first, which holds the variables.");
    Ok(quote! {
        #function
        #companion

        impl #name {
            #[doc = #summary]
            #[allow(dead_code, clippy::too_many_arguments, rustdoc::private_intra_doc_links)]
            #visibility fn with<'a>(#(#names: #types),*) -> ::hessia::optimize::Objective<'a, Self> {
                ::hessia::optimize::Objective::bind((#(#names,)*))
            }
        }

        impl ::hessia::objective::Function for #name {
            type Point = #point;
            type Output = ::hessia::objective::#marker;
            type Arguments<'a> = (#(#types,)*);
            const VARIABLES: &'static str = #label;
            const CONSTRAINT: ::hessia::parameters::Constraint = #constraint;
            const LEAST_LEN: usize = #least_len;

            #[inline]
            fn call<__D: ::hessia::real::Real>(
                __arguments: &Self::Arguments<'_>,
                __shape: &Self::Point,
                __numbers: &[__D],
            ) -> #returned {
                #body
            }
        }
    })
}

/// The first argument.
struct Variables {
    label: String,
    /// Its type on `f64`, owned.
    point: Type,
    constraint: TokenStream,
    /// The expression that gives it to the function.
    passed: TokenStream,
}

fn variables(argument: &mut PatType, number: &Ident) -> syn::Result<Variables> {
    refuse_data(argument)?;
    if !mentions(&argument.ty, number) {
        let advice = format!(
            "the first argument holds the variables: write `&[{number}]`, `{number}`, or a reference to a \
             `Parameters` struct of `{number}`"
        );
        return Err(Error::new_spanned(&argument.ty, advice));
    }
    let (borrow, holder) = match unwrapped(&argument.ty) {
        Type::Reference(reference) => match reference.mutability {
            Some(keyword) => {
                return Err(Error::new_spanned(keyword, "remove `mut`: the solver moves the variables"));
            }
            None => (quote!(&), unwrapped(&reference.elem)),
        },
        holder => (quote!(), holder),
    };
    let rebuilt = quote!(#borrow ::hessia::parameters::Parameters::rebuild(__shape, &mut { __numbers }));
    let (owned, passed) = match holder {
        Type::Slice(slice) => {
            let item = &slice.elem;
            (
                parse_quote!(::std::vec::Vec<#item>),
                if is_named(item, number) { quote!(__numbers) } else { rebuilt },
            )
        }
        _ => (holder.clone(), rebuilt),
    };
    Ok(Variables {
        label: simple_name(argument).map_or("x".to_owned(), |name| name.unraw().to_string()),
        point: on_floats(&owned, number),
        constraint: constraint_on(&mut argument.attrs, &owned, number)?,
        passed,
    })
}

/// An argument that `with` binds.
struct Other {
    name: Ident,
    stored: Type,
    passed: TokenStream,
}

fn other_argument(argument: &mut PatType, position: usize, number: &Ident) -> syn::Result<Other> {
    refuse_data(argument)?;
    if let Some(constraint) = take_constraint(&mut argument.attrs)? {
        let advice =
            "only the first argument holds variables: gather them in a struct with `#[derive(Parameters)]`";
        return Err(Error::new(constraint.span, advice));
    }
    let name = simple_name(argument).cloned().unwrap_or_else(|| format_ident!("argument_{}", position + 2));
    let (declared, position) = (&*argument.ty, syn::Index::from(position));
    match unwrapped(declared) {
        _ if mentions(declared, number) => {
            let advice = format!(
                "only the first argument holds variables: write `f64` for `{number}` if this is data, or gather the \
                 variables in a slice or in a struct with `#[derive(Parameters)]`"
            );
            Err(Error::new_spanned(declared, advice))
        }
        Type::Reference(syn::TypeReference { mutability: Some(keyword), .. }) => Err(Error::new_spanned(
            keyword,
            "remove `mut`: the function is called many times, and must change nothing",
        )),
        _ => {
            let mut stored = declared.clone();
            let mut lifetimes = OneLifetime(Ok(()));
            lifetimes.visit_type_mut(&mut stored);
            lifetimes.0?;
            let field = quote!(__arguments.#position);
            let passed = quote_spanned!(declared.span()=> ::core::clone::Clone::clone(&#field));
            Ok(Other { name, stored, passed })
        }
    }
}

fn refuse_data(argument: &PatType) -> syn::Result<()> {
    match argument.attrs.iter().find(|attribute| attribute.path().is_ident("data")) {
        Some(attribute) => Err(Error::new_spanned(
            attribute,
            "`#[data]` binds a column in a `#[likelihood]`; here, remove it and pass the data to `with`",
        )),
        None => Ok(()),
    }
}

fn simple_name(argument: &PatType) -> Option<&Ident> {
    if let Pat::Ident(pattern) = &*argument.pat { Some(&pattern.ident) } else { None }
}

/// The marker type, the return type and the body of `call`.
fn result(
    function: &ItemFn,
    number: &Ident,
    output: Output,
    call: TokenStream,
) -> syn::Result<(TokenStream, TokenStream, TokenStream)> {
    let many = |body| Ok((quote!(Residuals), quote!(::std::vec::Vec<__D>), body));
    match (&function.sig.output, output) {
        (ReturnType::Type(_, returned), Output::Scalar) if is_named(returned, number) => {
            Ok((quote!(Scalar), quote!(__D), call))
        }
        (ReturnType::Type(_, returned), Output::Residuals) if is_named(returned, number) => {
            many(quote!(::std::vec![#call]))
        }
        (ReturnType::Type(_, returned), Output::Residuals) if mentions(returned, number) => {
            // By method, so that a nalgebra vector, which lends its entries, serves as well as a `Vec`.
            let items = quote!(#call.into_iter());
            many(quote!(#items.map(|item| *::core::borrow::Borrow::<__D>::borrow(&item)).collect()))
        }
        (returned, _) => {
            let place = match returned {
                ReturnType::Type(_, returned) => returned.to_token_stream(),
                ReturnType::Default => function.sig.ident.to_token_stream(),
            };
            let advice = match output {
                Output::Scalar => {
                    format!("an objective returns one number: write `-> {number}`, or use `#[residual]`")
                }
                Output::Residuals => {
                    format!("return the residuals: write `-> Vec<{number}>` or `-> [{number}; N]`")
                }
            };
            Err(Error::new_spanned(place, advice))
        }
    }
}

/// Gives every borrow in a type the lifetime `'a` of the bound objective.
struct OneLifetime(syn::Result<()>);

impl VisitMut for OneLifetime {
    fn visit_type_mut(&mut self, candidate: &mut Type) {
        match candidate {
            Type::ImplTrait(_) => {
                self.0 = Err(Error::new_spanned(
                    candidate,
                    "write a concrete type or a `&dyn` in place of `impl`",
                ));
                return;
            }
            // Lifetimes in the signature of a function belong to that function.
            Type::FnPtr(_) => return,
            Type::Reference(reference) => {
                reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", Span::call_site()));
            }
            _ => {}
        }
        syn::visit_mut::visit_type_mut(self, candidate);
    }

    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident != "static" {
            *lifetime = Lifetime::new("'a", Span::call_site());
        }
    }
}

/// The length that literal indices such as `x[3]` call for, counting only those that every call reaches.
fn least_len(function: &ItemFn, variables: &Ident) -> usize {
    struct Indices<'a> {
        variables: &'a Ident,
        len: usize,
        /// False once the name may mean something else, or the function may have returned.
        certain: bool,
        conditional: bool,
    }
    impl Visit<'_> for Indices<'_> {
        fn visit_expr(&mut self, expression: &Expr) {
            let outer = self.conditional;
            match expression {
                Expr::Index(syn::ExprIndex { expr, index, .. }) if self.certain && !outer => {
                    if let (Expr::Path(path), Expr::Lit(syn::ExprLit { lit: Lit::Int(index), .. })) =
                        (&**expr, &**index)
                        && path.path.is_ident(self.variables)
                    {
                        self.len = self
                            .len
                            .max(index.base10_parse().map_or(0, |index: usize| index.saturating_add(1)));
                    }
                }
                Expr::Return(_) | Expr::Try(_) | Expr::Assign(_) | Expr::Break(_) => self.certain = false,
                Expr::Binary(binary) => {
                    self.conditional |= matches!(binary.op, syn::BinOp::And(_) | syn::BinOp::Or(_))
                }
                Expr::If(_)
                | Expr::Match(_)
                | Expr::Closure(_)
                | Expr::ForLoop(_)
                | Expr::While(_)
                | Expr::Loop(_) => {
                    self.conditional = true;
                }
                _ => {}
            }
            syn::visit::visit_expr(self, expression);
            self.conditional = outer;
        }

        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.certain &= pattern.ident != *self.variables;
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.certain &= call.path.is_ident("vec");
        }

        fn visit_attribute(&mut self, _: &syn::Attribute) {
            self.certain = false;
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut indices = Indices { variables, len: 0, certain: true, conditional: false };
    indices.visit_block(&function.block);
    indices.len
}
