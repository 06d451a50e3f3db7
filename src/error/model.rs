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
    /// A coefficient was asked for whose column is aliased.
    #[error(
        "`{name}` was omitted, since its column is a combination of those before it; drop one of those to estimate it"
    )]
    Omitted { name: String },
    /// One number was asked for, but the quantity differs from row to row.
    #[error(
        "`{quantity}` depends on `{column}`; give that a value with `.at(\"{column}\", ..)`, or use `predict`"
    )]
    NotConstant { quantity: String, column: String },
    /// An argument of a derived function does not have the length of what it stands for.
    #[error(
        "the argument `{argument}` holds {expected} numbers, but stands for {found}; write `&[D]` for any length"
    )]
    WrongLength { argument: &'static str, expected: usize, found: usize },
    /// A matrix that has to be inverted is not positive definite.
    #[error("{what} is not positive definite; choose another covariance or test")]
    Singular { what: &'static str },
    /// Scores or resamples of so few independent parts say nothing about precision.
    #[error(
        "the likelihood has {parts} independent parts (rows, groups or periods), too few to judge {coefficients} \
         coefficients by; use the observed information, return a term per period from a series, or bootstrap \
         rows whose order does not matter"
    )]
    TooFewParts { parts: usize, coefficients: usize },
    /// Too many bootstrap resamples have no optimum.
    #[error(
        "{failed} of {resamples} resamples have no optimum, too many to leave out; look for rare levels or near \
         separation, or use the sandwich"
    )]
    FailedResamples { failed: usize, resamples: usize },
    /// The restrictions of a hypothesis cannot be tested together.
    #[error(
        "the restrictions cannot be tested: there are none, one follows from the others, one cannot be met, or \
         one concerns what is fixed or (in a Wald test) has no standard error; remove it"
    )]
    Untestable,
    /// A profile found a higher likelihood than the fit's.
    #[error(
        "the profile found a log-likelihood higher by {gain:.3e}, so the fit is a local optimum; refit from other starts"
    )]
    BetterOptimum { gain: f64 },
    /// Two fits, or a fit and a table, do not share their rows.
    #[error("{what} do not have the same rows and responses ({first} and {second} rows used); {remedy}")]
    DifferentRows { what: &'static str, first: usize, second: usize, remedy: &'static str },
    /// Two fits are not one within the other.
    #[error(
        "the restricted fit must have fewer coefficients than the full one, and no higher a log-likelihood; swap them, or compare by AIC"
    )]
    NotNested,
    /// A file does not hold a fit that this model can use.
    #[error("cannot load {file}: {reason}")]
    Unloadable { file: String, reason: String },
    /// A file could not be written.
    #[error("cannot write {file}: {reason}; any earlier file of that name is unchanged")]
    Unwritable { file: String, reason: String },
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
