//! Average marginal effects: how the mean of a quantity over some rows answers to each column.

use super::estimate::{Estimate, Status};
use super::optimum::{Optimum, sparse};
use super::quantity::{Quantity, Setting};
use crate::Result;
use crate::data::{RowSet, Table};
use crate::error::ModelError;
use crate::likelihood::{Engine, Projection, Selection, Shard, Sums, Wanted};
use crate::objective::Order;
use crate::parameters::Constraint;

/// The step of the central difference in a column, as a share of its spread. Its square and the rounding
/// error over it are both near 10⁻¹⁰.
const STEP: f64 = 1e-5;

struct Margins<'a> {
    optimum: &'a Optimum,
    projection: &'a Projection,
    engine: Engine<'a>,
    table: &'a Table<'a>,
    rows: RowSet,
    /// By table row, adding up to 1 over `rows`.
    shares: Vec<f64>,
}

impl Margins<'_> {
    /// The mean of the quantity in each row of `table` times `factor(row)`. It is NaN if any is not estimable.
    fn mean(&mut self, table: &Table, factor: impl Fn(usize) -> f64) -> Result<Sums> {
        let Projection { function, layout, .. } = self.projection;
        let weights = self.shares.iter().enumerate().map(|(row, share)| share * factor(row)).collect();
        let shard = Shard::new(&function.signature, layout, table, &self.rows)?.weighted(weights);
        let point = self.projection.point(&self.optimum.point);
        let mut sums = self.engine.sum(&shard, &shard.units, &point, Wanted::Derivatives(Order::Gradient))?;
        self.engine.require_finite(&sums)?;
        if !shard.inestimable_rows(layout).is_empty() {
            sums.value = f64::NAN;
        }
        Ok(sums)
    }

    /// The estimate of the sum of two means.
    fn estimate(&self, means: [Sums; 2]) -> Estimate {
        let mean = self.projection.pull_back(Sums::total(means), self.optimum.point.len());
        let reference = self.optimum.reference();
        match mean.value.is_nan() {
            true => Estimate::new(f64::NAN, f64::NAN, Constraint::Free, Status::Omitted, reference),
            false => self.optimum.delta(mean.value, &sparse(&mean.gradient), Constraint::Free, reference),
        }
    }

    fn slope(&mut self, column: &str) -> Result<Estimate> {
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
        let mut side = |sign: f64, values: &[f64]| {
            self.mean(&others.clone().with(column, values)?, |row| sign / (moved[0][row] - moved[1][row]))
        };
        let means = [side(1.0, &moved[0])?, side(-1.0, &moved[1])?];
        Ok(self.estimate(means))
    }

    /// The change from the first level to each of the others.
    fn contrasts(
        &mut self,
        column: &str,
        levels: &[&str],
        effects: &mut Vec<(String, Estimate)>,
    ) -> Result<()> {
        let table = self.table;
        let setting = |level: &str| match (table.numbers(column).is_ok(), level.parse()) {
            (true, Ok(number)) => Setting::Number(number),
            (true, Err(_)) => Setting::Flag(level == "TRUE"),
            (false, _) => level.into(),
        };
        let at = |level: &str| Quantity::named("").at(column, setting(level)).settle(table, table.rows());
        let baseline = self.mean(&at(levels[0])?, |_| -1.0)?;
        for level in &levels[1..] {
            let means = [baseline.clone(), self.mean(&at(level)?, |_| 1.0)?];
            effects.push((format!("{column}{level}"), self.estimate(means)));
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
        if projection.function.signature.takes_rows() {
            let (what, remedy) =
                ("marginal effects on a function of `Rows`", "ask for those on a function of one row");
            return Err(ModelError::Unsupported { what, remedy }.into());
        }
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
        let (projection, table) = (&projection, &table);
        let mut margins =
            Margins { optimum: self, projection, engine: projection.engine(), table, rows, shares };
        let encodings = || projection.layout.parameters.iter().map(|parameter| &parameter.encoding);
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
