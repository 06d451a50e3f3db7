//! The derivatives of a long recording in many directions at once.
//!
//! With the adjoint v̄ of each operation v = φ(a, b) from a reverse sweep, and the tangents ȧ of its operands from
//! a forward one, the Hessian is Σ v̄ φ_ab ȧ ḃᵀ over the nonlinear operations alone (Griewank and Walther,
//! *Evaluating Derivatives*, section 5.4). That sum is a product of two thin matrices, so the time is linear in
//! the directions but for that product, where dual numbers take their square.

use super::kernels::{TILE, Upcoming, cross};
use crate::graph::{BLOCK, Depth, LANE_GROUP, Registers, pair_index};
use crate::linalg::{add_scaled, set_scaled};
use crate::real::{Partials, Primitive};
use crate::simd::InstructionSet;
use crate::tape::{Node, Recording};

/// The value, gradient and packed Hessian of a recording's one output in `width` directions. `seed` writes an
/// input's slope in each of them.
pub(super) fn derivatives(recording: &Recording, width: usize, seed: &dyn Fn(usize, &mut [f64])) -> Vec<f64> {
    let root = recording.outputs[0] as usize;
    let (adjoints, last_uses) = reverse(recording, root);
    let mut tangents =
        Tangents { width, rows: vec![0.0; width], free: Vec::new(), row_of: vec![ZERO; root + 1] };
    let (mut products, mut tangent) = (Products::new(width), vec![0.0; width]);
    for (index, node) in
        recording.nodes[..=root].iter().enumerate().filter(|(index, _)| last_uses[*index] != UNUSED)
    {
        let Node::Apply(primitive, operands) = *node else { continue };
        let operands = &operands[..primitive.arity()];
        for &operand in operands {
            if let (Node::Input(input), ZERO) =
                (recording.nodes[operand as usize], tangents.row_of[operand as usize])
            {
                seed(input as usize, tangents.allocate(operand as usize));
            }
        }
        let partials = partials(recording, index, 2);
        tangent.fill(0.0);
        for (i, &operand) in operands.iter().enumerate() {
            add_scaled(&mut tangent, partials.first[i], tangents.get(operand));
            for (j, &other) in
                operands[..=i].iter().enumerate().filter(|&(j, _)| partials.second[i][j] != 0.0)
            {
                let weight = adjoints[index] * partials.second[i][j] * if i == j { 0.5 } else { 1.0 };
                products.push(tangents.get(operand), weight, tangents.get(other));
            }
        }
        operands
            .iter()
            .filter(|&&operand| last_uses[operand as usize] == index as u32)
            .for_each(|&operand| tangents.release(operand));
        tangents.allocate(index).copy_from_slice(&tangent);
    }
    let mut outputs = vec![0.0; Depth::To(2).outputs(width)];
    outputs[0] = recording.values[root];
    match recording.nodes[root] {
        Node::Input(input) => seed(input as usize, &mut outputs[1..=width]),
        _ => set_scaled(&mut outputs[1..=width], 1.0, tangents.get(root as u32)),
    }
    products.finish(&mut outputs[1 + width..]);
    outputs
}

const UNUSED: u32 = u32::MAX;
/// The row of tangents that every constant shares.
const ZERO: u32 = 0;

#[inline(always)]
fn partials(recording: &Recording, index: usize, order: usize) -> Partials {
    let Node::Apply(primitive, operands) = recording.nodes[index] else { return Partials::default() };
    let (value, values) =
        (recording.values[index], operands.map(|operand| recording.values[operand as usize]));
    let linear = |first| Partials { value, first, ..Partials::default() };
    match primitive {
        Primitive::Add => linear([1.0, 1.0, 0.0]),
        Primitive::Sub => linear([1.0, -1.0, 0.0]),
        _ => {
            let varies =
                operands.map(|operand| !matches!(recording.nodes[operand as usize], Node::Constant(_)));
            Partials::at(primitive, &values[..primitive.arity()], value, varies, order)
        }
    }
}

/// Each node's adjoint, and the last node that reads it.
fn reverse(recording: &Recording, root: usize) -> (Vec<f64>, Vec<u32>) {
    let (mut adjoints, mut last_uses) = (vec![0.0; root + 1], vec![UNUSED; root + 1]);
    (adjoints[root], last_uses[root]) = (1.0, root as u32);
    for index in (0..=root).rev() {
        let (Node::Apply(primitive, operands), true) = (recording.nodes[index], last_uses[index] != UNUSED)
        else {
            continue;
        };
        for (&operand, slope) in operands[..primitive.arity()].iter().zip(partials(recording, index, 1).first)
        {
            adjoints[operand as usize] += adjoints[index] * slope;
            if last_uses[operand as usize] == UNUSED {
                last_uses[operand as usize] = index as u32;
            }
        }
    }
    (adjoints, last_uses)
}

/// The tangents of the nodes that are still to be read, in rows that are reused.
struct Tangents {
    width: usize,
    rows: Vec<f64>,
    free: Vec<u32>,
    row_of: Vec<u32>,
}

impl Tangents {
    fn get(&self, node: u32) -> &[f64] {
        &self.rows[self.row_of[node as usize] as usize * self.width..][..self.width]
    }

    fn allocate(&mut self, node: usize) -> &mut [f64] {
        self.row_of[node] = self.free.pop().unwrap_or_else(|| {
            self.rows.resize(self.rows.len() + self.width, 0.0);
            (self.rows.len() / self.width - 1) as u32
        });
        &mut self.rows[self.row_of[node] as usize * self.width..][..self.width]
    }

    fn release(&mut self, node: u32) {
        let row = std::mem::replace(&mut self.row_of[node as usize], ZERO);
        self.free.extend((row != ZERO).then_some(row));
    }
}

/// Σ weight · (a bᵀ + b aᵀ), gathered a block of terms at a time.
struct Products {
    width: usize,
    /// A register for each entry of a, then one for each entry of weight · b.
    terms: Registers,
    len: usize,
    /// Σ weight · a bᵀ, row by row.
    sum: Vec<f64>,
}

impl Products {
    fn new(width: usize) -> Self {
        let mut terms = Registers::default();
        terms.reserve(2 * width);
        Self { width, terms, len: 0, sum: vec![0.0; width * width] }
    }

    fn push(&mut self, a: &[f64], weight: f64, b: &[f64]) {
        for (index, (&a, &b)) in a.iter().zip(b).enumerate() {
            self.terms.get_mut(index, BLOCK)[self.len] = a;
            self.terms.get_mut(self.width + index, BLOCK)[self.len] = weight * b;
        }
        self.len += 1;
        if self.len == BLOCK {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let (len, lanes) = (self.len, self.len.next_multiple_of(LANE_GROUP));
        (0..2 * self.width).for_each(|register| self.terms.get_mut(register, lanes)[len..].fill(0.0));
        let columns: Vec<&[f64]> =
            (0..2 * self.width).map(|register| self.terms.get(register, lanes)).collect();
        let ((left, right), mut products) = (columns.split_at(self.width), Vec::new());
        for (first, right) in (0..).step_by(TILE).zip(right.chunks(TILE)) {
            cross(InstructionSet::detect(), left, right, &mut Upcoming::default(), &mut products);
            for (row, products) in self.sum.chunks_exact_mut(self.width).zip(&products) {
                add_scaled(&mut row[first..first + right.len()], 1.0, &products[..right.len()]);
            }
        }
        self.len = 0;
    }

    fn finish(mut self, packed: &mut [f64]) {
        self.flush();
        for (row, column) in (0..self.width).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            packed[pair_index(row, column)] =
                self.sum[row * self.width + column] + self.sum[column * self.width + row];
        }
    }
}
