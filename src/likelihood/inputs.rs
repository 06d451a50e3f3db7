//! Turns a unit's predictors and data into the arguments that a function declares.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::frame::{Binding, Frame};
use crate::parameters::Constraint;
use crate::real::Real;

/// The values of an argument in each row of a group or a series, in the order of the table.
///
/// Data may also be `Rows<f64>`, which is the quickest for a long series.
pub type Rows<'a, T> = &'a [T];

/// One of the levels of a factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level {
    index: usize,
    count: usize,
}

impl Level {
    /// Level `index` of `count`, for calling a likelihood directly.
    pub const fn new(index: usize, count: usize) -> Self {
        Self { index, count }
    }

    /// The position among the levels, from 0.
    pub const fn index(self) -> usize {
        self.index
    }

    /// The number of levels.
    pub const fn count(self) -> usize {
        self.count
    }
}

/// Gives the value of a feed (see [`Frame`]) in a row of the unit.
pub(super) trait Source<D> {
    fn get(&self, feed: usize, row: usize) -> D;

    /// All rows of a data feed, where they are at hand as plain numbers.
    fn plain(&self, _feed: usize) -> Option<&[f64]> {
        None
    }

    /// All rows of a data feed, where they are kept from call to call.
    fn kept(&self, _feed: usize) -> Option<Arc<Vec<D>>> {
        None
    }
}

impl<D, F: Fn(usize, usize) -> D> Source<D> for F {
    fn get(&self, feed: usize, row: usize) -> D {
        self(feed, row)
    }
}

/// What the code that the macros emit reads arguments from, by their position in the signature.
pub struct Inputs<'a, D> {
    pub(super) frame: &'a Frame,
    pub(super) rows: usize,
    pub(super) source: &'a dyn Source<D>,
}

impl<D: Real> Inputs<'_, D> {
    pub fn each<T>(&self, value: impl FnMut(usize) -> T) -> Vec<T> {
        (0..self.rows).map(value).collect()
    }

    pub fn number(&self, argument: usize, row: usize) -> D {
        self.source.get(self.frame.bindings[argument].feed, row)
    }

    pub fn numbers(&self, argument: usize) -> Arc<Vec<D>> {
        let kept = self.source.kept(self.frame.bindings[argument].feed);
        kept.unwrap_or_else(|| Arc::new(self.each(|row| self.number(argument, row))))
    }

    pub fn plain(&self, argument: usize) -> Cow<'_, [f64]> {
        match self.source.plain(self.frame.bindings[argument].feed) {
            Some(values) => Cow::Borrowed(values),
            None => Cow::Owned(self.each(|row| self.number(argument, row).re())),
        }
    }

    pub fn flag(&self, argument: usize, row: usize) -> bool {
        self.number(argument, row) == 1.0
    }

    /// Found by bisection, which keeps the tree of recorded paths balanced.
    pub fn level(&self, argument: usize, row: usize) -> Level {
        let (code, count) = (self.number(argument, row), self.frame.bindings[argument].length);
        let (mut low, mut high) = (0, count);
        while high - low > 1 {
            let middle = low.midpoint(high);
            if code < middle as f64 { high = middle } else { low = middle }
        }
        Level::new(low, count)
    }

    pub fn is_present(&self, argument: usize, row: usize) -> bool {
        self.frame.bindings[argument].presence.is_none_or(|feed| !self.source.get(feed, row).is_nan())
    }

    /// A parameter on its natural scale.
    pub fn parameter(&self, argument: usize, row: usize) -> SmallVec<[D; 4]> {
        let Binding { feed, length, constraint, .. } = self.frame.bindings[argument];
        let free: SmallVec<[D; 4]> =
            (0..constraint.free_len(length)).map(|offset| self.source.get(feed + offset, row)).collect();
        // The predictors of an ordered vector are its entries, so that they stay linear in the coefficients.
        if constraint == Constraint::Ordered {
            return free;
        }
        let mut natural = smallvec![D::from(0.0); length];
        constraint.constrain(&free, &mut natural);
        natural
    }

    pub fn scalar(&self, argument: usize, row: usize) -> D {
        let Binding { feed, constraint, .. } = self.frame.bindings[argument];
        let mut natural = [self.source.get(feed, row)];
        if constraint != Constraint::Free {
            constraint.constrain(&{ natural }, &mut natural);
        }
        natural[0]
    }

    pub fn array<const N: usize>(&self, argument: usize, row: usize) -> [D; N] {
        let entries = self.parameter(argument, row);
        std::array::from_fn(|index| entries[index])
    }

    pub fn matrix<const N: usize>(&self, argument: usize, row: usize) -> [[D; N]; N] {
        let entries = self.parameter(argument, row);
        std::array::from_fn(|i| std::array::from_fn(|j| entries[i * N + j]))
    }

    /// The entry of a parameter that is being predicted.
    pub(super) fn chosen_entry(&self, argument: usize) -> D {
        self.parameter(argument, 0)[self.frame.chosen_entry]
    }

    /// `total`, or NaN where an ordered vector is out of order. 0·√gap does that with no branch and no slope.
    pub(super) fn confined(&self, mut total: D) -> D {
        for binding in self.frame.bindings.iter().filter(|binding| binding.constraint == Constraint::Ordered)
        {
            for row in 0..if self.frame.per_row[binding.feed] { self.rows } else { 1 } {
                for feed in binding.feed + 1..binding.feed + binding.length {
                    total +=
                        D::from(0.0) * (self.source.get(feed, row) - self.source.get(feed - 1, row)).sqrt();
                }
            }
        }
        total
    }
}
