//! Which file and line each row of a table came from.

use std::sync::Arc;

use crate::error::RowLocation;

/// Rows from `row` up to the next run lie on consecutive lines of one file.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub row: usize,
    pub file: Option<Arc<str>>,
    pub line: Option<u64>,
}

/// The provenance of a table's rows. A table built in memory has no runs.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    runs: Arc<[Run]>,
    /// After `take_rows`, the row that the runs describe for each row of the table.
    picks: Option<Arc<[u32]>>,
    /// The rows of the same file in earlier batches.
    rows_before: usize,
}

impl Origin {
    pub fn new(runs: Vec<Run>, rows_before: usize) -> Self {
        Self { runs: runs.into(), picks: None, rows_before }
    }

    pub fn locate(&self, row: usize) -> RowLocation {
        let source = self.source_row(row);
        let run = self.runs[..self.runs.partition_point(|run| run.row <= source)].last();
        RowLocation {
            row: self.rows_before + row + 1,
            file: run.and_then(|run| run.file.clone()),
            line: run.and_then(|run| Some(run.line? + (source - run.row) as u64)),
        }
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        if self.runs.is_empty() {
            return Self::default();
        }
        let picks = rows.iter().map(|&row| self.source_row(row) as u32).collect();
        Self { runs: self.runs.clone(), picks: Some(picks), rows_before: 0 }
    }

    /// The origin of tables laid end to end, each given with its number of rows.
    pub fn concat<'o>(parts: impl Iterator<Item = (&'o Self, usize)>) -> Self {
        let mut runs = Vec::new();
        let mut start = 0;
        for (origin, rows) in parts {
            runs.push(Run { row: start, file: None, line: None });
            if origin.picks.is_some() {
                runs.extend((0..rows).map(|row| {
                    let RowLocation { file, line, .. } = origin.locate(row);
                    Run { row: start + row, file, line }
                }));
            } else {
                runs.extend(origin.runs.iter().map(|run| Run { row: start + run.row, ..run.clone() }));
            }
            start += rows;
        }
        Self::new(runs, 0)
    }

    fn source_row(&self, row: usize) -> usize {
        self.picks.as_ref().map_or(row, |picks| picks[row] as usize)
    }
}
