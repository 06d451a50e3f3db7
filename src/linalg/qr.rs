//! The QR factorisation by Householder reflections (Golub and Van Loan, algorithm 5.2.1).

use super::{add_scaled, dot, norm, scale};

/// A = QR for a matrix with at least as many rows as columns. Factoring again reuses the storage.
#[derive(Clone, Debug, Default)]
pub(crate) struct Qr {
    rows: usize,
    /// R on and above the diagonal; below it the reflectors, whose leading 1 is implied.
    packed: Vec<f64>,
    weights: Vec<f64>,
}

impl Qr {
    /// Factors the matrix that `fill` writes over zeros.
    pub fn factor(&mut self, rows: usize, columns: usize, fill: impl FnOnce(&mut [f64])) {
        debug_assert!(rows >= columns);
        self.rows = rows;
        self.packed.clear();
        self.packed.resize(rows * columns, 0.0);
        self.weights.resize(columns, 0.0);
        fill(&mut self.packed);
        for j in 0..columns {
            let (left, right) = self.packed.split_at_mut((j + 1) * rows);
            let column = &mut left[j * rows + j..];
            let diagonal = -norm(column).copysign(column[0]);
            if diagonal.abs() < f64::MIN_POSITIVE {
                self.weights[j] = 0.0;
                continue;
            }
            let head = std::mem::replace(&mut column[0], diagonal);
            self.weights[j] = (diagonal - head) / diagonal;
            scale(&mut column[1..], 1.0 / (head - diagonal));
            for other in right.chunks_exact_mut(rows) {
                reflect(&column[1..], self.weights[j], &mut other[j..]);
            }
        }
    }

    /// The rows of the matrix.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Column `j` of R, down to the diagonal.
    #[inline]
    pub fn column(&self, j: usize) -> &[f64] {
        &self.packed[j * self.rows..][..=j]
    }

    /// Rⱼⱼ.
    #[inline]
    pub fn diagonal(&self, j: usize) -> f64 {
        self.packed[j * self.rows + j]
    }

    /// Overwrites b with Qᵀb.
    pub fn rotate(&self, b: &mut [f64]) {
        for (j, &weight) in self.weights.iter().enumerate() {
            reflect(&self.packed[j * self.rows..][j + 1..self.rows], weight, &mut b[j..]);
        }
    }

    /// Overwrites the leading entries of b with R⁻¹b.
    pub fn solve_upper(&self, b: &mut [f64]) {
        for j in (0..self.weights.len()).rev() {
            b[j] /= self.diagonal(j);
            let solved = b[j];
            add_scaled(&mut b[..j], -solved, self.column(j));
        }
    }

    /// Overwrites the leading entries of b with R⁻ᵀb.
    pub fn solve_lower(&self, b: &mut [f64]) {
        for j in 0..self.weights.len() {
            b[j] = (b[j] - dot(&self.column(j)[..j], &b[..j])) / self.diagonal(j);
        }
    }
}

#[inline]
fn reflect(tail: &[f64], weight: f64, vector: &mut [f64]) {
    let share = weight * (vector[0] + dot(tail, &vector[1..]));
    vector[0] -= share;
    add_scaled(&mut vector[1..], -share, tail);
}
