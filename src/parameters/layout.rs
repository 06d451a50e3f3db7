//! The names, places and constraints of the numbers in a point.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Constraint, Parameters};
use crate::Result;
use crate::error::{ObjectiveError, nearest_name};

/// Picks variables by place in the flat list, or by name: `"rate"`, `"means[2]"`, or `"means"` for all of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variable {
    /// A place in the flat list, from 0.
    Index(usize),
    /// A number, a vector, or a nested struct.
    Name(String),
}

impl From<usize> for Variable {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for Variable {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<String> for Variable {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

/// A number, a vector or a matrix under one constraint.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub shape: SmallVec<[usize; 2]>,
    pub constraint: Constraint,
    pub places: Range<usize>,
}

impl Field {
    /// The name of the number at `place` in the whole list.
    pub fn name_at(&self, place: usize) -> String {
        let (name, offset) = (&self.name, place - self.places.start);
        match self.shape[..] {
            [] => name.clone(),
            [_, columns] => format!("{name}[{}][{}]", offset / columns, offset % columns),
            _ => format!("{name}[{offset}]"),
        }
    }
}

/// The fields of a point, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub(crate) fields: SmallVec<[Field; 1]>,
}

impl Layout {
    pub(crate) fn of(point: &impl Parameters, name: &str, constraint: Constraint) -> Self {
        let mut layout = Self::default();
        point.describe(name, constraint, &mut layout);
        // The fields of the outermost struct go by their own names.
        for field in layout.fields.iter_mut().filter(|field| field.name[name.len()..].starts_with('.')) {
            field.name.drain(..=name.len());
        }
        layout
    }

    /// The name of a `field` of the struct called `owner`.
    pub fn member(owner: &str, field: &str) -> String {
        [owner, field].join(".")
    }

    pub(super) fn push(&mut self, name: &str, shape: &[usize], constraint: Constraint) {
        let places = self.len()..self.len() + shape.iter().product::<usize>();
        self.fields.push(Field { name: name.to_owned(), shape: shape.into(), constraint, places });
    }

    pub(crate) fn len(&self) -> usize {
        self.fields.last().map_or(0, |field| field.places.end)
    }

    /// Checks that a point of `given` numbers fills the fields, and that their shapes suit their constraints.
    pub(crate) fn check(&self, given: usize) -> Result<()> {
        for Field { name, shape, constraint, .. } in &self.fields {
            let suits = match shape[..] {
                [rows, columns] if constraint.is_matrix() => rows == columns,
                [len] if constraint.is_matrix() => len.isqrt().pow(2) == len,
                _ => true,
            };
            if !suits {
                return Err(ObjectiveError::NotSquare { name: name.clone() }.into());
            }
        }
        ObjectiveError::check_length("point", given, self.len())
    }

    pub(crate) fn field_at(&self, place: usize) -> &Field {
        &self.fields[self.fields.partition_point(|field| field.places.end <= place)]
    }

    pub(crate) fn name_at(&self, place: usize) -> String {
        self.field_at(place).name_at(place)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.fields.iter().flat_map(|field| field.places.clone().map(|place| field.name_at(place))).collect()
    }

    /// The places of the numbers that `variable` picks.
    pub(crate) fn find(&self, variable: &Variable) -> Result<Range<usize>> {
        let wanted = match variable {
            &Variable::Index(index) if index < self.len() => return Ok(index..index + 1),
            &Variable::Index(index) => {
                return Err(ObjectiveError::NoSuchIndex { index, len: self.len() }.into());
            }
            Variable::Name(name) => name,
        };
        let found = self.fields.iter().filter_map(|field| {
            if is_within(&field.name, wanted) {
                Some(field.places.clone())
            } else {
                element_places(field, wanted.strip_prefix(&field.name)?)
            }
        });
        found.reduce(|first, last| first.start..last.end).ok_or_else(|| {
            let nearest = nearest_name(wanted, self.names().iter().map(String::as_str));
            ObjectiveError::NoSuchName { name: wanted.clone(), nearest }.into()
        })
    }
}

fn is_within(name: &str, owner: &str) -> bool {
    name.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The places that `indices`, such as `[1][2]`, pick within a field.
fn element_places(field: &Field, indices: &str) -> Option<Range<usize>> {
    let mut places = field.places.clone();
    let mut extents = field.shape.iter();
    for index in indices.strip_prefix('[')?.strip_suffix(']')?.split("][") {
        let extent = *extents.next()?;
        let index = index.parse::<usize>().ok().filter(|&index| index < extent)?;
        let len = places.len() / extent;
        places = places.start + index * len..places.start + (index + 1) * len;
    }
    Some(places)
}
