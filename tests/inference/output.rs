//! The summary as text, Markdown and JSON.

use hessia::families::{normal, poisson};
use hessia::prelude::*;
use serde_json::Value;

use crate::support::*;

const HOSTILE: [&str; 5] = ["a", "b|c", "c\n# d", "d<script>\"\\", "e\u{1b}[31m*[f](g)*"];

fn hostile() -> Fit {
    let levels: Vec<&str> = HOSTILE.into_iter().cycle().take(240).collect();
    normal::model().formula("y ~ `k|<b>`").fit(&rows().with("k|<b>", levels).unwrap()).unwrap()
}

#[test]
fn the_text_shows_the_estimates_and_the_rows() -> hessia::Result<()> {
    let text = poisson::model().formula("count ~ x + z").fit(&rows())?.to_string();
    let (line, expected) = (text.lines().find(|line| line.starts_with("mu:x")).unwrap(), from_r("observed"));
    let cells: Vec<f64> = line.split_whitespace().skip(1).take(2).map(|cell| cell.parse().unwrap()).collect();
    assert_close(&cells, &[expected[1], expected[4]], 1e-4);
    let text = poisson::model().formula("count ~ x + I(2 * x) + patchy").fit(&rows())?.to_string();
    for part in ["216 rows", "patchy missing in 24", "omitted", "Log-likelihood", "AIC"] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    Ok(())
}

#[test]
fn json_has_null_for_an_omitted_coefficient() -> hessia::Result<()> {
    let fit = poisson::model().formula("count ~ x + z + I(x + z)").fit(&rows())?;
    let json: Value = serde_json::from_str(&fit.to_json()).unwrap();
    let values = || ["coef", "se"].into_iter().flat_map(|key| json[key].as_object().unwrap().values());
    assert_as_in_r(&values().filter_map(Value::as_f64).collect::<Vec<_>>(), "observed");
    assert_eq!(values().filter(|value| value.is_null()).count(), 2);
    assert_eq!(json["n"], 240);
    Ok(())
}

#[test]
fn names_stay_whole_in_json() {
    let json: Value = serde_json::from_str(&hostile().to_json()).unwrap();
    let names = json["coef"].as_object().unwrap();
    assert!(HOSTILE[1..].iter().all(|level| names.keys().any(|name| name.ends_with(level))), "{json}");
}

#[test]
fn names_cannot_break_a_line_or_steer_a_terminal() {
    let text = hostile().to_string();
    assert!(!text.contains('\u{1b}') && !text.contains("\n#"), "{text}");
}

#[test]
fn names_are_no_markup_in_markdown() {
    let text = hostile().to_markdown();
    // What is left once each backslash has taken the character after it.
    let mut characters = text.chars();
    let mut markup = String::new();
    while let Some(character) = characters.next() {
        if character == '\\' { _ = characters.next() } else { markup.push(character) }
    }
    assert!(!markup.contains(['>', '[', '*', '#', '`']) && !markup.contains("<s"), "{text}");
    let slopes: Vec<&str> = markup.lines().filter(|line| line.starts_with("| mu:")).collect();
    assert_eq!(slopes.len(), HOSTILE.len());
    assert!(slopes.iter().all(|line| line.matches('|').count() == 8), "{text}");
}
