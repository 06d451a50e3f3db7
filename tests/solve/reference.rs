//! NIST's Statistical Reference Datasets, at the default settings.

#[path = "../../examples/nist/dataset.rs"]
mod dataset;
#[path = "../../examples/nist/models.rs"]
mod models;

/// For each run: the name, and the correct digits of the estimates and of their standard errors.
fn scores(collection: &str) -> Vec<(String, f64, f64)> {
    let folder =
        std::path::PathBuf::from(std::env::var_os("HESSIA_REFERENCE").unwrap()).join("nist").join(collection);
    let mut scores = Vec::new();
    for data in dataset::read_folder(&folder).unwrap() {
        for start in &data.starts {
            let best = models::fit(&data.name, &data.rows, start).expect(&data.name);
            let errors = dataset::digits(&best.standard_errors().expect(&data.name), &data.standard_errors);
            scores.push((data.name.clone(), dataset::digits(&best.point, &data.estimates), errors));
        }
    }
    scores
}

#[test]
#[ignore = "needs HESSIA_REFERENCE"]
fn nonlinear_fits_have_eight_digits_from_both_starts() {
    let scores = scores("nls");
    assert_eq!(scores.len(), 54);
    for (name, estimates, errors) in &scores {
        // The residuals of Lanczos1 are of the size of the rounding error of its data.
        assert!(*estimates >= 8.0 && (*errors >= 6.0 || name == "Lanczos1"), "{name}: {estimates}, {errors}");
    }
    assert!(scores.iter().map(|(_, estimates, _)| estimates).sum::<f64>() / 54.0 >= 10.5);
}

#[test]
#[ignore = "needs HESSIA_REFERENCE"]
fn linear_fits_have_seven_digits() {
    let scores = scores("lls");
    assert_eq!(scores.len(), 11);
    for (name, estimates, errors) in scores {
        assert!(
            estimates >= if name == "Wampler5" { 5.0 } else { 7.0 } && errors >= 6.0,
            "{name}: {estimates}, {errors}"
        );
    }
}
