//! The files that hold the rows of one fit.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::data::{Batches, Csv, DataFile};
use crate::error::{DataError, DistributedError};
use crate::likelihood::Resolved;
use crate::{Error, Result};

const EXTENSIONS: [&str; 4] = ["csv", "tsv", "parquet", "pq"];

/// CSV or Parquet files whose rows make up one data set.
///
/// A path, or an array, slice or vector of paths, converts into this. A folder stands for the `.csv`, `.tsv`,
/// `.parquet` and `.pq` files in it and below it, in order of name, apart from names that start with `.` or `_`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Files {
    paths: Vec<PathBuf>,
    csv: Csv,
}

impl Files {
    /// These files or folders.
    pub fn new(paths: impl Into<Self>) -> Self {
        paths.into()
    }

    /// Reads the CSV files with these options. The model chooses the columns.
    pub fn csv(self, csv: Csv) -> Self {
        Self { csv, ..self }
    }

    fn listed(paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        Self { paths: paths.into_iter().map(|path| path.as_ref().into()).collect(), csv: Csv::new() }
    }

    /// Reads every file's header.
    pub(super) fn open(&self) -> Result<OpenFiles> {
        let (mut paths, mut seen) = (Vec::new(), FxHashSet::default());
        for path in &self.paths {
            let before = paths.len();
            expand(path, &mut paths, &mut seen)?;
            if paths.len() == before {
                return Err(DistributedError::EmptyFolder { folder: path.display().to_string() }.into());
            }
        }
        paths.iter().map(|path| DataFile::open(path, &self.csv)).collect::<Result<_>>().map(OpenFiles)
    }
}

/// Adds the files that `path` stands for. `seen` also ends a loop of links.
fn expand(path: &Path, files: &mut Vec<PathBuf>, seen: &mut FxHashSet<PathBuf>) -> Result<()> {
    let file = || path.display().to_string();
    if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.into())) {
        return Err(DistributedError::RepeatedFile { file: file() }.into());
    }
    if !path.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|source| DataError::Io { file: file(), source })?;
    entries.retain(|entry| {
        let hidden = entry.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '_']));
        let has = |known: &&str| entry.extension().is_some_and(|own| own.eq_ignore_ascii_case(known));
        !hidden && (entry.is_dir() || EXTENSIONS.iter().any(has))
    });
    entries.sort();
    entries.iter().try_for_each(|entry| expand(entry, files, seen))
}

// Each conversion is spelled out, since a `&Path` is also an iterator over its components.
macro_rules! conversions {
    (one: $($one:ty),*; many: $($many:ty),*) => {
        $(impl From<$one> for Files {
            fn from(path: $one) -> Self {
                Self::listed([path])
            }
        })*
        $(impl<P: AsRef<Path>> From<$many> for Files {
            fn from(paths: $many) -> Self {
                Self::listed(paths)
            }
        })*
    };
}
conversions!(one: &str, String, &String, &Path, PathBuf, &PathBuf; many: Vec<P>, &Vec<P>, &[P]);

impl<P: AsRef<Path>, const N: usize> From<[P; N]> for Files {
    fn from(paths: [P; N]) -> Self {
        Self::listed(paths)
    }
}

impl From<&Self> for Files {
    fn from(files: &Self) -> Self {
        files.clone()
    }
}

pub(super) struct OpenFiles(pub(super) Vec<DataFile>);

impl OpenFiles {
    /// The names of the first file's columns.
    pub(super) fn header(&self) -> Option<Vec<String>> {
        Some(self.0.first()?.names().into_iter().map(str::to_owned).collect())
    }

    /// The columns that a model reads, which every file must have.
    pub(super) fn columns(&self, resolved: &Resolved) -> Result<Vec<String>> {
        let columns = resolved.columns();
        for file in &self.0 {
            let names: FxHashSet<&str> = file.names().into_iter().collect();
            if let Some(&column) = columns.iter().find(|&column| !names.contains(column)) {
                let (file, column) = (file.path().display().to_string(), column.to_owned());
                return Err(DistributedError::MissingColumn { file, column }.into());
            }
        }
        Ok(columns.into_iter().map(str::to_owned).collect())
    }

    /// One pass over all files.
    pub(super) fn batches<'f>(&'f self, columns: &'f [String]) -> Batches<'f> {
        let failure = |error: Error| -> Batches<'f> { Box::new(std::iter::once(Err(error))) };
        Box::new(self.0.iter().flat_map(move |file| file.batches(columns).unwrap_or_else(failure)))
    }
}
