//! Open and closed bounds, against closed forms.

use hessia::Status;
use hessia::error::ModelError;
use hessia::prelude::*;

use crate::support::*;

#[likelihood]
fn closed<D: Real>(
    #[data] y: D,
    #[at_least(-1)]
    #[at_most(2)]
    mu: D,
    #[positive] sigma: D,
) -> D {
    density::normal(y, mu, sigma)
}

#[likelihood]
fn open<D: Real>(#[data] y: D, #[between(-1, 2)] mu: D, #[positive] sigma: D) -> D {
    closed(y, mu, sigma)
}

/// Four values with this mean and the variance 1.
fn around(mean: f64) -> Table<'static> {
    Table::new().with("y", [-1.0, 1.0, -1.0, 1.0].map(|error| mean + error)).unwrap()
}

#[test]
fn a_bound_that_does_not_bind_changes_nothing() -> hessia::Result<()> {
    for model in [closed::model(), open::model()] {
        assert_close(&with_errors([model.fit(&around(1.5))?.parameter("mu")?]), &[1.5, 0.5], 1e-6);
    }
    assert!(open::model().fit(&around(1.5))?.parameter("mu")?.upper < 2.0);
    Ok(())
}

#[test]
fn a_closed_bound_is_reached_and_an_open_one_is_not() -> hessia::Result<()> {
    for (mean, bound) in [(-3.0, -1.0), (4.0, 2.0)] {
        let fit = closed::model().fit(&around(mean))?;
        let mu = fit.parameter("mu")?;
        assert_eq!((mu.estimate, mu.status), (bound, Status::OnBound));
        assert_close(&[fit.parameter("sigma")?.estimate], &[5f64.sqrt()], 1e-7);
        let error = open::model().fit(&around(mean)).unwrap_err();
        assert!(matches!(error, hessia::Error::Solve(_)) && error.to_string().contains("mu"), "{error}");
    }
    Ok(())
}

#[test]
fn a_closed_bound_takes_no_formula() {
    let outcome = closed::model().formula("y ~ x").fit(&rows());
    assert_eq!(refusal(outcome), ModelError::BoundOnPredictor { parameter: "mu" });
}
