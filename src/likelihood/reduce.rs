//! Sums over blocks on all threads. Chunks depend on the size of the problem alone and are added in
//! order, so the number of threads never changes a result.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::RowLocation;
use crate::objective::{Order, Smoothness};

/// What a pass adds up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    Derivatives(Order),
    /// The value and gradient, and Σ weightᵖᵒʷᵉʳ · s sᵀ over the units' scores in place of the Hessian.
    ScoreProducts {
        power: i32,
    },
}

impl Wanted {
    /// The derivatives that each unit has to give.
    pub(super) fn order(self) -> Order {
        match self {
            Self::Derivatives(order) => order,
            Self::ScoreProducts { .. } => Order::Gradient,
        }
    }

    pub(super) fn has_matrix(self) -> bool {
        !matches!(self, Self::Derivatives(Order::Value | Order::Gradient))
    }
}

/// A log-likelihood and its derivatives over some units.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sums {
    pub(crate) value: f64,
    /// The sum of the sizes of the terms in `value`, which sets its rounding error.
    pub(crate) magnitude: f64,
    pub(crate) gradient: Vec<f64>,
    pub(crate) hessian: Vec<f64>,
    /// The first unit whose value or derivatives are not finite. The sums are then partial.
    pub(crate) failed_row: Option<RowLocation>,
    pub(crate) smoothness: Smoothness,
}

impl Sums {
    pub(crate) fn new(dimension: usize, wanted: Wanted) -> Self {
        let entries = if wanted.has_matrix() { dimension * dimension } else { 0 };
        Self { gradient: vec![0.0; dimension], hessian: vec![0.0; entries], ..Self::default() }
    }

    /// Whether two values differ by no more than their rounding.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        (self.value - other.value).abs() <= 1e3 * f64::EPSILON * self.magnitude
    }

    /// Adds up `parts` in order.
    pub(crate) fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        let add = |mut total: Self, part: Self| {
            total.merge(&part);
            total
        };
        parts.into_iter().reduce(add).unwrap_or_default()
    }

    fn merge(&mut self, other: &Self) {
        self.value += other.value;
        self.magnitude += other.magnitude;
        crate::linalg::add_scaled(&mut self.gradient, 1.0, &other.gradient);
        crate::linalg::add_scaled(&mut self.hessian, 1.0, &other.hessian);
        self.failed_row = self.failed_row.take().or_else(|| other.failed_row.clone());
        self.smoothness = self.smoothness.max(other.smoothness);
    }
}

/// The result of `chunk` on consecutive ranges of `0..blocks`, in order. `rows` is their total, and `entries`
/// the size of a result, of which only so many are worth allocating and adding.
pub(super) fn map_chunks<T: Send>(
    blocks: usize,
    rows: usize,
    entries: usize,
    chunk: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    /// Fewer rows than this take less time than waking a thread.
    const LEAST_ROWS: usize = 4096;
    const MOST_CHUNKS: usize = 128;
    /// The entries of all chunks together, 64 MB, unless two chunks already hold more.
    const MOST_ENTRIES: usize = 1 << 23;
    let worthwhile = rows / LEAST_ROWS.max(entries / 16);
    let count = worthwhile.min((MOST_ENTRIES / entries.max(1)).clamp(2, MOST_CHUNKS)).min(blocks);
    if count <= 1 {
        return vec![chunk(0..blocks)];
    }
    (0..count)
        .into_par_iter()
        .map(|index| chunk(index * blocks / count..(index + 1) * blocks / count))
        .collect()
}
