//! Model formulas, as R reads them.

mod evaluate;
mod expand;
mod parser;
mod syntax;
mod terms;
mod variable;

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

pub(crate) use self::terms::Terms;
pub(super) use self::{evaluate::Evaluated, terms::Intercept, variable::Variable};
use self::{
    expand::{Expansion, expand},
    syntax::{Expression, Malformed, Node},
    variable::Computation,
};
use super::{Column, Table, column::Values};
use crate::error::{DataError, Error, Result};

/// A model formula such as `y ~ dose * ward + offset(log(days))`. It is saved as its text.
///
/// ```
/// use hessia::data::Formula;
///
/// let formula = Formula::parse("cured ~ dose + (1 | ward)")?;
/// assert_eq!((formula.left(), formula.group()), (Some("cured"), Some("ward")));
/// # Ok::<(), hessia::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Formula(Arc<Parsed>);

struct Parsed {
    text: String,
    left: Option<Variable>,
    right: Expression,
    /// The expansion with `.` standing for nothing.
    expansion: Expansion,
}

impl Formula {
    /// Reads `left ~ right` or `~ right`. An error shows the place with a caret.
    pub fn parse(text: &str) -> Result<Self> {
        let read = || {
            let (left, right) = parser::parse_formula(text)?;
            if let Some(Expression { node: Node::Chain(..), span }) = &left {
                return syntax::malformed(
                    span.start,
                    "the left side is one name; arithmetic goes inside `I()`",
                );
            }
            let left = left.map(|left| Variable::new(&left, text)).transpose()?;
            let expansion = expand(&right, text, &[])?;
            Ok(Self(Arc::new(Parsed { text: text.to_owned(), left, right, expansion })))
        };
        read().map_err(|fault: Malformed| fault.within(text))
    }

    /// The left side: a name without its backquotes, or the text of a transform such as `log(y)`.
    pub fn left(&self) -> Option<&str> {
        self.0.left.as_ref().map(|left| match &left.computation {
            Computation::Column(name) => name.as_str(),
            _ => &left.label,
        })
    }

    /// The column `g` of a random intercept `(1 | g)`.
    pub fn group(&self) -> Option<&str> {
        self.0.expansion.group.as_deref()
    }

    /// Every name that the formula uses, on either side, so that a file's other columns need not be read.
    /// `None` if it has a `.`, which uses them all. A left side that names a parameter is listed too.
    pub fn names(&self) -> Option<Vec<&str>> {
        let Expansion { terms, removed, group, has_dot } = &self.0.expansion;
        let others = self.0.left.iter().chain(&*terms.variables).chain(&*terms.offsets).chain(removed);
        let mut names = terms::distinct_columns(others);
        names.extend(group.as_deref().filter(|group| !names.contains(group)));
        (!has_dot).then_some(names)
    }

    /// If the left side is a transform such as `log(y)`, the table with that as a column named [`Self::left`].
    pub(crate) fn with_computed_left<'a>(&self, table: &Table<'a>) -> Result<Option<Table<'a>>> {
        let Some(left) = self.computed_left() else { return Ok(None) };
        let column = match left.evaluate(table)? {
            Evaluated::Numbers(numbers) => Column::numbers(numbers.values.into_owned()),
            Evaluated::Logical(truths) => Column::logical(truths.values.into_owned()),
            Evaluated::Factor(factor) => {
                let owned = super::FactorColumn::new(factor.codes.into_owned(), factor.levels, factor.order);
                Column::from(Values::Factor(owned, None))
            }
        };
        // A value that is undefined, like log(-1), must not pass for a missing one.
        let mut inputs = Vec::new();
        left.for_each_column(&mut |name| inputs.extend(table.column(name).ok()));
        let undefined =
            |&row: &usize| column.is_missing(row) && !inputs.iter().any(|input| input.is_missing(row));
        if let Some(row) = (0..table.rows()).find(undefined) {
            let (term, location) = (left.label.clone(), table.locate(row));
            return Err(DataError::NotFinite { term, location, value: f64::NAN }.into());
        }
        table.clone().with(&left.label, column).map(Some)
    }

    /// The columns that the left side is computed from, if it is a transform.
    pub(crate) fn computed_left_columns(&self) -> Option<Vec<&str>> {
        self.computed_left().map(|left| terms::distinct_columns(std::iter::once(left)))
    }

    fn computed_left(&self) -> Option<&Variable> {
        self.0.left.as_ref().filter(|left| !matches!(left.computation, Computation::Column(_)))
    }

    /// The terms of the right side, with every name checked against `table`. `.` stands for all columns but
    /// `excluded`, those on the left side and the group of a random intercept.
    pub(crate) fn resolve(&self, table: &Table, excluded: &[&str]) -> Result<Terms> {
        let Parsed { text, left, right, expansion } = &*self.0;
        let expanded;
        let Expansion { terms, removed, .. } = if expansion.has_dot {
            let mut dot = table.names();
            dot.retain(|&name| {
                !excluded.contains(&name) && Some(name) != self.group() && Some(name) != self.left()
            });
            left.iter().for_each(|left| left.for_each_column(&mut |used| dot.retain(|name| *name != used)));
            expanded = expand(right, text, &dot).map_err(|fault| fault.within(text))?;
            &expanded
        } else {
            expansion
        };
        let mut unknown = None;
        for variable in terms.variables.iter().chain(&*terms.offsets).chain(removed) {
            variable
                .for_each_column(&mut |name| unknown = unknown.or((!table.contains(name)).then_some(name)));
        }
        unknown.map(|name| table.column(name)).transpose()?;
        Ok(terms.clone())
    }
}

impl Malformed {
    fn within(self, formula: &str) -> Error {
        DataError::Formula { formula: formula.to_owned(), position: self.0, problem: self.1 }.into()
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.text)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Formula").field(&self.0.text).finish()
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.0.text == other.0.text
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl TryFrom<String> for Formula {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.to_string()
    }
}
