//! A function's derivatives without a block program: on dual numbers, or through a recording of one unit.

use super::frame::{Frame, Slots};
use super::function::{Compiled, DIRECTIONS, Direct, Function};
use super::inputs::{Inputs, Source};
use crate::Result;
use crate::graph::{Depth, packed_derivatives, pair_index};
use crate::objective::Order;
use crate::solve::Loss;
use crate::tape::{Recorded, Recording, record};

/// A function with the places of its arguments.
pub(super) struct Callee {
    pub(super) function: Function,
    pub(super) frame: Frame,
    pub(super) loss: Option<Loss>,
}

impl Callee {
    pub(super) fn total<D: Compiled>(&self, rows: usize, source: &dyn Source<D>) -> D {
        let total = self.function.total(&Inputs { frame: &self.frame, rows, source });
        self.loss.map_or(total, |loss| -loss.cost(total))
    }

    pub(super) fn terms<D: Compiled>(&self, rows: usize, source: &dyn Source<D>) -> Vec<D> {
        self.function.terms(&Inputs { frame: &self.frame, rows, source })
    }

    /// A recording in which the data are constants, so that their zeros and infinities are structural.
    pub(super) fn record_unit(&self, slots: &Slots, values: &[f64]) -> Result<Recording> {
        record(&values[..slots.variables], &mut |variables| {
            let source = |feed, row| {
                let slot = slots.at(feed, row);
                variables.get(slot).copied().unwrap_or(Recorded::from(values[slot]))
            };
            vec![self.total(slots.rows, &source)]
        })
    }

    /// The value and its derivatives on dual numbers. Those reach the second order only.
    pub(super) fn direct(&self, slots: &Slots, values: &[f64], depth: Depth) -> Result<Vec<f64>> {
        let order = match depth {
            Depth::To(0) => {
                return Ok(vec![self.total(slots.rows, &|feed, row| values[slots.at(feed, row)])]);
            }
            Depth::To(1) => Order::Gradient,
            Depth::To(_) => Order::Hessian,
            Depth::Along(_) => return Ok(stable(&self.record_unit(slots, values)?, depth)),
        };
        let mut outputs = vec![0.0; depth.outputs(slots.variables)];
        for chosen in direction_sets(slots.variables, order) {
            let source = |feed, row| {
                let slot = slots.at(feed, row);
                Direct::linear(values[slot], chosen.map(|variable| f64::from(variable == slot)))
            };
            store_directions(chosen, &self.total(slots.rows, &source), slots.variables, order, &mut outputs);
        }
        Ok(outputs)
    }
}

/// What [`Callee::direct`] gives, from the stable forms of a recording with one output.
pub(super) fn stable(recording: &Recording, depth: Depth) -> Vec<f64> {
    packed_derivatives(recording, depth).swap_remove(0)
}

/// A direction that stands for no variable.
const UNUSED: usize = usize::MAX;

/// Sets of variables to differentiate in at once, which between them hold every variable, and for the
/// Hessian every pair.
pub(super) fn direction_sets(variables: usize, order: Order) -> impl Iterator<Item = [usize; DIRECTIONS]> {
    const HALF: usize = DIRECTIONS / 2;
    let halves = variables.div_ceil(HALF).max(2);
    let pairs = (0..halves).flat_map(move |first| (first + 1..=halves).map(move |second| (first, second)));
    let needed = move |&(first, second): &(usize, usize)| match order {
        Order::Hessian => second < halves,
        _ => first % 2 == 0 && second == first + 1,
    };
    pairs.filter(needed).map(move |(first, second)| {
        std::array::from_fn(|direction| {
            let variable = if direction < HALF { first } else { second } * HALF + direction % HALF;
            if variable < variables { variable } else { UNUSED }
        })
    })
}

/// Copies what one evaluation in the `chosen` directions says into its places in `outputs`.
pub(super) fn store_directions(
    chosen: [usize; DIRECTIONS],
    result: &Direct,
    variables: usize,
    order: Order,
    outputs: &mut [f64],
) {
    outputs[0] = result.value();
    for (i, &row) in chosen.iter().enumerate().filter(|(_, row)| **row != UNUSED) {
        outputs[1 + row] = result.gradient(i);
        for (j, &column) in chosen[..=i].iter().enumerate().filter(|_| order == Order::Hessian) {
            outputs[1 + variables + pair_index(row, column)] = result.hessian(i, j);
        }
    }
}
