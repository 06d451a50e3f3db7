//! Tables for a primitive of one shared number and a count per lane, as in ln Γ(θ + y) − ln Γ(θ).
//!
//! The kernel itself fills the table, so a look-up gives the bits that computing the lane would.

use std::cell::RefCell;

use fearless_simd::Simd;

use super::elementary::INTEGERS;
use crate::real::Primitive;
use crate::simd::{InstructionSet, Kernel};

/// Counts from here up are computed.
const MAX_COUNT: u64 = 4096;
/// Room for a value and four derivatives at each of three shared numbers.
const MAX_TABLES: usize = 16;

struct Table {
    key: (Primitive, InstructionSet, u64),
    /// The results for the counts 0, 1, 2, … that have been needed so far.
    results: Vec<f64>,
}

thread_local! {
    /// The oldest first.
    static TABLES: RefCell<Vec<Table>> = const { RefCell::new(Vec::new()) };
}

/// Fills `result` from a table and says so, if all of `x` is one number and all of `y` are small counts.
///
/// A call adds no more entries to a table than it has lanes, so a table that is never used again costs at
/// most as much as the lanes do.
pub(super) fn look_up(
    primitive: Primitive,
    set: InstructionSet,
    x: &[f64],
    y: &[f64],
    result: &mut [f64],
) -> bool {
    let Some(largest) = set.dispatch(CountBound { x, y }) else { return false };
    let key = (primitive, set, x[0].to_bits());
    TABLES.with_borrow_mut(|tables| {
        let index = tables.iter().position(|table| table.key == key).unwrap_or_else(|| {
            let mut results = if tables.len() == MAX_TABLES { tables.remove(0).results } else { Vec::new() };
            results.clear();
            tables.push(Table { key, results });
            tables.len() - 1
        });
        let results = &mut tables[index].results;
        let known = results.len();
        if known <= largest {
            let added = (largest + 1 - known).next_multiple_of(8).min(result.len());
            let counts = &mut result[..added];
            counts.iter_mut().zip(known..).for_each(|(slot, count)| *slot = count as f64);
            results.resize(known + added, 0.0);
            primitive.compute_lanes(set, [x, counts, counts], &mut results[known..]);
        }
        let complete = largest < results.len();
        if complete {
            result.iter_mut().zip(y).for_each(|(slot, &y)| *slot = results[count(y) as usize]);
        }
        complete
    })
}

/// The whole number nearest to a small `y` ≥ 0, and a huge number for any other `y`.
#[inline(always)]
fn count(y: f64) -> u64 {
    (y + INTEGERS).to_bits() ^ INTEGERS.to_bits()
}

/// A bound on the counts that is under twice the largest, if the lanes are fit for a table.
struct CountBound<'a> {
    x: &'a [f64],
    y: &'a [f64],
}

impl Kernel for CountBound<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> Option<usize> {
        let first = self.x.first()?.to_bits();
        let (mut mismatch, mut bound) = (0, 0);
        for (x, y) in self.x.iter().zip(self.y) {
            mismatch |= (x.to_bits() ^ first) | ((y + INTEGERS - INTEGERS).to_bits() ^ y.to_bits());
            bound |= count(*y);
        }
        (mismatch == 0 && bound < MAX_COUNT).then_some(bound as usize)
    }
}
