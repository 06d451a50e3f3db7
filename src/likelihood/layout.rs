//! A model laid out on its data: the columns of each predictor, and their place among the coordinates.
//! It borrows nothing, and gives the same design on any table.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::signature::{Argument, Length, Shape, Signature};
use super::specification::{Resolved, Weights};
use super::survey::{Survey, level_terms};
use crate::Result;
use crate::data::{Encoding, LevelOrder, RowSet, Table, Terms};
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
    pub(crate) random: Option<RandomIntercept>,
    pub(crate) dimension: usize,
}

/// Its standard deviation is the last parameter, with the last predictor and the last coordinate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RandomIntercept {
    pub(super) predictor: usize,
    pub(super) nodes: usize,
    /// Whether the standard deviation is held at 0, and has no coordinate.
    pub(crate) vanished: bool,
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
    /// The columns whose coefficients have a penalty, which identifies them.
    pub(crate) penalised: Vec<usize>,
    pub(super) basis: Basis,
    /// The first of its coordinates.
    pub(super) first: usize,
}

impl PredictorLayout {
    pub(super) fn new(name: String, parameter: usize) -> Self {
        Self {
            name,
            bare: false,
            parameter,
            fixed: Vec::new(),
            penalised: Vec::new(),
            basis: Basis::default(),
            first: 0,
        }
    }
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
        let mut layout = Self::without_parameters(resolved, data_levels);
        for ((argument, shape), encoding) in signature.parameters().zip(encodings) {
            layout.add_parameter(signature, (argument, shape), encoding, survey)?;
        }
        layout.add_random_intercept(signature)?;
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

    pub(super) fn without_parameters(resolved: Resolved, data_levels: Vec<Option<Encoding>>) -> Self {
        Self {
            resolved,
            data_levels,
            parameters: Vec::new(),
            predictors: Vec::new(),
            absorptions: Vec::new(),
            random: None,
            dimension: 0,
        }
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
            Constraint::Free | Constraint::Closed { .. } => {
                (entries.clone(), constant && signature.takes_rows() && !argument.per_row)
            }
            _ => (entries.clone(), false),
        };
        let parameter = self.parameters.len();
        let predictor = |name| PredictorLayout { bare, ..PredictorLayout::new(name, parameter) };
        self.predictors.extend(names.into_iter().map(predictor));
        self.parameters.push(Parameter { name: name.to_owned(), constraint, entries, encoding });
        Ok(())
    }

    fn add_random_intercept(&mut self, signature: &Signature) -> Result<()> {
        const MOST_NODES: usize = 100;
        let unsupported = |what, remedy| Err(ModelError::Unsupported { what, remedy }.into());
        let specification = &self.resolved.specification;
        let nodes = specification.nodes.unwrap_or(1);
        let Some((parameter, _)) = self.resolved.random else {
            let remedy = "add `(1 | group)` to a formula, or remove the nodes";
            return if nodes == 1 {
                Ok(())
            } else {
                unsupported("quadrature without a random intercept", remedy)
            };
        };
        let predictors = self.predictors_of(parameter);
        if signature.takes_rows()
            || predictors.len() != 1
            || matches!(self.parameters[parameter].constraint, Constraint::Closed { .. })
        {
            return unsupported(
                "a random intercept in a vector, under a closed bound or with `Rows`",
                "put it in a scalar parameter of single rows",
            );
        } else if let Some(Weights::Sampling(_)) = specification.weights {
            return unsupported(
                "a random intercept with sampling weights",
                "drop it, and cluster the standard errors",
            );
        } else if !(1..=MOST_NODES).contains(&nodes) {
            let (name, expected) = ("the number of nodes".to_owned(), format!("from 1 to {MOST_NODES}"));
            return Err(ModelError::InvalidValue { name, value: nodes as f64, expected }.into());
        }
        let name = if self.entry("sd").is_some() { "group_sd" } else { "sd" }.to_owned();
        self.predictors.push(PredictorLayout::new(name.clone(), self.parameters.len()));
        self.parameters.push(Parameter {
            entries: vec![name.clone()],
            name,
            constraint: Constraint::Positive,
            encoding: constant_encoding(),
        });
        self.random = Some(RandomIntercept { predictor: predictors.start, nodes, vanished: false });
        Ok(())
    }

    /// Whether a predictor is a standard deviation that is held at 0.
    pub(super) fn is_vanished(&self, predictor: usize) -> bool {
        self.random.as_ref().is_some_and(|random| random.vanished) && predictor + 1 == self.predictors.len()
    }

    /// A layout whose standard deviation is held at 0, with that free.
    pub(crate) fn with_free_intercepts(&self) -> Self {
        let mut freed = self.clone();
        if let (Some(random), Some(sd)) = (&mut freed.random, freed.predictors.last_mut()) {
            (random.vanished, sd.basis) =
                (false, Basis { intercept: true, constant: vec![1.0], ..Basis::default() });
            freed.dimension += 1;
        }
        freed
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

    pub(super) fn terms(&self, parameter: usize) -> Terms {
        self.resolved.terms.get(parameter).cloned().unwrap_or_else(Terms::constant)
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

    pub(crate) fn dense_columns(&self) -> usize {
        self.predictors.iter().map(|predictor| predictor.basis.dense.len()).sum()
    }

    /// Whether [`Layout::raise`] moves a predictor.
    pub(crate) fn can_raise(&self, predictor: usize) -> bool {
        !self.predictors[predictor].basis.constant.is_empty()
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

    /// Whether any coefficient of a predictor is given.
    pub(crate) fn has_fixed(&self, predictor: usize) -> bool {
        !self.predictors[predictor].fixed.is_empty()
    }
}

/// The encoding of `~ 1`.
pub(super) fn constant_encoding() -> Encoding {
    Encoding::learn(&Terms::constant(), &Table::new(), &RowSet::All(0), &[])
        .expect("an intercept needs no column")
}
