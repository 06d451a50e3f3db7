//! One argument of a function over a table: its attributes, its type, and the code that supplies it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Expr, GenericArgument, Ident, Meta, Pat, PatType, PathArguments, Type};

use crate::constraint::{ConstraintKind, ParsedConstraint, take_constraint};
use crate::function::{is_named, unwrapped};

/// What an argument holds in one row.
pub enum Value {
    Number,
    /// `f64`, which only `Rows` of data may be.
    Plain,
    Flag,
    Level,
    Array(Expr),
    Matrix(Expr, Expr),
    Slice,
}

pub enum Role {
    /// With the variant of `Domain`.
    Data(Ident),
    Parameter {
        constraint: Option<ParsedConstraint>,
        sized_by: Option<Ident>,
        intercept: bool,
    },
}

pub struct Argument {
    pub name: Ident,
    pub role: Role,
    pub value: Value,
    pub per_row: bool,
    pub optional: bool,
    pub declared: Type,
}

const DOMAINS: [(&str, &str); 5] = [
    ("count", "Count"),
    ("positive", "Positive"),
    ("non_negative", "NonNegative"),
    ("unit", "Unit"),
    ("proportion", "Proportion"),
];

fn take(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).last()
}

impl Argument {
    /// Removes this crate's attributes from `input`.
    pub fn parse(input: &mut PatType, number: &Ident) -> syn::Result<Self> {
        let Pat::Ident(pattern) = &*input.pat else {
            return Err(Error::new_spanned(
                &input.pat,
                "give this argument a plain name: formulas and columns refer to it",
            ));
        };
        let (data, per_level) = (take(&mut input.attrs, "data"), take(&mut input.attrs, "per_level"));
        let no_intercept = take(&mut input.attrs, "no_intercept");
        let constraint = take_constraint(&mut input.attrs)?;
        let role = match data {
            Some(data) => {
                if let Some(constraint) = constraint {
                    let advice = "data take no constraint; for a domain that is checked in every row, write `#[data(positive)]`, \
                                  `#[data(count)]`, `#[data(non_negative)]`, `#[data(unit)]` or `#[data(proportion)]`";
                    return Err(Error::new(constraint.span, advice));
                }
                if let Some(attribute) = per_level.or(no_intercept) {
                    return Err(Error::new_spanned(
                        attribute,
                        "this is for a parameter: remove it, or remove `#[data]`",
                    ));
                }
                Role::Data(domain(&data)?)
            }
            None => {
                let own = per_level.map(|attribute| attribute.parse_args()).transpose()?;
                let sized_by = own.or(constraint.as_ref().and_then(|constraint| constraint.sized_by.clone()));
                Role::Parameter { constraint, sized_by, intercept: no_intercept.is_none() }
            }
        };
        let (per_row, inner) = peel(&input.ty, "Rows");
        let (optional, inner) = peel(inner, "Option");
        let value = classify(inner, number).ok_or_else(|| misfit(&role, &input.ty, number))?;
        let argument = Self {
            name: pattern.ident.clone(),
            role,
            value,
            per_row,
            optional,
            declared: (*input.ty).clone(),
        };
        argument.check(number)?;
        Ok(argument)
    }

    fn check(&self, number: &Ident) -> syn::Result<()> {
        let refuse = |message: String| Err(Error::new_spanned(&self.declared, message));
        let name = &self.name;
        match (&self.role, &self.value) {
            (Role::Data(_), Value::Plain) if !self.per_row || self.optional => refuse(format!(
                "write `{number}` for `f64`: a row's data are `{number}` too, so that rows can run side by side"
            )),
            (Role::Data(domain), Value::Flag | Value::Level) if domain != "Any" => {
                Err(Error::new(domain.span(), "only numbers have a domain: write plain `#[data]`"))
            }
            (Role::Data(_), Value::Number | Value::Plain | Value::Flag | Value::Level) => Ok(()),
            (Role::Data(_), _) => Err(misfit(&self.role, &self.declared, number)),
            (_, Value::Flag | Value::Level) => {
                refuse(format!("only data can have this type: write `#[data] {name}`"))
            }
            (_, Value::Plain) => refuse(format!(
                "write `{name}: {number}` for a parameter, or `#[data] {name}: {number}` for a column"
            )),
            (_, Value::Slice) if self.per_row || self.optional => {
                refuse(format!("write an array here, `[{number}; N]`"))
            }
            (Role::Parameter { constraint, sized_by, .. }, value) => {
                let kind = constraint.as_ref().map(|constraint| constraint.kind);
                let wants_matrix =
                    matches!(kind, Some(ConstraintKind::Covariance | ConstraintKind::Correlation));
                match value {
                    Value::Array(_) | Value::Number if sized_by.is_some() => {
                        refuse(format!("a parameter as long as a factor is a slice: write `&[{number}]`"))
                    }
                    _ if wants_matrix != matches!(value, Value::Matrix(..)) => refuse(format!(
                        "a matrix is `#[covariance]` or `#[correlation]`, and its type is `[[{number}; N]; N]`"
                    )),
                    Value::Number if kind.is_some_and(ConstraintKind::is_joint) => {
                        refuse(format!("this constraint is for a vector: write `[{number}; N]`"))
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    /// The name that users write in formulas, without any `r#`.
    fn label(name: &Ident) -> String {
        syn::ext::IdentExt::unraw(name).to_string()
    }

    /// Its entry in the `Signature`.
    pub fn description(&self) -> TokenStream {
        let home = quote!(::hessia::likelihood);
        let content = match (&self.role, &self.value) {
            (Role::Data(_), Value::Flag) => quote!(Flag),
            (Role::Data(_), Value::Level) => quote!(Level),
            (Role::Data(domain), _) => quote!(Number(#home::Domain::#domain)),
            (Role::Parameter { constraint, sized_by, intercept }, value) => {
                let free = quote!(::hessia::parameters::Constraint::Free);
                let constraint = constraint.as_ref().map_or(&free, |constraint| &constraint.tokens);
                let factor = sized_by.as_ref().map(Self::label).unwrap_or_default();
                let length = match value {
                    Value::Array(length) => quote!(Fixed(#length)),
                    Value::Matrix(rows, columns) => quote!(Fixed((#rows) * (#columns))),
                    Value::Slice => quote!(Levels(#factor)),
                    _ => quote!(Scalar),
                };
                quote!(Parameter(#home::Shape { constraint: #constraint, length: #home::Length::#length, intercept: #intercept }))
            }
        };
        let (name, per_row, optional) = (Self::label(&self.name), self.per_row, self.optional);
        quote!(#home::Argument { name: #name, content: #home::Content::#content, per_row: #per_row, optional: #optional })
    }

    /// The expression that is passed for it, as argument number `index`, from a variable `inputs`.
    pub fn supply(&self, index: usize, inputs: &Ident) -> TokenStream {
        let row = if self.per_row { quote!(row) } else { quote!(0) };
        let value = match (&self.role, &self.value) {
            (_, Value::Plain) => return quote!(&#inputs.plain(#index)),
            (Role::Data(_), Value::Number) if self.per_row && !self.optional => {
                return quote!(&#inputs.numbers(#index));
            }
            (_, Value::Slice) => return quote!(&#inputs.parameter(#index, 0)),
            (_, Value::Flag) => quote!(#inputs.flag(#index, #row)),
            (_, Value::Level) => quote!(#inputs.level(#index, #row)),
            (_, Value::Array(_)) => quote!(#inputs.array(#index, #row)),
            (_, Value::Matrix(..)) => quote!(#inputs.matrix(#index, #row)),
            (Role::Data(_), Value::Number) => quote!(#inputs.number(#index, #row)),
            (Role::Parameter { .. }, Value::Number) => quote!(#inputs.scalar(#index, #row)),
        };
        let value =
            if self.optional { quote!(#inputs.is_present(#index, #row).then(|| #value)) } else { value };
        if self.per_row { quote!(&#inputs.each(|row| #value)) } else { value }
    }
}

fn domain(attribute: &Attribute) -> syn::Result<Ident> {
    if let Meta::Path(path) = &attribute.meta {
        return Ok(Ident::new("Any", syn::spanned::Spanned::span(path)));
    }
    let advice = "the domains are `count`, `positive`, `non_negative`, `unit` (between 0 and 1) and `proportion` (0 and 1 too)";
    let word: Ident = attribute.parse_args().map_err(|_| Error::new_spanned(attribute, advice))?;
    let known =
        DOMAINS.iter().find(|known| word == known.0).ok_or_else(|| Error::new(word.span(), advice))?;
    Ok(Ident::new(known.1, word.span()))
}

/// Whether `outer` is `wrapper<T>`, and then `T`, else `outer`.
fn peel<'a>(outer: &'a Type, wrapper: &str) -> (bool, &'a Type) {
    if let Type::Path(path) = unwrapped(outer)
        && let Some(last) = path.path.segments.last().filter(|last| last.ident == wrapper)
        && let PathArguments::AngleBracketed(arguments) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = arguments.args.last()
    {
        return (true, inner);
    }
    (false, outer)
}

fn classify(declared: &Type, number: &Ident) -> Option<Value> {
    Some(match unwrapped(declared) {
        _ if is_named(declared, number) => Value::Number,
        Type::Path(path) => match path.path.segments.last()?.ident.to_string().as_str() {
            "f64" => Value::Plain,
            "bool" => Value::Flag,
            "Level" => Value::Level,
            _ => return None,
        },
        Type::Array(array) => match classify(&array.elem, number)? {
            Value::Number => Value::Array(array.len.clone()),
            Value::Array(columns) => Value::Matrix(array.len.clone(), columns),
            _ => return None,
        },
        Type::Reference(reference) => match unwrapped(&reference.elem) {
            Type::Slice(slice) if is_named(&slice.elem, number) => Value::Slice,
            _ => return None,
        },
        _ => return None,
    })
}

fn misfit(role: &Role, declared: &Type, number: &Ident) -> Error {
    let message = match role {
        Role::Data(_) => format!(
            "data are `{number}` (counts too), `bool` or `Level`, or an `Option` of one, or `Rows` of those for a group"
        ),
        Role::Parameter { .. } => format!(
            "a parameter is `{number}`, `[{number}; N]`, `&[{number}]`, `Option<{number}>` or `Rows<{number}>`; \
             for a column write `#[data]`"
        ),
    };
    Error::new_spanned(declared, message)
}
