//! Which edges of a program carry something in the sweep for a given column. The others are skipped.

use super::program::{Block, Program};
use super::sweep::{Carried, Edge};

/// For each edge, a bit for each column that reaches it. Columns 64 apart share a bit.
#[derive(Clone, Default)]
pub(super) struct Reach(Vec<u64>);

impl Reach {
    /// Takes note of the `marks` of a forward sweep, in which an edge carries what its operand has.
    pub fn note_forward(&mut self, program: &Program, marks: &[u64]) {
        self.note(program, marks, |block, edge| match edge {
            Edge::Uniform { from, .. } | Edge::Varying { from, .. } => from,
            Edge::Route(_) => block.start,
        });
    }

    /// The same for a reverse sweep.
    pub fn note_backward(&mut self, program: &Program, marks: &[u64]) {
        self.note(program, marks, |block, _| block.start);
    }

    fn note(&mut self, program: &Program, marks: &[u64], source: impl Fn(Block, Edge) -> u32) {
        self.0.resize(program.edges.len(), 0);
        for (bits, &(block, edge)) in self.0.iter_mut().zip(&program.edges) {
            *bits = block.read(marks, source(block, edge)).iter().fold(*bits, |bits, mark| bits | mark);
        }
    }

    /// The edges that any of `columns` reaches.
    pub fn edges<'p>(
        &'p self,
        program: &'p Program,
        columns: impl Iterator<Item = usize>,
    ) -> impl DoubleEndedIterator<Item = &'p (Block, Edge)> + Clone {
        let wanted = columns.fold(0u64, |bits, column| bits | 1 << (column % 64));
        program.edges.iter().zip(&self.0).filter(move |(_, bits)| *bits & wanted != 0).map(|(edge, _)| edge)
    }
}

/// Sets what a sweep along `edges` has written back to zero, but for the inputs.
pub(super) fn erase<'p, T: Carried>(edges: impl Iterator<Item = &'p (Block, Edge)>, slots: &mut [T]) {
    let mut last = 0;
    for (block, _) in edges.filter(|(block, _)| std::mem::replace(&mut last, block.start) != block.start) {
        block.write(slots, block.start).fill(T::default());
    }
}
