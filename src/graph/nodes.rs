//! An expression graph in which equal subexpressions are one node.

use rustc_hash::FxHashMap;

use super::facts::{Facts, Input};
use crate::real::{Comparison, Primitive};

/// A node of a [`Graph`]. Operands always have smaller ids than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(pub(super) u32);

impl Id {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Input(u32),
    /// The bits of the value, so that NaN and −0 are ordinary keys.
    Constant(u64),
    Apply(Primitive),
    /// 1 where the comparison holds and 0 elsewhere.
    Test(Comparison),
    /// The second operand where the first is not 0, else the third.
    Select,
}

impl Operation {
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Input(_) | Self::Constant(_) => 0,
            Self::Apply(primitive) => primitive.arity(),
            Self::Test(_) => 2,
            Self::Select => 3,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub(super) operation: Operation,
    /// Entries past the arity are `Id(0)`.
    pub(super) operands: [Id; 3],
}

impl Node {
    pub(super) fn operands(&self) -> &[Id] {
        &self.operands[..self.operation.arity()]
    }

    /// The node's value, given those of the inputs and of its operands.
    pub(super) fn value(&self, inputs: &[f64], of: impl Fn(Id) -> f64) -> f64 {
        let mut values = [0.0; 3];
        for (value, &operand) in values.iter_mut().zip(self.operands()) {
            *value = of(operand);
        }
        match self.operation {
            Operation::Input(index) => inputs[index as usize],
            Operation::Constant(bits) => f64::from_bits(bits),
            Operation::Apply(primitive) => primitive.value(&values[..primitive.arity()]),
            Operation::Test(comparison) => f64::from(comparison.holds(values[0], values[1])),
            Operation::Select => values[if values[0] == 0.0 { 2 } else { 1 }],
        }
    }
}

/// The first nodes are the inputs, in order.
pub(crate) struct Graph {
    pub(super) inputs: usize,
    pub(super) nodes: Vec<Node>,
    pub(super) facts: Vec<Facts>,
    known: FxHashMap<Node, Id>,
    pub(super) logarithms: FxHashMap<Id, Id>,
}

impl Graph {
    pub(crate) fn new(inputs: &[Input]) -> Self {
        let capacity = inputs.len() + 96;
        let mut graph = Self {
            inputs: inputs.len(),
            nodes: Vec::with_capacity(capacity),
            facts: Vec::with_capacity(capacity),
            known: FxHashMap::with_capacity_and_hasher(96, Default::default()),
            logarithms: FxHashMap::default(),
        };
        for (index, input) in (0..).zip(inputs) {
            graph.nodes.push(Node { operation: Operation::Input(index), operands: [Id(0); 3] });
            graph.facts.push(Facts::of_input(input));
        }
        graph
    }

    pub(crate) fn constant(&mut self, value: f64) -> Id {
        self.intern(Operation::Constant(value.to_bits()), &[])
    }

    pub(super) fn test(&mut self, comparison: Comparison, left: Id, right: Id) -> Id {
        self.intern(Operation::Test(comparison), &[left, right])
    }

    pub(super) fn select(&mut self, test: Id, holds: Id, fails: Id) -> Id {
        if holds == fails { holds } else { self.intern(Operation::Select, &[test, holds, fails]) }
    }

    /// The node exactly as given, or its value if all its operands are constants.
    pub(super) fn intern(&mut self, operation: Operation, operands: &[Id]) -> Id {
        let mut node = Node { operation, operands: [Id(0); 3] };
        node.operands[..operands.len()].copy_from_slice(operands);
        if !operands.is_empty() && operands.iter().all(|&operand| self.as_constant(operand).is_some()) {
            let value = node.value(&[], |operand| self.as_constant(operand).unwrap_or(f64::NAN));
            return self.constant(value);
        }
        *self.known.entry(node).or_insert_with(|| {
            self.facts.push(Facts::of_node(&node, &self.nodes, &self.facts));
            self.nodes.push(node);
            Id(self.nodes.len() as u32 - 1)
        })
    }

    pub(super) fn node(&self, id: Id) -> Node {
        self.nodes[id.index()]
    }

    pub(super) fn facts(&self, id: Id) -> Facts {
        self.facts[id.index()]
    }

    pub(super) fn as_constant(&self, id: Id) -> Option<f64> {
        match self.node(id).operation {
            Operation::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub(super) fn is(&self, id: Id, value: f64) -> bool {
        self.as_constant(id) == Some(value)
    }

    /// The primitive at a node with its first two operands, for matching patterns.
    pub(super) fn view(&self, id: Id) -> Option<(Primitive, Id, Id)> {
        match self.node(id) {
            Node { operation: Operation::Apply(primitive), operands: [first, second, _] } => {
                Some((primitive, first, second))
            }
            _ => None,
        }
    }

    /// Every node that `roots` depend on, operands before users.
    pub(super) fn reachable(&self, roots: &[Id]) -> Vec<Id> {
        let end = roots.iter().max().map_or(0, |last| last.index() + 1);
        let mut needed = vec![false; end];
        for root in roots {
            needed[root.index()] = true;
        }
        let mut found = Vec::with_capacity(end);
        for index in (0..end).rev() {
            if needed[index] {
                found.push(Id(index as u32));
                for operand in self.nodes[index].operands() {
                    needed[operand.index()] = true;
                }
            }
        }
        found.reverse();
        found
    }
}
