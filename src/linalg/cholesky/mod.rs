//! The Cholesky factorisation A = UᵀU.

mod arrow;
mod dense;

use arrow::Arrow;
use dense::Dense;
use nalgebra::DMatrix;

use super::dot;

/// Smaller matrices are not searched for a diagonal block.
const LEAST_ARROW: usize = 48;

/// A factor U with A = UᵀU, which is upper triangular in some order of the columns. Factoring again reuses the
/// storage.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cholesky {
    arrow: Option<Box<Arrow>>,
    /// Of the matrix, or of what the arrow leaves of it.
    dense: Dense,
}

impl Cholesky {
    /// Factors a symmetric `size` × `size` matrix, or gives `None` if it is not positive definite.
    pub fn new(matrix: &[f64], size: usize) -> Option<Self> {
        let mut cholesky = Self::default();
        cholesky.factor(matrix, size, 0.0).then_some(cholesky)
    }

    /// Factors `matrix` + `shift`·I, and tells whether that is positive definite.
    #[inline]
    pub fn factor(&mut self, matrix: &[f64], size: usize, shift: f64) -> bool {
        self.arrow = if size < LEAST_ARROW { None } else { Arrow::find(matrix, size).map(Box::new) };
        let Some(arrow) = &mut self.arrow else { return self.dense.factor(matrix, size, shift) };
        let Some(head) = arrow.eliminate(matrix, shift) else { return false };
        let definite = self.dense.factor(head.as_slice(), head.nrows(), shift);
        arrow.complete(&self.dense.reciprocals);
        definite
    }

    /// The least Uᵢᵢ². For a matrix with a unit diagonal it is 1 − R² of the most collinear column.
    #[inline]
    pub fn least_pivot(&self) -> f64 {
        super::largest(self.reciprocal_diagonal()).powi(-2)
    }

    /// 1/Uⱼⱼ for each j.
    #[inline]
    pub fn reciprocal_diagonal(&self) -> &[f64] {
        self.arrow.as_ref().map_or(&self.dense.reciprocals, |arrow| &arrow.reciprocals)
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
        match &self.arrow {
            Some(arrow) => arrow.solve_lower(b, &|head| self.dense.solve_lower(head)),
            None => self.dense.solve_lower(b),
        }
    }

    /// Overwrites b with U⁻¹b.
    #[inline]
    pub fn solve_upper(&self, b: &mut [f64]) {
        match &self.arrow {
            Some(arrow) => arrow.solve_upper(b, &|head| self.dense.solve_upper(head)),
            None => self.dense.solve_upper(b),
        }
    }

    /// Overwrites b with A⁻¹b.
    #[inline]
    pub fn solve(&self, b: &mut [f64]) {
        self.solve_lower(b);
        self.solve_upper(b);
    }

    /// A⁻¹.
    pub fn inverse(&self) -> DMatrix<f64> {
        let factor = self.dense.inverse_factor();
        let mut inverse =
            self.arrow.as_ref().map_or_else(|| &factor * factor.transpose(), |arrow| arrow.inverse(&factor));
        super::mirror(inverse.as_mut_slice());
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(matrix: &DMatrix<f64>, is_arrow: bool) {
        let (n, mut cholesky) = (matrix.nrows(), Cholesky::default());
        let unshifted = matrix - DMatrix::identity(n, n) * 0.25;
        assert!(cholesky.factor(unshifted.as_slice(), n, 0.25));
        assert_eq!(cholesky.arrow.is_some(), is_arrow);
        assert!((cholesky.inverse() * matrix - DMatrix::identity(n, n)).amax() < 1e-12);
        let mut sums: Vec<f64> = matrix.column_iter().map(|column| column.sum()).collect();
        cholesky.solve(&mut sums);
        assert!(sums.iter().all(|x| (x - 1.0).abs() < 1e-11));
        let ln_determinant: f64 = cholesky.reciprocal_diagonal().iter().map(|own| -2.0 * own.ln()).sum();
        assert!((ln_determinant - matrix.clone().cholesky().unwrap().ln_determinant()).abs() < 1e-10);
    }

    #[test]
    fn inverts_and_solves_across_block_boundaries() {
        for n in [1, 2, 7, dense::BLOCK, dense::BLOCK + 1, 5 * dense::BLOCK + 11] {
            check(&DMatrix::from_fn(n, n, |i, j| 0.9f64.powi(i.abs_diff(j) as i32)), false);
        }
    }

    #[test]
    fn eliminates_a_diagonal_block_wherever_it_lies() {
        for full in [&[][..], &[0, 1, 2], &[0, 50, 99]] {
            let entry = |i: usize, j: usize| match i == j {
                true => 3.0 + i as f64 / 50.0,
                false if full.contains(&i) || full.contains(&j) => 0.1 * ((i + j) as f64).sin(),
                false => 0.0,
            };
            check(&DMatrix::from_fn(100, 100, entry), true);
        }
    }

    #[test]
    fn refuses_what_is_not_positive_definite() {
        assert!(Cholesky::new(&[1.0, 2.0, 2.0, 1.0], 2).is_none());
        assert!(Cholesky::new(&[f64::NAN], 1).is_none());
        for (diagonal, border) in [(-1.0, 0.0), (1.0, 0.5), (1.0, f64::NAN)] {
            let entry = |i: usize, j: usize| {
                if i == j {
                    diagonal
                } else if i * j == 0 {
                    border
                } else {
                    0.0
                }
            };
            assert!(Cholesky::new(DMatrix::from_fn(60, 60, entry).as_slice(), 60).is_none());
        }
    }
}
