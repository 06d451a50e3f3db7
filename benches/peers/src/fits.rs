//! hessia on tables: whole fits, and what is asked of a fit afterwards.

use std::fs::File;
use std::io::{BufWriter, Write};

use hessia::prelude::*;
use hessia::{Estimate, families};
use rayon::prelude::*;

use crate::Result;
use crate::measurement::{Measurement, Request, best_time};
use crate::workloads::simulation::{Columns, Law};
use crate::workloads::{Workload, terms};

/// A likelihood from the textbook, or a ready-made family.
fn workload(name: &str) -> Option<Workload> {
    use families::*;
    let regression = |law, model| Workload::regression(law, 10, model);
    let grouped = |law, model: Model, term| Workload {
        law,
        columns: 4,
        model: model.formula(format!("y ~ {} + {term}", terms(4))),
    };
    Some(match name {
        "family_normal" => regression(Law::Normal, normal::model()),
        "family_logit" | "profile" | "prediction" | "marginal_effects" | "read_csv" => {
            regression(Law::Logit, logit::model())
        }
        "family_probit" => regression(Law::Probit, probit::model()),
        "family_poisson" => regression(Law::Poisson, poisson::model()),
        "family_negbin" => regression(Law::Negbin, negbin::model()),
        "family_zip" => regression(Law::Zip, zip::model().formula_for("zero", terms(5))),
        "family_weibull" => regression(Law::Weibull, weibull::model()),
        "family_cox" => regression(Law::Weibull, cox::model()),
        "family_gamma" => regression(Law::Gamma, gamma::model()),
        "family_beta" => regression(Law::Beta, beta::model()),
        "family_tobit" => regression(Law::Tobit, tobit::model()),
        "family_ordered_logit" => regression(Law::Ordered, ordered_logit::model()),
        "family_multinomial" => regression(Law::Multinomial, multinomial::model()),
        "family_gev" => Workload::constant(Law::Gev, gev::model()),
        "family_mixture" => Workload::constant(Law::Mixture, mixture::model()),
        "family_garch" => Workload::constant(Law::Garch, garch::model().column("ret", "y")),
        "factor" => grouped(Law::Levels, poisson::model(), "factor(g)"),
        "random_logit" => grouped(Law::GroupedLogit, glmm_logit::model(), "(1 | g)"),
        "random_logit_25" => grouped(Law::GroupedLogit, glmm_logit::model().nodes(25), "(1 | g)"),
        "random_poisson" => grouped(Law::GroupedPoisson, glmm_poisson::model(), "(1 | g)"),
        "sandwich" => regression(Law::Logit, logit::model().covariance(Covariance::Sandwich)),
        "clustered" => regression(Law::GroupedLogit, logit::model().covariance(Covariance::clustered("g"))),
        "bootstrap" => regression(Law::Logit, logit::model().covariance(Bootstrap::new(100))),
        _ => return Workload::textbook(name),
    })
}

/// The model and the rows of a request.
pub fn prepare(request: &Request) -> Result<(Model, Columns)> {
    let name = &request.workload;
    let Workload { law, columns, model } = workload(name).ok_or(format!("there is no workload `{name}`"))?;
    Ok((model, Columns::draw(law, request.size, columns)))
}

/// Writes the rows for peers in other languages: `names`, one a line, and `columns`, as little-endian doubles.
pub fn export(request: &Request) -> Result<()> {
    let Columns(columns) = prepare(request)?.1;
    let mut names = File::create(request.folder.join("names"))?;
    let mut numbers = BufWriter::new(File::create(request.folder.join("columns"))?);
    for (name, values) in columns {
        writeln!(names, "{name}")?;
        values.iter().try_for_each(|value| numbers.write_all(&value.to_le_bytes()))?;
    }
    Ok(numbers.flush()?)
}

/// Times hessia on the request.
pub fn measure(request: &Request) -> Result<Measurement> {
    let (model, columns) = prepare(request)?;
    let (table, budget) = (&columns.table()?, request.budget);
    let probability = families::logit_probability::quantity;
    match request.workload.as_str() {
        "profile" => {
            let fit = model.fit(table)?;
            let (seconds, found) = best_time(budget, || Ok(fit.profile_interval("eta:x1", 0.95, table)?))?;
            let errors = vec![fit.coefficient("eta:x1")?.std_error; 2];
            Ok(Measurement { seconds, estimates: vec![found.lower, found.upper], errors, ..<_>::default() })
        }
        "prediction" => {
            let fit = model.fit(table)?;
            let (seconds, rows) = best_time(budget, || Ok(fit.predict(probability(), table)?))?;
            Ok(of_estimates(seconds, rows.into_iter().flatten().take(100)))
        }
        "marginal_effects" => {
            let fit = model.fit(table)?;
            let (seconds, effects) = best_time(budget, || Ok(fit.marginal_effects(probability(), table)?))?;
            Ok(of_estimates(seconds, effects.into_iter().map(|effect| effect.1)))
        }
        "read_csv" => {
            let path = request.folder.join("rows.csv");
            write_csv(&columns, File::create(&path)?)?;
            let (seconds, read) = best_time(budget, || Ok(Table::read_csv(&path)?))?;
            let mean = families::normal::model().column("y", "x9").fit(&read)?.parameter("mu")?;
            Ok(Measurement { value: Some(read.rows() as f64), ..of_estimates(seconds, [mean]) })
        }
        _ => {
            let whole_fit = || Ok(model.fit(table).map(|fit| (fit.coefficients(), fit))?);
            let (seconds, (coefficients, fit)) = best_time(budget, whole_fit)?;
            Ok(Measurement {
                value: Some(fit.log_likelihood()),
                passes: fit.counts().map(|counts| counts.evaluations()),
                read_seconds: Some(best_time(0.2 * budget, || Ok(read_once(&columns)))?.0),
                ..of_estimates(seconds, coefficients.into_iter().map(|coefficient| coefficient.1))
            })
        }
    }
}

fn of_estimates(seconds: f64, found: impl IntoIterator<Item = Estimate>) -> Measurement {
    let (estimates, errors) = found.into_iter().map(|found| (found.estimate, found.std_error)).unzip();
    Measurement { seconds, estimates, errors, ..<_>::default() }
}

/// Touches every cell on all cores. Integer operations vectorise, so only the memory sets the pace.
fn read_once(Columns(columns): &Columns) -> u64 {
    let chunks = columns.par_iter().flat_map(|column| column.1.par_chunks(1 << 16));
    chunks.map(|chunk| chunk.iter().fold(0, |bits, cell| bits ^ cell.to_bits())).reduce(|| 0, |a, b| a ^ b)
}

fn write_csv(Columns(columns): &Columns, file: File) -> std::io::Result<()> {
    let mut file = BufWriter::new(file);
    writeln!(file, "{}", columns.iter().map(|column| column.0.as_str()).collect::<Vec<_>>().join(","))?;
    for row in 0..columns[0].1.len() {
        let cells: Vec<_> =
            columns.iter().map(|column| ((column.1[row] * 1e6).round() / 1e6).to_string()).collect();
        writeln!(file, "{}", cells.join(","))?;
    }
    file.flush()
}
