//! Dense linear algebra on slices. Matrices are stored column by column.

mod cholesky;
mod vector;

pub(crate) use cholesky::Cholesky;
pub(crate) use vector::*;
