//! CSV files as spreadsheets and statistics programs save them.

mod cells;
mod chunks;
mod dialect;
mod header;
mod notation;
mod options;
mod pass;
mod records;
mod rows;
mod source;

use std::{path::Path, sync::Arc};

use encoding_rs::Encoding;
use rayon::prelude::*;

pub use self::options::Csv;
pub(super) use self::options::owned;
use self::{
    cells::Reading,
    chunks::{CHUNK_BYTES, Chunk, MAX_RECORD_BYTES},
    dialect::{Sample, check_options},
    header::Layout,
    pass::{Groups, Pass},
    records::count_lines,
    rows::{Choice, Rows},
    source::{Contents, Source},
};
use super::{choose_columns, io_error, progress_bar};
use crate::{
    data::Table,
    error::{DataError, FileProblem, Result},
};

/// A CSV file whose layout is known.
pub(super) struct CsvFile {
    source: Source,
    layout: Layout,
    options: Csv,
}

impl CsvFile {
    pub fn open(path: &Path, options: &Csv) -> Result<Self> {
        let name = path.display().to_string();
        // A pipe cannot be read twice.
        let contents = match path.is_file() {
            true => Contents::File(path.into()),
            false => Contents::Memory(std::fs::read(path).map_err(io_error(&name))?),
        };
        Self::new(&name, contents, options)
    }

    fn from_memory(contents: &[u8], options: &Csv) -> Result<Self> {
        Self::new("the CSV text", Contents::Memory(contents.to_vec()), options)
    }

    fn new(name: &str, contents: Contents, options: &Csv) -> Result<Self> {
        check_options(options)?;
        let encoding = options.encoding.as_ref().map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| DataError::CsvOption { problem: format!("there is no encoding {label:?}") })
        });
        let source = Source { name: name.into(), contents, encoding: encoding.transpose()? };
        let (head, is_cut) = source.head(options)?;
        let layout = if let Some(position) = memchr::memchr(0, &head) {
            Err((1 + count_lines(&head[..position]), FileProblem::NotText))
        } else if is_cut && count_lines(&head) == 0 {
            Err((1, FileProblem::LongRecord { limit: MAX_RECORD_BYTES }))
        } else {
            Layout::new(Sample::find(&head, is_cut, options), options)
        };
        Ok(Self {
            layout: layout.map_err(|problem| source.broken(problem))?,
            source,
            options: options.clone(),
        })
    }

    pub fn names(&self) -> &[Option<Arc<str>>] {
        &self.layout.names
    }

    pub fn read(&self, columns: Option<&[String]>) -> Result<Table<'static>> {
        let mut choices = self.choices(columns)?;
        let mut rows = self.read_rows(&choices)?;
        // Text that the first rows did not show calls for a second pass, as 007 cannot be had back from 7.
        if switch_misfits_to_text(&rows, &mut choices) {
            drop(rows);
            rows = self.read_rows(&choices)?;
            if switch_misfits_to_text(&rows, &mut choices) {
                return Err(DataError::File {
                    file: self.source.name.to_string(),
                    line: None,
                    problem: FileProblem::Changed,
                }
                .into());
            }
        }
        let origin = rows.origin(&self.source.name, 0);
        rows.into_table(&choices, &self.layout.notation, origin)
    }

    fn read_rows(&self, choices: &[Choice]) -> Result<Rows> {
        let bytes = match &self.source.contents {
            Contents::File(path) => path.metadata().map_err(io_error(&self.source.name))?.len(),
            Contents::Memory(_) => 0,
        };
        // A few chunks for each thread balance the work, and their memory is soon used again.
        let group_bytes = 6 * CHUNK_BYTES * rayon::current_num_threads();
        let mut groups = Groups::new(self, group_bytes, &progress_bar(&self.source.name, bytes, bytes))?;
        let mut rows = Rows::new(choices.len());
        while groups.parse_next(choices, &mut rows)?.is_some() {}
        Ok(rows)
    }

    pub fn batches(
        &self,
        columns: &[String],
    ) -> Result<impl FnMut() -> Result<Option<Table<'static>>> + use<'_>> {
        let mut pass = Pass::new(self, self.choices(Some(columns))?)?;
        Ok(move || pass.next_batch())
    }

    fn choices(&self, columns: Option<&[String]>) -> Result<Vec<Choice>> {
        let stated_text = choose_columns(self.names(), Some(&self.options.text))?;
        let choice = |(name, field)| {
            let is_stated = stated_text.iter().any(|&(_, stated)| stated == field);
            let reading = if is_stated { Reading::Categories } else { self.layout.readings[field] };
            Choice { name, field, reading }
        };
        Ok(choose_columns(self.names(), columns)?.into_iter().map(choice).collect())
    }

    /// Adds `chunks` to `rows`. Parses side by side, and reports the first problem in the order of the file.
    fn parse(&self, chunks: &[Chunk], choices: &[Choice], rows: &mut Rows) -> Result<()> {
        let parts: Vec<_> =
            chunks.par_iter().map(|chunk| Rows::parse(chunk, &self.layout, choices)).collect();
        let parts =
            parts.into_iter().collect::<Result<_, _>>().map_err(|problem| self.source.broken(problem))?;
        rows.append(parts, &self.layout.notation);
        Ok(())
    }
}

/// Marks as text the columns of numbers in which `rows` met some, and tells whether there were any.
fn switch_misfits_to_text(rows: &Rows, choices: &mut [Choice]) -> bool {
    let mut switched = false;
    for (cells, choice) in rows.columns.iter().zip(choices) {
        if cells.misfit.is_some() && choice.reading == Reading::Numbers {
            (choice.reading, switched) = (Reading::Identifiers, true);
        }
    }
    switched
}
