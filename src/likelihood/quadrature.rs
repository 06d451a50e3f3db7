//! Gauss-Hermite quadrature.

use nalgebra::DMatrix;

/// Nodes c and the logarithms of weights w such that ∫ f(z) dz ≈ √(2π) Σ w f(c), exactly so where f is the
/// standard normal density times a polynomial of degree below 2 · `count`.
///
/// The nodes are the eigenvalues of the Jacobi matrix (Golub and Welsch, 1969). The weights come from
/// Christoffel's formula, which unlike the eigenvectors keeps the tiny ones accurate.
pub(super) fn gauss_hermite(count: usize) -> Vec<(f64, f64)> {
    let entry = |row: usize, column: usize| {
        if row.abs_diff(column) == 1 { (row.max(column) as f64).sqrt() } else { 0.0 }
    };
    let with_weight = |&node: &f64| {
        let (mut previous, mut current, mut squares) = (0.0, 1.0f64, 0.0);
        for degree in 0..count {
            squares += current * current;
            (previous, current) = (
                current,
                (node * current - (degree as f64).sqrt() * previous) / (degree as f64 + 1.0).sqrt(),
            );
        }
        (node, 0.5 * node * node - f64::ln(squares))
    };
    DMatrix::from_fn(count, count, entry).symmetric_eigenvalues().iter().map(with_weight).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reproduces_the_moments_of_the_normal() {
        for (count, power, moment) in
            [(1, 0, 1.0), (2, 2, 1.0), (5, 8, 105.0), (25, 12, 10395.0), (100, 4, 3.0)]
        {
            let term =
                |(node, ln_weight): (f64, f64)| (ln_weight - 0.5 * node * node).exp() * node.powi(power);
            let sum: f64 = gauss_hermite(count).into_iter().map(term).sum();
            assert!((sum / moment - 1.0).abs() < 1e-12, "{count} nodes give {sum} for the power {power}");
        }
    }
}
