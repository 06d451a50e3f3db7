//! The one import that a program needs: `use hessia::prelude::*;`.

pub use crate::data::{Csv, Row};
pub use crate::real::prelude::*;
pub use crate::solve::Loss::{Cauchy, Huber};
pub use crate::solve::{Solver, StepRule, Stop};
pub use crate::{
    Bootstrap, Covariance, Estimate, Fit, Hypothesis, Interval, Level, Limit, Model, ModelComparison,
};
pub use crate::{Parameters, Quantity, Row, Rows, Status, Table, derived, likelihood, objective, residual};
