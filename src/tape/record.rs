//! Recording: the function is called on numbers that note each operation on the calling thread.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::Result;
use crate::error::ObjectiveError;
use crate::real::{Algebra, Comparison, Number, Primitive};

/// The most nodes and guards in one recording, which then takes 3 GB.
const CAPACITY: usize = 1 << 27;

/// One step of a recording. Operands are positions of earlier nodes; those past the arity are 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    Input(u32),
    Constant(f64),
    Apply(Primitive, [u32; 3]),
}

impl Node {
    /// The positions of the nodes that this one reads.
    #[inline(always)]
    pub fn operands(&self) -> &[u32] {
        match self {
            Self::Apply(primitive, operands) => &operands[..primitive.arity()],
            _ => &[],
        }
    }
}

/// A comparison that the function made. The recording holds wherever all its guards keep their outcomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Guard {
    pub comparison: Comparison,
    pub left: u32,
    pub right: u32,
    pub outcome: bool,
}

/// The operations of one call, in the order made, with the inputs first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recording {
    pub inputs: usize,
    pub nodes: Vec<Node>,
    /// The value of each node in the recorded call.
    pub values: Vec<f64>,
    pub guards: Vec<Guard>,
    pub outputs: Vec<u32>,
    /// Whether the function took the plain value of something that depends on an input. The recording then
    /// holds at the recorded point only.
    pub escaped: bool,
    /// Whether it applied a primitive that has a corner.
    pub cornered: bool,
}

/// What may be irregular about a recorded function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    /// Whether it may have branched on its inputs or escaped. If not, it does so nowhere.
    pub branched: bool,
    pub cornered: bool,
}

impl Recording {
    pub fn traits(&self) -> Traits {
        Traits { branched: self.escaped || !self.guards.is_empty(), cornered: self.cornered }
    }

    /// Appends a node and returns its position.
    #[inline]
    pub fn push(&mut self, node: Node, value: f64) -> u32 {
        self.nodes.push(node);
        self.values.push(value);
        (self.nodes.len() - 1) as u32
    }

    /// The value of the node at `position`, if it is a constant.
    #[inline]
    pub fn constant(&self, position: u32) -> Option<f64> {
        match self.nodes[position as usize] {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The other operand and the constant, if the node at `position` is a product with a constant.
    #[inline]
    pub(super) fn multiple(&self, position: u32) -> Option<(u32, f64)> {
        match self.nodes[position as usize] {
            Node::Apply(Primitive::Neg, [x, ..]) => Some((x, -1.0)),
            Node::Apply(Primitive::Mul, [x, y, _]) => {
                self.constant(x).map(|factor| (y, factor)).or_else(|| Some((x, self.constant(y)?)))
            }
            _ => None,
        }
    }
}

/// The number type on which a function is recorded.
pub type Recorded = Number<Trace>;

/// A value, and the node that made it.
#[derive(Clone, Copy, Debug)]
pub struct Trace {
    value: f64,
    node: u32,
    /// The identity of the node's recording, or `CONSTANT`.
    owner: u32,
}

/// The owner of a number that depends on no input, and the identity of a thread that is not recording.
const CONSTANT: u32 = 0;

struct Recorder {
    identity: u32,
    recording: Recording,
    /// How many nodes and guards there are, kept or not.
    size: usize,
    /// How many of them are kept.
    capacity: usize,
    compared: bool,
    met_foreign: bool,
}

impl Recorder {
    const fn new(identity: u32, capacity: usize) -> Self {
        let recording = Recording {
            inputs: 0,
            nodes: Vec::new(),
            values: Vec::new(),
            guards: Vec::new(),
            outputs: Vec::new(),
            escaped: false,
            cornered: false,
        };
        Self { identity, recording, size: 0, capacity, compared: false, met_foreign: false }
    }

    #[inline]
    fn node_of(&mut self, number: Trace) -> u32 {
        if number.owner == CONSTANT {
            self.push(Node::Constant(number.value), number.value)
        } else if number.owner == self.identity {
            number.node
        } else {
            self.reject(number)
        }
    }

    #[inline]
    fn push(&mut self, node: Node, value: f64) -> u32 {
        if self.take_room() { self.recording.push(node, value) } else { 0 }
    }

    #[inline]
    fn take_room(&mut self) -> bool {
        self.size += 1;
        self.size <= self.capacity
    }

    #[cold]
    fn reject(&mut self, number: Trace) -> u32 {
        STRAYED.lock().unwrap_or_else(PoisonError::into_inner).insert(number.owner);
        ANY_STRAYED.store(true, Ordering::Release);
        self.met_foreign = true;
        0
    }
}

thread_local! {
    static ACTIVE: RefCell<Recorder> = const { RefCell::new(Recorder::new(CONSTANT, 0)) };
}

static NEXT_IDENTITY: AtomicU32 = AtomicU32::new(1);

/// Recordings whose numbers were used elsewhere. A comparison on another thread leaves no other mark.
static STRAYED: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
static ANY_STRAYED: AtomicBool = AtomicBool::new(false);

impl Algebra for Trace {
    const ORDER: usize = 4;

    #[inline]
    fn constant(value: f64) -> Self {
        Self { value, node: 0, owner: CONSTANT }
    }

    fn escape(self) -> f64 {
        if self.owner != CONSTANT {
            ACTIVE.with_borrow_mut(|recorder| {
                recorder.node_of(self);
                recorder.recording.escaped = true;
            });
        }
        self.value
    }

    fn apply(primitive: Primitive, operands: &[Self]) -> Self {
        match *operands {
            [x] if matches!(primitive, Primitive::Powi(2)) => note(primitive, [x], x.value * x.value),
            [x] => note(primitive, [x], primitive.value(&[x.value])),
            [x, y] => {
                let value = match primitive {
                    Primitive::Add => x.value + y.value,
                    Primitive::Sub => x.value - y.value,
                    Primitive::Mul => x.value * y.value,
                    _ => primitive.value(&[x.value, y.value]),
                };
                note(primitive, [x, y], value)
            }
            [x, y, z] => note(primitive, [x, y, z], primitive.value(&[x.value, y.value, z.value])),
            _ => unreachable!("a primitive has one to three arguments"),
        }
    }

    fn test(comparison: Comparison, left: Self, right: Self) -> bool {
        let outcome = comparison.holds(left.value, right.value);
        if left.owner != CONSTANT || right.owner != CONSTANT {
            ACTIVE.with_borrow_mut(|recorder| {
                let (left, right) = (recorder.node_of(left), recorder.node_of(right));
                recorder.compared = true;
                if recorder.take_room() {
                    recorder.recording.guards.push(Guard { comparison, left, right, outcome });
                }
            });
        }
        outcome
    }
}

/// Notes an operation whose value is known.
#[inline(always)]
fn note<const ARITY: usize>(primitive: Primitive, operands: [Trace; ARITY], value: f64) -> Trace {
    // A foreign operand passes its owner on, so that the result is never mistaken for a constant.
    let owner = operands.iter().fold(CONSTANT, |owner, operand| owner.max(operand.owner));
    if owner == CONSTANT {
        return Trace::constant(value);
    }
    let node = ACTIVE.with_borrow_mut(|recorder| {
        let mut nodes = [0; 3];
        for (node, operand) in nodes.iter_mut().zip(operands) {
            *node = recorder.node_of(operand);
        }
        recorder.recording.cornered |= primitive.has_corner();
        recorder.push(Node::Apply(primitive, nodes), value)
    });
    Trace { value, node, owner }
}

/// Holds the thread's previous recorder, and puts it back even if the function panics.
struct Suspended(Recorder);

impl Drop for Suspended {
    fn drop(&mut self) {
        ACTIVE.with_borrow_mut(|recorder| std::mem::swap(recorder, &mut self.0));
    }
}

/// A function on recorded numbers.
type Traced<'a> = dyn FnMut(&[Recorded]) -> Vec<Recorded> + 'a;

/// Calls `function` at `inputs` and returns what it did. Recordings may nest.
pub(crate) fn record(inputs: &[f64], function: &mut Traced<'_>) -> Result<Recording> {
    let recorder = watch(inputs, function, CAPACITY);
    if recorder.met_foreign {
        Err(ObjectiveError::ForeignNumber.into())
    } else if recorder.size > CAPACITY {
        Err(ObjectiveError::TooManyOperations { limit: CAPACITY }.into())
    } else {
        Ok(recorder.recording)
    }
}

/// What a recording would be like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    /// The number of nodes and guards, or `None` if the function cannot be recorded.
    pub size: Option<usize>,
    pub traits: Traits,
}

/// Calls `function` as [`record`] does, but keeps no node.
pub(crate) fn survey(inputs: &[f64], function: &mut Traced<'_>) -> Survey {
    let Recorder { size, compared, met_foreign, recording, .. } = watch(inputs, function, 0);
    let traits = Traits { branched: compared || recording.escaped || met_foreign, ..recording.traits() };
    Survey { size: (!met_foreign).then_some(size), traits }
}

fn watch(inputs: &[f64], function: &mut Traced<'_>, capacity: usize) -> Recorder {
    let identity = NEXT_IDENTITY.fetch_add(2, Ordering::Relaxed); // Odd, so never `CONSTANT`.
    let mut recorder = Recorder::new(identity, capacity);
    let expected = (8 * inputs.len() + 64).min(capacity);
    recorder.recording.inputs = inputs.len();
    recorder.recording.nodes.reserve(expected);
    recorder.recording.values.reserve(expected);
    let variable = |(index, &value): (usize, &f64)| {
        Number(Trace { value, node: recorder.push(Node::Input(index as u32), value), owner: identity })
    };
    let variables: Vec<Recorded> = inputs.iter().enumerate().map(variable).collect();

    let outer = Suspended(ACTIVE.replace(recorder));
    let results = function(&variables);
    let mut recorder = ACTIVE.replace(Recorder::new(CONSTANT, 0));
    drop(outer);

    recorder.recording.outputs = results.iter().map(|result| recorder.node_of(result.0)).collect();
    recorder.met_foreign |= ANY_STRAYED.load(Ordering::Acquire)
        && STRAYED.lock().unwrap_or_else(PoisonError::into_inner).remove(&identity);
    recorder
}
