use hessia::{Result, data::Formula};

use crate::assert_refused;

#[test]
fn the_parts_are_named() -> Result<()> {
    let formula = Formula::parse("`blood pressure` ~ log(dose) * ward + offset(days) + (1 | clinic)")?;
    assert_eq!((formula.left(), formula.group()), (Some("blood pressure"), Some("clinic")));
    assert_eq!(formula.names().unwrap(), ["blood pressure", "dose", "ward", "days", "clinic"]);
    assert_eq!(Formula::parse("~ .")?.names(), None);
    assert_eq!(Formula::parse("log( y+1 ) ~ x")?.left(), Some("log(y + 1)"));
    assert_eq!(serde_json::to_string(&Formula::parse("y ~x")?).unwrap(), "\"y ~x\"");
    Ok(())
}

#[test]
fn a_caret_shows_the_fault() {
    for (formula, column, problem) in [
        ("y ~ x + * z", 8, "expected a column"),
        ("y ~ é +", 7, "expected a column"),
        ("y = x", 2, "expected `~`"),
        ("y ~ (x + z", 10, "expected `)`"),
        ("y ~ x)", 5, "closes nothing"),
        ("y ~ my var", 7, "backquotes"),
        ("y ~ `x", 4, "never closed"),
        ("y ~ x + 2", 8, "I()"),
        ("y ~ x/2", 6, "I()"),
        ("y ~ x^0.5", 6, "I()"),
        ("y ~ poly(x, 2)", 4, "I(x^2)"),
        ("y ~ x:offset(z)", 6, "term of its own"),
        ("y ~ (x | g)", 5, "random slopes"),
        ("y ~ (1 | g) + (1 | h)", 15, "only one"),
        ("y ~ (1 | g/h)", 5, "one column"),
        ("y ~ x + 1 | g", 4, "brackets"),
        ("y + z ~ x", 0, "left side"),
    ] {
        let caret = format!("\n    {formula}\n    {}^", " ".repeat(column));
        assert_refused(Formula::parse(formula), &[problem, &caret]);
    }
}

#[test]
fn absurd_formulas_are_refused_and_long_ones_are_not() {
    let variables = |count: usize, operator: &str| {
        (0..count).map(|index| format!("x{index}")).collect::<Vec<_>>().join(operator)
    };
    for right in [
        "(".repeat(100_000),
        "-".repeat(100_000),
        "x^".repeat(100_000),
        "log(".repeat(50_000),
        "x+".repeat(1_000_000),
        variables(40, "*"),
        variables(1000, ":"),
        variables(20_000, "+"),
        format!("({})^9", variables(200, "+")),
    ] {
        assert_refused(Formula::parse(&format!("y ~ {right}")), &["limit"]);
    }
    for right in
        [variables(5000, " + "), format!("I({})", variables(5000, " + ")), "(a + b)^1000000000".to_owned()]
    {
        assert!(Formula::parse(&format!("y ~ {right}")).is_ok());
    }
}
