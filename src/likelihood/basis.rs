//! The coordinates in which one predictor is solved for.
//!
//! The solver never sees a column as the user gave it. It sees it centred and scaled, and where columns
//! are nearly collinear, orthogonalised, so that units and origins cannot cost digits.

use serde::{Deserialize, Serialize};

/// A column of the design, as `(x − centre) · scale`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Standardised {
    pub(super) column: usize,
    pub(super) centre: f64,
    pub(super) scale: f64,
}

/// Coordinates run over the intercept, the dense columns and the sparse columns, in that order. A column
/// of the design that appears nowhere is omitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Basis {
    pub(super) intercept: bool,
    pub(super) dense: Vec<Standardised>,
    /// Empty, or for dense coordinate j its combination of 1 and the standardised columns 0 to j.
    pub(super) whitening: Vec<Vec<f64>>,
    /// The columns of factors with many levels, which are used as they are.
    pub(super) sparse: Vec<usize>,
    /// The intercept, if it is given.
    pub(super) shift: f64,
    /// The other columns whose coefficients are given, with those coefficients.
    pub(super) fixed: Vec<(usize, f64)>,
    /// The coordinates that make the predictor as nearly 1 in every row as it can be.
    pub(super) constant: Vec<f64>,
    /// How the omitted columns follow from the others, if there are any.
    pub(super) alias: Option<Alias>,
}

/// A mixture of omitted columns, and the coordinates, a constant first, that cancel it in every fitted row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Alias {
    pub(super) mixture: Vec<(usize, f64)>,
    pub(super) coordinates: Vec<f64>,
}

impl Basis {
    pub(super) fn width(&self) -> usize {
        self.sparse_start() + self.sparse.len()
    }

    pub(super) fn dense_start(&self) -> usize {
        usize::from(self.intercept)
    }

    pub(super) fn sparse_start(&self) -> usize {
        self.dense_start() + self.dense.len()
    }

    /// How much of dense column `index`, as the user gave it, is in the dense coordinate `coordinate`.
    pub(super) fn loading(&self, coordinate: usize, index: usize) -> f64 {
        let share = match self.whitening.get(coordinate) {
            Some(row) => row.get(1 + index).copied().unwrap_or(0.0),
            None => f64::from(coordinate == index),
        };
        share * self.dense[index].scale
    }

    /// The dense coordinate's column in a row whose columns are all 0.
    pub(super) fn origin(&self, coordinate: usize) -> f64 {
        let own = self.whitening.get(coordinate).map_or(0.0, |row| row[0]);
        own - (0..=coordinate)
            .map(|index| self.loading(coordinate, index) * self.dense[index].centre)
            .sum::<f64>()
    }
}
