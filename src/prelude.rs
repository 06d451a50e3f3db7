//! The one import that a program needs: `use hessia::prelude::*;`.

pub use crate::data::{Csv, Row};
pub use crate::real::prelude::*;
pub use crate::solve::Loss::{Cauchy, Huber};
pub use crate::solve::{Solver, StepRule, Stop};
pub use crate::{Bootstrap, Covariance, Fit, Hypothesis, Level, Model, Quantity, Rows, Table};
pub use crate::{Parameters, Row, derived, likelihood, objective, residual};
