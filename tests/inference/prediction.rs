//! Predictions, marginal effects, and what each row contributes.

use hessia::Estimate;
use hessia::families::{cox, logit, logit_probability, normal, ordered_logit, poisson};
use hessia::prelude::*;

use crate::support::*;

/// Rows with no response, and without the first level of `g`.
pub fn new_rows() -> Table<'static> {
    let numbers = Table::new().with("x", [-1.0, 0.5, 2.0]).unwrap().with("z", [1, 2, 5]).unwrap();
    numbers.with("g", ["c", "b", "c"]).unwrap().with("year", [1995, 2010, 2030]).unwrap()
}

fn predicted(fit: &Fit, quantity: impl Into<Quantity>) -> Vec<Estimate> {
    fit.predict(quantity, &new_rows()).unwrap().into_iter().map(Option::unwrap).collect()
}

fn rich() -> Model {
    logit::model().formula("pass ~ x * g + log(z) + I(x^2)")
}

#[test]
fn a_derived_function_through_interactions_and_transforms() -> hessia::Result<()> {
    let fit = rich().fit(&rows())?;
    assert_as_in_r(&with_errors(predicted(&fit, logit_probability::quantity())), "probability");
    let second = fit.estimate(logit_probability::quantity().at("x", 0.5).at("z", 2).at("g", "b"))?;
    assert_close(&[second.estimate], &from_r("probability")[1..2], 1e-6);
    assert!(predicted(&fit, logit_probability::quantity().unit()).iter().all(|own| own.upper < 1.0));
    Ok(())
}

#[test]
fn the_interval_of_a_parameter_is_formed_on_its_link() -> hessia::Result<()> {
    let means = predicted(&poisson::model().formula("count ~ x + z").fit(&rows())?, "mu");
    let (lower, upper): (Vec<f64>, Vec<f64>) = means.iter().map(|own| (own.lower, own.upper)).unzip();
    assert_as_in_r(&[lower, upper].concat(), "mean_limits");
    Ok(())
}

#[test]
fn every_row_gets_one_result() -> hessia::Result<()> {
    let fit = normal::model().formula("y ~ x + g").fit(&rows())?;
    let table = Table::new().with("x", [Some(1), None, Some(2)])?.with("g", [Some("a"), Some("b"), None])?;
    let known: Vec<bool> = fit.predict("mu", &table)?.iter().map(Option::is_some).collect();
    assert_eq!(known, [true, false, false]);
    assert_eq!(fit.predict("sigma", &table)?.iter().flatten().count(), 3);
    assert!(fit.predict("mu", &table.take_rows(&[])?)?.is_empty());
    assert!(fit.predict("mu", &table.take_rows(&[1, 2])?)?.iter().all(Option::is_none));
    Ok(())
}

#[test]
fn an_unseen_level_is_named() -> hessia::Result<()> {
    let table = Table::new().with("x", [1, 2])?.with("g", ["a", "zebra"])?;
    let error = normal::model().formula("y ~ x + g").fit(&rows())?.predict("mu", &table).unwrap_err();
    assert!(error.to_string().contains("zebra"), "{error}");
    Ok(())
}

/// A saturated model predicts the mean of each cell.
#[test]
fn an_empty_cell_has_no_prediction() -> hessia::Result<()> {
    let cells = Table::new().with("g", ["a", "a", "b", "b"])?.with("h", ["u", "v", "u", "v"])?;
    for empty in 0..4 {
        let filled: Vec<usize> = (0..8).map(|row| row / 2).filter(|&cell| cell != empty).collect();
        let y: Vec<f64> =
            filled.iter().enumerate().map(|(row, &cell)| (cell * cell + row % 2) as f64).collect();
        let fit = normal::model().formula("y ~ g * h").fit(&cells.take_rows(&filled)?.with("y", y)?)?;
        for (cell, mean) in fit.predict("mu", &cells)?.into_iter().enumerate() {
            assert_eq!(mean.is_none(), cell == empty);
            assert!(mean.is_none_or(|mean| (mean.estimate - (cell * cell) as f64 - 0.5).abs() < 1e-7));
        }
    }
    Ok(())
}

#[derived]
fn top_grade<D: Real>(eta: D, cut: &[D]) -> D {
    (eta - cut[cut.len() - 1]).logistic()
}

#[test]
fn an_ordered_model_with_calendar_years() -> hessia::Result<()> {
    let fit = ordered_logit::model().formula("grade ~ x + year").fit(&rows())?;
    assert_as_in_r(&estimated(&fit), "ordinal");
    assert_as_in_r(&with_errors(predicted(&fit, top_grade::quantity())), "top_grade");
    Ok(())
}

#[test]
fn a_cox_model_with_calendar_years() -> hessia::Result<()> {
    let fit = cox::model().formula("eta ~ x + year").fit(&rows())?;
    assert_as_in_r(&estimated(&fit), "cox");
    assert_as_in_r(&with_errors(predicted(&fit, "eta")), "cox_prediction");
    Ok(())
}

#[test]
fn average_marginal_effects() -> hessia::Result<()> {
    let table = rows();
    for (model, key) in
        [(rich(), "marginal_effects"), (rich().frequency_weights("w"), "weighted_marginal_effects")]
    {
        let effects = model.fit(&table)?.marginal_effects(logit_probability::quantity(), &table)?;
        let (names, effects): (Vec<String>, Vec<Estimate>) = effects.into_iter().unzip();
        assert_eq!(names, ["x", "gb", "gc", "z"]);
        assert_as_in_r(&with_errors(effects), key);
    }
    Ok(())
}

#[test]
fn contributions_of_the_rows_that_were_used() -> hessia::Result<()> {
    let table = rows();
    let fit = poisson::model().formula("count ~ x + patchy").fit(&table)?;
    let complete: Vec<usize> = (0..240).filter(|row| row % 10 != 2).collect();
    assert_eq!(fit.rows_used(&table)?, complete);
    assert_eq!(fit.dropped(), [("patchy".to_owned(), 24)]);
    let parts = fit.contributions(&table)?;
    assert_eq!(parts.rows, complete);
    let first = [&parts.log_likelihoods[..3], parts.scores.rows(0, 3).into_owned().as_slice()].concat();
    assert_as_in_r(&first, "contributions");
    assert_close(&[parts.log_likelihoods.iter().sum()], &[fit.log_likelihood()], 1e-12);
    Ok(())
}

#[test]
fn every_row_of_a_long_table_with_gaps_gets_its_own_prediction() -> hessia::Result<()> {
    let fit = normal::model().formula("count ~ x").fit(&rows())?;
    let (intercept, slope) = (fit.coefficient("mu:(Intercept)")?.estimate, fit.coefficient("mu:x")?.estimate);
    let is_gap = |row: u32| row % 7 == 3 || (16_000..33_000).contains(&row);
    let x: Vec<Option<f64>> = (0..70_001).map(|row| (!is_gap(row)).then(|| f64::from(row) / 1e4)).collect();
    let predictions = fit.predict("mu", &Table::new().with("x", x.clone())?)?;
    assert_eq!(predictions.len(), x.len());
    for (prediction, x) in predictions.iter().zip(x) {
        let (found, expected) = (prediction.map(|own| own.estimate), x.map(|x| intercept + slope * x));
        assert_close(found.as_slice(), expected.as_slice(), 1e-10);
    }
    Ok(())
}
