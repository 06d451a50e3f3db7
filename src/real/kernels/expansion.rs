//! Runs a primitive as the kernels of its expansion, which gives the same bits as a program that spells it
//! out.

use std::cell::RefCell;

use crate::real::{Algebra, Comparison, Number, Primitive};
use crate::simd::InstructionSet;

/// Lanes per round, few enough that all the steps of an expansion stay in the first cache.
const LANES: usize = 128;

/// The steps of the expansion that is running. Expansions do not nest, so there is one to a thread.
struct Steps {
    set: InstructionSet,
    length: usize,
    used: usize,
    columns: Vec<[f64; LANES]>,
}

thread_local! {
    static STEPS: RefCell<Steps> =
        const { RefCell::new(Steps { set: InstructionSet::Portable, length: 0, used: 0, columns: Vec::new() }) };
}

pub(super) fn run(primitive: Primitive, set: InstructionSet, [x, y, _]: [&[f64]; 3], result: &mut [f64]) {
    for ((result, x), y) in result.chunks_mut(LANES).zip(x.chunks(LANES)).zip(y.chunks(LANES)) {
        STEPS.with_borrow_mut(|steps| (steps.set, steps.length, steps.used) = (set, result.len(), 0));
        let arguments = [x, y].map(|values| Number(Step::new(|_, _, column| column.copy_from_slice(values))));
        let Number(Step(last)) = primitive.expand(&arguments).expect("the primitive has an expansion");
        STEPS.with_borrow(|steps| result.copy_from_slice(&steps.columns[last][..steps.length]));
    }
}

/// A column of [`Steps`].
#[derive(Clone, Copy, Debug)]
struct Step(usize);

impl Step {
    /// The next column, which `fill` writes from the earlier ones.
    fn new(fill: impl FnOnce(InstructionSet, &[[f64; LANES]], &mut [f64])) -> Self {
        STEPS.with_borrow_mut(|steps| {
            let index = steps.used;
            steps.used += 1;
            if index == steps.columns.len() {
                steps.columns.push([0.0; LANES]);
            }
            let (earlier, rest) = steps.columns.split_at_mut(index);
            fill(steps.set, earlier, &mut rest[0][..steps.length]);
            Self(index)
        })
    }
}

impl Algebra for Step {
    const ORDER: usize = 0;

    fn constant(value: f64) -> Self {
        Self::new(|_, _, column| column.fill(value))
    }

    fn escape(self) -> f64 {
        unreachable!("an expansion does not look at values")
    }

    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        Self::new(|set, earlier, column| {
            let inputs = super::spread(arguments).map(|Self(index)| &earlier[index][..column.len()]);
            primitive.apply_lanes(set, &inputs[..arguments.len()], column);
        })
    }

    fn test(_: Comparison, _: Self, _: Self) -> bool {
        unreachable!("an expansion does not branch")
    }
}
