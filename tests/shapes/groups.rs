//! Likelihoods of a group of rows, against R's `clogit` and `coxph`.

use hessia::error::ModelError;
use hessia::families::{cox, logit};
use hessia::prelude::*;

use crate::examples::conditional_logit::conditional_logit;
use crate::support::*;
use crate::{numbers, summarised};

/// The table in sets, in each of which the first row with the highest `y` is chosen.
fn choices(set_of: fn(usize) -> usize) -> (Table<'static>, Vec<usize>) {
    let y = numbers("y");
    let best =
        |set| (0..240).filter(|&row| set_of(row) == set).min_by(|&a, &b| y[b].total_cmp(&y[a])).unwrap();
    let choice: Vec<usize> = (0..240).map(|row| best(set_of(row))).collect();
    let table = rows().with("set", (0..240).map(set_of).collect::<Vec<_>>()).unwrap();
    (table.with("chosen", (0..240).map(|row| choice[row] == row).collect::<Vec<_>>()).unwrap(), choice)
}

fn model(formula: &str) -> Model {
    conditional_logit::model().formula(formula).group("set")
}

#[test]
fn groups_of_any_sizes_in_any_order() -> hessia::Result<()> {
    let check = |key, set_of| {
        model("chosen ~ x + z").fit(&choices(set_of).0).map(|fit| assert_as_in_r(&summarised(&fit), key))
    };
    check("clogit_pairs", (|row| row / 2) as fn(usize) -> usize)?;
    check("clogit_interleaved", |row| row % 60)?;
    check("clogit_unequal", |row| (8 * row).isqrt())?;
    check("clogit_large", |row| row % 3)
}

#[test]
fn a_group_has_one_score() -> hessia::Result<()> {
    let (table, _) = choices(|row| row % 60);
    let fit = model("chosen ~ x + z").covariance(Covariance::Sandwich).fit(&table)?;
    assert_as_in_r(&summarised(&fit), "clogit_sandwich");
    assert_eq!(fit.contributions(&table)?.rows, (0..60).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn an_incomplete_row_leaves_its_group() -> hessia::Result<()> {
    let ((table, choice), patchy) = (choices(|row| row / 4), numbers("patchy"));
    let kept: Vec<usize> = (0..240).filter(|&row| !patchy[choice[row]].is_nan()).collect();
    assert_as_in_r(
        &summarised(&model("chosen ~ x + patchy").fit(&table.take_rows(&kept)?)?),
        "clogit_incomplete",
    );
    Ok(())
}

#[test]
fn what_is_constant_in_each_group_is_not_estimated() {
    match model("chosen ~ x + z + set").fit(&choices(|row| row / 2).0) {
        Ok(fit) => assert_as_in_r(&summarised(&fit), "clogit_pairs"),
        Err(error) => assert!(error.to_string().contains("utility:set"), "{error}"),
    }
}

#[test]
fn strata_of_a_cox_model() -> hessia::Result<()> {
    for (formula, strata, key) in [
        ("eta ~ x + z", "g", "cox_few_strata"),
        ("eta ~ x + g", "site", "cox_many_strata"),
        ("eta ~ x + patchy", "g", "cox_incomplete"),
    ] {
        assert_as_in_r(&summarised(&cox::model().formula(formula).group(strata).fit(&rows())?), key);
    }
    Ok(())
}

#[test]
fn options_that_do_not_suit_the_groups_are_refused() {
    let (table, _) = choices(|row| row / 4);
    assert!(matches!(
        refusal(model("chosen ~ x").frequency_weights("w").fit(&table)),
        ModelError::VariesInGroup { .. }
    ));
    let outcome = logit::model().formula("pass ~ x").group("set").fit(&table);
    assert!(matches!(refusal(outcome), ModelError::GroupWithoutRows { .. }));
}

#[test]
fn the_bootstrap_of_a_cox_model_resamples_rows() -> hessia::Result<()> {
    let model = cox::model().formula("eta ~ x + z").covariance(Bootstrap::new(1000));
    // The bootstrap and R's robust errors agree only as the rows grow many.
    assert_close(&summarised(&model.fit(&rows())?), &from_r("cox_robust"), 0.1);
    Ok(())
}

#[test]
fn one_group_gives_no_sandwich() {
    let outcome = model("chosen ~ x + z").covariance(Covariance::Sandwich).fit(&choices(|_| 0).0);
    assert!(matches!(outcome, Err(hessia::Error::Model(_))), "{outcome:?}");
}
