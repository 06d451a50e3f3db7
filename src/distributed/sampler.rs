//! A bounded sample that is spread evenly over rows of unknown number.
//!
//! The nth row in use has the key frac(n φ), for the golden ratio φ, and is kept if its key is below a limit
//! that halves as the rows double. The sample is therefore the same however the rows are divided.

use super::part::Part;
use crate::Result;
use crate::data::{Excerpt, Table};

/// 2⁶⁴ / φ.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// Enough to warm up on, at 256 kB a column.
const MOST_ROWS: usize = 1 << 15;
/// A wide sample is cut down to this many values, but never below `LEAST_ROWS`.
const MOST_VALUES: usize = 1 << 22;
const LEAST_ROWS: usize = 1 << 11;

#[derive(Default)]
pub(super) struct Sampler {
    pub(super) table: Table<'static>,
    keys: Vec<u64>,
    /// The number of the next row, among all in use.
    next: usize,
    /// How many rows are known to be in use.
    known: usize,
}

impl Sampler {
    /// For the rows from the `first`th on, of `total` in all.
    #[cfg(feature = "distributed")]
    pub(super) fn of_share(first: usize, total: usize) -> Self {
        Self { next: first, known: total, ..Self::default() }
    }

    pub(super) fn add(&mut self, Part { table, selection }: &Part) -> Result<()> {
        let first = self.next;
        self.next += selection.rows.len();
        self.known = self.known.max(self.next);
        let size = (MOST_VALUES / table.names().len().max(1)).clamp(LEAST_ROWS, MOST_ROWS);
        let limit = u64::MAX / self.known.div_ceil(size).next_power_of_two() as u64;
        let keys = (first as u64..).map(|number| number.wrapping_mul(GOLDEN_STEP));
        let chosen = |&(_, key): &(usize, u64)| key <= limit;
        let (kept, mut kept_keys): (Vec<_>, Vec<_>) =
            self.keys.iter().copied().enumerate().filter(chosen).unzip();
        let (fresh, fresh_keys): (Vec<_>, Vec<_>) = selection.rows.iter().zip(keys).filter(chosen).unzip();
        if kept.len() < self.keys.len() || !fresh.is_empty() {
            self.table = Excerpt::join([Excerpt::new(&self.table, &kept)?, Excerpt::new(table, &fresh)?])?;
            kept_keys.extend(fresh_keys);
            self.keys = kept_keys;
        }
        Ok(())
    }
}
