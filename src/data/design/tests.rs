use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    Result,
    data::{Csv, Formula, RowSet, Table, Terms},
};

fn sample() -> Table<'static> {
    Csv::new().parse(include_str!("../../../tests/data/fixtures/design.csv")).unwrap()
}

fn all(table: &Table) -> RowSet {
    RowSet::All(table.rows())
}

fn terms(formula: &str, table: &Table) -> Result<Terms> {
    Formula::parse(formula)?.resolve(table, &[])
}

fn learn(formula: &str, table: &Table) -> Result<Encoding> {
    Encoding::learn(&terms(formula, table)?, table, &all(table), &[])
}

/// The columns of the design, and last the offset.
fn dense(encoding: &Encoding, table: &Table, rows: &RowSet) -> Result<Vec<Vec<f64>>> {
    let design = encoding.design(table, rows)?;
    let mut columns = Vec::new();
    for piece in design.pieces.into_iter().chain(design.offset.map(Piece::Numeric)) {
        let value =
            |row, column| piece.entry(row).filter(|entry| entry.0 == column).map_or(0.0, |entry| entry.1);
        columns.extend((0..piece.width()).map(|column| rows.iter().map(|row| value(row, column)).collect()));
    }
    Ok(columns)
}

fn refusal(formula: &str, table: &Table) -> String {
    learn(formula, table).and_then(|encoding| dense(&encoding, table, &all(table))).unwrap_err().to_string()
}

#[test]
fn designs_match_r_before_and_after_saving() {
    let table = sample();
    for line in include_str!("../../../tests/data/fixtures/model_matrix.tsv").lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        let (formula, expected) = (fields[0], fields[1..].chunks(2));
        let learned = learn(formula, &table).unwrap();
        let encoding: Encoding = serde_json::from_str(&serde_json::to_string(&learned).unwrap()).unwrap();
        assert_eq!(encoding, learned);
        let names: Vec<&str> =
            expected.clone().map(|pair| pair[0]).filter(|name| *name != "offset").collect();
        assert_eq!(encoding.names(), names, "{formula}");
        let columns = dense(&encoding, &table, &all(&table)).unwrap();
        assert_eq!(columns.len(), expected.len(), "{formula}");
        for (column, pair) in columns.iter().zip(expected) {
            let sum: f64 = column.iter().zip(1..).map(|(value, row)| value * f64::from(row).sqrt()).sum();
            let wanted: f64 = pair[1].parse().unwrap();
            assert!((sum - wanted).abs() <= 1e-12 * (1.0 + wanted.abs()), "{formula}: {pair:?} but {sum}");
        }
    }
}

#[test]
fn numbers_and_codes_are_borrowed() {
    use std::borrow::Cow::Borrowed;
    let table = sample();
    let design = learn("y ~ x * a", &table).unwrap().design(&table, &all(&table)).unwrap();
    assert!(matches!(
        design.pieces[..],
        [
            Piece::Intercept,
            Piece::Numeric(Borrowed(_)),
            Piece::Coded { codes: Borrowed(_), multiplier: None, width: 2, .. },
            Piece::Coded { codes: Borrowed(_), multiplier: Some(Borrowed(_)), width: 2, .. },
        ]
    ));
}

#[test]
fn only_rows_in_use_count() -> Result<()> {
    let table = Table::new()
        .with("x", [0.0, 1.0, 2.0, f64::NAN])?
        .with("f", [Some("a"), Some("b"), Some("c"), None])?;
    let rows = RowSet::Listed(vec![1, 2]);
    let encoding = Encoding::learn(&terms("~ log2(x) + f", &table)?, &table, &rows, &[])?;
    assert_eq!(encoding.names(), ["(Intercept)", "log2(x)", "fc"]);
    assert_eq!(dense(&encoding, &table, &rows)?, [[1.0, 1.0], [0.0, 1.0], [0.0, 1.0]]);
    assert!(refusal("~ log(x)", &table).contains("`log(x)` is infinite in row 1"));
    assert!(refusal("~ f", &table).contains("`f` is missing or undefined in row 4"));
    Ok(())
}

#[test]
fn new_rows_are_matched_by_level() -> Result<()> {
    let encoding = learn("~ relevel(a, 'c') + factor(k) + flag", &sample())?;
    let new = Table::new().with("a", ["b", "d"])?.with("k", [10, 2])?.with("flag", [1, 0])?;
    let row = dense(&encoding, &new, &RowSet::Listed(vec![0]))?.concat();
    assert_eq!(row, [1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
    let message = encoding.design(&new, &all(&new)).unwrap_err().to_string();
    assert!(message.contains("\"d\" in row 2"), "{message}");
    Ok(())
}

#[test]
fn baselines_and_given_orders_choose_the_first_level() -> Result<()> {
    let table = sample().with_levels("a", ["unused", "c", "a", "b"])?;
    let terms = terms("~ a + factor(k) + x", &table)?;
    let with = |column: &str, level: &str| {
        Encoding::learn(&terms, &table, &all(&table), &[(column.into(), level.into())])
    };
    assert_eq!(with("k", "2.0")?.names()[1..6], ["aa", "ab", "factor(k)-1", "factor(k)0.5", "factor(k)10"]);
    assert_eq!(with("a", "b")?.levels("a"), Some(vec!["b", "c", "a"]));
    assert!(with("a", "e").unwrap_err().to_string().contains("not a level"));
    assert!(with("x", "1").unwrap_err().to_string().contains("factor(x)"));
    Ok(())
}

#[test]
fn a_parameter_without_intercept_keeps_its_contrasts() -> Result<()> {
    let table = sample();
    for formula in ["~ a", "~ a - 1"] {
        let terms = terms(formula, &table)?.without_intercept_column();
        assert_eq!(Encoding::learn(&terms, &table, &all(&table), &[])?.names(), ["ab", "ac"]);
    }
    assert!(Encoding::learn(&Terms::constant(), &table, &all(&table), &[])?.is_constant());
    assert!(!learn("~ offset(x)", &table)?.is_constant());
    Ok(())
}

#[test]
fn merged_surveys_equal_one_of_the_whole() -> Result<()> {
    let table = sample().with_levels("b", ["on", "off"])?;
    let terms = terms("~ word + factor(k) * b + flag + x", &table)?;
    let mut survey = LevelSurvey::new(&terms, &table, &RowSet::All(0))?;
    for rows in [0..1, 1..1, 1..9, 9..40] {
        let shard = table.take_rows(&rows.collect::<Vec<_>>())?;
        survey.merge(LevelSurvey::new(&terms, &shard, &all(&shard))?)?;
    }
    assert_eq!(survey, LevelSurvey::new(&terms, &table, &all(&table))?);
    let other = table.with("x", vec!["text"; 40])?;
    let message = survey.merge(LevelSurvey::new(&terms, &other, &all(&other))?).unwrap_err().to_string();
    assert!(message.contains("`x` holds numbers in one part"), "{message}");
    Ok(())
}

#[test]
fn a_transformed_left_side_becomes_a_column() -> Result<()> {
    let table = Table::new().with("y", [4.0, f64::NAN, -1.0])?.with("x", [1, 2, 3])?;
    let formula = Formula::parse("sqrt(y) ~ .")?;
    assert!(formula.with_computed_left(&table).unwrap_err().to_string().contains("row 3"));
    let computed = formula.with_computed_left(&table.take_rows(&[0, 1])?)?.unwrap();
    assert_eq!(computed.numbers("sqrt(y)")?[0], 2.0);
    assert_eq!(formula.resolve(&computed, &[])?.columns(), ["x"]);
    Ok(())
}

#[test]
fn unusable_terms_are_named() -> Result<()> {
    let labels: Vec<String> = (0..1000).map(|row| format!("id{row}")).collect();
    let mut numbers: Vec<String> = (0..1000).map(|row| row.to_string()).collect();
    numbers[11] = "12o".to_owned();
    let table = Table::new().with("f", &labels)?.with("g", &labels)?.with("stray", numbers)?;
    let table = table.with("one", vec!["a"; 1000])?.with("huge", vec![1e200; 1000])?;
    for (formula, expected) in [
        ("~ f:g", "1000000 columns, widest in `f:g`"),
        ("~ stray", "\"12o\" in column `stray`, row 12"),
        ("~ one", "two or more levels"),
        ("~ log(f)", "`f` must hold numbers"),
        ("~ huge:I(huge)", "`huge:I(huge)` is infinite in row 1"),
        ("~ factor(huge)", "beyond 2^53"),
        ("~ . - hug", "the nearest name is `huge`"),
    ] {
        let message = refusal(formula, &table);
        assert!(message.contains(expected), "{formula}: {message}");
    }
    assert_eq!(learn("~ factor(stray)", &table)?.names().len(), 1000);
    Ok(())
}

#[test]
fn a_damaged_saved_encoding_is_refused() {
    let saved = serde_json::to_string(&learn("~ a", &sample()).unwrap()).unwrap();
    for (part, damaged) in [("[[0]]", "[[1]]"), (r#"["a","b","c"]"#, "[]"), (r#"["a"]"#, r#"["a +"]"#)] {
        assert!(saved.contains(part));
        assert!(serde_json::from_str::<Encoding>(&saved.replace(part, damaged)).is_err());
    }
}

fn formulas() -> impl Strategy<Value = String> {
    let atoms =
        ["x", "z", "a", "flag", "k", "`my var`", "1", "0", "2", ".", "'b'", "TRUE", "(1 | a)", "é", "`", ""];
    let operators = ["+", "+", "-", "*", ":", "/", "^", "%in%", "%%", "==", "<", "&", "|", ",", "~"];
    let functions = ["", "", "I", "log", "factor", "relevel", "offset", "-", "!"];
    let (atoms, operators, functions) = (atoms.to_vec(), operators.to_vec(), functions.to_vec());
    prop::sample::select(atoms).prop_map(str::to_owned).prop_recursive(4, 12, 2, move |inner| {
        prop_oneof![
            (inner.clone(), prop::sample::select(operators.clone()), inner.clone())
                .prop_map(|(left, operator, right)| format!("{left} {operator} {right}")),
            (prop::sample::select(functions.clone()), inner)
                .prop_map(|(name, inner)| format!("{name}({inner})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_formula_gives_a_finite_design_or_a_message(right in prop_oneof![9 => formulas(), 1 => "\\PC{0,12}"]) {
        static TABLE: std::sync::LazyLock<Table> = std::sync::LazyLock::new(sample);
        let built = learn(&format!("y ~ {right}"), &TABLE)
            .and_then(|encoding| Ok((dense(&encoding, &TABLE, &all(&TABLE))?, encoding)));
        match built {
            Ok((columns, encoding)) => {
                prop_assert!(columns.concat().iter().all(|value| value.is_finite()));
                let loaded: Encoding = serde_json::from_str(&serde_json::to_string(&encoding)?)?;
                prop_assert_eq!(dense(&loaded, &TABLE, &all(&TABLE))?, columns);
            }
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
