//! The rows of a table that a computation uses.

/// The rows in use, as indices into a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RowSet {
    /// Every row of a table of this length.
    All(usize),
    /// These rows.
    Listed(Vec<u32>),
}

impl RowSet {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::All(count) => *count,
            Self::Listed(rows) => rows.len(),
        }
    }

    /// The table row of the `index`th row in use.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> usize {
        match self {
            Self::All(_) => index,
            Self::Listed(rows) => rows[index] as usize,
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// The `values` at these indices.
pub(super) fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
