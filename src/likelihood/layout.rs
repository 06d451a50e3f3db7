//! A model laid out on its data: the columns of each predictor, and their place among the coordinates.
//! It borrows nothing, and gives the same design on any table.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::signature::{Argument, Length, Shape, Signature};
use super::specification::Resolved;
use super::survey::{Survey, level_terms};
use crate::Result;
use crate::data::{Encoding, LevelOrder, Table};
use crate::error::{DataError, ModelError};
use crate::objective::Bounds;
use crate::parameters::Constraint;

/// A dense Hessian of this many coefficients takes 800 MB, and a fit holds several.
const MOST_COEFFICIENTS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(crate) resolved: Resolved,
    /// By data argument, for those that are a `Level`.
    pub(super) data_levels: Vec<Option<Encoding>>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) predictors: Vec<PredictorLayout>,
    pub(crate) absorptions: Vec<Absorption>,
    pub(crate) dimension: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) constraint: Constraint,
    /// The name of each entry on the natural scale.
    pub(crate) entries: Vec<String>,
    pub(crate) encoding: Encoding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PredictorLayout {
    pub(crate) name: String,
    /// Whether its one coefficient goes by the predictor's own name.
    pub(super) bare: bool,
    pub(crate) parameter: usize,
    /// The columns whose coefficients are given, with those coefficients.
    pub(super) fixed: Vec<(usize, f64)>,
    pub(super) basis: Basis,
    /// The first of its coordinates.
    pub(super) first: usize,
}

/// A predictor with no intercept is centred like the others where the likelihood is blind to a shift of it:
/// outright, as Cox's is, or when another parameter shifts along, as cut points do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Absorption {
    pub(crate) predictor: usize,
    /// The parameter that shifts along, and by what multiple.
    pub(crate) along: Option<(usize, f64)>,
}

/// A coefficient: a column of a predictor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) predictor: usize,
    pub(crate) column: usize,
}

impl Layout {
    /// All but the bases, which [`Layout::condition`] adds. Only the names of `table`'s columns are read.
    pub(crate) fn new(
        signature: &Signature,
        resolved: Resolved,
        survey: &Survey,
        table: &Table,
    ) -> Result<Self> {
        if survey.tally.used == 0 {
            return Err(ModelError::NoRows {
                offered: survey.tally.offered,
                missing: survey.tally.missing.clone(),
            }
            .into());
        }
        let baselines = &resolved.specification.baselines;
        let mut data_levels = Vec::new();
        for (column, levels) in resolved.data.iter().zip(&survey.data_levels) {
            let encode = |(levels, _): &(_, _)| {
                Encoding::from_survey(&level_terms(column, table)?, Clone::clone(levels), baselines)
            };
            data_levels.push(levels.as_ref().map(encode).transpose()?);
        }
        let encode = |(terms, levels)| Encoding::from_survey(terms, Clone::clone(levels), baselines);
        let encodings = resolved.terms.iter().zip(&survey.levels).map(encode).collect::<Result<Vec<_>>>()?;
        let (parameters, predictors, absorptions) = (Vec::new(), Vec::new(), Vec::new());
        let mut layout = Self { resolved, data_levels, parameters, predictors, absorptions, dimension: 0 };
        for ((argument, shape), encoding) in signature.parameters().zip(encodings) {
            layout.add_parameter(signature, (argument, shape), encoding, survey)?;
        }
        layout.check_size_and_baselines()?;
        for (name, value) in layout.resolved.specification.fixed.clone() {
            for (place, value) in layout.assignments(&name, value)? {
                let fixed = &mut layout.predictors[place.predictor].fixed;
                fixed.retain(|fixed| fixed.0 != place.column);
                fixed.push((place.column, value));
            }
        }
        Ok(layout)
    }

    fn add_parameter(
        &mut self,
        signature: &Signature,
        (argument, shape): (&Argument, Shape),
        encoding: Encoding,
        survey: &Survey,
    ) -> Result<()> {
        let (name, constraint, constant) = (argument.name, shape.constraint, encoding.is_constant());
        if matches!(constraint, Constraint::Closed { .. }) && !constant {
            return Err(ModelError::BoundOnPredictor { parameter: name }.into());
        }
        let labels: Vec<String> = match shape.length {
            Length::Scalar => vec![String::new()],
            Length::Fixed(count)
                if matches!(constraint, Constraint::Covariance | Constraint::Correlation) =>
            {
                (0..count)
                    .map(|entry| format!("{},{}", entry / count.isqrt(), entry % count.isqrt()))
                    .collect()
            }
            Length::Fixed(count) => (0..count).map(|entry| entry.to_string()).collect(),
            Length::Levels(factor) => self.level_labels(signature, factor, constraint, survey)?,
        };
        let by_level = matches!(shape.length, Length::Levels(_));
        let entry = |label: &String| {
            if shape.length == Length::Scalar { name.to_owned() } else { format!("{name}[{label}]") }
        };
        let entries: Vec<String> = labels.iter().map(entry).collect();
        let sole_simplex =
            signature.parameters().filter(|other| other.1.constraint == Constraint::Simplex).count() == 1;
        let (names, bare): (Vec<String>, bool) = match constraint {
            Constraint::Ordered if by_level && constant => {
                (labels.iter().map(|label| format!("{name}:{label}")).collect(), true)
            }
            Constraint::Simplex if by_level && sole_simplex => (labels[1..].to_vec(), false),
            Constraint::Simplex => (entries.iter().skip(1).cloned().collect(), false),
            Constraint::Covariance | Constraint::Correlation => {
                let side = entries.len().isqrt();
                let diagonal = usize::from(constraint == Constraint::Covariance);
                let lower = (0..side).flat_map(|row| (0..row + diagonal).map(move |column| (row, column)));
                (lower.map(|(row, column)| format!("{name}.chol[{row},{column}]")).collect(), false)
            }
            _ => (entries.clone(), constant && signature.takes_rows() && !argument.per_row),
        };
        let parameter = self.parameters.len();
        let predictor = |name| PredictorLayout {
            name,
            bare,
            parameter,
            fixed: Vec::new(),
            basis: Basis::default(),
            first: 0,
        };
        self.predictors.extend(names.into_iter().map(predictor));
        self.parameters.push(Parameter { name: name.to_owned(), constraint, entries, encoding });
        Ok(())
    }

    /// The levels of a data argument, or for cut points the boundaries between them.
    fn level_labels(
        &self,
        signature: &Signature,
        factor: &str,
        constraint: Constraint,
        survey: &Survey,
    ) -> Result<Vec<String>> {
        let index = signature.data().position(|argument| argument.name == factor).unwrap_or(0);
        let levels = self.levels(index);
        if constraint != Constraint::Ordered {
            return Ok(levels);
        }
        let column = &self.resolved.data[index];
        let reordered = self.resolved.specification.baselines.iter().any(|baseline| baseline.0 == *column);
        if reordered
            || survey.data_levels[index].as_ref().is_some_and(|levels| levels.1 == LevelOrder::Alphabetical)
        {
            return Err(ModelError::UnorderedLevels { column: column.clone(), levels }.into());
        }
        Ok(levels.windows(2).map(|pair| pair.join("|")).collect())
    }

    /// The levels of a data argument, which are none unless it is a `Level`.
    pub(super) fn levels(&self, data: usize) -> Vec<String> {
        let levels =
            self.data_levels[data].as_ref().and_then(|encoding| encoding.levels(&self.resolved.data[data]));
        levels.unwrap_or_default().into_iter().map(str::to_owned).collect()
    }

    fn check_size_and_baselines(&self) -> Result<()> {
        let count: usize = self.predictors.iter().map(|predictor| self.columns(predictor).len()).sum();
        if count > MOST_COEFFICIENTS {
            let what = format!("a model with {count} coefficients, whose Hessian is dense,");
            let remedy = "merge levels, or give a factor with many levels a random intercept `(1 | group)`";
            return Err(DataError::TooLarge { what, limit: MOST_COEFFICIENTS, remedy }.into());
        }
        let encodings = self
            .parameters
            .iter()
            .map(|parameter| &parameter.encoding)
            .chain(self.data_levels.iter().flatten());
        let columns = || encodings.clone().flat_map(Encoding::columns);
        match self
            .resolved
            .specification
            .baselines
            .iter()
            .find(|baseline| columns().all(|used| used != baseline.0))
        {
            Some((column, _)) => Err(ModelError::unknown("column of the model", column, columns()).into()),
            None => Ok(()),
        }
    }

    /// The names of a predictor's columns.
    pub(crate) fn columns(&self, predictor: &PredictorLayout) -> &[String] {
        self.parameters[predictor.parameter].encoding.names()
    }

    /// The predictors of a parameter.
    pub(crate) fn predictors_of(&self, parameter: usize) -> std::ops::Range<usize> {
        let before = |limit| self.predictors.partition_point(|predictor| predictor.parameter < limit);
        before(parameter)..before(parameter + 1)
    }

    /// Every coefficient, in the order in which they are reported.
    pub(crate) fn places(&self) -> impl Iterator<Item = Place> + Clone {
        let columns =
            |(predictor, own)| (0..self.columns(own).len()).map(move |column| Place { predictor, column });
        self.predictors.iter().enumerate().flat_map(columns)
    }

    pub(crate) fn name(&self, place: Place) -> String {
        let predictor = &self.predictors[place.predictor];
        match predictor.bare {
            true => predictor.name.clone(),
            false => [&predictor.name, ":", &self.columns(predictor)[place.column]].concat(),
        }
    }

    /// The predictor of an entry of a parameter, with the link of `value`, if entries have their own.
    pub(crate) fn linked(&self, name: &str, value: f64) -> Result<Option<(usize, f64)>> {
        for (index, parameter) in self.parameters.iter().enumerate() {
            let constraint = if parameter.constraint == Constraint::Ordered {
                Constraint::Free
            } else {
                parameter.constraint
            };
            if let Some(entry) = parameter
                .entries
                .iter()
                .position(|entry| entry == name)
                .filter(|_| constraint.is_elementwise())
            {
                let outside = || ModelError::InvalidValue {
                    name: name.to_owned(),
                    value,
                    expected: constraint.to_string(),
                };
                let linked = constraint.unconstrain(&[value]).ok_or_else(outside)?[0];
                return Ok(Some((self.predictors_of(index).start + entry, linked)));
            }
        }
        Ok(None)
    }

    /// The coefficients that giving `value` to `name` sets: a parameter on its natural scale, which then has
    /// no slopes, or one coefficient on the link scale.
    pub(crate) fn assignments(&self, name: &str, value: f64) -> Result<Vec<(Place, f64)>> {
        if let Some((predictor, linked)) = self.linked(name, value)?
            && self.parameters[self.predictors[predictor].parameter].encoding.has_intercept()
        {
            let own = self.places().filter(|place| place.predictor == predictor);
            return Ok(own.map(|place| (place, if place.column == 0 { linked } else { 0.0 })).collect());
        }
        let Some(place) = self.places().find(|&place| self.name(place) == name) else {
            let entries = self.parameters.iter().flat_map(|parameter| parameter.entries.iter().cloned());
            let known: Vec<String> = self.places().map(|place| self.name(place)).chain(entries).collect();
            return Err(ModelError::unknown(
                "parameter or coefficient",
                name,
                known.iter().map(String::as_str),
            )
            .into());
        };
        let constraint = self.parameters[self.predictors[place.predictor].parameter].constraint;
        let (lower, upper) = constraint.bounds();
        if !(value.is_finite() && (lower..=upper).contains(&value)) {
            let expected = if value.is_finite() { constraint } else { Constraint::Free }.to_string();
            return Err(ModelError::InvalidValue { name: name.to_owned(), value, expected }.into());
        }
        Ok(vec![(place, value)])
    }

    /// The limits of the coordinates, if any has one. Only a constant can, and its coordinate is its value.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let mut bounds = None;
        for predictor in self.predictors.iter().filter(|predictor| predictor.basis.intercept) {
            if let Constraint::Closed { lower, upper } = self.parameters[predictor.parameter].constraint {
                let open = |limit| vec![limit; self.dimension];
                let bounds = bounds.get_or_insert_with(|| Bounds {
                    lower: open(f64::NEG_INFINITY),
                    upper: open(f64::INFINITY),
                });
                (bounds.lower[predictor.first], bounds.upper[predictor.first]) = (lower, upper);
            }
        }
        bounds
    }

    /// Adds `amount` to a predictor in every row, as nearly as its columns allow.
    pub(crate) fn raise(&self, predictor: usize, amount: f64, point: &mut [f64]) {
        let PredictorLayout { basis, first, .. } = &self.predictors[predictor];
        crate::linalg::add_scaled(&mut point[*first..][..basis.constant.len()], amount, &basis.constant);
    }

    /// The same layout with `amount` added to a predictor, whatever its columns.
    pub(crate) fn shifted(&self, predictor: usize, amount: f64) -> Self {
        let mut shifted = self.clone();
        shifted.predictors[predictor].basis.shift += amount;
        shifted
    }

    /// Whether a predictor is the same in every row.
    pub(crate) fn is_uniform(&self, predictor: usize) -> bool {
        self.parameters[self.predictors[predictor].parameter].encoding.is_constant()
    }

    /// Whether a predictor has a coefficient left to estimate.
    pub(crate) fn is_free(&self, predictor: usize) -> bool {
        self.predictors[predictor].basis.width() > 0
    }

    /// Whether a predictor's intercept is estimated.
    pub(crate) fn has_free_intercept(&self, predictor: usize) -> bool {
        self.predictors[predictor].basis.intercept
    }
}
