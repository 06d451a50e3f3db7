//! `#[derive(Row)]`: a column for each field.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Field, Fields, LitStr, ext::IdentExt, spanned::Spanned};

pub fn expand(item: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(item)?;
    let name = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => &data.fields,
        _ => return Err(Error::new(name.span(), "`Row` needs a struct with named fields, one per column")),
    };
    let rows = quote!(rows);
    let mut names = Vec::new();
    let mut columns = Vec::new();
    for field in fields {
        let Some((column_name, values)) = column(field, &rows)? else { continue };
        if names.contains(&column_name) {
            return Err(Error::new_spanned(&field.ident, format!("two columns are named `{column_name}`")));
        }
        names.push(column_name);
        columns.push(values);
    }
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    Ok(quote! {
        impl #impl_generics ::hessia::data::Row for #name #type_generics #where_clause {
            fn table(#rows: &[Self]) -> ::hessia::Result<::hessia::data::Table<'static>> {
                ::core::result::Result::Ok(::hessia::data::Table::new())
                    #(.and_then(|table| table.with(#names, #columns)))*
            }
        }
    })
}

/// The name of a field's column and an expression that collects it from `rows`, unless the field is skipped.
fn column(field: &Field, rows: &TokenStream) -> syn::Result<Option<(String, TokenStream)>> {
    let Some(member) = &field.ident else { return Ok(None) };
    let mut name = member.unraw().to_string();
    let (mut skip, mut text) = (false, false);
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("row")) {
        attribute.parse_nested_meta(|option| {
            match option.path.get_ident().map(ToString::to_string).as_deref() {
                Some("skip") => skip = true,
                Some("text") => text = true,
                Some("rename") => name = option.value()?.parse::<LitStr>()?.value(),
                _ => return Err(option.error("expected `skip`, `text` or `rename = \"name\"`")),
            }
            Ok(())
        })?;
    }
    let field_type = &field.ty;
    let values = if text {
        quote_spanned! {field_type.span()=>
            #rows.iter().map(|row| ::std::string::ToString::to_string(&row.#member)).collect::<::std::vec::Vec<_>>()
        }
    } else {
        quote_spanned! {field_type.span()=>
            <#field_type as ::hessia::data::Cell>::collect(#rows.iter().map(|row| ::core::option::Option::Some(&row.#member)))
        }
    };
    Ok((!skip).then_some((name, values)))
}
