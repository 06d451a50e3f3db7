//! The linear map between the solver's coordinates and the coefficients that users read.

use super::basis::Basis;
use super::layout::{Layout, Place, PredictorLayout};

/// How a coefficient comes about.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// A combination of coordinates, each with its factor.
    Estimated(Vec<(usize, f64)>),
    Fixed(f64),
    /// Its column is aliased, and it counts as 0.
    Omitted,
    /// The logarithm of a standard deviation whose optimum is 0.
    Vanished,
}

impl Role {
    pub(crate) fn terms(&self) -> &[(usize, f64)] {
        if let Self::Estimated(terms) = self { terms } else { &[] }
    }

    pub(crate) fn constant(&self) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Vanished => f64::NEG_INFINITY,
            Self::Estimated(_) | Self::Omitted => 0.0,
        }
    }

    pub(crate) fn value(&self, point: &[f64]) -> f64 {
        self.terms()
            .iter()
            .fold(self.constant(), |sum, &(coordinate, factor)| sum + factor * point[coordinate])
    }
}

/// The role of each coefficient, in the order of [`Layout::places`].
#[derive(Clone, Debug)]
pub(crate) struct CoefficientMap {
    pub(crate) roles: Vec<Role>,
    /// The spread of each coefficient's column.
    spreads: Vec<f64>,
}

/// The part of a predictor's intercept that centring has moved into its dense coordinates.
pub(super) fn origin(predictor: &PredictorLayout, factor: f64) -> impl Iterator<Item = (usize, f64)> {
    let (basis, first) = (&predictor.basis, predictor.first + predictor.basis.dense_start());
    (0..basis.dense.len()).map(move |index| (first + index, factor * basis.origin(index)))
}

impl CoefficientMap {
    pub(crate) fn new(layout: &Layout) -> Self {
        let mut map = Self { roles: Vec::new(), spreads: Vec::new() };
        for (index, predictor) in layout.predictors.iter().enumerate() {
            let (basis, start) = (&predictor.basis, map.roles.len());
            map.roles.resize(start + layout.columns(predictor).len(), Role::Omitted);
            map.spreads.resize(map.roles.len(), 1.0);
            let roles = &mut map.roles[start..];
            if layout.is_vanished(index) {
                roles[0] = Role::Vanished;
            } else if basis.intercept {
                let own = std::iter::once((predictor.first, 1.0)).chain(origin(predictor, 1.0));
                roles[0] = Role::Estimated(own.chain(layout.carried(predictor.parameter)).collect());
            }
            for (index, dense) in basis.dense.iter().enumerate() {
                let users = index..if basis.whitening.is_empty() { index + 1 } else { basis.dense.len() };
                let first = predictor.first + basis.dense_start();
                roles[dense.column] =
                    Role::Estimated(users.map(|user| (first + user, basis.loading(user, index))).collect());
                map.spreads[start + dense.column] = dense.scale.recip();
            }
            for (coordinate, &column) in (predictor.first + basis.sparse_start()..).zip(&basis.sparse) {
                roles[column] = Role::Estimated(vec![(coordinate, 1.0)]);
            }
            for &(column, value) in &predictor.fixed {
                roles[column] = Role::Fixed(value);
            }
        }
        map
    }

    pub(crate) fn values(&self, point: &[f64]) -> Vec<f64> {
        self.roles.iter().map(|role| role.value(point)).collect()
    }

    /// A score in the coordinates as a score in the coefficients: the solution s of Mᵀs = `score`, where M is
    /// this map. Intercepts come first, since only their own coordinates are in them alone; after those, each
    /// coefficient's first coordinate is in no later one.
    pub(crate) fn scores(&self, layout: &Layout, score: &[(usize, f64)]) -> Vec<f64> {
        let (mut left, mut scores) = (vec![0.0; layout.dimension], vec![0.0; self.roles.len()]);
        score.iter().for_each(|&(coordinate, slope)| left[coordinate] += slope);
        for intercepts in [true, false] {
            for (index, _) in
                layout.places().enumerate().filter(|(_, place)| layout.is_intercept(*place) == intercepts)
            {
                if let Some(&(coordinate, factor)) = self.roles[index].terms().first() {
                    scores[index] = left[coordinate] / factor;
                    self.roles[index]
                        .terms()
                        .iter()
                        .for_each(|&(other, factor)| left[other] -= factor * scores[index]);
                }
            }
        }
        scores
    }

    /// How much each coefficient moves its predictor along `direction`. An intercept that only makes up for
    /// columns far from 0 is measured against those, or it would dwarf them.
    pub(super) fn changes(&self, direction: &[f64]) -> Vec<f64> {
        let change = |(role, spread): (&Role, &f64)| {
            let Role::Estimated(terms) = role else { return 0.0 };
            let terms = || terms.iter().map(|&(coordinate, factor)| (direction[coordinate], factor * spread));
            let largest_step = terms().map(|term| term.0.abs()).fold(f64::MIN_POSITIVE, f64::max);
            let amplification =
                terms().map(|(step, factor)| (step * factor).abs()).fold(0.0, f64::max) / largest_step;
            terms().map(|(step, factor)| step * factor).sum::<f64>() / amplification.max(1.0)
        };
        self.roles.iter().zip(&self.spreads).map(change).collect()
    }
}

impl Layout {
    /// What has to be added to a parameter that shifts along with centred predictors to undo the centring.
    pub(super) fn carried(&self, parameter: usize) -> impl Iterator<Item = (usize, f64)> {
        self.absorptions.iter().flat_map(move |absorption| {
            let multiple = absorption.along.filter(|along| along.0 == parameter).map(|along| along.1);
            multiple
                .into_iter()
                .flat_map(|multiple| origin(&self.predictors[absorption.predictor], -multiple))
        })
    }

    /// Moves `point` so that the `given` coefficients have their values. The other slopes stay, and so does
    /// the mean of a predictor whose intercept is not given.
    pub(crate) fn assign(&self, given: &[(Place, f64)], point: &mut [f64]) {
        let value = |predictor, column| {
            given.iter().rfind(|given| given.0 == Place { predictor, column }).map(|given| given.1)
        };
        for (index, PredictorLayout { basis, first, .. }) in self.predictors.iter().enumerate() {
            assign_slopes(basis, &mut point[first + basis.dense_start()..first + basis.width()], |column| {
                value(index, column)
            });
        }
        for (index, predictor) in
            self.predictors.iter().enumerate().filter(|(_, predictor)| predictor.basis.intercept)
        {
            if let Some(intercept) = value(index, 0) {
                let moved = origin(predictor, 1.0).chain(self.carried(predictor.parameter));
                point[predictor.first] =
                    intercept - moved.map(|(coordinate, factor)| factor * point[coordinate]).sum::<f64>();
            }
        }
    }
}

/// Back substitution: a dense column's coefficient depends on its own coordinate and the later ones.
fn assign_slopes(basis: &Basis, coordinates: &mut [f64], given: impl Fn(usize) -> Option<f64>) {
    let (dense, sparse) = coordinates.split_at_mut(basis.dense.len());
    let from = |dense: &[f64], index, first| {
        (first..dense.len()).map(|user| basis.loading(user, index) * dense[user]).sum::<f64>()
    };
    if basis.dense.iter().any(|own| given(own.column).is_some()) {
        let slope = |(index, own): (usize, &super::basis::Standardised)| {
            given(own.column).unwrap_or_else(|| from(dense, index, index))
        };
        let slopes: Vec<f64> = basis.dense.iter().enumerate().map(slope).collect();
        for index in (0..dense.len()).rev() {
            dense[index] = (slopes[index] - from(dense, index, index + 1)) / basis.loading(index, index);
        }
    }
    for (coordinate, &column) in sparse.iter_mut().zip(&basis.sparse) {
        *coordinate = given(column).unwrap_or(*coordinate);
    }
}
