//! A right-hand side as a list of terms.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Variable;

/// The variables of an interaction, as ascending indices; a main effect has one.
pub(in crate::data) type Term = Vec<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::data) enum Intercept {
    Present,
    /// Removed by `- 1`, so that the first factor gets a column for every level.
    Absent,
    /// Without a column, though factors are coded as if it had one.
    Implied,
}

/// The terms of a formula in R's order, with `.` expanded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// In order of first appearance; each is in some term.
    pub(in crate::data) variables: Arc<[Variable]>,
    pub(in crate::data) terms: Arc<[Term]>,
    pub(in crate::data) offsets: Arc<[Variable]>,
    pub(in crate::data) intercept: Intercept,
}

impl Terms {
    /// `~ 1`.
    pub(crate) fn constant() -> Self {
        Self {
            variables: Arc::default(),
            terms: Arc::default(),
            offsets: Arc::default(),
            intercept: Intercept::Present,
        }
    }

    /// The same terms for a parameter that has no intercept: coded as with one, which is then dropped.
    pub(crate) fn without_intercept_column(&self) -> Self {
        Self { intercept: Intercept::Implied, ..self.clone() }
    }

    /// The table columns that the terms and offsets use, each once.
    pub(crate) fn columns(&self) -> Vec<&str> {
        distinct_columns(self.variables.iter().chain(&*self.offsets))
    }
}

pub(super) fn distinct_columns<'v>(variables: impl Iterator<Item = &'v Variable>) -> Vec<&'v str> {
    let mut columns = Vec::with_capacity(variables.size_hint().0);
    variables.for_each(|variable| variable.for_each_column(&mut |name| columns.push(name)));
    let mut seen = FxHashSet::with_capacity_and_hasher(columns.len(), Default::default());
    columns.retain(|name| seen.insert(*name));
    columns
}
