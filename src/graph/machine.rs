//! Runs a [`Program`] over a block of rows, one vector loop per instruction.

use fearless_simd::prelude::*;

use super::compile::{Program, Uniforms};
use crate::real::{Comparison, Primitive};
use crate::simd::{InstructionSet, Kernel};

/// The most rows that a register holds.
pub(crate) const BLOCK: usize = 256;
/// Lanes are processed in groups of this many, the widest vector in use.
pub(crate) const LANE_GROUP: usize = 8;

/// The spare group keeps the same lane of different registers out of the same cache set.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Register([f64; BLOCK + LANE_GROUP]);

/// Aligned columns of [`BLOCK`] numbers.
#[derive(Default)]
pub(crate) struct Registers(Vec<Register>);

impl Registers {
    pub(crate) fn reserve(&mut self, count: usize) {
        if self.0.len() < count {
            self.0.resize(count, Register([0.0; BLOCK + LANE_GROUP]));
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize, lanes: usize) -> &[f64] {
        &self.0[index].0[..lanes]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: usize, lanes: usize) -> &mut [f64] {
        &mut self.0[index].0[..lanes]
    }

    /// One register to write, and a way to read any other.
    #[inline]
    pub(crate) fn split<'r>(
        &'r mut self,
        index: usize,
        lanes: usize,
    ) -> (&'r mut [f64], impl Fn(usize) -> &'r [f64]) {
        let (before, rest) = self.0.split_at_mut(index);
        let (written, after) = rest.split_at_mut(1);
        let (before, after) = (&*before, &*after);
        let read = move |other: usize| {
            &if other < index { &before[other] } else { &after[other.wrapping_sub(index + 1)] }.0[..lanes]
        };
        (&mut written[0].0[..lanes], read)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Register(usize),
    Splat(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Opcode {
    Copy,
    Neg,
    Abs,
    Recip,
    Add,
    Sub,
    Mul,
    Div,
    /// −ab
    NegMul,
    /// ab + c
    MulAdd,
    /// ab − c
    MulSub,
    /// c − ab
    SubMul,
    Test(Comparison),
    Select,
    /// b where a < 0, and else c
    Below,
    Lookup(usize),
    Kernel(Primitive),
}

impl Opcode {
    pub(super) fn of_arithmetic(primitive: Primitive) -> Option<Self> {
        Some(match primitive {
            Primitive::Neg => Self::Neg,
            Primitive::Abs => Self::Abs,
            Primitive::Recip => Self::Recip,
            Primitive::Add => Self::Add,
            Primitive::Sub => Self::Sub,
            Primitive::Mul => Self::Mul,
            Primitive::Div => Self::Div,
            Primitive::Select => Self::Below,
            _ => return None,
        })
    }

    pub(super) fn arity(self) -> usize {
        match self {
            Self::Copy | Self::Neg | Self::Abs | Self::Recip | Self::Lookup(_) => 1,
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::NegMul | Self::Test(_) => 2,
            Self::MulAdd | Self::MulSub | Self::SubMul | Self::Select | Self::Below => 3,
            Self::Kernel(primitive) => primitive.arity(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) opcode: Opcode,
    /// Entries past the arity repeat the first.
    pub(super) operands: [Operand; 3],
    pub(super) result: usize,
}

impl Program {
    /// Computes the outputs for the first `lanes` lanes, a multiple of [`LANE_GROUP`].
    pub(crate) fn run(
        &self,
        set: InstructionSet,
        uniforms: &Uniforms,
        registers: &mut Registers,
        lanes: usize,
    ) {
        assert!(lanes.is_multiple_of(LANE_GROUP) && lanes <= BLOCK);
        set.dispatch(Run { program: self, set, uniforms, registers, lanes });
    }
}

struct Run<'a> {
    program: &'a Program,
    set: InstructionSet,
    uniforms: &'a Uniforms,
    registers: &'a mut Registers,
    lanes: usize,
}

/// An operand's numbers, read at `lane & mask`: a mask of 0 makes a constant cost one cache line.
#[derive(Clone, Copy)]
struct Source<'a> {
    values: &'a [f64],
    mask: usize,
}

impl Source<'_> {
    /// # Safety
    /// `(lane & mask) + S::f64s::LEN` is at most the length of `values`.
    #[inline(always)]
    #[allow(unsafe_code)]
    unsafe fn load<S: Simd>(self, simd: S, lane: usize) -> S::f64s {
        let start = lane & self.mask;
        // SAFETY: the caller's promise.
        S::f64s::from_slice(simd, unsafe { self.values.get_unchecked(start..start + S::f64s::LEN) })
    }
}

impl Kernel for Run<'_> {
    type Output = ();

    #[inline(always)]
    #[allow(unsafe_code)]
    fn run<S: Simd>(self, simd: S) {
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        for instruction in &self.program.instructions {
            let (result, read) = self.registers.split(instruction.result, self.lanes);
            let source = |position: usize| match instruction.operands[position] {
                Operand::Register(index) => Source { values: read(index), mask: usize::MAX },
                Operand::Splat(index) => Source { values: &self.uniforms.splats[index], mask: 0 },
            };
            let sources = [source(0), source(1), source(2)];
            macro_rules! each {
                (|$($name:ident),+| $value:expr) => {
                    for (group, result) in result.chunks_exact_mut(S::f64s::LEN).enumerate() {
                        let [$($name,)+ ..] = sources;
                        // SAFETY: a register's slice is as long as `result`, which holds this chunk, and
                        // a splat, read at 0, is as long as the widest vector.
                        $(let $name = unsafe { $name.load(simd, group * S::f64s::LEN) };)+
                        $value.store_slice(result);
                    }
                };
            }
            match instruction.opcode {
                Opcode::Copy => each!(|a| a),
                Opcode::Neg => each!(|a| -a),
                Opcode::Abs => each!(|a| a.abs()),
                Opcode::Recip => each!(|a| one / a),
                Opcode::Add => each!(|a, b| a + b),
                Opcode::Sub => each!(|a, b| a - b),
                Opcode::Mul => each!(|a, b| a * b),
                Opcode::Div => each!(|a, b| a / b),
                Opcode::NegMul => each!(|a, b| -(a * b)),
                Opcode::MulAdd => each!(|a, b, c| a.mul_add(b, c)),
                Opcode::MulSub => each!(|a, b, c| a.mul_sub(b, c)),
                Opcode::SubMul => each!(|a, b, c| (-a).mul_add(b, c)),
                Opcode::Test(Comparison::Less) => each!(|a, b| a.simd_lt(b).select(one, zero)),
                Opcode::Test(Comparison::LessOrEqual) => each!(|a, b| a.simd_le(b).select(one, zero)),
                Opcode::Test(Comparison::Equal) => each!(|a, b| a.simd_eq(b).select(one, zero)),
                Opcode::Select => each!(|test, holds, fails| test.simd_eq(zero).select(fails, holds)),
                Opcode::Below => each!(|sign, below, above| sign.simd_lt(zero).select(below, above)),
                Opcode::Lookup(table) => look_up(&self.uniforms.tables[table], sources[0].values, result),
                Opcode::Kernel(primitive) => {
                    let arguments = [sources[0].values, sources[1].values, sources[2].values];
                    primitive.apply_lanes(self.set, &arguments[..primitive.arity()], result);
                }
            }
        }
    }
}

#[inline(always)]
fn look_up(table: &[f64], keys: &[f64], result: &mut [f64]) {
    // Adding 2⁵² leaves a small whole number in the low bits, without a checked conversion.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let Some(last) = table.len().checked_sub(1) else { return };
    for (result, key) in result.iter_mut().zip(keys) {
        *result = table[((key + SHIFT).to_bits() as u16 as usize).min(last)];
    }
}
