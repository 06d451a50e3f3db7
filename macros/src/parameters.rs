//! `#[derive(Parameters)]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Data, DeriveInput, Error, GenericParam, Ident, Member, Type, parse_quote};

use crate::constraint::take_constraint;
use crate::function::is_named;

/// What one field adds to each method.
struct FieldCode {
    flatten: TokenStream,
    describe: TokenStream,
    rebuild: TokenStream,
    blank: TokenStream,
}

pub fn expand(item: TokenStream) -> syn::Result<TokenStream> {
    let mut input: DeriveInput = syn::parse2(item)?;
    let name = input.ident.clone();
    if let Some(misplaced) = take_constraint(&mut input.attrs)? {
        return Err(Error::new(misplaced.span, "put the constraint on a field"));
    }
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&name, "`Parameters` is for structs: give each variable a field"));
    };
    let number = number_parameter(&input)?;
    let members: Vec<Member> = data.fields.members().collect();
    let code = data.fields.iter().zip(&members).map(|(field, member)| field_code(field, member, &number));
    let code = code.collect::<syn::Result<Vec<_>>>()?;
    let flatten = code.iter().map(|field| &field.flatten);
    let describe = code.iter().map(|field| &field.describe);
    let rebuild = code.iter().map(|field| &field.rebuild);
    let blank = code.iter().map(|field| &field.blank);

    // The other generic parameters, lifetimes and lengths, pass through.
    let mut generics = input.generics.clone();
    generics.params =
        generics.params.into_iter().filter(|kept| !matches!(kept, GenericParam::Type(_))).collect();
    let (others, ..) = generics.split_for_impl();
    let with = |replacement: TokenStream| {
        let arguments = input.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Type(_) => replacement.clone(),
            GenericParam::Lifetime(lifetime) => lifetime.lifetime.to_token_stream(),
            GenericParam::Const(length) => length.ident.to_token_stream(),
        });
        quote!(#name<#(#arguments),*>)
    };
    let (plain, generic) = (with(quote!(f64)), with(quote!(__D)));

    Ok(quote! {
        #[automatically_derived]
        #[allow(unreachable_code)]
        impl #others ::hessia::parameters::Parameters for #plain {
            type With<__D: ::hessia::real::Real> = #generic;
            const RANK: ::core::option::Option<usize> = ::core::option::Option::None;

            fn flatten(&self, __numbers: &mut ::std::vec::Vec<f64>) {
                #(#flatten)*
            }

            fn describe(
                &self,
                __name: &str,
                _: ::hessia::parameters::Constraint,
                __layout: &mut ::hessia::parameters::Layout,
            ) {
                #(#describe)*
            }

            #[inline]
            fn rebuild<__D: ::hessia::real::Real>(&self, __numbers: &mut &[__D]) -> #generic {
                #name { #(#members: #rebuild),* }
            }

            fn blank(_: ::core::option::Option<usize>) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self { #(#members: #blank),* })
            }
        }

        #[automatically_derived]
        impl #others ::hessia::parameters::Point<#plain> for #plain {
            fn take_apart(&self) -> ::hessia::Result<(Self, ::std::borrow::Cow<'_, [f64]>)> {
                let mut __numbers = ::std::vec::Vec::new();
                ::hessia::parameters::Parameters::flatten(self, &mut __numbers);
                let __shape = ::hessia::parameters::Parameters::rebuild(self, &mut &__numbers[..]);
                ::core::result::Result::Ok((__shape, __numbers.into()))
            }
        }
    })
}

fn number_parameter(input: &DeriveInput) -> syn::Result<Ident> {
    let name = &input.ident;
    let mut parameters = input.generics.type_params();
    match (parameters.next(), parameters.next()) {
        (Some(number), None) => Ok(number.ident.clone()),
        (_, Some(extra)) => Err(Error::new_spanned(
            &extra.ident,
            "the only type parameter is the number type: write a concrete type",
        )),
        (None, _) => Err(Error::new_spanned(
            name,
            format!("make the struct generic over its numbers: write `struct {name}<D>`, and `D` for `f64`"),
        )),
    }
}

fn field_code(field: &syn::Field, member: &Member, number: &Ident) -> syn::Result<FieldCode> {
    let span = field.ty.span();
    let constraint = constraint_on(&mut field.attrs.clone(), &field.ty, number)?;
    if !mentions(&field.ty, number) {
        // It is no variable, and is carried along from the start.
        return Ok(FieldCode {
            flatten: quote!(),
            describe: quote!(),
            rebuild: quote_spanned!(span=> ::core::clone::Clone::clone(&self.#member)),
            blank: quote!(return ::core::option::Option::None),
        });
    }
    let label = match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    };
    let plain = on_floats(&field.ty, number);
    let methods = quote_spanned!(span=> <#plain as ::hessia::parameters::Parameters>);
    Ok(FieldCode {
        flatten: quote!(#methods::flatten(&self.#member, __numbers);),
        describe: quote! {
            #methods::describe(&self.#member, &::hessia::parameters::Layout::member(__name, #label), #constraint, __layout);
        },
        rebuild: quote!(#methods::rebuild(&self.#member, __numbers)),
        blank: quote!(#methods::blank(::core::option::Option::None)?),
    })
}

/// Takes the constraint from the `attributes` of variables of type `holder`, as a constant expression.
pub fn constraint_on(
    attributes: &mut Vec<Attribute>,
    holder: &Type,
    number: &Ident,
) -> syn::Result<TokenStream> {
    let Some(constraint) = take_constraint(attributes)? else {
        return Ok(quote!(::hessia::parameters::Constraint::Free));
    };
    if let Some(factor) = constraint.sized_by {
        return Err(Error::new_spanned(factor, "remove the argument: here the start gives the length"));
    }
    if !mentions(holder, number) {
        return Err(Error::new_spanned(
            holder,
            format!("only a variable takes a constraint: write `{number}` for `f64`"),
        ));
    }
    if constraint.kind.is_joint() && is_named(holder, number) {
        let advice = format!(
            "this constraint ties several numbers together: write `[{number}; N]` or `Vec<{number}>`"
        );
        return Err(Error::new_spanned(holder, advice));
    }
    let (plain, tokens) = (on_floats(holder, number), constraint.tokens);
    let check = quote_spanned!(holder.span()=> takes_a_constraint::<#plain>(););
    Ok(quote!({
        const fn takes_a_constraint<P: ::hessia::parameters::Numbers>() {}
        #check
        #tokens
    }))
}

/// Whether the number type occurs in `candidate`.
pub fn mentions(candidate: &Type, number: &Ident) -> bool {
    struct Search<'a>(&'a Ident, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_path(&mut self, path: &syn::Path) {
            self.1 |= path.segments.first().is_some_and(|first| first.ident == *self.0);
            syn::visit::visit_path(self, path);
        }
    }
    let mut search = Search(number, false);
    search.visit_type(candidate);
    search.1
}

/// `generic` with `f64` in place of the number type.
pub fn on_floats(generic: &Type, number: &Ident) -> Type {
    struct Replace<'a>(&'a Ident);
    impl VisitMut for Replace<'_> {
        fn visit_type_mut(&mut self, candidate: &mut Type) {
            if is_named(candidate, self.0) {
                let float = Ident::new("f64", Span::call_site().located_at(candidate.span()));
                *candidate = parse_quote!(#float);
            } else {
                syn::visit_mut::visit_type_mut(self, candidate);
            }
        }
    }
    let mut plain = generic.clone();
    Replace(number).visit_type_mut(&mut plain);
    plain
}
