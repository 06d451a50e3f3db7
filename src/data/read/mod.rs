//! Reading tables from files, whole or in batches.

mod csv;
mod file;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(test)]
mod tests;

use std::{io, sync::Arc};

pub use self::csv::Csv;
pub(crate) use self::file::{Batches, DataFile};
use super::table::unknown_column;
use crate::error::{DataError, Error, Result};

fn io_error(file: &str) -> impl Fn(io::Error) -> Error {
    move |source| DataError::Io { file: file.to_owned(), source }.into()
}

/// The positions among a file's `names` of the `wanted` columns, each once, or of all named columns.
fn choose_columns(names: &[Option<Arc<str>>], wanted: Option<&[String]>) -> Result<Vec<(Arc<str>, usize)>> {
    let named = || names.iter().zip(0..).filter_map(|(name, position)| Some((name.as_ref()?, position)));
    let Some(wanted) = wanted else {
        return Ok(named().map(|(name, position)| (name.clone(), position)).collect());
    };
    let mut chosen = Vec::new();
    for wanted in wanted {
        let found = named().find(|(name, _)| ***name == **wanted);
        let (name, position) =
            found.ok_or_else(|| unknown_column(wanted, named().map(|(name, _)| &**name)))?;
        if chosen.iter().all(|&(_, other)| other != position) {
            chosen.push((name.clone(), position));
        }
    }
    Ok(chosen)
}

/// A bar on standard error that is drawn only on a terminal, only for a large file, and clears itself.
fn progress_bar(file: &str, bytes: u64, steps: u64) -> indicatif::ProgressBar {
    const LONG_READ_BYTES: u64 = 64 << 20;
    if bytes < LONG_READ_BYTES {
        return indicatif::ProgressBar::hidden();
    }
    let style = indicatif::ProgressStyle::with_template("reading {msg} {wide_bar} {percent}% {eta}");
    indicatif::ProgressBar::new(steps)
        .with_style(style.expect("the template is valid"))
        .with_message(file.to_owned())
}
