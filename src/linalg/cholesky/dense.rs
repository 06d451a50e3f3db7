//! Cholesky's method on a matrix with no pattern, in blocks.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

use crate::linalg::{add_scaled, dot};

/// Columns in a block. Smaller matrices are factored without allocating.
pub(super) const BLOCK: usize = 64;

/// An upper triangular U with A = UᵀU.
#[derive(Clone, Debug, Default)]
pub(super) struct Dense {
    size: usize,
    upper: Vec<f64>,
    /// 1/Uⱼⱼ.
    pub reciprocals: Vec<f64>,
}

impl Dense {
    /// Factors `matrix` + `shift`·I from its upper triangle, and tells whether that is positive definite.
    #[inline]
    pub fn factor(&mut self, matrix: &[f64], size: usize, shift: f64) -> bool {
        self.size = size;
        self.upper.clear();
        self.upper.extend_from_slice(&matrix[..size * size]);
        self.reciprocals.resize(size, 0.0);
        let mut first = 0;
        while first < size {
            let end = size.min(first + BLOCK);
            if !self.factor_rows(first, end, shift) {
                return false;
            }
            if end < size {
                self.update_trailing(first, end);
            }
            first = end;
        }
        true
    }

    /// Computes rows `first..end` of U, given that earlier blocks have been subtracted.
    #[inline]
    fn factor_rows(&mut self, first: usize, end: usize, shift: f64) -> bool {
        let n = self.size;
        for j in first..n {
            let (done, column) = self.upper.split_at_mut(j * n);
            for i in first..j.min(end) {
                let known = dot(&done[i * n + first..i * n + i], &column[first..i]);
                column[i] = (column[i] - known) * self.reciprocals[i];
            }
            if j < end {
                let pivot = column[j] + shift - dot(&column[first..j], &column[first..j]);
                if !(pivot > 0.0 && pivot < f64::INFINITY) {
                    return false;
                }
                column[j] = pivot.sqrt();
                self.reciprocals[j] = 1.0 / column[j];
            }
        }
        true
    }

    /// A₂₂ −= U₁₂ᵀU₁₂ on and above the diagonal blocks (Golub and Van Loan, section 4.2.9).
    #[inline(never)]
    fn update_trailing(&mut self, first: usize, end: usize) {
        let (n, rest) = (self.size, self.size - end);
        let matrix = DMatrixView::from_slice(&self.upper, n, n);
        let panel = matrix.view((first, end), (end - first, rest)).into_owned();
        let transposed = panel.transpose();
        self.upper[end * n..].par_chunks_mut(2 * BLOCK * n).enumerate().for_each(|(index, columns)| {
            let (start, width) = (index * 2 * BLOCK, columns.len() / n);
            let mut columns = DMatrixViewMut::from_slice(columns, n, width);
            let (left, right) = (transposed.rows(0, start + width), panel.columns(start, width));
            columns.rows_mut(end, start + width).gemm(-1.0, &left, &right, 1.0);
        });
    }

    /// Overwrites b with U⁻ᵀb, whose squared norm is bᵀA⁻¹b.
    #[inline]
    pub fn solve_lower(&self, b: &mut [f64]) {
        for j in 0..self.size {
            b[j] = (b[j] - dot(&self.upper[j * self.size..][..j], &b[..j])) * self.reciprocals[j];
        }
    }

    /// Overwrites b with U⁻¹b.
    #[inline]
    pub fn solve_upper(&self, b: &mut [f64]) {
        for j in (0..b.len()).rev() {
            b[j] *= self.reciprocals[j];
            let solved = b[j];
            add_scaled(&mut b[..j], -solved, &self.upper[j * self.size..][..j]);
        }
    }

    /// U⁻¹, by block columns: those of X = U⁻¹ are −X₁₁·U₁₂·X₂₂ above X₂₂ = U₂₂⁻¹.
    pub fn inverse_factor(&self) -> DMatrix<f64> {
        let n = self.size;
        let upper = DMatrixView::from_slice(&self.upper, n, n);
        let mut inverse = DMatrix::zeros(n, n);
        for first in (0..n).step_by(BLOCK) {
            let width = BLOCK.min(n - first);
            for j in first..first + width {
                let column = &mut inverse.as_mut_slice()[j * n..][..=j];
                column[j] = 1.0;
                for i in (first..=j).rev() {
                    column[i] *= self.reciprocals[i];
                    let solved = column[i];
                    add_scaled(&mut column[first..i], -solved, &self.upper[i * n + first..i * n + i]);
                }
            }
            if first > 0 {
                let right =
                    upper.view((0, first), (first, width)) * inverse.view((first, first), (width, width));
                let above = -(inverse.view((0, 0), (first, first)) * right);
                inverse.view_mut((0, first), (first, width)).copy_from(&above);
            }
        }
        inverse
    }
}
