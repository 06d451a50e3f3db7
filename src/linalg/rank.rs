//! The rank of a symmetric matrix, by Cholesky's method with pivoting (Golub and Van Loan, section 4.2.8).

use super::dot;

/// Marks the columns left over once a well-conditioned positive definite block has been chosen, greedily.
/// Column j can join the block while its pivot exceeds `thresholds[j]`.
pub(crate) fn dependent_columns(matrix: &[f64], thresholds: &[f64]) -> Vec<bool> {
    let n = thresholds.len();
    let mut dependent = vec![true; n];
    let mut pivots: Vec<f64> = matrix.iter().step_by(n + 1).copied().collect();
    let mut factor = vec![0.0; n * n];
    for rank in 0..n {
        let eligible = (0..n).filter(|&j| dependent[j] && pivots[j] > thresholds[j]);
        // Among the pivots large enough to be stable, the one furthest above its threshold.
        let stable = 0.1 * eligible.clone().map(|j| pivots[j]).fold(0.0, f64::max);
        let merit = |j: usize| pivots[j] / thresholds[j];
        let candidates = eligible.filter(|&j| pivots[j] >= stable);
        let Some(chosen) = candidates.min_by(|&a, &b| merit(b).total_cmp(&merit(a))) else { break };
        dependent[chosen] = false;
        let root = pivots[chosen].sqrt();
        for j in (0..n).filter(|&j| dependent[j]) {
            let known = dot(&factor[j * n..][..rank], &factor[chosen * n..][..rank]);
            let entry = (matrix[chosen * n + j] - known) / root;
            factor[j * n + rank] = entry;
            pivots[j] -= entry * entry;
        }
    }
    dependent
}
