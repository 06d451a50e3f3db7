//! The values of one column, from fields to a [`Column`].

use rustc_hash::FxHashMap;

use super::{notation::Notation, records::Field};
use crate::{
    data::{
        Column, FactorColumn, LevelOrder,
        column::{Flaw, Values},
        factor::FactorBuilder,
    },
    error::ValueFlaw,
};

/// How a column's fields are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Numbers,
    /// Text, or truth values if all are TRUE or FALSE.
    TextOrTruth,
    Text,
    /// Text with so many distinct values that finding its levels is put off until it is used.
    Identifiers,
    /// Text at the user's word, so never suspected of being numbers.
    Categories,
}

/// A column's fields in one chunk.
#[derive(Default)]
pub(super) struct ChunkCells<'b> {
    numbers: Vec<f64>,
    misfit: Option<(usize, Field<'b>)>,
    /// Text is decoded once per distinct field, which these codes index.
    codes: Vec<u32>,
    distinct: Vec<Field<'b>>,
    code_of_field: FxHashMap<Field<'b>, u32>,
    code_of_short_field: FxHashMap<(u64, u8), u32>,
    stored: StoredFields,
}

impl<'b> ChunkCells<'b> {
    pub fn reserve(&mut self, rows: usize, reading: Reading) {
        match reading {
            Reading::Numbers => self.numbers.reserve_exact(rows),
            Reading::Identifiers => self.stored.ends.reserve_exact(rows),
            _ => self.codes.reserve_exact(rows),
        }
    }

    #[inline]
    pub fn extend(&mut self, fields: impl Iterator<Item = Field<'b>>, reading: Reading, notation: &Notation) {
        match reading {
            Reading::Numbers => {
                let first = self.numbers.len();
                self.numbers.extend(fields.enumerate().map(|(index, field)| {
                    notation.value(field.bytes).unwrap_or_else(|| {
                        self.misfit.get_or_insert((first + index, field));
                        f64::NAN
                    })
                }));
            }
            Reading::Identifiers => fields.for_each(|field| self.stored.push(field)),
            _ => self.codes.extend(fields.map(|field| {
                let next = self.distinct.len() as u32;
                let code = match packed(field) {
                    Some(key) => *self.code_of_short_field.entry(key).or_insert(next),
                    None => *self.code_of_field.entry(field).or_insert(next),
                };
                if code == next {
                    self.distinct.push(field);
                }
                code
            })),
        }
    }
}

/// A field of up to eight bytes as a key that is compared without a call. The loads overlap to cover them all.
#[inline]
fn packed(Field { bytes, quoted }: Field) -> Option<(u64, u8)> {
    let length = bytes.len();
    let bits = match length {
        1..=3 => u64::from(u32::from_le_bytes([bytes[0], bytes[length / 2], bytes[length - 1], 0])),
        4..=8 => {
            u64::from(u32::from_le_bytes(*bytes.first_chunk()?)) << 32
                | u64::from(u32::from_le_bytes(*bytes.last_chunk()?))
        }
        _ => return None,
    };
    Some((bits, 2 * length as u8 + u8::from(quoted)))
}

/// Fields copied end to end.
#[derive(Default)]
struct StoredFields {
    bytes: Vec<u8>,
    /// Where each ends, and whether it was quoted.
    ends: Vec<(u32, bool)>,
}

impl StoredFields {
    fn push(&mut self, field: Field) {
        self.bytes.extend_from_slice(field.bytes);
        self.ends.push((self.bytes.len() as u32, field.quoted));
    }

    fn iter(&self) -> impl Iterator<Item = Field<'_>> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|&(end, _)| end));
        starts
            .zip(&self.ends)
            .map(|(start, &(end, quoted))| Field { bytes: &self.bytes[start as usize..end as usize], quoted })
    }
}

/// A column's values over many chunks.
#[derive(Default)]
pub(super) struct Cells {
    numbers: Vec<f64>,
    /// The first row, with its text, that is not a number in a column read as numbers.
    pub misfit: Option<(usize, String)>,
    text: FactorBuilder,
    /// The first value that is not UTF-8.
    undecodable: Option<String>,
    stored: Vec<StoredFields>,
}

impl Cells {
    pub fn append(&mut self, part: ChunkCells, notation: &Notation) {
        if let (None, Some((row, field))) = (&self.misfit, part.misfit) {
            self.misfit = Some((self.numbers.len() + row, String::from_utf8_lossy(field.bytes).into_owned()));
        }
        self.numbers.extend_from_slice(&part.numbers);
        let recoded: Vec<u32> = part.distinct.iter().map(|&field| self.code(field, notation)).collect();
        self.text.codes.extend(part.codes.iter().map(|&code| recoded[code as usize]));
        if !part.stored.ends.is_empty() {
            self.stored.push(part.stored);
        }
    }

    fn code(&mut self, field: Field, notation: &Notation) -> u32 {
        match field.text() {
            Some(text) if notation.is_missing(text.as_bytes()) => FactorColumn::MISSING,
            Some(text) => self.text.code(&text),
            None => {
                // Escapes keep distinct values distinct, which replacement characters would not.
                let escaped = field.bytes.escape_ascii().to_string();
                self.undecodable.get_or_insert_with(|| escaped.clone());
                self.text.code(&escaped)
            }
        }
    }

    pub fn finish(mut self, reading: Reading, notation: &Notation) -> Column<'static> {
        match reading {
            Reading::Numbers => {
                self.numbers.shrink_to_fit();
                Column::numbers(self.numbers)
            }
            Reading::Identifiers => {
                let notation = notation.clone();
                Column::deferred(move || {
                    for part in std::mem::take(&mut self.stored) {
                        let codes: Vec<u32> = part.iter().map(|field| self.code(field, &notation)).collect();
                        self.text.codes.extend(codes);
                    }
                    self.finish_text(Reading::TextOrTruth, &notation)
                })
            }
            _ => self.finish_text(reading, notation),
        }
    }

    fn finish_text(self, reading: Reading, notation: &Notation) -> Column<'static> {
        let factor = self.text.finish(LevelOrder::Alphabetical);
        let undecodable =
            self.undecodable.and_then(|value| Some(factor.find(|code| factor.levels[code] == value)?.0));
        match (undecodable, reading, truth_values(&factor)) {
            (Some(row), ..) => Values::Factor(factor, Some(Flaw { row, cause: ValueFlaw::Encoding })).into(),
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
