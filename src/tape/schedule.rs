//! Turns a recording into a [`Program`] by running like nodes together.
//!
//! Two nodes are of one class if they apply the same primitive to operands of the same classes. A class is
//! made after those of its operands, so its members never depend on each other, and classes in the order made
//! are a valid schedule. The repeated terms of a sum thus become blocks, whatever loop made them.

use std::num::NonZeroU32;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::program::{Block, Call, Operation, Program, Route};
use super::sums::{Sums, Term, Usage, usage};
use super::sweep::{Bend, Edge, Weight};
use super::{Guard, Node, Recording};
use crate::real::Primitive;

const CONSTANT: u32 = 0;
const INPUT: u32 = 1;
const FIRST_CLASS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Likeness {
    /// `None` for a sum, whose only operand here is the latest class among its terms.
    primitive: Option<Primitive>,
    operands: [u32; 3],
    differentiated: bool,
}

struct Class {
    likeness: Likeness,
    /// Where its members end in the list of all members, once they are sorted.
    end: u32,
    /// The class of the node that followed its latest member. In a loop, that is the next class again.
    successor: u32,
}

/// A block of operands.
#[derive(Clone, Copy)]
enum Operand {
    /// The same constant in every lane.
    Uniform(f64),
    Constants(u32),
    Varying(u32),
}

pub(super) fn schedule(recording: &Recording) -> Program {
    let mut usage = usage(recording);
    let sums = Sums::new(recording, &mut usage);
    let (mut classes, mut places) = classify(recording, &usage, &sums);
    let members = sort_by_class(&mut classes, &places);
    for (place, node) in places.iter_mut().zip(&recording.nodes) {
        *place = if let Node::Input(index) = node { *index } else { 0 };
    }

    let program = Program {
        slots: recording.inputs + 1,
        steps: Vec::with_capacity(classes.len() + 8),
        edges: Vec::with_capacity(classes.len() * 2 + 8),
        bends: Vec::with_capacity(classes.len()),
        indices: Vec::with_capacity(32),
        terms: Vec::with_capacity(sums.size()),
        ..Program::default()
    };
    let mut builder =
        Builder { recording, program, slots: places, routes: Vec::with_capacity(REMEMBERED_ROUTES) };
    let mut start = 0;
    for class in &classes {
        let members = &members[start..class.end as usize];
        start = class.end as usize;
        let block = match class.likeness.primitive {
            Some(primitive) => builder.apply(primitive, members, class.likeness.differentiated),
            None => builder.sum(&sums, members, class.likeness.differentiated),
        };
        members.iter().zip(block.start..).for_each(|(&member, slot)| builder.slots[member as usize] = slot);
    }
    builder.finish()
}

/// The classes, each with its size in `end`, and the class of each node.
fn classify(recording: &Recording, usage: &[Usage], sums: &Sums) -> (Vec<Class>, Vec<u32>) {
    let mut classes: Vec<Class> = Vec::with_capacity(28);
    let mut numbers = FxHashMap::with_capacity_and_hasher(28, FxBuildHasher);
    let mut class_of = vec![CONSTANT; recording.nodes.len()];
    let mut previous = 0;
    for (position, (node, usage)) in recording.nodes.iter().zip(usage).enumerate() {
        let mut likeness =
            Likeness { primitive: None, operands: [CONSTANT; 3], differentiated: usage.differentiated };
        match (node, sums.terms(position as u32)) {
            (Node::Input(_), _) => {
                class_of[position] = INPUT;
                continue;
            }
            (Node::Apply(..), Some(terms)) => {
                likeness.operands[0] =
                    terms.iter().map(|term| class_of[term.source as usize]).fold(CONSTANT, u32::max);
            }
            (Node::Apply(primitive, _), None) if usage.reads > 0 => {
                likeness.primitive = Some(*primitive);
                for (class, &operand) in likeness.operands.iter_mut().zip(node.operands()) {
                    *class = class_of[operand as usize];
                }
            }
            _ => continue,
        }
        let guess = classes.get(previous).map(|class| class.successor);
        let number =
            guess.filter(|&guess| classes[guess as usize].likeness == likeness).unwrap_or_else(|| {
                *numbers.entry(likeness).or_insert_with(|| {
                    classes.push(Class { likeness, end: 0, successor: 0 });
                    classes.len() as u32 - 1
                })
            });
        classes[previous].successor = number;
        previous = number as usize;
        classes[number as usize].end += 1;
        class_of[position] = number + FIRST_CLASS;
    }
    (classes, class_of)
}

/// A counting sort, which keeps the members of a class in the order recorded.
fn sort_by_class(classes: &mut [Class], class_of: &[u32]) -> Vec<u32> {
    let mut total = 0;
    for class in classes.iter_mut() {
        (class.end, total) = (total, total + class.end);
    }
    let mut members = vec![0; total as usize];
    for (position, class) in class_of.iter().enumerate() {
        if let Some(number) = class.checked_sub(FIRST_CLASS) {
            let end = &mut classes[number as usize].end;
            members[*end as usize] = position as u32;
            *end += 1;
        }
    }
    members
}

/// How many of the latest gathers and broadcasts are searched for one that can be reused.
const REMEMBERED_ROUTES: usize = 16;

struct Builder<'a> {
    recording: &'a Recording,
    program: Program,
    /// The slot of each node that is scheduled so far.
    slots: Vec<u32>,
    routes: Vec<(Block, Route)>,
}

impl Builder<'_> {
    fn reserve(&mut self, len: usize) -> Block {
        let start = self.program.slots as u32;
        self.program.slots += len;
        Block { start, len: len as u32 }
    }

    fn step(&mut self, len: usize, operation: Operation) -> Block {
        let block = self.reserve(len);
        self.program.steps.push((block, operation));
        block
    }

    fn constants(&mut self, values: impl ExactSizeIterator<Item = f64>) -> u32 {
        let (start, len) = (self.program.constants.len() as u32, values.len());
        self.program.constants.extend(values);
        self.step(len, Operation::Constants(start)).start
    }

    /// Brings operand number `which` of all `members` into one block.
    fn operand(&mut self, members: &[u32], which: usize) -> Operand {
        let recording = self.recording;
        let nodes = members.iter().map(|&member| match recording.nodes[member as usize] {
            Node::Apply(_, operands) => operands[which],
            _ => unreachable!("only operations have a class"),
        });
        let mut constants = nodes.clone().map(|node| recording.constant(node));
        if let Some(Some(first)) = constants.next() {
            return if constants.all(|other| other.map(f64::to_bits) == Some(first.to_bits())) {
                Operand::Uniform(first)
            } else {
                Operand::Constants(
                    self.constants(nodes.map(|node| recording.constant(node).unwrap_or(first))),
                )
            };
        }
        let start = self.program.indices.len();
        self.program.indices.extend(nodes.map(|node| self.slots[node as usize]));
        Operand::Varying(self.gather(start))
    }

    /// A block that holds the slots listed from `start` on. The list is dropped unless it is needed.
    fn gather(&mut self, start: usize) -> u32 {
        let indices = &self.program.indices;
        let wanted = &indices[start..];
        let (first, len) = (wanted[0], wanted.len());
        let is_uniform = wanted.iter().all(|&slot| slot == first);
        let is_wanted = |(block, route): &&(Block, Route)| {
            block.len as usize == len
                && match *route {
                    Route::Broadcast(slot) => is_uniform && slot == first,
                    Route::Gather(list) => {
                        indices[list as usize] == first && block.read(indices, list) == wanted
                    }
                    Route::Sum(_) => false,
                }
        };
        let existing = match wanted.iter().zip(first..).all(|(&slot, expected)| slot == expected) {
            true => Some(first),
            false => {
                self.routes.iter().rev().take(REMEMBERED_ROUTES).find(is_wanted).map(|(block, _)| block.start)
            }
        };
        if existing.is_some() || is_uniform {
            self.program.indices.truncate(start);
        }
        existing.unwrap_or_else(|| {
            let route = if is_uniform { Route::Broadcast(first) } else { Route::Gather(start as u32) };
            let block = self.step(len, Operation::Route(route));
            self.program.edges.push((block, Edge::Route(route)));
            self.routes.push((block, route));
            block.start
        })
    }

    fn sum(&mut self, sums: &Sums, members: &[u32], differentiated: bool) -> Block {
        let Self { recording, program, slots, .. } = self;
        let route = Route::Sum(program.indices.len() as u32);
        program.indices.push(program.terms.len() as u32);
        for &member in members {
            let start = program.terms.len();
            let placed = |&Term { source, weight }: &Term| match recording.constant(source) {
                Some(value) => Term { source: recording.inputs as u32, weight: weight * value },
                None => Term { source: slots[source as usize], weight },
            };
            program.terms.extend(sums.terms(member).unwrap_or_default().iter().map(placed));
            program.indices.push(program.terms.len() as u32);
            if recording.outputs == [member] {
                program.output_terms = start..program.terms.len();
            }
        }
        let block = self.step(members.len(), Operation::Route(route));
        self.program.edges.extend(differentiated.then_some((block, Edge::Route(route))));
        block
    }

    fn apply(&mut self, primitive: Primitive, members: &[u32], differentiated: bool) -> Block {
        use Operand::{Uniform, Varying};
        use Primitive::{Add, Mul, Neg, Powi, Sub};
        let mut operands = [Uniform(0.0); 3];
        for (which, operand) in operands.iter_mut().enumerate().take(primitive.arity()) {
            *operand = self.operand(members, which);
        }
        let len = members.len();
        let before = (self.program.edges.len(), self.program.bends.len());
        // Adding −0 changes nothing, not even the sign of a zero.
        let block = match (primitive, operands[0], operands[1]) {
            (Neg, Varying(x), _) => self.affine(len, x, -1.0, -0.0),
            (Add, Varying(x), Uniform(c)) | (Add, Uniform(c), Varying(x)) => self.affine(len, x, 1.0, c),
            (Sub, Varying(x), Uniform(c)) => self.affine(len, x, 1.0, -c),
            (Sub, Uniform(c), Varying(x)) => self.affine(len, x, -1.0, c),
            (Mul, Varying(x), Uniform(c)) | (Mul, Uniform(c), Varying(x)) => self.affine(len, x, c, -0.0),
            (Powi(2), Varying(x), _) => self.square(len, x),
            (Mul, Varying(x), Varying(y)) if x == y => self.square(len, x),
            (Add | Sub | Mul, x, y) => self.arithmetic(primitive, len, [x, y]),
            _ => self.table(primitive, len, operands, differentiated),
        };
        if !differentiated {
            self.program.edges.truncate(before.0);
            self.program.bends.truncate(before.1);
        }
        block
    }

    fn affine(&mut self, len: usize, x: u32, scale: f64, offset: f64) -> Block {
        let block = self.step(len, Operation::Affine { x, scale, offset });
        self.program.edges.push((block, Edge::Uniform { from: x, scale }));
        block
    }

    fn square(&mut self, len: usize, x: u32) -> Block {
        let block = self.step(len, Operation::Mul(x, x));
        self.program.edges.push((block, Edge::Varying { from: x, scale: 2.0, slopes: x }));
        self.program.bends.push((block, Bend { target: x, along: x, weight: Weight::Uniform(2.0) }));
        block
    }

    fn start_of(&mut self, len: usize, operand: Operand) -> u32 {
        match operand {
            Operand::Uniform(value) => self.constants(std::iter::repeat_n(value, len)),
            Operand::Constants(start) | Operand::Varying(start) => start,
        }
    }

    fn arithmetic(&mut self, primitive: Primitive, len: usize, operands: [Operand; 2]) -> Block {
        let [x, y] = operands.map(|operand| self.start_of(len, operand));
        let uniform = |scale| [Edge::Uniform { from: x, scale: 1.0 }, Edge::Uniform { from: y, scale }];
        let product = |from, slopes| Edge::Varying { from, scale: 1.0, slopes };
        let (operation, edges) = match primitive {
            Primitive::Add => (Operation::Add(x, y), uniform(1.0)),
            Primitive::Sub => (Operation::Sub(x, y), uniform(-1.0)),
            _ => (Operation::Mul(x, y), [product(x, y), product(y, x)]),
        };
        let block = self.step(len, operation);
        let varies = operands.map(|operand| matches!(operand, Operand::Varying(_)));
        self.program.edges.extend((0..2).filter(|&which| varies[which]).map(|which| (block, edges[which])));
        if primitive == Primitive::Mul && varies == [true; 2] {
            let bend = |(target, along)| (block, Bend { target, along, weight: Weight::Uniform(1.0) });
            self.program.bends.extend([(x, y), (y, x)].map(bend));
        }
        block
    }

    fn table(
        &mut self,
        primitive: Primitive,
        len: usize,
        operands: [Operand; 3],
        differentiated: bool,
    ) -> Block {
        let arity = primitive.arity();
        let mut starts = [self.start_of(len, operands[0]); 3];
        (1..arity).for_each(|which| starts[which] = self.start_of(len, operands[which]));
        let block = self.reserve(len);
        let step = self.program.steps.len() as u32;
        let varying =
            || (0..arity).filter(|&which| differentiated && matches!(operands[which], Operand::Varying(_)));
        let mut call = Call { primitive, operands: starts, slopes: [None; 3] };
        for first in varying() {
            let slopes = self.reserve(len).start;
            call.slopes[first] = NonZeroU32::new(slopes);
            self.program.edges.push((block, Edge::Varying { from: starts[first], scale: 1.0, slopes }));
            for second in varying().filter(|&second| second <= first) {
                let start = self.program.curvatures as u32;
                self.program.curvatures += len;
                for [i, j] in
                    [[first, second], [second, first]].into_iter().take(1 + usize::from(first != second))
                {
                    let weight = Weight::Table { step, pair: [i as u8, j as u8], start };
                    self.program.bends.push((block, Bend { target: starts[i], along: starts[j], weight }));
                }
            }
        }
        self.program.steps.push((block, Operation::Table(call)));
        block
    }

    /// Gives slots to the guards and outputs, with one block for the constants among them.
    fn finish(mut self) -> Program {
        let recording = self.recording;
        let (first_slot, mut constants) = (self.program.slots, Vec::new());
        let mut slot = |node: u32| match recording.constant(node) {
            Some(value) => {
                constants.push(value);
                (first_slot + constants.len() - 1) as u32
            }
            None => self.slots[node as usize],
        };
        self.program.outputs = recording.outputs.iter().map(|&node| slot(node)).collect();
        let placed = |guard: &Guard| Guard { left: slot(guard.left), right: slot(guard.right), ..*guard };
        self.program.guards = recording.guards.iter().map(placed).collect();
        if !constants.is_empty() {
            self.constants(constants.into_iter());
        }
        self.program
    }
}
