//! Average marginal effects: how the mean of a quantity over some rows answers to each column.

use super::estimate::{Estimate, Status};
use super::optimum::{Optimum, sparse};
use super::quantity::{Quantity, Setting};
use crate::Result;
use crate::data::{RowSet, Table};
use crate::error::ModelError;
use crate::likelihood::{Projection, Selection};
use crate::parameters::Constraint;

/// The step of the central difference in a column, as a share of its spread. Its square and the rounding
/// error over it are both near 10⁻¹⁰.
const STEP: f64 = 1e-5;

/// A mean over rows, and its gradient in the fit's coordinates.
#[derive(Clone)]
struct Mean {
    value: f64,
    gradient: Vec<f64>,
}

struct Margins<'a> {
    optimum: &'a Optimum,
    projection: Projection,
    table: Table<'a>,
    rows: RowSet,
    /// By table row, adding up to 1 over `rows`.
    shares: Vec<f64>,
}

impl Margins<'_> {
    fn zero(&self) -> Mean {
        Mean { value: 0.0, gradient: vec![0.0; self.optimum.point.len()] }
    }

    /// Adds the quantity in each row of `table` times `factor(row)`. The mean is NaN if any is not estimable.
    fn add(&self, table: &Table, factor: impl Fn(usize) -> f64, mean: &mut Mean) -> Result<()> {
        let open = self.optimum.visit_rows(
            &self.projection,
            table,
            Some(&self.rows),
            &mut |row, value, slopes| {
                let share = self.shares[row] * factor(row);
                mean.value += share * value;
                slopes.iter().for_each(|&(coordinate, slope)| mean.gradient[coordinate] += share * slope);
            },
        )?;
        if open > 0 {
            mean.value = f64::NAN;
        }
        Ok(())
    }

    fn estimate(&self, mean: &Mean) -> Estimate {
        let reference = self.optimum.reference();
        match mean.value.is_nan() {
            true => Estimate::new(f64::NAN, f64::NAN, Constraint::Free, Status::Omitted, reference),
            false => self.optimum.delta(mean.value, &sparse(&mean.gradient), Constraint::Free, reference),
        }
    }

    fn slope(&self, column: &str) -> Result<Estimate> {
        let values = self.table.numbers(column)?;
        let used = || self.rows.iter().map(|row| (self.shares[row], values[row]));
        let centre: f64 = used().map(|(share, value)| share * value).sum();
        let spread: f64 = used().map(|(share, value)| share * (value - centre).abs()).sum();
        let spread =
            [spread, centre.abs(), 1.0].into_iter().find(|&size| size > 1e-12 * centre.abs()).unwrap_or(1.0);
        // A positive column may sit under a logarithm, so its steps stay small beside each value.
        let positive = used().all(|(_, value)| value > 0.0);
        let step = |value: f64| STEP * if positive { spread.min(10.0 * value) } else { spread };
        let moved = [1.0, -1.0]
            .map(|sign| values.iter().map(|&value| value + sign * step(value)).collect::<Vec<_>>());
        let others = self.table.select(self.table.names().into_iter().filter(|&name| name != column))?;
        let mut mean = self.zero();
        for (sign, side) in [1.0, -1.0].into_iter().zip(&moved) {
            self.add(
                &others.clone().with(column, side)?,
                |row| sign / (moved[0][row] - moved[1][row]),
                &mut mean,
            )?;
        }
        Ok(self.estimate(&mean))
    }

    /// The change from the first level to each of the others.
    fn contrasts(&self, column: &str, levels: &[&str], effects: &mut Vec<(String, Estimate)>) -> Result<()> {
        let setting = |level: &str| match (self.table.numbers(column).is_ok(), level.parse()) {
            (true, Ok(number)) => Setting::Number(number),
            (true, Err(_)) => Setting::Flag(level == "TRUE"),
            (false, _) => level.into(),
        };
        let at = |level: &str| {
            Quantity::named("").at(column, setting(level)).settle(&self.table, self.table.rows())
        };
        let mut baseline = self.zero();
        self.add(&at(levels[0])?, |_| -1.0, &mut baseline)?;
        for level in &levels[1..] {
            let mut mean = baseline.clone();
            self.add(&at(level)?, |_| 1.0, &mut mean)?;
            effects.push((format!("{column}{level}"), self.estimate(&mean)));
        }
        Ok(())
    }
}

impl Optimum {
    pub(crate) fn marginal_effects(
        &self,
        quantity: &Quantity,
        table: &Table,
    ) -> Result<Vec<(String, Estimate)>> {
        let projection = quantity.project(&self.layout, false)?;
        let table = quantity.settle(table, table.rows())?;
        let mut resolved = projection.layout.resolved.clone();
        resolved.specification.weights = self.layout.resolved.specification.weights.clone();
        let rows = Selection::new(&projection.function.signature, &resolved, &table)?.rows;
        if rows.len() == 0 {
            return Err(ModelError::NoRows { offered: table.rows(), missing: Vec::new() }.into());
        }
        let mut shares = match &resolved.specification.weights {
            Some(weights) => table.numbers(weights.column())?.to_vec(),
            None => vec![1.0; table.rows()],
        };
        let total: f64 = rows.iter().map(|row| shares[row]).sum();
        crate::linalg::scale(&mut shares, total.recip());
        let margins = Margins { optimum: self, projection, table, rows, shares };
        let encodings = || margins.projection.layout.parameters.iter().map(|parameter| &parameter.encoding);
        let (mut done, mut effects) = (Vec::new(), Vec::new());
        for column in encodings().flat_map(|encoding| encoding.columns()) {
            if !done.contains(&column) {
                done.push(column);
                match encodings().find_map(|encoding| encoding.levels(column)) {
                    Some(levels) => margins.contrasts(column, &levels, &mut effects)?,
                    None => effects.push((column.to_owned(), margins.slope(column)?)),
                }
            }
        }
        Ok(effects)
    }
}
