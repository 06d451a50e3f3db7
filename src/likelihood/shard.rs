//! A layout bound to the rows of one table.

use std::borrow::Cow;

use super::layout::Layout;
use super::predictor::{Columns, Packed, Predictor};
use super::reduce::Sums;
use super::signature::{Argument, Content, Signature};
use super::survey::rows_with;
use super::units::{Span, Units};
use crate::Result;
use crate::data::{Design, Piece, RowSet, Table};
use crate::error::{ModelError, RowLocation};
use crate::simd::InstructionSet;

/// All the rows of a fit, wherever they are.
pub(crate) trait Corpus {
    /// The rows that can be read at will: all of them, or a sample that every process shares.
    fn at_hand(&self) -> &Shard<'_>;

    /// The number of rows in all.
    fn rows(&self) -> usize;

    /// The one shard that holds all rows, which `what` needs.
    fn whole(&self, what: &'static str) -> Result<&Shard<'_>> {
        let remedy = "it needs all rows in one table, so read them into one, or use the sandwich";
        let shard = Some(self.at_hand()).filter(|shard| shard.units.rows() == self.rows());
        shard.ok_or_else(|| ModelError::Unsupported { what, remedy }.into())
    }

    /// Whether this is the first of the processes that share the rows.
    fn leads(&self) -> bool {
        true
    }

    /// The first process's `numbers`.
    fn share(&self, numbers: Vec<f64>) -> Result<Vec<f64>> {
        Ok(numbers)
    }

    /// The total of `part` over every shard.
    fn sum(&self, part: &mut dyn FnMut(&Shard<'_>) -> Result<Sums>) -> Result<Sums>;
}

impl Corpus for Shard<'_> {
    fn at_hand(&self) -> &Shard<'_> {
        self
    }

    fn rows(&self) -> usize {
        self.units.rows()
    }

    fn sum(&self, part: &mut dyn FnMut(&Shard<'_>) -> Result<Sums>) -> Result<Sums> {
        part(self)
    }
}

pub(crate) struct Shard<'t> {
    pub(crate) table: &'t Table<'t>,
    /// By parameter.
    pub(super) columns: Vec<Columns<'t>>,
    /// By data argument, as numbers: a flag is 0 or 1, a level its index, and a gap NaN.
    pub(super) data: Vec<Cow<'t, [f64]>>,
    pub(super) weights: Option<Cow<'t, [f64]>>,
    pub(crate) units: Units,
}

impl<'t> Shard<'t> {
    pub(crate) fn new(
        signature: &Signature,
        layout: &Layout,
        table: &'t Table<'t>,
        rows: &RowSet,
    ) -> Result<Self> {
        let resolved = &layout.resolved;
        let mut data = Vec::new();
        for ((argument, column), levels) in signature.data().zip(&resolved.data).zip(&layout.data_levels) {
            data.push(match (argument.content, levels) {
                (_, Some(encoding)) => {
                    let present =
                        rows_with(argument, &super::survey::level_terms(column, table)?, table, rows)?;
                    Cow::Owned(level_indices(
                        &encoding.design(table, &present)?.pieces,
                        &present,
                        table.rows(),
                    ))
                }
                (Content::Flag, _) => table.logical(column)?.values,
                _ => table.numeric(column)?.values,
            });
        }
        let mut columns = Vec::new();
        for (((argument, _), terms), parameter) in
            signature.parameters().zip(&resolved.terms).zip(&layout.parameters)
        {
            let present = rows_with(argument, terms, table, rows)?;
            let presence = (present.len() < rows.len()).then(|| {
                let mut presence = vec![f64::NAN; table.rows()];
                present.iter().for_each(|row| presence[row] = 1.0);
                presence
            });
            columns.push(Columns::new(parameter.encoding.design(table, &present)?, presence));
        }
        if layout.random.is_some() {
            columns.push(Columns::new(Design { pieces: vec![Piece::Intercept], offset: None }, None));
        }
        let weights = resolved
            .specification
            .weights
            .as_ref()
            .map(|weights| table.numeric(weights.column()))
            .transpose()?;
        let units = match resolved.grouping() {
            Some(column) => Units::of_groups(groups(table, column, rows)?),
            None if signature.takes_rows() => Units::of_series(rows),
            None => Units::of_rows(rows),
        };
        let shard = Self { table, columns, data, weights: weights.map(|weights| weights.values), units };
        if signature.takes_rows() {
            shard.check_constant_in_units(signature, layout)?;
        }
        Ok(shard)
    }

    /// With these weights for the rows of the table, in place of any others.
    pub(crate) fn weighted(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    pub(crate) fn locate(&self, row: usize) -> RowLocation {
        self.table.locate(row)
    }

    /// What a function takes once for a unit of several rows has to be the same in all of them.
    fn check_constant_in_units(&self, signature: &Signature, layout: &Layout) -> Result<()> {
        let single = |argument: &Argument| !argument.per_row;
        let data = signature.data().zip(&layout.resolved.data).filter(|(argument, _)| single(argument));
        let parameters =
            signature.parameters().zip(&layout.parameters).filter(|((argument, _), _)| single(argument));
        let weights = layout.resolved.specification.weights.as_ref().map(|weights| weights.column());
        let names = (data.map(|(_, column)| column.as_str()))
            .chain(parameters.flat_map(|(_, parameter)| parameter.encoding.columns()))
            .chain(weights);
        names.into_iter().try_for_each(|name| self.check_constant(name))
    }

    /// The cluster of each table row, and how many there may be. A group has to lie in one.
    pub(crate) fn clusters(&self, layout: &Layout, column: &str) -> Result<(Cow<'t, [u32]>, usize)> {
        if layout.resolved.grouping().is_some() {
            self.check_constant(column)?;
        }
        let factor = self.table.factor(column)?;
        Ok((factor.codes, factor.levels.len()))
    }

    fn check_constant(&self, name: &str) -> Result<()> {
        let values = match self.table.numeric(name) {
            Ok(numbers) => numbers.values,
            Err(_) => self.table.factor(name)?.codes.iter().map(|&code| f64::from(code)).collect(),
        };
        let differs = |a: f64, b: f64| a != b && !(a.is_nan() && b.is_nan());
        for block in &self.units.blocks {
            for (first, other) in (1..block.size).map(|position| (block.rows(0), block.rows(position))) {
                if let Some(lane) =
                    (0..block.len).find(|&lane| differs(values[first.get(lane)], values[other.get(lane)]))
                {
                    let (column, location) = (name.to_owned(), self.locate(other.get(lane)));
                    return Err(ModelError::VariesInGroup { column, location }.into());
                }
            }
        }
        Ok(())
    }

    /// The mean over the first rows of `units` of what offsets and fixed slopes add to a predictor.
    pub(crate) fn mean_offset(&self, layout: &Layout, predictor: usize, units: &Units) -> f64 {
        let own = &layout.predictors[predictor];
        let columns = &self.columns[own.parameter];
        let span = units.blocks.first().and_then(|block| block.all().pieces().next());
        let Some(span) = span.filter(|_| columns.design.offset.is_some() || !own.basis.fixed.is_empty())
        else {
            return 0.0;
        };
        let (set, predictor) = (InstructionSet::detect(), Predictor::new(columns, &own.basis, own.first));
        let (mut packed, mut values) = (Packed::default(), vec![0.0; span.len()]);
        predictor.pack(set, span, span.len(), &mut packed);
        predictor.evaluate(set, &vec![0.0; layout.dimension], span, &packed, &mut values);
        values.iter().sum::<f64>() / values.len() as f64
    }

    /// A data argument's values in the rows of `units`.
    pub(crate) fn values(&self, data: usize, units: &Units) -> Vec<f64> {
        let rows =
            |span: Span<'_>| (0..span.len()).map(|lane| self.data[data][span.get(lane)]).collect::<Vec<_>>();
        units.blocks.iter().flat_map(|block| rows(block.all())).collect()
    }
}

fn level_indices(pieces: &[Piece<'_>], rows: &RowSet, table_rows: usize) -> Vec<f64> {
    let mut indices = vec![f64::NAN; table_rows];
    for row in rows.iter() {
        indices[row] = pieces[1].entry(row).map_or(0.0, |(column, _)| column as f64 + 1.0);
    }
    indices
}

/// The rows of each level of `column`, which none of `rows` may lack.
fn groups(table: &Table, column: &str, rows: &RowSet) -> Result<Vec<Vec<u32>>> {
    let factor = table.factor(column)?;
    let mut groups = vec![Vec::new(); factor.levels.len()];
    rows.iter().for_each(|row| groups[factor.codes[row] as usize].push(row as u32));
    Ok(groups)
}
