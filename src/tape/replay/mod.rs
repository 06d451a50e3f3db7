//! Values and derivatives of a recorded function at new points. Matrices are stored column by column.

mod products;

use crate::tape::Recording;
use crate::tape::program::Program;
use crate::tape::reach::Reach;
use crate::tape::schedule::schedule;
use crate::tape::sparsity::Sparsity;
use crate::tape::split::split;

/// A recording that is ready to run. Its results count only if [`Tape::holds`] afterwards.
pub(crate) struct Tape {
    machine: Machine,
    buffers: Buffers,
}

/// The tangents, followed by the second-order adjoints.
enum Buffers {
    Plain(Vec<f64>),
    Structural(Vec<Option<f64>>),
}

macro_rules! with_buffers {
    ($tape:ident.$method:ident($($argument:expr),*)) => {
        match &mut $tape.buffers {
            Buffers::Plain(buffer) => $tape.machine.$method(buffer, $($argument),*),
            Buffers::Structural(buffer) => $tape.machine.$method(buffer, $($argument),*),
        }
    };
}

/// How much of one part's work the workspace holds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Nothing,
    Values,
    Adjoints,
    Curvatures,
}

/// The programs of the parts, whose outputs add up, and the workspace that they share.
struct Machine {
    parts: Vec<Program>,
    inputs: usize,
    /// The recorded point, where the guards are true even if vector kernels round otherwise.
    origin: Vec<f64>,
    escaped: bool,
    checks_guards: bool,
    holds: bool,
    loaded: (usize, Stage),
    values: Vec<f64>,
    adjoints: Vec<f64>,
    curvatures: Vec<f64>,
    /// The weight of each output in the sum that is differentiated.
    weights: Vec<f64>,
    /// Each with the reach of the forward sweeps in each part, and the first with that of the reverse ones too.
    hessian_pattern: Option<(Sparsity, Vec<[Reach; 2]>)>,
    jacobian_pattern: Option<(Sparsity, Vec<Reach>)>,
}

impl Tape {
    /// A tape at the recorded point.
    pub fn new(recording: &Recording) -> Self {
        let mut parts = Vec::new();
        if !split(recording, &mut |part| parts.push(schedule(part))) {
            parts = vec![schedule(recording)];
        }
        let inputs = recording.inputs;
        let origin = recording.values[..inputs].to_vec();
        let mut values = vec![1.0; parts.iter().map(|part| part.slots).fold(0, usize::max)];
        values[..inputs].copy_from_slice(&origin);
        let machine = Machine {
            parts,
            inputs,
            origin,
            escaped: recording.escaped,
            checks_guards: false,
            holds: true,
            loaded: (0, Stage::Nothing),
            values,
            adjoints: Vec::new(),
            curvatures: Vec::new(),
            weights: vec![1.0; recording.outputs.len()],
            hessian_pattern: None,
            jacobian_pattern: None,
        };
        Self { machine, buffers: Buffers::Plain(Vec::new()) }
    }

    /// A slower tape, on which an infinite slope spoils only the derivatives that pass through it.
    pub fn structural(recording: &Recording) -> Self {
        Self { buffers: Buffers::Structural(Vec::new()), ..Self::new(recording) }
    }

    pub fn outputs(&self) -> usize {
        self.machine.weights.len()
    }

    pub fn is_at_origin(&self) -> bool {
        !self.machine.checks_guards
    }

    /// Whether the recording is the function at the current point, as far as it has been run there.
    pub fn holds(&self) -> bool {
        self.machine.holds
    }

    pub fn move_to(&mut self, point: &[f64]) {
        let machine = &mut self.machine;
        if !is_identical(point, &machine.values[..machine.inputs]) {
            machine.values[..machine.inputs].copy_from_slice(point);
            machine.loaded.1 = Stage::Nothing;
            machine.checks_guards = !is_identical(point, &machine.origin);
            machine.holds = !(machine.escaped && machine.checks_guards);
        }
    }

    /// Weighs the outputs in the gradient and the Hessian. At first the weights are 1.
    pub fn weigh(&mut self, weights: &[f64]) {
        self.machine.weights.copy_from_slice(weights);
        self.machine.loaded.1 = Stage::Nothing;
    }

    pub fn values(&mut self, outputs: &mut [f64]) {
        outputs.fill(-0.0);
        self.machine.each_part(Stage::Values, |machine, part| {
            let slots = machine.parts[part].outputs.iter();
            outputs.iter_mut().zip(slots).for_each(|(sum, &slot)| *sum += machine.values[slot as usize]);
        });
    }

    /// Writes the gradient of a function with one output. Returns its value, and the sum of the magnitudes of
    /// its terms.
    pub fn gradient(&mut self, gradient: &mut [f64]) -> (f64, f64) {
        let machine = &mut self.machine;
        machine.adjoints.resize(machine.values.len(), 0.0);
        machine.adjoints[..machine.inputs].fill(0.0);
        if machine.loaded.1 > Stage::Values {
            machine.loaded.1 = Stage::Values;
        }
        let (mut value, mut magnitude) = (-0.0, 0.0);
        machine.each_part(Stage::Adjoints, |machine, part| {
            let program = &machine.parts[part];
            value += machine.values[program.outputs[0] as usize];
            magnitude += program.magnitude(&machine.values);
        });
        gradient.copy_from_slice(&machine.adjoints[..machine.inputs]);
        (value, magnitude)
    }

    pub fn hessian_product(&mut self, vector: &[f64], product: &mut [f64]) {
        with_buffers!(self.hessian_product(vector, product));
    }

    pub fn hessian(&mut self, hessian: &mut [f64]) {
        with_buffers!(self.hessian(hessian));
    }

    /// Inputs in all of which together every output is linear, chosen greedily.
    pub fn linear_inputs(&mut self) -> Vec<usize> {
        self.machine.linear_inputs()
    }

    pub fn jacobian(&mut self, jacobian: &mut [f64]) {
        with_buffers!(self.jacobian(jacobian));
    }
}

/// Equality of bits, since a guard can tell −0 from 0.
fn is_identical(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits())
}

impl Machine {
    /// Brings each part to `stage` and visits it, until a guard fails.
    #[inline]
    fn each_part(&mut self, stage: Stage, mut visit: impl FnMut(&Self, usize)) {
        for part in 0..self.parts.len() {
            if !self.holds || !self.load(part, stage) {
                return;
            }
            visit(self, part);
        }
    }

    fn load(&mut self, part: usize, stage: Stage) -> bool {
        let program = &self.parts[part];
        let reached = if self.loaded.0 == part { self.loaded.1 } else { Stage::Nothing };
        if reached < Stage::Values {
            program.run(&mut self.values);
            if self.checks_guards && !program.holds(&self.values) {
                self.holds = false;
                return false;
            }
        }
        if reached < Stage::Adjoints && stage >= Stage::Adjoints {
            self.adjoints.resize(self.values.len(), 0.0);
            self.adjoints[self.inputs..program.slots].fill(0.0);
            for (&slot, weight) in program.outputs.iter().zip(&self.weights) {
                self.adjoints[slot as usize] += weight;
            }
            program.pull(program.edges.iter(), &self.values, &mut self.adjoints);
        }
        if reached < Stage::Curvatures && stage == Stage::Curvatures && program.curvatures > 0 {
            self.curvatures.resize(self.curvatures.len().max(program.curvatures), 0.0);
            program.curve(&self.values, &mut self.curvatures);
        }
        self.loaded = (part, if reached > stage { reached } else { stage });
        true
    }
}
