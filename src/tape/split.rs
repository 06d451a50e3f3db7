//! Cuts a long sum into parts, so that each is swept forwards and back while it is still in the cache.

use super::sums::{Term, Usage, usage};
use super::{Guard, Node, Recording};
use crate::real::Primitive;

/// The nodes in a part. Its values and adjoints then fill about one first-level cache.
const PART_SIZE: usize = 3000;

/// Below this many nodes the whole fits the second-level cache, and products can reuse its stored slopes.
const LEAST_SIZE: usize = 16 * PART_SIZE;

/// Passes `take` recordings whose outputs add up to the one output of `whole`, and which share out its guards.
/// Their inputs keep their numbers, but not their places at the front, and they hold no values.
///
/// Returns `false`, perhaps after some parts, if there is no gain: the terms share too many nodes, which each
/// part would repeat.
pub(super) fn split(whole: &Recording, take: &mut dyn FnMut(&Recording)) -> bool {
    let (&[output], LEAST_SIZE..) = (&whole.outputs[..], whole.nodes.len()) else { return false };
    let terms = top_terms(whole, &usage(whole), output);
    if terms.len() == 1 {
        return false;
    }
    let mut copier = Copier::new(whole);
    let mut guards = whole.guards.iter().peekable();
    let mut budget = 2 * whole.nodes.len();
    let mut total = None;
    for (index, &term) in terms.iter().enumerate() {
        let is_last = index + 1 == terms.len();
        while let Some(guard) = guards.next_if(|guard| is_last || guard.left.max(guard.right) <= term.source)
        {
            let (left, right) = (copier.copy(guard.left), copier.copy(guard.right));
            copier.part.guards.push(Guard { left, right, ..*guard });
        }
        let sum = copier.add(total, term);
        total = Some(sum);
        if is_last || copier.part.nodes.len() >= PART_SIZE {
            let Some(left) = budget.checked_sub(copier.part.nodes.len()) else { return false };
            (budget, total) = (left, None);
            copier.part.outputs.push(sum);
            take(&copier.part);
            copier.begin_part();
        }
    }
    true
}

/// Writes `output` as a weighted sum, opening linear nodes for as long as they are too large for one part.
fn top_terms(whole: &Recording, usage: &[Usage], output: u32) -> Vec<Term> {
    let is_private = |node: u32| usage[node as usize].reads == 1;
    let mut sizes = vec![0u32; whole.nodes.len()];
    for (position, node) in whole.nodes.iter().enumerate() {
        let private = node.operands().iter().filter(|&&operand| is_private(operand));
        sizes[position] = 1 + private.map(|&operand| sizes[operand as usize]).sum::<u32>();
    }
    let mut terms = Vec::new();
    let mut pending = vec![Term { source: output, weight: 1.0 }];
    while let Some(term @ Term { source, weight }) = pending.pop() {
        if sizes[source as usize] as usize <= PART_SIZE / 2 || !(source == output || is_private(source)) {
            terms.push(term);
            continue;
        }
        let mut open = |source, factor: f64| pending.push(Term { source, weight: weight * factor });
        match (whole.nodes[source as usize], whole.multiple(source)) {
            (Node::Apply(primitive @ (Primitive::Add | Primitive::Sub), [x, y, _]), _) => {
                open(x, 1.0);
                open(y, if primitive == Primitive::Add { 1.0 } else { -1.0 });
            }
            (_, Some((x, factor))) if (weight * factor).is_normal() => open(x, factor),
            (Node::Apply(Primitive::Div, [x, y, _]), _)
                if let Some(divisor) = whole.constant(y)
                    && (weight * divisor.recip()).is_normal() =>
            {
                open(x, divisor.recip());
            }
            _ => terms.push(term),
        }
    }
    terms.reverse();
    terms
}

/// Copies nodes, with all that they depend on, into the current part.
struct Copier<'a> {
    whole: &'a Recording,
    part: Recording,
    /// For each node of the whole, `base` plus its place in the part. Smaller entries are from earlier parts.
    places: Vec<u32>,
    base: u32,
    pending: Vec<u32>,
}

impl<'a> Copier<'a> {
    fn new(whole: &'a Recording) -> Self {
        let part = Recording { inputs: whole.inputs, ..Recording::default() };
        Self { whole, part, places: vec![0; whole.nodes.len()], base: 1, pending: Vec::new() }
    }

    fn begin_part(&mut self) {
        self.base += self.part.nodes.len() as u32;
        self.part.nodes.clear();
        self.part.guards.clear();
        self.part.outputs.clear();
    }

    #[inline]
    fn push(&mut self, node: Node) -> u32 {
        self.part.nodes.push(node);
        self.part.nodes.len() as u32 - 1
    }

    /// Appends `total + term`.
    fn add(&mut self, total: Option<u32>, term: Term) -> u32 {
        let mut addend = self.copy(term.source);
        if term.weight != 1.0 {
            let weight = self.push(Node::Constant(term.weight));
            addend = self.push(Node::Apply(Primitive::Mul, [addend, weight, 0]));
        }
        // A start from 0 keeps the first term from being taken for the accumulator.
        let total = total.unwrap_or_else(|| self.push(Node::Constant(0.0)));
        self.push(Node::Apply(Primitive::Add, [total, addend, 0]))
    }

    /// Depth first, on a stack of its own, since a chain may be as long as the recording.
    fn copy(&mut self, root: u32) -> u32 {
        self.pending.push(root);
        while let Some(&position) = self.pending.last() {
            if self.places[position as usize] >= self.base {
                self.pending.pop();
                continue;
            }
            let mut node = self.whole.nodes[position as usize];
            let depth = self.pending.len();
            if let Node::Apply(primitive, operands) = &mut node {
                for operand in operands[..primitive.arity()].iter_mut().rev() {
                    match self.places[*operand as usize].checked_sub(self.base) {
                        Some(place) => *operand = place,
                        None => self.pending.push(*operand),
                    }
                }
            }
            if self.pending.len() == depth {
                self.places[position as usize] = self.base + self.push(node);
                self.pending.pop();
            }
        }
        self.places[root as usize] - self.base
    }
}
