//! Turns expressions into a straight-line program over registers that each hold a block of rows.

use super::facts::Stage;
use super::machine::{Instruction, LANE_GROUP, Opcode, Operand};
use super::nodes::{Graph, Id, Node, Operation};
use crate::real::Primitive::{self, Add, Mul, Neg, Sub};

/// Registers hold the graph's inputs, then the outputs, then temporaries. Inputs are never overwritten.
pub(crate) struct Program {
    /// What is computed once per pass. Operands are positions in this list.
    scalars: Vec<(Node, Stage)>,
    /// The positions in `scalars` that instructions read as a constant.
    splats: Vec<usize>,
    /// The positions in `scalars` that instructions look up by the value of an input.
    tables: Vec<usize>,
    pub(super) instructions: Vec<Instruction>,
    registers: usize,
    lane_inputs: Vec<usize>,
}

/// The values that a [`Program`] needs and that do not change within a pass.
pub(crate) struct Uniforms {
    pub(super) splats: Vec<[f64; LANE_GROUP]>,
    pub(super) tables: Vec<Vec<f64>>,
}

impl Program {
    /// Output `i` goes to register `inputs + i`; those that are `None` are left as they were.
    pub(crate) fn new(graph: &mut Graph, outputs: &[Option<Id>]) -> Self {
        let outputs = lower(graph, outputs);
        let roots: Vec<Id> = outputs.iter().flatten().copied().collect();
        let program = Self {
            scalars: Vec::new(),
            splats: Vec::new(),
            tables: Vec::new(),
            instructions: Vec::with_capacity(32),
            registers: graph.inputs + outputs.len(),
            lane_inputs: Vec::new(),
        };
        let plans = vec![Plan::default(); graph.nodes.len()];
        let mut compiler =
            Compiler { graph, plans, free: Vec::new(), first_temporary: program.registers, program };
        let needed = graph.reachable(&roots);
        compiler.place(&needed, &roots);
        compiler.emit(&needed, &outputs);
        compiler.program
    }

    pub(crate) fn registers(&self) -> usize {
        self.registers
    }

    /// The inputs whose registers it reads.
    pub(crate) fn lane_inputs(&self) -> &[usize] {
        &self.lane_inputs
    }

    /// `inputs` holds the value of each input that is the same for all rows; the others are ignored.
    pub(crate) fn uniforms(&self, inputs: &[f64]) -> Uniforms {
        let mut values = vec![f64::NAN; self.scalars.len()];
        let fill = |values: &mut [f64], inputs: &[f64], stage: Stage| {
            for (position, (node, _)) in
                self.scalars.iter().enumerate().filter(|(_, scalar)| scalar.1 == stage)
            {
                values[position] = node.value(inputs, |operand| values[operand.index()]);
            }
        };
        fill(&mut values, inputs, Stage::Uniform);
        let splats = self.splats.iter().map(|&position| [values[position]; LANE_GROUP]).collect();
        let mut tables = vec![Vec::new(); self.tables.len()];
        for first in 0..tables.len() {
            let stage = self.scalars[self.tables[first]].1;
            let (Stage::Table { input, values: count }, true) = (stage, tables[first].is_empty()) else {
                continue;
            };
            let mut inputs = inputs.to_vec();
            for value in 0..count {
                inputs[input as usize] = f64::from(value);
                fill(&mut values, &inputs, stage);
                for (table, &position) in tables.iter_mut().zip(&self.tables) {
                    if self.scalars[position].1 == stage {
                        table.push(values[position]);
                    }
                }
            }
        }
        Uniforms { splats, tables }
    }
}

/// Rewrites what runs on every row in the cheapest primitives.
fn lower(graph: &mut Graph, outputs: &[Option<Id>]) -> Vec<Option<Id>> {
    let roots: Vec<Id> = outputs.iter().flatten().copied().collect();
    let mut lowered: Vec<Id> = (0..graph.nodes.len() as u32).map(Id).collect();
    for id in graph.reachable(&roots) {
        let node = graph.node(id);
        if graph.facts(id).stage == Stage::Lane && node.operation.arity() > 0 {
            let operands = node.operands.map(|operand| lowered[operand.index()]);
            let operands = &operands[..node.operation.arity()];
            lowered[id.index()] = match node.operation {
                Operation::Apply(primitive) => graph.lowered(primitive, operands),
                operation => graph.intern(operation, operands),
            };
        }
    }
    outputs.iter().map(|output| output.map(|id| lowered[id.index()])).collect()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Unused,
    /// Computed once per pass and read as a constant.
    Splat,
    /// Computed once per pass for each value of an input, and looked up.
    Lookup,
    Computed,
    /// Computed inside the instruction of its only user.
    Fused,
}

#[derive(Clone, Copy, Default)]
struct Plan {
    place: Place,
    /// Some instruction in the subexpression costs more than a table lookup.
    costly: bool,
    /// Needed by the once-per-pass computation, and where it lies in it.
    scalar: Option<usize>,
    /// The reads by instructions and outputs that are still to come.
    uses: u32,
    output: Option<usize>,
    operand: Option<Operand>,
}

struct Compiler<'g> {
    graph: &'g Graph,
    plans: Vec<Plan>,
    free: Vec<usize>,
    first_temporary: usize,
    program: Program,
}

impl Compiler<'_> {
    /// Decides where each node is computed, and counts its uses.
    fn place(&mut self, needed: &[Id], roots: &[Id]) {
        for &id in needed {
            let node = self.graph.node(id);
            let cheap = !matches!(node.operation, Operation::Apply(primitive) if Opcode::of_arithmetic(primitive).is_none());
            self.plans[id.index()].costly = self.graph.facts(id).stage != Stage::Uniform
                && (!cheap || node.operands().iter().any(|operand| self.plans[operand.index()].costly));
        }
        for root in roots {
            self.plans[root.index()].uses += 1;
        }
        for &id in needed.iter().rev() {
            let plan = &mut self.plans[id.index()];
            plan.place = match self.graph.facts(id).stage {
                _ if plan.uses == 0 => Place::Unused,
                Stage::Uniform => Place::Splat,
                Stage::Table { .. } if plan.costly => Place::Lookup,
                _ => Place::Computed,
            };
            if matches!(plan.place, Place::Splat | Place::Lookup) {
                plan.scalar = Some(0);
            }
            let (computed, scalar) = (plan.place == Place::Computed, plan.scalar);
            for operand in self.graph.node(id).operands() {
                let plan = &mut self.plans[operand.index()];
                plan.uses += u32::from(computed);
                plan.scalar = plan.scalar.or(scalar);
            }
        }
        for &id in needed.iter().rev() {
            if self.plans[id.index()].place == Place::Computed
                && let Some((Add | Sub | Neg, a, b)) = self.graph.view(id)
            {
                let arity = self.graph.node(id).operation.arity();
                if let Some(product) = [a, b][..arity].iter().find(|&&operand| self.is_lone_product(operand))
                {
                    self.plans[product.index()].place = Place::Fused;
                }
            }
        }
    }

    fn is_lone_product(&self, id: Id) -> bool {
        let plan = self.plans[id.index()];
        plan.place == Place::Computed && plan.uses == 1 && matches!(self.graph.view(id), Some((Mul, ..)))
    }

    fn emit(&mut self, needed: &[Id], outputs: &[Option<Id>]) {
        let registers =
            (self.graph.inputs..).zip(outputs).filter_map(|(register, &id)| Some((register, id?)));
        for (register, id) in registers.clone() {
            self.plans[id.index()].output = Some(register);
        }
        for &id in needed {
            let (node, stage) = (self.graph.node(id), self.graph.facts(id).stage);
            if matches!(node.operation, Operation::Input(_)) && stage != Stage::Uniform {
                self.program.lane_inputs.push(id.index());
            }
            let position = self.program.scalars.len();
            if self.plans[id.index()].scalar.is_some() {
                self.plans[id.index()].scalar = Some(position);
                let operands =
                    node.operands.map(|operand| Id(self.plans[operand.index()].scalar.unwrap_or(0) as u32));
                self.program.scalars.push((Node { operands, ..node }, stage));
            }
            self.plans[id.index()].operand = match (self.plans[id.index()].place, node.operation, stage) {
                (Place::Splat, ..) => {
                    self.program.splats.push(position);
                    Some(Operand::Splat(self.program.splats.len() - 1))
                }
                (Place::Lookup, _, Stage::Table { input, .. }) => {
                    self.program.tables.push(position);
                    let opcode = Opcode::Lookup(self.program.tables.len() - 1);
                    let result = self.destination(id);
                    Some(self.push(opcode, &[Operand::Register(input as usize)], result))
                }
                (Place::Computed, Operation::Input(index), _) => Some(Operand::Register(index as usize)),
                (Place::Computed, ..) => Some(self.compute(id, node)),
                _ => None,
            };
        }
        for (register, id) in registers {
            let source = self.operand(id);
            if source != Operand::Register(register) {
                self.push(Opcode::Copy, &[source], register);
            }
        }
    }

    fn compute(&mut self, id: Id, node: Node) -> Operand {
        let (opcode, sources) = self.choose(node);
        let sources = &sources[..opcode.arity()];
        let mut operands = [Operand::Splat(0); 3];
        let mut spread = [None; 3];
        for ((operand, spread), &source) in operands.iter_mut().zip(&mut spread).zip(sources) {
            *operand = self.operand(source);
            // The kernels of the primitive table take whole registers.
            if matches!((opcode, *operand), (Opcode::Kernel(_), Operand::Splat(_))) {
                let register = self.temporary();
                *operand = self.push(Opcode::Copy, &[*operand], register);
                *spread = Some(register);
            }
        }
        // Taken before any operand is released, so that a result never overlaps an operand.
        let result = self.destination(id);
        self.free.extend(spread.into_iter().flatten());
        for source in sources {
            let plan = &mut self.plans[source.index()];
            plan.uses -= 1;
            match plan.operand {
                Some(Operand::Register(register)) if plan.uses == 0 && register >= self.first_temporary => {
                    self.free.push(register);
                }
                _ => {}
            }
        }
        self.push(opcode, &operands[..sources.len()], result)
    }

    fn choose(&self, node: Node) -> (Opcode, [Id; 3]) {
        let [a, b, _] = node.operands;
        let fused = |id: Id| self.graph.view(id).filter(|_| self.plans[id.index()].place == Place::Fused);
        let primitive: Primitive = match node.operation {
            Operation::Apply(primitive) => primitive,
            Operation::Test(comparison) => return (Opcode::Test(comparison), node.operands),
            _ => return (Opcode::Select, node.operands),
        };
        match (primitive, fused(a), fused(b)) {
            (Add, Some((_, x, y)), _) => (Opcode::MulAdd, [x, y, b]),
            (Add, _, Some((_, x, y))) => (Opcode::MulAdd, [x, y, a]),
            (Sub, Some((_, x, y)), _) => (Opcode::MulSub, [x, y, b]),
            (Sub, _, Some((_, x, y))) => (Opcode::SubMul, [x, y, a]),
            (Neg, Some((_, x, y)), _) => (Opcode::NegMul, [x, y, a]),
            _ => (Opcode::of_arithmetic(primitive).unwrap_or(Opcode::Kernel(primitive)), node.operands),
        }
    }

    fn operand(&self, id: Id) -> Operand {
        self.plans[id.index()].operand.expect("operands are placed before their users")
    }

    fn destination(&mut self, id: Id) -> usize {
        self.plans[id.index()].output.unwrap_or_else(|| self.temporary())
    }

    fn temporary(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.program.registers += 1;
            self.program.registers - 1
        })
    }

    fn push(&mut self, opcode: Opcode, sources: &[Operand], result: usize) -> Operand {
        let mut operands = [sources[0]; 3];
        operands[..sources.len()].copy_from_slice(sources);
        self.program.instructions.push(Instruction { opcode, operands, result });
        Operand::Register(result)
    }
}
