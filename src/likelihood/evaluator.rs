//! Values and derivatives of a block of units of one size: by the recorded paths where there are some,
//! directly where there cannot be, and otherwise by asking for the path to be recorded.

use super::direct::{Callee, stable};
use super::frame::Slots;
use super::kernels::sum_each;
use super::plan::{Constants, MAGNITUDE, Plan, Routing, VALUE};
use crate::Result;
use crate::error::ModelError;
use crate::graph::{BLOCK, Depth, Graph, Input, LANE_GROUP, Learned, Paths, Registers, Stage};
use crate::objective::Smoothness;
use crate::simd::InstructionSet;
use crate::tape::{Recorded, record};

/// What a pass needs before it can go on. Threads only report lessons; they are learned between passes,
/// in the order of the rows, so that the programs never depend on timing.
pub(super) enum Lesson {
    /// The values of a unit that took a route with no path yet.
    Path { route: usize, values: Vec<f64> },
    /// A datum of 0 or ±∞ spoils a derivative, so rows with it need a path on which it is a constant.
    Special { feed: usize, value: f64 },
}

pub(super) enum Outcome {
    Done,
    Learn(Vec<Lesson>),
    NotFinite { lane: usize },
}

pub(super) struct Evaluator {
    pub(super) slots: Slots,
    pub(super) inputs: Vec<Input>,
    specials: Vec<(usize, f64)>,
    paths: Paths,
    plans: Vec<(Depth, Plan)>,
    /// The values of a unit that has been recorded.
    witness: Option<Vec<f64>>,
    pub(super) smoothness: Smoothness,
}

/// An evaluator at one point.
pub(super) struct Ready<'e> {
    pub(super) evaluator: &'e Evaluator,
    plan: &'e Plan,
    constants: Constants,
    /// The value of each slot that is the same in all units.
    uniform: Vec<f64>,
    pub(super) depth: Depth,
}

impl Evaluator {
    pub(super) fn new(slots: Slots, inputs: Vec<Input>) -> Self {
        let paths = Paths::new(Graph::new(&inputs));
        Self {
            slots,
            inputs,
            specials: Vec::new(),
            paths,
            plans: Vec::new(),
            witness: None,
            smoothness: Smoothness::Smooth,
        }
    }

    /// Records the path of a unit with these values.
    fn record(&mut self, callee: &Callee, values: &[f64]) -> Result<()> {
        let recording = record(values, &mut |inputs| {
            let source = |feed, row| {
                let input = inputs[self.slots.at(feed, row)];
                let special = self.specials.iter().find(|special| special.0 == feed && input == special.1);
                special.map_or(input, |special| Recorded::from(special.1))
            };
            vec![callee.total(self.slots.rows, &source)]
        })?;
        match self.paths.learn(&recording) {
            Learned::Contradiction => {
                return Err(ModelError::Impure { function: callee.function.signature.name }.into());
            }
            Learned::NewPath => {
                self.plans = Vec::new();
                // The tree of paths knows better whether a branch may hide a derivative.
                if recording.cornered || !recording.guards.is_empty() {
                    self.probe(callee, values, Smoothness::Piecewise)?;
                }
            }
            Learned::KnownPath => {}
            Learned::Nothing => self.probe(callee, values, Smoothness::Branched)?,
        }
        Ok(())
    }

    /// Notes what is irregular about a unit in its variables alone, up to `most`.
    fn probe(&mut self, callee: &Callee, values: &[f64], most: Smoothness) -> Result<()> {
        let own = Smoothness::of(callee.record_unit(&self.slots, values)?.traits());
        self.smoothness = self.smoothness.max(own.min(most));
        Ok(())
    }

    /// Takes the lessons of each chunk in turn. Chunks mostly report the same routes, and only the first
    /// report of a route is recorded.
    pub(super) fn learn(
        &mut self,
        callee: &Callee,
        reports: impl Iterator<Item = Vec<Lesson>>,
    ) -> Result<()> {
        for mut lessons in reports {
            lessons.retain(
                |lesson| !matches!(lesson, Lesson::Path { route, .. } if !self.paths.is_unexplored(*route)),
            );
            for lesson in lessons {
                match lesson {
                    Lesson::Path { route, values } => {
                        // The unit may land beside its route, where scalar and vector rounding disagree.
                        self.record(callee, &values)?;
                        self.paths.give_up(route);
                        self.witness.get_or_insert(values);
                    }
                    Lesson::Special { feed, value } => {
                        self.specials.push((feed, value));
                        self.paths = Paths::new(Graph::new(&self.inputs));
                        self.plans = Vec::new();
                        // The other lessons speak of routes in the tree that has just gone.
                        return Ok(());
                    }
                }
            }
        }
        if self.paths.may_hide_derivative() {
            self.smoothness = Smoothness::Branched;
        }
        Ok(())
    }

    pub(super) fn check_pure(&mut self, callee: &Callee) -> Result<()> {
        self.witness.clone().map_or(Ok(()), |values| self.record(callee, &values))
    }

    pub(super) fn compile(&mut self, depth: Depth) {
        if self.plans.iter().all(|plan| plan.0 != depth) {
            self.plans
                .push((depth, Plan::new(&mut self.paths, self.slots.len(), self.slots.variables, depth)));
        }
    }

    /// `None` unless `depth` has been compiled.
    pub(super) fn at(&self, depth: Depth, uniform: Vec<f64>) -> Option<Ready<'_>> {
        let plan = &self.plans.iter().find(|plan| plan.0 == depth)?.1;
        Some(Ready { evaluator: self, plan, constants: plan.constants(&uniform), uniform, depth })
    }
}

impl Ready<'_> {
    pub(super) fn registers(&self) -> usize {
        self.plan.registers()
    }

    /// The register of the value. The gradient and the packed Hessian follow it, and the magnitude is before it.
    pub(super) fn value_register(&self) -> usize {
        self.evaluator.slots.len() + VALUE
    }

    /// The magnitude, the value and the derivatives.
    pub(super) fn output_registers(&self) -> std::ops::Range<usize> {
        let value = self.value_register();
        value - (VALUE - MAGNITUDE)..value + self.depth.outputs(self.evaluator.slots.variables)
    }

    /// Computes the outputs from the inputs in `registers`. Those of the spare lanes are 0.
    pub(super) fn run(
        &self,
        set: InstructionSet,
        callee: &Callee,
        registers: &mut Registers,
        len: usize,
        routing: &mut Routing,
    ) -> Result<Outcome> {
        let lanes = len.next_multiple_of(LANE_GROUP);
        self.plan.run(set, &self.constants, registers, len, routing);
        let lessons = self.lessons(registers, &routing.missed);
        if !lessons.is_empty() {
            return Ok(Outcome::Learn(lessons));
        }
        for &(_, lane) in &routing.missed {
            let outputs = callee.direct(&self.evaluator.slots, &self.values(registers, lane), self.depth)?;
            self.store(&outputs, registers, lane);
        }
        for register in self.output_registers().filter(|_| len < lanes) {
            registers.get_mut(register, lanes)[len..].fill(0.0);
        }
        self.add_up(set, registers, lanes, routing);
        if crate::linalg::all_finite(&routing.totals) {
            return Ok(Outcome::Done);
        }
        let outcome = self.repair(callee, registers, len, &routing.missed);
        self.add_up(set, registers, lanes, routing);
        outcome
    }

    pub(super) fn add_up(
        &self,
        set: InstructionSet,
        registers: &Registers,
        lanes: usize,
        routing: &mut Routing,
    ) {
        routing.totals.clear();
        sum_each(
            set,
            self.output_registers().map(|register| registers.get(register, lanes)),
            &mut routing.totals,
        );
    }

    /// One unit for each unexplored route and each pattern of zeros and gaps in the data, which is what
    /// most branches ask about.
    fn lessons(&self, registers: &Registers, missed: &[(usize, usize)]) -> Vec<Lesson> {
        let Evaluator { slots, paths, .. } = self.evaluator;
        let (mut seen, mut lessons) = (Vec::new(), Vec::new());
        for &(route, lane) in missed.iter().filter(|missed| paths.is_unexplored(missed.0)) {
            let pattern = (slots.variables..slots.len()).fold(0u64, |pattern, slot| {
                let datum = registers.get(slot, BLOCK)[lane];
                pattern.wrapping_mul(3).wrapping_add(u64::from(datum == 0.0) + 2 * u64::from(datum.is_nan()))
            });
            if !seen.contains(&(route, pattern)) {
                seen.push((route, pattern));
                lessons.push(Lesson::Path { route, values: self.values(registers, lane) });
            }
        }
        lessons
    }

    /// Tries the lanes that are not finite again, each through a recording with its data as constants.
    fn repair(
        &self,
        callee: &Callee,
        registers: &mut Registers,
        len: usize,
        direct: &[(usize, usize)],
    ) -> Result<Outcome> {
        let slots = &self.evaluator.slots;

        for lane in 0..len {
            if self.output_registers().all(|register| registers.get(register, BLOCK)[lane].is_finite()) {
                continue;
            }
            let recorded = direct.iter().all(|missed| missed.1 != lane);
            if recorded && !registers.get(self.value_register(), BLOCK)[lane].is_finite() {
                return Ok(Outcome::NotFinite { lane });
            }
            let values = self.values(registers, lane);
            let outputs = stable(&callee.record_unit(slots, &values)?, self.depth);
            if !crate::linalg::all_finite(&outputs) {
                return Ok(Outcome::NotFinite { lane });
            }
            if let Some((feed, value)) = self.new_special(&values).filter(|_| recorded) {
                return Ok(Outcome::Learn(vec![Lesson::Special { feed, value }]));
            }
            self.store(&outputs, registers, lane);
        }
        Ok(Outcome::Done)
    }

    /// A datum of the unit that may be what spoiled its derivatives, infinities first.
    fn new_special(&self, values: &[f64]) -> Option<(usize, f64)> {
        let Evaluator { slots, specials, .. } = self.evaluator;
        let data = || (slots.variables..slots.len()).map(|slot| (slots.feed_of(slot), values[slot]));
        let suspects =
            data().filter(|datum| datum.1.is_infinite()).chain(data().filter(|datum| datum.1 == 0.0));
        suspects.into_iter().find(|datum| !specials.contains(datum))
    }

    fn values(&self, registers: &Registers, lane: usize) -> Vec<f64> {
        let value = |(slot, input): (usize, &Input)| match input.stage {
            Stage::Uniform => self.uniform[slot],
            _ => registers.get(slot, BLOCK)[lane],
        };
        self.evaluator.inputs.iter().enumerate().map(value).collect()
    }

    fn store(&self, outputs: &[f64], registers: &mut Registers, lane: usize) {
        for (register, &value) in self.output_registers().zip([&outputs[0].abs()].into_iter().chain(outputs))
        {
            registers.get_mut(register, BLOCK)[lane] = value;
        }
    }
}
