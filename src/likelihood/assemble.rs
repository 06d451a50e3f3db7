//! From derivatives in the predictors to derivatives in the coefficients: Xᵀg and XᵀWX for one block.

use std::ops::Range;

use smallvec::SmallVec;

use super::kernels::{ROWS, TILE, Upcoming, cross, sum, sum_of_products};
use super::predictor::{NO_COORDINATE, Packed, Predictor};
use super::reduce::Sums;
use crate::graph::{Registers, pair_index};
use crate::simd::InstructionSet;

/// Buffers that the products reuse from block to block.
#[derive(Default)]
pub(super) struct Scratch {
    weighted: Registers,
    products: Vec<[f64; TILE]>,
    pub(super) upcoming: Upcoming,
}

/// The derivatives of a block in its variables, which are 0 in the spare lanes.
pub(super) struct Assembly<'a, 't> {
    pub(super) set: InstructionSet,
    pub(super) predictors: &'a [Predictor<'t>],
    /// The variables that a predictor fills.
    pub(super) slots: &'a dyn Fn(usize) -> Range<usize>,
    /// The columns of each variable.
    pub(super) packed: &'a [Packed],
    pub(super) registers: &'a Registers,
    /// The register of the first derivative in the first variable, if the gradient is wanted.
    pub(super) slopes: Option<usize>,
    /// The register of the first entry of the packed triangle W, if XᵀWX is wanted.
    pub(super) curvatures: Option<usize>,
    /// The sum of each register from `slopes` on, where those are known.
    pub(super) totals: &'a [f64],
    pub(super) len: usize,
    pub(super) lanes: usize,
}

/// Where the product of a column with a register goes.
#[derive(Clone, Copy)]
enum Target {
    Gradient,
    /// The Hessian's entry with the intercept at this coordinate.
    Intercept(usize),
}

impl Sums {
    /// Only the lower triangle is kept until a pass ends.
    #[inline]
    pub(super) fn add_curvature(&mut self, row: usize, column: usize, value: f64) {
        self.hessian[row.max(column) * self.gradient.len() + row.min(column)] += value;
    }

    #[inline]
    fn add(&mut self, target: Target, coordinate: usize, value: f64) {
        match target {
            Target::Gradient => self.gradient[coordinate] += value,
            Target::Intercept(other) => self.add_curvature(coordinate, other, value),
        }
    }
}

impl Assembly<'_, '_> {
    pub(super) fn add_to(&self, sums: &mut Sums, scratch: &mut Scratch) {
        scratch.weighted.reserve(TILE);
        for (own, predictor) in self.predictors.iter().enumerate() {
            for slot in (self.slots)(own) {
                let columns =
                    (0..predictor.dense().len()).map(|index| self.packed[slot].dense.get(index, self.lanes));
                let columns: SmallVec<[&[f64]; 32]> = columns.collect();
                self.with_vectors(own, slot, &columns, sums, scratch);
                let Some(curvatures) = self.curvatures else { continue };
                for other in 0..self.predictors.len() {
                    if other <= own && !columns.is_empty() {
                        self.dense_by_dense((own, slot, &columns), other, curvatures, sums, scratch);
                    }
                    if !self.packed[slot].sparse.is_empty() {
                        self.sparse_by_any((own, slot), other, curvatures, sums);
                    }
                }
            }
        }
    }

    /// The gradient, and the Hessian's entries with intercepts: each is a column times one register.
    fn with_vectors(
        &self,
        own: usize,
        slot: usize,
        columns: &[&[f64]],
        sums: &mut Sums,
        scratch: &mut Scratch,
    ) {
        let predictor = &self.predictors[own];
        let mut vectors = SmallVec::<[(Target, usize); 8]>::new();
        vectors.extend(self.slopes.map(|first| (Target::Gradient, first + slot)));
        for (other, intercept) in self.predictors.iter().map(Predictor::intercept).enumerate() {
            if let (Some(first), Some(intercept)) = (self.curvatures, intercept) {
                vectors.extend(
                    (self.slots)(other)
                        .map(|theirs| (Target::Intercept(intercept), first + pair_index(slot, theirs))),
                );
            }
        }
        for &(target, register) in &vectors {
            let vector = self.registers.get(register, self.lanes);
            let known = self.slopes.and_then(|first| self.totals.get(register.wrapping_sub(first)));
            match (predictor.intercept(), target) {
                (Some(own), Target::Intercept(other)) if other > own => {}
                (Some(own), _) => {
                    sums.add(target, own, known.copied().unwrap_or_else(|| sum(self.set, vector)))
                }
                (None, _) => {}
            }
            for (lane, coordinate, value) in
                self.packed[slot].sparse.iter().flat_map(|piece| piece.entries(self.len))
            {
                sums.add(target, coordinate, value * vector[lane]);
            }
        }
        for vectors in vectors.chunks(TILE).filter(|_| !columns.is_empty()) {
            let right: SmallVec<[&[f64]; TILE]> =
                vectors.iter().map(|vector| self.registers.get(vector.1, self.lanes)).collect();
            cross(self.set, columns, &right, &mut scratch.upcoming, &mut scratch.products);
            for (coordinate, products) in predictor.dense().zip(&scratch.products) {
                for (&(target, _), &product) in vectors.iter().zip(products) {
                    sums.add(target, coordinate, product);
                }
            }
        }
    }

    /// The other predictor's columns are weighted a few at a time, summed over its slots, so that a group
    /// of m rows costs m products of matrices and not m².
    fn dense_by_dense(
        &self,
        (own, slot, columns): (usize, usize, &[&[f64]]),
        other: usize,
        curvatures: usize,
        sums: &mut Sums,
        scratch: &mut Scratch,
    ) {
        let (rows, others) = (self.predictors[own].dense(), self.predictors[other].dense());
        let dimension = sums.gradient.len();
        // Narrow tiles waste least on the diagonal, and wide ones wait least for columns beyond the nearest cache.
        let step = match self.set {
            _ if columns.len() > 24 => TILE,
            InstructionSet::Avx2 => TILE / 2,
            _ => ROWS,
        };
        for first in (0..others.len()).step_by(step) {
            let width = step.min(others.len() - first);
            for offset in 0..width {
                let pairs = (self.slots)(other).map(|other_slot| {
                    let weights = self.registers.get(curvatures + pair_index(slot, other_slot), self.lanes);
                    (weights, self.packed[other_slot].dense.get(first + offset, self.lanes))
                });
                sum_of_products(self.set, scratch.weighted.get_mut(offset, self.lanes), pairs);
            }
            let right = std::array::from_fn::<_, TILE, _>(|offset| scratch.weighted.get(offset, self.lanes));
            // What a tile on the diagonal adds above it is overwritten when the triangle is mirrored.
            let skipped = if own == other { first } else { 0 };
            cross(
                self.set,
                &columns[skipped..],
                &right[..width],
                &mut scratch.upcoming,
                &mut scratch.products,
            );
            for (row, products) in (rows.start + skipped..).zip(&scratch.products) {
                let entries = &mut sums.hessian[row * dimension + others.start + first..][..width];
                entries.iter_mut().zip(products).for_each(|(entry, product)| *entry += product);
            }
        }
    }

    fn sparse_by_any(&self, (own, slot): (usize, usize), other: usize, curvatures: usize, sums: &mut Sums) {
        for other_slot in (self.slots)(other) {
            let weights = self.registers.get(curvatures + pair_index(slot, other_slot), self.lanes);
            let theirs = &self.packed[other_slot];
            for (lane, row, value) in
                self.packed[slot].sparse.iter().flat_map(|piece| piece.entries(self.len))
            {
                let weight = value * weights[lane];
                for (index, column) in self.predictors[other].dense().enumerate() {
                    sums.add_curvature(row, column, weight * theirs.dense.get(index, self.lanes)[lane]);
                }
                for piece in theirs.sparse.iter().filter(|_| other <= own) {
                    let column = piece.coordinates[lane];
                    if column != NO_COORDINATE && column as usize <= row {
                        sums.add_curvature(row, column as usize, weight * piece.values[lane]);
                    }
                }
            }
        }
    }
}
