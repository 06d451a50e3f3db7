//! The options of a fit.

use std::path::PathBuf;

use super::start::{Sample, Start};
use crate::inference::{Covariance, Penalty, Quantity};
use crate::likelihood::{Function, Specification, Weights};
use crate::solve::{Loss, Solver};

/// A likelihood with its formulas and options, ready to be fitted to any table.
///
/// Get one from `name::model()`, where `name` has the attribute [`#[likelihood]`](crate::likelihood) or
/// [`#[residual]`](crate::residual). A model can be shared between threads and fitted any number of times.
/// Options are checked when it is fitted.
///
/// ```
/// use hessia::prelude::*;
///
/// #[likelihood]
/// fn counts<D: Real>(#[data(count)] y: D, #[positive] mean: D) -> D {
///     y * mean.ln() - mean - (y + 1.0).ln_gamma()
/// }
///
/// let table = Table::new().with("y", [1, 2, 3, 4, 6, 8])?.with("dose", [0, 0, 0, 1, 1, 1])?;
/// let fit = counts::model().formula("y ~ dose").fit(&table)?;
/// assert!((fit.coefficient("mean:dose")?.estimate - 3f64.ln()).abs() < 1e-8);
/// # Ok::<(), hessia::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a model does nothing until it is fitted"]
pub struct Model {
    pub(super) function: Function,
    /// `Some` where the function gives residuals.
    pub(super) loss: Option<Loss>,
    /// A loss was given to a likelihood.
    pub(super) stray_loss: bool,
    pub(super) specification: Specification,
    pub(super) start: Start,
    pub(super) family_starts: Option<fn(&Sample) -> Vec<Start>>,
    pub(super) relabel: Option<fn(&Start) -> Option<Start>>,
    pub(super) solver: Option<Solver>,
    pub(super) covariance: Option<Covariance>,
    pub(super) penalties: Vec<Penalty>,
    pub(super) checkpoint: Option<PathBuf>,
}

impl Model {
    #[doc(hidden)]
    pub fn of_likelihood(function: Function) -> Self {
        Self {
            function,
            loss: None,
            stray_loss: false,
            specification: Specification::default(),
            start: Start::new(),
            family_starts: None,
            relabel: None,
            solver: None,
            covariance: None,
            penalties: Vec::new(),
            checkpoint: None,
        }
    }

    #[doc(hidden)]
    pub fn of_residual(function: Function) -> Self {
        Self { loss: Some(Loss::Squared), ..Self::of_likelihood(function) }
    }

    #[doc(hidden)]
    pub fn starts_from(self, starts: fn(&Sample) -> Vec<Start>) -> Self {
        Self { family_starts: Some(starts), ..self }
    }

    #[doc(hidden)]
    pub fn relabelled_by(self, relabel: fn(&Start) -> Option<Start>) -> Self {
        Self { relabel: Some(relabel), ..self }
    }

    /// Makes a parameter a linear predictor, behind its link, by a formula as R reads it.
    ///
    /// The left side names the parameter: `"scale ~ age + sex"`. If it names a column instead, that column is
    /// the first `#[data]` argument, and the right side belongs to the first parameter.
    pub fn formula(mut self, formula: impl Into<String>) -> Self {
        self.specification.formulas.push((None, formula.into()));
        self
    }

    /// Gives a parameter the right side of a formula, such as `"age + sex"`, whatever the columns are called.
    pub fn formula_for(mut self, parameter: &str, right_side: impl Into<String>) -> Self {
        self.specification.formulas.push((Some(parameter.to_owned()), right_side.into()));
        self
    }

    /// Reads a `#[data]` argument from `column`, and not from the column of its own name.
    pub fn column(mut self, argument: &str, column: &str) -> Self {
        self.specification.renamed.push((argument.to_owned(), column.to_owned()));
        self
    }

    /// Compares the other levels of a factor with `level`, and not with the first.
    pub fn baseline(mut self, column: &str, level: &str) -> Self {
        self.specification.baselines.push((column.to_owned(), level.to_owned()));
        self
    }

    /// Counts each row as many times as `column` says.
    pub fn frequency_weights(mut self, column: &str) -> Self {
        self.specification.weights = Some(Weights::Frequency(column.to_owned()));
        self
    }

    /// Weights each row by the inverse of its chance of being sampled. Standard errors are then the sandwich,
    /// unless they are clustered or bootstrapped.
    pub fn sampling_weights(mut self, column: &str) -> Self {
        self.specification.weights = Some(Weights::Sampling(column.to_owned()));
        self
    }

    /// Calls a likelihood of [`Rows`](crate::Rows) once for each level of `column`, and not once for the table.
    pub fn group(mut self, column: &str) -> Self {
        self.specification.group = Some(column.to_owned());
        self
    }

    /// Integrates a random intercept by adaptive Gauss-Hermite quadrature with this many nodes, from 1 to 100.
    /// The default, 1, is the Laplace approximation.
    pub fn nodes(mut self, nodes: usize) -> Self {
        self.specification.nodes = Some(nodes);
        self
    }

    /// Starts a parameter, on its natural scale, or a coefficient, on the link scale, at `value`. Whatever is
    /// given no start gets one automatically.
    pub fn start(mut self, name: &str, value: f64) -> Self {
        self.start = self.start.with(name, value);
        self
    }

    /// Holds a parameter, on its natural scale, or a coefficient, on the link scale, at `value`.
    pub fn fix(mut self, name: &str, value: f64) -> Self {
        self.specification.fixed.push((name.to_owned(), value));
        self
    }

    /// Uses `solver`, and not Newton's method in a trust region. It works on centred and scaled columns.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver: Some(solver), ..self }
    }

    /// Writes the best point to this file, atomically, after each pass over the data, and starts from the
    /// file if it exists. The file stays when the fit is done.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Chooses how standard errors are found: a [`Covariance`], or a [`Bootstrap`](crate::Bootstrap).
    pub fn covariance(mut self, covariance: impl Into<Covariance>) -> Self {
        let covariance = covariance.into();
        self.specification.cluster = covariance.cluster().map(str::to_owned);
        Self { covariance: Some(covariance), ..self }
    }

    /// Minimises this loss of the residuals of a [`#[residual]`](crate::residual), and not their squares.
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss: self.loss.and(Some(loss)), stray_loss: self.loss.is_none(), ..self }
    }

    /// Subtracts `strength / 2` times the sum of the squares of these coefficients from the log-likelihood.
    /// The name of a parameter stands for all its slopes.
    pub fn ridge<S: Into<String>>(
        mut self,
        strength: f64,
        coefficients: impl IntoIterator<Item = S>,
    ) -> Self {
        self.penalties
            .push(Penalty::Ridge { strength, names: coefficients.into_iter().map(Into::into).collect() });
        self
    }

    /// Subtracts a smooth [`#[derived]`](crate::derived) function of the coefficients from the log-likelihood.
    pub fn penalty(mut self, quantity: Quantity) -> Self {
        self.penalties.push(Penalty::Smooth { quantity, factor: -1.0 });
        self
    }

    /// Adds a smooth [`#[derived]`](crate::derived) function of the coefficients to the log-likelihood.
    pub fn log_prior(mut self, quantity: Quantity) -> Self {
        self.penalties.push(Penalty::Smooth { quantity, factor: 1.0 });
        self
    }
}
