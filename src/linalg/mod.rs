//! Dense linear algebra on slices. Matrices are stored column by column.

mod cholesky;
mod hull;
mod qr;
mod rank;
mod symmetric;
mod vector;

pub(crate) use cholesky::Cholesky;
pub(crate) use hull::Hull;
pub(crate) use qr::Qr;
pub(crate) use rank::dependent_columns;
pub(crate) use symmetric::{isolate, mirror};
pub(crate) use vector::*;
