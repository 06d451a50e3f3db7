//! What the user asked for, and what that means on a given table.

use serde::{Deserialize, Serialize};

use super::signature::Signature;
use crate::Result;
use crate::data::{Formula, Table, Terms};
use crate::error::{ModelError, nearest_name};

/// A column of weights, and what they mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Weights {
    /// How many times each row occurred.
    Frequency(String),
    /// The inverse of each row's chance of being sampled.
    Sampling(String),
}

impl Weights {
    pub(crate) fn column(&self) -> &str {
        let (Self::Frequency(column) | Self::Sampling(column)) = self;
        column
    }
}

/// The options of a model that shape its likelihood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Specification {
    /// Each formula, with its parameter if that was named apart from it.
    pub(crate) formulas: Vec<(Option<String>, String)>,
    /// Pairs of a data argument and its column.
    pub(crate) renamed: Vec<(String, String)>,
    /// Pairs of a factor and its first level.
    pub(crate) baselines: Vec<(String, String)>,
    /// Parameters on their natural scale, and coefficients on the link scale.
    pub(crate) fixed: Vec<(String, f64)>,
    pub(crate) weights: Option<Weights>,
    pub(crate) group: Option<String>,
    /// Of the quadrature over a random intercept.
    pub(crate) nodes: Option<usize>,
    /// The column of a clustered covariance. Rows that lack it are dropped too.
    pub(crate) cluster: Option<String>,
}

/// A [`Specification`] with every name looked up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Resolved {
    pub(crate) specification: Specification,
    /// The name of each data argument.
    pub(crate) arguments: Vec<String>,
    /// The column of each data argument.
    pub(crate) data: Vec<String>,
    /// The terms of each parameter.
    pub(super) terms: Vec<Terms>,
    /// The formula whose left side gives the response, which may have to be computed.
    response: Option<Formula>,
    /// The parameter that has a random intercept, and the column of its groups.
    pub(crate) random: Option<(usize, String)>,
}

/// What the left side of a formula stands for.
enum Left {
    Parameter(usize),
    Response,
}

impl Resolved {
    pub(crate) fn new(signature: &Signature, specification: &Specification, table: &Table) -> Result<Self> {
        let mut data = data_columns(signature, &specification.renamed)?;
        let mut formulas: Vec<Option<Formula>> = vec![None; signature.parameters().count()];
        let mut response = None;
        for (named, text) in &specification.formulas {
            let formula = match named {
                Some(_) if !text.contains('~') => Formula::parse(&format!("~ {text}"))?,
                _ => Formula::parse(text)?,
            };
            let mut parameter = named.as_deref().map_or(Ok(0), |name| find_parameter(signature, name))?;
            if let Some(left) = formula.left() {
                let left_side =
                    if named.is_some() { Left::Response } else { interpret(signature, left, &data, table)? };
                match left_side {
                    Left::Parameter(index) => parameter = index,
                    Left::Response => {
                        bind_response(signature, left, &mut data, response.is_some(), specification)?;
                        response = Some(formula.clone());
                    }
                }
            }
            if formulas[parameter].replace(formula).is_some() {
                let parameter =
                    signature.parameters().nth(parameter).map_or("", |(argument, _)| argument.name);
                return Err(ModelError::TwoFormulas { parameter }.into());
            }
        }
        let arguments = signature.data().map(|argument| argument.name.to_owned()).collect();
        let mut resolved = Self {
            specification: specification.clone(),
            arguments,
            data,
            terms: Vec::new(),
            response,
            random: None,
        };
        resolved.check_data(signature, table)?;
        let excluded: Vec<String> =
            resolved.data.iter().map(String::as_str).chain(resolved.structure()).map(Into::into).collect();
        let excluded: Vec<&str> = excluded.iter().map(String::as_str).collect();
        for (index, (formula, (_, shape))) in formulas.iter().zip(signature.parameters()).enumerate() {
            let terms = formula
                .as_ref()
                .map_or(Ok(Terms::constant()), |formula| formula.resolve(table, &excluded))?;
            resolved.terms.push(if shape.intercept { terms } else { terms.without_intercept_column() });
            if let Some(group) = formula.as_ref().and_then(Formula::group)
                && resolved.random.replace((index, group.to_owned())).is_some()
            {
                return Err(ModelError::Unsupported {
                    what: "a second random intercept",
                    remedy: "keep one",
                }
                .into());
            }
        }
        if specification.weights.is_some() && specification.group.is_none() && signature.takes_rows() {
            let (what, remedy) =
                ("weighting the rows of one series or risk set", "take the weights as a `#[data]` argument");
            return Err(ModelError::Unsupported { what, remedy }.into());
        }
        if specification.group.is_some() && !signature.takes_rows() {
            return Err(ModelError::GroupWithoutRows { function: signature.name }.into());
        }
        Ok(resolved)
    }

    /// For another function of the same parameters, as yet with no arguments.
    pub(super) fn for_derived(&self, signature: &Signature) -> Self {
        let group = self.specification.group.clone().filter(|_| signature.takes_rows());
        Self { specification: Specification { group, ..Default::default() }, ..Default::default() }
    }

    fn check_data(&self, signature: &Signature, table: &Table) -> Result<()> {
        for (index, (argument, column)) in signature.data().zip(&self.data).enumerate() {
            let from_formula = index == 0 && self.response.is_some();
            if !table.contains(column) && !from_formula {
                let (argument, nearest) = (argument.name, nearest_name(column, table.names()));
                return Err(ModelError::MissingData { argument, column: column.clone(), nearest }.into());
            }
        }
        Ok(())
    }

    /// The column whose levels are the units: those of a likelihood of `Rows`, or of a random intercept.
    pub(crate) fn grouping(&self) -> Option<&str> {
        self.specification.group.as_deref().or(self.random.as_ref().map(|random| random.1.as_str()))
    }

    /// Every column of the table that the model reads.
    pub(crate) fn columns(&self) -> Vec<&str> {
        let computed = self.response.as_ref().and_then(Formula::computed_left_columns);
        let response = computed.iter().flatten().copied();
        let data = self.data.iter().map(String::as_str).skip(usize::from(computed.is_some()));
        let mut columns: Vec<&str> = response
            .chain(data)
            .chain(self.terms.iter().flat_map(Terms::columns))
            .chain(self.structure())
            .collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// The columns that say how rows count and belong together.
    pub(super) fn structure(&self) -> impl Iterator<Item = &str> {
        let Specification { weights, cluster, .. } = &self.specification;
        [weights.as_ref().map(Weights::column), self.grouping(), cluster.as_deref()].into_iter().flatten()
    }

    /// `table` with the response as a column, if that is a transform such as `log(y)`.
    pub(crate) fn complete<'a>(&self, table: &Table<'a>) -> Result<Option<Table<'a>>> {
        self.response.as_ref().map_or(Ok(None), |formula| formula.with_computed_left(table))
    }
}

fn data_columns(signature: &Signature, renamed: &[(String, String)]) -> Result<Vec<String>> {
    let names = || signature.data().map(|argument| argument.name);
    if let Some((name, _)) = renamed.iter().find(|(name, _)| names().all(|known| known != name)) {
        return Err(ModelError::unknown("data argument", name, names()).into());
    }
    let column = |name: &str| {
        renamed.iter().rfind(|pair| pair.0 == name).map_or(name.to_owned(), |pair| pair.1.clone())
    };
    Ok(names().map(column).collect())
}

fn find_parameter(signature: &Signature, name: &str) -> Result<usize> {
    let names = || signature.parameters().map(|(argument, _)| argument.name);
    names()
        .position(|known| known == name)
        .ok_or_else(|| ModelError::unknown("parameter", name, names()).into())
}

fn interpret(signature: &Signature, left: &str, data: &[String], table: &Table) -> Result<Left> {
    let ambiguous = |other| Err(ModelError::AmbiguousLeft { name: left.to_owned(), other }.into());
    let other_data =
        signature.data().zip(data).skip(1).any(|(argument, column)| argument.name == left || column == left);
    let is_first_data = signature.data().next().is_some_and(|argument| argument.name == left);
    match find_parameter(signature, left) {
        Ok(_) if table.contains(left) => ambiguous("a parameter"),
        Ok(index) => Ok(Left::Parameter(index)),
        Err(_) if other_data => ambiguous("a data argument other than the first"),
        Err(_) if table.contains(left) || is_first_data || left.ends_with(')') => Ok(Left::Response),
        Err(_) => {
            let parameters = signature.parameters().map(|(argument, _)| argument.name);
            Err(ModelError::unknown("column or parameter", left, table.names().into_iter().chain(parameters))
                .into())
        }
    }
}

fn bind_response(
    signature: &Signature,
    left: &str,
    data: &mut [String],
    bound_before: bool,
    specification: &Specification,
) -> Result<()> {
    let Some(argument) = signature.data().next() else {
        return Err(ModelError::unknown(
            "parameter",
            left,
            signature.parameters().map(|(argument, _)| argument.name),
        )
        .into());
    };
    let renamed = specification.renamed.iter().any(|pair| pair.0 == argument.name);
    match (bound_before || renamed, left == data[0] || left == argument.name) {
        (false, _) => data[0] = left.to_owned(),
        (true, true) => {}
        (true, false) => {
            let (first, second) = (data[0].clone(), left.to_owned());
            return Err(ModelError::TwoResponses { argument: argument.name, first, second }.into());
        }
    }
    Ok(())
}
