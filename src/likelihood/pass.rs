//! One pass over blocks at one point: read the columns, form the predictors, run the function, assemble.

use super::assemble::{Assembly, Scratch};
use super::engine::{DataFeed, Engine};
use super::evaluator::{Lesson, Outcome, Ready};
use super::frame::Slots;
use super::kernels::{multiply, sum_of_products};
use super::plan::Routing;
use super::predictor::{Packed, Predictor};
use super::reduce::{Sums, Wanted};
use super::shard::Shard;
use super::shifted::Stretch;
use super::units::{Block, Span, Units};
use crate::Result;
use crate::graph::{BLOCK, Depth, LANE_GROUP, Registers, Stage, pair_index};
use crate::objective::Order;
use crate::simd::{InstructionSet, vectorised};

/// A thread's buffers.
#[derive(Default)]
pub(super) struct Workspace {
    pub(super) registers: Registers,
    /// By variable.
    pub(super) packed: Vec<Packed>,
    pub(super) routing: Routing,
    pub(super) scratch: Scratch,
    pub(super) stretches: Vec<Stretch>,
}

/// Why a chunk stopped early.
pub(super) enum Halt {
    Learn { size: usize, lessons: Vec<Lesson> },
    NotFinite { row: usize },
}

pub(super) struct Pass<'a> {
    pub(super) set: InstructionSet,
    pub(super) engine: &'a Engine<'a>,
    pub(super) shard: &'a Shard<'a>,
    pub(super) predictors: Vec<Predictor<'a>>,
    pub(super) weights: Option<&'a [f64]>,
    pub(super) point: &'a [f64],
    pub(super) wanted: Wanted,
    ready: Vec<Ready<'a>>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        engine: &'a Engine<'a>,
        shard: &'a Shard<'a>,
        units: &Units,
        point: &'a [f64],
        wanted: Wanted,
    ) -> Self {
        let predictors: Vec<Predictor<'a>> = (engine.layout.predictors[..engine.callee.frame.predictors]
            .iter())
        .map(|own| Predictor::new(&shard.columns[own.parameter], &own.basis, own.first))
        .collect();
        let wanted_of_each = engine
            .evaluators
            .iter()
            .flat_map(|evaluator| engine.depths(wanted.order()).map(move |depth| (evaluator, depth)));
        let ready = wanted_of_each.filter_map(|(evaluator, depth)| {
            let slots = &evaluator.slots;
            let uniform = |slot| predictors.get(slots.feed_of(slot)).map_or(f64::NAN, |own| own.base(point));
            evaluator.at(depth, (0..slots.len()).map(uniform).collect())
        });
        let weights = shard.weights.as_deref().filter(|_| !units.unweighted);
        Self {
            set: InstructionSet::detect(),
            ready: ready.collect(),
            engine,
            shard,
            predictors,
            weights,
            point,
            wanted,
        }
    }

    /// The evaluator of a block that runs in lanes.
    pub(super) fn ready(&self, block: &Block) -> Option<&Ready<'a>> {
        let index = self.ready.binary_search_by_key(&block.size, |ready| ready.evaluator.slots.rows).ok()?;
        // Lanes give a unit's total, which is not enough for the scores of its periods.
        let by_period = self.engine.callee.function.signature.returns_terms
            && matches!(self.wanted, Wanted::ScoreProducts { .. });
        (self.engine.runs_in_lanes(block) && !by_period).then(|| &self.ready[index])
    }

    /// The evaluator of single rows under a random intercept.
    pub(super) fn at_depth(&self, depth: Depth) -> &Ready<'a> {
        self.ready
            .iter()
            .find(|ready| ready.depth == depth)
            .expect("the engine compiles every depth that it lists")
    }

    /// The numbers of a feed that is not a predictor. `None` stands for a parameter that is in every row.
    pub(super) fn data(&self, feed: usize) -> Option<&'a [f64]> {
        match self.engine.data_feeds[feed - self.predictors.len()] {
            DataFeed::Argument(index) => Some(&self.shard.data[index]),
            DataFeed::Presence(parameter) => self.shard.columns[parameter].presence.as_deref(),
        }
    }

    pub(super) fn sum(
        &self,
        blocks: &[Block],
        work: &mut Workspace,
        sums: &mut Sums,
    ) -> Result<Option<Halt>> {
        for (index, block) in blocks.iter().enumerate() {
            let halt = match (&self.engine.layout.random, self.ready(block)) {
                (Some(random), _) => self.sum_mixed(random, block, work, sums)?,
                (_, Some(ready)) => {
                    let halt = self.evaluate(ready, block, work)?;
                    if halt.is_none() {
                        self.announce(blocks.get(index + 1), work);
                        self.accumulate(ready, block, work, sums);
                    }
                    halt
                }
                _ => self.sum_whole(block, work, sums)?,
            };
            if halt.is_some() {
                return Ok(halt);
            }
        }
        Ok(None)
    }

    /// Leaves each unit's value and its derivatives in its variables in the registers.
    pub(super) fn evaluate(
        &self,
        ready: &Ready<'_>,
        block: &Block,
        work: &mut Workspace,
    ) -> Result<Option<Halt>> {
        work.registers.reserve(ready.registers());
        self.load(
            &ready.evaluator.slots,
            &|position| block.rows(position),
            &mut work.registers,
            &mut work.packed,
        );
        let outcome =
            ready.run(self.set, &self.engine.callee, &mut work.registers, block.len, &mut work.routing)?;
        Ok(match outcome {
            Outcome::Done => None,
            Outcome::Learn(lessons) => Some(Halt::Learn { size: block.size, lessons }),
            Outcome::NotFinite { lane } => Some(Halt::NotFinite { row: block.rows(0).get(lane) }),
        })
    }

    /// Fills the input registers, and `packed` with the columns of each variable. `rows` gives the rows at each
    /// position of the units.
    pub(super) fn load<'r>(
        &self,
        slots: &Slots,
        rows: &dyn Fn(usize) -> Span<'r>,
        registers: &mut Registers,
        packed: &mut Vec<Packed>,
    ) {
        packed.resize_with(slots.variables.max(packed.len()), Packed::default);
        for feed in 0..self.engine.callee.frame.per_row.len() {
            for (slot, span) in slots.of(feed).zip((0..).map(rows)) {
                let lanes = span.len().next_multiple_of(LANE_GROUP);
                let values = registers.get_mut(slot, lanes);
                match self.predictors.get(feed) {
                    Some(_) if self.engine.inputs[feed].stage == Stage::Uniform => {
                        packed[slot].sparse.clear()
                    }
                    Some(predictor) => {
                        predictor.pack(self.set, span, lanes, &mut packed[slot]);
                        predictor.evaluate(self.set, self.point, span, &packed[slot], values);
                    }
                    None => match self.data(feed) {
                        Some(column) => vectorised(
                            self.set,
                            #[inline(always)]
                            || span.gather(column, values, |value| value),
                        ),
                        None => values.fill(1.0),
                    },
                }
            }
        }
    }

    fn announce(&self, next: Option<&Block>, work: &mut Workspace) {
        let upcoming = &mut work.scratch.upcoming;
        upcoming.clear();
        if let Some(Span::Run { start, .. }) = next.map(Block::all) {
            self.predictors.iter().for_each(|predictor| predictor.announce(start, upcoming));
        }
    }

    fn accumulate(&self, ready: &Ready<'_>, block: &Block, work: &mut Workspace, sums: &mut Sums) {
        let (slots, lanes, value) = (&ready.evaluator.slots, block.lanes(), ready.value_register());
        let (slopes, curvatures) = (value + 1, value + 1 + slots.variables);
        let pairs = curvatures..curvatures + pair_index(slots.variables, 0);
        let registers = &mut work.registers;
        let mut repeats = 0;
        if let Wanted::ScoreProducts { power } = self.wanted {
            registers.reserve(pairs.end);
            for (row, column) in
                (0..slots.variables).flat_map(|row| (0..=row).map(move |column| (row, column)))
            {
                let (product, read) = registers.split(curvatures + pair_index(row, column), lanes);
                sum_of_products(
                    self.set,
                    product,
                    std::iter::once((read(slopes + row), read(slopes + column))),
                );
            }
            repeats = power as usize;
        }
        if let Some(column) = self.weights {
            let mut weights = [0.0; BLOCK];
            block.rows(0).gather(column, &mut weights[..lanes], |weight| weight);
            for register in ready.output_registers().chain(std::iter::repeat_n(pairs, repeats).flatten()) {
                multiply(self.set, registers.get_mut(register, lanes), &weights);
            }
            ready.add_up(self.set, registers, lanes, &mut work.routing);
        }
        let [magnitude, total, totals @ ..] = &work.routing.totals[..] else { return };
        sums.magnitude += magnitude;
        sums.value += total;
        if self.wanted.order() > Order::Value {
            let assembly = Assembly {
                set: self.set,
                predictors: &self.predictors,
                slots: &|predictor| slots.of(predictor),
                packed: &work.packed,
                registers,
                slopes: Some(slopes),
                curvatures: self.wanted.has_matrix().then_some(curvatures),
                totals,
                len: block.len,
                lanes,
            };
            assembly.add_to(sums, &mut work.scratch);
        }
    }
}
