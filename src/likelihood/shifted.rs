//! The rows of a block of groups, evaluated again and again with each group's predictor shifted.

use super::assemble::Assembly;

use super::evaluator::Outcome;
use super::kernels::multiply;
use super::pass::{Halt, Pass, Workspace};
use super::predictor::Packed;
use super::reduce::Sums;
use super::units::Block;
use crate::Result;
use crate::graph::{BLOCK, Depth, LANE_GROUP, Registers, pair_index};

/// Up to a register of the block's rows, read once.
#[derive(Default)]
pub(super) struct Stretch {
    len: usize,
    /// The group of each lane, within the block.
    groups: Vec<usize>,
    /// The inputs, then two packed triangles of curvatures.
    stored: Registers,
    packed: Vec<Packed>,
}

/// Why an evaluation did not finish.
pub(super) enum Trouble {
    Halt(Halt),
    NotFinite { group: usize },
}

/// A derivative of the row function: how often it is taken in the shifted predictor, and in which others.
#[derive(Clone, Copy)]
pub(super) struct Output {
    times: usize,
    offset: usize,
}

/// The outputs of one [`Stretch`], already weighted.
pub(super) struct Outputs<'a> {
    pass: &'a Pass<'a>,
    stretch: &'a mut Stretch,
    registers: &'a Registers,
    first: usize,
    inputs: usize,
    shifted: usize,
}

impl Outputs<'_> {
    fn variables(&self) -> usize {
        self.pass.predictors.len()
    }

    fn get(&self, output: Output) -> &[f64] {
        let register = self.first + output.times * Depth::To(2).outputs(self.variables()) + output.offset;
        self.registers.get(register, self.stretch.len)
    }

    /// The derivative `times` in the shift, and then in `variable`, from the lowest order that has it.
    fn mixed(&self, times: usize, variable: usize) -> Output {
        match times {
            0 => Output { times, offset: 1 + variable },
            _ => {
                Output { times: times - 1, offset: 1 + self.variables() + pair_index(self.shifted, variable) }
            }
        }
    }

    pub(super) fn add_magnitudes(&self, total: &mut f64) {
        *total += self.registers.get(self.first - 1, self.stretch.len).iter().sum::<f64>();
    }

    /// Adds each group's sum of the derivative `times` in the shift.
    pub(super) fn add_sums(&self, times: usize, mut add: impl FnMut(usize, f64)) {
        let output =
            times.checked_sub(1).map_or(Output { times, offset: 0 }, |times| self.mixed(times, self.shifted));
        self.stretch.groups.iter().zip(self.get(output)).for_each(|(&group, &value)| add(group, value));
    }

    /// Adds the gradient of that sum in the coordinates to the group's row of `gradients`.
    pub(super) fn add_gradients(&self, times: usize, gradients: &mut [f64]) {
        let dimension = self.pass.point.len();
        for (variable, (predictor, packed)) in
            self.pass.predictors.iter().zip(&self.stretch.packed).enumerate()
        {
            let (outer, groups) = (self.get(self.mixed(times, variable)), &self.stretch.groups);
            if let Some(coordinate) = predictor.intercept() {
                groups
                    .iter()
                    .zip(outer)
                    .for_each(|(group, outer)| gradients[group * dimension + coordinate] += outer);
            }
            let dense = predictor.dense();
            for (lane, (group, outer)) in groups.iter().zip(outer).enumerate() {
                let row = &mut gradients[group * dimension..][dense.clone()];
                row.iter_mut()
                    .enumerate()
                    .for_each(|(index, sum)| *sum += outer * packed.dense.get(index, BLOCK)[lane]);
            }
            for (lane, coordinate, slope) in
                packed.sparse.iter().flat_map(|sparse| sparse.entries(groups.len()))
            {
                gradients[groups[lane] * dimension + coordinate] += outer[lane] * slope;
            }
        }
    }

    /// Adds each row's Hessian of the derivative `times` in the shift, times its group's factor, to a triangle.
    pub(super) fn add_curvatures(&mut self, times: usize, triangle: usize, factor: impl Fn(usize) -> f64) {
        let (variables, len) = (self.variables(), self.stretch.len);
        let (pairs, first) = (pair_index(variables, 0), self.first + times * Depth::To(2).outputs(variables));
        for pair in 0..pairs {
            let sums = self.stretch.stored.get_mut(self.inputs + triangle * pairs + pair, len);
            let values = self.registers.get(first + 1 + variables + pair, len);
            sums.iter_mut()
                .zip(values)
                .zip(&self.stretch.groups)
                .for_each(|((sum, value), &group)| *sum += factor(group) * value);
        }
    }
}

pub(super) struct Shifted<'a> {
    pass: &'a Pass<'a>,
    block: &'a Block,
    work: &'a mut Workspace,
    shifted: usize,
}

impl<'a> Shifted<'a> {
    pub(super) fn new(pass: &'a Pass<'a>, block: &'a Block, work: &'a mut Workspace, shifted: usize) -> Self {
        let slots = &pass.at_depth(Depth::To(0)).evaluator.slots;
        let count = block.all().len().div_ceil(BLOCK);
        work.stretches.resize_with(count.max(work.stretches.len()), Stretch::default);
        for ((first, span), stretch) in
            (0..).step_by(BLOCK).zip(block.all().pieces()).zip(&mut work.stretches)
        {
            stretch.len = span.len();
            stretch.groups.clear();
            stretch.groups.extend((0..block.len).cycle().skip(first % block.len).take(span.len()));
            let curvatures = slots.len()..slots.len() + 2 * pair_index(slots.variables, 0);
            stretch.stored.reserve(curvatures.end);
            curvatures.for_each(|register| stretch.stored.get_mut(register, BLOCK).fill(0.0));
            pass.load(slots, &|_| span, &mut stretch.stored, &mut stretch.packed);
        }
        Self { pass, block, work, shifted }
    }

    pub(super) fn along(&self) -> Depth {
        Depth::Along(self.shifted)
    }

    /// Runs the row function with `shifts[group]` added to the predictor, and shows `visit` the outputs.
    pub(super) fn evaluate(
        &mut self,
        depth: Depth,
        shifts: &[f64],
        visit: &mut dyn FnMut(&mut Outputs<'_>),
    ) -> Result<Option<Trouble>> {
        let (pass, ready) = (self.pass, self.pass.at_depth(depth));
        let (inputs, Workspace { registers, routing, stretches, .. }) =
            (ready.evaluator.slots.len(), &mut *self.work);
        registers.reserve(ready.registers());
        for (span, stretch) in self.block.all().pieces().zip(stretches) {
            let (len, lanes) = (span.len(), span.len().next_multiple_of(LANE_GROUP));
            (0..inputs).for_each(|slot| {
                registers.get_mut(slot, lanes).copy_from_slice(stretch.stored.get(slot, lanes))
            });
            let predictor = registers.get_mut(self.shifted, lanes);
            predictor.iter_mut().zip(&stretch.groups).for_each(|(value, &group)| *value += shifts[group]);
            match ready.run(pass.set, &pass.engine.callee, registers, len, routing)? {
                Outcome::Done => {}
                Outcome::Learn(lessons) => return Ok(Some(Trouble::Halt(Halt::Learn { size: 1, lessons }))),
                Outcome::NotFinite { lane } => {
                    return Ok(Some(Trouble::NotFinite { group: stretch.groups[lane] }));
                }
            }
            if let Some(column) = pass.weights {
                let mut weights = [0.0; BLOCK];
                span.gather(column, &mut weights[..lanes], |weight| weight);
                ready
                    .output_registers()
                    .for_each(|register| multiply(pass.set, registers.get_mut(register, lanes), &weights));
            }
            visit(&mut Outputs {
                pass,
                stretch,
                registers,
                first: ready.value_register(),
                inputs,
                shifted: self.shifted,
            });
        }
        Ok(None)
    }

    /// Adds XᵀWX, where W is the first triangle plus the second times its group's factor.
    pub(super) fn assemble(&mut self, factor: impl Fn(usize) -> f64, sums: &mut Sums) {
        let Pass { set, predictors, .. } = self.pass;
        let (first, pairs) =
            (self.pass.at_depth(Depth::To(0)).evaluator.slots.len(), pair_index(predictors.len(), 0));
        self.work.scratch.upcoming.clear();
        for (_, stretch) in self.block.all().pieces().zip(&mut self.work.stretches) {
            for register in first..first + pairs {
                let (sums, read) = stretch.stored.split(register, stretch.len);
                sums.iter_mut()
                    .zip(read(register + pairs))
                    .zip(&stretch.groups)
                    .for_each(|((sum, value), &group)| *sum += factor(group) * value);
            }
            let (len, lanes) = (stretch.len, stretch.len.next_multiple_of(LANE_GROUP));
            let (slots, packed, registers) =
                (&|predictor| predictor..predictor + 1, &stretch.packed, &stretch.stored);
            Assembly {
                set: *set,
                predictors,
                slots,
                packed,
                registers,
                slopes: None,
                curvatures: Some(first),
                totals: &[],
                len,
                lanes,
            }
            .add_to(sums, &mut self.work.scratch);
        }
    }
}
