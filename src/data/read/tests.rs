use std::{fmt::Write, path::PathBuf};

use super::{Csv, DataFile};
use crate::{Result, data::Table};

const ROWS: usize = 200_000;

/// A file of three batches, whose last row is `last`.
fn large_file(folder: &tempfile::TempDir, last: &str) -> PathBuf {
    let mut text = "x,late,flag,word,padding\n".to_owned();
    for row in 0..ROWS {
        let word = if row == 0 { "maybe" } else { "TRUE" };
        writeln!(text, "{row},,TRUE,{word},{:080}", 0).unwrap();
    }
    let path = folder.path().join("large.csv");
    std::fs::write(&path, text + last).unwrap();
    path
}

fn pass(file: &DataFile, columns: &[&str]) -> Result<Vec<Table<'static>>> {
    file.batches(&super::csv::owned(columns))?.collect()
}

#[test]
fn batches_add_up_to_the_file_at_every_pass() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = large_file(&folder, "-1,text,FALSE,FALSE,0\n");
    let file = DataFile::open(&path, &Csv::new())?;
    assert_eq!(file.names(), ["x", "late", "flag", "word", "padding"]);
    for _ in 0..2 {
        let batches = pass(&file, &["word", "x", "late", "flag"])?;
        assert_eq!(batches.len(), 3);
        let location = batches[2].locate(batches[2].rows() - 1);
        assert_eq!((location.row, location.line), (ROWS + 1, Some(ROWS as u64 + 2)));
        let whole = Table::concat(&batches)?;
        assert!(whole.numbers("x")?.iter().copied().eq((0..ROWS as i32).chain([-1]).map(f64::from)));
        assert_eq!(*whole.factor("word")?.levels, ["FALSE", "maybe", "TRUE"]);
        assert_eq!(whole.factor("late")?.label(ROWS), Some("text"));
    }
    std::fs::write(&path, "x\n1\n").unwrap();
    assert!(pass(&file, &["x"]).unwrap_err().to_string().contains("changed"));
    Ok(())
}

#[test]
fn a_column_cannot_change_kind_between_batches() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let file = DataFile::open(&large_file(&folder, "12o,,perhaps,TRUE,0\n"), &Csv::new())?;
    for (column, value) in [("x", "12o"), ("flag", "perhaps")] {
        let message = pass(&file, &[column]).unwrap_err().to_string();
        assert!(message.contains(value) && message.contains("row 200001 (line 200002 of"), "{message}");
    }
    Ok(())
}

#[test]
fn truth_is_read_however_it_is_written() -> Result<()> {
    let table = Csv::new().parse("a,b,c,d,e\nYes,true,1,T,2\nno,False,0,F,1\nNA,,.,,0\n")?;
    for name in ["a", "b", "c", "d"] {
        let truths = table.logical(name)?;
        assert_eq!((&truths.values[..2], truths.missing), (&[1.0, 0.0][..], 1));
    }
    assert!(table.logical("e").unwrap_err().to_string().contains("row 1 (line 2"));
    Ok(())
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_is_read_in_batches() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/fixtures/types.parquet");
    let file = DataFile::open(path.as_ref(), &Csv::new())?;
    let whole = Table::concat(&pass(&file, &["plan", "long"])?)?;
    assert_eq!(whole.numbers("long")?, [1e12, -1.0, 0.0, 1.0, 2.0]);
    assert_eq!(whole.locate(4).to_string(), format!("row 5 (in {path})"));
    Ok(())
}
