//! Fits the line c + m·t by gradient descent with each rule for the learning rate, and by Newton's method.
//! Prints the passes over the data that each needs, and writes two plots to the current folder.

use hessia::optimize::{Objective, Optimum, plot_convergence};
use hessia::prelude::*;
use hessia::solve::History;

const SALES: [f64; 5] = [118.0, 122.0, 145.0, 149.0, 186.0];

#[derive(Parameters, Debug)]
struct Line<D> {
    c: D,
    m: D,
}

#[objective]
fn squared_error<D: Real>(line: &Line<D>, sales: &[f64]) -> D {
    (1..).zip(sales).map(|(t, y)| (y - line.c - line.m * f64::from(t)).powi(2)).sum()
}

struct Run {
    name: &'static str,
    history: History,
    result: hessia::Result<Optimum<Line<f64>>>,
}

fn runs(objective: &Objective<squared_error>) -> [Run; 6] {
    let descent = Solver::gradient_descent;
    // The largest eigenvalue of the Hessian is 118.3, so a fixed rate above 2 / 118.3 = 0.0169 diverges.
    let solvers = [
        ("rate too large", descent(StepRule::Fixed(0.0175))),
        ("fixed rate", descent(StepRule::Fixed(0.01))),
        ("bold driver", descent(StepRule::BoldDriver(0.01))),
        ("golden section", descent(StepRule::GoldenSection(999_999.0))),
        ("Newton", Solver::newton_raphson()),
        ("rate too small", descent(StepRule::Fixed(1e-5))),
    ];
    solvers.map(|(name, solver)| {
        let history = History::new();
        let solver = solver.stop(Stop::Iterations(10_000)).observe(history.clone());
        Run { name, history, result: objective.minimize_with(&Line { c: 0.0, m: 0.0 }, solver) }
    })
}

fn main() -> hessia::Result<()> {
    let objective = squared_error::with(&SALES);
    let runs = runs(&objective);
    for Run { name, result, .. } in &runs {
        match result {
            Ok(Optimum { point: Line { c, m }, counts, .. }) => {
                println!("{name:>14}: c = {c:.4}, m = {m:.4} after {} passes", counts.evaluations());
            }
            Err(hessia::Error::Solve(failure)) => println!("{name:>14}: {}", failure.cause),
            Err(error) => println!("{name:>14}: {error}"),
        }
    }
    let histories = || runs.iter().map(|run| (run.name, &run.history));
    objective.plot_paths(histories())?.save("line_paths.svg")?;
    plot_convergence(histories()).save("line_convergence.svg")?;
    println!("Wrote line_paths.svg and line_convergence.svg");
    Ok(())
}

#[test]
fn every_sound_rule_finds_the_line_and_the_others_say_why_not() {
    use hessia::solve::Cause;
    let [too_large, sound @ .., too_small] = runs(&squared_error::with(&SALES));
    for Run { name, result, .. } in sound {
        let Line { c, m } = result.unwrap().point;
        assert!((c - 95.1).abs() < 1e-5 && (m - 16.3).abs() < 1e-5, "{name}: {c}, {m}");
    }
    let cause = |run: Run| match run.result {
        Err(hessia::Error::Solve(failure)) => failure.cause,
        other => panic!("{other:?}"),
    };
    assert_eq!(cause(too_large), Cause::Diverges { rate: 0.0175 });
    assert_eq!(cause(too_small), Cause::IterationLimit { limit: 10_000 });
}
