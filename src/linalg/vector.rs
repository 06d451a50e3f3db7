//! Operations on vectors, in place.

use crate::simd::over_lanes;

/// Σ term(aᵢ, bᵢ), in independent partial sums so that it vectorises.
#[inline(always)]
fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    const LANES: usize = 8;
    let b = &b[..a.len()];
    let serial = |a: &[f64], b: &[f64]| a.iter().zip(b).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    if a.len() < LANES {
        return serial(a, b);
    }
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut s = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            s[lane] += term(a[lane], b[lane]);
        }
    }
    ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])) + serial(a_rest, b_rest)
}

/// Σ aᵢbᵢ.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    over_lanes!(a.len(), sum_pairs(a, b, |a, b| a * b))
}

/// Σ |aᵢbᵢ|.
#[inline]
pub(crate) fn absolute_dot(a: &[f64], b: &[f64]) -> f64 {
    over_lanes!(a.len(), sum_pairs(a, b, |a, b| (a * b).abs()))
}

/// a − b.
pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// vᵀAv.
#[inline]
pub(crate) fn quadratic_form(matrix: &[f64], vector: &[f64]) -> f64 {
    let n = vector.len();
    vector.iter().enumerate().map(|(j, v)| v * dot(&matrix[j * n..][..n], vector)).sum()
}

/// Sets the marked entries to zero.
#[inline]
pub(crate) fn clear_marked(vector: &mut [f64], marked: &[bool]) {
    vector.iter_mut().zip(marked).for_each(|(x, &marked)| *x = if marked { 0.0 } else { *x });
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
    over_lanes!(y.len(), y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x));
}

/// y = scale · (y + factor · x), and then the product of y with `next`, in one pass over y.
#[inline]
pub(crate) fn update_and_dot(y: &mut [f64], (scale, factor, x): (f64, f64, &[f64]), next: &[f64]) -> f64 {
    /// Pieces of this many entries stay in the nearest cache between the two.
    const PIECE: usize = 256;
    /// More entries than this come from beyond a core's own caches, and two cores fetch them faster than one.
    const LEAST_SHARED: usize = 1 << 16;
    if y.len() > LEAST_SHARED {
        let half = y.len() / 2;
        let (low, high) = y.split_at_mut(half);
        let update = |y, first: usize| update_and_dot(y, (scale, factor, &x[first..]), &next[first..]);
        let (low, high) = rayon::join(|| update(low, 0), || update(high, half));
        return low + high;
    }
    let pieces = y.chunks_mut(PIECE).zip(x.chunks(PIECE)).zip(next.chunks(PIECE));
    let mut sum = 0.0;
    over_lanes!(
        next.len(),
        for ((y, x), next) in pieces {
            y.iter_mut().zip(x).for_each(|(y, x)| *y = scale * (*y + factor * x));
            sum += sum_pairs(y, next, |a, b| a * b);
        }
    );
    sum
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
    over_lanes!(a.len(), a.iter().fold(true, |finite, x| finite & (x.abs() < f64::INFINITY)))
}

/// product = matrixᵀ · vector.
#[inline]
pub(crate) fn transposed_product(matrix: &[f64], vector: &[f64], product: &mut [f64]) {
    let rows = vector.len();
    for (column, entry) in product.iter_mut().enumerate() {
        *entry = dot(&matrix[column * rows..][..rows], vector);
    }
}

/// Entry `index` of a fixed vector with no pattern, of magnitudes between 0.5 and 1: a direction that no
/// symmetry of a problem makes special. Each `draw` gives another.
#[inline]
pub(crate) fn generic_entry(index: usize, draw: usize) -> f64 {
    let mut bits = (index as u64 + 1 + ((draw as u64) << 40)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let uniform = f64::from((bits >> 32) as i32) / 2f64.powi(32);
    uniform + 0.5f64.copysign(uniform)
}
