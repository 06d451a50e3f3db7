//! A bounded sample that is spread evenly over rows of unknown number.
//!
//! The nth row in use has the key frac(n φ), for the golden ratio φ, and is kept if its key is below a limit
//! that halves as the rows double. The sample is therefore the same however the rows are divided.

use super::part::Part;
use crate::Result;
use crate::data::Excerpt;

/// 2⁶⁴ / φ.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// A warm-up on this many rows leaves about three passes over 10⁷.
const MOST_ROWS: usize = 1 << 17;
/// A wide sample is cut down to this many values, but never below `LEAST_ROWS`.
const MOST_VALUES: usize = 1 << 22;
const LEAST_ROWS: usize = 1 << 11;
/// More pieces are joined, so that tiny ones do not pile up.
const MOST_PIECES: usize = 256;

#[derive(Default)]
pub(super) struct Sampler {
    pieces: Vec<Excerpt>,
    /// By row of the pieces.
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
        let chosen = |&(_, key): &(usize, u64)| key <= limit;
        if self.pieces.len() >= MOST_PIECES || self.keys.iter().any(|&key| key > limit) {
            let kept: Vec<usize>;
            (kept, self.keys) = self.keys.iter().copied().enumerate().filter(chosen).unzip();
            self.pieces = vec![Excerpt::new(&Excerpt::join(self.pieces.drain(..))?, &kept)?];
        }
        let keys = (first as u64..).map(|number| number.wrapping_mul(GOLDEN_STEP));
        let (fresh, keys): (Vec<_>, Vec<_>) = selection.rows.iter().zip(keys).filter(chosen).unzip();
        self.pieces.push(Excerpt::new(table, &fresh)?);
        self.keys.extend(keys);
        Ok(())
    }

    /// The sample, in the order of the rows.
    pub(super) fn finish(self) -> Vec<Excerpt> {
        self.pieces
    }
}
