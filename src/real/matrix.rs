//! Small dense matrices of any [`Real`], given as rows: `&[[a, b], [c, d]]` or a slice of `Vec`s.
//!
//! Nothing here branches on a value, so all rows of a likelihood share one recording. A matrix that cannot
//! be factored gives results that are not finite, which a solver takes as a step to reject.
//!
//! ```
//! use hessia::real::matrix::Cholesky;
//!
//! let covariance = Cholesky::new(&[[4.0, 2.0], [2.0, 2.0]]);
//! assert_eq!(covariance.solve(&[8.0, 6.0]), [1.0, 2.0]);
//! assert_eq!(covariance.ln_determinant(), 4f64.ln());
//! ```

use super::{Primitive, Real};

/// The factor L of a symmetric positive definite matrix A = L Lᵀ.
#[derive(Clone, Debug)]
pub struct Cholesky<D> {
    size: usize,
    /// The lower triangle, row by row.
    lower: Vec<D>,
}

impl<D: Real> Cholesky<D> {
    /// Factors the matrix with these rows. Only the lower triangle is read, so a row may end at the diagonal.
    ///
    /// # Panics
    /// If a row ends before the diagonal.
    pub fn new(rows: &[impl AsRef<[D]>]) -> Self {
        Self::from_fn(rows.len(), |i, j| rows[i].as_ref()[j])
    }

    /// Factors the matrix with `entry(i, j)` in row i and column j, which is called for j ≤ i.
    pub fn from_fn(size: usize, mut entry: impl FnMut(usize, usize) -> D) -> Self {
        let mut factor = Self { size, lower: Vec::with_capacity(size * (size + 1) / 2) };
        for i in 0..size {
            for j in 0..=i {
                let rest = (0..j).fold(entry(i, j), |rest, k| rest - factor.lower(i, k) * factor.lower(j, k));
                factor.lower.push(if j == i { rest.sqrt() } else { rest / factor.lower(j, j) });
            }
        }
        factor
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The entry of L in row `i` and column `j`.
    pub fn lower(&self, i: usize, j: usize) -> D {
        if j > i { D::zero() } else { self.lower[i * (i + 1) / 2 + j] }
    }

    /// ln det A.
    pub fn ln_determinant(&self) -> D {
        (0..self.size).map(|i| self.lower(i, i).ln()).sum::<D>() * 2.0
    }

    /// L⁻¹ b, whose squared length is bᵀ A⁻¹ b.
    ///
    /// # Panics
    /// If `b` does not have one entry for each row.
    pub fn whiten(&self, b: &[D]) -> Vec<D> {
        assert_eq!(b.len(), self.size, "the vector needs one entry for each row of the matrix");
        let mut x = b.to_vec();
        for i in 0..self.size {
            x[i] = (0..i).fold(x[i], |rest, k| rest - self.lower(i, k) * x[k]) / self.lower(i, i);
        }
        x
    }

    /// A⁻¹ b.
    ///
    /// # Panics
    /// If `b` does not have one entry for each row.
    pub fn solve(&self, b: &[D]) -> Vec<D> {
        let mut x = self.whiten(b);
        for i in (0..self.size).rev() {
            x[i] = (i + 1..self.size).fold(x[i], |rest, k| rest - self.lower(k, i) * x[k]) / self.lower(i, i);
        }
        x
    }
}

/// A⁻¹ b for any square matrix A, symmetric or not.
///
/// # Panics
/// If the matrix is not square, or `b` does not have one entry for each row.
pub fn solve<D: Real>(rows: &[impl AsRef<[D]>], b: &[D]) -> Vec<D> {
    let size = rows.len();
    assert_eq!(b.len(), size, "the vector needs one entry for each row of the matrix");
    let upper = eliminate(rows, b);
    let mut x = b.to_vec();
    for (i, row) in upper.iter().enumerate().rev() {
        x[i] = (i + 1..size).fold(row[size], |rest, k| rest - row[k] * x[k]) / row[i];
    }
    x
}

/// ln |det A| for any square matrix A, symmetric or not.
///
/// # Panics
/// If the matrix is not square.
pub fn ln_abs_determinant<D: Real>(rows: &[impl AsRef<[D]>]) -> D {
    eliminate(rows, &[]).iter().enumerate().map(|(i, row)| row[i].abs().ln()).sum()
}

/// Gaussian elimination with partial pivoting on the rows, each followed by its entry of `b` if there is one.
/// Rows are exchanged by selection, not by a branch.
fn eliminate<D: Real>(rows: &[impl AsRef<[D]>], b: &[D]) -> Vec<Vec<D>> {
    assert!(rows.iter().all(|row| row.as_ref().len() == rows.len()), "the matrix must be square");
    let mut rows: Vec<Vec<D>> = rows
        .iter()
        .enumerate()
        .map(|(i, row)| row.as_ref().iter().chain(b.get(i)).copied().collect())
        .collect();
    for k in 0..rows.len() {
        let (done, rest) = rows.split_at_mut(k + 1);
        let pivot = &mut done[k];
        for row in rest.iter_mut() {
            let lead = pivot[k].abs() - row[k].abs();
            for (a, b) in pivot.iter_mut().zip(row).skip(k) {
                (*a, *b) = (
                    D::apply(Primitive::Select, &[lead, *b, *a]),
                    D::apply(Primitive::Select, &[lead, *a, *b]),
                );
            }
        }
        for row in rest {
            let multiple = row[k] / pivot[k];
            row.iter_mut().zip(&*pivot).skip(k + 1).for_each(|(entry, above)| *entry -= multiple * above);
        }
    }
    rows
}
