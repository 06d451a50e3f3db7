//! Edits to a symmetric matrix.

/// Replaces the marked rows and columns by those of the identity, which takes them out of any solve.
#[inline]
pub(crate) fn isolate(matrix: &mut [f64], marked: &[bool]) {
    let n = marked.len();
    for j in (0..n).filter(|&j| marked[j]) {
        for i in 0..n {
            (matrix[j * n + i], matrix[i * n + j]) = (0.0, 0.0);
        }
        matrix[j * n + j] = 1.0;
    }
}

/// Copies the upper triangle of a square matrix over the lower, in tiles that stay in the cache.
pub(crate) fn mirror(matrix: &mut [f64]) {
    const TILE: usize = 32;
    let n = matrix.len().isqrt();
    for first in (0..n).step_by(TILE) {
        for i in 0..n.min(first + TILE) {
            for j in first.max(i + 1)..n.min(first + TILE) {
                matrix[i * n + j] = matrix[j * n + i];
            }
        }
    }
}
