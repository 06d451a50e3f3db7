//! The summary of a fit, as text, Markdown and JSON.

use std::fmt;

use serde_json::{Map, Value, json};

use super::result::Fit;
use crate::inference::{Estimate, Status};
use crate::likelihood::Weights;
use crate::parameters::Constraint;
use crate::text::{Style, number, p_value};

impl Fit {
    /// The summary as Markdown.
    pub fn to_markdown(&self) -> String {
        self.written(Style::Markdown)
    }

    /// The summary as one JSON object.
    ///
    /// `coef`, `se`, `p`, `lower`, `upper` and `status` are maps by coefficient name, `parameters` has the constant
    /// parameters on their natural scale, `n` is the number of rows used, and `loglik` the log-likelihood. A number
    /// that does not exist, such as an omitted coefficient, is `null`. To keep a fit for later use, see [`Fit::save`].
    pub fn to_json(&self) -> String {
        let coefficients = self.coefficients();
        let by_name = |field: &dyn Fn(&Estimate) -> Value| -> Map<String, Value> {
            coefficients.iter().map(|(name, estimate)| (name.clone(), field(estimate))).collect()
        };
        let natural = |(name, own): (String, Estimate)| {
            (
                name,
                json!({ "estimate": own.estimate, "se": own.std_error, "lower": own.lower, "upper": own.upper }),
            )
        };
        let summary = json!({
            "likelihood": self.model.function.signature.name,
            "n": self.rows(),
            "dropped": self.dropped().iter().map(|(column, rows)| (column.clone(), json!(rows))).collect::<Map<_, _>>(),
            "loglik": self.log_likelihood(),
            "penalty": self.record.penalty,
            "df": self.degrees_of_freedom(),
            "aic": self.aic(),
            "bic": self.bic(),
            "covariance": self.record.covariance.to_string(),
            "coef": by_name(&|own| own.estimate.into()),
            "se": by_name(&|own| own.std_error.into()),
            "p": by_name(&|own| own.p_value().into()),
            "lower": by_name(&|own| own.lower.into()),
            "upper": by_name(&|own| own.upper.into()),
            "status": by_name(&|own| json!(own.status)),
            "parameters": self.parameters().into_iter().map(natural).collect::<Map<_, _>>(),
        });
        summary.to_string()
    }

    fn written(&self, style: Style) -> String {
        let lines = |lines: Vec<String>| {
            let bullet = if style == Style::Markdown { "- " } else { "" };
            lines.iter().map(|line| bullet.to_owned() + &style.escape(line)).collect::<Vec<_>>().join("\n")
        };
        let coefficients = self.coefficients();
        let statistic = if self.loss().is_some() { "t" } else { "z" };
        let header = ["Coefficient", "Estimate", "Std. error", statistic, "p", "2.5%", "97.5%"];
        let mut parts =
            vec![lines(self.heading()), style.table(&header, coefficients.iter().map(|own| row(own, true)))];
        let layout = &self.record.optimum.layout;
        let mut natural = self.parameters();
        natural.retain(|(name, _)| {
            layout.entry(name).is_some_and(|entry| link(layout.parameters[entry.0].constraint).is_some())
        });
        if !natural.is_empty() {
            parts.push(style.table(
                &["Parameter", "Estimate", "Std. error", "2.5%", "97.5%"],
                natural.iter().map(|own| row(own, false)),
            ));
        }
        parts.push(lines(self.footing(&coefficients)));
        parts.join("\n\n")
    }

    fn heading(&self) -> Vec<String> {
        let (layout, tally) = (&self.record.optimum.layout, &self.record.tally);
        let specification = &layout.resolved.specification;
        let method = match (self.loss(), self.record.penalty) {
            (Some(_), _) if self.record.robust => "robust least squares",
            (Some(_), _) => "least squares",
            (_, Some(_)) => "penalised maximum likelihood",
            _ => "maximum likelihood",
        };
        let mut rows = format!("{} by {method} on {} rows", self.model.function.signature.name, tally.used);
        rows.extend(
            layout
                .resolved
                .grouping()
                .zip(self.record.groups)
                .map(|(column, count)| format!(" in {count} groups of {column}")),
        );
        rows.extend(specification.weights.as_ref().map(|weights| match weights {
            Weights::Frequency(column) => {
                format!(", with frequencies {column} that add up to {}", tally.weight)
            }
            Weights::Sampling(column) => format!(", with sampling weights {column}"),
        }));
        let mut lines = vec![rows];
        if tally.used < tally.offered {
            let missing = tally.missing.iter().map(|(column, count)| format!("{column} missing in {count}"));
            let causes: Vec<String> = missing
                .chain((tally.weightless > 0).then(|| format!("weight 0 in {}", tally.weightless)))
                .collect();
            lines.push(format!("Dropped: {} rows ({})", tally.offered - tally.used, causes.join(", ")));
        }
        let formula = |(parameter, text): &(Option<String>, String)| match parameter {
            Some(parameter) => format!("Formula for {parameter}: {text}"),
            None => format!("Formula: {text}"),
        };
        lines.extend(specification.formulas.iter().map(formula));
        let links = layout
            .parameters
            .iter()
            .filter_map(|own| Some(format!("{} for {}", link(own.constraint)?, own.name)));
        lines.extend(
            Some(links.collect::<Vec<_>>())
                .filter(|links| !links.is_empty())
                .map(|links| format!("Links: {}", links.join(", "))),
        );
        if layout.resolved.random.is_some() {
            lines.push(match specification.nodes {
                None | Some(1) => "Random intercept: Laplace approximation".to_owned(),
                Some(nodes) => format!("Random intercept: adaptive Gauss-Hermite quadrature, {nodes} nodes"),
            });
        }
        lines
    }

    fn footing(&self, coefficients: &[(String, Estimate)]) -> Vec<String> {
        let record = &self.record;
        let mut lines = Vec::new();
        match self.loss().zip(record.optimum.freedom) {
            Some((loss, _)) if record.robust => lines.push(format!("Loss {}", number(loss))),
            Some((loss, freedom)) => lines.push(format!(
                "Residual standard error {} on {freedom} df",
                number((2.0 * loss / freedom).sqrt())
            )),
            None => {}
        }
        if !record.robust {
            let (value, freedom) =
                (self.log_likelihood(), (self.degrees_of_freedom() * 100.0).round() / 100.0);
            lines.push(format!(
                "Log-likelihood {value:.3} on {freedom} df, AIC {:.2}, BIC {:.2}",
                self.aic(),
                self.bic()
            ));
        }
        lines
            .extend(record.penalty.map(|penalty| format!("Penalty {}, not included above", number(penalty))));
        let mut errors = match (&record.covariance, self.loss()) {
            (crate::Covariance::Observed, Some(_)) if record.robust => {
                "Standard errors: Huber's, for a robust loss".to_owned()
            }
            (crate::Covariance::Observed, Some(_)) => {
                "Standard errors: from the Jacobian and the residual variance".to_owned()
            }
            (kind, _) => format!("Standard errors: {kind}"),
        };
        let by_group =
            record.covariance.cluster().is_none() && record.covariance != crate::Covariance::Observed;
        let by_period = self.model.function.signature.returns_terms && record.replicates.resamples.is_none();
        errors.extend(
            record.groups.filter(|_| by_group && !by_period).map(|groups| format!(" over {groups} groups")),
        );
        errors.extend(record.replicates.clusters.map(|clusters| format!(" ({clusters} clusters)")));
        errors.extend(record.replicates.resamples.map(|(kept, failed)| match failed {
            0 => format!(", {kept} resamples"),
            _ => format!(", {kept} resamples ({failed} more had no optimum)"),
        }));
        lines.push(errors);
        let notes = [
            (Status::Omitted, "An omitted column is a combination of those before it."),
            (
                Status::OnBound,
                "An estimate on its bound has no Wald error, and the other errors take it as fixed; use a profile interval.",
            ),
            (
                Status::OnKink,
                "The optimum is on a kink, where curvature says nothing about precision; use the bootstrap.",
            ),
        ];
        let noted = notes.iter().filter(|note| coefficients.iter().any(|own| own.1.status == note.0));
        lines.extend(noted.map(|note| note.1.to_owned()));
        lines
    }
}

fn link(constraint: Constraint) -> Option<&'static str> {
    match constraint {
        Constraint::Positive => Some("log"),
        Constraint::Unit => Some("logit"),
        Constraint::Between(..) => Some("scaled logit"),
        Constraint::Simplex => Some("log odds against the first entry"),
        Constraint::Covariance | Constraint::Correlation => Some("Cholesky factor"),
        _ => None,
    }
}

fn row((name, own): &(String, Estimate), tested: bool) -> Vec<String> {
    let mut cells = vec![name.clone()];
    match own.status {
        Status::Estimated => {
            cells.extend([own.estimate, own.std_error].map(number));
            cells.extend(
                [format!("{:.2}", own.statistic()), p_value(own.p_value())].into_iter().filter(|_| tested),
            );
            cells.extend([own.lower, own.upper].map(number));
        }
        Status::Omitted => cells.push(own.status.to_string()),
        status => cells.extend([number(own.estimate), status.to_string()]),
    }
    cells
}

impl fmt::Display for Fit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written(Style::Plain))
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
