//! The values of a design's columns in one table. Numbers are borrowed and factors stay codes.

use std::borrow::Cow;

use super::encoding::{Coding, Encoding, Part, term_label};
use crate::{
    data::{FactorColumn, NumericColumn, RowSet, Table, formula::Variable},
    error::{DataError, Error, Result},
};

/// A design matrix. Every slice is indexed by table row, and holds anything in the rows not in use.
#[derive(Clone, Debug)]
pub(crate) struct Design<'t> {
    /// In column order.
    pub pieces: Vec<Piece<'t>>,
    pub offset: Option<Cow<'t, [f64]>>,
}

/// The columns of one term.
#[derive(Clone, Debug)]
pub(crate) enum Piece<'t> {
    Intercept,
    Numeric(Cow<'t, [f64]>),
    /// `width` columns, of which a row has at most one that is not 0. That one holds `multiplier`, or 1.
    Coded {
        codes: Cow<'t, [u32]>,
        /// Relative to the piece, or [`Piece::BASELINE`]. The codes of rows in use are in range.
        column_of_code: Vec<u32>,
        width: usize,
        multiplier: Option<Cow<'t, [f64]>>,
    },
}

impl Piece<'_> {
    /// Stands for the column of a code that has none.
    pub(crate) const BASELINE: u32 = u32::MAX;

    pub(crate) fn width(&self) -> usize {
        if let Self::Coded { width, .. } = self { *width } else { 1 }
    }

    /// The one column, relative to the piece, in which a row in use may be other than 0, with its value.
    #[inline]
    pub(crate) fn entry(&self, row: usize) -> Option<(usize, f64)> {
        match self {
            Self::Intercept => Some((0, 1.0)),
            Self::Numeric(values) => Some((0, values[row])),
            Self::Coded { codes, column_of_code, multiplier, .. } => {
                let column = column_of_code[codes[row] as usize];
                let value = multiplier.as_ref().map_or(1.0, |values| values[row]);
                (column != Self::BASELINE).then_some((column as usize, value))
            }
        }
    }
}

/// A variable's values, checked in the rows in use.
#[derive(Clone)]
enum Checked<'t> {
    Numbers(Cow<'t, [f64]>),
    Factor(Coded<'t>),
}

/// The table's own codes, and the encoding's level for each.
#[derive(Clone)]
struct Coded<'t> {
    codes: Cow<'t, [u32]>,
    level_of_code: Vec<Option<u32>>,
}

impl Coded<'_> {
    fn column_of_code(&self, part: Part) -> Vec<u32> {
        let column = |level: &Option<u32>| level.and_then(|level| level.checked_sub(part.first_level as u32));
        self.level_of_code.iter().map(|level| column(level).unwrap_or(Piece::BASELINE)).collect()
    }
}

impl Encoding {
    /// The design for these rows of any table that has the columns.
    pub(crate) fn design<'t>(&self, table: &'t Table, rows: &RowSet) -> Result<Design<'t>> {
        let builder = Builder { encoding: self, table, rows };
        let variables = self.terms.variables.iter().zip(&self.codings);
        let mut values: Vec<_> = variables
            .map(|(variable, coding)| builder.check(variable, coding).map(Some))
            .collect::<Result<_>>()?;
        // The last term that needs a variable takes its values, so that computed ones are not copied.
        let mut uses = vec![0; values.len()];
        self.parts.iter().flatten().for_each(|part| uses[part.variable] += 1);
        let mut pieces = Vec::with_capacity(self.parts.len() + 1);
        pieces.extend(self.has_intercept().then_some(Piece::Intercept));
        for parts in &self.parts {
            let operands = parts.iter().filter_map(|&part| {
                uses[part.variable] -= 1;
                let slot = &mut values[part.variable];
                Some((part, if uses[part.variable] == 0 { slot.take() } else { slot.clone() }?))
            });
            pieces.push(builder.piece(parts, operands)?);
        }
        Ok(Design { pieces, offset: builder.offset()? })
    }
}

struct Builder<'e, 't> {
    encoding: &'e Encoding,
    table: &'t Table<'t>,
    rows: &'e RowSet,
}

impl<'t> Builder<'_, 't> {
    fn check(&self, variable: &Variable, coding: &Coding) -> Result<Checked<'t>> {
        let factor = match (coding, variable.plain_column()) {
            (Coding::Numbers, _) => {
                return self
                    .finite(variable.numbers(self.table)?, || variable.label.clone())
                    .map(Checked::Numbers);
            }
            (Coding::Logical, Some(name)) => FactorColumn::of_truths(&self.table.logical(name)?.values),
            _ => variable.factor(self.table)?,
        };
        let known = if let Coding::Factor(levels) = coding { levels.as_slice() } else { &factor.levels };
        let level_of_code = factor.positions_in(known);
        let unknown =
            |&row: &usize| level_of_code.get(factor.codes[row] as usize).is_none_or(Option::is_none);
        if (factor.missing > 0 || level_of_code.contains(&None))
            && let Some(row) = self.rows.iter().find(unknown)
        {
            let column = variable.label.clone();
            let Some(level) = factor.label(row) else { return Err(self.not_finite(column, row, f64::NAN)) };
            let (level, location, known) = (level.to_owned(), self.table.locate(row), known.to_vec());
            return Err(DataError::UnseenLevel { column, level, location, known }.into());
        }
        Ok(Checked::Factor(Coded { codes: factor.codes, level_of_code }))
    }

    fn piece(
        &self,
        parts: &[Part],
        operands: impl Iterator<Item = (Part, Checked<'t>)>,
    ) -> Result<Piece<'t>> {
        let mut factors = Vec::new();
        let mut multiplier: Option<Cow<[f64]>> = None;
        for (part, operand) in operands {
            match (operand, &mut multiplier) {
                (Checked::Factor(coded), _) => factors.push((part, coded)),
                (Checked::Numbers(values), None) => multiplier = Some(values),
                (Checked::Numbers(values), Some(product)) => {
                    product.to_mut().iter_mut().zip(&*values).for_each(|(product, value)| *product *= value);
                }
            }
        }
        if parts.len() - factors.len() > 1 {
            let check = |product| {
                self.finite(NumericColumn::new(product), || term_label(&self.encoding.terms, parts))
            };
            multiplier = multiplier.map(check).transpose()?;
        }
        let width = parts.iter().map(|part| part.width).product();
        let (codes, column_of_code) = if factors.len() > 1 {
            (
                self.combine(&factors, width as u32).into(),
                (0..width as u32).chain([Piece::BASELINE]).collect(),
            )
        } else if let Some((part, coded)) = factors.pop() {
            let column_of_code = coded.column_of_code(part);
            (coded.codes, column_of_code)
        } else {
            return Ok(multiplier.map_or(Piece::Intercept, Piece::Numeric));
        };
        Ok(Piece::Coded { codes, column_of_code, width, multiplier })
    }

    /// Each row's column in an interaction of factors, or `width` if it has none.
    fn combine(&self, factors: &[(Part, Coded)], width: u32) -> Vec<u32> {
        let mut combined = vec![0; self.table.rows()];
        let mut stride = 1;
        for (part, coded) in factors {
            let columns = coded.column_of_code(*part);
            for (total, &code) in combined.iter_mut().zip(&*coded.codes) {
                let column = columns.get(code as usize).copied().unwrap_or(Piece::BASELINE);
                *total = column.saturating_mul(stride).saturating_add(*total).min(width);
            }
            stride *= part.width as u32;
        }
        combined
    }

    fn offset(&self) -> Result<Option<Cow<'t, [f64]>>> {
        let mut total: Option<Cow<[f64]>> = None;
        for offset in self.encoding.terms.offsets.iter() {
            let values = self.finite(offset.numbers(self.table)?, || format!("offset({})", offset.label))?;
            match &mut total {
                Some(total) => {
                    total.to_mut().iter_mut().zip(&*values).for_each(|(total, value)| *total += value)
                }
                None => total = Some(values),
            }
        }
        Ok(total)
    }

    fn finite(&self, numbers: NumericColumn<'t>, term: impl FnOnce() -> String) -> Result<Cow<'t, [f64]>> {
        if !numbers.is_finite()
            && let Some(row) = self.rows.iter().find(|&row| !numbers.values[row].is_finite())
        {
            return Err(self.not_finite(term(), row, numbers.values[row]));
        }
        Ok(numbers.values)
    }

    fn not_finite(&self, term: String, row: usize, value: f64) -> Error {
        DataError::NotFinite { term, location: self.table.locate(row), value }.into()
    }
}
