//! Fits NIST's Statistical Reference Datasets for regression at the default settings, and scores the digits.
//!
//! ```text
//! cargo run --release --example nist -- DIR
//! ```
//!
//! DIR holds the `.dat` files of the nonlinear or the linear collection. Each run prints
//! `name<TAB>start<TAB>estimates`, and the last line gives the score.

mod dataset;
mod models;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

fn main() -> ExitCode {
    let Some(folder) = std::env::args_os().nth(1) else {
        eprintln!("usage: nist DIR, where DIR holds the .dat files of NIST's regression data sets");
        return ExitCode::FAILURE;
    };
    score(folder.into()).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn score(folder: PathBuf) -> Result<ExitCode, Box<dyn Error>> {
    let (mut digits, mut error_digits, mut time, mut status) =
        (Vec::new(), Vec::new(), Duration::ZERO, ExitCode::SUCCESS);
    for data in dataset::read_folder(&folder)? {
        for (number, start) in (1..).zip(&data.starts) {
            let began = Instant::now();
            let fit = models::fit(&data.name, &data.rows, start);
            time += began.elapsed();
            match fit {
                Ok(best) => {
                    let estimates: Vec<String> =
                        best.point.iter().map(|estimate| format!("{estimate:e}")).collect();
                    println!("{}\t{number}\t{}", data.name, estimates.join(" "));
                    digits.push(dataset::digits(&best.point, &data.estimates));
                    error_digits.extend(
                        best.standard_errors().map(|errors| dataset::digits(&errors, &data.standard_errors)),
                    );
                }
                Err(error) => {
                    eprintln!("{} from start {number}: {error}", data.name);
                    digits.push(0.0);
                    status = ExitCode::FAILURE;
                }
            }
        }
    }
    let reaching = |digits: &[f64], least: f64| digits.iter().filter(|&&digits| digits >= least).count();
    let (runs, mean) = (digits.len(), digits.iter().sum::<f64>() / digits.len() as f64);
    println!(
        "{} of {runs} runs have 8 correct digits, mean {mean:.2}; {} have standard errors to 6 digits; {time:.1?}",
        reaching(&digits, 8.0),
        reaching(&error_digits, 6.0),
    );
    Ok(status)
}
