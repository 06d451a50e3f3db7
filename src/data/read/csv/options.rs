//! What a user can state about a CSV file.

use std::path::Path;

use super::CsvFile;
use crate::{Result, data::Table};

/// How to read a CSV file. Whatever is not stated is found from the start of the file.
///
/// ```
/// use hessia::data::Csv;
///
/// let text = "plot;yield;notes\n007;1.250,5;dry\n012;-99;\n";
/// let csv = Csv::new().decimal(',').thousands('.').missing(["-99"]).text(["plot"]);
/// let table = csv.columns(["plot", "yield"]).parse(text)?;
/// assert_eq!(table.numbers("yield")?[0], 1250.5);
/// # Ok::<(), hessia::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Csv {
    pub(super) separator: Option<char>,
    pub(super) decimal: Option<char>,
    pub(super) thousands: Option<char>,
    pub(super) encoding: Option<String>,
    pub(super) missing: Vec<String>,
    pub(super) first_line: Option<u64>,
    pub(super) last_line: Option<u64>,
    pub(super) names: Option<Vec<String>>,
    pub(super) text: Vec<String>,
    columns: Option<Vec<String>>,
}

impl Default for Csv {
    fn default() -> Self {
        Self {
            separator: None,
            decimal: None,
            thousands: None,
            encoding: None,
            missing: owned(["NA", "NaN", "nan", "."]),
            first_line: None,
            last_line: None,
            names: None,
            text: Vec::new(),
            columns: None,
        }
    }
}

pub(in crate::data::read) fn owned(words: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    words.into_iter().map(|word| word.as_ref().to_owned()).collect()
}

impl Csv {
    /// Options that state nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ASCII character between fields. Without it, a comma, semicolon, tab or `|` is found.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The decimal mark, `.` or `,`.
    pub fn decimal(self, mark: char) -> Self {
        Self { decimal: Some(mark), ..self }
    }

    /// The mark between groups of thousands, which is never guessed. A space stands for no-break spaces too.
    pub fn thousands(self, mark: char) -> Self {
        Self { thousands: Some(mark), ..self }
    }

    /// The encoding of a file that has no byte-order mark and is not UTF-8, such as `"windows-1252"`.
    pub fn encoding(self, label: &str) -> Self {
        Self { encoding: Some(label.to_owned()), ..self }
    }

    /// More words or numbers that mean a missing value, besides nothing, `NA`, `NaN`, `nan` and `.`.
    pub fn missing(mut self, words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.missing.extend(owned(words));
        self
    }

    /// The only words that mean a missing value, besides nothing: for a file in which `NA` is a category.
    pub fn only_missing(self, words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { missing: owned(words), ..self }
    }

    /// The line of the header, counted from 1; with [`Csv::names`], the line of the first row.
    pub fn first_line(self, line: u64) -> Self {
        Self { first_line: Some(line), ..self }
    }

    /// The last line to read, which leaves out totals and notes below the rows.
    pub fn last_line(self, line: u64) -> Self {
        Self { last_line: Some(line), ..self }
    }

    /// The names of the columns of a file that has no header.
    pub fn names(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { names: Some(owned(names)), ..self }
    }

    /// Columns to keep as text whatever they look like, such as identifiers and postal codes.
    pub fn text(self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { text: owned(columns), ..self }
    }

    /// The only columns to read. The others cost no memory, and their values are not looked at.
    pub fn columns(self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { columns: Some(owned(columns)), ..self }
    }

    /// Reads a file, on all cores.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table<'static>> {
        CsvFile::open(path.as_ref(), self)?.read(self.columns.as_deref())
    }

    /// Reads the contents of a file from memory.
    pub fn parse(&self, contents: impl AsRef<[u8]>) -> Result<Table<'static>> {
        CsvFile::from_memory(contents.as_ref(), self)?.read(self.columns.as_deref())
    }
}
