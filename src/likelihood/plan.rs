//! The programs that give every known path's derivatives, and the running of them on a block.

use crate::graph::{BLOCK, Depth, Id, LANE_GROUP, Paths, Program, Registers, Uniforms};

use crate::simd::InstructionSet;

/// Up to this many paths, computing all of them in every lane and selecting is quicker than sorting the
/// lanes by path, since paths share most of their work.
const MOST_MERGED: usize = 4;

/// The registers after the inputs: the route of a lane that the first program did not finish (else 0),
/// the size of the value's terms, then the value and its derivatives.
pub(super) const ROUTE: usize = 0;
pub(super) const MAGNITUDE: usize = 1;
pub(super) const VALUE: usize = 2;

pub(super) struct Plan {
    /// Runs on every lane. It either finishes all known paths or only finds each lane's route.
    first: Program,
    /// For each route, the program of its path and the outputs that it sets.
    by_route: Vec<Option<(Program, Vec<usize>)>>,
    routes_lanes: bool,
    inputs: usize,
    outputs: usize,
}

/// The constants of a [`Plan`] at one point.
pub(super) struct Constants {
    first: Uniforms,
    by_route: Vec<Option<Uniforms>>,
}

/// Buffers for sorting lanes by route.
#[derive(Default)]
pub(super) struct Routing {
    registers: Registers,
    lanes_by_route: Vec<Vec<usize>>,
    /// The route and lane of each unit that no program covered.
    pub(super) missed: Vec<(usize, usize)>,
    /// The sum of each output over the lanes, from the magnitude on.
    pub(super) totals: Vec<f64>,
}

impl Plan {
    pub(super) fn new(paths: &mut Paths, inputs: usize, variables: usize, depth: Depth) -> Self {
        let outputs = VALUE + depth.outputs(variables);
        let leaves = paths.leaves();
        let mut expressions: Vec<Option<Vec<Option<Id>>>> = vec![None; paths.routes()];
        for &(route, value) in &leaves {
            let mut own = vec![None, Some(paths.graph.magnitude(value))];
            own.extend(paths.graph.derivatives(value, variables, depth));
            expressions[route] = Some(own);
        }
        let merged = leaves.len() <= MOST_MERGED;
        let routes_lanes = !(merged && paths.is_complete());
        let mut first = vec![None; outputs];
        if routes_lanes {
            first[ROUTE] = paths.merge(|graph, route| {
                let finished = merged && expressions[route].is_some();
                Some(graph.constant(if finished { 0.0 } else { route as f64 + 1.0 }))
            });
        }
        let mut by_route = Vec::new();
        if merged {
            for (output, merged) in first.iter_mut().enumerate().skip(MAGNITUDE) {
                *merged = paths.merge(|graph, route| {
                    expressions[route].as_ref().map(|own| own[output].unwrap_or_else(|| graph.constant(0.0)))
                });
            }
        } else {
            let mut compile = |own: &Vec<Option<Id>>| {
                (
                    Program::new(&mut paths.graph, own),
                    (0..outputs).filter(|&output| own[output].is_some()).collect(),
                )
            };
            by_route = expressions.iter().map(|own| own.as_ref().map(&mut compile)).collect();
        }
        Self { first: Program::new(&mut paths.graph, &first), by_route, routes_lanes, inputs, outputs }
    }

    pub(super) fn registers(&self) -> usize {
        self.first.registers()
    }

    pub(super) fn constants(&self, inputs: &[f64]) -> Constants {
        let by_route = self.by_route.iter().map(|path| path.as_ref().map(|path| path.0.uniforms(inputs)));
        Constants { first: self.first.uniforms(inputs), by_route: by_route.collect() }
    }

    /// Computes the outputs of the first `len` lanes, but for those that it lists in `routing.missed`.
    pub(super) fn run(
        &self,
        set: InstructionSet,
        constants: &Constants,
        registers: &mut Registers,
        len: usize,
        routing: &mut Routing,
    ) {
        self.first.run(set, &constants.first, registers, len.next_multiple_of(LANE_GROUP));
        routing.missed.clear();
        let routes = registers.get(self.inputs + ROUTE, len.next_multiple_of(LANE_GROUP));
        if !self.routes_lanes || super::kernels::sum(set, routes) == 0.0 {
            return;
        }
        routing.lanes_by_route.resize(self.by_route.len(), Vec::new());
        for (lane, &route) in routes[..len].iter().enumerate().filter(|(_, route)| **route != 0.0) {
            let route = route as u32 as usize - 1;
            match self.by_route.get(route) {
                Some(Some(_)) => routing.lanes_by_route[route].push(lane),
                _ => routing.missed.push((route, lane)),
            }
        }
        if !self.by_route.is_empty() {
            self.run_by_route(set, constants, registers, routing);
        }
    }

    fn run_by_route(
        &self,
        set: InstructionSet,
        constants: &Constants,
        registers: &mut Registers,
        routing: &mut Routing,
    ) {
        for output in MAGNITUDE..self.outputs {
            registers.get_mut(self.inputs + output, BLOCK).fill(0.0);
        }
        for ((path, uniforms), lanes) in
            self.by_route.iter().zip(&constants.by_route).zip(&mut routing.lanes_by_route)
        {
            let (Some((program, outputs)), Some(uniforms), false) = (path, uniforms, lanes.is_empty()) else {
                continue;
            };
            let compact = &mut routing.registers;
            compact.reserve(program.registers());
            for &input in program.lane_inputs() {
                let all = registers.get(input, BLOCK);
                compact
                    .get_mut(input, BLOCK)
                    .iter_mut()
                    .zip(&*lanes)
                    .for_each(|(value, &lane)| *value = all[lane]);
            }
            program.run(set, uniforms, compact, lanes.len().next_multiple_of(LANE_GROUP));
            for register in outputs.iter().map(|output| self.inputs + output) {
                let all = registers.get_mut(register, BLOCK);
                compact
                    .get(register, BLOCK)
                    .iter()
                    .zip(&*lanes)
                    .for_each(|(&value, &lane)| all[lane] = value);
            }
            lanes.clear();
        }
    }
}
