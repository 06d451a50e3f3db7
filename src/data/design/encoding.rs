//! Which columns a design has: R's treatment contrasts and its rule of marginality.

use serde::{Deserialize, Serialize};

use super::{LevelSurvey, survey::Finding};
use crate::{
    data::{
        LevelOrder, RowSet, Table, Terms,
        formula::{Intercept, Variable},
        levels::find_alike,
        number_text::parse_number,
    },
    error::{DataError, Error, Result},
};

const MAX_COLUMNS: usize = 100_000;

/// How one variable enters a design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Coding {
    Numbers,
    Logical,
    /// The levels, the baseline first.
    Factor(Vec<String>),
}

impl Coding {
    /// `None` for numbers.
    fn level_count(&self) -> Option<usize> {
        match self {
            Self::Numbers => None,
            Self::Logical => Some(2),
            Self::Factor(levels) => Some(levels.len()),
        }
    }

    fn suffix(&self, level: usize) -> &str {
        match self {
            Self::Numbers => "",
            Self::Logical => ["FALSE", "TRUE"][level],
            Self::Factor(levels) => &levels[level],
        }
    }
}

/// One variable within one term. It has a column for each level from `first_level` on: 1 under contrasts,
/// and 0 under full dummies. Numbers count as one level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Part {
    pub variable: usize,
    pub first_level: usize,
    pub width: usize,
}

/// All that is needed to build the same design columns from any table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub(crate) struct Encoding {
    pub(super) terms: Terms,
    /// By variable.
    pub(super) codings: Vec<Coding>,
    /// By term.
    pub(super) parts: Vec<Vec<Part>>,
    names: Vec<String>,
}

impl Encoding {
    /// The encoding of `terms` for these rows. `baselines` pairs columns with the level to put first; a pair
    /// whose column is not in the terms is ignored.
    pub(crate) fn learn(
        terms: &Terms,
        table: &Table,
        rows: &RowSet,
        baselines: &[(String, String)],
    ) -> Result<Self> {
        Self::from_survey(terms, LevelSurvey::new(terms, table, rows)?, baselines)
    }

    /// The encoding for all the data that `survey` covers.
    pub(crate) fn from_survey(
        terms: &Terms,
        survey: LevelSurvey,
        baselines: &[(String, String)],
    ) -> Result<Self> {
        let mut findings = survey.findings.into_iter().map(|(_, finding)| finding);
        let coding =
            |variable| choose_coding(variable, findings.next().unwrap_or(Finding::Numbers), baselines);
        Self::new(terms.clone(), terms.variables.iter().map(coding).collect::<Result<_>>()?)
    }

    fn new(terms: Terms, codings: Vec<Coding>) -> Result<Self> {
        let parts = assign_contrasts(&terms, &codings);
        let width = |parts: &Vec<Part>| parts.iter().map(|part| part.width).fold(1, usize::saturating_mul);
        let total = parts.iter().map(width).fold(0, usize::saturating_add);
        if total > MAX_COLUMNS {
            let widest = parts.iter().max_by_key(|parts| width(parts)).map_or(&[][..], Vec::as_slice);
            let what = format!("a design of {total} columns, widest in `{}`,", term_label(&terms, widest));
            let remedy = "merge levels, drop interactions, or use a random intercept `(1 | group)`";
            return Err(DataError::TooLarge { what, limit: MAX_COLUMNS, remedy }.into());
        }
        let mut names = Vec::with_capacity(total + 1);
        if terms.intercept == Intercept::Present {
            names.push("(Intercept)".to_owned());
        }
        for parts in &parts {
            names.extend((0..width(parts)).map(|column| column_name(&terms, &codings, parts, column)));
        }
        Ok(Self { terms, codings, parts, names })
    }

    /// R's names for the columns, with "(Intercept)" first.
    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn has_intercept(&self) -> bool {
        self.terms.intercept == Intercept::Present
    }

    /// The table columns that a design is built from.
    pub(crate) fn columns(&self) -> Vec<&str> {
        self.terms.columns()
    }

    /// Whether the design is an intercept alone, with no offset.
    pub(crate) fn is_constant(&self) -> bool {
        self.has_intercept() && self.parts.is_empty() && self.terms.offsets.is_empty()
    }

    /// The levels of a table column that enters as categories, the baseline first.
    pub(crate) fn levels(&self, column: &str) -> Option<Vec<&str>> {
        let codings = self.terms.variables.iter().zip(&self.codings);
        let mut of_column = codings.filter(|(variable, _)| variable.plain_column() == Some(column));
        of_column.find_map(|(_, coding)| {
            Some((0..coding.level_count()?).map(|level| coding.suffix(level)).collect())
        })
    }
}

fn choose_coding(variable: &Variable, finding: Finding, baselines: &[(String, String)]) -> Result<Coding> {
    let chosen = baselines
        .iter()
        .rev()
        .find(|(name, _)| variable.plain_column() == Some(name) || variable.label == *name);
    let baseline = variable.baseline.as_ref().or(chosen.map(|(_, level)| level));
    let column = || variable.label.clone();
    let (order, mut known): (_, Vec<String>) = match (finding, baseline) {
        (Finding::Numbers, None) => return Ok(Coding::Numbers),
        (Finding::Numbers, Some(_)) => return Err(DataError::BaselineOfNumbers { column: column() }.into()),
        (Finding::Logical, None) => return Ok(Coding::Logical),
        (Finding::Logical, Some(_)) => (LevelOrder::Numeric, vec!["FALSE".to_owned(), "TRUE".to_owned()]),
        (Finding::Factor(order, levels), _) => {
            (order, levels.into_iter().filter_map(|(level, used)| used.then_some(level)).collect())
        }
    };
    if known.len() < 2 {
        return Err(DataError::TooFewLevels { column: column(), known }.into());
    }
    if order == LevelOrder::Alphabetical
        && !variable.is_stated_factor()
        && let Some((first, second)) = find_alike(&known)
    {
        return Err(DataError::AlikeLevels {
            column: column(),
            first: first.clone(),
            second: second.clone(),
        }
        .into());
    }
    if let Some(level) = baseline {
        let number = parse_number(level).filter(|_| order == LevelOrder::Numeric);
        match known
            .iter()
            .position(|other| other == level || number.is_some() && parse_number(other) == number)
        {
            Some(position) => known[..=position].rotate_right(1),
            None => {
                return Err(
                    DataError::UnknownBaseline { column: column(), level: level.clone(), known }.into()
                );
            }
        }
    }
    Ok(Coding::Factor(known))
}

/// A factor is coded by contrasts if the rest of its term lies within an earlier term, and otherwise by a
/// dummy for every level (Chambers and Hastie, 1992, section 2.4.1). With no intercept, the first factor has
/// all its dummies.
fn assign_contrasts(terms: &Terms, codings: &[Coding]) -> Vec<Vec<Part>> {
    let mut needs_intercept = terms.intercept == Intercept::Absent;
    let mut part = |index: usize, variable: usize| {
        let Some(levels) = codings[variable].level_count() else {
            return Part { variable, first_level: 0, width: 1 };
        };
        let term = &terms.terms[index];
        let holds_rest =
            |earlier: &Vec<usize>| term.iter().all(|other| *other == variable || earlier.contains(other));
        let has_margin = term.len() == 1 || terms.terms[..index].iter().any(holds_rest);
        let first_level = usize::from(!std::mem::take(&mut needs_intercept) && has_margin);
        Part { variable, first_level, width: levels - first_level }
    };
    let indexed = terms.terms.iter().enumerate();
    indexed.map(|(index, term)| term.iter().map(|&variable| part(index, variable)).collect()).collect()
}

/// The name of a term's `column`th column. The first variable's levels change fastest.
fn column_name(terms: &Terms, codings: &[Coding], parts: &[Part], mut column: usize) -> String {
    let mut name = String::new();
    for part in parts {
        let separator = if name.is_empty() { "" } else { ":" };
        let level = codings[part.variable].suffix(part.first_level + column % part.width);
        name.extend([separator, &terms.variables[part.variable].label, level]);
        column /= part.width;
    }
    name
}

pub(super) fn term_label(terms: &Terms, parts: &[Part]) -> String {
    parts.iter().map(|part| terms.variables[part.variable].label.as_str()).collect::<Vec<_>>().join(":")
}

/// The saved form holds nothing that can be derived, and is checked on loading.
#[derive(Serialize, Deserialize)]
struct Saved {
    terms: Terms,
    codings: Vec<Coding>,
}

impl From<Encoding> for Saved {
    fn from(Encoding { terms, codings, .. }: Encoding) -> Self {
        Self { terms, codings }
    }
}

impl TryFrom<Saved> for Encoding {
    type Error = Error;

    fn try_from(Saved { terms, codings }: Saved) -> Result<Self> {
        let valid = codings.len() == terms.variables.len()
            && codings.iter().all(|coding| coding.level_count().is_none_or(|count| count >= 2))
            && terms
                .terms
                .iter()
                .all(|term| !term.is_empty() && term.iter().all(|&index| index < codings.len()));
        if valid { Self::new(terms, codings) } else { Err(DataError::InconsistentEncoding.into()) }
    }
}
