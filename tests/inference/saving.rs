//! Fits in files.

use std::fs;

use hessia::error::ModelError;
use hessia::families::{cox, logit, normal, ordered_logit, probit, weibull};
use hessia::prelude::*;

use crate::prediction::new_rows;
use crate::support::*;

#[test]
fn a_loaded_fit_answers_bit_for_bit_as_before() -> hessia::Result<()> {
    let (folder, table) = (tempfile::tempdir().unwrap(), rows());
    let path = folder.path().join("fit.json");
    for (bare, formula, quantity) in [
        (logit::model(), "pass ~ x * g + log(z) + I(2 * x) + year + I(year^2)", "eta"),
        (weibull::model(), "scale ~ x + g + offset(log(z))", "scale"),
        (ordered_logit::model(), "grade ~ x + g + year", "eta"),
        (cox::model(), "eta ~ x + g + year", "eta"),
    ] {
        let fit = bare.clone().formula(formula).baseline("g", "b").fit(&table)?;
        fit.save(&path)?;
        let loaded = bare.load(&path)?;
        let predicted =
            |fit: &Fit| with_errors(fit.predict(quantity, &new_rows()).unwrap().into_iter().flatten());
        assert_eq!(predicted(&fit).len(), 6);
        assert_eq!(predicted(&loaded), predicted(&fit));
        assert_eq!((loaded.to_json(), loaded.to_string()), (fit.to_json(), fit.to_string()));
        let level = format!("{quantity}:gc");
        assert_eq!(
            loaded.profile_interval(&*level, 0.9, &table)?,
            fit.profile_interval(&*level, 0.9, &table)?
        );
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    Ok(())
}

#[test]
fn options_are_saved_with_the_fit() -> hessia::Result<()> {
    let (file, base) = (tempfile::NamedTempFile::new().unwrap(), normal::model().formula("y ~ x + patchy"));
    for model in [
        base.clone().frequency_weights("w").fix("sigma", 2.0),
        base.clone().sampling_weights("w").covariance(Covariance::clustered("site")),
        base.clone().covariance(Bootstrap::new(20).seed(u64::MAX)),
        base.ridge(2.0, ["mu"]),
    ] {
        let fit = model.fit(&rows())?;
        fit.save(&file)?;
        let loaded = normal::model().load(&file)?;
        assert_eq!((loaded.to_json(), loaded.to_string()), (fit.to_json(), fit.to_string()));
    }
    Ok(())
}

#[test]
fn a_file_that_is_foreign_cut_edited_or_newer_is_refused() -> hessia::Result<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    logit::model().formula("pass ~ x").fit(&rows())?.save(&file)?;
    let saved = fs::read_to_string(&file).unwrap();
    for (model, text, cause) in [
        (probit::model(), saved.clone(), "likelihood `logit"),
        (logit::model(), saved[..saved.len() / 2].to_owned(), "cut short"),
        (logit::model(), String::new(), "cut short"),
        (logit::model(), saved.replace("240", "241"), "changed"),
        (logit::model(), saved.replace("\"version\":1", "\"version\":99"), "upgrade"),
    ] {
        fs::write(&file, text).unwrap();
        let error = refusal(model.load(&file));
        assert!(matches!(&error, ModelError::Unloadable { reason, .. } if reason.contains(cause)), "{error}");
    }
    Ok(())
}

#[test]
fn a_failed_save_leaves_nothing_behind() -> hessia::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("taken");
    fs::create_dir(&taken).unwrap();
    assert!(matches!(refusal(normal::model().fit(&rows())?.save(&taken)), ModelError::Unwritable { .. }));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    Ok(())
}
