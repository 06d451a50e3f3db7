//! The Cholesky factorisation A = UᵀU.

use nalgebra::{DMatrix, DMatrixViewMut};

use super::{add_scaled, dot};

/// Columns in a block. Smaller matrices are factored without allocating.
const BLOCK: usize = 64;

/// An upper triangular U with A = UᵀU. Factoring again reuses the storage.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cholesky {
    size: usize,
    upper: Vec<f64>,
    reciprocals: Vec<f64>,
}

impl Cholesky {
    /// Factors a symmetric `size` × `size` matrix, or gives `None` if it is not positive definite.
    pub fn new(matrix: &[f64], size: usize) -> Option<Self> {
        let mut cholesky = Self::default();
        cholesky.factor(matrix, size, 0.0).then_some(cholesky)
    }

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
        let mut matrix = DMatrixViewMut::from_slice(&mut self.upper, n, n);
        let panel = matrix.view((first, end), (end - first, rest)).into_owned();
        let transposed = panel.transpose();
        for start in (0..rest).step_by(2 * BLOCK) {
            let width = (rest - start).min(2 * BLOCK);
            let mut target = matrix.view_mut((end, end + start), (start + width, width));
            target.gemm(-1.0, &transposed.rows(0, start + width), &panel.columns(start, width), 1.0);
        }
    }

    /// The least Uᵢᵢ². For a matrix with a unit diagonal it is 1 − R² of the most collinear column.
    #[inline]
    pub fn least_pivot(&self) -> f64 {
        super::largest(&self.reciprocals).powi(-2)
    }

    /// 1/Uⱼⱼ for each j.
    #[inline]
    pub fn reciprocal_diagonal(&self) -> &[f64] {
        &self.reciprocals
    }

    /// Estimates the least eigenvalue from above by inverse iteration, and writes its unit `vector`.
    pub fn least_eigenpair(&self, vector: &mut [f64]) -> f64 {
        vector.iter_mut().enumerate().for_each(|(j, entry)| *entry = super::generic_entry(j, 0));
        let mut eigenvalue = 0.0;
        for _ in 0..2 {
            self.solve_lower(vector);
            let energy = dot(vector, vector);
            self.solve_upper(vector);
            let length = super::norm(vector);
            super::scale(vector, 1.0 / length);
            eigenvalue = energy / length / length;
        }
        eigenvalue
    }

    /// Overwrites b with U⁻ᵀb, whose squared norm is bᵀA⁻¹b.
    #[inline]
    pub fn solve_lower(&self, b: &mut [f64]) {
        for j in 0..self.size {
            b[j] = (b[j] - dot(&self.upper[j * self.size..][..j], &b[..j])) * self.reciprocals[j];
        }
    }

    /// Overwrites b with U⁻¹b. A shorter b stands for one that ends in zeros.
    #[inline]
    pub fn solve_upper(&self, b: &mut [f64]) {
        for j in (0..b.len()).rev() {
            b[j] *= self.reciprocals[j];
            let solved = b[j];
            add_scaled(&mut b[..j], -solved, &self.upper[j * self.size..][..j]);
        }
    }

    /// Overwrites b with A⁻¹b.
    #[inline]
    pub fn solve(&self, b: &mut [f64]) {
        self.solve_lower(b);
        self.solve_upper(b);
    }

    /// U⁻¹, by block columns: those of X = U⁻¹ are −X₁₁·U₁₂·X₂₂ above X₂₂ = U₂₂⁻¹.
    pub fn inverse_factor(&self) -> DMatrix<f64> {
        let n = self.size;
        let upper = nalgebra::DMatrixView::from_slice(&self.upper, n, n);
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

    /// A⁻¹.
    pub fn inverse(&self) -> DMatrix<f64> {
        let factor = self.inverse_factor();
        let mut inverse = &factor * factor.transpose();
        inverse.fill_lower_triangle_with_upper_triangle();
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverts_and_solves_across_block_boundaries() {
        for n in [1, 2, 7, BLOCK, BLOCK + 1, 3 * BLOCK + 11] {
            let matrix = DMatrix::from_fn(n, n, |i, j| 0.9f64.powi(i.abs_diff(j) as i32));
            let cholesky = Cholesky::new(matrix.as_slice(), n).unwrap();
            assert!((cholesky.inverse() * &matrix - DMatrix::identity(n, n)).amax() < 1e-12);
            let mut sums: Vec<f64> = matrix.column_iter().map(|column| column.sum()).collect();
            cholesky.solve(&mut sums);
            assert!(sums.iter().all(|x| (x - 1.0).abs() < 1e-11));
        }
    }

    #[test]
    fn refuses_what_is_not_positive_definite() {
        assert!(Cholesky::new(&[1.0, 2.0, 2.0, 1.0], 2).is_none());
        assert!(Cholesky::new(&[f64::NAN], 1).is_none());
    }
}
