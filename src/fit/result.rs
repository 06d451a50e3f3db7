//! A fitted model, and what can be read from it without its table.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::model::Model;
use crate::Result;
use crate::error::ModelError;
use crate::inference::{Covariance, Estimate, Hypothesis, Optimum, Quantity, Replicates, Status, Test};
use crate::likelihood::{CoefficientMap, Role, Tally};
use crate::solve::{Counts, StopReason};

/// A verified optimum of a [`Model`] on a table. Printing it gives the summary.
///
/// It borrows nothing, so what needs the rows again, such as a profile, takes the table as an argument.
#[derive(Clone)]
pub struct Fit {
    pub(super) model: Model,
    pub(super) record: Record,
    /// How the solver ended, unless the fit was loaded.
    pub(super) run: Option<(StopReason, Counts)>,
}

/// All of a fit that is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) optimum: Optimum,
    /// The log-likelihood, or minus the loss of residuals.
    pub(super) value: f64,
    pub(super) penalty: Option<f64>,
    /// The number of coefficients estimated, or with a penalty their effective number.
    pub(super) coefficients: f64,
    /// The rows used, each counted by its frequency.
    pub(super) observations: f64,
    pub(super) groups: Option<usize>,
    pub(super) tally: Tally,
    pub(super) covariance: Covariance,
    pub(super) replicates: Replicates,
    /// Whether residuals have a loss other than their squares.
    pub(super) robust: bool,
}

impl Fit {
    /// A coefficient, on the link scale, by its name: `parameter:column`, with R's name for the column.
    pub fn coefficient(&self, name: &str) -> Result<Estimate> {
        let layout = &self.record.optimum.layout;
        match self.coefficients().swap_remove(layout.position(layout.find(name)?)) {
            (name, Estimate { status: Status::Omitted, .. }) => Err(ModelError::Omitted { name }.into()),
            (_, estimate) => Ok(estimate),
        }
    }

    /// Every coefficient with its name, the omitted and the fixed ones too.
    pub fn coefficients(&self) -> Vec<(String, Estimate)> {
        self.record.optimum.coefficients()
    }

    /// A constant parameter on its natural scale. An entry of a vector is `share[0]`, and of a matrix `sigma[1,0]`.
    pub fn parameter(&self, name: &str) -> Result<Estimate> {
        let layout = &self.record.optimum.layout;
        let entries = layout.parameters.iter().flat_map(|parameter| &parameter.entries).map(String::as_str);
        layout.entry(name).ok_or_else(|| ModelError::unknown("parameter", name, entries))?;
        self.estimate(name)
    }

    /// Every constant parameter on its natural scale, with its name.
    pub fn parameters(&self) -> Vec<(String, Estimate)> {
        let constants =
            self.record.optimum.layout.parameters.iter().filter(|parameter| parameter.encoding.is_constant());
        let named = |name: &String| Some((name.clone(), self.estimate(name.as_str()).ok()?));
        constants.flat_map(|parameter| &parameter.entries).filter_map(named).collect()
    }

    /// Any function of the coefficients, with its standard error by the delta method.
    pub fn estimate(&self, quantity: impl Into<Quantity>) -> Result<Estimate> {
        self.record.optimum.estimate(&quantity.into())
    }

    /// The covariance of [`Fit::coefficients`], with NaN for the omitted ones.
    pub fn covariance(&self) -> DMatrix<f64> {
        let (optimum, roles) = (&self.record.optimum, CoefficientMap::new(&self.record.optimum.layout).roles);
        DMatrix::from_fn(roles.len(), roles.len(), |row, column| match (&roles[row], &roles[column]) {
            (Role::Omitted, _) | (_, Role::Omitted) => f64::NAN,
            (left, right) => optimum.covariance_of(left.terms(), right.terms()),
        })
    }

    /// Tests restrictions by the estimates and this fit's covariance, whichever kind that is.
    pub fn wald_test(&self, hypothesis: &Hypothesis) -> Result<Test> {
        self.record.optimum.wald_test(hypothesis)
    }

    /// The maximised log-likelihood, without any penalty. For squared residuals it is that of normal errors,
    /// and under a robust loss NaN.
    pub fn log_likelihood(&self) -> f64 {
        let Record { value, observations, robust, .. } = self.record;
        match self.loss() {
            None => value,
            Some(_) if robust => f64::NAN,
            Some(loss) => {
                -0.5 * observations * (1.0 + (std::f64::consts::TAU * 2.0 * loss / observations).ln())
            }
        }
    }

    /// For residuals, the minimised sum of their losses: by default half the sum of their squares.
    pub fn loss(&self) -> Option<f64> {
        self.record.optimum.freedom.map(|_| -self.record.value)
    }

    /// What penalties, less log-priors, subtract from the log-likelihood at the estimates.
    pub fn penalty(&self) -> f64 {
        self.record.penalty.unwrap_or(0.0)
    }

    /// The number of things estimated. With a penalty it is their effective number, and for residuals it
    /// includes their variance.
    pub fn degrees_of_freedom(&self) -> f64 {
        self.record.coefficients + f64::from(self.loss().is_some())
    }

    /// Akaike's information criterion.
    pub fn aic(&self) -> f64 {
        2.0 * (self.degrees_of_freedom() - self.log_likelihood())
    }

    /// The Bayesian information criterion, with each row counted by its frequency weight.
    pub fn bic(&self) -> f64 {
        self.record.observations.ln() * self.degrees_of_freedom() - 2.0 * self.log_likelihood()
    }

    /// The number of rows used.
    pub fn rows(&self) -> usize {
        self.record.tally.used
    }

    /// Each column that made rows drop, with the number of rows that it is missing in.
    pub fn dropped(&self) -> &[(String, usize)] {
        &self.record.tally.missing
    }

    /// The test that ended the solver's run, unless the fit was loaded from a file.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.run.map(|run| run.0)
    }

    /// The work of the solver's run on all rows, unless the fit was loaded from a file.
    pub fn counts(&self) -> Option<Counts> {
        self.run.map(|run| run.1)
    }
}
