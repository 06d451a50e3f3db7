//! Makes structural zeros explicit, for a point where a sweep has met 0 · ∞.

use super::{Guard, Node, Recording};
use crate::real::{Comparison, Primitive};

/// Replaces what cannot vary near the recorded point, such as 0 / s or ∞ − μ, by a constant, and a choice such
/// as `max` by the chosen side. Guards keep the result from being used where that no longer holds.
///
/// A value that merely happens to be 0 is left alone: x³ at 0 is no constant.
pub(crate) fn pin(source: &Recording) -> Recording {
    let mut pinned = Recording { inputs: source.inputs, escaped: source.escaped, ..Recording::default() };
    let mut places: Vec<u32> = Vec::with_capacity(source.nodes.len());
    for (&node, &value) in source.nodes.iter().zip(&source.values) {
        places.push(match node {
            Node::Apply(primitive, mut operands) => {
                let used = &mut operands[..primitive.arity()];
                used.iter_mut().for_each(|operand| *operand = places[*operand as usize]);
                apply(&mut pinned, primitive, operands, value)
            }
            _ => pinned.push(node, value),
        });
    }
    let place = |node: u32| places[node as usize];
    let moved = |guard: &Guard| Guard { left: place(guard.left), right: place(guard.right), ..*guard };
    pinned.guards.extend(source.guards.iter().map(moved));
    pinned.outputs = source.outputs.iter().copied().map(place).collect();
    pinned
}

fn apply(pinned: &mut Recording, primitive: Primitive, mut operands: [u32; 3], value: f64) -> u32 {
    let used = &mut operands[..primitive.arity()];
    for operand in used.iter_mut().filter(|_| primitive.is_flat_at_infinity()) {
        if pinned.values[*operand as usize].is_infinite() {
            *operand = hold(pinned, *operand);
        }
    }
    if used.iter().all(|&operand| pinned.constant(operand).is_some()) {
        return pinned.push(Node::Constant(value), value);
    }
    if let Some(chosen) = choose(pinned, primitive, operands) {
        return chosen;
    }
    let node = pinned.push(Node::Apply(primitive, operands), value);
    if !value.is_nan() && is_locally_constant(pinned, primitive, operands) {
        hold(pinned, node)
    } else {
        node
    }
}

fn is_locally_constant(pinned: &Recording, primitive: Primitive, [x, y, _]: [u32; 3]) -> bool {
    use Primitive::*;
    let is_zero = |node| pinned.constant(node) == Some(0.0);
    let is_infinite = |node| pinned.constant(node).is_some_and(f64::is_infinite);
    match primitive {
        Mul | Div | Pow | Powf => is_zero(x) || is_zero(y) || is_infinite(x) || is_infinite(y),
        Add | Sub => is_infinite(x) || is_infinite(y),
        XLnY | XOverY => is_zero(x),
        Floor | Ceil | Round | Trunc | Powi(0) => true,
        _ => false,
    }
}

/// A constant in place of `node`, for as long as the node keeps its value.
fn hold(pinned: &mut Recording, node: u32) -> u32 {
    let value = pinned.values[node as usize];
    let constant = pinned.push(Node::Constant(value), value);
    require(pinned, Comparison::Equal, node, constant);
    constant
}

/// The operand that a choice passes on, unless a NaN decides it.
fn choose(pinned: &mut Recording, primitive: Primitive, [x, y, z]: [u32; 3]) -> Option<u32> {
    let (threshold, below, otherwise) = match primitive {
        Primitive::Min => (y, x, y),
        Primitive::Max => (y, y, x),
        Primitive::Select => (pinned.push(Node::Constant(0.0), 0.0), y, z),
        _ => return None,
    };
    if require(pinned, Comparison::Less, x, threshold) {
        Some(below)
    } else {
        require(pinned, Comparison::LessOrEqual, threshold, x).then_some(otherwise)
    }
}

/// Whether the comparison is true at the recorded point. If so, it becomes a guard.
fn require(pinned: &mut Recording, comparison: Comparison, left: u32, right: u32) -> bool {
    let outcome = comparison.holds(pinned.values[left as usize], pinned.values[right as usize]);
    if outcome {
        pinned.guards.push(Guard { comparison, left, right, outcome });
    }
    outcome
}
