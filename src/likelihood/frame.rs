//! Where each argument of a function finds its numbers.

use crate::parameters::Constraint;

/// A *feed* is a source of one number per row: first the predictors, then the data columns. Within a unit
/// a feed fills one *slot*, or one for each row if its argument is `Rows`.
#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    /// One for each argument of the signature.
    pub(super) bindings: Vec<Binding>,
    /// One for each feed.
    pub(super) per_row: Vec<bool>,
    pub(super) predictors: usize,
    pub(super) chosen_entry: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    /// The first of the argument's feeds.
    pub(super) feed: usize,
    /// The number of entries of a parameter, or of levels of a factor.
    pub(super) length: usize,
    pub(super) constraint: Constraint,
    /// The feed that is NaN where the argument is `None`.
    pub(super) presence: Option<usize>,
}

/// The slots of units of one size. Those of the predictors, the variables, come first.
#[derive(Clone, Debug)]
pub(super) struct Slots {
    /// The first slot of each feed, and then the total.
    starts: Vec<usize>,
    pub(super) rows: usize,
    pub(super) variables: usize,
}

impl Slots {
    pub(super) fn new(frame: &Frame, rows: usize) -> Self {
        let mut starts = Vec::with_capacity(frame.per_row.len() + 1);
        starts.push(0);
        for (feed, &per_row) in frame.per_row.iter().enumerate() {
            starts.push(starts[feed] + if per_row { rows } else { 1 });
        }
        Self { variables: starts[frame.predictors], starts, rows }
    }

    pub(super) fn len(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub(super) fn of(&self, feed: usize) -> std::ops::Range<usize> {
        self.starts[feed]..self.starts[feed + 1]
    }

    pub(super) fn at(&self, feed: usize, row: usize) -> usize {
        (self.starts[feed] + row).min(self.starts[feed + 1] - 1)
    }

    pub(super) fn feed_of(&self, slot: usize) -> usize {
        self.starts.partition_point(|&start| start <= slot) - 1
    }
}
