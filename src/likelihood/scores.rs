//! The value and the score of each unit, one by one.

use super::engine::Engine;
use super::mixed::{Group, Integrated};
use super::pass::{Halt, Pass, Workspace};
use super::reduce::{Sums, Wanted};
use super::shard::Shard;
use super::units::{Block, Span, Units};
use super::whole::Unit;
use crate::Result;

use crate::graph::BLOCK;
use crate::objective::Order;

/// An independent part of a likelihood: a row, a group, or a period of a series.
pub(crate) struct UnitScore<'a> {
    /// Its first row in the table.
    pub(crate) row: usize,
    pub(crate) weight: f64,
    /// Not weighted, and neither is the score.
    pub(crate) value: f64,
    /// Coordinates with their slopes. A coordinate that repeats has the sum of its slopes.
    pub(crate) score: &'a [(usize, f64)],
}

impl Engine<'_> {
    /// Calls `visit` for each of `units`, in their order. Fails at one that is not finite.
    pub(crate) fn for_each_score(
        &mut self,
        shard: &Shard<'_>,
        units: &Units,
        point: &[f64],
        visit: &mut dyn FnMut(UnitScore<'_>),
    ) -> Result<()> {
        self.for_each_block(shard, units, point, Order::Gradient, &mut |pass, block, work| {
            let Some(random) = &pass.engine.layout.random else {
                return pass.visit_scores(block, work, visit);
            };
            let visit_groups = |Integrated { groups, gradients }| {
                for (index, group) in groups.iter().enumerate() {
                    let score: Vec<_> =
                        gradients[index * point.len()..][..point.len()].iter().copied().enumerate().collect();
                    visit(UnitScore { row: group.row, weight: 1.0, value: group.value, score: &score });
                }
            };
            Ok(pass.integrate(random, block, work, &mut Sums::default())?.map(visit_groups).err())
        })
    }

    /// The groups of a random intercept.
    pub(crate) fn groups(&mut self, shard: &Shard<'_>, point: &[f64]) -> Result<Vec<Group>> {
        let mut groups = Vec::new();
        self.for_each_block(shard, &shard.units, point, Order::Value, &mut |pass, block, work| {
            let Some(random) = &pass.engine.layout.random else { return Ok(None) };
            Ok(pass
                .integrate(random, block, work, &mut Sums::default())?
                .map(|own| groups.extend(own.groups))
                .err())
        })?;
        Ok(groups)
    }

    /// Runs `body` on each block in turn, and again on a block that halted to have a path recorded.
    fn for_each_block(
        &mut self,
        shard: &Shard<'_>,
        units: &Units,
        point: &[f64],
        order: Order,
        body: &mut BlockVisit<'_>,
    ) -> Result<()> {
        let mut pending = &units.blocks[..];
        loop {
            self.prepare(units, order);
            let pass = Pass::new(self, shard, units, point, Wanted::Derivatives(order));
            let halt = self.with_workspace(|work| -> Result<_> {
                while let Some((block, rest)) = pending.split_first() {
                    match body(&pass, block, work)? {
                        None => pending = rest,
                        halt => return Ok(halt),
                    }
                }
                Ok(None)
            });
            match halt? {
                None => return Ok(()),
                Some(Halt::Learn { size, lessons }) => self.learn(vec![(size, lessons)])?,
                Some(Halt::NotFinite { row }) => return Err(self.not_finite(shard.locate(row))),
            }
        }
    }
}

type BlockVisit<'a> = dyn FnMut(&Pass<'_>, &Block, &mut Workspace) -> Result<Option<Halt>> + 'a;

impl Pass<'_> {
    fn visit_scores(
        &self,
        block: &Block,
        work: &mut Workspace,
        visit: &mut dyn FnMut(UnitScore<'_>),
    ) -> Result<Option<Halt>> {
        let weight = |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        let Some(ready) = self.ready(block).filter(|_| !self.engine.callee.function.signature.returns_terms)
        else {
            for rows in (0..block.len).map(|lane| block.unit(lane)) {
                let finite =
                    Unit::new(self, Span::Listed(&rows), work).scores(&mut |position, value, score| {
                        let row = rows[position] as usize;
                        visit(UnitScore { row, weight: weight(row), value, score });
                    })?;
                if !finite {
                    return Ok(Some(Halt::NotFinite { row: rows[0] as usize }));
                }
            }
            return Ok(None);
        };
        if let Some(halt) = self.evaluate(ready, block, work)? {
            return Ok(Some(halt));
        }
        let output =
            |offset: usize, lane: usize| work.registers.get(ready.value_register() + offset, BLOCK)[lane];
        let mut score = Vec::new();
        for lane in 0..block.len {
            score.clear();
            for (feed, predictor) in self.predictors.iter().enumerate() {
                for slot in ready.evaluator.slots.of(feed) {
                    let outer = output(1 + slot, lane);
                    predictor
                        .slopes(&work.packed[slot], lane)
                        .for_each(|(at, slope)| score.push((at, outer * slope)));
                }
            }
            let row = block.rows(0).get(lane);
            visit(UnitScore { row, weight: weight(row), value: output(0, lane), score: &score });
        }
        Ok(None)
    }
}
