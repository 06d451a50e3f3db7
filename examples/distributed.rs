//! Fits a logit to files, streamed or shared among processes. With no arguments it simulates three files, and
//! fits them as three processes on this machine.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use hessia::families::logit;
use hessia::prelude::*;
use lexopt::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const USAGE: &str = "\
usage: distributed                                   simulate three files, and fit them as three processes
       distributed simulate ROWS FILE...             write ROWS rows of y, x1, .., x19 to each .csv or .parquet file
       distributed stream FORMULA FILE...            fit in passes over the files
       distributed launch FORMULA FILE...            start one process for each file on this machine
       distributed join FORMULA FILE... --index I (--count N | --hosts HOST:PORT,..)
       The last three take --checkpoint FILE.";

const SLOPES: usize = 19;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

#[derive(Default)]
struct Options {
    index: usize,
    count: usize,
    hosts: Option<String>,
    checkpoint: Option<String>,
}

fn run() -> Outcome {
    let (mut words, mut options, mut parser) = (Vec::new(), Options::default(), lexopt::Parser::from_env());
    while let Some(argument) = parser.next()? {
        match argument {
            Value(word) => words.push(word.string()?),
            Long("index") => options.index = parser.value()?.parse()?,
            Long("count") => options.count = parser.value()?.parse()?,
            Long("hosts") => options.hosts = Some(parser.value()?.string()?),
            Long("checkpoint") => options.checkpoint = Some(parser.value()?.string()?),
            _ => return Err(USAGE.into()),
        }
    }
    let model = |formula| options.checkpoint.iter().fold(logit::model().formula(formula), Model::checkpoint);
    match &words[..] {
        [] => {
            let folder = tempfile::tempdir()?;
            let files =
                ["a.csv", "b.csv", "c.csv"].map(|name| folder.path().join(name).display().to_string());
            simulate(20_000, &files)?;
            launch("y ~ x1 + x2 + x3", &files, &options)
        }
        [command, rows, files @ ..] if command == "simulate" => simulate(rows.parse()?, files),
        [command, formula, files @ ..] if command == "stream" => stream(&model(formula), files),
        [command, formula, files @ ..] if command == "launch" => launch(formula, files, &options),
        [command, formula, files @ ..] if command == "join" => join(&model(formula), files, &options),
        _ => Err(USAGE.into()),
    }
}

fn stream(model: &Model, files: &[String]) -> Outcome {
    let began = Instant::now();
    let fit = model.fit_files(files)?;
    let evaluations = fit.counts().map_or(0, |counts| counts.values + counts.gradients + counts.hessians);
    println!("{fit}\n{:.3?} for one survey and {evaluations} evaluations", began.elapsed());
    Ok(())
}

fn launch(formula: &str, files: &[String], options: &Options) -> Outcome {
    let start = |(index, file): (usize, &String)| {
        Command::new(std::env::current_exe()?)
            .args(["join", formula, file, &format!("--index={index}"), &format!("--count={}", files.len())])
            .args(options.checkpoint.iter().map(|path| format!("--checkpoint={path}")))
            .spawn()
    };
    let mut succeeded = true;
    for mut process in files.iter().enumerate().map(start).collect::<Result<Vec<_>, _>>()? {
        succeeded &= process.wait()?.success();
    }
    if succeeded { Ok(()) } else { Err("a process failed".into()) }
}

#[cfg(feature = "distributed")]
fn join(model: &Model, files: &[String], options: &Options) -> Outcome {
    use hessia::distributed::Hosts;
    let hosts = match &options.hosts {
        Some(list) => Hosts::new(list.split(','), options.index),
        None => Hosts::local(options.count, options.index),
    };
    let began = Instant::now();
    let fit = model.fit_distributed(&hosts, files)?;
    if hosts.index() == 0 {
        let traffic = hosts.traffic();
        let passes = traffic.passes.max(1) as u32;
        println!("{fit}\n{:.3?} on {} processes", began.elapsed(), hosts.count());
        println!(
            "process 0 sent {} bytes to set up; each of {passes} passes took {:.3?} and {} bytes",
            traffic.setup_bytes,
            traffic.pass_time / passes,
            traffic.pass_bytes / u64::from(passes)
        );
    }
    Ok(())
}

#[cfg(not(feature = "distributed"))]
fn join(_: &Model, _: &[String], _: &Options) -> Outcome {
    Err("run this with `--features distributed`".into())
}

/// The response and then the predictors, which are uniform on (−1, 1). The slope of the jth is 1 / j.
type Row = [f64; SLOPES + 1];

fn simulate(rows: usize, files: &[String]) -> Outcome {
    let names: Vec<String> =
        ["y".to_owned()].into_iter().chain((1..=SLOPES).map(|j| format!("x{j}"))).collect();
    for (file, seed) in files.iter().zip(0..) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut drawn = (0..rows).map(|_| {
            let mut row: Row = std::array::from_fn(|_| 2.0 * random.random::<f64>() - 1.0);
            let eta: f64 = (1..=SLOPES).map(|j| row[j] / j as f64).sum();
            row[0] = f64::from(row[0] < (eta / 2.0).tanh());
            row
        });
        match Path::new(file).extension().and_then(|extension| extension.to_str()) {
            Some("csv") => write_csv(File::create_new(file)?, &names, &mut drawn)?,
            #[cfg(feature = "parquet")]
            Some("parquet") => write_parquet(File::create_new(file)?, &names, &mut drawn)?,
            _ => {
                return Err(
                    format!("{file} must end in .csv, or with `--features parquet` in .parquet").into()
                );
            }
        }
    }
    Ok(())
}

fn write_csv(file: File, names: &[String], rows: &mut dyn Iterator<Item = Row>) -> Outcome {
    let mut file = BufWriter::new(file);
    writeln!(file, "{}", names.join(","))?;
    for row in rows {
        writeln!(file, "{}", row.map(|value| (value as f32).to_string()).join(","))?;
    }
    Ok(file.flush()?)
}

#[cfg(feature = "parquet")]
fn write_parquet(file: File, names: &[String], rows: &mut dyn Iterator<Item = Row>) -> Outcome {
    use parquet::file::{properties::WriterProperties, writer::SerializedFileWriter};
    const GROUP_ROWS: usize = 1 << 20;
    let fields: String = names.iter().map(|name| format!("required double {name};")).collect();
    let schema = parquet::schema::parser::parse_message_type(&format!("message rows {{ {fields} }}"))?;
    let properties = WriterProperties::builder().set_dictionary_enabled(false).build();
    let mut writer = SerializedFileWriter::new(file, schema.into(), properties.into())?;
    let mut rows = rows.peekable();
    while rows.peek().is_some() {
        let (some, mut group): (Vec<Row>, _) =
            (rows.by_ref().take(GROUP_ROWS).collect(), writer.next_row_group()?);
        for index in 0..names.len() {
            let mut column = group.next_column()?.ok_or("the schema has too few columns")?;
            let values: Vec<f64> = some.iter().map(|row| row[index]).collect();
            column.typed::<parquet::data_type::DoubleType>().write_batch(&values, None, None)?;
            column.close()?;
        }
        group.close()?;
    }
    writer.close()?;
    Ok(())
}
