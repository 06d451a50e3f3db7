//! What a model needs to know about all its rows before it is laid out. Parts of the data are surveyed
//! apart and merged.

use serde::{Deserialize, Serialize};

use super::selection::{Selection, complete_rows};
use super::signature::{Argument, Content, Domain, Signature};
use super::specification::Resolved;
use crate::Result;
use crate::data::{Formula, LevelOrder, LevelSurvey, NumericColumn, RowSet, Table, Terms};
use crate::error::ModelError;
use crate::simd::{InstructionSet, vectorised};

/// The values of a data argument, from which signs are proved and starting values drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(super) integers: bool,
    pub(super) gaps: bool,
}

impl Extent {
    pub(super) const UNKNOWN: Self =
        Self { min: f64::NEG_INFINITY, max: f64::INFINITY, integers: false, gaps: true };

    /// Zeros and ones have no location or scale to start a parameter from.
    pub(crate) fn is_binary(&self) -> bool {
        self.integers && self.min == 0.0 && self.max == 1.0
    }

    fn merge(&mut self, other: Self) {
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
        self.integers &= other.integers;
        self.gaps |= other.gaps;
    }
}

/// How many rows there were, and what became of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) offered: usize,
    pub(crate) used: usize,
    /// The sum of the weights of the rows used, or their number.
    pub(crate) weight: f64,
    pub(crate) weightless: usize,
    pub(crate) missing: Vec<(String, usize)>,
    /// A hash of which rows are used and of their responses, by which two fits are known to share them.
    pub(crate) fingerprint: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    pub(crate) tally: Tally,
    /// The number of groups, if the model has any.
    pub(crate) groups: Option<usize>,
    /// By data argument.
    pub(crate) extents: Vec<Extent>,
    /// By data argument, for those that are a `Level`: its levels, and whether their order means anything.
    pub(super) data_levels: Vec<Option<(LevelSurvey, LevelOrder)>>,
    /// By parameter.
    pub(super) levels: Vec<LevelSurvey>,
}

impl Survey {
    /// Also checks each data argument against its domain.
    pub(crate) fn new(
        signature: &Signature,
        resolved: &Resolved,
        table: &Table,
        selection: &Selection,
    ) -> Result<Self> {
        let rows = &selection.rows;
        let weight = match &resolved.specification.weights {
            Some(weights) => table
                .numeric(weights.column())
                .map(|weights| rows.iter().map(|row| weights.values[row]).sum())?,
            None => rows.len() as f64,
        };
        let Selection { missing, weightless, .. } = selection;
        let tally = Tally {
            offered: table.rows(),
            used: rows.len(),
            weight,
            weightless: *weightless,
            missing: missing.clone(),
            fingerprint: fingerprint(resolved, table, rows)?,
        };
        let count = |column| {
            table.factor(column).map(|factor| {
                let mut met = vec![false; factor.levels.len()];
                rows.iter()
                    .filter(|&row| !std::mem::replace(&mut met[factor.codes[row] as usize], true))
                    .count()
            })
        };
        let groups = resolved.grouping().map(count).transpose()?;
        let mut survey =
            Self { tally, groups, extents: Vec::new(), data_levels: Vec::new(), levels: Vec::new() };
        for (argument, column) in signature.data().zip(&resolved.data) {
            let (extent, levels) = match argument.content {
                Content::Level => {
                    let terms = level_terms(column, table)?;
                    let levels =
                        LevelSurvey::new(&terms, table, &*rows_with(argument, &terms, table, rows)?)?;
                    (Extent::UNKNOWN, Some((levels, table.factor(column)?.order)))
                }
                Content::Number(domain) => {
                    (checked_extent(&table.numeric(column)?, domain, column, table, rows)?, None)
                }
                _ => (checked_extent(&table.logical(column)?, Domain::Any, column, table, rows)?, None),
            };
            survey.extents.push(Extent { gaps: extent.gaps && argument.optional, ..extent });
            survey.data_levels.push(levels);
        }
        for ((argument, _), terms) in signature.parameters().zip(&resolved.terms) {
            survey.levels.push(LevelSurvey::new(terms, table, &*rows_with(argument, terms, table, rows)?)?);
        }
        Ok(survey)
    }

    pub(crate) fn merge(&mut self, other: Self) -> Result<()> {
        self.groups = self.groups.zip(other.groups).map(|(own, other)| own + other);
        let tally = &mut self.tally;
        tally.offered += other.tally.offered;
        tally.used += other.tally.used;
        tally.weight += other.tally.weight;
        tally.weightless += other.tally.weightless;
        tally.fingerprint = tally.fingerprint.wrapping_add(other.tally.fingerprint);
        for (column, count) in other.tally.missing {
            match tally.missing.iter_mut().find(|known| known.0 == column) {
                Some(known) => known.1 += count,
                None => tally.missing.push((column, count)),
            }
        }
        self.extents.iter_mut().zip(other.extents).for_each(|(extent, other)| extent.merge(other));
        let data = self.data_levels.iter_mut().flatten().zip(other.data_levels.into_iter().flatten());
        let data = data.map(|(own, other)| (&mut own.0, other.0));
        data.chain(self.levels.iter_mut().zip(other.levels)).try_for_each(|(own, other)| own.merge(other))
    }
}

/// A `Level` argument is encoded as the formula `~ factor(column)` is.
pub(super) fn level_terms(column: &str, table: &Table) -> Result<Terms> {
    Formula::parse(&format!("~ factor(`{}`)", column.replace('\\', "\\\\").replace('`', "\\`")))?
        .resolve(table, &[])
}

/// Those of `rows` in which an argument made from `terms` has a value.
pub(super) fn rows_with<'r>(
    argument: &Argument,
    terms: &Terms,
    table: &Table,
    rows: &'r RowSet,
) -> Result<std::borrow::Cow<'r, RowSet>> {
    Ok(match argument.optional {
        true => std::borrow::Cow::Owned(complete_rows(table, rows, terms.columns())?.0),
        false => std::borrow::Cow::Borrowed(rows),
    })
}

fn checked_extent(
    numbers: &NumericColumn,
    domain: Domain,
    column: &str,
    table: &Table,
    rows: &RowSet,
) -> Result<Extent> {
    let range = numbers.range;
    let mut extent =
        Extent { min: range.min, max: range.max, integers: range.all_integers, gaps: numbers.missing > 0 };
    if domain.contains(range.min)
        && domain.contains(range.max)
        && (domain != Domain::Count || range.all_integers)
    {
        return Ok(extent);
    }
    // The values outside the domain may all be in rows that are not used.
    (extent.min, extent.max) = (f64::INFINITY, f64::NEG_INFINITY);
    for (row, value) in rows.iter().map(|row| (row, numbers.values[row])).filter(|(_, value)| !value.is_nan())
    {
        if !domain.contains(value) {
            let (column, location, expected) = (column.to_owned(), table.locate(row), domain.to_string());
            return Err(ModelError::OutsideDomain { column, location, value, expected }.into());
        }
        (extent.min, extent.max) = (extent.min.min(value), extent.max.max(value));
    }
    Ok(extent)
}

fn fingerprint(resolved: &Resolved, table: &Table, rows: &RowSet) -> Result<u32> {
    // Neither the batches of a file nor their codes for text may show, since they depend on the model's columns.
    let rows_before = if table.rows() == 0 { 0 } else { table.locate(0).row - 1 };
    // The finaliser of MurmurHash3, in 32 bits so that it vectorises.
    let hash = |row: usize, bits: u64| {
        let row = rows_before + row;
        let mixed = (bits as u32 ^ (bits >> 32) as u32).wrapping_add((row as u32).wrapping_mul(0x9e37_79b9));
        let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x85eb_ca6b);
        (mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae35)
    };
    let Some(response) = resolved.data.first() else { return Ok(0) };
    Ok(match (table.numbers(response), rows) {
        (Ok(values), RowSet::All(_)) => vectorised(
            InstructionSet::detect(),
            #[inline(always)]
            || {
                values
                    .iter()
                    .enumerate()
                    .map(|(row, value)| hash(row, value.to_bits()))
                    .fold(0, u32::wrapping_add)
            },
        ),
        (Ok(values), _) => rows.iter().map(|row| hash(row, values[row].to_bits())).fold(0, u32::wrapping_add),
        _ => {
            let factor = table.factor(response)?;
            let of_text = |text: &String| {
                text.bytes().fold(0, |sum: u64, byte| sum.wrapping_mul(257) ^ u64::from(byte))
            };
            let levels: Vec<u64> = factor.levels.iter().map(of_text).collect();
            let level = |row: usize| levels.get(factor.codes[row] as usize).copied().unwrap_or(0);
            rows.iter().map(|row| hash(row, level(row))).fold(0, u32::wrapping_add)
        }
    })
}
