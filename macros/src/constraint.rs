//! The attributes that restrict a parameter: `#[positive]`, `#[between(-1, 1)]` and the rest.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, Lit, Meta, Token, UnOp};

/// The variant of `hessia::parameters::Constraint` that an attribute stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConstraintKind {
    Positive,
    Unit,
    Between,
    Closed,
    Ordered,
    Simplex,
    Covariance,
    Correlation,
}

impl ConstraintKind {
    /// Whether the constraint ties several numbers together, and so cannot apply to a single one.
    pub fn is_joint(self) -> bool {
        matches!(self, Self::Ordered | Self::Simplex | Self::Covariance | Self::Correlation)
    }
}

/// The constraint on one parameter.
pub struct ParsedConstraint {
    /// A constant expression of type `::hessia::parameters::Constraint`.
    pub tokens: TokenStream,
    /// The attribute's name, for errors.
    pub span: Span,
    pub kind: ConstraintKind,
    /// The `y` of `#[ordered(y)]` or `#[simplex(y)]`.
    pub sized_by: Option<Ident>,
}

const NAMES: [&str; 9] =
    ["positive", "unit", "between", "at_least", "at_most", "ordered", "simplex", "covariance", "correlation"];

fn constraint_name(attribute: &Attribute) -> Option<&'static str> {
    NAMES.into_iter().find(|name| attribute.path().is_ident(name))
}

/// Removes the constraint attributes from `attributes` and parses them.
pub fn take_constraint(attributes: &mut Vec<Attribute>) -> syn::Result<Option<ParsedConstraint>> {
    let found: Vec<_> = attributes.extract_if(.., |attribute| constraint_name(attribute).is_some()).collect();
    let names: Vec<_> = found.iter().filter_map(constraint_name).collect();
    match (&found[..], &names[..]) {
        ([], _) => Ok(None),
        ([lower], ["at_least"]) => closed(Some(lower), None, lower.path().span()).map(Some),
        ([upper], ["at_most"]) => closed(None, Some(upper), upper.path().span()).map(Some),
        ([lower, upper], ["at_least", "at_most"]) | ([upper, lower], ["at_most", "at_least"]) => {
            closed(Some(lower), Some(upper), lower.path().span()).map(Some)
        }
        ([only], _) => linked(only, names[0]).map(Some),
        ([.., last], _) => Err(Error::new_spanned(
            last,
            "a parameter takes one constraint: write `#[between(a, b)]` for an open interval, or \
             `#[at_least(a)] #[at_most(b)]` for a closed one",
        )),
    }
}

fn linked(attribute: &Attribute, name: &str) -> syn::Result<ParsedConstraint> {
    let (kind, variant) = match name {
        "positive" => (ConstraintKind::Positive, quote!(Positive)),
        "unit" => (ConstraintKind::Unit, quote!(Unit)),
        "ordered" => (ConstraintKind::Ordered, quote!(Ordered)),
        "simplex" => (ConstraintKind::Simplex, quote!(Simplex)),
        "covariance" => (ConstraintKind::Covariance, quote!(Covariance)),
        "correlation" => (ConstraintKind::Correlation, quote!(Correlation)),
        _ => {
            let [lower, upper] = limits(attribute, "write both limits, as in `#[between(-1, 1)]`")?;
            check_order(&lower, &upper)?;
            let (lower, upper) = (as_float(&lower), as_float(&upper));
            (ConstraintKind::Between, quote!(Between(#lower, #upper)))
        }
    };
    let sized_by = match (&attribute.meta, kind) {
        (Meta::Path(_), _) | (_, ConstraintKind::Between) => None,
        (_, ConstraintKind::Ordered | ConstraintKind::Simplex) => {
            Some(attribute.parse_args().map_err(|_| {
                let advice =
                    format!("write `#[{name}]`, or `#[{name}(y)]` to take the length from the levels of `y`");
                Error::new_spanned(attribute, advice)
            })?)
        }
        _ => return Err(Error::new_spanned(attribute, format!("write `#[{name}]`, with no arguments"))),
    };
    let tokens = quote!(::hessia::parameters::Constraint::#variant);
    Ok(ParsedConstraint { tokens, span: attribute.path().span(), kind, sized_by })
}

fn closed(lower: Option<&Attribute>, upper: Option<&Attribute>, span: Span) -> syn::Result<ParsedConstraint> {
    let limit = |attribute: Option<&Attribute>, usage| {
        attribute.map(|attribute| limits(attribute, usage).map(|[limit]| limit)).transpose()
    };
    let lower = limit(lower, "write one limit, as in `#[at_least(0)]`")?;
    let upper = limit(upper, "write one limit, as in `#[at_most(1)]`")?;
    if let (Some(lower), Some(upper)) = (&lower, &upper) {
        check_order(lower, upper)?;
    }
    let lower = lower.as_ref().map_or(quote!(f64::NEG_INFINITY), as_float);
    let upper = upper.as_ref().map_or(quote!(f64::INFINITY), as_float);
    let tokens = quote!(::hessia::parameters::Constraint::Closed { lower: #lower, upper: #upper });
    Ok(ParsedConstraint { tokens, span, kind: ConstraintKind::Closed, sized_by: None })
}

fn limits<const COUNT: usize>(attribute: &Attribute, usage: &str) -> syn::Result<[Expr; COUNT]> {
    attribute
        .parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        .ok()
        .and_then(|limits| Vec::from_iter(limits).try_into().ok())
        .ok_or_else(|| Error::new_spanned(attribute, usage))
}

fn check_order(lower: &Expr, upper: &Expr) -> syn::Result<()> {
    match (literal(lower), literal(upper)) {
        (Some(low), Some(high)) if low >= high => {
            Err(Error::new_spanned(upper, format!("the upper limit must be above the lower one, {low}")))
        }
        _ => Ok(()),
    }
}

fn literal(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::Lit(number) => match &number.lit {
            Lit::Int(integer) => integer.base10_parse().ok(),
            Lit::Float(float) => float.base10_parse().ok(),
            _ => None,
        },
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => literal(&unary.expr).map(|value| -value),
        _ => None,
    }
}

/// A cast would read a large integer literal as an `i32` first.
fn as_float(expression: &Expr) -> TokenStream {
    match literal(expression) {
        Some(value) if value.is_finite() => quote!(#value),
        _ => quote!((#expression) as f64),
    }
}
