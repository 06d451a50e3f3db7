//! Symbolic derivatives: a reverse sweep gives the gradient, and one forward sweep over the gradient per
//! variable gives a row of the Hessian (Griewank and Walther, *Evaluating Derivatives*, chapters 3 and 5).
//!
//! `None` is a structural zero. It is the only thing that annihilates a factor.

use super::facts::Response;
use super::nodes::{Graph, Id, Operation};
use crate::real::Primitive;

/// Where the entry for `row ≥ column` lies in a packed lower triangle.
pub(crate) fn pair_index(row: usize, column: usize) -> usize {
    let (row, column) = (row.max(column), row.min(column));
    row * (row + 1) / 2 + column
}

/// Which derivatives of a function are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The value, and up to this order the gradient and the packed Hessian.
    To(usize),
    /// Those three for the function, and then for its first and its second derivative in this variable.
    Along(usize),
}

impl Depth {
    /// How many numbers that is.
    pub(crate) fn outputs(self, variables: usize) -> usize {
        match self {
            Self::To(0) => 1,
            Self::To(1) => 1 + variables,
            Self::To(_) => 1 + variables + pair_index(variables, 0),
            Self::Along(_) => 3 * Self::To(2).outputs(variables),
        }
    }
}

impl Graph {
    /// The derivatives of `root` in the first `variables` inputs.
    pub(crate) fn derivatives(&mut self, root: Id, variables: usize, depth: Depth) -> Vec<Option<Id>> {
        let variable = match depth {
            Depth::To(order) => return self.derivatives_to(root, variables, order),
            Depth::Along(variable) => variable,
        };
        let (mut outputs, mut root) = (Vec::new(), root);
        for _ in 0..3 {
            let own = self.derivatives_to(root, variables, 2);
            root = own[1 + variable].unwrap_or_else(|| self.constant(0.0));
            outputs.extend(own);
        }
        outputs
    }
    fn derivatives_to(&mut self, root: Id, variables: usize, order: usize) -> Vec<Option<Id>> {
        let mut outputs = vec![Some(root)];
        if order >= 1 {
            outputs.extend(self.gradient(root, variables));
        }
        if order >= 2 {
            let gradient = outputs[1..].to_vec();
            outputs.resize(1 + variables + pair_index(variables, 0), None);
            for row in (0..variables).filter(|&row| gradient[row].is_some()) {
                let start = 1 + variables + pair_index(row, 0);
                outputs[start..=start + row]
                    .copy_from_slice(&self.tangents(&gradient[..=row], Id(row as u32)));
            }
        }
        outputs
    }

    fn gradient(&mut self, root: Id, variables: usize) -> Vec<Option<Id>> {
        let mut adjoints = vec![None; self.nodes.len()];
        adjoints[root.index()] = Some(self.constant(1.0));
        for id in self.reachable(&[root]).into_iter().rev() {
            let Some(adjoint) = adjoints[id.index()] else { continue };
            for (which, &operand) in self.node(id).operands().iter().enumerate() {
                let term = self.chain(id, which, adjoint);
                adjoints[operand.index()] = self.sum(adjoints[operand.index()], term);
            }
        }
        adjoints.truncate(variables);
        adjoints
    }

    /// The derivative of each of `roots` in the input `variable`.
    fn tangents(&mut self, roots: &[Option<Id>], variable: Id) -> Vec<Option<Id>> {
        let mut tangents = vec![None; self.nodes.len()];
        tangents[variable.index()] = Some(self.constant(1.0));
        let present: Vec<Id> = roots.iter().flatten().copied().collect();
        for id in self.reachable(&present) {
            for (which, &operand) in self.node(id).operands().iter().enumerate() {
                if let Some(tangent) = tangents[operand.index()] {
                    let term = self.chain(id, which, tangent);
                    tangents[id.index()] = self.sum(tangents[id.index()], term);
                }
            }
        }
        roots.iter().map(|root| tangents[(*root)?.index()]).collect()
    }

    /// `factor` times the partial derivative of the node `id` in one of its operands.
    fn chain(&mut self, id: Id, which: usize, factor: Id) -> Option<Id> {
        let node = self.node(id);
        let Operation::Apply(primitive) = node.operation else { return None };
        if !self.facts(id).varies() || !self.facts(node.operands[which]).varies() {
            return None;
        }
        let slope = match (primitive, which) {
            (Primitive::Add, _) | (Primitive::Sub, 0) => return Some(factor),
            (Primitive::Neg, _) | (Primitive::Sub, _) => return Some(self.neg(factor)),
            _ => self.slope(primitive, which, node.operands(), id),
        };
        (self.facts(slope).response != Response::Zero).then(|| self.mul(factor, slope))
    }

    fn sum(&mut self, a: Option<Id>, b: Option<Id>) -> Option<Id> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.add(a, b)),
            _ => a.or(b),
        }
    }

    /// The sum of the sizes of the terms that `root` adds up. Its rounding error is in proportion to
    /// this, which can be far more than its value: `y η − ln y!` at y = 10⁹, say.
    pub(crate) fn magnitude(&mut self, root: Id) -> Id {
        const MOST_TERMS: usize = 8;
        let (mut pending, mut terms) = (vec![root], Vec::new());
        while let Some(id) = pending.pop() {
            match self.view(id) {
                Some((Primitive::Neg, inner, _)) => pending.push(inner),
                Some((Primitive::Add | Primitive::Sub, a, b))
                    if pending.len() + terms.len() + 2 <= MOST_TERMS =>
                {
                    pending.extend([a, b]);
                }
                _ => terms.push(self.abs(id)),
            }
        }
        terms.into_iter().reduce(|sum, term| self.add(sum, term)).unwrap_or(root)
    }
}
