//! The values of the chosen columns: parsed chunk by chunk, then joined into a table.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    cells::{Cells, ChunkCells, Reading},
    chunks::Chunk,
    header::Layout,
    notation::Notation,
    records::{Field, Located, Records},
};
use crate::{
    data::{
        Table,
        origin::{Origin, Run},
    },
    error::{FileProblem, Result},
};

/// So many fields stay in the nearest cache.
const BATCH_FIELDS: usize = 512;

/// A column to read.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub name: Arc<str>,
    pub field: usize,
    pub reading: Reading,
}

/// Some consecutive rows of a file.
pub(super) struct Rows<C = Cells> {
    pub count: usize,
    pub columns: Vec<C>,
    /// The rows that are not on the line after the row before, with their lines.
    jumps: Vec<(usize, u64)>,
}

impl<C: Default> Rows<C> {
    pub fn new(columns: usize) -> Self {
        Self { count: 0, columns: (0..columns).map(|_| C::default()).collect(), jumps: Vec::new() }
    }
}

impl<'b> Rows<ChunkCells<'b>> {
    pub fn parse(chunk: &'b Chunk, layout: &Layout, choices: &[Choice]) -> Located<Self> {
        let mut rows = Self::new(choices.len());
        let mut records = Records::new(&chunk.bytes, layout.separator, chunk.first_line);
        let expected = layout.names.len();
        let most_rows = (chunk.lines as usize).min(chunk.bytes.len() / expected.max(1)) + 1;
        rows.columns
            .iter_mut()
            .zip(choices)
            .for_each(|(cells, choice)| cells.reserve(most_rows, choice.reading));
        let (mut batch, mut last) = (Vec::with_capacity(BATCH_FIELDS + expected), None);
        loop {
            let start = batch.len();
            let Some(line) = records.append(&mut batch)? else { break };
            let fields = &batch[start..];
            let Some(label) =
                fields.iter().find(|field| !field.bytes.is_empty() || expected == 1 && field.quoted)
            else {
                batch.truncate(start);
                continue;
            };
            if fields.len() != expected {
                return Err((line, FileProblem::Ragged { found: fields.len(), expected }));
            }
            if last.replace((line, *label)).is_none_or(|(previous, _)| line != previous + 1) {
                rows.jumps.push((rows.count, line));
            }
            rows.count += 1;
            if batch.len() >= BATCH_FIELDS {
                rows.take(&mut batch, layout, choices);
            }
        }
        rows.take(&mut batch, layout, choices);
        match last {
            Some((line, label))
                if chunk.may_end_in_totals && rows.count > 1 && is_totals(label.bytes, &chunk.bytes) =>
            {
                Err((line, FileProblem::Totals { label: String::from_utf8_lossy(label.bytes).into_owned() }))
            }
            _ => Ok(rows),
        }
    }

    /// Empties a `batch` of whole rows column by column, so that like fields follow each other.
    fn take(&mut self, batch: &mut Vec<Field<'b>>, layout: &Layout, choices: &[Choice]) {
        for (cells, choice) in self.columns.iter_mut().zip(choices) {
            let fields = batch.chunks_exact(layout.names.len()).map(|row| row[choice.field]);
            cells.extend(fields, choice.reading, &layout.notation);
        }
        batch.clear();
    }
}

impl Rows {
    pub fn append(&mut self, parts: Vec<Rows<ChunkCells>>, notation: &Notation) {
        let mut by_column: Vec<Vec<ChunkCells>> = self.columns.iter().map(|_| Vec::new()).collect();
        for part in parts {
            self.jumps.extend(part.jumps.iter().map(|&(row, line)| (self.count + row, line)));
            by_column.iter_mut().zip(part.columns).for_each(|(column, cells)| column.push(cells));
            self.count += part.count;
        }
        self.columns.par_iter_mut().zip(by_column).for_each(|(whole, parts)| {
            parts.into_iter().for_each(|part| whole.append(part, notation));
        });
    }

    pub fn origin(&self, file: &Arc<str>, rows_before: usize) -> Origin {
        let run = |&(row, line): &(usize, u64)| Run { row, file: Some(file.clone()), line: Some(line) };
        Origin::new(self.jumps.iter().map(run).collect(), rows_before)
    }

    pub fn into_table(
        self,
        choices: &[Choice],
        notation: &Notation,
        origin: Origin,
    ) -> Result<Table<'static>> {
        let columns = self.columns.into_par_iter().zip(choices);
        let columns =
            columns.map(|(cells, choice)| (choice.name.clone(), cells.finish(choice.reading, notation)));
        Table::assemble(columns.collect(), self.count, origin)
    }
}

/// Whether the last row's first value announces totals, and is not a category that other rows have too.
fn is_totals(label: &[u8], chunk: &[u8]) -> bool {
    let word = label.strip_suffix(b":").unwrap_or(label);
    let labels = ["total", "totals", "grand total", "sum"];
    let as_field =
        |&start: &usize| chunk.get(start + label.len()).is_none_or(|next| !next.is_ascii_alphanumeric());
    labels.iter().any(|total| total.as_bytes().eq_ignore_ascii_case(word))
        && memchr::memmem::find_iter(chunk, label).filter(as_field).count() == 1
}
