//! Sums cut into one slice for each process, which adds up that slice for all.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::RowLocation;
use crate::likelihood::Sums;
use crate::objective::Smoothness;

/// [`Sums`] with a range of the entries of the gradient and of the Hessian.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Slice {
    value: f64,
    magnitude: f64,
    gradient: Vec<f64>,
    hessian: Vec<f64>,
    failed_row: Option<(usize, Option<Arc<str>>, Option<u64>)>,
    smoothness: Smoothness,
}

impl Slice {
    /// The `index`th of `count` slices.
    pub(super) fn new(sums: &Sums, index: usize, count: usize) -> Self {
        let cut = |all: &[f64]| all[index * all.len() / count..(index + 1) * all.len() / count].to_vec();
        Self {
            value: sums.value,
            magnitude: sums.magnitude,
            gradient: cut(&sums.gradient),
            hessian: cut(&sums.hessian),
            failed_row: sums.failed_row.clone().map(|RowLocation { row, file, line }| (row, file, line)),
            smoothness: sums.smoothness,
        }
    }

    /// Adds the same slice of every process, in order. Slices of unlike shapes come from a round that failed.
    pub(super) fn total(slices: Vec<Self>) -> Self {
        let shape = |slice: &Self| (slice.gradient.len(), slice.hessian.len());
        if slices.iter().any(|slice| shape(slice) != shape(&slices[0])) {
            return Self::default();
        }
        Self::new(&Sums::total(slices.into_iter().map(Self::into_sums)), 0, 1)
    }

    /// Puts all slices of one total together again.
    pub(super) fn join(slices: Vec<Self>) -> Sums {
        let append = |mut whole: Self, slice: Self| {
            whole.gradient.extend(slice.gradient);
            whole.hessian.extend(slice.hessian);
            whole
        };
        slices.into_iter().reduce(append).unwrap_or_default().into_sums()
    }

    fn into_sums(self) -> Sums {
        let Self { value, magnitude, gradient, hessian, failed_row, smoothness } = self;
        let failed_row = failed_row.map(|(row, file, line)| RowLocation { row, file, line });
        Sums { value, magnitude, gradient, hessian, failed_row, smoothness }
    }
}
