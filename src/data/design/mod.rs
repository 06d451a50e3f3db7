//! From terms to the columns of a design matrix: which there are, and their values in a table.

mod encoding;
mod matrix;
mod survey;
#[cfg(test)]
mod tests;

pub(crate) use encoding::Encoding;
pub(crate) use matrix::{Design, Piece};
pub(crate) use survey::LevelSurvey;
