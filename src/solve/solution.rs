//! What a successful run returns.

use std::fmt;

use crate::error::Counts;
use crate::objective::Evaluation;

/// A verified minimum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The variables.
    pub point: Vec<f64>,
    /// The minimised value and its derivatives there. The Hessian is always present for a likelihood, and
    /// empty where the problem is too large for a dense one.
    pub evaluation: Evaluation,
    /// The test that ended the run.
    pub stop: StopReason,
    /// The work done.
    pub counts: Counts,
    /// The variables that are fixed or held by a bound, in increasing order.
    pub on_bound: Vec<usize>,
    /// Whether the gradient jumps here, so that the Hessian says nothing about precision.
    pub kink: bool,
    /// For residuals: the n × n covariance s²·(JᵀJ)⁻¹ of the variables, column by column, with NaN for those
    /// on a bound. `None` if the Jacobian is singular or no degree of freedom is left.
    pub covariance: Option<Vec<f64>>,
}

impl Solution {
    /// The square roots of the diagonal of [`Solution::covariance`].
    pub fn standard_errors(&self) -> Option<Vec<f64>> {
        let diagonal = self.covariance.as_ref()?.iter().step_by(self.point.len() + 1);
        Some(diagonal.map(|variance| variance.sqrt()).collect())
    }
}

/// The test that ended a run: `value` fell to `threshold` or below.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StopReason {
    /// What was measured.
    pub criterion: Criterion,
    /// Its last value.
    pub value: f64,
    /// What it had to reach.
    pub threshold: f64,
}

/// A measure of the distance from an optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// gᵀH⁻¹g, twice the improvement that a Newton step predicts.
    NewtonDecrement,
    /// The Euclidean norm of the projected gradient.
    GradientNorm,
    /// The L1 norm of the last step.
    StepNorm,
    /// The improvement still to be found by steps around the point, against the rounding noise of the value.
    Improvement,
}

impl fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.criterion {
            Criterion::NewtonDecrement => "Newton decrement",
            Criterion::GradientNorm => "gradient norm",
            Criterion::StepNorm => "step norm",
            Criterion::Improvement => "remaining improvement",
        };
        write!(formatter, "{name} {:.2e} ≤ {:.2e}", self.value, self.threshold)
    }
}
