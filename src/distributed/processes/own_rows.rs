//! The rows that one process brings to a fit.

use std::hash::Hasher;

use super::team::Team;
use crate::Result;
use crate::data::Table;
use crate::distributed::files::{Files, OpenFiles};
use crate::likelihood::Resolved;

/// The share of one process: a `&Table`, or anything that converts into [`Files`]. It may be empty.
#[derive(Debug)]
pub struct OwnRows<'t>(Source<'t, Files>);

#[derive(Debug)]
pub(super) enum Source<'t, F = OpenFiles> {
    Table(&'t Table<'t>),
    Files(F),
}

impl<F: Into<Files>> From<F> for OwnRows<'_> {
    fn from(files: F) -> Self {
        Self(Source::Files(files.into()))
    }
}

impl<'t, 'v: 't> From<&'t Table<'v>> for OwnRows<'t> {
    fn from(table: &'t Table<'v>) -> Self {
        Self(Source::Table(table))
    }
}

impl<'t> OwnRows<'t> {
    pub(super) fn open(self) -> Result<Source<'t>> {
        Ok(match self.0 {
            Source::Table(table) => Source::Table(table),
            Source::Files(files) => Source::Files(files.open()?),
        })
    }
}

/// Something that only the same rows have in common, and what to call them.
pub(super) type Mark = (u64, String);

impl<'t> Source<'t> {
    pub(super) fn header(&self) -> Option<Vec<String>> {
        match self {
            Self::Table(table) => Some(table.names().into_iter().map(str::to_owned).collect::<Vec<_>>())
                .filter(|names| !names.is_empty()),
            Self::Files(files) => files.header(),
        }
    }

    pub(super) fn marks(&self) -> Vec<Mark> {
        match self {
            Self::Table(table) => mark_of_table(table).into_iter().collect(),
            Self::Files(files) => files
                .0
                .iter()
                .filter_map(|file| Some((file.stamp()?, file.path().display().to_string())))
                .collect(),
        }
    }

    /// The columns of the model, as one table for each file.
    pub(super) fn load(&self, team: &Team, resolved: &Resolved) -> Result<Vec<Table<'t>>> {
        match self {
            Self::Table(table) if table.rows() == 0 => Ok(Vec::new()),
            Self::Table(table) => Ok(vec![table.select(resolved.columns())?]),
            Self::Files(files) => {
                let columns = files.columns(resolved)?;
                files
                    .0
                    .iter()
                    .map(|file| team.check_health().and_then(|()| file.read(Some(&columns))))
                    .collect()
            }
        }
    }
}

/// Two short tables, or two of counts alone, may be equal by chance, and have no mark.
fn mark_of_table(table: &Table) -> Option<Mark> {
    const LEAST_ROWS: usize = 100;
    let is_measured = |name: &&str| {
        let range = table.column(name).ok().and_then(|column| column.range());
        range.is_some_and(|range| !range.all_integers && range.min < range.max)
    };
    let names = table.names();
    names.iter().find(|name| is_measured(name)).filter(|_| table.rows() >= LEAST_ROWS)?;
    let mut hasher = rustc_hash::FxHasher::default();
    for name in names {
        match table.numbers(name) {
            Ok(values) => values.iter().for_each(|value| hasher.write_u64(value.to_bits())),
            Err(_) => {
                let factor = table.factor(name).ok()?;
                factor.codes.iter().for_each(|&code| hasher.write_u32(code));
                factor.levels.iter().for_each(|level| hasher.write(level.as_bytes()));
            }
        }
    }
    Some((hasher.finish(), format!("the same table of {} rows", table.rows())))
}
