//! Tables, files and formulas, as a user meets them.

mod csv;
mod formula;
mod fuzz;
#[cfg(feature = "parquet")]
mod parquet;
mod table;

use hessia::{Result, data::Table};

/// Each column as `name=value,value`, with `?` for a missing value and text in quotes.
fn show(table: &Table) -> String {
    let column = |name: &str| {
        let quote = if table.numbers(name).is_ok() { "" } else { "'" };
        let cell = |cell: Option<String>| cell.map_or("?".to_owned(), |text| format!("{quote}{text}{quote}"));
        format!("{name}={}", table.text(name).unwrap().into_iter().map(cell).collect::<Vec<_>>().join(","))
    };
    table.names().into_iter().map(column).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, expected: &[&str]) {
    let message = result.expect_err(&expected.join(" ")).to_string();
    assert!(expected.iter().all(|part| message.contains(part)), "expected {expected:?} in: {message}");
}
