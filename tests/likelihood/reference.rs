//! Every reference fit, through the shell client and with no start given.

use serde_json::Value;

use super::shell;

#[test]
fn with_no_arguments_the_shell_fits_the_data_that_it_ships() {
    let summary = shell::run(Vec::new()).unwrap();
    assert!(include_str!("../../README.md").contains(&summary), "the README does not show\n{summary}");
}

#[test]
#[ignore = "needs HESSIA_REFERENCE"]
fn every_fit_matches() {
    let folder = std::path::Path::new(&std::env::var("HESSIA_REFERENCE").unwrap()).join("fits");
    let files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "json")) {
        let case: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let text = |key: &str| case[key].as_str().unwrap_or_default().to_owned();
        let mut base = vec![
            text("family"),
            folder.join(text("data")).display().to_string(),
            text("formula"),
            "--json".into(),
        ];
        base.extend(
            case["formulas"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, right)| format!("{name} ~ {}", right.as_str().unwrap())),
        );
        base.extend(case.get("group").map(|_| format!("--group={}", text("group"))));
        let runs = [
            ("--nodes=1".to_owned(), &case, "se"),
            ("--nodes=25".to_owned(), &case["agq25"], "se"),
            ("--covariance=sandwich".to_owned(), &case, "se_sandwich"),
            (format!("--covariance=cluster:{}", text("cluster")), &case, "se_cluster"),
        ];
        for (option, expected, errors) in runs.into_iter().filter(|run| run.1.get(run.2).is_some()) {
            let context = format!("{} {option}", file.display());
            let output = shell::run([&base[..], &[option]].concat())
                .unwrap_or_else(|error| panic!("{context}: {error}"));
            let found: Value = serde_json::from_str(&output).unwrap();
            let number = |value: &Value| value.as_f64().unwrap_or_else(|| panic!("{context}: {output}"));
            assert_eq!(found["n"], case["n"], "{context}");
            assert!((number(&found["loglik"]) - number(&expected["loglik"])).abs() < 1e-6, "{context}");
            assert!(
                found["coef"].as_object().unwrap().keys().eq(expected["coef"].as_object().unwrap().keys()),
                "{context}"
            );
            for (name, estimate) in expected["coef"].as_object().unwrap() {
                assert!(
                    (number(&found["coef"][name]) - number(estimate)).abs()
                        < 1e-4 * number(&expected["se"][name]),
                    "{context} {name}"
                );
                assert!(
                    (number(&found["se"][name]) / number(&expected[errors][name]) - 1.0).abs() < 1e-5,
                    "{context} {name}"
                );
            }
        }
        checked += 1;
    }
    assert!(checked >= 21);
}
