//! A unit that is too long for lanes, such as a series: the function runs on dual numbers whose
//! directions are the coefficients themselves.

use std::borrow::Cow;
use std::sync::{Arc, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::direct::{direction_sets, stable, store_directions};
use super::function::{DIRECTIONS, Direct};
use super::inputs::Source;
use super::pass::{Halt, Pass, Workspace};
use super::predictor::Packed;
use super::reduce::{Sums, Wanted};
use super::units::{Block, Span};
use crate::Result;
use crate::graph::{BLOCK, Depth, LANE_GROUP, pair_index};
use crate::linalg::all_finite;
use crate::objective::{Order, Smoothness};
use crate::real::Real;
use crate::tape::{Recorded, Recording, record};

/// One coefficient's column within a unit.
struct Direction {
    coordinate: usize,
    feed: usize,
    slopes: Vec<f64>,
}

/// Takes a part's position in its unit, its value and its score.
type PartVisit<'a> = dyn FnMut(usize, f64, &[(usize, f64)]) + 'a;

/// The numbers of one unit.
pub(super) struct Unit<'a> {
    pass: &'a Pass<'a>,
    size: usize,
    /// By feed: a value for each row, or one for all.
    values: Vec<Cow<'a, [f64]>>,
    directions: Vec<Direction>,
}

/// A unit as numbers of one kind, with `predictor` giving those that depend on the coefficients.
struct View<'a, F> {
    unit: &'a Unit<'a>,
    predictor: F,
}

impl<D: Real, F: Fn(usize, usize, f64) -> D> Source<D> for View<'_, F> {
    fn get(&self, feed: usize, row: usize) -> D {
        let values = &self.unit.values[feed];
        let row = row.min(values.len() - 1);
        if feed < self.unit.pass.predictors.len() {
            (self.predictor)(feed, row, values[row])
        } else {
            D::from(values[row])
        }
    }

    fn plain(&self, feed: usize) -> Option<&[f64]> {
        Some(&self.unit.values[feed])
    }
}

struct OnDuals<'a, F>(View<'a, F>);

impl<F: Fn(usize, usize, f64) -> Direct> Source<Direct> for OnDuals<'_, F> {
    fn get(&self, feed: usize, row: usize) -> Direct {
        self.0.get(feed, row)
    }

    fn plain(&self, feed: usize) -> Option<&[f64]> {
        self.0.plain(feed)
    }

    fn kept(&self, feed: usize) -> Option<Arc<Vec<Direct>>> {
        self.0.unit.lifted(feed)
    }
}

impl<'a> Unit<'a> {
    pub(super) fn new(pass: &'a Pass<'a>, rows: Span<'_>, work: &mut Workspace) -> Self {
        let mut unit = Self { pass, size: rows.len(), values: Vec::new(), directions: Vec::new() };
        if work.packed.is_empty() {
            work.packed.push(Packed::default());
        }
        for (feed, &per_row) in pass.engine.callee.frame.per_row.iter().enumerate() {
            let rows = if per_row { rows } else { rows.part(0, 1) };
            let values = if feed < pass.predictors.len() {
                Cow::Owned(unit.read_predictor(feed, rows, &mut work.packed[0]))
            } else {
                match (pass.data(feed), rows) {
                    (None, _) => Cow::Borrowed(&[1.0][..]),
                    (Some(column), Span::Run { start, len }) => Cow::Borrowed(&column[start..start + len]),
                    (Some(column), Span::Listed(rows)) => {
                        rows.iter().map(|&row| column[row as usize]).collect()
                    }
                }
            };
            unit.values.push(values);
        }
        unit
    }

    fn read_predictor(&mut self, feed: usize, rows: Span<'_>, packed: &mut Packed) -> Vec<f64> {
        let Pass { set, point, predictors, wanted, .. } = self.pass;
        let mut values = Vec::with_capacity(rows.len());
        let mut known = FxHashMap::default();
        for (start, span) in (0..).step_by(BLOCK).zip(rows.pieces()) {
            let (lanes, mut block) = (span.len().next_multiple_of(LANE_GROUP), [0.0; BLOCK]);
            predictors[feed].pack(*set, span, lanes, packed);
            predictors[feed].evaluate(*set, point, span, packed, &mut block[..lanes]);
            values.extend(&block[..span.len()]);
            let entries =
                predictors[feed].entries(packed, span.len()).filter(|_| wanted.order() > Order::Value);
            for (coordinate, first, slopes) in entries {
                let index = *known.entry(coordinate).or_insert_with(|| {
                    self.directions.push(Direction { coordinate, feed, slopes: vec![0.0; rows.len()] });
                    self.directions.len() - 1
                });
                self.directions[index].slopes[start + first..][..slopes.len()].copy_from_slice(slopes);
            }
        }
        values
    }

    /// A long column as dual numbers. Making it anew would cost as much as the function, in fresh pages alone.
    fn lifted(&self, feed: usize) -> Option<Arc<Vec<Direct>>> {
        const LEAST_ROWS: usize = 4096;
        let (Cow::Borrowed(values), LEAST_ROWS..) = (&self.values[feed], self.size) else { return None };
        let mut lifted = self.pass.engine.lifted.lock().unwrap_or_else(PoisonError::into_inner);
        let lift = || Arc::new(values.iter().map(|&value| Direct::from(value)).collect());
        Some(Arc::clone(lifted.entry((values.as_ptr().addr(), values.len())).or_insert_with(lift)))
    }

    fn on_duals(&self, chosen: [usize; DIRECTIONS]) -> impl Source<Direct> {
        let directions = chosen.map(|index| self.directions.get(index));
        let predictor = move |feed, row: usize, value| {
            let slope = |own: Option<&Direction>| {
                own.filter(|own| own.feed == feed).map_or(0.0, |own| own.slopes[row])
            };
            Direct::linear(value, directions.map(slope))
        };
        OnDuals(View { unit: self, predictor })
    }

    /// A recording whose inputs are steps from the point along each direction.
    fn record(&self) -> Result<Recording> {
        record(&vec![0.0; self.directions.len()], &mut |steps| {
            let predictor = |feed, row: usize, value: f64| {
                let own = self
                    .directions
                    .iter()
                    .zip(steps)
                    .filter(|(own, _)| own.feed == feed && own.slopes[row] != 0.0);
                own.fold(Recorded::from(value), |sum, (own, &step)| sum + step * own.slopes[row])
            };
            vec![self.pass.engine.callee.total(self.size, &View { unit: self, predictor })]
        })
    }

    /// The same as [`Unit::total`] at the second order, by sweeps over one recording, unless that is too long.
    fn swept(&self) -> Option<Vec<f64>> {
        let predictors = &self.values[..self.pass.predictors.len()];
        let starts: Vec<usize> =
            (0..=predictors.len()).map(|feed| predictors[..feed].iter().map(|own| own.len()).sum()).collect();
        let recording = record(&predictors.concat(), &mut |inputs| {
            let predictor = |feed: usize, row: usize, _| inputs[starts[feed] + row];
            vec![self.pass.engine.callee.total(self.size, &View { unit: self, predictor })]
        });
        let seed = |input: usize, tangent: &mut [f64]| {
            let feed = starts.partition_point(|&start| start <= input) - 1;
            for (tangent, own) in tangent.iter_mut().zip(&self.directions) {
                *tangent = if own.feed == feed { own.slopes[input - starts[feed]] } else { 0.0 };
            }
        };
        Some(super::sweep::derivatives(&recording.ok()?, self.directions.len(), &seed))
    }

    /// The value, then its derivatives up to `order` in the directions. `None` if any is not finite.
    pub(super) fn total(&self, order: Order) -> Result<Option<Vec<f64>>> {
        /// A symbolic second try takes about a microsecond for each row and pair of directions.
        const MOST_RETRIED: usize = 20_000;
        /// In more directions than this, sweeps are quicker than dual numbers.
        const MOST_DUAL: usize = 6;
        /// Fewer rows than this take less time than waking a thread.
        const LEAST_PARALLEL: usize = 1024;
        let (callee, variables) = (&self.pass.engine.callee, self.directions.len());
        let mut outputs = vec![0.0; Depth::To(order as usize).outputs(variables)];
        if order == Order::Value {
            outputs[0] = callee.total(self.size, &View { unit: self, predictor: |_, _, value| value });
        } else if let Some(swept) =
            (order == Order::Hessian && variables > MOST_DUAL).then(|| self.swept()).flatten()
        {
            outputs = swept;
        } else {
            let sets: Vec<_> = direction_sets(variables, order).collect();
            let evaluate = |&chosen: &[usize; DIRECTIONS]| callee.total(self.size, &self.on_duals(chosen));
            let results: Vec<Direct> = match self.size >= LEAST_PARALLEL && sets.len() > 1 {
                true => sets.par_iter().map(evaluate).collect(),
                false => sets.iter().map(evaluate).collect(),
            };
            for (chosen, result) in sets.into_iter().zip(&results) {
                store_directions(chosen, result, variables, order, &mut outputs);
            }
        }
        // A value that is not finite is mostly a step too far, on which little time should go.
        let budget = if outputs[0].is_finite() { MOST_RETRIED } else { MOST_RETRIED / 20 };
        if !all_finite(&outputs) && self.size * outputs.len() <= budget {
            outputs = stable(&self.record()?, Depth::To(order as usize));
        }
        Ok(all_finite(&outputs).then_some(outputs))
    }

    /// Calls `visit` with the position, value and score of each independent part: the periods of a
    /// series, or else the unit as a whole. Says whether all were finite.
    pub(super) fn scores(&self, visit: &mut PartVisit<'_>) -> Result<bool> {
        let (engine, width) = (self.pass.engine, 1 + self.directions.len());
        let mut parts = Vec::new();
        if engine.callee.function.signature.returns_terms {
            for chosen in direction_sets(self.directions.len(), Order::Gradient) {
                let terms = engine.callee.terms(self.size, &self.on_duals(chosen));
                parts.resize(terms.len() * width, 0.0);
                for (term, outputs) in terms.iter().zip(parts.chunks_exact_mut(width)) {
                    store_directions(chosen, term, self.directions.len(), Order::Gradient, outputs);
                }
            }
        } else {
            parts = self.total(Order::Gradient)?.unwrap_or(vec![f64::NAN; width]);
        }
        // A series that conditions on its first periods has no terms for them.
        let count = parts.len() / width;
        let first = if count > 1 { self.size.saturating_sub(count) } else { 0 };
        let mut score = Vec::new();
        for (position, outputs) in (first..).zip(parts.chunks_exact(width)) {
            score.clear();
            score.extend(self.directions.iter().map(|own| own.coordinate).zip(outputs[1..].iter().copied()));
            visit(position.min(self.size - 1), outputs[0], &score);
        }
        Ok(all_finite(&parts))
    }

    fn add_to(&self, weight: f64, sums: &mut Sums) -> Result<bool> {
        let order = match self.pass.wanted {
            Wanted::Derivatives(order) => order,
            Wanted::ScoreProducts { power } => {
                return self.scores(&mut |_, value, score| {
                    sums.value += weight * value;
                    for (index, &(row, slope)) in score.iter().enumerate() {
                        sums.gradient[row] += weight * slope;
                        let factor = weight.powi(power) * slope;
                        score[..=index]
                            .iter()
                            .for_each(|&(column, other)| sums.add_curvature(row, column, factor * other));
                    }
                });
            }
        };
        let Some(outputs) = self.total(order)? else { return Ok(false) };
        sums.value += weight * outputs[0];
        // The terms are added one after another, so their rounding errors grow with their number.
        sums.magnitude += weight * (outputs[0].abs() + self.size as f64) * (self.size as f64).sqrt();
        for (index, own) in self.directions.iter().enumerate() {
            sums.gradient[own.coordinate] += weight * outputs[1 + index];
            for (other, theirs) in
                self.directions[..=index].iter().enumerate().filter(|_| order == Order::Hessian)
            {
                let curvature = outputs[1 + self.directions.len() + pair_index(index, other)];
                sums.add_curvature(own.coordinate, theirs.coordinate, weight * curvature);
            }
        }
        Ok(true)
    }
}

impl Pass<'_> {
    pub(super) fn sum_whole(
        &self,
        block: &Block,
        work: &mut Workspace,
        sums: &mut Sums,
    ) -> Result<Option<Halt>> {
        /// The rows of a unit that are recorded to see whether it branches on the coefficients.
        const PROBED_ROWS: usize = 32;
        for lane in 0..block.len {
            let listed = if block.len == 1 { Vec::new() } else { block.unit(lane) };
            let rows = if block.len == 1 { block.all() } else { Span::Listed(&listed) };
            let weight = self.weights.map_or(1.0, |weights| weights[rows.get(0)]);
            if !Unit::new(self, rows, work).add_to(weight, sums)? {
                return Ok(Some(Halt::NotFinite { row: rows.get(0) }));
            }
            if lane == 0 && self.wanted.order() > Order::Value && sums.smoothness < Smoothness::Branched {
                let probe = Unit::new(self, rows.part(0, PROBED_ROWS.min(rows.len())), work).record()?;
                sums.smoothness = sums.smoothness.max(Smoothness::of(probe.traits()));
            }
        }
        Ok(None)
    }
}
