//! Some of the rows of a fit, and how the findings and sums of such parts add up.

use crate::Result;
use crate::data::Table;
use crate::error::ModelError;
use crate::likelihood::{Layout, Resolved, Selection, Shard, Signature, Sums, Survey};

/// A batch or a file, with its computed response and the rows that the model uses.
pub(super) struct Part<'t> {
    pub(super) table: Table<'t>,
    pub(super) selection: Selection,
}

impl<'t> Part<'t> {
    pub(super) fn new(signature: &Signature, resolved: &Resolved, table: Table<'t>) -> Result<Self> {
        let table = resolved.complete(&table)?.unwrap_or(table);
        Ok(Self { selection: Selection::new(signature, resolved, &table)?, table })
    }

    pub(super) fn survey(&self, signature: &Signature, resolved: &Resolved) -> Result<Survey> {
        Survey::new(signature, resolved, &self.table, &self.selection)
    }

    /// `None` if no row is used, in which case the columns may have no kinds.
    pub(super) fn shard(&self, signature: &Signature, layout: &Layout) -> Result<Option<Shard<'_>>> {
        let rows = &self.selection.rows;
        (rows.len() > 0).then(|| Shard::new(signature, layout, &self.table, rows)).transpose()
    }
}

/// The survey of the parts so far.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Census(pub(super) Option<Survey>);

impl Census {
    pub(super) fn add(&mut self, mut survey: Survey) -> Result<()> {
        let Some(total) = &mut self.0 else {
            self.0 = Some(survey);
            return Ok(());
        };
        // A merge keeps the first survey's view of the kinds, which one of no rows does not know.
        if total.tally.used == 0 {
            std::mem::swap(total, &mut survey);
        }
        total.merge(survey)
    }

    pub(super) fn finish(self) -> Result<Survey> {
        self.0.ok_or_else(|| ModelError::NoRows { offered: 0, missing: Vec::new() }.into())
    }
}

/// Adds the sums of any number of parts in pairs, so that rounding grows with the logarithm of their number.
#[derive(Default)]
pub(super) struct PairwiseTotal {
    /// One for each set bit of `count`, the largest first.
    partial: Vec<Sums>,
    count: usize,
}

impl PairwiseTotal {
    pub(super) fn add(&mut self, mut sums: Sums) {
        for _ in 0..self.count.trailing_ones() {
            sums = Sums::total(self.partial.pop().into_iter().chain([sums]));
        }
        self.partial.push(sums);
        self.count += 1;
    }

    pub(super) fn finish(self) -> Sums {
        Sums::total(self.partial)
    }
}
