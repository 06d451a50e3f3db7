//! Tables, the files that they are read from, and the formulas that turn them into design matrices.

mod cell;
mod column;
mod design;
mod excerpt;
mod factor;
mod formula;
mod levels;
mod number_text;
mod origin;
mod read;
mod row_set;
mod table;
mod view;

pub use cell::{Cell, IntoColumn, Row};
pub use column::Column;
pub(crate) use column::NumericColumn;
pub(crate) use design::{Design, Encoding, LevelSurvey, Piece};
pub(crate) use excerpt::Excerpt;
pub(crate) use factor::FactorColumn;
pub use formula::Formula;
pub(crate) use formula::Terms;
pub(crate) use levels::LevelOrder;
pub use read::Csv;
pub(crate) use read::{Batches, DataFile};
pub(crate) use row_set::RowSet;
pub use table::Table;

pub use crate::error::RowLocation;
