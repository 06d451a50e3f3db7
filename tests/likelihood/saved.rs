//! Files that a released version wrote stay readable, and pictures keep users' text as text.

use hessia::families::{gev, return_level, weibull};
use hessia::prelude::*;

use super::*;

fn lifetimes() -> Table<'static> {
    Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/lifetimes.csv")).unwrap()
}

fn fixture(name: &str) -> String {
    format!("{}/tests/likelihood/saved/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A factor, a transform, and a column that is omitted.
fn model() -> Model {
    weibull::model().formula("time ~ sex * log(age) + I(2 * log(age))").formula("shape ~ sex")
}

#[test]
fn a_fit_of_format_1_loads_and_predicts() {
    let (fit, data) = (weibull::model().load(fixture("fit-1.json")).unwrap(), lifetimes());
    let fresh = model().fit(&data).unwrap();
    assert_eq!(fit.to_string(), fresh.to_string());
    let new = Table::new().with("age", [55]).unwrap().with("sex", ["male"]).unwrap();
    let [loaded, fitted] = [&fit, &fresh].map(|fit| fit.predict("scale", &new).unwrap()[0].unwrap());
    assert_close(loaded.estimate, fitted.estimate, 1e-8);
    assert_close(loaded.std_error, fitted.std_error, 1e-6);
    assert_eq!(fit.rows_used(&data).unwrap().len(), 197);
}

#[test]
fn a_checkpoint_of_format_1_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint.json");
    std::fs::copy(fixture("checkpoint-1.json"), &path).unwrap();
    let (resumed, fresh) =
        (model().checkpoint(&path).fit(&lifetimes()).unwrap(), model().fit(&lifetimes()).unwrap());
    assert_close(resumed.log_likelihood(), fresh.log_likelihood(), 1e-12);
    assert!(resumed.counts().unwrap().iterations < fresh.counts().unwrap().iterations);
}

#[test]
fn plots_show_what_they_are_of() {
    let levels: Vec<&str> = (0..200).map(|row| if row % 2 == 0 { "plain" } else { "<b>&co" }).collect();
    let data = lifetimes().with("firm", levels).unwrap();
    let coefficients = weibull::model()
        .formula("time ~ sex + firm + age")
        .baseline("firm", "plain")
        .fit(&data)
        .unwrap()
        .plot_coefficients();
    assert!(
        coefficients.svg().contains("scale:firm&lt;b&gt;&amp;co")
            && !coefficients.svg().contains("Intercept")
    );

    let maxima = table(&[("y", &uniforms(60, 1).iter().map(|u| 10.0 - (-u.ln()).ln()).collect::<Vec<_>>())]);
    let level = return_level::quantity().at("periods", 100);
    let profile = gev::model().fit(&maxima).unwrap().profile(level, 0.95, &maxima).unwrap();
    assert!(profile.plot().svg().contains("Profile of return_level: 95% interval"));
}
