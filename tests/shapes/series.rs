//! Likelihoods of a series, with a term per period.

use hessia::Status;
use hessia::error::ModelError;
use hessia::prelude::*;

use crate::examples::hidden_markov::hidden_markov;
use crate::examples::kalman_filter::local_level;
use crate::support::*;
use crate::{numbers, summarised};

/// Given the first value, whose term is 0.
#[likelihood]
fn autoregression<D: Real>(#[data] y: Rows<D>, level: D, slope: D, #[positive] sigma: D) -> Vec<D> {
    let later = y.windows(2).map(|pair| density::normal(pair[1], level + slope * pair[0], sigma));
    std::iter::once(D::from(0.0)).chain(later).collect()
}

#[likelihood]
fn summed<D: Real>(#[data] y: Rows<D>, level: D, slope: D, #[positive] sigma: D) -> D {
    autoregression(y, level, slope, sigma).into_iter().sum()
}

#[test]
fn a_panel_has_a_score_per_period() -> hessia::Result<()> {
    let (panel, table) = (autoregression::model().group("site"), rows());
    let by_period = panel.clone().covariance(Covariance::Sandwich).fit(&table)?;
    let by_site = estimated(&panel.covariance(Covariance::clustered("site")).fit(&table)?);
    let found = estimated(&by_period);
    assert_as_in_r(
        &[&found[..2], &found[3..5], &by_site[3..5], &[by_period.log_likelihood()]].concat(),
        "panel",
    );
    assert_eq!(by_period.contributions(&table)?.rows, (0..240).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_gap_is_never_spliced() {
    for model in [
        autoregression::model(),
        summed::model(),
        autoregression::model().group("g"),
        summed::model().group("g"),
    ] {
        let error = refusal(model.column("y", "patchy").fit(&rows()));
        assert!(matches!(&error, ModelError::GapInSeries { column, .. } if column == "patchy"), "{error}");
    }
}

#[test]
fn missing_ends_are_trimmed() -> hessia::Result<()> {
    let padded = [vec![f64::NAN; 2], numbers("y"), vec![f64::NAN]].concat();
    let fit = autoregression::model().fit(&Table::new().with("y", padded)?)?;
    assert_close(&summarised(&fit), &summarised(&autoregression::model().fit(&rows())?), 1e-9);
    Ok(())
}

#[test]
fn the_kalman_filter_gives_the_joint_density() -> hessia::Result<()> {
    let (x, y, patchy) = (numbers("x"), numbers("y"), numbers("patchy"));
    let reading = |row: usize| (!patchy[row].is_nan()).then(|| x[..=row].iter().sum::<f64>() + y[row]);
    let table = Table::new().with("y", (0..240).map(reading).collect::<Vec<_>>())?;
    assert_as_in_r(&summarised(&local_level::model().fit(&table)?), "local_level");
    Ok(())
}

/// With no drift, the noise is the sample variance.
#[test]
fn a_level_that_never_moves_is_on_the_bound() -> hessia::Result<()> {
    let fit = local_level::model().fit(&Table::new().with("y", [4, 6].repeat(10))?)?;
    assert_eq!(fit.parameter("drift")?.status, Status::OnBound);
    assert_close(&[fit.parameter("noise")?.estimate], &[20.0 / 19.0], 1e-7);
    Ok(())
}

#[test]
fn the_scaled_forward_algorithm_gives_the_product_of_matrices() -> hessia::Result<()> {
    let shifted = numbers("y").into_iter().enumerate().map(|(row, y)| y + 5.0 * f64::from(row / 15 % 3 == 0));
    let table = Table::new().with("y", shifted.collect::<Vec<_>>())?;
    assert_as_in_r(&summarised(&hidden_markov::model().fit(&table)?), "hidden_markov");
    Ok(())
}
