//! One recording at one point: the stable forms, for results that direct evaluation could not give.

use super::differentiate::Depth;
use super::facts::Input;
use super::nodes::{Graph, Id, Operation};
use crate::tape::{Guard, Node, Recording};

fn imported(recording: &Recording) -> (Graph, Vec<Id>) {
    let mut graph = Graph::new(&vec![Input::VARIABLE; recording.inputs]);
    let ids = graph.import(recording);
    (graph, ids)
}

impl Graph {
    /// The values of `needed`, which holds operands before users, indexed by id.
    fn values(&self, inputs: &[f64], needed: &[Id]) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.nodes.len()];
        for &id in needed {
            values[id.index()] = self.node(id).value(inputs, |operand| values[operand.index()]);
        }
        values
    }
}

/// For every output of `recording` its derivatives, at the point where it was made.
pub(crate) fn packed_derivatives(recording: &Recording, depth: Depth) -> Vec<Vec<f64>> {
    let (mut graph, ids) = imported(recording);
    let evaluate = |&output: &u32| {
        let roots = graph.derivatives(ids[output as usize], recording.inputs, depth);
        let present: Vec<Id> = roots.iter().flatten().copied().collect();
        let values = graph.values(&recording.values[..recording.inputs], &graph.reachable(&present));
        roots.iter().map(|root| root.map_or(0.0, |id| values[id.index()])).collect()
    };
    recording.outputs.iter().map(evaluate).collect()
}

/// The same function in stable forms. What an operand of 0 or ±∞ holds in place becomes a constant.
pub(crate) fn simplify(recording: &Recording) -> Recording {
    let (graph, ids) = imported(recording);
    let kept =
        recording.guards.iter().flat_map(|guard| [guard.left, guard.right]).chain(recording.outputs.clone());
    let roots: Vec<Id> =
        (0..recording.inputs as u32).map(Id).chain(kept.map(|old| ids[old as usize])).collect();
    let needed = graph.reachable(&roots);
    let values = graph.values(&recording.values[..recording.inputs], &needed);
    let mut positions = vec![0; graph.nodes.len()];
    for (position, id) in (0..).zip(&needed) {
        positions[id.index()] = position;
    }
    let node = |&id: &Id| match graph.node(id).operation {
        Operation::Input(index) => Node::Input(index),
        Operation::Apply(primitive) if graph.facts(id).varies() => {
            Node::Apply(primitive, graph.node(id).operands.map(|operand| positions[operand.index()]))
        }
        _ => Node::Constant(values[id.index()]),
    };
    let moved = |old: u32| positions[ids[old as usize].index()];
    let guard = |guard: &Guard| Guard { left: moved(guard.left), right: moved(guard.right), ..*guard };
    Recording {
        inputs: recording.inputs,
        nodes: needed.iter().map(node).collect(),
        values: needed.iter().map(|id| values[id.index()]).collect(),
        guards: recording.guards.iter().map(guard).collect(),
        outputs: recording.outputs.iter().map(|&output| moved(output)).collect(),
        escaped: recording.escaped,
        cornered: recording.cornered,
    }
}
