//! Every kind of covariance, with and without weights.

use hessia::error::ModelError;
use hessia::families::{normal, poisson};
use hessia::prelude::*;

use crate::support::*;

fn counts() -> Model {
    poisson::model().formula("count ~ x + z")
}

fn kinds() -> [(&'static str, Covariance); 4] {
    [
        ("observed", Covariance::Observed),
        ("outer_product", Covariance::OuterProduct),
        ("sandwich", Covariance::Sandwich),
        ("clustered", Covariance::clustered("site")),
    ]
}

#[test]
fn each_kind_matches_r() -> hessia::Result<()> {
    for (key, kind) in kinds() {
        assert_as_in_r(&estimated(&counts().covariance(kind).fit(&rows())?), key);
    }
    assert_as_in_r(counts().fit(&rows())?.covariance().as_slice(), "observed_matrix");
    Ok(())
}

#[test]
fn frequency_weights_are_repeated_rows() -> hessia::Result<()> {
    for (key, kind) in kinds() {
        let fit = counts().frequency_weights("w").covariance(kind).fit(&rows())?;
        assert_as_in_r(&estimated(&fit), &format!("frequency_{key}"));
        assert_as_in_r(&[fit.log_likelihood(), fit.aic(), fit.bic()], "frequency_criteria");
    }
    Ok(())
}

#[test]
fn sampling_weights_imply_the_sandwich() -> hessia::Result<()> {
    let (model, table) = (counts().sampling_weights("w"), rows());
    let fit = model.fit(&table)?;
    assert_as_in_r(&estimated(&fit), "sampling");
    let clustered = model.clone().covariance(Covariance::clustered("site")).fit(&table)?;
    assert_as_in_r(&estimated(&clustered), "sampling_clustered");
    let observed = model.covariance(Covariance::Observed).fit(&table);
    assert!(matches!(refusal(observed), ModelError::Unsupported { .. }));
    assert!(matches!(refusal(fit.profile_interval("mu:x", 0.95, &table)), ModelError::Unsupported { .. }));
    Ok(())
}

#[test]
fn the_bootstrap_finds_the_known_error_of_a_mean() -> hessia::Result<()> {
    let resamples = || Bootstrap::new(2000).seed(1);
    let mut errors = Vec::new();
    for model in [
        normal::model().covariance(resamples()),
        normal::model().frequency_weights("w").covariance(resamples()),
        normal::model().covariance(resamples().by("site")),
    ] {
        errors.push(model.fit(&rows())?.parameter("mu")?.std_error);
    }
    // Three times the relative sampling error of a standard deviation, 1 / √(2 · resamples).
    assert_close(&errors, &from_r("bootstrap"), 3.0 / 4000f64.sqrt());
    Ok(())
}

#[test]
fn the_bootstrap_depends_on_its_seed_and_not_on_the_threads() {
    let table = rows();
    for bootstrap in [Bootstrap::new(60), Bootstrap::new(60).by("site")] {
        let covariance = |seed, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| counts().covariance(bootstrap.clone().seed(seed)).fit(&table))
                .unwrap()
                .covariance()
        };
        assert_eq!(covariance(7, 1), covariance(7, 5));
        assert_ne!(covariance(7, 1), covariance(8, 1));
    }
}

#[test]
fn one_cluster_and_one_resample_are_refused() -> hessia::Result<()> {
    let table = rows().with("country", vec!["Peru"; 240])?;
    for kind in
        [Covariance::clustered("country"), Bootstrap::new(50).by("country").into(), Bootstrap::new(1).into()]
    {
        assert!(matches!(refusal(counts().covariance(kind).fit(&table)), ModelError::InvalidValue { .. }));
    }
    Ok(())
}
