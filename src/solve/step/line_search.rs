//! A direction times a rule for the length of the step.

use super::convergence::Convergence;
use super::learning_rate::{self, FixedRate};
use super::{backtracking, golden_section, wolfe};
use crate::Result;
use crate::linalg::{clear_marked, dot, largest, set_scaled};
use crate::objective::Order;
use crate::solve::StepRule;
use crate::solve::direction::{Heading, Length};
use crate::solve::driver::{Halt, Run, Stepper};

/// The share of the slope's promise that a step must deliver (Nocedal and Wright, page 33).
pub(super) const SUFFICIENT_DECREASE: f64 = 1e-4;

/// The function along a direction from the current point, bent by the bounds.
pub(super) struct Line<'a, 'b> {
    pub run: &'a mut Run<'b>,
    pub direction: &'a [f64],
    /// The slope at the current point.
    pub slope: f64,
    pub order: Order,
}

/// What a step along a [`Line`] finds.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub length: f64,
    /// The change in value: +∞ where anything is not finite.
    pub change: f64,
    pub slope: f64,
    /// Whether the decrease is sufficient (equation 3.6a).
    pub sufficient: bool,
}

impl Line<'_, '_> {
    /// Evaluates the trial point.
    pub fn evaluate(&mut self, length: f64, order: Order) -> Result<f64> {
        let run = &mut *self.run;
        run.function.evaluate_along(&mut run.trial, (&run.state.point, self.direction), length, order)?;
        Ok(run.trial.value())
    }

    pub fn sample(&mut self, length: f64) -> Result<Sample> {
        let mut change = self.evaluate(length, self.order)? - self.run.state.value();
        let Run { function, state, trial, .. } = &*self.run;
        if !trial.finite {
            return Ok(Sample { length, change, slope: f64::NAN, sufficient: false });
        }
        let (mut slope, mut promised) = (dot(trial.gradient(), self.direction), length * self.slope);
        if function.bounds.is_some() {
            let moving =
                (0..self.direction.len()).filter(|&j| !function.blocks(j, trial.point[j], self.direction[j]));
            slope = moving.map(|j| trial.gradient()[j] * self.direction[j]).sum();
            let steps = trial.point.iter().zip(&state.point).map(|(new, old)| new - old);
            promised = steps.zip(state.gradient()).map(|(step, g)| step * g).sum();
        }
        // Below the noise of the value, the slopes know better.
        let by_slopes = 0.5 * promised * (1.0 + slope / self.slope);
        if (change - by_slopes).abs() <= 30.0 * state.noise {
            change = by_slopes;
        }
        Ok(Sample { length, change, slope, sufficient: change < SUFFICIENT_DECREASE * promised.min(0.0) })
    }
}

pub(in crate::solve) struct LineSearch {
    heading: Box<dyn Heading>,
    rule: StepRule,
    fixed: FixedRate,
    convergence: Convergence,
    held: Vec<bool>,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    /// Whether `direction` belongs to the current point, as it does after the bold driver has undone a step.
    current: bool,
    /// The first-order gain of the last step.
    last_gain: Option<f64>,
}

impl Stepper for LineSearch {
    fn order(&self) -> Order {
        self.heading.order()
    }

    fn advance(&mut self, run: &mut Run) -> Result<Option<Halt>> {
        let halt = self.attempt(run)?;
        if matches!(halt, Some(Halt::Stalled)) && self.heading.forget() {
            self.attempt(run)
        } else {
            Ok(halt)
        }
    }
}

impl LineSearch {
    pub fn new(heading: Box<dyn Heading>, rule: StepRule) -> Self {
        let (fixed, convergence, held, gradient, direction) = Default::default();
        Self { heading, rule, fixed, convergence, held, gradient, direction, current: false, last_gain: None }
    }

    fn find_direction(&mut self, run: &mut Run) -> Result<Length> {
        run.function.mark_held(&run.state, &mut self.held);
        run.state.gradient().clone_into(&mut self.gradient);
        self.direction.resize(self.gradient.len(), 0.0);
        if run.function.bounds.is_none() {
            return self.heading.find(run, &self.gradient, &self.held, &mut self.direction);
        }
        clear_marked(&mut self.gradient, &self.held);
        let length = self.heading.find(run, &self.gradient, &self.held, &mut self.direction)?;
        for (j, change) in self.direction.iter_mut().enumerate() {
            if self.held[j] || run.function.blocks(j, run.state.point[j], *change) {
                *change = 0.0;
            }
        }
        Ok(length)
    }

    fn attempt(&mut self, run: &mut Run) -> Result<Option<Halt>> {
        let mut kind = if self.current { Length::Arbitrary } else { self.find_direction(run)? };
        let mut slope = dot(&self.gradient, &self.direction);
        let rate = match self.rule {
            StepRule::Fixed(rate) | StepRule::BoldDriver(rate) => Some(rate),
            _ => None,
        };
        if rate.is_none() && !(slope < 0.0 && slope.is_finite()) {
            set_scaled(&mut self.direction, -1.0, &self.gradient);
            (kind, slope) = (Length::Arbitrary, dot(&self.gradient, &self.direction));
        }
        let first = rate.unwrap_or_else(|| self.first_length(run, kind, slope));
        if slope == 0.0 || self.gradient.iter().all(|&g| g == 0.0) || self.has_settled(run, first, slope) {
            return Ok(Some(Halt::Idle));
        }
        let mut line = Line { run, direction: &self.direction, slope, order: self.heading.order() };
        let length = match &mut self.rule {
            StepRule::Fixed(rate) => Some(self.fixed.step(&mut line, *rate)?),
            StepRule::BoldDriver(rate) => {
                let length = learning_rate::bold_driver(&mut line, rate)?;
                self.current = length.is_none();
                if self.current {
                    return Ok(None);
                }
                length
            }
            StepRule::GoldenSection(widest) => golden_section::search(&mut line, *widest)?,
            StepRule::Backtracking => backtracking::search(&mut line, first)?,
            _ => wolfe::search(&mut line, first, if kind == Length::Natural { 0.9 } else { 0.1 })?,
        };
        let Some(length) = length.filter(|_| run.trial.point != run.state.point) else {
            return Ok(Some(Halt::Stalled));
        };
        self.last_gain = Some(-length * slope);
        run.accept();
        self.heading.learn(&run.trail.step, &run.trial, &run.state, &self.held);
        Ok(None)
    }

    /// The step to try first: 1, or the one that gains as much as the last (Nocedal and Wright, page 59).
    fn first_length(&self, run: &Run, kind: Length, slope: f64) -> f64 {
        match (kind, self.last_gain) {
            (Length::Natural, _) => 1.0,
            (Length::Arbitrary, Some(gain)) if self.rule == StepRule::Backtracking => -2.0 * gain / slope,
            (Length::Arbitrary, Some(gain)) => -gain / slope,
            (Length::Arbitrary, None) => 0.25 * largest(&run.state.point).max(1.0) / largest(&self.direction),
        }
    }

    /// The solver's own stopping rule, for a step of about `length`.
    fn has_settled(&mut self, run: &Run, length: f64, slope: f64) -> bool {
        let gain = (length * slope).abs();
        if run.has_tolerance() {
            return run.trail.is_negligible(&run.state.point, &self.direction, 1e100 * length);
        }
        let small = gain <= 1e-12 * run.trail.gain(&run.state) + run.state.noise;
        let searching = !matches!(self.rule, StepRule::Fixed(_) | StepRule::BoldDriver(_));
        (small && run.trail.is_negligible(&run.state.point, &self.direction, length))
            || (searching && gain.is_finite() && self.convergence.is_idle(run, &self.direction, gain))
    }
}
