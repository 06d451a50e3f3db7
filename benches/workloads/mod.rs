//! What the criterion benchmarks and the comparison with peers both time.

pub mod simulation;
pub mod textbook;

use hessia::Model;
use simulation::Law;

/// A model, and the law that its rows are drawn from.
pub struct Workload {
    pub law: Law,
    /// The columns of the first predictor, the intercept among them.
    pub columns: usize,
    pub model: Model,
}

impl Workload {
    /// `model` with its first parameter linear in all the columns.
    pub fn regression(law: Law, columns: usize, model: Model) -> Self {
        Self { law, columns, model: model.formula(format!("y ~ {}", terms(columns))) }
    }

    /// `model` with every parameter constant.
    pub fn constant(law: Law, model: Model) -> Self {
        Self { law, columns: 1, model }
    }

    /// A likelihood of [`textbook`], with no start given.
    pub fn textbook(name: &str) -> Option<Self> {
        use textbook::*;
        Some(match name {
            "logit_tall" => Self::regression(Law::Logit, 20, logit::model()),
            "logit_wide" => Self::regression(Law::Logit, 100, logit::model()),
            "logit_small" => Self::regression(Law::Logit, 5, logit::model()),
            "weibull" => Self::regression(Law::Weibull, 10, weibull::model()),
            "negbin" => Self::regression(Law::Negbin, 10, negbin::model()),
            "zip" => Self::regression(Law::Zip, 10, zip::model().formula_for("zero", terms(5))),
            "mixture" => Self::constant(Law::Mixture, mixture::model()),
            "garch" => Self::constant(Law::Garch, garch::model().column("ret", "y")),
            "branches" => Self::regression(Law::Normal, 10, branches::model()),
            "conditional_logit" => Self::regression(Law::Choice, 6, conditional_logit::model().group("g")),
            _ => return None,
        })
    }
}

/// The right side of a formula with this many columns, the intercept among them.
pub fn terms(columns: usize) -> String {
    (1..columns).map(|column| format!("x{column}")).collect::<Vec<_>>().join(" + ")
}
