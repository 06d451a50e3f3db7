//! The map from the free variables that a solver moves to the numbers that the user's function sees.

use std::ops::Range;

use smallvec::SmallVec;

use super::layout::Field;
use super::{Constraint, Layout, Variable};
use crate::Result;
use crate::error::ObjectiveError;
use crate::real::{Dual, Real};

/// A limit that the user adds to those in the function's signature.
#[derive(Clone, Debug)]
pub(crate) enum Restriction {
    /// Holds variables at a value, or else at their start.
    Fix(Variable, Option<f64>),
    Bound(Variable, f64, f64),
    /// Lower and upper limits for every variable.
    Box(Vec<f64>, Vec<f64>),
}

/// Neighbouring numbers that are mapped together.
struct Piece {
    /// `None` for numbers that are held.
    constraint: Option<Constraint>,
    natural: Range<usize>,
    free: Range<usize>,
}

pub(crate) struct Links {
    pieces: SmallVec<[Piece; 2]>,
    /// The start on the natural scale, which has the values of the held numbers.
    start: Vec<f64>,
    /// The closed limits of each number on the natural scale, or empty if there are none.
    limits: Vec<(f64, f64)>,
}

const UNLIMITED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

impl Links {
    /// The links, and the free variables at `start`. A start outside the user's bounds moves onto them.
    pub fn new(layout: &Layout, start: &[f64], restrictions: &[Restriction]) -> Result<(Self, Vec<f64>)> {
        let mut links = Self { pieces: SmallVec::new(), start: start.to_vec(), limits: Vec::new() };
        if !restrictions.is_empty()
            || layout.fields.iter().any(|field| field.constraint.bounds() != UNLIMITED)
        {
            links.restrict(layout, restrictions)?;
        }
        let mut free = Vec::new();
        for field in &layout.fields {
            links.add_field(field, &mut free)?;
        }
        Ok((links, free))
    }

    fn restrict(&mut self, layout: &Layout, restrictions: &[Restriction]) -> Result<()> {
        let declared = |field: &Field| std::iter::repeat_n(field.constraint.bounds(), field.places.len());
        self.limits = layout.fields.iter().flat_map(declared).collect();
        for restriction in restrictions {
            match restriction {
                Restriction::Fix(variable, value) => {
                    for place in layout.find(variable)? {
                        let value = value.unwrap_or(self.start[place]);
                        self.narrow(layout, place, value, value)?;
                    }
                }
                Restriction::Bound(variable, lower, upper) => {
                    layout
                        .find(variable)?
                        .try_for_each(|place| self.narrow(layout, place, *lower, *upper))?;
                }
                Restriction::Box(lower, upper) => {
                    for limits in [lower, upper] {
                        ObjectiveError::check_length("list of bounds", limits.len(), layout.len())?;
                    }
                    (0..layout.len())
                        .try_for_each(|place| self.narrow(layout, place, lower[place], upper[place]))?;
                }
            }
        }
        Ok(())
    }

    fn narrow(&mut self, layout: &Layout, place: usize, lower: f64, upper: f64) -> Result<()> {
        let (low, high) = self.limits[place];
        let (low, high) = (low.max(lower), high.min(upper));
        let (floor, ceiling) = open_domain(layout.field_at(place).constraint);
        if !(lower <= upper && low <= high && low < ceiling && high > floor) {
            return Err(ObjectiveError::EmptyBounds { name: layout.name_at(place), lower, upper }.into());
        }
        self.limits[place] = (low, high);
        self.start[place] = self.start[place].clamp(lower, upper);
        Ok(())
    }

    fn is_held(&self, place: usize) -> bool {
        self.limits.get(place).is_some_and(|(lower, upper)| lower == upper)
    }

    fn add_field(&mut self, field: &Field, free: &mut Vec<f64>) -> Result<()> {
        let mut rest = field.places.clone();
        while !rest.is_empty() {
            let held = self.is_held(rest.start);
            let change =
                if self.limits.is_empty() { None } else { rest.clone().find(|&at| self.is_held(at) != held) };
            let natural = rest.start..change.unwrap_or(rest.end);
            let is_limited =
                || self.limits.get(natural.clone()).is_some_and(|all| all.iter().any(|&l| l != UNLIMITED));
            if !field.constraint.is_elementwise() && (natural != field.places || (!held && is_limited())) {
                let (name, constraint) = (field.name.clone(), field.constraint.to_string());
                return Err(ObjectiveError::TiedTogether { name, constraint }.into());
            }
            let variables = field.constraint.unconstrain(&self.start[natural.clone()]);
            let variables = variables.ok_or_else(|| self.outside(field, natural.clone()))?;
            let first = free.len();
            free.extend_from_slice(if held { &[] } else { &variables });
            rest.start = natural.end;
            self.pieces.push(Piece {
                constraint: (!held).then_some(field.constraint),
                natural,
                free: first..free.len(),
            });
        }
        Ok(())
    }

    fn outside(&self, field: &Field, mut places: Range<usize>) -> ObjectiveError {
        let constraint = field.constraint;
        let fails =
            |&place: &usize| constraint.is_elementwise() && constraint.linked(self.start[place]).is_none();
        let (name, value) = match places.find(fails) {
            Some(place) => (field.name_at(place), Some(self.start[place])),
            None => (field.name.clone(), None),
        };
        ObjectiveError::OutsideConstraint { name, value, constraint: constraint.to_string() }
    }

    pub fn natural_len(&self) -> usize {
        self.start.len()
    }

    pub fn free_len(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.free.end)
    }

    /// Whether the free variables are the user's own numbers.
    pub fn is_identity(&self) -> bool {
        self.pieces
            .iter()
            .all(|piece| matches!(piece.constraint, Some(Constraint::Free | Constraint::Closed { .. })))
    }

    pub fn constrain<D: Real>(&self, free: &[D], natural: &mut [D]) {
        for piece in &self.pieces {
            let natural = &mut natural[piece.natural.clone()];
            match piece.constraint {
                Some(constraint) => constraint.constrain(&free[piece.free.clone()], natural),
                None => natural
                    .iter_mut()
                    .zip(&self.start[piece.natural.clone()])
                    .for_each(|(to, &x)| *to = x.into()),
            }
        }
    }

    /// The user's numbers at `free`. One on a bound is that bound exactly, whatever the link rounds it to.
    pub fn natural(&self, free: &[f64]) -> Vec<f64> {
        let mut natural = vec![0.0; self.natural_len()];
        self.constrain(free, &mut natural);
        for (constraint, place, variable) in self.limited() {
            for limit in [self.limits[place].0, self.limits[place].1] {
                if limit.is_finite() && free_limit(constraint, limit) == Some(free[variable]) {
                    natural[place] = limit;
                }
            }
        }
        natural
    }

    /// The change in the user's numbers along `direction`.
    pub fn tangent(&self, free: &[f64], direction: &[f64]) -> Vec<f64> {
        let seeded =
            |(&value, &change): (&f64, &f64)| crate::real::Number(num_dual::Dual64::new(value, change));
        let free: Vec<Dual> = free.iter().zip(direction).map(seeded).collect();
        let mut natural = vec![Dual::from(0.0); self.natural_len()];
        self.constrain(&free, &mut natural);
        natural.iter().map(|number| number.0.eps).collect()
    }

    /// Like [`Links::tangent`], but on the scale of the link where a number has its own, so that a number which
    /// nears the end of its range is still seen to move.
    pub fn changes(&self, free: &[f64], direction: &[f64]) -> Vec<f64> {
        let (mut changes, natural) = (self.tangent(free, direction), self.natural(free));
        for piece in &self.pieces {
            match piece.constraint {
                Some(Constraint::Simplex) => piece.natural.clone().for_each(|at| changes[at] /= natural[at]),
                Some(Constraint::Covariance | Constraint::Correlation) | None => {}
                Some(_) => changes[piece.natural.clone()].copy_from_slice(&direction[piece.free.clone()]),
            }
        }
        changes
    }

    /// The constraint, the place and the free variable of each number that has a variable of its own.
    pub fn elementwise(&self) -> impl Iterator<Item = (Constraint, usize, usize)> {
        self.pieces.iter().flat_map(|piece| {
            let constraint = piece.constraint.filter(|constraint| constraint.is_elementwise());
            let pairs = piece.natural.clone().zip(piece.free.clone());
            pairs.map_while(move |(place, variable)| Some((constraint?, place, variable)))
        })
    }

    fn limited(&self) -> impl Iterator<Item = (Constraint, usize, usize)> {
        self.elementwise().take(self.limits.len()).filter(|&(_, place, _)| self.limits[place] != UNLIMITED)
    }

    /// The intervals of the free variables that match a box on the natural scale. Where the box says nothing, an
    /// interval reaches 2 from `start`, or from its other end.
    pub fn region(&self, start: &[f64], lower: &[f64], upper: &[f64]) -> Vec<(f64, f64)> {
        let mut region: Vec<_> = start.iter().map(|x| (x - 2.0, x + 2.0)).collect();
        for (constraint, place, variable) in self.elementwise() {
            let (low, high) = (free_limit(constraint, lower[place]), free_limit(constraint, upper[place]));
            let around = [low, high]
                .into_iter()
                .flatten()
                .fold((start[variable], start[variable]), |(a, b), x| (a.min(x), b.max(x)));
            region[variable] = (low.unwrap_or(around.0 - 2.0), high.unwrap_or(around.1 + 2.0));
        }
        region
    }

    /// The lower and upper limits of the free variables, if any has one.
    pub fn bounds(&self) -> Option<(Vec<f64>, Vec<f64>)> {
        self.limited().next()?;
        let (mut lower, mut upper) = (vec![UNLIMITED.0; self.free_len()], vec![UNLIMITED.1; self.free_len()]);
        for (constraint, place, variable) in self.limited() {
            lower[variable] = free_limit(constraint, self.limits[place].0).unwrap_or(UNLIMITED.0);
            upper[variable] = free_limit(constraint, self.limits[place].1).unwrap_or(UNLIMITED.1);
        }
        Some((lower, upper))
    }
}

/// Every link of one number is increasing, so limits map to limits. One beyond the link's range is no limit.
fn free_limit(constraint: Constraint, limit: f64) -> Option<f64> {
    constraint.linked(limit)
}

fn open_domain(constraint: Constraint) -> (f64, f64) {
    match constraint {
        Constraint::Positive => (0.0, f64::INFINITY),
        Constraint::Unit => (0.0, 1.0),
        Constraint::Between(lower, upper) => (lower, upper),
        _ => UNLIMITED,
    }
}
