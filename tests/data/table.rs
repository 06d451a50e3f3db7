use hessia::{
    Result, Row,
    data::{Csv, Table},
    nalgebra::DMatrix,
};

use crate::{assert_refused, show};

#[test]
fn columns_come_from_rust_values() -> Result<()> {
    let table = Table::new()
        .with("a", vec![1.5, f64::NAN])?
        .with("b", [Some(2u8), None])?
        .with("c", &[true, false][..])?
        .with("d", vec![None, Some("x".to_owned())])?
        .with("a", [0.5f32, 1.0])?;
    assert_eq!(show(&table), "a=0.5,1 b=2,? c=TRUE,FALSE d=?,'x'");
    assert_refused(table.clone().with("e", [1]), &["1 values", "2 rows"]);
    assert_refused(table.numbers("d"), &["row 2", "\"x\""]);
    assert_refused(table.select(["a", "a"]), &["two columns"]);
    assert_refused(table.take_rows(&[2]), &["out of range"]);
    Ok(())
}

#[test]
fn slices_and_matrices_are_not_copied() -> Result<()> {
    let (values, matrix) = (vec![1.0, 2.0], DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 3.0, 4.0]));
    let table = Table::from_matrix(&matrix, ["a", "b"])?.with("c", &values)?.select(["c", "b"])?;
    assert!(std::ptr::eq(table.numbers("c")?, &values[..]));
    assert!(std::ptr::eq(table.numbers("b")?, &matrix.as_slice()[2..]));
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| show(&table)).join().unwrap()), "c=1,2 b=2,4");
    assert_refused(Table::from_matrix(&matrix, ["a"]), &["1 names", "2 columns"]);
    Ok(())
}

#[test]
fn structs_are_rows() -> Result<()> {
    #[derive(Row)]
    struct Visit<'a> {
        clicked: bool,
        r#type: &'a str,
        #[row(rename = "age.years")]
        age: Option<u32>,
        #[row(text)]
        grade: char,
        #[row(skip)]
        _history: Vec<u8>,
    }
    let visits = [
        Visit { clicked: true, r#type: "pro", age: Some(30), grade: 'A', _history: vec![] },
        Visit { clicked: false, r#type: "free", age: None, grade: 'B', _history: vec![] },
    ];
    assert_eq!(
        show(&Table::from_rows(&visits)?),
        "clicked=TRUE,FALSE type='pro','free' age.years=30,? grade='A','B'"
    );
    Ok(())
}

#[test]
fn rows_keep_their_lines_when_taken_and_joined() -> Result<()> {
    let first = Csv::new().parse("x,g\n1,b\n\n2,a\n")?;
    let second = Csv::new().parse("g,x\nc,3\n,4\n")?;
    let joined = Table::concat([&second, &first.take_rows(&[1, 0])?])?;
    assert_eq!(show(&joined), "g='c',?,'a','b' x=3,4,2,1");
    assert_refused(joined.with_levels("g", ["c", "b"]), &["\"a\" in row 3 (line 4"]);
    assert_refused(Table::concat([&first, &second.select(["x"])?]), &["no column `g`"]);
    assert_refused(Table::concat([&first.select(["x"])?, &second]), &["no column `g`"]);
    assert_refused(Table::concat([&first, &second.with("g", [1, 2])?]), &["text in one part", "numbers"]);
    Ok(())
}

#[test]
fn leaving_out_a_stray_word_leaves_numbers() -> Result<()> {
    let table = Table::new().with("x", ["1", "12o", "3"])?;
    assert_refused(table.take_rows(&[1, 2])?.numbers("x"), &["12o", "row 1"]);
    assert_eq!(table.take_rows(&[2, 0])?.numbers("x")?, [3.0, 1.0]);
    Ok(())
}
