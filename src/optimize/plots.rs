//! Plots of the runs that a [`History`] has kept.

use super::Objective;
use crate::Result;
use crate::error::ObjectiveError;
use crate::objective::{Function, summary};
use crate::plot::{Axis, Chart, Grid, Mark, Plot};
use crate::solve::{History, Iteration};

/// The gradient norm of each named run, against its evaluations of the function.
pub fn plot_convergence<'r>(runs: impl IntoIterator<Item = (&'r str, &'r History)>) -> Plot {
    let runs = collect(runs);
    let evaluations = |step: &Iteration| step.counts.evaluations().max(1) as f64;
    let lengths = || runs.iter().filter_map(|(_, steps)| steps.last().map(evaluations));
    // Beside a slow method, a fast one would be a vertical line.
    let is_uneven = lengths().fold(0.0, f64::max) > 20.0 * lengths().fold(f64::INFINITY, f64::min);
    let x = if is_uneven { Axis::logarithmic("evaluations") } else { Axis::linear("evaluations") };

    let norms = || runs.iter().flat_map(|(_, steps)| steps).map(|step| step.gradient_norm);
    let floor = norms().filter(|&norm| norm > 0.0).fold(f64::INFINITY, f64::min);
    let highest_start = runs
        .iter()
        .filter_map(|(_, steps)| steps.first())
        .fold(0.0, |most, step| step.gradient_norm.max(most));
    let ceiling = norms().fold(0.0, f64::max).min(1e4 * highest_start);
    let y = Axis::logarithmic("gradient norm").limits(floor / 4.0, ceiling * 4.0);

    let mut chart = Chart::new("Convergence", x, y);
    for (name, steps) in &runs {
        let point =
            |step: &Iteration| (evaluations(step), step.gradient_norm.clamp(floor / 3.0, f64::INFINITY));
        chart.add(name, Mark::Line(steps.iter().map(point).collect()));
    }
    chart.plot()
}

impl<F: Function> Objective<'_, F> {
    /// The path of each named run over the contours of an objective of two variables.
    pub fn plot_paths<'r>(&self, runs: impl IntoIterator<Item = (&'r str, &'r History)>) -> Result<Plot> {
        let runs = collect(runs);
        let steps = || runs.iter().flat_map(|(_, steps)| steps);
        let variables = steps().map(|step| step.point.len()).find(|&len| len != 2);
        let (Some(first), None) = (steps().next(), variables) else {
            return Err(ObjectiveError::NotPlanar { variables: variables.unwrap_or(0) }.into());
        };
        self.at(&first.point, |setup, _| {
            let names = [0, 1].map(|place| setup.layout.name_at(place));
            Ok(setup.with_scalar(|function| paths(&runs, names, &|x, y| summary(function, &[x, y]))))
        })
    }
}

type Run<'r> = (&'r str, Vec<Iteration>);

fn collect<'r>(runs: impl IntoIterator<Item = (&'r str, &'r History)>) -> Vec<Run<'r>> {
    runs.into_iter().map(|(name, history)| (name, history.iterations())).collect()
}

fn paths(runs: &[Run<'_>], [x_name, y_name]: [String; 2], function: &dyn Fn(f64, f64) -> f64) -> Plot {
    // A run that diverges would shrink the others to a dot, so only its first steps set the frame.
    let framed = runs.iter().flat_map(|(_, steps)| {
        let converges = steps.last().is_some_and(|last| last.gradient_norm <= steps[0].gradient_norm);
        steps.iter().take(if converges { usize::MAX } else { 3 })
    });
    let [x, y] = [0, 1].map(|place| {
        let finite = framed.clone().map(|step| step.point[place]).filter(|value| value.is_finite());
        let (low, high) =
            finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)));
        let margin = if high > low { 0.2 * (high - low) } else { low.abs().max(1.0) };
        (low - margin, high + margin)
    });
    let flattest = framed.min_by(|a, b| a.gradient_norm.total_cmp(&b.gradient_norm));
    let grid = Grid::new(x, y, function);
    let levels = grid.levels(flattest.map_or(f64::NAN, |step| step.value), 14);

    let mut chart =
        Chart::new("Paths", Axis::linear(x_name).limits(x.0, x.1), Axis::linear(y_name).limits(y.0, y.1));
    chart.add("", Mark::Contours(grid.contours(&levels)));
    let is_inside = |&(a, b): &(f64, f64)| (x.0..=x.1).contains(&a) && (y.0..=y.1).contains(&b);
    for (name, steps) in runs {
        let mut points: Vec<_> = steps.iter().map(|step| (step.point[0], step.point[1])).collect();
        // Ever wider swings across the frame would cover it.
        points.truncate(points.iter().rposition(is_inside).map_or(0, |last| last + 2));
        chart.add(name, Mark::Path(points));
    }
    chart.plot()
}
