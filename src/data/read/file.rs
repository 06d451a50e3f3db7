//! A file of either format, to be read once or in many passes.

use std::{path::Path, sync::Arc, time::SystemTime};

use super::{Csv, csv::CsvFile, io_error};
use crate::{
    data::Table,
    error::{DataError, FileProblem, Result},
};

/// One pass over a file. A batch holds some tens of megabytes at most, whatever the file's size, and the same
/// rows at every pass and thread count. A column keeps its kind in all batches in which it has a value.
pub(crate) type Batches<'f> = Box<dyn Iterator<Item = Result<Table<'static>>> + Send + 'f>;

/// A CSV or Parquet file whose header has been read. It holds no file open.
pub(crate) struct DataFile {
    path: Box<Path>,
    version: Version,
    format: Format,
}

enum Format {
    Csv(Box<CsvFile>),
    #[cfg(feature = "parquet")]
    Parquet(super::parquet::ParquetFile),
}

/// The length and the time of the last change, by which a change between passes shows.
type Version = Option<(u64, Option<SystemTime>)>;

fn version(path: &Path) -> Result<Version> {
    let metadata = path.metadata().map_err(io_error(&path.display().to_string()))?;
    Ok(metadata.is_file().then(|| (metadata.len(), metadata.modified().ok())))
}

impl DataFile {
    /// Opens `path` as Parquet if it ends in `.parquet` or `.pq`, and otherwise as CSV with `options`.
    pub(crate) fn open(path: &Path, options: &Csv) -> Result<Self> {
        let version = version(path)?;
        let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
        let format = match extension.is_some_and(|extension| extension == "parquet" || extension == "pq") {
            #[cfg(feature = "parquet")]
            true => Format::Parquet(super::parquet::ParquetFile::open(path)?),
            #[cfg(not(feature = "parquet"))]
            true => return Err(whole_file(path, FileProblem::ParquetDisabled)),
            false => Format::Csv(Box::new(CsvFile::open(path, options)?)),
        };
        Ok(Self { path: path.into(), version, format })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// A hash of the file's full path, length and time of change, by which two processes know it for the same.
    #[cfg(feature = "distributed")]
    pub(crate) fn stamp(&self) -> Option<u64> {
        use std::hash::BuildHasher;
        Some(rustc_hash::FxBuildHasher.hash_one((self.path.canonicalize().ok()?, self.version?)))
    }

    /// The names of all columns that can be read.
    pub(crate) fn names(&self) -> Vec<&str> {
        let names: &[Option<Arc<str>>] = match &self.format {
            Format::Csv(file) => file.names(),
            #[cfg(feature = "parquet")]
            Format::Parquet(file) => file.names(),
        };
        names.iter().flatten().map(|name| &**name).collect()
    }

    /// All rows of these columns, or of every column.
    pub(crate) fn read(&self, columns: Option<&[String]>) -> Result<Table<'static>> {
        match &self.format {
            Format::Csv(file) => file.read(columns),
            #[cfg(feature = "parquet")]
            Format::Parquet(file) => file.read(columns),
        }
    }

    /// Starts a pass over these columns. No batch is empty, and the pass ends at its first error.
    pub(crate) fn batches(&self, columns: &[String]) -> Result<Batches<'_>> {
        self.check_unchanged()?;
        let mut next_batch: Box<dyn FnMut() -> Result<Option<Table<'static>>> + Send> = match &self.format {
            Format::Csv(file) => Box::new(file.batches(columns)?),
            #[cfg(feature = "parquet")]
            Format::Parquet(file) => Box::new(file.batches(columns)?),
        };
        let mut ended = false;
        Ok(Box::new(std::iter::from_fn(move || {
            if ended {
                return None;
            }
            let batch = next_batch().and_then(|batch| self.check_unchanged().map(|()| batch)).transpose();
            ended = !matches!(batch, Some(Ok(_)));
            batch
        })))
    }

    fn check_unchanged(&self) -> Result<()> {
        if version(&self.path)? == self.version {
            Ok(())
        } else {
            Err(whole_file(&self.path, FileProblem::Changed))
        }
    }
}

fn whole_file(path: &Path, problem: FileProblem) -> crate::Error {
    DataError::File { file: path.display().to_string(), line: None, problem }.into()
}

impl Table<'static> {
    /// Reads a CSV file, finding its dialect and header. [`Csv`] states them outright and chooses columns.
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        Csv::new().read(path)
    }

    /// Reads a file as Parquet if its name ends in `.parquet` or `.pq`, and otherwise as CSV.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        DataFile::open(path.as_ref(), &Csv::new())?.read(None)
    }

    /// Reads only these columns of a file, as [`Table::read`] does.
    pub fn read_columns(
        path: impl AsRef<Path>,
        columns: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        DataFile::open(path.as_ref(), &Csv::new())?.read(Some(&super::csv::owned(columns)))
    }

    /// Reads every column of numbers, truth values or text from a Parquet file.
    #[cfg(feature = "parquet")]
    pub fn read_parquet(path: impl AsRef<Path>) -> Result<Self> {
        super::parquet::ParquetFile::open(path.as_ref())?.read(None)
    }
}
