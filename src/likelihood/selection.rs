//! Which rows of a table a model uses, and why it leaves out the others.

use super::signature::Signature;
use super::specification::Resolved;
use crate::Result;
use crate::data::{RowSet, Table};
use crate::error::ModelError;

pub(crate) struct Selection {
    pub(crate) rows: RowSet,
    /// For each column with gaps, the rows that it is missing in. A row may count under several.
    pub(super) missing: Vec<(String, usize)>,
    /// The rows that are complete but have a weight of 0.
    pub(super) weightless: usize,
    /// A dropped row between two rows of its unit that are used, with the column that it lacks.
    pub(crate) gap: Option<(usize, String)>,
}

impl Selection {
    pub(crate) fn new(signature: &Signature, resolved: &Resolved, table: &Table) -> Result<Self> {
        let data = signature.data().zip(&resolved.data).filter(|(argument, _)| !argument.optional);
        let terms =
            signature.parameters().zip(&resolved.terms).filter(|((argument, _), _)| !argument.optional);
        let required = (data.map(|(_, column)| column.as_str()))
            .chain(terms.flat_map(|(_, terms)| terms.columns()))
            .chain(resolved.structure());
        let (mut rows, missing) = complete_rows(table, &RowSet::All(table.rows()), required)?;
        let complete = rows.len();
        if let Some(weights) = &resolved.specification.weights {
            rows = positive_weights(table, weights.column(), rows)?;
        }
        let mut selection = Self { weightless: complete - rows.len(), rows, missing, gap: None };
        if signature.takes_rows() && selection.rows.len() < table.rows() {
            selection.gap = selection.find_gap(table, resolved)?;
        }
        Ok(selection)
    }

    fn find_gap(&self, table: &Table, resolved: &Resolved) -> Result<Option<(usize, String)>> {
        let groups = resolved.specification.group.as_ref().map(|column| table.factor(column)).transpose()?;
        let group = |row: usize| groups.as_ref().map_or(0, |groups| groups.codes[row] as usize);
        let mut spans = vec![(usize::MAX, 0); groups.as_ref().map_or(1, |groups| groups.levels.len())];
        let mut used = vec![false; table.rows()];
        for row in self.rows.iter() {
            used[row] = true;
            spans[group(row)] = (spans[group(row)].0.min(row), row);
        }
        let inside = |row: usize| match spans.get(group(row)) {
            Some(span) => span.0 < row && row < span.1,
            // A row with no group may belong to the one around it.
            None => row > 0 && row + 1 < table.rows() && group(row - 1) == group(row + 1),
        };
        let Some(row) = (0..table.rows()).find(|&row| !used[row] && inside(row)) else { return Ok(None) };
        let lacking = self.missing.iter().map(|missing| missing.0.as_str());
        let mut lacking =
            lacking.filter(|name| table.column(name).is_ok_and(|column| column.is_missing(row)));
        let weights = resolved.specification.weights.as_ref().map(|weights| weights.column());
        Ok(Some((row, lacking.next().or(weights).unwrap_or_default().to_owned())))
    }
}

/// Those of `rows` that have all of `columns`, and how many of them each column is missing in.
pub(super) fn complete_rows<'c>(
    table: &Table,
    rows: &RowSet,
    columns: impl IntoIterator<Item = &'c str>,
) -> Result<(RowSet, Vec<(String, usize)>)> {
    let (mut dropped, mut missing) = (Vec::new(), Vec::<(String, usize)>::new());
    for name in columns {
        let column = table.column(name)?;
        if column.missing() > 0 && missing.iter().all(|known| known.0 != name) {
            dropped.resize(table.rows(), false);
            let gaps = rows.iter().filter(|&row| column.is_missing(row)).inspect(|&row| dropped[row] = true);
            missing.push((name.to_owned(), gaps.count()));
        }
    }
    let kept = if dropped.is_empty() { rows.clone() } else { keep(rows, |row| !dropped[row]) };
    Ok((kept, missing))
}

fn keep(rows: &RowSet, wanted: impl Fn(usize) -> bool) -> RowSet {
    RowSet::Listed(rows.iter().filter(|&row| wanted(row)).map(|row| row as u32).collect())
}

fn positive_weights(table: &Table, column: &str, rows: RowSet) -> Result<RowSet> {
    let weights = table.numeric(column)?;
    if weights.range.min > 0.0 && weights.range.max.is_finite() {
        return Ok(rows);
    }
    if let Some(row) = rows.iter().find(|&row| !(0.0..f64::INFINITY).contains(&weights.values[row])) {
        let (column, location, value) = (column.to_owned(), table.locate(row), weights.values[row]);
        let expected = "a weight, which is finite and at least 0".to_owned();
        return Err(ModelError::OutsideDomain { column, location, value, expected }.into());
    }
    Ok(keep(&rows, |row| weights.values[row] > 0.0))
}
