//! A table's column seen as numbers, truth values or a factor, or the reason why it cannot be.

use super::{
    FactorColumn, NumericColumn, Table,
    column::{Flaw, Values},
    number_text::{format_number, parse_number},
};
use crate::error::{DataError, Error, Result};

impl Table<'_> {
    /// The values of a column of numbers, with NaN where one is missing. Truth values are 0 and 1.
    pub fn numbers(&self, name: &str) -> Result<&[f64]> {
        match self.column(name)?.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => Ok(&numbers.values),
            Values::Factor(factor, flaw) => Err(self.not_numeric(name, factor, *flaw)),
        }
    }

    /// The values of any column as text, with `None` where one is missing.
    pub fn text(&self, name: &str) -> Result<Vec<Option<String>>> {
        if let Values::Numbers(numbers) = self.column(name)?.values() {
            return Ok(numbers
                .values
                .iter()
                .map(|value| (!value.is_nan()).then(|| value.to_string()))
                .collect());
        }
        let factor = self.factor(name)?;
        Ok((0..self.rows()).map(|row| factor.label(row).map(str::to_owned)).collect())
    }

    /// A column as numbers; truth values are 0 and 1.
    pub(crate) fn numeric(&self, name: &str) -> Result<NumericColumn<'_>> {
        let column = self.column(name)?;
        match column.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => Ok(numbers.borrowed()),
            Values::Factor(..) if column.is_blank() => Ok(NumericColumn::new(vec![f64::NAN; self.rows()])),
            Values::Factor(factor, flaw) => Err(self.not_numeric(name, factor, *flaw)),
        }
    }

    /// A column of 0/1, TRUE/FALSE or yes/no, as 0 and 1.
    pub(crate) fn logical(&self, name: &str) -> Result<NumericColumn<'_>> {
        let refuse = |row, value| {
            Err(DataError::NotLogical { column: name.to_owned(), location: self.locate(row), value }.into())
        };
        match self.column(name)?.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => {
                let binary =
                    numbers.range.all_integers && numbers.range.min >= 0.0 && numbers.range.max <= 1.0;
                let other = |&value: &f64| value != 0.0 && value != 1.0 && !value.is_nan();
                match if binary { None } else { numbers.values.iter().position(other) } {
                    Some(row) => refuse(row, format_number(numbers.values[row])),
                    None => Ok(numbers.borrowed()),
                }
            }
            Values::Factor(factor, _) => {
                let truths: Vec<f64> = factor.levels.iter().map(|level| truth_value(level)).collect();
                match factor.find(|code| truths[code].is_nan()) {
                    Some((row, level)) => refuse(row, level.to_owned()),
                    None => Ok(NumericColumn::new(factor.spread(&truths, f64::NAN))),
                }
            }
        }
    }

    /// Any column as a factor, as R's `factor()` makes it.
    pub(crate) fn factor(&self, name: &str) -> Result<FactorColumn<'_>> {
        match self.column(name)?.values() {
            Values::Numbers(numbers) => FactorColumn::of_numbers(numbers)
                .ok_or_else(|| DataError::InexactLevels { column: name.to_owned() }.into()),
            Values::Logical(truths) => Ok(FactorColumn::of_truths(&truths.values)),
            Values::Factor(factor, _) => Ok(factor.borrowed()),
        }
    }

    pub(super) fn not_numeric(&self, name: &str, factor: &FactorColumn, flaw: Option<Flaw>) -> Error {
        let row = flaw.map(|flaw| flaw.row).or_else(|| Some(factor.find(|_| true)?.0));
        let value = row.and_then(|row| factor.label(row)).unwrap_or_default().to_owned();
        let (column, location) = (name.to_owned(), self.locate(row.unwrap_or(0)));
        match flaw {
            Some(flaw) => DataError::FlawedValue { column, location, value, flaw: flaw.cause }.into(),
            None => DataError::NotNumeric { column, location, value }.into(),
        }
    }
}

/// 1 or 0 for the ways of writing true and false, and NaN for anything else.
fn truth_value(text: &str) -> f64 {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" => 1.0,
        "false" | "f" | "no" | "n" => 0.0,
        other => parse_number(other).filter(|&value| value == 0.0 || value == 1.0).unwrap_or(f64::NAN),
    }
}
