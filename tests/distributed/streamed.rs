use std::ops::ControlFlow;

use hessia::distributed::Files;
use hessia::families::{cox, ordered_logit, poisson};
use hessia::prelude::*;
use hessia::solve::Iteration;

use crate::{
    HEADER, OTHER_WARM_UP, assert_fails, assert_same, assert_same_with_errors_within, counts, models, parts,
    rows, whole, write,
};

#[test]
fn files_give_the_fit_of_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[3000, 900, 0, 2000]);
    let table = whole(&files);
    for model in models() {
        let (fit, expected) = (model.fit_files(&files).unwrap(), model.fit(&table).unwrap());
        assert_same(&fit, &expected);
    }
}

#[test]
fn rows_beyond_the_sample_count_too() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[100_000, 100, 50_000]);
    let model = counts().covariance(Covariance::Sandwich);
    assert_same_with_errors_within(
        &model.fit_files(&files).unwrap(),
        &model.fit(&whole(&files)).unwrap(),
        OTHER_WARM_UP,
    );
}

#[test]
fn a_mean_count_has_its_closed_form() {
    let folder = tempfile::tempdir().unwrap();
    let files = [write(folder.path(), "a.csv", "y\n1\n2\n"), write(folder.path(), "b.csv", "other,y\n0,9\n")];
    let intercept = poisson::model().fit_files(files).unwrap().coefficient("mu:(Intercept)").unwrap();
    assert!((intercept.estimate - 4f64.ln()).abs() < 1e-9);
    assert!((intercept.std_error - 12f64.sqrt().recip()).abs() < 1e-9);
}

#[test]
fn a_file_of_several_batches_gives_one_result_on_any_threads() {
    let folder = tempfile::tempdir().unwrap();
    let padded = rows(0, 45_000).replace('\n', &format!(",{}\n", "note".repeat(100)));
    let file = write(folder.path(), "long.csv", &(padded + "3,0.5,0.5,last,3,1,\n1,0.2,0.1,last,1,1,\n"));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| counts().fit_files(&file).unwrap())
    };
    let fit = on(1);
    assert_same_with_errors_within(
        &fit,
        &counts().fit(&Table::read_csv(&file).unwrap()).unwrap(),
        OTHER_WARM_UP,
    );
    assert_eq!(fit.to_json(), on(3).to_json());
}

#[test]
fn nested_fits_to_files_can_be_compared() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[300, 300]);
    let (table, smaller) = (whole(&files), poisson::model().formula("y ~ z"));
    let test = counts().fit_files(&files).unwrap().test_against(&smaller.fit_files(&files).unwrap()).unwrap();
    let expected = counts().fit(&table).unwrap().test_against(&smaller.fit(&table).unwrap()).unwrap();
    assert!((test.statistic - expected.statistic).abs() < 1e-9);
}

#[test]
fn a_folder_stands_for_its_data_files_in_the_stated_dialect() {
    let folder = tempfile::tempdir().unwrap();
    let expected = counts().fit(&whole(&parts(folder.path(), &[300, 300]))).unwrap();
    std::fs::create_dir(folder.path().join("more")).unwrap();
    std::fs::remove_file(folder.path().join("1.csv")).unwrap();
    write(folder.path(), "more/1.CSV", &rows(1, 300).replace("NA", "-99"));
    for other in ["_SUCCESS", ".0.csv", "notes.txt"] {
        write(folder.path(), other, "no data");
    }
    let files = Files::new(folder.path()).csv(Csv::new().missing(["-99"]));
    assert_same(&counts().fit_files(files).unwrap(), &expected);
}

#[test]
fn a_bad_row_is_named_by_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let good = write(folder.path(), "good.csv", &rows(0, 200));
    let bad = write(folder.path(), "bad.csv", &format!("{HEADER}1,1,1,north,1,1\n-2,0,1,north,1,1\n"));
    assert_fails(&counts().fit_files([&good, &bad]), &["`y` is -2", "line 3 of", "bad.csv"]);
    let logarithm = poisson::model().formula("grade ~ log(x)");
    assert_fails(&logarithm.fit_files([&good, &bad]), &["log(x)", "line 3 of", "bad.csv"]);
}

#[test]
fn a_bad_list_of_files_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_fails(&counts().fit_files(folder.path()), &["holds no .csv"]);
    assert_fails(&counts().fit_files(Files::default()), &["no files"]);
    let good = write(folder.path(), "good.csv", &rows(0, 200));
    assert_fails(&counts().fit_files([folder.path(), &good]), &["good.csv is listed twice"]);
    assert_fails(&counts().fit_files(folder.path().join("absent.csv")), &["absent.csv"]);
    let narrow = write(folder.path(), "narrow.csv", "y,x,site\n1,2,north\n");
    assert_fails(&counts().fit_files([good, narrow]), &["narrow.csv has no column `z`"]);
    assert_fails(&counts().fit_files(write(folder.path(), "empty.csv", HEADER)), &["no rows to fit"]);
}

#[test]
fn a_first_file_of_gaps_gives_text_no_order() {
    let folder = tempfile::tempdir().unwrap();
    let gaps = write(folder.path(), "gaps.csv", &format!("{HEADER}1,1,1,NA,1,1\n"));
    let files = [gaps, write(folder.path(), "rest.csv", &rows(1, 300))];
    let model = ordered_logit::model().formula("site ~ x");
    assert_fails(&model.fit_files(&files[..]), &[&model.fit(&whole(&files)).unwrap_err().to_string()]);
}

#[test]
fn a_level_that_another_file_spells_differently_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let first = write(folder.path(), "first.csv", &rows(0, 200));
    for spelling in ["North", "north.", "ｎｏｒｔｈ"] {
        let files = [&first, &write(folder.path(), "second.csv", &rows(2, 200).replace("north", spelling))];
        assert_fails(&counts().fit_files(files), &["\"north\"", spelling, "`factor(site)`"]);
        let stated = poisson::model().formula("y ~ factor(site)").fit_files(files).unwrap();
        assert_eq!(stated.coefficients().len(), 3);
    }
    let genotypes =
        write(folder.path(), "codes.csv", &rows(0, 200).replace("north", "Aa").replace("south", "AA"));
    assert_eq!(counts().fit_files(genotypes).unwrap().coefficients().len(), 4);
}

#[test]
fn what_needs_all_rows_at_once_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[50]);
    for (model, cause) in [
        (poisson::model().formula("y ~ x + (1 | site)"), "random intercept"),
        (cox::model().formula("x ~ z").column("event", "w"), "groups or of a series"),
        (counts().covariance(Covariance::clustered("site")), "clustered"),
    ] {
        assert_fails(&model.fit_files(&files), &[cause, "over files or processes is not supported"]);
    }
}

#[test]
fn a_file_that_changes_between_passes_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let file = parts(folder.path(), &[500]).remove(0);
    let changed = file.clone();
    let solver = Solver::default().observe(move |_: &Iteration| {
        std::fs::write(&changed, rows(0, 400)).unwrap();
        ControlFlow::Continue(())
    });
    assert_fails(&counts().solver(solver).fit_files(&file), &["0.csv", "changed"]);
}

#[test]
fn an_interrupted_fit_resumes_from_its_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let (files, checkpoint) = (parts(folder.path(), &[2000, 2000]), folder.path().join("progress.json"));
    let table = whole(&files);
    let model = counts().solver(Solver::default());
    let expected = model.fit(&table).unwrap();
    let interrupt = |step: &Iteration| {
        if step.counts.iterations < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let model = model.checkpoint(&checkpoint);
    assert!(model.clone().solver(Solver::default().observe(interrupt)).fit_files(&files).is_err());
    let saved = std::fs::read(&checkpoint).unwrap();

    let iterations = |fit: &Fit| fit.counts().unwrap().iterations;
    for in_memory in [false, true] {
        std::fs::write(&checkpoint, &saved).unwrap();
        let resumed = if in_memory { model.fit(&table) } else { model.fit_files(&files) }.unwrap();
        assert_same(&resumed, &expected);
        assert!(iterations(&resumed) < iterations(&expected));
    }
    assert_fails(&model.fit_files(&files[..1]), &["checkpoint of other formulas or rows"]);
    std::fs::write(&checkpoint, &saved[..saved.len() / 2]).unwrap();
    assert_fails(&model.fit_files(&files), &["progress.json", "cut short"]);
}
