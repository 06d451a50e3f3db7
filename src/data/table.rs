//! Named columns of equal length.

use std::{fmt, sync::Arc};

use nalgebra::DMatrix;
use rustc_hash::FxHashSet;

use super::{Column, FactorColumn, IntoColumn, LevelOrder, Row, origin::Origin};
use crate::error::{DataError, Result, RowLocation, nearest_name};

/// Rows and levels are indexed by `u32`, whose last value marks a missing one.
const MAX_ROWS: usize = u32::MAX as usize - 1;

/// Named columns of numbers, truth values or text. Cloning a table or selecting columns copies no values.
///
/// ```
/// use hessia::data::Table;
///
/// let dose = vec![0.5, 1.0, 2.0];
/// let table = Table::new()
///     .with("dose", &dose)? // borrowed
///     .with("cured", [Some(false), None, Some(true)])?
///     .with("ward", ["east", "west", "east"])?;
/// assert_eq!(table.take_rows(&[2, 0])?.numbers("dose")?, [2.0, 0.5]);
/// # Ok::<(), hessia::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Table<'a> {
    columns: Vec<(Arc<str>, Arc<Column<'a>>)>,
    rows: usize,
    origin: Origin,
}

impl Table<'static> {
    /// A table with a column for each field of a struct that derives [`Row`].
    pub fn from_rows<T: Row>(rows: &[T]) -> Result<Self> {
        T::table(rows)
    }

    /// A table of no rows, against which names can be looked up.
    pub(crate) fn header(names: &[String]) -> Result<Self> {
        let columns = names.iter().map(|name| (name.as_str().into(), Column::numbers(Vec::new())));
        Self::assemble(columns.collect(), 0, Origin::default())
    }

    /// The rows of `tables`, end to end. They must have the same columns, in any order.
    pub fn concat<'t, 'v: 't>(tables: impl IntoIterator<Item = &'t Table<'v>>) -> Result<Self> {
        let tables: Vec<_> = tables.into_iter().collect();
        let Some(first) = tables.first() else { return Ok(Self::new()) };
        for table in tables.iter().filter(|table| table.columns.len() > first.columns.len()) {
            first.select(table.names())?;
        }
        let join = |name: &str| {
            let parts = tables.iter().map(|table| table.column(name)).collect::<Result<Vec<_>>>()?;
            Ok((name.into(), Column::concat(name, &parts)?))
        };
        Self::assemble(
            first.names().into_iter().map(join).collect::<Result<_>>()?,
            tables.iter().map(|table| table.rows).sum(),
            Origin::concat(tables.iter().map(|table| (&table.origin, table.rows))),
        )
    }
}

impl<'a> Table<'a> {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table that borrows the columns of `matrix`. NaN is a missing value.
    pub fn from_matrix(matrix: &'a DMatrix<f64>, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let names: Vec<Arc<str>> = names.into_iter().map(|name| name.as_ref().into()).collect();
        let (rows, columns) = matrix.shape();
        if names.len() != columns {
            return Err(DataError::NameCount { names: names.len(), columns }.into());
        }
        let values = (0..columns).map(|index| Column::numbers(&matrix.as_slice()[index * rows..][..rows]));
        Self::assemble(names.into_iter().zip(values).collect(), rows, Origin::default())
    }

    /// A table of `columns`, each of which is `rows` long.
    pub(super) fn assemble(
        columns: Vec<(Arc<str>, Column<'a>)>,
        rows: usize,
        origin: Origin,
    ) -> Result<Self> {
        let columns = columns.into_iter().map(|(name, column)| (name, Arc::new(column))).collect();
        Self { columns, rows: within_limit(rows)?, origin }.with_distinct_names()
    }

    fn with_distinct_names(self) -> Result<Self> {
        let mut seen = FxHashSet::default();
        match self.columns.iter().find(|(name, _)| !seen.insert(name)) {
            Some((name, _)) => Err(DataError::DuplicateColumn { name: name.to_string() }.into()),
            None => Ok(self),
        }
    }

    /// Adds a column, or replaces the one of that name. `None` and NaN are missing values.
    pub fn with(mut self, name: impl AsRef<str>, values: impl IntoColumn<'a>) -> Result<Self> {
        self.insert(name.as_ref(), values.into_column())?;
        Ok(self)
    }

    fn insert(&mut self, name: &str, column: Column<'a>) -> Result<()> {
        if self.columns.is_empty() && self.rows == 0 {
            self.rows = within_limit(column.len())?;
        } else if column.len() != self.rows {
            let (found, expected) = (column.len(), self.rows);
            return Err(DataError::ColumnLength { name: name.to_owned(), found, expected }.into());
        }
        match self.position(name) {
            Some(index) => self.columns[index].1 = Arc::new(column),
            None => self.columns.push((name.into(), Arc::new(column))),
        }
        Ok(())
    }

    /// Makes `column` a factor whose levels are in this order. The first is the baseline, and an ordered
    /// model takes them as ascending. A value that is not listed is an error.
    pub fn with_levels(self, column: &str, order: impl IntoIterator<Item: ToString>) -> Result<Self> {
        let known: Vec<String> = order.into_iter().map(|level| level.to_string()).collect();
        let mut seen = FxHashSet::default();
        if let Some(level) = known.iter().find(|level| !seen.insert(*level)) {
            return Err(DataError::DuplicateLevel { column: column.to_owned(), level: level.clone() }.into());
        }
        let factor = self.factor(column)?;
        let positions = factor.positions_in(&known);
        if let Some((row, level)) = factor.find(|code| positions[code].is_none()) {
            let (column, level) = (column.to_owned(), level.to_owned());
            return Err(DataError::UnseenLevel { column, level, location: self.locate(row), known }.into());
        }
        let recoded: Vec<u32> = positions.iter().map(|code| code.unwrap_or(FactorColumn::MISSING)).collect();
        let codes = factor.spread(&recoded, FactorColumn::MISSING);
        self.with(column, Column::categories(FactorColumn::new(codes, known.into(), LevelOrder::Given)))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|(name, _)| &**name).collect()
    }

    /// Whether a column has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// A table of these columns, which shares their values with this one.
    pub fn select(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let columns =
            names.into_iter().map(|name| self.entry(name.as_ref()).cloned()).collect::<Result<_>>()?;
        Self { columns, rows: self.rows, origin: self.origin.clone() }.with_distinct_names()
    }

    /// A copy of the rows at these indices, which count from 0 and may repeat.
    pub fn take_rows(&self, rows: &[usize]) -> Result<Table<'static>> {
        if let Some(&index) = rows.iter().find(|&&row| row >= self.rows) {
            return Err(DataError::RowOutOfRange { index, rows: self.rows }.into());
        }
        let columns = self.columns.iter().map(|(name, column)| (name.clone(), column.take(rows))).collect();
        Table::assemble(columns, rows.len(), self.origin.take(rows))
    }

    pub(crate) fn column(&self, name: &str) -> Result<&Column<'a>> {
        Ok(&self.entry(name)?.1)
    }

    /// Where the row at this index is, for a message.
    pub(crate) fn locate(&self, row: usize) -> RowLocation {
        self.origin.locate(row)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|(candidate, _)| **candidate == *name)
    }

    fn entry(&self, name: &str) -> Result<&(Arc<str>, Arc<Column<'a>>)> {
        let index = self.position(name).ok_or_else(|| unknown_column(name, self.names()))?;
        Ok(&self.columns[index])
    }
}

pub(super) fn unknown_column<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> DataError {
    DataError::UnknownColumn { name: name.to_owned(), nearest: nearest_name(name, known) }
}

fn within_limit(rows: usize) -> Result<usize> {
    if rows > MAX_ROWS {
        let (what, remedy) = (format!("a table of {rows} rows"), "stream the data or split it into shards");
        return Err(DataError::TooLarge { what, limit: MAX_ROWS, remedy }.into());
    }
    Ok(rows)
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Table of {} rows ", self.rows)?;
        formatter
            .debug_map()
            .entries(self.columns.iter().map(|(name, column)| (name, column.kind())))
            .finish()
    }
}
