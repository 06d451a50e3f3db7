//! A quantity in each row of a table.

use rayon::prelude::*;

use super::estimate::Estimate;
use super::optimum::Optimum;
use super::quantity::Quantity;
use crate::Result;
use crate::data::Table;
use crate::likelihood::{Selection, Shard};

/// The rows that a thread takes at once. It records the function anew for each such chunk.
const CHUNK: usize = 1 << 14;

impl Optimum {
    /// `None` for a row that lacks a column, or whose value an omitted coefficient leaves open.
    pub(crate) fn predict(&self, quantity: &Quantity, table: &Table) -> Result<Vec<Option<Estimate>>> {
        let (projection, table) =
            (quantity.project(&self.layout, true)?, quantity.settle(table, table.rows())?);
        let (signature, layout) = (&projection.function.signature, &projection.layout);
        let complete = Selection::new(signature, &layout.resolved, &table)?.rows;
        let shard = Shard::new(signature, layout, &table, &complete)?;
        let (open, point) = (shard.inestimable_rows(layout), projection.point(&self.point));
        let (reference, range) = (self.reference(), quantity.range(&self.layout));
        let length = if signature.takes_rows() { usize::MAX } else { CHUNK };
        let predict_chunk = |(index, chunk): (usize, &mut [Option<Estimate>])| {
            let (first, mut slopes) = (index * CHUNK, Vec::new());
            let own = (table.rows() > length).then(|| shard.units.within(first..first + CHUNK));
            projection.engine().for_each_score(
                &shard,
                own.as_ref().unwrap_or(&shard.units),
                &point,
                &mut |unit| {
                    if open.binary_search(&unit.row).is_err() {
                        projection.pull_back_slopes(unit.score, &mut slopes);
                        let estimate = self.delta(unit.value, &slopes, projection.link, reference);
                        chunk[unit.row - first] = Some(estimate.within(range));
                    }
                },
            )
        };
        let mut predictions: Vec<_> = rayon::iter::repeat_n(None, table.rows()).with_min_len(CHUNK).collect();
        // Collected in order, so that the error is that of the first bad row.
        let outcomes: Vec<_> = predictions.par_chunks_mut(length).enumerate().map(predict_chunk).collect();
        outcomes.into_iter().collect::<Result<()>>().map(|()| predictions)
    }
}
