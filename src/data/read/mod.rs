//! Reading tables from files.

use std::path::Path;

use super::{
    Column, LevelOrder, Table,
    factor::FactorBuilder,
    number_text::parse_number,
    origin::{Origin, Run},
};
use crate::error::{DataError, Result};

impl Table<'static> {
    /// Reads a CSV file with a header.
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        let file = path.as_ref().display().to_string();
        let failed = |error: csv::Error| DataError::Io { file: file.clone(), source: error.into() };
        let mut reader = csv::Reader::from_path(path).map_err(failed)?;
        let header = reader.headers().map_err(failed)?.clone();
        let records = reader.records().collect::<Result<Vec<_>, _>>().map_err(failed)?;
        let column = |index: usize| {
            let cells = || {
                records.iter().map(|record| Some(&record[index]).filter(|cell| !["", "NA"].contains(cell)))
            };
            let numbers: Option<Vec<f64>> =
                cells().map(|cell| cell.map_or(Some(f64::NAN), parse_number)).collect();
            numbers.map(Column::numbers).unwrap_or_else(|| {
                let mut builder = FactorBuilder::default();
                cells().for_each(|cell| builder.push(cell));
                Column::text(builder.finish(LevelOrder::Alphabetical))
            })
        };
        let columns = header.iter().enumerate().map(|(index, name)| (name.into(), column(index))).collect();
        let run = Run { row: 0, file: Some(file.as_str().into()), line: Some(2) };
        Self::assemble(columns, records.len(), Origin::new(vec![run], 0))
    }
}
