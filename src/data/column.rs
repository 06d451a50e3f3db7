//! One column of a table, with the facts about it that a fit would otherwise spend a pass on.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
};

use super::{
    FactorColumn, LevelOrder,
    factor::FactorBuilder,
    number_text::{Shape, parse_number},
    row_set::pick,
};
use crate::{
    error::{DataError, Result, ValueFlaw},
    simd::over_lanes,
};

/// The extent of the values that are not missing. With none, `min` is +∞ and `max` is −∞.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NumberRange {
    pub min: f64,
    pub max: f64,
    pub all_integers: bool,
}

/// A column as numbers, with NaN for a missing value.
#[derive(Clone, Debug)]
pub(crate) struct NumericColumn<'a> {
    pub values: Cow<'a, [f64]>,
    pub missing: usize,
    pub range: NumberRange,
}

impl<'a> NumericColumn<'a> {
    pub(super) fn new(values: impl Into<Cow<'a, [f64]>>) -> Self {
        let values = values.into();
        let (range, missing) = over_lanes!(values.len(), scan(&values));
        Self { values, missing, range }
    }

    pub(super) fn borrowed(&self) -> NumericColumn<'_> {
        NumericColumn { values: Cow::Borrowed(&self.values), ..*self }
    }

    /// Whether every value is present and finite.
    pub(crate) fn is_finite(&self) -> bool {
        self.missing == 0 && self.range.min > f64::NEG_INFINITY && self.range.max < f64::INFINITY
    }
}

/// The range of `values`, and how many are NaN. Each lane has its own extremes and counts, so that it vectorises.
#[inline(always)]
fn scan(values: &[f64]) -> (NumberRange, usize) {
    const LANES: usize = 4;
    /// Adding and subtracting 2⁵² rounds to a whole number without a call into libm.
    const ALL_WHOLE_FROM: f64 = (1u64 << 52) as f64;
    let (mut min, mut max) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let (mut gaps, mut fractions) = ([0; LANES], [0; LANES]);
    let mut add = |group: [f64; LANES]| {
        for (lane, value) in group.into_iter().enumerate() {
            let size = value.abs();
            gaps[lane] += usize::from(value.is_nan());
            min[lane] = if value < min[lane] { value } else { min[lane] };
            max[lane] = if value > max[lane] { value } else { max[lane] };
            fractions[lane] +=
                usize::from((size < ALL_WHOLE_FROM) & (size + ALL_WHOLE_FROM - ALL_WHOLE_FROM != size));
        }
    };
    let (groups, rest) = values.as_chunks::<LANES>();
    add(std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NAN)));
    for &group in groups {
        add(group);
    }
    let (min, max) =
        (min.into_iter().fold(f64::INFINITY, f64::min), max.into_iter().fold(f64::NEG_INFINITY, f64::max));
    let all_integers = fractions.iter().sum::<usize>() == 0 && min > f64::NEG_INFINITY && max < f64::INFINITY;
    (NumberRange { min, max, all_integers }, gaps.iter().sum::<usize>() - (LANES - rest.len()))
}

/// The value that keeps a column from being used as it stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flaw {
    pub row: usize,
    pub cause: ValueFlaw,
}

#[derive(Clone, Debug)]
pub(super) enum Values<'a> {
    Numbers(NumericColumn<'a>),
    /// 0 for false and 1 for true.
    Logical(NumericColumn<'a>),
    /// Text. With a flaw it serves as a factor only on request.
    Factor(FactorColumn<'static>, Option<Flaw>),
}

/// The values of one column of a [`Table`](super::Table): numbers, truth values or categories.
#[derive(Clone, Debug)]
pub struct Column<'a>(Storage<'a>);

type MakeColumn = Box<dyn FnOnce() -> Column<'static> + Send>;

#[derive(Clone, Debug)]
enum Storage<'a> {
    Ready(Values<'a>),
    Deferred(Arc<LazyLock<Column<'static>, MakeColumn>>),
}

impl<'a> From<Values<'a>> for Column<'a> {
    fn from(values: Values<'a>) -> Self {
        Self(Storage::Ready(values))
    }
}

impl<'a> Column<'a> {
    /// A column that `make` builds when it is first looked at. `make` must not use the thread pool, whose
    /// threads may be waiting for it.
    pub(super) fn deferred(make: impl FnOnce() -> Column<'static> + Send + 'static) -> Self {
        Self(Storage::Deferred(Arc::new(LazyLock::new(Box::new(make)))))
    }

    #[inline]
    pub(super) fn values(&self) -> &Values<'a> {
        match &self.0 {
            Storage::Ready(values) => values,
            Storage::Deferred(column) => column.values(),
        }
    }

    pub(super) fn numbers(values: impl Into<Cow<'a, [f64]>>) -> Self {
        Self::from(Values::Numbers(NumericColumn::new(values)))
    }

    pub(super) fn logical(values: Vec<f64>) -> Self {
        Self::from(Values::Logical(NumericColumn::new(values)))
    }

    /// Text that is categories whatever it looks like.
    pub(super) fn categories(factor: FactorColumn<'static>) -> Self {
        Self::from(Values::Factor(factor, None))
    }

    /// Text, marked if it looks like numbers gone wrong.
    pub(super) fn text(factor: FactorColumn<'static>) -> Self {
        Self::text_in_notation(factor, &Shape::of)
    }

    /// As [`Self::text`], where `shape` knows how the source writes numbers.
    pub(super) fn text_in_notation(factor: FactorColumn<'static>, shape: &dyn Fn(&str) -> Shape) -> Self {
        let flaw = find_flaw(&factor, shape);
        Self::from(Values::Factor(factor, flaw))
    }

    pub(crate) fn len(&self) -> usize {
        match self.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => numbers.values.len(),
            Values::Factor(factor, _) => factor.codes.len(),
        }
    }

    /// The number of missing values.
    pub(crate) fn missing(&self) -> usize {
        match self.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => numbers.missing,
            Values::Factor(factor, _) => factor.missing,
        }
    }

    #[inline]
    pub(crate) fn is_missing(&self, row: usize) -> bool {
        match self.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => numbers.values[row].is_nan(),
            Values::Factor(factor, _) => factor.codes[row] == FactorColumn::MISSING,
        }
    }

    /// The range of numbers or truth values; `None` for text.
    #[cfg(feature = "distributed")]
    pub(crate) fn range(&self) -> Option<NumberRange> {
        self.stored_numbers().map(|numbers| numbers.range)
    }

    pub(super) fn stored_numbers(&self) -> Option<&NumericColumn<'a>> {
        match self.values() {
            Values::Numbers(numbers) | Values::Logical(numbers) => Some(numbers),
            Values::Factor(..) => None,
        }
    }

    /// Whether the column has no value to tell its kind by.
    pub(super) fn is_blank(&self) -> bool {
        self.missing() == self.len()
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.values() {
            Values::Numbers(_) => "numbers",
            Values::Logical(_) => "truth values",
            Values::Factor(..) => "text",
        }
    }

    pub(super) fn take(&self, rows: &[usize]) -> Column<'static> {
        match self.values() {
            Values::Numbers(numbers) => Column::numbers(pick(&numbers.values, rows)),
            Values::Logical(truths) => Column::logical(pick(&truths.values, rows)),
            Values::Factor(factor, flaw) => {
                let taken = factor.take(rows);
                let Some(flaw) = flaw else { return Column::categories(taken) };
                // Leaving out the stray words leaves numbers, but does not settle what a separator means.
                let values: Option<Vec<f64>> = taken.levels.iter().map(|level| parse_number(level)).collect();
                match (values, find_flaw(&taken, &Shape::of)) {
                    (Some(values), _) if flaw.cause == ValueFlaw::StrayWord => {
                        Column::numbers(taken.spread(&values, f64::NAN))
                    }
                    (_, found) => {
                        let kept = taken.find(|_| true).map(|(row, _)| Flaw { row, ..*flaw });
                        Column::from(Values::Factor(taken, found.or(kept)))
                    }
                }
            }
        }
    }

    /// The parts of the column `name`, end to end. A part with no value takes the kind of the others.
    pub(super) fn concat(name: &str, parts: &[&Column]) -> Result<Column<'static>> {
        let mut filled = parts.iter().filter(|part| !part.is_blank());
        let Some(model) = filled.next().or(parts.first()) else { return Ok(Column::numbers(Vec::new())) };
        if let Some(other) = filled.find(|part| part.kind() != model.kind()) {
            let (first, second) = (model.kind(), other.kind());
            return Err(DataError::MixedKinds { column: name.to_owned(), first, second }.into());
        }
        let Values::Factor(model, _) = model.values() else {
            let mut values = Vec::with_capacity(parts.iter().map(|part| part.len()).sum());
            for part in parts {
                match part.stored_numbers() {
                    Some(numbers) => values.extend_from_slice(&numbers.values),
                    None => values.resize(values.len() + part.len(), f64::NAN),
                }
            }
            let logical = matches!(model.values(), Values::Logical(_));
            return Ok(if logical { Column::logical(values) } else { Column::numbers(values) });
        };
        let mut builder = FactorBuilder::default();
        let (mut first_flaw, mut start) = (None, 0);
        for part in parts {
            match part.values() {
                Values::Factor(factor, flaw) if !part.is_blank() => {
                    let given = model.order == LevelOrder::Given;
                    if factor.order != model.order || given && factor.levels != model.levels {
                        return Err(DataError::MixedOrders { column: name.to_owned() }.into());
                    }
                    builder.append(factor);
                    first_flaw = first_flaw.or(flaw.map(|flaw| Flaw { row: start + flaw.row, ..flaw }));
                }
                _ => (0..part.len()).for_each(|_| builder.push(None)),
            }
            start += part.len();
        }
        Ok(Column::from(Values::Factor(builder.finish(model.order), first_flaw)))
    }
}

/// Text was meant as numbers if at least half of its rows, or most of its distinct values, look like them.
fn find_flaw(factor: &FactorColumn, shape: &dyn Fn(&str) -> Shape) -> Option<Flaw> {
    /// More distinct amounts than this, or amounts that seldom recur, are measurements, not the arms of an experiment.
    const MAX_QUANTITY_LEVELS: usize = 12;
    let mut shapes: Vec<Shape> = factor.levels.iter().map(|level| shape(level)).collect();
    let quantities = shapes.iter().filter(|&&shape| shape == Shape::Quantity).count();
    let measured = quantities > MAX_QUANTITY_LEVELS || quantities > 3 && 2 * quantities > factor.codes.len();
    for shape in shapes.iter_mut().filter(|shape| **shape == Shape::Quantity) {
        *shape = if measured { Shape::Flawed(ValueFlaw::Formatted) } else { Shape::Word };
    }
    let word_levels = shapes.iter().filter(|&&shape| shape == Shape::Word).count();
    if word_levels == shapes.len() {
        return None;
    }
    let word_rows =
        factor.codes.iter().filter(|&&code| shapes.get(code as usize) == Some(&Shape::Word)).count();
    if 2 * word_rows > factor.codes.len() - factor.missing && 2 * word_levels >= shapes.len() {
        return None;
    }
    let (row, _) = factor.find(|code| shapes[code] != Shape::Number)?;
    match shapes[factor.codes[row] as usize] {
        Shape::Flawed(cause) => Some(Flaw { row, cause }),
        _ => Some(Flaw { row, cause: ValueFlaw::StrayWord }),
    }
}
