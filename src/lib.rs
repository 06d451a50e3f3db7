//! Maximum likelihood and optimisation on exact automatic derivatives.
//!
//! Write a function once, generic over [`Real`](real::Real). A macro derives the rest, and solvers get its exact
//! gradient and Hessian. `Ok` is always a verified optimum; anything else is an [`Error`] that names its cause.
//!
//! # Fitting a likelihood
//!
//! [`#[likelihood]`](macro@likelihood) takes the log-likelihood of one row. `#[data]` arguments are columns of a
//! [`Table`], and the others are parameters: constants, or linear predictors once a [`Model`] gives them a formula.
//!
//! ```
//! use hessia::prelude::*;
//!
//! #[likelihood]
//! fn lifetime<D: Real>(#[data] time: D, #[data] event: bool, #[positive] mean: D) -> D {
//!     if event { -mean.ln() - time / mean } else { -time / mean }
//! }
//!
//! #[derived]
//! fn half_life<D: Real>(mean: D) -> D {
//!     mean * 2f64.ln()
//! }
//!
//! let table = Table::new()
//!     .with("time", [2.0, 5.0, 3.0, 9.0, 14.0, 7.0])?
//!     .with("event", [true, true, false, true, true, false])?
//!     .with("arm", ["control", "control", "control", "treated", "treated", "treated"])?;
//! let fit = lifetime::model().formula("mean ~ arm").fit(&table)?;
//! println!("{fit}");
//! assert!((fit.coefficient("mean:armtreated")?.estimate - 3f64.ln()).abs() < 1e-8);
//!
//! // Any function of the parameters has an estimate, an interval, a test and predictions.
//! let treated = half_life::quantity().at("arm", "treated");
//! println!("{}, profile interval {}", fit.estimate(&treated)?, fit.profile_interval(&treated, 0.95, &table)?);
//! # Ok::<(), hessia::Error>(())
//! ```
//!
//! A [`Fit`] has the rest of the inference, and [`families`] has ready-made likelihoods.
//!
//! # Minimising an objective
//!
//! [`#[objective]`](macro@objective) takes the variables first: a slice, or a struct of your own that derives
//! [`Parameters`]. `with` binds the other arguments and gives an [`Objective`](optimize::Objective).
//!
//! ```
//! use hessia::prelude::*;
//!
//! #[objective]
//! fn bowl<D: Real>(x: &[D], centre: f64) -> D {
//!     x.iter().map(|&x| (x - centre).cosh()).sum()
//! }
//!
//! let objective = bowl::with(3.0);
//! assert_eq!(objective.hessian(&[3.0, 3.0])?[(0, 0)], 1.0);
//! let best = objective.minimize(&[0.0, 1.0])?;
//! let again = objective.minimize_with(&[0.0, 1.0], Solver::lbfgs())?;
//! assert!((best.point[0] - 3.0).abs() < 1e-8 && (again.point[1] - 3.0).abs() < 1e-8);
//! # Ok::<(), hessia::Error>(())
//! ```
//!
//! [`#[residual]`](macro@residual) does the same for least squares, and [`solve`] has the solvers. The manual is
//! in the folder `docs` of the source.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `parquet` | reading Parquet files |
//! | `distributed` | fits over several processes or machines |
//! | `argmin` | an objective as a problem for argmin's solvers |

// The macros name this crate as `::hessia`, and the ready-made families use them from inside it.
extern crate self as hessia;

pub mod data;
pub mod distributed;
pub mod error;
pub mod families;
mod fit;
mod graph;
mod inference;
#[doc(hidden)]
pub mod likelihood;
mod linalg;
pub mod objective;
pub mod optimize;
pub mod parameters;
pub mod plot;
pub mod prelude;
pub mod real;
mod simd;
pub mod solve;
#[doc(hidden)]
pub mod tape;
mod text;

pub use data::Table;
pub use error::{Error, Result};
pub use fit::{Contributions, Fit, GroupEffect, Model, ModelComparison, Sample, Start};
pub use hessia_macros::{Parameters, Row, derived, likelihood, objective, residual};
pub use inference::{
    Bootstrap, Covariance, Estimate, Hypothesis, Interval, LikelihoodProfile, Limit, Quantity, Setting,
    Status, Test, TestKind,
};
pub use likelihood::{Level, Rows};
pub use nalgebra;

/// The tests compile and run every listing in the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal),*) => {$(#[doc = include_str!($path)] struct $name;)*};
    }
    pages!(
        Readme: "../README.md",
        ComingFrom: "../docs/coming-from.md",
        Data: "../docs/data.md",
        Errors: "../docs/errors.md",
        Functions: "../docs/functions.md",
        Inference: "../docs/inference.md",
        Likelihoods: "../docs/likelihoods.md",
        ManyMachines: "../docs/many-machines.md",
        Objectives: "../docs/objectives.md",
        Solvers: "../docs/solvers.md"
    );
}
