//! Values and derivatives of a recorded function at new points. Matrices are stored column by column.

use super::Recording;
use super::program::Program;
use super::reach::{Reach, erase};
use super::schedule::schedule;
use super::sparsity::Sparsity;
use super::split::split;
use super::sweep::{Carried, Derivative};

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
        let machine = &mut self.machine;
        let pattern = machine.hessian_pattern.take().unwrap_or_else(|| machine.find_hessian_pattern());
        let (pattern, _) = machine.hessian_pattern.insert(pattern);
        let mut linear = Vec::new();
        for input in 0..machine.inputs {
            if pattern.rows(input).all(|other| other != input && linear.binary_search(&other).is_err()) {
                linear.push(input);
            }
        }
        linear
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

    fn halves<'a, T: Carried>(&self, buffer: &'a mut Vec<T>) -> (&'a mut [T], &'a mut [T]) {
        buffer.resize(2 * self.values.len(), T::default());
        buffer.split_at_mut(self.values.len())
    }

    /// Forward over reverse: adds a part's Hessian times the inputs' `tangents` to the inputs' `products`.
    fn add_product<T: Carried>(&self, part: usize, tangents: &mut [T], products: &mut [T]) {
        let program = &self.parts[part];
        tangents[self.inputs..program.slots].fill(T::default());
        products[self.inputs..program.slots].fill(T::default());
        program.push(program.edges.iter(), &self.values, tangents);
        program.bend(&self.adjoints, &self.curvatures, tangents, products);
        program.pull(program.edges.iter(), &self.values, products);
    }

    fn hessian_product<T: Derivative>(&mut self, buffer: &mut Vec<T>, vector: &[f64], product: &mut [f64]) {
        let (tangents, products) = self.halves(buffer);
        tangents.iter_mut().zip(vector).for_each(|(tangent, &entry)| *tangent = T::seed(entry));
        products[..self.inputs].fill(T::default());
        self.each_part(Stage::Curvatures, |machine, part| machine.add_product(part, tangents, products));
        product.iter_mut().zip(products).for_each(|(entry, sum)| *entry = sum.value());
    }

    fn hessian<T: Derivative>(&mut self, buffer: &mut Vec<T>, hessian: &mut [f64]) {
        let n = self.inputs;
        let (pattern, reaches) = self.hessian_pattern.take().unwrap_or_else(|| self.find_hessian_pattern());
        let (tangents, products) = self.halves(buffer);
        hessian.fill(0.0);
        self.each_part(Stage::Curvatures, |machine, part| {
            let program = &machine.parts[part];
            tangents[..program.slots].fill(T::default());
            products[..program.slots].fill(T::default());
            for group in pattern.groups() {
                let [forward, backward] =
                    reaches[part].each_ref().map(|reach| reach.edges(program, group.clone()));
                seed(&mut tangents[..n], group.clone());
                products[..n].fill(T::default());
                program.push(forward.clone(), &machine.values, tangents);
                program.bend(&machine.adjoints, &machine.curvatures, tangents, products);
                program.pull(backward.clone(), &machine.values, products);
                erase(forward, tangents);
                erase(backward, products);
                for column in group {
                    // Mirroring one triangle makes the matrix symmetric to the last bit.
                    for row in pattern.rows(column).filter(|&row| row >= column) {
                        hessian[column * n + row] += products[row].value();
                        hessian[row * n + column] = hessian[column * n + row];
                    }
                }
            }
        });
        self.hessian_pattern = Some((pattern, reaches));
    }

    fn find_hessian_pattern(&mut self) -> (Sparsity, Vec<[Reach; 2]>) {
        // Marks ignore the factors, which therefore need only exist.
        self.adjoints.resize(self.values.len(), 0.0);
        self.curvatures.resize(self.parts.iter().map(|part| part.curvatures).fold(0, usize::max), 0.0);
        let (n, mut buffer) = (self.inputs, Vec::new());
        let (tangents, products) = self.halves(&mut buffer);
        let mut reaches = vec![<[Reach; 2]>::default(); self.parts.len()];
        let sparsity = Sparsity::new(n, n, &mut |seeds, reached| {
            tangents[..n].copy_from_slice(seeds);
            products[..n].fill(0);
            for (part, [forward, backward]) in reaches.iter_mut().enumerate() {
                self.add_product(part, tangents, products);
                forward.note_forward(&self.parts[part], tangents);
                backward.note_backward(&self.parts[part], products);
            }
            reached.copy_from_slice(&products[..n]);
        });
        (sparsity, reaches)
    }

    fn jacobian<T: Derivative>(&mut self, buffer: &mut Vec<T>, jacobian: &mut [f64]) {
        let (m, n) = (self.weights.len(), self.inputs);
        let (carried, _) = self.halves(buffer);
        jacobian.fill(0.0);
        // Finding the pattern takes a sweep for every 64 columns.
        if m <= n.div_ceil(64) {
            return self.jacobian_by_rows(carried, jacobian);
        }
        let (pattern, reaches) = self.jacobian_pattern.take().unwrap_or_else(|| self.find_jacobian_pattern());
        if m < pattern.groups().count() {
            self.jacobian_by_rows(carried, jacobian);
        } else {
            self.each_part(Stage::Values, |machine, part| {
                let program = &machine.parts[part];
                carried[..program.slots].fill(T::default());
                for group in pattern.groups() {
                    let edges = reaches[part].edges(program, group.clone());
                    seed(&mut carried[..n], group.clone());
                    program.push(edges.clone(), &machine.values, carried);
                    for column in group {
                        let (entries, outputs) = (&mut jacobian[column * m..][..m], &program.outputs[..m]);
                        pattern
                            .rows(column)
                            .for_each(|row| entries[row] += carried[outputs[row] as usize].value());
                    }
                    erase(edges, carried);
                }
            });
        }
        self.jacobian_pattern = Some((pattern, reaches));
    }

    fn jacobian_by_rows<T: Derivative>(&mut self, adjoints: &mut [T], jacobian: &mut [f64]) {
        let m = self.weights.len();
        self.each_part(Stage::Values, |machine, part| {
            let program = &machine.parts[part];
            for (row, &slot) in program.outputs.iter().enumerate() {
                seed(&mut adjoints[..program.slots], [slot as usize]);
                program.pull(program.edges.iter(), &machine.values, adjoints);
                let entries = jacobian.iter_mut().skip(row).step_by(m);
                entries.zip(&*adjoints).for_each(|(entry, adjoint)| *entry += adjoint.value());
            }
        });
    }

    fn find_jacobian_pattern(&self) -> (Sparsity, Vec<Reach>) {
        let (mut tangents, mut reaches) =
            (vec![0; self.values.len()], vec![Reach::default(); self.parts.len()]);
        let sparsity = Sparsity::new(self.weights.len(), self.inputs, &mut |seeds, reached| {
            tangents[..self.inputs].copy_from_slice(seeds);
            for (program, reach) in self.parts.iter().zip(&mut reaches) {
                tangents[self.inputs..program.slots].fill(0);
                program.push(program.edges.iter(), &self.values, &mut tangents);
                reach.note_forward(program, &tangents);
                reached
                    .iter_mut()
                    .zip(&program.outputs)
                    .for_each(|(row, &slot)| *row |= tangents[slot as usize]);
            }
        });
        (sparsity, reaches)
    }
}

/// Ones at `places`, and zeros elsewhere.
#[inline]
fn seed<T: Derivative>(slots: &mut [T], places: impl IntoIterator<Item = usize>) {
    slots.fill(T::default());
    places.into_iter().for_each(|place| slots[place] = T::seed(1.0));
}
