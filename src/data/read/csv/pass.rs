//! One pass over a file's rows, in bounded memory.

use std::io::{self, Read};

use indicatif::ProgressBar;

use super::{
    CsvFile,
    cells::Reading,
    chunks::{Chunk, ChunkError, Chunks},
    rows::{Choice, Rows},
    switch_misfits_to_text,
};
use crate::{
    data::{Table, column::Values, number_text::Shape, read::io_error},
    error::{DataError, Result, ValueFlaw},
};

/// The text in a batch. A byte of it becomes at most eight of values.
const BATCH_BYTES: usize = 8 << 20;

/// Groups of chunks, each parsed while the next is read.
pub(super) struct Groups<'f> {
    file: &'f CsvFile,
    chunks: Chunks<'f>,
    group_bytes: usize,
    ahead: Result<Vec<Chunk>, ChunkError>,
}

impl<'f> Groups<'f> {
    pub fn new(file: &'f CsvFile, group_bytes: usize, progress: &ProgressBar) -> Result<Self> {
        let (position, line) = file.layout.start;
        let mut text = file.source.text(progress)?;
        io::copy(&mut text.by_ref().take(position as u64), &mut io::sink())
            .map_err(io_error(&file.source.name))?;
        let mut chunks = Chunks::new(text, file.layout.separator, line, file.options.last_line);
        Ok(Self { file, ahead: chunks.next_group(group_bytes), chunks, group_bytes })
    }

    /// Adds the next group to `rows`, and returns it.
    pub fn parse_next(&mut self, choices: &[Choice], rows: &mut Rows) -> Result<Option<Vec<Chunk>>> {
        let group = match std::mem::replace(&mut self.ahead, Ok(Vec::new())) {
            Ok(group) if group.is_empty() => return Ok(None),
            Ok(group) => group,
            Err(ChunkError::Io(error)) => return Err(io_error(&self.file.source.name)(error)),
            Err(ChunkError::Broken(line, problem)) => return Err(self.file.source.broken((line, problem))),
        };
        let parsed;
        (self.ahead, parsed) = rayon::join(
            || self.chunks.next_group(self.group_bytes),
            || self.file.parse(&group, choices, rows),
        );
        parsed.map(|()| Some(group))
    }
}

/// A pass in batches. Earlier batches cannot be taken back, so a column keeps the kind of its first values.
pub(super) struct Pass<'f> {
    groups: Groups<'f>,
    choices: Vec<Choice>,
    /// By column, once it has had a value.
    kinds: Vec<Option<&'static str>>,
    rows_before: usize,
}

impl<'f> Pass<'f> {
    pub fn new(file: &'f CsvFile, choices: Vec<Choice>) -> Result<Self> {
        let groups = Groups::new(file, BATCH_BYTES, &ProgressBar::hidden())?;
        Ok(Self { kinds: vec![None; choices.len()], choices, groups, rows_before: 0 })
    }

    pub fn next_batch(&mut self) -> Result<Option<Table<'static>>> {
        let file = self.groups.file;
        let mut rows = Rows::new(self.choices.len());
        while let Some(group) = self.groups.parse_next(&self.choices, &mut rows)? {
            self.refuse_late_text(&rows)?;
            if switch_misfits_to_text(&rows, &mut self.choices) {
                rows = Rows::new(self.choices.len());
                file.parse(&group, &self.choices, &mut rows)?;
            }
            if rows.count > 0 {
                let origin = rows.origin(&file.source.name, self.rows_before);
                self.rows_before += rows.count;
                let table = rows.into_table(&self.choices, &file.layout.notation, origin)?;
                self.settle_kinds(&table)?;
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    fn refuse_late_text(&self, rows: &Rows) -> Result<()> {
        for ((cells, choice), kind) in rows.columns.iter().zip(&self.choices).zip(&self.kinds) {
            if let (Some((row, value)), Reading::Numbers, Some(_)) = (&cells.misfit, choice.reading, kind) {
                let location = rows.origin(&self.groups.file.source.name, self.rows_before).locate(*row);
                let flaw = if let Shape::Flawed(flaw) = Shape::of_unreadable(value) {
                    flaw
                } else {
                    ValueFlaw::StrayWord
                };
                return Err(DataError::FlawedValue {
                    column: choice.name.to_string(),
                    location,
                    value: value.clone(),
                    flaw,
                }
                .into());
            }
        }
        Ok(())
    }

    fn settle_kinds(&mut self, table: &Table) -> Result<()> {
        for (choice, kind) in self.choices.iter_mut().zip(&mut self.kinds) {
            let column = table.column(&choice.name)?;
            if column.is_blank() {
                continue;
            }
            let (first, second) = (*kind.get_or_insert(column.kind()), column.kind());
            if first != second {
                // Only truth values can turn into text, and this names the row where they do.
                table.logical(&choice.name)?;
                return Err(DataError::MixedKinds { column: choice.name.to_string(), first, second }.into());
            }
            if choice.reading != Reading::Categories && matches!(column.values(), Values::Factor(..)) {
                choice.reading = Reading::Text;
            }
        }
        Ok(())
    }
}
