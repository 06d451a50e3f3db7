//! What the data say about each variable: its kind and its levels. Parts of the data are surveyed apart and
//! merged, in any order.

use serde::{Deserialize, Serialize};

use crate::{
    data::{
        FactorColumn, LevelOrder, RowSet, Table, Terms,
        formula::{Evaluated, Variable},
    },
    error::{DataError, Result},
};

/// The kind of each variable of some [`Terms`], and the levels met in the rows used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LevelSurvey {
    /// By variable, with its label; empty if no row was used, since no rows tell no kinds.
    pub(super) findings: Vec<(String, Finding)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Finding {
    Numbers,
    Logical,
    /// Levels in order, each with whether a row in use has it. Only a given order lists unused ones.
    Factor(LevelOrder, Vec<(String, bool)>),
}

impl LevelSurvey {
    pub(crate) fn new(terms: &Terms, table: &Table, rows: &RowSet) -> Result<Self> {
        let variables = if rows.len() == 0 { &[] } else { &*terms.variables };
        let survey = |variable: &Variable| Ok((variable.label.clone(), Finding::new(variable, table, rows)?));
        Ok(Self { findings: variables.iter().map(survey).collect::<Result<_>>()? })
    }

    /// Adds what another part of the data says about the same terms.
    pub(crate) fn merge(&mut self, other: Self) -> Result<()> {
        if self.findings.is_empty() {
            *self = other;
            return Ok(());
        }
        let labels =
            |survey: &Self| survey.findings.iter().map(|(label, _)| label.clone()).collect::<Vec<_>>();
        if !other.findings.is_empty() && labels(self) != labels(&other) {
            return Err(DataError::InconsistentEncoding.into());
        }
        let mut pairs = self.findings.iter_mut().zip(other.findings);
        pairs.try_for_each(|((label, finding), (_, other))| finding.merge(other, label))
    }
}

impl Finding {
    fn new(variable: &Variable, table: &Table, rows: &RowSet) -> Result<Self> {
        if variable.is_numeric(table)? {
            return Ok(Self::Numbers);
        }
        let Evaluated::Factor(factor) = variable.evaluate(table)? else { return Ok(Self::Logical) };
        let levels = factor.levels.iter().zip(levels_in_use(&factor, rows));
        let listed = levels.filter(|&(_, used)| used || factor.order == LevelOrder::Given);
        Ok(Self::Factor(factor.order, listed.map(|(level, used)| (level.clone(), used)).collect()))
    }

    fn merge(&mut self, other: Self, label: &str) -> Result<()> {
        let (first, second) = (self.kind(), other.kind());
        if first != second {
            return Err(DataError::MixedKinds { column: label.to_owned(), first, second }.into());
        }
        let (Self::Factor(order, levels), Self::Factor(other_order, others)) = (self, other) else {
            return Ok(());
        };
        let given = *order == LevelOrder::Given;
        let same_levels = levels.iter().map(|(level, _)| level).eq(others.iter().map(|(level, _)| level));
        if *order != other_order || given && !same_levels {
            return Err(DataError::MixedOrders { column: label.to_owned() }.into());
        }
        if same_levels {
            levels.iter_mut().zip(others).for_each(|((_, used), (_, also_used))| *used |= also_used);
        } else {
            levels.extend(others);
            order.sort(levels, |(level, _)| level);
            levels.dedup();
        }
        Ok(())
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Numbers | Self::Factor(LevelOrder::Numeric, _) => "numbers",
            Self::Logical => "truth values",
            Self::Factor(..) => "text",
        }
    }
}

fn levels_in_use(factor: &FactorColumn, rows: &RowSet) -> Vec<bool> {
    let mut used = vec![false; factor.levels.len()];
    let mut unmet = used.len();
    for row in rows.iter() {
        if let Some(met @ false) = used.get_mut(factor.codes[row] as usize) {
            *met = true;
            unmet -= 1;
            if unmet == 0 {
                break;
            }
        }
    }
    used
}
