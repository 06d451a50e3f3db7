//! Operations on vectors, in place.

/// Σ aᵢbᵢ, in independent partial sums so that it vectorises.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 8;
    let b = &b[..a.len()];
    let serial = |a: &[f64], b: &[f64]| a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b);
    if a.len() < LANES {
        return serial(a, b);
    }
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut s = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            s[lane] += a[lane] * b[lane];
        }
    }
    ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])) + serial(a_rest, b_rest)
}

/// The Euclidean norm, free of overflow and underflow in the squares.
#[inline]
pub(crate) fn norm(a: &[f64]) -> f64 {
    let square = dot(a, a);
    if (1e-280..1e280).contains(&square) || square.is_nan() {
        return square.sqrt();
    }
    let largest = largest(a);
    if largest == 0.0 || largest.is_infinite() {
        return largest;
    }
    largest * a.iter().map(|x| (x / largest).powi(2)).sum::<f64>().sqrt()
}

/// The largest magnitude.
#[inline]
pub(crate) fn largest(a: &[f64]) -> f64 {
    a.iter().fold(0.0, |most, x| if x.abs() > most { x.abs() } else { most })
}

/// y += factor · x.
#[inline]
pub(crate) fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}

/// y = factor · x.
#[inline]
pub(crate) fn set_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y = factor * x);
}

/// y *= factor.
#[inline]
pub(crate) fn scale(y: &mut [f64], factor: f64) {
    y.iter_mut().for_each(|y| *y *= factor);
}

/// Whether no entry is NaN or infinite. It does not stop early, so that it vectorises.
#[inline]
pub(crate) fn all_finite(a: &[f64]) -> bool {
    a.iter().fold(true, |finite, x| finite & (x.abs() < f64::INFINITY))
}

/// product = matrixᵀ · vector.
#[inline]
pub(crate) fn transposed_product(matrix: &[f64], vector: &[f64], product: &mut [f64]) {
    let rows = vector.len();
    for (column, entry) in product.iter_mut().enumerate() {
        *entry = dot(&matrix[column * rows..][..rows], vector);
    }
}
