//! Which record is the header, and what each field of a row is.

use std::{cmp::Reverse, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Csv,
    cells::Reading,
    dialect::{Record, Sample},
    notation::Notation,
    records::{Field, Located},
};
use crate::error::FileProblem;

/// The header is among this many records.
const MAX_PREAMBLE: usize = 100;

/// Where a file's rows are and how they are written.
#[derive(Debug)]
pub(super) struct Layout {
    pub separator: u8,
    pub notation: Notation,
    /// For each field of a row; `None` for an index or an empty column.
    pub names: Vec<Option<Arc<str>>>,
    /// For each field, what the first rows suggest.
    pub readings: Vec<Reading>,
    /// The byte and the line at which the rows start.
    pub start: (usize, u64),
}

impl Layout {
    pub fn new(sample: Sample, options: &Csv) -> Located<Self> {
        let notation = sample.notation(options);
        if sample.records.is_empty() {
            return Err(sample.problem.unwrap_or((sample.start.1, FileProblem::NoHeader)));
        }
        let (names, start, rows) = if let Some(names) = &options.names {
            (names.iter().map(|name| Some(name.as_str().into())).collect(), sample.start, &sample.records[..])
        } else {
            let index = if options.first_line.is_some() { 0 } else { find_header(&sample, &notation) };
            let (header, rows) = (&sample.records[index], &sample.records[index + 1..]);
            let is_row = options.first_line.is_none() && is_all_numbers(header, &notation);
            // A line that cannot be split, just above, was more likely the header than a title.
            match &sample.problem {
                Some(problem) if problem.0 < header.line && (is_row || options.first_line.is_some()) => {
                    return Err(problem.clone());
                }
                _ if is_row => return Err((header.line, FileProblem::NoHeader)),
                _ => (name_fields(header, rows, sample.width)?, header.next, rows),
            }
        };
        let readings = (0..names.len()).map(|index| guess_reading(rows, index, &notation)).collect();
        Ok(Self { separator: sample.separator, readings, notation, names, start })
    }
}

fn values<'r>(rows: &'r [Record], index: usize) -> impl Iterator<Item = &'r Field<'r>> {
    rows.iter().filter_map(move |row| row.fields.get(index)).filter(|field| !field.bytes.is_empty())
}

fn guess_reading(rows: &[Record], index: usize, notation: &Notation) -> Reading {
    const FEW_LEVELS: usize = 25;
    if values(rows, index).all(|field| notation.value(field.bytes).is_some()) {
        return Reading::Numbers;
    }
    // Identifiers keep bringing new values, whereas the levels of a factor soon recur.
    let (earlier, later) = rows.split_at(rows.len() / 2);
    let [earlier, later] = [earlier, later].map(|rows| values(rows, index).collect::<FxHashSet<_>>());
    let recurring = later.intersection(&earlier).count();
    if later.len() > FEW_LEVELS && 10 * recurring < later.len() {
        Reading::Identifiers
    } else {
        Reading::TextOrTruth
    }
}

/// The header is the fullest record above the first that has numbers where the rows have them.
fn find_header(sample: &Sample, notation: &Notation) -> usize {
    let records = &sample.records[..sample.records.len().min(MAX_PREAMBLE)];
    // The later records are surely rows, however long the notes above them.
    let body = &sample.records[sample.records.len() / 2..];
    let is_numeric = |&index: &usize| {
        let present = || values(body, index).filter(|field| !notation.is_missing(field.bytes));
        let numbers = present().filter(|field| notation.is_number(field.bytes)).count();
        numbers > 0 && 2 * numbers >= present().count()
    };
    let numeric: Vec<usize> = (0..sample.width).filter(is_numeric).collect();
    let is_row = |record: &Record| {
        let cells = || numeric.iter().map(|&index| record.fields[index].bytes);
        record.fields.len() == sample.width
            && cells().all(|cell| notation.value(cell).is_some())
            && cells().any(|cell| notation.is_number(cell))
    };
    let first_row = records.iter().position(is_row);
    // The first field counts as filled, since an index has no name.
    let filled =
        |record: &Record| 1 + record.fields[1..].iter().filter(|field| !field.bytes.is_empty()).count();
    let mut blocks = 0;
    let merit = |(index, record): (usize, &Record)| {
        // Notes are often set off by an empty row. Without a known first row, that may lie among the rows.
        blocks += usize::from(record.follows_blank && first_row.is_some());
        let fits = record.fields.len().abs_diff(sample.width) <= 1;
        let is_comment = record.fields[0].bytes.starts_with(b"#");
        let has_number = record.fields.iter().any(|field| notation.is_number(field.bytes));
        let fullness =
            if first_row.is_some() { filled(record) } else { filled(record).min(sample.width / 2 + 1) };
        (
            fits,
            fullness.min(sample.width),
            !has_number,
            !is_comment,
            blocks,
            record.fields.len() == sample.width,
            Reverse(index),
        )
    };
    let best = records[..first_row.unwrap_or(records.len())].iter().enumerate().map(merit).max();
    match (best, first_row) {
        // Below a bare title, what looked like the first row is a header with names such as 2024.
        (Some((_, 1, ..)), Some(row))
            if filled(&records[row]) > 1 && !is_all_numbers(&records[row], notation) =>
        {
            row
        }
        (Some((.., Reverse(index))), _) => index,
        (None, _) => 0,
    }
}

/// Whether a record has only numbers, other than the 0, 1, 2, .. by which pandas names columns.
fn is_all_numbers(record: &Record, notation: &Notation) -> bool {
    let filled = || record.fields.iter().filter(|field| !field.bytes.is_empty());
    let counts = filled().zip(0..).all(|(field, count)| field.bytes == count.to_string().as_bytes());
    !counts && filled().all(|field| notation.value(field.bytes).is_some())
}

fn name_fields(header: &Record, rows: &[Record], width: usize) -> Located<Vec<Option<Arc<str>>>> {
    let names: Option<Vec<_>> = header.fields.iter().map(Field::text).collect();
    let mut names = names.ok_or((header.line, FileProblem::Encoding))?;
    let is_empty = |index: usize| values(rows, index).next().is_none();
    if names.len() < width && (names.len()..width).all(is_empty) {
        // Separators trail the rows but not the header.
        names.resize(width, "".into());
    } else if names.len() > width && names[width..].iter().all(|name| name.is_empty()) {
        names.truncate(width);
    } else if names.len() + 1 == width && has_row_names(rows) {
        names.insert(0, "".into());
    }
    let first_filled = (0..names.len()).find(|&index| !names[index].is_empty() || !is_empty(index));
    let mut seen = FxHashMap::default();
    let name = |(index, name): (usize, &std::borrow::Cow<str>)| {
        let is_index =
            Some(index) == first_filled && names.len() > 1 && (name.is_empty() || name == "Unnamed: 0");
        if is_index || name.is_empty() && is_empty(index) {
            return Ok(None);
        }
        let name: Arc<str> = if name.is_empty() { format!("V{}", index + 1).into() } else { (**name).into() };
        match seen.insert(name.clone(), index + 1) {
            Some(first) => Err((
                header.line,
                FileProblem::DuplicateName { name: name.to_string(), first, second: index + 1 },
            )),
            None => Ok(Some(name)),
        }
    };
    names.iter().enumerate().map(name).collect()
}

/// R's `write.table` starts each row with a name in quotes, and gives those no heading. Without the quotes,
/// the rows may as well have been widened by a stray separator.
fn has_row_names(rows: &[Record]) -> bool {
    let mut seen = FxHashSet::default();
    values(rows, 0).all(|field| field.quoted && seen.insert(field.bytes))
}
