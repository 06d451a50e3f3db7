//! Fits a ready-made family to a CSV file. With no arguments it fits simulated lifetimes.

use std::process::ExitCode;
use std::time::Instant;

use hessia::families::*;
use hessia::prelude::*;
use lexopt::prelude::*;

const USAGE: &str = "\
usage: fit FAMILY FILE FORMULA... [--json] [--repeat N]
    [--column ARGUMENT=COLUMN] [--weights COLUMN] [--group COLUMN] [--nodes N]
    [--levels COLUMN=LOWEST,..,HIGHEST] [--covariance observed|opg|sandwich|cluster:COLUMN]";

type Family = (&'static str, fn() -> Model);
type Failure = Box<dyn std::error::Error>;

const FAMILIES: [Family; 18] = [
    ("normal", normal::model),
    ("logit", logit::model),
    ("probit", probit::model),
    ("poisson", poisson::model),
    ("negbin", negbin::model),
    ("zip", zip::model),
    ("weibull", weibull::model),
    ("mixture", mixture::model),
    ("gamma", gamma::model),
    ("beta", beta::model),
    ("tobit", tobit::model),
    ("ordered_logit", ordered_logit::model),
    ("multinomial", multinomial::model),
    ("gev", gev::model),
    ("garch", garch::model),
    ("cox", cox::model),
    ("glmm_logit", glmm_logit::model),
    ("glmm_poisson", glmm_poisson::model),
];

/// The families for which `--group` means strata or separate series, and not a random intercept.
const GROUPED: [&str; 2] = ["cox", "garch"];

fn main() -> ExitCode {
    match run(std::env::args().skip(1).collect()) {
        Ok(output) => {
            println!("{output}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// What the program prints for these arguments.
pub fn run(mut arguments: Vec<String>) -> Result<String, Failure> {
    if arguments.is_empty() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/lifetimes.csv");
        arguments = ["weibull", file, "time ~ age + sex"].map(String::from).to_vec();
    }
    let (mut words, mut options, mut json) = (Vec::new(), Vec::new(), false);
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Value(word) => words.push(word.string()?),
            Long("json") => json = true,
            Long("help") | Short('h') => return Ok(USAGE.to_owned()),
            Long(name @ ("repeat" | "column" | "weights" | "group" | "nodes" | "levels" | "covariance")) => {
                options.push((name.to_owned(), parser.value()?.string()?));
            }
            other => return Err(format!("{}\n{USAGE}", other.unexpected()).into()),
        }
    }
    let [family, file, formulas @ ..] = &mut words[..] else { return Err(USAGE.into()) };
    let names = FAMILIES.map(|known| known.0).join(", ");
    let known = FAMILIES.iter().find(|known| known.0 == family);
    let mut model = known.ok_or(format!("there is no family `{family}`; choose one of {names}"))?.1();
    let (mut table, mut repeats) = (Table::read_csv(file)?, 1);
    for (name, value) in &options {
        let pair = || value.split_once('=').ok_or(format!("--{name} takes NAME=VALUE, not `{value}`"));
        let count = || {
            value
                .parse()
                .ok()
                .filter(|&count| count > 0)
                .ok_or(format!("--{name} takes a count, not `{value}`"))
        };
        match (name.as_str(), &mut *formulas) {
            ("repeat", _) => repeats = count()?,
            ("nodes", _) => model = model.nodes(count()?),
            ("column", _) => model = model.column(pair()?.0, pair()?.1),
            ("weights", _) => model = model.frequency_weights(value),
            ("levels", _) => table = table.with_levels(pair()?.0, pair()?.1.split(','))?,
            ("group", _) if GROUPED.contains(&family.as_str()) => model = model.group(value),
            ("group", [first, ..]) => first.push_str(&format!(" + (1 | `{value}`)")),
            ("group", []) => return Err("--group needs a formula to add its random intercept to".into()),
            _ => model = model.covariance(covariance(value)?),
        }
    }
    if family.starts_with("glmm") && !formulas.iter().any(|formula| formula.contains('|')) {
        return Err(format!("{family} needs --group COLUMN").into());
    }
    let model = formulas.iter().fold(model, Model::formula);

    let timed = || {
        let start = Instant::now();
        let fit = model.fit(&table)?;
        std::hint::black_box(fit.coefficients());
        Ok::<_, hessia::Error>((start.elapsed(), fit))
    };
    let (mut best, fit) = timed()?;
    for _ in 1..repeats {
        best = best.min(timed()?.0);
    }
    if !json {
        return Ok(fit.to_string());
    }
    let mut summary: serde_json::Value = serde_json::from_str(&fit.to_json())?;
    summary["seconds"] = best.as_secs_f64().into();
    Ok(summary.to_string())
}

fn covariance(name: &str) -> Result<Covariance, Failure> {
    Ok(match (name, name.strip_prefix("cluster:")) {
        ("observed", _) => Covariance::Observed,
        ("opg", _) => Covariance::OuterProduct,
        ("sandwich", _) => Covariance::Sandwich,
        (_, Some(column)) => Covariance::clustered(column),
        _ => {
            return Err(format!(
                "--covariance takes observed, opg, sandwich or cluster:COLUMN, not `{name}`"
            )
            .into());
        }
    })
}
