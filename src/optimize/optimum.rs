//! What a successful search returns.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};
use nalgebra::{DMatrix, DVector};

use crate::parameters::{Layout, Parameters};
use crate::solve::{Counts, StopReason};

/// A verified optimum. `Display` gives a summary.
#[derive(Clone)]
#[non_exhaustive]
pub struct Optimum<P> {
    /// The variables in the function's own type, on their natural scale. For a slice it is a `Vec`.
    pub point: P,
    /// The value there. For residuals it is the sum of their losses, by default ½·Σ r².
    pub value: f64,
    /// The test that ended the search.
    pub stop: StopReason,
    /// The work done.
    pub counts: Counts,
    /// The names of the variables that a bound holds.
    pub on_bound: Vec<String>,
    /// Whether the gradient jumps here.
    pub kink: bool,
    /// For residuals: the covariance of the variables on their natural scale, in the order of the gradient, with
    /// 0 for fixed ones and NaN for those on a bound. `None` if the data do not determine it.
    pub covariance: Option<DMatrix<f64>>,
    pub(super) layout: Layout,
}

impl Optimum<Vec<f64>> {
    /// Puts the numbers into the user's type.
    pub(super) fn shaped<P: Parameters<With<f64> = P>>(self, shape: &P) -> Optimum<P> {
        let Self { point, value, stop, counts, on_bound, kink, covariance, layout } = self;
        Optimum {
            point: shape.rebuild(&mut &point[..]),
            value,
            stop,
            counts,
            on_bound,
            kink,
            covariance,
            layout,
        }
    }
}

impl<P: Parameters<With<f64> = P>> Optimum<P> {
    /// The variables as a flat vector, in the order of the gradient.
    pub fn coordinates(&self) -> DVector<f64> {
        let mut numbers = Vec::new();
        self.point.flatten(&mut numbers);
        numbers.into()
    }

    /// The square roots of the diagonal of the [`covariance`](Self::covariance), in the type of the variables.
    pub fn standard_errors(&self) -> Option<P> {
        let errors = self.covariance.as_ref()?.map_diagonal(f64::sqrt);
        Some(self.point.rebuild(&mut errors.as_slice()))
    }
}

/// The most variables that a summary lists.
const LISTED: usize = 40;

impl<P: Parameters<With<f64> = P>> fmt::Display for Optimum<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let point = self.coordinates();
        let mut table = Table::new();
        let heading =
            ["variable", "estimate"].into_iter().chain(self.covariance.as_ref().map(|_| "std. error"));
        table.load_style(presets::NOTHING).set_header(heading);
        for (place, &estimate) in point.iter().enumerate().take(LISTED) {
            let name = self.layout.name_at(place);
            let note = self.on_bound.contains(&name).then(|| "on its bound".to_owned());
            let error = self.covariance.as_ref().map(|covariance| digits(covariance[(place, place)].sqrt()));
            table.add_row([name, digits(estimate)].into_iter().chain(note.or(error)));
        }
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        writeln!(formatter, "{}", table.trim_fmt())?;
        if point.len() > LISTED {
            writeln!(formatter, " and {} more", point.len() - LISTED)?;
        }
        let (value, iterations, evaluations) =
            (digits(self.value), self.counts.iterations, self.counts.evaluations());
        let kink = if self.kink { ", on a kink" } else { "" };
        write!(
            formatter,
            "Value {value}{kink}; iterations {iterations}, evaluations {evaluations}; {}",
            self.stop
        )
    }
}

impl<P: fmt::Debug> fmt::Debug for Optimum<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Optimum");
        fields.field("point", &self.point).field("value", &self.value).field("stop", &self.stop);
        fields.field("counts", &self.counts).field("on_bound", &self.on_bound).finish_non_exhaustive()
    }
}

/// Seven significant digits.
pub(super) fn digits(number: f64) -> String {
    let scientific = format!("{number:.6e}");
    match scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<i32>().ok()) {
        _ if number == 0.0 => "0".to_owned(),
        Some(exponent @ -4..=6) => format!("{number:.*}", (6 - exponent) as usize),
        _ => scientific,
    }
}
