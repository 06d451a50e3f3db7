//! A function on a layout: what has been recorded of it, and passes over rows with that.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::direct::Callee;
use super::evaluator::{Evaluator, Lesson};
use super::frame::{Binding, Frame, Slots};
use super::function::{Direct, Function};
use super::layout::Layout;
use super::pass::{Halt, Pass, Workspace};
use super::quadrature::gauss_hermite;
use super::reduce::{Sums, Wanted, map_chunks};
use super::shard::{Corpus, Shard};
use super::signature::Content;
use super::survey::Extent;
use super::units::{Block, Units};
use crate::error::{ModelError, RowLocation};
use crate::graph::{Depth, Input, Sign, Stage};
use crate::objective::Order;
use crate::parameters::Constraint;
use crate::solve::Loss;
use crate::{Error, Result};

/// A feed that is not a predictor.
#[derive(Clone, Copy)]
pub(super) enum DataFeed {
    Argument(usize),
    /// Whether an `Option` parameter has a value.
    Presence(usize),
}

type Lifted = FxHashMap<(usize, usize), Arc<Vec<Direct>>>;

pub(crate) struct Engine<'l> {
    pub(crate) layout: &'l Layout,
    pub(super) callee: Callee,
    pub(super) data_feeds: Vec<DataFeed>,
    /// What is known of each feed.
    pub(super) inputs: Vec<Input>,
    /// The nodes of the quadrature over a random intercept, with the logarithms of their weights.
    pub(super) nodes: Vec<(f64, f64)>,
    /// One for each size of unit that runs in lanes, in order of size.
    pub(super) evaluators: Vec<Evaluator>,
    spare: Mutex<Vec<Workspace>>,
    /// Runs of a column as dual numbers, by address and length. An engine that meets a series meets one table only.
    pub(super) lifted: Mutex<Lifted>,
}

impl<'l> Engine<'l> {
    /// `extents` describes the data arguments over all `rows` rows. It may be empty.
    pub(crate) fn new(function: Function, layout: &'l Layout, extents: &[Extent], rows: usize) -> Self {
        let predictors = layout.predictors.len() - usize::from(layout.random.is_some());
        let is_shifted = |index| layout.random.as_ref().is_some_and(|random| random.predictor == index);
        let mut frame = Frame { per_row: vec![false; predictors], predictors, ..Frame::default() };
        let variable = |index| Input {
            active: layout.is_free(index) || is_shifted(index),
            stage: if layout.is_uniform(index) && !is_shifted(index) { Stage::Uniform } else { Stage::Lane },
            sign: Sign::of_minimum(
                layout.parameters[layout.predictors[index].parameter].constraint.bounds().0,
            ),
            finite: true,
        };
        let mut inputs: Vec<Input> = (0..predictors).map(variable).collect();
        let (mut data_feeds, mut data, mut parameter) = (Vec::new(), 0, 0);
        for argument in function.signature.arguments {
            let next = frame.per_row.len();
            let mut add = |feed, extent| {
                data_feeds.push(feed);
                inputs.push(datum(extent, rows));
                frame.per_row.push(argument.per_row);
            };
            let presence = argument.optional.then_some(next);
            let binding = if let Content::Parameter(_) = argument.content {
                if argument.optional {
                    add(DataFeed::Presence(parameter), Extent::UNKNOWN);
                }
                let (feeds, own) = (layout.predictors_of(parameter), &layout.parameters[parameter]);
                frame.per_row[feeds.clone()].fill(argument.per_row);
                parameter += 1;
                Binding { feed: feeds.start, length: own.entries.len(), constraint: own.constraint, presence }
            } else {
                add(DataFeed::Argument(data), extents.get(data).copied().unwrap_or(Extent::UNKNOWN));
                data += 1;
                Binding {
                    feed: next,
                    length: layout.levels(data - 1).len(),
                    constraint: Constraint::Free,
                    presence,
                }
            };
            frame.bindings.push(binding);
        }
        let callee = Callee { function, frame, loss: None };
        let nodes = layout.random.as_ref().map_or(Vec::new(), |random| gauss_hermite(random.nodes));
        Self {
            layout,
            callee,
            data_feeds,
            inputs,
            nodes,
            evaluators: Vec::new(),
            spare: Mutex::default(),
            lifted: Mutex::default(),
        }
    }

    /// The sum over `units` at `point`.
    pub(crate) fn sum(
        &mut self,
        shard: &Shard<'_>,
        units: &Units,
        point: &[f64],
        wanted: Wanted,
    ) -> Result<Sums> {
        let dimension = self.layout.dimension;
        let entries = if wanted.has_matrix() { dimension * dimension } else { dimension };
        loop {
            self.prepare(units, wanted.order());
            let pass = Pass::new(self, shard, units, point, wanted);
            let chunks = map_chunks(units.blocks.len(), units.rows(), entries, |blocks| {
                let mut sums = Sums::new(dimension, wanted);
                let halt = self.with_workspace(|work| pass.sum(&units.blocks[blocks], work, &mut sums));
                halt.map(|halt| (sums, halt))
            });
            let (mut parts, mut lessons) = (Vec::with_capacity(chunks.len()), Vec::new());
            for chunk in chunks {
                let (mut sums, halt) = chunk?;
                match halt {
                    Some(Halt::Learn { size, lessons: own }) => lessons.push((size, own)),
                    Some(Halt::NotFinite { row }) => sums.failed_row = Some(shard.locate(row)),
                    None => {}
                }
                parts.push(sums);
            }
            if lessons.is_empty() {
                let mut total = Sums::total(parts);
                crate::linalg::mirror(&mut total.hessian);
                total.smoothness =
                    self.evaluators.iter().map(|own| own.smoothness).fold(total.smoothness, Ord::max);
                return Ok(total);
            }
            self.learn(lessons)?;
        }
    }

    /// Makes the function's value a residual, whose `loss` is what is summed, negated.
    pub(crate) fn with_loss(mut self, loss: Option<Loss>) -> Self {
        self.callee.loss = loss;
        self
    }

    /// How many independent parts the likelihood of `corpus` has at most.
    pub(crate) fn parts(&self, corpus: &dyn Corpus) -> usize {
        let by_unit = self.layout.random.is_some() || self.is_in_one_piece_per_unit();
        if by_unit { corpus.at_hand().units.len() } else { corpus.rows() }
    }

    fn is_in_one_piece_per_unit(&self) -> bool {
        self.callee.function.signature.takes_rows() && !self.callee.function.signature.returns_terms
    }

    /// Whether the rows of each unit can come in any order, as those of a series cannot.
    pub(crate) fn ignores_order(&mut self, shard: &Shard<'_>, point: &[f64]) -> Result<bool> {
        if !self.is_in_one_piece_per_unit() {
            return Ok(false);
        }
        let wanted = Wanted::Derivatives(Order::Value);
        let (own, shuffled) = (
            self.sum(shard, &shard.units, point, wanted)?,
            self.sum(shard, &shard.units.shuffled(), point, wanted)?,
        );
        Ok(shuffled.failed_row.is_none() && own.agrees_with(&shuffled))
    }

    pub(super) fn not_finite(&self, location: RowLocation) -> Error {
        ModelError::NotFinite { function: self.callee.function.signature.name, location }.into()
    }

    pub(crate) fn require_finite(&self, sums: &Sums) -> Result<()> {
        sums.failed_row.clone().map_or(Ok(()), |location| Err(self.not_finite(location)))
    }

    pub(super) fn with_workspace<T>(&self, body: impl FnOnce(&mut Workspace) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let mut workspace = spare().pop().unwrap_or_default();
        let result = body(&mut workspace);
        spare().push(workspace);
        result
    }

    /// `reports` holds the lessons of each chunk, with the size of their units.
    pub(super) fn learn(&mut self, mut reports: Vec<(usize, Vec<Lesson>)>) -> Result<()> {
        reports.sort_by_key(|report| report.0);
        for same_size in reports.chunk_by_mut(|a, b| a.0 == b.0) {
            let size = same_size[0].0;
            if let Some(evaluator) = self.evaluators.iter_mut().find(|evaluator| evaluator.slots.rows == size)
            {
                evaluator
                    .learn(&self.callee, same_size.iter_mut().map(|report| std::mem::take(&mut report.1)))?;
            }
        }
        Ok(())
    }

    /// Whether the units of a block run side by side in lanes. Otherwise each is evaluated whole.
    pub(super) fn runs_in_lanes(&self, block: &Block) -> bool {
        /// The program of a unit has an output for each pair of its variables.
        const MOST_VARIABLES: usize = 40;
        const MOST_ROWS: usize = 128;
        /// Compiling a program costs more than evaluating fewer units than this.
        const LEAST_UNITS: usize = 4;
        let frame = &self.callee.frame;
        let variables =
            frame.per_row[..frame.predictors].iter().map(|&per_row| if per_row { block.size } else { 1 });
        !self.callee.function.signature.takes_rows()
            || block.len >= LEAST_UNITS
                && block.size <= MOST_ROWS
                && variables.sum::<usize>() <= MOST_VARIABLES
    }

    /// The programs that a pass up to `order` runs.
    pub(super) fn depths(&self, order: Order) -> impl Iterator<Item = Depth> + use<> {
        let depths = match &self.layout.random {
            Some(random) => [
                Some(Depth::To(0)),
                Some(Depth::To(2)),
                (order > Order::Value && !random.vanished).then_some(Depth::Along(random.predictor)),
            ],
            None => [Some(Depth::To(order as usize)), None, None],
        };
        depths.into_iter().flatten()
    }

    /// Compiles what a pass over `units` needs.
    pub(super) fn prepare(&mut self, units: &Units, order: Order) {
        for blocks in units.blocks.chunk_by(|a, b| a.size == b.size) {
            if !self.runs_in_lanes(&blocks[0]) {
                continue;
            }
            let size = if self.layout.random.is_some() { 1 } else { blocks[0].size };
            let index = self.evaluators.binary_search_by_key(&size, |known| known.slots.rows).unwrap_or_else(
                |index| {
                    let slots = Slots::new(&self.callee.frame, size);
                    let input = |slot| match self.inputs[slots.feed_of(slot)] {
                        input @ Input { stage: Stage::Table { values, .. }, .. } => {
                            Input { stage: Stage::Table { input: slot as u32, values }, ..input }
                        }
                        input => input,
                    };
                    let inputs = (0..slots.len()).map(input).collect();
                    self.evaluators.insert(index, Evaluator::new(slots, inputs));
                    index
                },
            );
            self.depths(order).for_each(|depth| self.evaluators[index].compile(depth));
        }
    }

    /// Records the function once more on units that it has met, and fails if it now does something else.
    pub(crate) fn check_pure(&mut self) -> Result<()> {
        self.evaluators.iter_mut().try_for_each(|evaluator| evaluator.check_pure(&self.callee))
    }
}

fn datum(extent: Extent, rows: usize) -> Input {
    /// A table of a count's values pays when each entry, computed alone, stands for this many rows.
    const ROWS_PER_ENTRY: f64 = 256.0;
    const MOST_ENTRIES: f64 = 4096.0;
    let entries = extent.max + 1.0;
    let small_count =
        extent.integers && extent.min >= 0.0 && entries <= MOST_ENTRIES.min(rows as f64 / ROWS_PER_ENTRY);
    Input {
        active: false,
        sign: Sign::of_minimum(extent.min),
        finite: extent.min.is_finite() && extent.max.is_finite(),
        stage: if small_count && !extent.gaps {
            Stage::Table { input: 0, values: entries as u16 }
        } else {
            Stage::Lane
        },
    }
}
