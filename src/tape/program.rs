//! A recording as operations on blocks of neighbouring slots, and the pass that computes their values.

use num_dual::Dual64;

use super::Guard;
use super::sums::Term;
use super::sweep::{Bend, Edge, Weight};
use crate::real::{Number, Primitive};
use crate::simd::{InstructionSet, over_lanes};

/// The slots `start..start + len`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub start: u32,
    pub len: u32,
}

impl Block {
    /// As many items as this block has, from `start` on.
    #[inline(always)]
    pub fn read<T>(self, items: &[T], start: u32) -> &[T] {
        &items[start as usize..start as usize + self.len as usize]
    }

    /// Like [`Block::read`], for writing.
    #[inline(always)]
    pub fn write<T>(self, items: &mut [T], start: u32) -> &mut [T] {
        &mut items[start as usize..start as usize + self.len as usize]
    }

    /// The slots before this block, which hold all its operands, and the block itself.
    #[inline(always)]
    pub fn split<T>(self, slots: &mut [T]) -> (&mut [T], &mut [T]) {
        let (earlier, later) = slots.split_at_mut(self.start as usize);
        (earlier, &mut later[..self.len as usize])
    }
}

/// What fills a block. An operand is the first slot of a block of the same length.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    /// Copies from this place in [`Program::constants`].
    Constants(u32),
    Route(Route),
    /// `scale · x + offset`, which is exact for one operation with a constant.
    Affine {
        x: u32,
        scale: f64,
        offset: f64,
    },
    Add(u32, u32),
    Sub(u32, u32),
    Mul(u32, u32),
    Table(Call),
}

/// A linear map from scattered slots, which is its own derivative.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// Repeats one slot.
    Broadcast(u32),
    /// Reads the slots listed from this place in [`Program::indices`].
    Gather(u32),
    /// Adds up [`Program::terms`], between the limits listed from this place in [`Program::indices`].
    Sum(u32),
}

/// Any primitive, with the blocks that receive its slopes in the operands that vary.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub primitive: Primitive,
    pub operands: [u32; 3],
    pub slopes: [Option<std::num::NonZeroU32>; 3],
}

/// The first slots hold the inputs and then the number 1, which lets a sum have constant terms.
#[derive(Default)]
pub(super) struct Program {
    pub slots: usize,
    pub steps: Vec<(Block, Operation)>,
    /// The first derivatives, in the order of the steps.
    pub edges: Vec<(Block, Edge)>,
    /// The second derivatives.
    pub bends: Vec<(Block, Bend)>,
    /// The room that the second derivatives of [`Operation::Table`] take.
    pub curvatures: usize,
    pub constants: Vec<f64>,
    pub indices: Vec<u32>,
    pub terms: Vec<Term>,
    /// Guards and outputs, by slot.
    pub guards: Vec<Guard>,
    pub outputs: Vec<u32>,
    /// The terms of the last sum that is an output.
    pub output_terms: std::ops::Range<usize>,
}

impl Program {
    /// Fills every slot after the inputs, slopes included.
    pub fn run(&self, values: &mut [f64]) {
        for &(block, ref operation) in &self.steps {
            let (known, results) = block.split(values);
            match *operation {
                Operation::Constants(start) => results.copy_from_slice(block.read(&self.constants, start)),
                Operation::Route(route) => self.route(route, block, known, results),
                Operation::Affine { x, scale, offset } => {
                    combine(results, block.read(known, x), block.read(known, x), |x, _| scale * x + offset);
                }
                Operation::Add(x, y) => {
                    combine(results, block.read(known, x), block.read(known, y), |x, y| x + y)
                }
                Operation::Sub(x, y) => {
                    combine(results, block.read(known, x), block.read(known, y), |x, y| x - y)
                }
                Operation::Mul(x, y) => {
                    combine(results, block.read(known, x), block.read(known, y), |x, y| x * y)
                }
                Operation::Table(ref call) => call.run(block, values),
            }
        }
    }

    /// Whether every guard has its recorded outcome.
    pub fn holds(&self, values: &[f64]) -> bool {
        self.guards.iter().all(|guard| {
            guard.comparison.holds(values[guard.left as usize], values[guard.right as usize]) == guard.outcome
        })
    }

    /// Σ |termᵢ| of the output, which sets the scale of its rounding error.
    pub fn magnitude(&self, values: &[f64]) -> f64 {
        let size = |term: &Term| (term.weight * values[term.source as usize]).abs();
        super::sweep::total(&self.terms[self.output_terms.clone()], size)
    }

    /// Computes the second derivatives of the steps that go through the table.
    pub fn curve(&self, values: &[f64], curvatures: &mut [f64]) {
        for &(block, ref bend) in &self.bends {
            let Weight::Table { step, pair: [first, second], start } = bend.weight else { continue };
            let Operation::Table(call) = &self.steps[step as usize].1 else { continue };
            if first < second {
                continue; // It shares the block of its mirror image.
            }
            let slopes = block.read(values, call.slopes[usize::from(second)].map_or(0, u32::from));
            let curvatures = block.write(curvatures, start);
            call.primitive.specialise(
                usize::from(first),
                #[inline(always)]
                |primitive, first| {
                    let lanes = call.lanes(block, values).zip(slopes);
                    for (curvature, ((arguments, result), &slope)) in curvatures.iter_mut().zip(lanes) {
                        let seeded = [0, 1, 2].map(|which| {
                            Number(Dual64::new(arguments[usize::from(which)], f64::from(which == second)))
                        });
                        *curvature = primitive
                            .slope_in_line(
                                first,
                                &seeded[..primitive.arity()],
                                Number(Dual64::new(result, slope)),
                            )
                            .0
                            .eps;
                    }
                },
            );
        }
    }
}

impl Call {
    /// The arguments and the result in each lane of the call's `block`.
    #[inline(always)]
    fn lanes(&self, block: Block, values: &[f64]) -> impl Iterator<Item = ([f64; 3], f64)> {
        let [x, y, z] = self.operands.map(|start| block.read(values, start));
        x.iter()
            .zip(y)
            .zip(z)
            .zip(block.read(values, block.start))
            .map(|(((&x, &y), &z), &result)| ([x, y, z], result))
    }

    fn run(&self, block: Block, values: &mut [f64]) {
        let (primitive, arity) = (self.primitive, self.primitive.arity());
        let (known, results) = block.split(values);
        // The vector kernels take whole groups of 8.
        let whole = Block { len: block.len / 8 * 8, ..block };
        if whole.len > 0 {
            let arguments = self.operands.map(|start| whole.read(known, start));
            primitive.apply_lanes(InstructionSet::detect(), &arguments[..arity], whole.write(results, 0));
        }
        for (lane, result) in results.iter_mut().enumerate().skip(whole.len as usize) {
            *result = primitive.value(&self.operands.map(|start| known[start as usize + lane])[..arity]);
        }
        for (which, start) in self.slopes.iter().enumerate() {
            let Some(start) = *start else { continue };
            let (known, slopes) = Block { start: start.get(), ..block }.split(values);
            primitive.specialise(
                which,
                #[inline(always)]
                |primitive, which| {
                    for (slope, (arguments, result)) in slopes.iter_mut().zip(self.lanes(block, known)) {
                        *slope = primitive.slope_in_line(which, &arguments[..primitive.arity()], result);
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn combine(results: &mut [f64], x: &[f64], y: &[f64], operation: impl Fn(f64, f64) -> f64) {
    over_lanes!(
        x.len(),
        for ((result, &x), &y) in results.iter_mut().zip(x).zip(y) {
            *result = operation(x, y);
        }
    );
}
