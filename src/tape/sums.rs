//! Finds which nodes matter, and joins chains of additions into weighted sums.
//!
//! An accumulator is a chain in which each link waits for the last. As one sum it no longer hides that its
//! terms are independent.

use std::ops::Range;

use super::{Node, Recording};
use crate::real::Primitive;

/// Shorter chains run faster as blocks of plain additions.
const LEAST_LINKS: u8 = 3;

/// How a node is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// How often it is read, up to 255. An output or a guard counts twice, so 1 means by one other node only.
    pub reads: u8,
    /// Whether an output depends on it, rather than guards alone.
    pub differentiated: bool,
}

pub(super) fn usage(recording: &Recording) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); recording.nodes.len()];
    for node in recording.guards.iter().flat_map(|guard| [guard.left, guard.right]) {
        usage[node as usize].reads = 2;
    }
    for &node in &recording.outputs {
        usage[node as usize] = Usage { reads: 2, differentiated: true };
    }
    for (position, node) in recording.nodes.iter().enumerate().rev() {
        let Usage { reads: 1.., differentiated } = usage[position] else { continue };
        for &operand in node.operands() {
            let operand = &mut usage[operand as usize];
            operand.reads = operand.reads.saturating_add(1);
            operand.differentiated |= differentiated;
        }
    }
    usage
}

/// A node times a constant weight.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub source: u32,
    pub weight: f64,
}

/// The sums of a recording.
pub(super) struct Sums {
    /// For each node, 0 or one more than its position in `spans`.
    numbers: Vec<u32>,
    spans: Vec<Range<usize>>,
    /// The terms of each sum, in the order in which the function added them.
    terms: Vec<Term>,
}

impl Sums {
    /// Finds the sums, and marks the nodes that they absorb as never read.
    pub fn new(recording: &Recording, usage: &mut [Usage]) -> Self {
        let lengths = chain_lengths(recording, usage);
        let mut sums = Self { numbers: vec![0; lengths.len()], spans: Vec::new(), terms: Vec::new() };
        for head in (0..lengths.len()).rev() {
            if lengths[head] >= LEAST_LINKS && usage[head].reads > 0 {
                let start = sums.terms.len();
                sums.absorb_chain(recording, usage, &lengths, head as u32);
                sums.terms[start..].reverse();
                sums.spans.push(start..sums.terms.len());
                sums.numbers[head] = sums.spans.len() as u32;
            }
        }
        sums
    }

    /// The terms of the node at `position`, if it is a sum.
    #[inline]
    pub fn terms(&self, position: u32) -> Option<&[Term]> {
        let number = self.numbers[position as usize].checked_sub(1)?;
        Some(&self.terms[self.spans[number as usize].clone()])
    }

    /// The number of terms in all sums.
    pub fn size(&self) -> usize {
        self.terms.len()
    }

    fn absorb_chain(&mut self, recording: &Recording, usage: &mut [Usage], lengths: &[u8], mut link: u32) {
        while let Some((earlier, term)) = unlink(recording.nodes[link as usize], usage, lengths) {
            self.add_term(recording, usage, term);
            if length(earlier, usage, lengths) == 0 {
                return self.add_term(recording, usage, Term { source: earlier, weight: 1.0 });
            }
            usage[earlier as usize].reads = 0;
            link = earlier;
        }
    }

    fn add_term(&mut self, recording: &Recording, usage: &mut [Usage], term: Term) {
        let reads = &mut usage[term.source as usize].reads;
        self.terms.push(match recording.multiple(term.source) {
            Some((source, factor)) if *reads == 1 => {
                *reads = 0;
                Term { source, weight: term.weight * factor }
            }
            _ => term,
        });
    }
}

/// The number of additions, up to 255, in the chain that ends at each node.
fn chain_lengths(recording: &Recording, usage: &[Usage]) -> Vec<u8> {
    let mut lengths = vec![0u8; recording.nodes.len()];
    for (position, &node) in recording.nodes.iter().enumerate() {
        if let Some((earlier, _)) = unlink(node, usage, &lengths) {
            lengths[position] = length(earlier, usage, &lengths).saturating_add(1);
        }
    }
    lengths
}

/// A partial sum that is also read elsewhere ends the chain.
#[inline]
fn length(node: u32, usage: &[Usage], lengths: &[u8]) -> u8 {
    if usage[node as usize].reads == 1 { lengths[node as usize] } else { 0 }
}

/// Splits an addition into its accumulator and its last term.
#[inline]
fn unlink(node: Node, usage: &[Usage], lengths: &[u8]) -> Option<(u32, Term)> {
    let (earlier, source, weight) = match node {
        Node::Apply(Primitive::Add, [x, y, _]) if length(y, usage, lengths) > length(x, usage, lengths) => {
            (y, x, 1.0)
        }
        Node::Apply(Primitive::Add, [x, y, _]) => (x, y, 1.0),
        Node::Apply(Primitive::Sub, [x, y, _]) => (x, y, -1.0),
        _ => return None,
    };
    Some((earlier, Term { source, weight }))
}
