//! Several fits to the same rows, side by side.

use std::fmt;

use super::result::Fit;
use crate::Result;
use crate::error::ModelError;
use crate::inference::{Test, TestKind};
use crate::text::{Style, p_value};

impl Fit {
    /// The likelihood-ratio test of `restricted`, which has to be a special case of this model.
    ///
    /// # Errors
    /// If the fits are to different rows, or either has a penalty or sampling weights.
    pub fn test_against(&self, restricted: &Self) -> Result<Test> {
        self.require_same_rows(restricted)?;
        [self, restricted].into_iter().try_for_each(Self::require_likelihood)?;
        if self.record.penalty.or(restricted.record.penalty).is_some() {
            let (what, remedy) =
                ("a likelihood-ratio test between penalised fits", "test a `Hypothesis` in the full one");
            return Err(ModelError::Unsupported { what, remedy }.into());
        }
        let (gain, added) = (
            self.record.value - restricted.record.value,
            self.record.coefficients - restricted.record.coefficients,
        );
        if added < 1.0 || gain < -1e-6 - 1e-12 * self.record.value.abs() {
            return Err(ModelError::NotNested.into());
        }
        Ok(Test::new(TestKind::LikelihoodRatio, 2.0 * gain, added as usize))
    }

    fn require_same_rows(&self, other: &Self) -> Result<()> {
        let [own, theirs] =
            [self, other].map(|fit| (fit.rows(), fit.record.tally.fingerprint, fit.record.tally.weight));
        let remedy = "fit both to the rows that are complete in the columns of either, with the same response and weights";
        match own == theirs {
            true => Ok(()),
            false => Err(ModelError::DifferentRows {
                what: "the two fits",
                first: own.0,
                second: theirs.0,
                remedy,
            }
            .into()),
        }
    }

    /// Whether every coefficient of `other` is one of this fit's too, under the same likelihood.
    fn extends(&self, other: &Self) -> bool {
        let layout = &self.record.optimum.layout;
        let theirs = &other.record.optimum.layout;
        let shared = |place| layout.find(&theirs.name(place)).is_ok();
        self.model.function.signature.name == other.model.function.signature.name
            && theirs.places().all(shared)
    }
}

/// A table of fits with their log-likelihoods, AIC and BIC. A fit that has all the coefficients of the one
/// before it is tested against that one.
#[derive(Clone, Debug)]
pub struct ModelComparison(Vec<Vec<String>>);

impl ModelComparison {
    /// Compares named fits, which have to be to the same rows.
    pub fn new<'f>(fits: impl IntoIterator<Item = (&'f str, &'f Fit)>) -> Result<Self> {
        let fits: Vec<(&str, &Fit)> = fits.into_iter().collect();
        let least = fits.iter().map(|(_, fit)| fit.aic()).fold(f64::INFINITY, f64::min);
        let mut rows = Vec::new();
        for (index, (name, fit)) in fits.iter().enumerate() {
            fits[0].1.require_same_rows(fit)?;
            let before = fits[..index].last().filter(|before| fit.extends(before.1));
            let test = before.and_then(|before| fit.test_against(before.1).ok());
            let mut row =
                vec![(*name).to_owned(), ((fit.degrees_of_freedom() * 100.0).round() / 100.0).to_string()];
            row.extend(
                [fit.log_likelihood(), fit.aic(), fit.aic() - least, fit.bic()]
                    .map(|value| format!("{value:.2}")),
            );
            row.extend(
                test.into_iter().flat_map(|test| [format!("{:.2}", test.statistic), p_value(test.p_value)]),
            );
            rows.push(row);
        }
        Ok(Self(rows))
    }

    /// The table as Markdown.
    pub fn to_markdown(&self) -> String {
        self.written(Style::Markdown)
    }

    fn written(&self, style: Style) -> String {
        style.table(
            &["Model", "df", "Log-likelihood", "AIC", "ΔAIC", "BIC", "χ²", "p"],
            self.0.iter().cloned(),
        )
    }
}

impl fmt::Display for ModelComparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written(Style::Plain))
    }
}
