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
}

impl Recording {
    /// Appends a node and returns its position.
    #[inline]
    pub fn push(&mut self, node: Node, value: f64) -> u32 {
        self.nodes.push(node);
        self.values.push(value);
        (self.nodes.len() - 1) as u32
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
    fault: Option<ObjectiveError>,
}

thread_local! {
    static ACTIVE: RefCell<Recorder> = const {
        let recording = Recording {
            inputs: 0,
            nodes: Vec::new(),
            values: Vec::new(),
            guards: Vec::new(),
            outputs: Vec::new(),
            escaped: false,
        };
        RefCell::new(Recorder { identity: CONSTANT, recording, fault: None })
    };
}

static NEXT_IDENTITY: AtomicU32 = AtomicU32::new(1);

/// Recordings whose numbers were used elsewhere. A comparison on another thread leaves no other mark.
static STRAYED: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
static ANY_STRAYED: AtomicBool = AtomicBool::new(false);

impl Recorder {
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
        if self.has_room() { self.recording.push(node, value) } else { 0 }
    }

    #[inline]
    fn has_room(&mut self) -> bool {
        let full = self.recording.nodes.len() + self.recording.guards.len() >= CAPACITY;
        if full {
            self.fault = Some(ObjectiveError::TooManyOperations { limit: CAPACITY });
        }
        !full && self.identity != CONSTANT
    }

    #[cold]
    fn reject(&mut self, number: Trace) -> u32 {
        STRAYED.lock().unwrap_or_else(PoisonError::into_inner).insert(number.owner);
        ANY_STRAYED.store(true, Ordering::Release);
        self.fault = Some(ObjectiveError::ForeignNumber);
        0
    }
}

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

    #[inline]
    fn apply(primitive: Primitive, operands: &[Self]) -> Self {
        let mut values = [0.0; 3];
        values.iter_mut().zip(operands).for_each(|(value, operand)| *value = operand.value);
        let value = primitive.value(&values[..operands.len()]);
        // A foreign operand passes its owner on, so that the result is never mistaken for a constant.
        match operands.iter().map(|operand| operand.owner).max() {
            Some(CONSTANT) | None => Self::constant(value),
            Some(owner) => Self { value, node: note_operation(primitive, operands, value), owner },
        }
    }

    fn test(comparison: Comparison, left: Self, right: Self) -> bool {
        let outcome = comparison.holds(left.value, right.value);
        if left.owner != CONSTANT || right.owner != CONSTANT {
            ACTIVE.with_borrow_mut(|recorder| {
                let (left, right) = (recorder.node_of(left), recorder.node_of(right));
                if recorder.has_room() {
                    recorder.recording.guards.push(Guard { comparison, left, right, outcome });
                }
            });
        }
        outcome
    }
}

fn note_operation(primitive: Primitive, operands: &[Trace], value: f64) -> u32 {
    ACTIVE.with_borrow_mut(|recorder| {
        let mut nodes = [0; 3];
        for (node, &operand) in nodes.iter_mut().zip(operands) {
            *node = recorder.node_of(operand);
        }
        recorder.push(Node::Apply(primitive, nodes), value)
    })
}

/// Holds the thread's previous recorder, and puts it back even if the function panics.
struct Suspended(Recorder);

impl Drop for Suspended {
    fn drop(&mut self) {
        ACTIVE.with_borrow_mut(|recorder| std::mem::swap(recorder, &mut self.0));
    }
}

/// Calls `function` at `inputs` and returns what it did. Recordings may nest.
pub(crate) fn record(
    inputs: &[f64],
    function: &mut dyn FnMut(&[Recorded]) -> Vec<Recorded>,
) -> Result<Recording> {
    let identity = NEXT_IDENTITY.fetch_add(2, Ordering::Relaxed); // Odd, so never `CONSTANT`.
    let room = (8 * inputs.len() + 64).min(CAPACITY);
    let (nodes, values) = (Vec::with_capacity(room), Vec::with_capacity(room));
    let recording = Recording { inputs: inputs.len(), nodes, values, ..Recording::default() };
    let mut recorder = Recorder { identity, recording, fault: None };
    let mut variable = |(index, &value): (usize, &f64)| {
        Number(Trace { value, node: recorder.push(Node::Input(index as u32), value), owner: identity })
    };
    let variables: Vec<Recorded> = inputs.iter().enumerate().map(&mut variable).collect();

    let _outer = Suspended(ACTIVE.replace(recorder));
    let results = function(&variables);
    let (recording, fault) = ACTIVE.with_borrow_mut(|recorder| {
        recorder.recording.outputs = results.iter().map(|result| recorder.node_of(result.0)).collect();
        (std::mem::take(&mut recorder.recording), recorder.fault.take())
    });
    let strayed = ANY_STRAYED.load(Ordering::Acquire)
        && STRAYED.lock().unwrap_or_else(PoisonError::into_inner).remove(&identity);
    match fault {
        Some(fault) => Err(fault.into()),
        None if strayed => Err(ObjectiveError::ForeignNumber.into()),
        None => Ok(recording),
    }
}
