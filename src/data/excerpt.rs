//! Some rows of a table, in a form that can be sent to another process.

use serde::{Deserialize, Serialize};

use super::{Column, FactorColumn, LevelOrder, Table, column::Values, origin::Origin, row_set::pick};
use crate::Result;

/// Rows apart from their files. Every column keeps its kind, whatever the chosen values look like.
#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    columns: Vec<(String, Cells)>,
    rows: usize,
}

#[derive(Serialize, Deserialize)]
enum Cells {
    Numbers(Vec<f64>),
    Logical(Vec<f64>),
    Factor { codes: Vec<u32>, levels: Vec<String>, order: LevelOrder },
}

impl Excerpt {
    pub(crate) fn new(table: &Table, rows: &[usize]) -> Result<Self> {
        let cells = |name: &str| {
            let cells = match table.column(name)?.values() {
                Values::Numbers(numbers) => Cells::Numbers(pick(&numbers.values, rows)),
                Values::Logical(truths) => Cells::Logical(pick(&truths.values, rows)),
                Values::Factor(factor, _) => {
                    let FactorColumn { codes, levels, order, .. } = factor.take(rows);
                    Cells::Factor { codes: codes.into_owned(), levels: levels.to_vec(), order }
                }
            };
            Ok((name.to_owned(), cells))
        };
        Ok(Self { columns: table.names().into_iter().map(cells).collect::<Result<_>>()?, rows: rows.len() })
    }

    /// The rows of `excerpts`, end to end.
    pub(crate) fn join(excerpts: impl IntoIterator<Item = Self>) -> Result<Table<'static>> {
        let filled = excerpts.into_iter().filter(|excerpt| excerpt.rows > 0);
        Table::concat(&filled.map(Self::into_table).collect::<Result<Vec<_>>>()?)
    }

    fn into_table(self) -> Result<Table<'static>> {
        let column = |cells| match cells {
            Cells::Numbers(values) => Column::numbers(values),
            Cells::Logical(values) => Column::logical(values),
            Cells::Factor { codes, levels, order } => {
                Column::categories(FactorColumn::new(codes, levels.into(), order))
            }
        };
        let columns = self.columns.into_iter().map(|(name, cells)| (name.into(), column(cells)));
        Table::assemble(columns.collect(), self.rows, Origin::default())
    }
}
