//! Failures in putting a likelihood and a table together, and in using a fit.

use super::{RowLocation, nearest_name};

/// A model does not suit its table, or a fit cannot answer what was asked of it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that shows it")]
pub enum ModelError {
    /// A name is not among those that it could be.
    #[error("there is no {kind} called `{name}`{}", suggestion(.nearest))]
    Unknown { kind: &'static str, name: String, nearest: Option<String> },
    /// The table has no column for a `#[data]` argument.
    #[error(
        "the data argument `{argument}` needs a column `{column}`, which the table lacks; name its column with \
         `.column(\"{argument}\", ..)`{}",
        suggestion(.nearest)
    )]
    MissingData { argument: &'static str, column: String, nearest: Option<String> },
    /// The left side of a formula could mean two things.
    #[error(
        "the left side `{name}` could be the response or {other}; write `.formula_for(parameter, right side)` \
         and `.column(argument, column)` to say which"
    )]
    AmbiguousLeft { name: String, other: &'static str },
    /// A parameter was given two formulas.
    #[error("`{parameter}` has two formulas; a left side that names a column stands for the first parameter")]
    TwoFormulas { parameter: &'static str },
    /// The first data argument was given two columns.
    #[error("the data argument `{argument}` is bound to both `{first}` and `{second}`; keep one")]
    TwoResponses { argument: &'static str, first: String, second: String },
    /// No row is left to fit.
    #[error("no rows to fit: {}", why_empty(*.offered, .missing))]
    NoRows { offered: usize, missing: Vec<(String, usize)> },
    /// A datum is outside the domain of its argument.
    #[error("`{column}` is {value} in {location}, but must be {expected}; correct or remove that row")]
    OutsideDomain { column: String, location: RowLocation, value: f64, expected: String },
    /// A start, a fixed value or an option is outside its range.
    #[error("`{name}` cannot be {value}: it must be {expected}")]
    InvalidValue { name: String, value: f64, expected: String },
    /// An ordered model was given levels with no known order.
    #[error(
        "the levels of `{column}` ({}) need an order; give it with `Table::with_levels`, lowest first, \
         and set no baseline",
        .levels.join(", ")
    )]
    UnorderedLevels { column: String, levels: Vec<String> },
    /// A parameter with a closed bound was given columns.
    #[error(
        "`{parameter}` has a closed bound, which only a constant can keep to; drop its formula, or give it a \
         link such as `#[positive]`"
    )]
    BoundOnPredictor { parameter: &'static str },
    /// A group was set for a likelihood of single rows.
    #[error(
        "`{function}` takes one row at a time, so it has no use for a group; take `Rows` arguments, or write \
         `(1 | group)` for a random intercept"
    )]
    GroupWithoutRows { function: &'static str },
    /// What a function takes once for a group differs within one.
    #[error(
        "`{column}` changes within a group, in {location}, but is taken once per group; make its argument `Rows`"
    )]
    VariesInGroup { column: String, location: RowLocation },
    /// A row is missing from the middle of a series.
    #[error(
        "`{column}` is missing in {location}, inside a series, whose ends cannot be spliced; fill the gap, \
         or take an `Option` argument and handle it"
    )]
    GapInSeries { column: String, location: RowLocation },
    /// No start was found at which every row has a finite log-likelihood.
    #[error(
        "the log-likelihood or its derivatives are not finite in {location} at any start tried; check that \
         row's data and the parameters' bounds, or give values with `.start(name, value)`"
    )]
    NoFiniteStart { location: RowLocation },
    /// A function is not finite in some row at the estimates.
    #[error("`{function}` or its derivatives are not finite in {location}; check that row's data")]
    NotFinite { function: &'static str, location: RowLocation },
    /// The same arguments gave two different computations.
    #[error(
        "`{function}` did something different when called again with the same arguments; it must not depend \
         on a counter, a random number or other changing state"
    )]
    Impure { function: &'static str },
    /// Two features cannot be combined.
    #[error("{what} is not supported; {remedy}")]
    Unsupported { what: &'static str, remedy: &'static str },
}

impl ModelError {
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Unknown { kind, name: name.to_owned(), nearest: nearest_name(name, known) }
    }
}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or(String::new(), |nearest| format!("; the nearest is `{nearest}`"))
}

fn why_empty(offered: usize, missing: &[(String, usize)]) -> String {
    let counts: Vec<String> =
        missing.iter().map(|(column, count)| format!("`{column}` in {count}")).collect();
    match (offered, counts.is_empty()) {
        (0, _) => "the table is empty".to_owned(),
        (_, true) => format!("all {offered} rows have a weight of 0"),
        (_, false) => {
            format!("each of the {offered} rows lacks a value that the model uses ({})", counts.join(", "))
        }
    }
}
