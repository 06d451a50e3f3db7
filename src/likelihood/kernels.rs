//! The vector loops around the block program: sums of columns, and the products of XᵀWX.
//!
//! Every slice is as long as a whole number of lane groups.

use fearless_simd::prelude::*;

use crate::simd::{InstructionSet, Kernel, vectorised};

/// `result += Σ factors[j] · column(j)`.
pub(super) fn add_combination<'a>(
    set: InstructionSet,
    result: &mut [f64],
    factors: &[f64],
    column: impl Fn(usize) -> &'a [f64],
) {
    vectorised(
        set,
        #[inline(always)]
        || {
            let lanes = result.len();
            let (fours, rest) = factors.as_chunks::<4>();
            for (first, &[a, b, c, d]) in (0..).step_by(4).zip(fours) {
                let [w, x, y, z] = [0, 1, 2, 3].map(|offset| &column(first + offset)[..lanes]);
                for lane in 0..lanes {
                    result[lane] += (a * w[lane] + b * x[lane]) + (c * y[lane] + d * z[lane]);
                }
            }
            for (index, factor) in (4 * fours.len()..).zip(rest) {
                for (result, value) in result.iter_mut().zip(column(index)) {
                    *result += factor * value;
                }
            }
        },
    );
}

/// `result = Σ left · right` over `pairs`, lane by lane.
pub(super) fn sum_of_products<'a>(
    set: InstructionSet,
    result: &mut [f64],
    mut pairs: impl Iterator<Item = (&'a [f64], &'a [f64])>,
) {
    vectorised(
        set,
        #[inline(always)]
        || {
            if let Some((left, right)) = pairs.next() {
                for ((result, left), right) in result.iter_mut().zip(left).zip(right) {
                    *result = left * right;
                }
            }
            for (left, right) in pairs {
                for ((result, left), right) in result.iter_mut().zip(left).zip(right) {
                    *result += left * right;
                }
            }
        },
    );
}

pub(super) fn multiply(set: InstructionSet, values: &mut [f64], factors: &[f64]) {
    vectorised(
        set,
        #[inline(always)]
        || values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor),
    );
}

pub(super) fn sum(set: InstructionSet, values: &[f64]) -> f64 {
    let mut total = 0.0;
    set.dispatch(Sums { columns: std::iter::once(values), take: |sum| total = sum });
    total
}

/// Appends the sum of each of `columns` to `totals`.
pub(super) fn sum_each<'a>(
    set: InstructionSet,
    columns: impl Iterator<Item = &'a [f64]>,
    totals: &mut Vec<f64>,
) {
    set.dispatch(Sums { columns, take: |sum| totals.push(sum) });
}

struct Sums<I, F> {
    columns: I,
    take: F,
}

impl<'a, I: Iterator<Item = &'a [f64]>, F: FnMut(f64)> Kernel for Sums<I, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        for column in self.columns {
            let mut partial = [S::f64s::splat(simd, 0.0); 4];
            let mut fours = column.chunks_exact(4 * S::f64s::LEN);
            for four in &mut fours {
                for (partial, chunk) in partial.iter_mut().zip(four.chunks_exact(S::f64s::LEN)) {
                    *partial += S::f64s::from_slice(simd, chunk);
                }
            }
            for chunk in fours.remainder().chunks_exact(S::f64s::LEN) {
                partial[0] += S::f64s::from_slice(simd, chunk);
            }
            (self.take)(((partial[0] + partial[1]) + (partial[2] + partial[3])).reduce_sum());
        }
    }
}

/// Where the next block's columns start. The products fetch them while they wait on arithmetic.
#[derive(Default)]
pub(super) struct Upcoming(Vec<usize>);

impl Upcoming {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn push(&mut self, column: &[f64]) {
        self.0.push(column.as_ptr().addr());
    }
}

#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, and SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address));
    }
    let _ = address;
}

/// The most columns on the right of a product. Those stay in the nearest cache while the left ones stream by.
pub(super) const TILE: usize = 6;
/// The columns on the left that are taken at once.
pub(super) const ROWS: usize = 4;

/// Sets `products[i][j]` to `left[i] · right[j]`, for up to [`TILE`] columns on the right.
pub(super) fn cross(
    set: InstructionSet,
    left: &[&[f64]],
    right: &[&[f64]],
    upcoming: &mut Upcoming,
    products: &mut Vec<[f64; TILE]>,
) {
    products.resize(left.len().next_multiple_of(ROWS), [0.0; TILE]);
    set.dispatch(Cross { left, right, upcoming, products });
    products.truncate(left.len());
}

struct Cross<'a> {
    left: &'a [&'a [f64]],
    right: &'a [&'a [f64]],
    upcoming: &'a mut Upcoming,
    products: &'a mut [[f64; TILE]],
}

impl Kernel for Cross<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for (left, products) in self.left.chunks(ROWS).zip(self.products.as_chunks_mut::<ROWS>().0) {
            let own = left[0].as_ptr().addr();
            let fetch = self.upcoming.0.pop().unwrap_or(own);
            // So many sums and their operands need the 32 registers of AVX-512.
            if S::f64s::LEN == 8 && self.right.len() > 4 {
                tile::<S, 6>(simd, left, self.right, fetch, products, 0);
            } else if S::f64s::LEN == 8 && self.right.len() > 2 {
                tile::<S, 4>(simd, left, self.right, fetch, products, 0);
            } else if S::f64s::LEN == 4 && self.right.len().is_multiple_of(3) {
                // These fill the 16 of AVX2.
                for (first, right) in (0..).step_by(3).zip(self.right.chunks(3)) {
                    tile::<S, 3>(simd, left, right, fetch, products, first);
                }
            } else {
                for (first, right) in (0..).step_by(2).zip(self.right.chunks(2)) {
                    tile::<S, 2>(simd, left, right, fetch, products, first);
                }
            }
        }
    }
}

/// A side with too few columns repeats its last one.
#[inline(always)]
#[allow(unsafe_code)]
fn tile<S: Simd, const WIDTH: usize>(
    simd: S,
    left: &[&[f64]],
    right: &[&[f64]],
    fetch: usize,
    products: &mut [[f64; TILE]; ROWS],
    first: usize,
) {
    let (lanes, step) = (right[0].len(), S::f64s::LEN);
    let left: [&[f64]; ROWS] = std::array::from_fn(|index| &left[index.min(left.len() - 1)][..lanes]);
    let right: [&[f64]; WIDTH] = std::array::from_fn(|index| &right[index.min(right.len() - 1)][..lanes]);
    let mut sums = [[S::f64s::splat(simd, 0.0); WIDTH]; ROWS];
    for start in (0..lanes / step).map(|group| group * step) {
        prefetch(fetch + start * size_of::<f64>());
        let mut loaded = [S::f64s::splat(simd, 0.0); WIDTH];
        for (loaded, column) in loaded.iter_mut().zip(right) {
            // SAFETY: every column was cut to `lanes`, and `start + step` is at most that.
            *loaded = S::f64s::from_slice(simd, unsafe { column.get_unchecked(start..start + step) });
        }
        for (sums, column) in sums.iter_mut().zip(left) {
            // SAFETY: as above.
            let factor = S::f64s::from_slice(simd, unsafe { column.get_unchecked(start..start + step) });
            for (sum, loaded) in sums.iter_mut().zip(loaded) {
                *sum = factor.mul_add(loaded, *sum);
            }
        }
    }
    // Each round adds neighbouring lanes and packs two vectors into one, until every lane is a total.
    let sums = sums.as_flattened_mut();
    let mut count = ROWS * WIDTH;
    for _ in 0..step.ilog2() {
        count /= 2;
        for index in 0..count {
            let (even, odd) = sums[2 * index].deinterleave(sums[2 * index + 1]);
            sums[index] = even + odd;
        }
    }
    let mut totals = [[0.0; WIDTH]; ROWS];
    for (sum, totals) in sums.iter().zip(totals.as_flattened_mut().chunks_exact_mut(step)) {
        sum.store_slice(totals);
    }
    for (products, totals) in products.iter_mut().zip(totals) {
        products[first..first + WIDTH].copy_from_slice(&totals);
    }
}
