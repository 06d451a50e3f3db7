//! Failures of files, tables and formulas.

use std::{fmt, sync::Arc};

/// Where a row is: its position in the table and, if it was read from a file, in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowLocation {
    /// The row's number, counted from 1.
    pub row: usize,
    /// The file that it came from.
    pub file: Option<Arc<str>>,
    /// The line on which it starts, counted from 1, if the file is text.
    pub line: Option<u64>,
}

impl fmt::Display for RowLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "row {}", self.row)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(formatter, " (line {line} of {file})"),
            (Some(file), None) => write!(formatter, " (in {file})"),
            (None, _) => Ok(()),
        }
    }
}

/// Why a value keeps its column from being used as it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ValueFlaw {
    /// Some values are numbers and this one is not.
    #[error(
        "is not a number, though other values are. Correct it, declare it as missing with `Csv::missing`, \
         or if the column holds categories use `factor()` or `Csv::text`"
    )]
    StrayWord,
    /// The value has a separator that may group thousands or mark decimals.
    #[error(
        "has a mark that may separate thousands or decimals. State which with `Csv::thousands` or \
         `Csv::decimal`, or save the file with plain numbers"
    )]
    Separator,
    /// The value is a number with a unit, a currency or per cent sign, or in brackets.
    #[error(
        "is a formatted number. Save the column as plain numbers, or use `factor()` if it holds categories"
    )]
    Formatted,
    /// The value's bytes are not UTF-8.
    #[error(
        "is not UTF-8. Save the file as UTF-8, or state its encoding, as in `Csv::encoding(\"windows-1252\")`"
    )]
    Encoding,
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields mean")]
pub enum FileProblem {
    /// The file is empty, or starts with its rows.
    #[error(
        "there is no header; add a line of names, give them with `Csv::names`, or point to it with `Csv::first_line`"
    )]
    NoHeader,
    /// Two fields of the header are the same.
    #[error("fields {first} and {second} of the header are both `{name}`; rename one")]
    DuplicateName { name: String, first: usize, second: usize },
    /// A row has more or fewer fields than the header.
    #[error(
        "the row has {found} fields where {expected} are expected. Put quotes around values that hold the \
         separator and write numbers without thousands marks, or state the layout with `Csv::separator`, \
         `Csv::first_line` and `Csv::last_line`"
    )]
    Ragged { found: usize, expected: usize },
    /// The last row sums up the others.
    #[error(
        "the last row, {label:?}, looks like totals and not an observation; delete it, or state the last \
         line to read with `Csv::last_line`"
    )]
    Totals { label: String },
    /// A quoted field does not end.
    #[error("a quote is opened and never closed; close it, and write a quote inside a field as two")]
    OpenQuote,
    /// A quoted field goes on after its closing quote.
    #[error(
        "text follows a closing quote; look for a quote left open, and write a quote inside a field as two"
    )]
    TextAfterQuote,
    /// A record is absurdly long.
    #[error("the row exceeds the limit of {limit} bytes; look for a quote that is never closed")]
    LongRecord { limit: usize },
    /// A record is absurdly wide.
    #[error("the row exceeds the limit of {limit} fields; save the data with a row per observation")]
    TooManyFields { limit: usize },
    /// The header is not UTF-8.
    #[error("the header {}", ValueFlaw::Encoding)]
    Encoding,
    /// The file holds NUL bytes.
    #[error(
        "this is not CSV text; unpack it or save it as CSV, or if it is UTF-16 with no byte-order mark, say so \
         with `Csv::encoding`"
    )]
    NotText,
    /// The file was written to while it was being read.
    #[error("it changed while it was being read; work on a copy that nothing writes to")]
    Changed,
    /// The crate was built without Parquet.
    #[error("reading Parquet needs the feature `parquet` of hessia")]
    ParquetDisabled,
    /// The Parquet reader refuses the file.
    #[error("it is damaged, or not Parquet that can be read here ({cause})")]
    Parquet { cause: String },
    /// A Parquet column is nested or binary.
    #[error("column `{column}` is not numbers, truth values or text; save it as one of those")]
    UnsupportedType { column: String },
}

/// Why a file, a table or a formula cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields mean")]
pub enum DataError {
    /// A file cannot be opened or read.
    #[error("cannot read {file}: {source}")]
    Io { file: String, source: std::io::Error },
    /// A file is broken or ambiguous.
    #[error("cannot read {file}{}: {problem}", .line.map_or_else(String::new, |line| format!(", line {line}")))]
    File { file: String, line: Option<u64>, problem: FileProblem },
    /// The options for reading CSV make no sense.
    #[error("cannot read CSV with these options: {problem}")]
    CsvOption { problem: String },
    /// No column has this name.
    #[error("there is no column `{name}`{}", suggestion(.nearest))]
    UnknownColumn { name: String, nearest: Option<String> },
    /// Two columns have one name.
    #[error("two columns are named `{name}`; rename one")]
    DuplicateColumn { name: String },
    /// A new column is longer or shorter than the table.
    #[error("column `{name}` has {found} values, but the table has {expected} rows")]
    ColumnLength { name: String, found: usize, expected: usize },
    /// A matrix has more or fewer columns than names.
    #[error("{names} names were given for a matrix of {columns} columns")]
    NameCount { names: usize, columns: usize },
    /// A row index is past the end.
    #[error("the row index {index} is out of range for a table of {rows} rows")]
    RowOutOfRange { index: usize, rows: usize },
    /// A column holds different kinds of value in tables, files or shards that are used together.
    #[error(
        "`{column}` holds {first} in one part of the data and {second} in another; give it one kind \
         throughout (`Csv::text` reads a column as text)"
    )]
    MixedKinds { column: String, first: &'static str, second: &'static str },
    /// Parts of the data disagree on the order of a factor's levels.
    #[error(
        "the levels of `{column}` have different orders in different parts of the data; give all one order"
    )]
    MixedOrders { column: String },
    /// Text is used where numbers are needed.
    #[error("`{column}` must hold numbers, but {location} has the text {value:?}")]
    NotNumeric { column: String, location: RowLocation, value: String },
    /// A column has a value that cannot be read as it was meant.
    #[error("{value:?} in column `{column}`, {location}, {flaw}")]
    FlawedValue { column: String, location: RowLocation, value: String, flaw: ValueFlaw },
    /// A value is neither true nor false.
    #[error("`{column}` must hold 0/1, TRUE/FALSE or yes/no, but {location} has {value:?}")]
    NotLogical { column: String, location: RowLocation, value: String },
    /// Numbers used as labels are too long to be told apart.
    #[error(
        "`{column}` has numbers beyond 2^53, which cannot be told apart as levels; supply the column as \
         text (`Csv::text`)"
    )]
    InexactLevels { column: String },
    /// A value is not among the levels that were given or fitted.
    #[error("`{column}` has the level {level:?} in {location}, which is not among its known levels: {}", listing(.known))]
    UnseenLevel { column: String, level: String, location: RowLocation, known: Vec<String> },
    /// A level is listed twice.
    #[error("the level {level:?} is listed twice in the order for `{column}`")]
    DuplicateLevel { column: String, level: String },
    /// The chosen baseline is not a level.
    #[error("the baseline {level:?} is not a level of `{column}` in the rows used; choose one of {}", listing(.known))]
    UnknownBaseline { column: String, level: String, known: Vec<String> },
    /// A baseline was chosen for numbers.
    #[error(
        "`{column}` holds numbers and has no baseline; write `factor({column})` to treat it as categories"
    )]
    BaselineOfNumbers { column: String },
    /// A factor has nothing to contrast.
    #[error("`{column}` needs two or more levels in the rows used, but has {}; remove it from the formula", listing(.known))]
    TooFewLevels { column: String, known: Vec<String> },
    /// Two levels differ only in case, in the width of their letters or in a final full stop.
    #[error(
        "`{column}` has the levels {first:?} and {second:?}, which look like one; spell them alike, or write \
         `factor({column})` if they differ"
    )]
    AlikeLevels { column: String, first: String, second: String },
    /// A term has no finite value in a row that is used.
    #[error("the term `{term}` is {} in {location}; change the term or leave out the row", not_finite(*.value))]
    NotFinite { term: String, location: RowLocation, value: f64 },
    /// A formula is malformed; `position` is the byte at which it goes wrong.
    #[error("cannot read the formula: {problem}\n{}", caret(.formula, *.position))]
    Formula { formula: String, position: usize, problem: String },
    /// A term does not suit the kind of its columns.
    #[error("cannot compute `{term}`: {problem}")]
    Term { term: String, problem: &'static str },
    /// Descriptions of an encoding do not belong together.
    #[error("the terms and the levels do not belong to the same formula")]
    InconsistentEncoding,
    /// A stated limit is passed.
    #[error("{what} exceeds the limit of {limit}; {remedy}")]
    TooLarge { what: String, limit: usize, remedy: &'static str },
}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; the nearest name is `{name}`"))
}

fn not_finite(value: f64) -> &'static str {
    if value.is_nan() { "missing or undefined" } else { "infinite" }
}

fn listing(levels: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown = levels.iter().take(SHOWN).map(|level| format!("{level:?}")).collect::<Vec<_>>().join(", ");
    match levels.len() {
        0 => "none".to_owned(),
        1..=SHOWN => shown,
        count => format!("{shown} and {} more", count - SHOWN),
    }
}

/// The part of `text` around the byte `position`, and under it a caret.
fn caret(text: &str, position: usize) -> String {
    const CONTEXT: usize = 60;
    let column = text.char_indices().take_while(|&(byte, _)| byte < position).count();
    let skipped = column.saturating_sub(CONTEXT);
    let visible = |character: char| if character.is_control() { ' ' } else { character };
    let excerpt: String = text.chars().skip(skipped).take(2 * CONTEXT).map(visible).collect();
    format!("    {excerpt}\n    {}^", " ".repeat(column - skipped))
}
