//! Categories stored as codes into a list of levels.

use std::{borrow::Cow, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    LevelOrder, NumericColumn, number_text::format_number, number_text::parse_number, row_set::pick,
};

/// A column of categories.
#[derive(Clone, Debug)]
pub(crate) struct FactorColumn<'a> {
    /// For each row an index into `levels`, or [`FactorColumn::MISSING`].
    pub codes: Cow<'a, [u32]>,
    /// The levels in order. Unless the order is given, each occurs in some row.
    pub levels: Arc<[String]>,
    /// The number of missing values.
    pub missing: usize,
    pub order: LevelOrder,
}

impl FactorColumn<'_> {
    /// The code of a missing value.
    pub(crate) const MISSING: u32 = u32::MAX;

    pub(super) fn borrowed(&self) -> FactorColumn<'_> {
        FactorColumn { codes: Cow::Borrowed(&self.codes), levels: self.levels.clone(), ..*self }
    }

    /// The rows at these indices, with the levels that they have.
    pub(super) fn take(&self, rows: &[usize]) -> FactorColumn<'static> {
        FactorColumn::compacted(pick(&self.codes, rows), self.levels.to_vec(), self.order, |_| ())
    }

    /// The level of a row, unless it is missing.
    pub(crate) fn label(&self, row: usize) -> Option<&str> {
        self.levels.get(self.codes[row] as usize).map(String::as_str)
    }

    /// For each row the value of its level, or `missing`.
    pub(super) fn spread<T: Copy>(&self, of_level: &[T], missing: T) -> Vec<T> {
        self.codes.iter().map(|&code| of_level.get(code as usize).copied().unwrap_or(missing)).collect()
    }

    /// The first row whose code meets `condition`, with its level.
    pub(super) fn find(&self, condition: impl Fn(usize) -> bool) -> Option<(usize, &str)> {
        let row = self.codes.iter().position(|&code| code != Self::MISSING && condition(code as usize))?;
        Some((row, self.label(row)?))
    }

    /// For each of this factor's levels, its position among `known`. Levels that stand for numbers match
    /// by value, so that 100000 finds "1e+05".
    pub(super) fn positions_in(&self, known: &[String]) -> Vec<Option<u32>> {
        if *self.levels == *known {
            return (0..known.len() as u32).map(Some).collect();
        }
        let mut positions: FxHashMap<Cow<str>, u32> = known.iter().map(Cow::from).zip(0..).collect();
        if self.order == LevelOrder::Numeric {
            for (label, position) in known.iter().zip(0..) {
                let canonical = parse_number(label).map_or_else(|| label.to_uppercase(), format_number);
                positions.entry(canonical.into()).or_insert(position);
            }
        }
        self.levels.iter().map(|level| positions.get(level.as_str()).copied()).collect()
    }
}

impl FactorColumn<'static> {
    pub(super) fn new(codes: Vec<u32>, levels: Arc<[String]>, order: LevelOrder) -> Self {
        let missing = codes.iter().filter(|&&code| code == Self::MISSING).count();
        Self { codes: codes.into(), levels, missing, order }
    }

    /// Drops the `levels` that no code refers to and lets `arrange` order the rest, unless their order is given.
    pub(super) fn compacted(
        mut codes: Vec<u32>,
        levels: Vec<String>,
        order: LevelOrder,
        arrange: impl FnOnce(&mut [(usize, String)]),
    ) -> Self {
        if order == LevelOrder::Given {
            return Self::new(codes, levels.into(), order);
        }
        let mut used = vec![false; levels.len()];
        for &code in codes.iter().filter(|&&code| code != Self::MISSING) {
            used[code as usize] = true;
        }
        let mut kept: Vec<_> = levels.into_iter().enumerate().filter(|&(code, _)| used[code]).collect();
        arrange(&mut kept);
        let mut recoded = vec![Self::MISSING; used.len()];
        for ((old, _), new) in kept.iter().zip(0..) {
            recoded[*old] = new;
        }
        for code in codes.iter_mut().filter(|code| **code != Self::MISSING) {
            *code = recoded[*code as usize];
        }
        Self::new(codes, kept.into_iter().map(|(_, level)| level).collect(), order)
    }

    /// A level for each distinct number; `None` if the numbers are so large that distinct whole numbers may
    /// have been rounded to one.
    pub(super) fn of_numbers(numbers: &NumericColumn) -> Option<Self> {
        const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        if numbers.range.max >= EXACT_BELOW || numbers.range.min <= -EXACT_BELOW {
            return None;
        }
        let mut builder = FactorBuilder::default();
        let mut seen = FxHashMap::default();
        for &value in numbers.values.iter() {
            let code = *seen.entry(value.to_bits()).or_insert_with(|| {
                if value.is_nan() { Self::MISSING } else { builder.code(&format_number(value)) }
            });
            builder.codes.push(code);
        }
        Some(builder.finish(LevelOrder::Numeric))
    }

    /// The levels FALSE and TRUE, both kept even if one does not occur.
    pub(super) fn of_truths(truths: &[f64]) -> Self {
        let codes = truths.iter().map(|&value| if value.is_nan() { Self::MISSING } else { value as u32 });
        Self::new(codes.collect(), ["FALSE".to_owned(), "TRUE".to_owned()].into(), LevelOrder::Numeric)
    }
}

/// Collects text into a factor, numbering the levels as they appear.
#[derive(Debug, Default)]
pub(super) struct FactorBuilder {
    pub codes: Vec<u32>,
    code_of_level: FxHashMap<String, u32>,
}

impl FactorBuilder {
    pub fn code(&mut self, level: &str) -> u32 {
        if let Some(&code) = self.code_of_level.get(level) {
            return code;
        }
        let code = self.code_of_level.len() as u32;
        self.code_of_level.insert(level.to_owned(), code);
        code
    }

    pub fn push(&mut self, level: Option<&str>) {
        let code = level.map_or(FactorColumn::MISSING, |level| self.code(level));
        self.codes.push(code);
    }

    pub fn append(&mut self, factor: &FactorColumn) {
        let recoded: Vec<u32> = factor.levels.iter().map(|level| self.code(level)).collect();
        self.codes.extend(factor.spread(&recoded, FactorColumn::MISSING));
    }

    pub fn finish(self, order: LevelOrder) -> FactorColumn<'static> {
        let mut levels = vec![String::new(); self.code_of_level.len()];
        for (level, code) in self.code_of_level {
            levels[code as usize] = level;
        }
        FactorColumn::compacted(self.codes, levels, order, |kept| order.sort(kept, |(_, level)| level))
    }
}
