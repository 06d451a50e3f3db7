//! A quantity in each row of a table.

use super::estimate::Estimate;
use super::optimum::Optimum;
use super::quantity::Quantity;
use crate::Result;
use crate::data::{RowSet, Table};
use crate::likelihood::{Projection, Selection, Shard};

/// A quantity in one row: its value, and its slopes in the fit's coordinates.
pub(super) type Visit<'a> = dyn FnMut(usize, f64, &[(usize, f64)]) + 'a;

impl Optimum {
    /// Calls `visit` for those of `rows` that have every column that `projection` needs, unless an omitted
    /// coefficient leaves their value open. Returns the number of those.
    pub(super) fn visit_rows(
        &self,
        projection: &Projection,
        table: &Table,
        rows: Option<&RowSet>,
        visit: &mut Visit,
    ) -> Result<usize> {
        let (signature, layout) = (&projection.function.signature, &projection.layout);
        let complete = if rows.is_some() {
            None
        } else {
            Some(Selection::new(signature, &layout.resolved, table)?.rows)
        };
        let shard =
            Shard::new(signature, layout, table, rows.or(complete.as_ref()).unwrap_or(&RowSet::All(0)))?;
        let open = shard.inestimable_rows(layout);
        let mut slopes = Vec::new();
        projection.engine().for_each_score(
            &shard,
            &shard.units,
            &projection.point(&self.point),
            &mut |unit| {
                if open.binary_search(&unit.row).is_err() {
                    projection.pull_back_slopes(unit.score, &mut slopes);
                    visit(unit.row, unit.value, &slopes);
                }
            },
        )?;
        Ok(open.len())
    }

    pub(crate) fn predict(&self, quantity: &Quantity, table: &Table) -> Result<Vec<Option<Estimate>>> {
        let projection = quantity.project(&self.layout, true)?;
        let (reference, range) = (self.reference(), quantity.range(&self.layout));
        let mut predictions = vec![None; table.rows()];
        let settled = quantity.settle(table, table.rows())?;
        self.visit_rows(&projection, &settled, None, &mut |row, value, slopes| {
            predictions[row] = Some(self.delta(value, slopes, projection.link, reference).within(range));
        })?;
        Ok(predictions)
    }
}
