//! The paths through a function's branches, as a tree of guards with an expression at each leaf.

use super::facts::Stage;
use super::nodes::{Graph, Id, Operation};
use crate::real::Comparison;
use crate::tape::Recording;

/// Rows on further paths are evaluated directly. Routing a block costs a test per guard, which near this
/// many paths is as much as direct evaluation.
const PATH_LIMIT: usize = 256;
/// A path with more guards than this is an iteration, whose length differs from row to row.
const GUARD_LIMIT: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Branch {
    /// No row has come this way yet.
    Unexplored,
    /// Rows that come this way cannot be recorded, and are evaluated directly.
    Direct,
    Leaf(Id),
    /// The exact predicate, and where rows go if it fails and if it holds. A negated predicate would send
    /// NaN the wrong way.
    Guard(Id, [usize; 2]),
}

/// What adding a recording did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Learned {
    NewPath,
    KnownPath,
    /// The recording escaped, or is past a limit.
    Nothing,
    /// The same outcomes of the same guards led somewhere else before: the function is impure.
    Contradiction,
}

/// A *route* is the index of a branch of the tree.
pub(crate) struct Paths {
    pub(crate) graph: Graph,
    branches: Vec<Branch>,
    leaves: usize,
}

impl Paths {
    pub(crate) fn new(graph: Graph) -> Self {
        Self { graph, branches: vec![Branch::Unexplored], leaves: 0 }
    }

    /// Adds the path that `recording`, which has one output, took.
    pub(crate) fn learn(&mut self, recording: &Recording) -> Learned {
        if recording.escaped || recording.guards.len() > GUARD_LIMIT {
            return Learned::Nothing;
        }
        let ids = self.graph.import(recording);
        let (mut route, mut passed) = (0, Vec::new());
        for guard in &recording.guards {
            let test = self.graph.test(guard.comparison, ids[guard.left as usize], ids[guard.right as usize]);
            if self.graph.as_constant(test).is_some() || passed.contains(&test) {
                continue;
            }
            passed.push(test);
            let outcomes = match self.branches[route] {
                Branch::Guard(known, outcomes) if known == test => outcomes,
                Branch::Guard(..) | Branch::Leaf(_) => return Learned::Contradiction,
                _ if self.leaves == PATH_LIMIT => return Learned::Nothing,
                Branch::Unexplored | Branch::Direct => {
                    let outcomes = [self.branches.len(), self.branches.len() + 1];
                    self.branches.extend([Branch::Unexplored; 2]);
                    self.branches[route] = Branch::Guard(test, outcomes);
                    outcomes
                }
            };
            route = outcomes[usize::from(guard.outcome)];
        }
        let leaf = Branch::Leaf(ids[recording.outputs[0] as usize]);
        match self.branches[route] {
            known if known == leaf => Learned::KnownPath,
            Branch::Guard(..) | Branch::Leaf(_) => Learned::Contradiction,
            _ if self.leaves == PATH_LIMIT => Learned::Nothing,
            Branch::Unexplored | Branch::Direct => {
                self.branches[route] = leaf;
                self.leaves += 1;
                Learned::NewPath
            }
        }
    }

    pub(crate) fn routes(&self) -> usize {
        self.branches.len()
    }

    pub(crate) fn is_unexplored(&self, route: usize) -> bool {
        self.branches[route] == Branch::Unexplored
    }

    /// Stops waiting for a recording of `route`, if there is none yet.
    pub(crate) fn give_up(&mut self, route: usize) {
        if self.is_unexplored(route) {
            self.branches[route] = Branch::Direct;
        }
    }

    /// The route and expression of each leaf.
    pub(crate) fn leaves(&self) -> Vec<(usize, Id)> {
        let leaf = |(route, branch): (usize, &Branch)| match *branch {
            Branch::Leaf(value) => Some((route, value)),
            _ => None,
        };
        self.branches.iter().enumerate().filter_map(leaf).collect()
    }

    /// Whether every row reaches a leaf.
    pub(crate) fn is_complete(&self) -> bool {
        self.branches.len() + 1 == 2 * self.leaves
    }

    /// Whether some path may hold on so thin a set that its derivatives are not those of the function, as
    /// with `if shape == 0.0`. A guard that only divides the rows among paths that all depend on its
    /// variables, such as Huber's, does not count.
    pub(crate) fn may_hide_derivative(&self) -> bool {
        let graph = &self.graph;
        let variables = |root: Id| {
            let mut found = graph.reachable(&[root]);
            found.retain(|&id| id.index() < graph.inputs && graph.facts(id).varies());
            found
        };
        // The variables in the guards on the way to each route.
        let mut guarded = vec![Vec::new(); self.branches.len()];
        for (route, branch) in self.branches.iter().enumerate() {
            let mut above = std::mem::take(&mut guarded[route]);
            match *branch {
                Branch::Guard(test, outcomes) => {
                    let facts = graph.facts(test);
                    if facts.varies() {
                        let equality = graph.node(test).operation == Operation::Test(Comparison::Equal)
                            && graph.node(test).operands[0] != graph.node(test).operands[1];
                        if equality || facts.stage == Stage::Uniform {
                            return true;
                        }
                        above.extend(variables(test));
                    }
                    for outcome in outcomes {
                        guarded[outcome] = above.clone();
                    }
                }
                Branch::Leaf(value) if !above.is_empty() => {
                    let outside_support = graph.as_constant(value).is_some_and(|value| !value.is_finite());
                    let used = variables(value);
                    if !outside_support && above.iter().any(|variable| !used.contains(variable)) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// One expression that is `at(route)` for the rows that end at each route. Where `at` gives `None`,
    /// any value will do.
    pub(crate) fn merge(&mut self, mut at: impl FnMut(&mut Graph, usize) -> Option<Id>) -> Option<Id> {
        let mut merged = vec![None; self.branches.len()];
        // Children follow their parents.
        for route in (0..self.branches.len()).rev() {
            merged[route] = match self.branches[route] {
                Branch::Guard(test, [fails, holds]) => match (merged[holds], merged[fails]) {
                    (Some(holds), Some(fails)) => Some(self.graph.select(test, holds, fails)),
                    (holds, fails) => holds.or(fails),
                },
                _ => at(&mut self.graph, route),
            };
        }
        merged[0]
    }
}
