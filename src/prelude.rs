//! The one import that a program needs: `use hessia::prelude::*;`.

pub use crate::{Parameters, Row, objective, residual};
