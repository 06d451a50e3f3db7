//! Chooses how a function is differentiated.
//!
//! Up to four variables it runs on jets. Beyond that, and for residuals, it is recorded, and the tape is replayed
//! for as long as its guards hold. A result that is not finite is computed again on a *stable* tape.

use smallvec::SmallVec;

use super::{Callable, Evaluation, Order, Smoothness};
use crate::Result;
use crate::error::ObjectiveError;
use crate::graph::simplify;
use crate::linalg::{all_finite, dot, transposed_product};
use crate::real::Jet;
use crate::tape::{Recording, Survey, Tape, pin, record, survey};

/// A function that needs no tape otherwise is not recorded beyond this size just to try its stable form.
const LARGEST_RETRY: usize = 1 << 23;

/// Values at one point that differ by more than this share of their size are not explained by rounding.
const PURITY_TOLERANCE: f64 = 1e-9;

/// What is known of one function from earlier calls. Every call must pass the same function.
#[derive(Default)]
pub(crate) struct Evaluator {
    plain: Option<Tape>,
    /// With stable forms in place of textbook ones, and structural zeros kept apart from accidental ones.
    stable: Option<Tape>,
    /// Of the latest call on recorded numbers.
    survey: Option<Survey>,
}

/// How a computation ended.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Finite,
    ValueNotFinite,
    DerivativeNotFinite,
}

impl Outcome {
    fn of(values: &[f64], derivatives: &[&[f64]]) -> Self {
        if !all_finite(values) {
            Self::ValueNotFinite
        } else if derivatives.iter().all(|numbers| all_finite(numbers)) {
            Self::Finite
        } else {
            Self::DerivativeNotFinite
        }
    }
}

/// A computation on a tape, and the number of outputs that it has room for.
struct Task<'a> {
    outputs: usize,
    run: &'a mut dyn FnMut(&mut Tape) -> Outcome,
}

impl Evaluator {
    /// Whether anything is kept that would be wrong for a function that has changed.
    pub fn has_tape(&self) -> bool {
        self.plain.is_some() || self.stable.is_some()
    }

    /// The value of a function with one output, and its derivatives up to `order`.
    #[inline]
    pub fn evaluate(
        &mut self,
        function: &dyn Callable,
        point: &[f64],
        order: Order,
        evaluation: &mut Evaluation,
    ) -> Result<()> {
        let direct = match (order, point.len()) {
            (Order::Value, _) => function.value(point).map(|value| {
                evaluation.value = value;
                value.is_finite()
            }),
            (_, ..=2) => on_jets(point, order, evaluation, |jets| function.jet_of_two(jets)),
            (_, ..=4) => on_jets(point, order, evaluation, |jets| function.jet_of_four(jets)),
            _ => None,
        };
        let run = &mut |tape: &mut Tape| on_tape(tape, order, evaluation);
        match direct {
            Some(true) => Ok(()),
            Some(false) => self.retry(function, point, Task { outputs: 1, run }),
            None => self.replay(function, point, Task { outputs: 1, run }),
        }
    }

    #[inline]
    pub fn smoothness(&mut self, function: &dyn Callable, point: &[f64]) -> Smoothness {
        Smoothness::of(self.survey(function, point).traits)
    }

    pub fn hessian_product(
        &mut self,
        function: &dyn Callable,
        point: &[f64],
        vector: &[f64],
        product: &mut [f64],
    ) -> Result<()> {
        if point.len() <= 4 {
            let mut evaluation = Evaluation::new(point.len(), Order::Hessian);
            self.evaluate(function, point, Order::Hessian, &mut evaluation)?;
            transposed_product(&evaluation.hessian, vector, product);
            if all_finite(product) || !evaluation.value.is_finite() {
                return Ok(());
            }
        }
        let run = &mut |tape: &mut Tape| {
            tape.hessian_product(vector, product);
            Outcome::of(&[], &[product])
        };
        self.replay(function, point, Task { outputs: 1, run })
    }

    /// The outputs of any function. They are as many as it returns.
    pub fn values(&mut self, function: &dyn Callable, point: &[f64]) -> Result<Vec<f64>> {
        let mut values = function.values(point);
        if !all_finite(&values) {
            let outputs = values.len();
            let run = &mut |tape: &mut Tape| {
                tape.values(&mut values);
                Outcome::of(&values, &[])
            };
            self.retry(function, point, Task { outputs, run })?;
        }
        Ok(values)
    }

    pub fn jacobian(
        &mut self,
        function: &dyn Callable,
        point: &[f64],
        values: &mut [f64],
        jacobian: &mut [f64],
    ) -> Result<()> {
        let outputs = values.len();
        let run = &mut |tape: &mut Tape| {
            tape.values(values);
            tape.jacobian(jacobian);
            Outcome::of(values, &[jacobian])
        };
        self.replay(function, point, Task { outputs, run })
    }

    /// Variables in which the outputs are linear, as far as the latest recording shows.
    pub fn linear_variables(&mut self) -> Vec<usize> {
        self.plain.as_mut().map_or(Vec::new(), Tape::linear_inputs)
    }

    /// The Hessian of the weighted sum of the outputs.
    pub fn weighted_hessian(
        &mut self,
        function: &dyn Callable,
        point: &[f64],
        weights: &[f64],
        hessian: &mut [f64],
    ) -> Result<()> {
        let run = &mut |tape: &mut Tape| {
            tape.weigh(weights);
            tape.hessian(hessian);
            Outcome::of(&[], &[hessian])
        };
        self.replay(function, point, Task { outputs: weights.len(), run })
    }

    /// Checks that the function gives at `point` what it gave before: on the tape, or else in a second call.
    /// `scale` is the size of its other values.
    pub fn check_purity(&mut self, function: &dyn Callable, point: &[f64], scale: f64) -> Result<()> {
        let differ = |a: f64, b: f64| (a - b).abs() > PURITY_TOLERANCE * (a.abs() + b.abs() + scale);
        let mut then = summary(function, point);
        let first = self.replayed_summary(point).unwrap_or_else(|| summary(function, point));
        if differ(first, then) && self.plain.take().is_some() {
            // A tape rounds in its own way, which shows where terms cancel. A new tape rounds alike.
            self.plain = Some(Tape::new(&self.record(function, point)?));
            then = self.replayed_summary(point).unwrap_or(then);
        }
        if differ(first, then) { Err(ObjectiveError::Impure { first, then }.into()) } else { Ok(()) }
    }

    fn replayed_summary(&mut self, point: &[f64]) -> Option<f64> {
        let tape = self.plain.as_mut()?;
        let mut values = SmallVec::<[f64; 1]>::from_elem(0.0, tape.outputs());
        tape.move_to(point);
        tape.values(&mut values);
        tape.holds().then(|| summarise(&values))
    }

    #[inline]
    fn survey(&mut self, function: &dyn Callable, point: &[f64]) -> Survey {
        *self.survey.get_or_insert_with(|| survey(point, &mut |variables| function.recorded(variables)))
    }

    fn record(&mut self, function: &dyn Callable, point: &[f64]) -> Result<Recording> {
        let recording = record(point, &mut |variables| function.recorded(variables))?;
        self.survey = Some(Survey { size: Some(recording.nodes.len()), traits: recording.traits() });
        Ok(recording)
    }

    fn replay(&mut self, function: &dyn Callable, point: &[f64], mut task: Task<'_>) -> Result<()> {
        let mut outcome = task.attempt(&mut self.plain, point)?;
        if outcome.is_none() {
            self.plain = None;
            self.plain = Some(Tape::new(&self.record(function, point)?));
            outcome = task.attempt(&mut self.plain, point)?;
        }
        if outcome == Some(Outcome::Finite) { Ok(()) } else { self.retry(function, point, task) }
    }

    /// Runs a task whose result was not finite on the stable tape.
    #[cold]
    fn retry(&mut self, function: &dyn Callable, point: &[f64], mut task: Task<'_>) -> Result<()> {
        if self.plain.is_none() && self.survey(function, point).size.is_none_or(|size| size > LARGEST_RETRY) {
            return Ok(());
        }
        // Stable values are the same wherever they were recorded, but what is constant depends on the point.
        let is_final = match task.attempt(&mut self.stable, point)? {
            Some(Outcome::Finite | Outcome::ValueNotFinite) => true,
            Some(Outcome::DerivativeNotFinite) => self.stable.as_ref().is_some_and(Tape::is_at_origin),
            None => false,
        };
        if !is_final {
            self.stable = None;
            self.stable = Some(Tape::structural(&pin(&simplify(&self.record(function, point)?))));
            task.attempt(&mut self.stable, point)?;
        }
        Ok(())
    }
}

impl Task<'_> {
    /// `None` if there is no tape that holds at `point`.
    #[inline]
    fn attempt(&mut self, tape: &mut Option<Tape>, point: &[f64]) -> Result<Option<Outcome>> {
        let Some(tape) = tape else { return Ok(None) };
        if tape.outputs() != self.outputs {
            return Err(ObjectiveError::ResidualCount { first: self.outputs, then: tape.outputs() }.into());
        }
        tape.move_to(point);
        let outcome = (self.run)(tape);
        Ok(tape.holds().then_some(outcome))
    }
}

/// One number that stands for the outputs at `point`.
pub(crate) fn summary(function: &dyn Callable, point: &[f64]) -> f64 {
    function.value(point).unwrap_or_else(|| summarise(&function.values(point)))
}

fn summarise(values: &[f64]) -> f64 {
    if let [value] = values { *value } else { 0.5 * dot(values, values) }
}

/// Whether the results are finite, or `None` if the function does not run on jets.
#[inline(always)]
fn on_jets<const N: usize>(
    point: &[f64],
    order: Order,
    evaluation: &mut Evaluation,
    function: impl FnOnce(&[Jet<N>]) -> Option<Jet<N>>,
) -> Option<bool> {
    let n = point.len();
    let variables: [Jet<N>; N] =
        std::array::from_fn(|i| Jet::variable(point.get(i).copied().unwrap_or(0.0), i));
    let result = function(&variables[..n])?;
    evaluation.value = result.value();
    let mut finite = result.value().is_finite();
    for i in (0..N).filter(|&i| i < n) {
        evaluation.gradient[i] = result.gradient(i);
        finite &= result.gradient(i).is_finite();
        for j in (0..N).filter(|&j| j < n && order == Order::Hessian) {
            evaluation.hessian[i * n + j] = result.hessian(i, j);
            finite &= result.hessian(i, j).is_finite();
        }
    }
    Some(finite)
}

fn on_tape(tape: &mut Tape, order: Order, evaluation: &mut Evaluation) -> Outcome {
    if order == Order::Value {
        tape.values(std::slice::from_mut(&mut evaluation.value));
        return Outcome::of(&[evaluation.value], &[]);
    }
    let (value, magnitude) = tape.gradient(&mut evaluation.gradient);
    (evaluation.value, evaluation.noise) = (value, f64::EPSILON * magnitude);
    let hessian = if order == Order::Hessian && tape.holds() {
        tape.hessian(&mut evaluation.hessian);
        &evaluation.hessian[..]
    } else {
        &[]
    };
    Outcome::of(&[value], &[&evaluation.gradient, hessian])
}
