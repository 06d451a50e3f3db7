//! The values of the chosen columns: parsed chunk by chunk, then joined into a table.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    chunks::Chunk,
    header::Layout,
    notation::Notation,
    records::{Field, Located, Records},
};
use crate::{
    data::{
        Column, FactorColumn, LevelOrder, Table,
        column::{Flaw, Values},
        factor::FactorBuilder,
        origin::{Origin, Run},
    },
    error::{FileProblem, Result, ValueFlaw},
};

/// How a column's fields are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Numbers,
    /// Text, or truth values if all are TRUE or FALSE.
    TextOrTruth,
    Text,
    /// Text at the user's word, so never suspected of being numbers.
    Categories,
}

/// A column to read.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub name: Arc<str>,
    pub field: usize,
    pub reading: Reading,
}

/// The values of one column. Only one of `numbers` and `text` is filled.
#[derive(Default)]
pub(super) struct Cells {
    numbers: Vec<f64>,
    text: FactorBuilder,
    /// The first row, with its text, that does not suit the column's reading.
    pub misfit: Option<(usize, String)>,
}

/// Some consecutive rows of a file.
pub(super) struct Rows {
    pub count: usize,
    pub columns: Vec<Cells>,
    /// The rows that are not on the line after the row before, with their lines.
    jumps: Vec<(usize, u64)>,
}

impl Rows {
    pub fn new(columns: usize) -> Self {
        Self { count: 0, columns: (0..columns).map(|_| Cells::default()).collect(), jumps: Vec::new() }
    }

    pub fn parse(chunk: &Chunk, layout: &Layout, choices: &[Choice]) -> Located<Self> {
        let mut rows = Self::new(choices.len());
        let mut records = Records::new(&chunk.bytes, layout.separator, chunk.first_line);
        let expected = layout.names.len();
        let (mut fields, mut last) = (Vec::with_capacity(expected), None);
        while let Some(line) = records.read(&mut fields)? {
            let Some(label) =
                fields.iter().find(|field| !field.bytes.is_empty() || expected == 1 && field.quoted)
            else {
                continue;
            };
            if fields.len() != expected {
                return Err((line, FileProblem::Ragged { found: fields.len(), expected }));
            }
            if last.replace((line, *label)).is_none_or(|(previous, _)| line != previous + 1) {
                rows.jumps.push((rows.count, line));
            }
            for (cells, choice) in rows.columns.iter_mut().zip(choices) {
                cells.push(fields[choice.field], choice.reading, &layout.notation, rows.count);
            }
            rows.count += 1;
        }
        match last {
            Some((line, label))
                if chunk.may_end_in_totals && rows.count > 1 && is_totals(label.bytes, &chunk.bytes) =>
            {
                Err((line, FileProblem::Totals { label: String::from_utf8_lossy(label.bytes).into_owned() }))
            }
            _ => Ok(rows),
        }
    }

    pub fn append(&mut self, parts: Vec<Self>) {
        let mut by_column: Vec<Vec<(usize, Cells)>> = self.columns.iter().map(|_| Vec::new()).collect();
        for part in parts {
            self.jumps.extend(part.jumps.iter().map(|&(row, line)| (self.count + row, line)));
            by_column
                .iter_mut()
                .zip(part.columns)
                .for_each(|(column, cells)| column.push((self.count, cells)));
            self.count += part.count;
        }
        self.columns.par_iter_mut().zip(by_column).for_each(|(whole, parts)| {
            for (start, part) in parts {
                whole.numbers.extend_from_slice(&part.numbers);
                whole.text.append(&part.text.finish_unsorted());
                whole.misfit = whole.misfit.take().or(part.misfit.map(|(row, text)| (start + row, text)));
            }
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

impl Cells {
    #[inline]
    fn push(&mut self, field: Field, reading: Reading, notation: &Notation, row: usize) {
        if reading == Reading::Numbers {
            let value = notation.value(field.bytes);
            self.numbers.push(value.unwrap_or(f64::NAN));
            if value.is_none() {
                self.misfit.get_or_insert_with(|| (row, String::from_utf8_lossy(field.bytes).into_owned()));
            }
        } else if let Some(text) = field.text() {
            self.text.push(Some(&*text).filter(|text| !notation.is_missing(text.as_bytes())));
        } else {
            // Escapes keep distinct values distinct, which replacement characters would not.
            let escaped = field.bytes.escape_ascii().to_string();
            self.text.push(Some(&escaped));
            self.misfit.get_or_insert((row, escaped));
        }
    }

    fn finish(mut self, reading: Reading, notation: &Notation) -> Column<'static> {
        if reading == Reading::Numbers {
            self.numbers.shrink_to_fit();
            return Column::numbers(self.numbers);
        }
        let factor = self.text.finish(LevelOrder::Alphabetical);
        match (self.misfit, reading, truth_values(&factor)) {
            (Some((row, _)), ..) => {
                Column(Values::Factor(factor, Some(Flaw { row, cause: ValueFlaw::Encoding })))
            }
            (_, Reading::Categories, _) => Column::categories(factor),
            (_, Reading::TextOrTruth, Some(truths)) => Column::logical(factor.spread(&truths, f64::NAN)),
            _ => Column::text_in_notation(factor, &|text| notation.shape(text)),
        }
    }
}

/// Each level as 0 or 1, if all are TRUE or FALSE in any case, or the levels are T and F. An F alone may be a sex.
fn truth_values(factor: &FactorColumn) -> Option<Vec<f64>> {
    if *factor.levels == ["F", "T"] {
        return Some(vec![0.0, 1.0]);
    }
    let truth = |level: &String| ["false", "true"].iter().position(|word| level.eq_ignore_ascii_case(word));
    factor.levels.iter().map(|level| Some(truth(level)? as f64)).collect()
}
