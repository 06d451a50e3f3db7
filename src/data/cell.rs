//! The Rust values that columns and tables are made from.

use std::{borrow::Cow, sync::Arc};

use nalgebra::DVector;

use super::{Column, LevelOrder, Table, factor::FactorBuilder};
use crate::Result;

/// A struct whose fields are the columns of a table. Derive it, and call [`Table::from_rows`].
///
/// A field takes `#[row(skip)]`, `#[row(rename = "name")]`, or `#[row(text)]` to become a factor through
/// its `Display`.
pub trait Row: Sized {
    /// A table with a row for each of `rows`.
    fn table(rows: &[Self]) -> Result<Table<'static>>;
}

/// A value that a column can hold: a number, a `bool`, text, or an `Option` of one of those.
#[diagnostic::on_unimplemented(
    message = "a column cannot hold `{Self}`",
    note = "use numbers, `bool`, text or an `Option` of those; in a `Row`, mark the field `#[row(text)]` or `#[row(skip)]`"
)]
pub trait Cell {
    /// A column of these values, with `None` for a missing one.
    fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static>
    where
        Self: 'c;

    /// A column that keeps the borrow or the allocation of `cells`, if it can use them as they are.
    #[doc(hidden)]
    fn adopt(cells: Cow<'_, [Self]>) -> Column<'_>
    where
        Self: Clone,
    {
        Self::collect(cells.iter().map(Some))
    }
}

impl Cell for f64 {
    fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static> {
        Column::numbers(cells.map(|cell| cell.copied().unwrap_or(f64::NAN)).collect::<Vec<_>>())
    }

    fn adopt(cells: Cow<'_, [Self]>) -> Column<'_> {
        Column::numbers(cells)
    }
}

macro_rules! number_cells {
    ($($number:ty),*) => {$(
        impl Cell for $number {
            fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static> {
                Column::numbers(cells.map(|cell| cell.map_or(f64::NAN, |&value| value as f64)).collect::<Vec<_>>())
            }
        }
    )*};
}
number_cells!(f32, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl Cell for bool {
    fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static> {
        Column::logical(cells.map(|cell| cell.map_or(f64::NAN, |&truth| f64::from(truth))).collect())
    }
}

macro_rules! text_cells {
    ($($text:ty),*) => {$(
        impl Cell for $text {
            fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static> where Self: 'c {
                let mut builder = FactorBuilder::default();
                cells.for_each(|cell| builder.push(cell.map(|text| &text[..])));
                Column::text(builder.finish(LevelOrder::Alphabetical))
            }
        }
    )*};
}
text_cells!(str, String, Box<str>, Arc<str>, Cow<'_, str>);

impl<T: Cell + ?Sized> Cell for &T {
    fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static>
    where
        Self: 'c,
    {
        T::collect(cells.map(Option::<&Self>::copied))
    }
}

impl<T: Cell> Cell for Option<T> {
    fn collect<'c>(cells: impl Iterator<Item = Option<&'c Self>>) -> Column<'static>
    where
        Self: 'c,
    {
        T::collect(cells.map(|cell| cell?.as_ref()))
    }
}

/// A vector, array or slice of [`Cell`]s. Borrowed `f64`s are used in place.
pub trait IntoColumn<'a> {
    /// The values as a column.
    fn into_column(self) -> Column<'a>;
}

impl<'a> IntoColumn<'a> for Column<'a> {
    fn into_column(self) -> Column<'a> {
        self
    }
}

impl<'a, T: Cell + Clone + 'a> IntoColumn<'a> for Vec<T> {
    fn into_column(self) -> Column<'a> {
        T::adopt(Cow::Owned(self))
    }
}

impl<'a, T: Cell, const N: usize> IntoColumn<'a> for [T; N] {
    fn into_column(self) -> Column<'a> {
        T::collect(self.iter().map(Some))
    }
}

impl<'a, T: Cell + Clone> IntoColumn<'a> for &'a [T] {
    fn into_column(self) -> Column<'a> {
        T::adopt(Cow::Borrowed(self))
    }
}

impl<'a, T: Cell + Clone> IntoColumn<'a> for &'a Vec<T> {
    fn into_column(self) -> Column<'a> {
        self.as_slice().into_column()
    }
}

impl<'a, T: Cell + Clone, const N: usize> IntoColumn<'a> for &'a [T; N] {
    fn into_column(self) -> Column<'a> {
        self.as_slice().into_column()
    }
}

impl<'a> IntoColumn<'a> for &'a DVector<f64> {
    fn into_column(self) -> Column<'a> {
        self.as_slice().into_column()
    }
}
