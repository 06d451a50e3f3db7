//! Constraints, and the links that map free variables onto them.

use std::fmt;

use nalgebra::DMatrix;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::real::Real;

/// How far a start may miss an equality (a sum of 1, symmetry, a unit diagonal) through rounding.
const EQUALITY_TOLERANCE: f64 = 1e-8;

/// The set that a parameter lies in.
///
/// The user's function sees the *natural* scale. Solvers move *free* variables, which a link maps onto the
/// set. A constraint on one number applies to each element of a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Constraint {
    /// Any number.
    #[default]
    Free,
    /// Above 0, by a log link.
    Positive,
    /// Strictly between 0 and 1, by a logit link.
    Unit,
    /// Strictly between two limits, by a scaled logit link.
    Between(f64, f64),
    /// Within limits that the estimate may reach. There is no link: the solver keeps to the limits.
    Closed {
        /// The least value, or −∞.
        #[serde(serialize_with = "write_limit", deserialize_with = "read_lower_limit")]
        lower: f64,
        /// The greatest value, or +∞.
        #[serde(serialize_with = "write_limit", deserialize_with = "read_upper_limit")]
        upper: f64,
    },
    /// Strictly increasing: the first value, then the logarithms of the gaps.
    Ordered,
    /// Positive with a sum of 1: the logarithms of the ratios to the first entry.
    Simplex,
    /// A positive definite matrix, row by row: the lower triangle of its Cholesky factor, with logarithms
    /// on the diagonal (Pinheiro and Bates 1996, section 2.2).
    Covariance,
    /// A correlation matrix, row by row: the entries below the diagonal of its Cholesky factor, each divided
    /// by the diagonal entry of its row.
    Correlation,
}

impl Constraint {
    /// The number of free variables behind `natural_len` numbers.
    pub const fn free_len(self, natural_len: usize) -> usize {
        let side = natural_len.isqrt();
        match self {
            Self::Simplex => natural_len.saturating_sub(1),
            Self::Covariance => side * (side + 1) / 2,
            Self::Correlation => side * side.saturating_sub(1) / 2,
            _ => natural_len,
        }
    }

    /// Whether each number is constrained on its own, and so has a free variable of its own.
    pub const fn is_elementwise(self) -> bool {
        !matches!(self, Self::Ordered | Self::Simplex | Self::Covariance | Self::Correlation)
    }

    /// Whether the constraint is on a square matrix.
    pub const fn is_matrix(self) -> bool {
        matches!(self, Self::Covariance | Self::Correlation)
    }

    /// The limits of each free variable.
    pub const fn bounds(self) -> (f64, f64) {
        match self {
            Self::Closed { lower, upper } => (lower, upper),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// Maps free variables to the natural scale, without branching on their values.
    ///
    /// # Panics
    /// If `free` does not hold [`free_len(natural.len())`](Self::free_len) numbers.
    pub fn constrain<D: Real>(self, free: &[D], natural: &mut [D]) {
        assert_eq!(free.len(), self.free_len(natural.len()), "the number of free variables");
        let mut each =
            |link: &dyn Fn(D) -> D| natural.iter_mut().zip(free).for_each(|(to, &x)| *to = link(x));
        match self {
            Self::Free | Self::Closed { .. } => natural.copy_from_slice(free),
            Self::Positive => each(&|x| x.exp()),
            Self::Unit => each(&|x| x.logistic()),
            Self::Between(lower, upper) => each(&|x| x.logistic() * (upper - lower) + lower),
            Self::Ordered => {
                for (index, &x) in free.iter().enumerate() {
                    natural[index] = if index == 0 { x } else { natural[index - 1] + x.exp() };
                }
            }
            Self::Simplex => {
                let log_total = free.iter().fold(D::from(0.0), |total, &x| total.ln_add_exp(x));
                for (index, share) in natural.iter_mut().enumerate() {
                    *share = if index == 0 { -log_total } else { free[index - 1] - log_total }.exp();
                }
            }
            Self::Covariance => covariance(free, natural),
            Self::Correlation => correlation(free, natural),
        }
    }

    /// The free variables behind `natural`, or `None` if it does not meet the constraint.
    pub fn unconstrain(self, natural: &[f64]) -> Option<Vec<f64>> {
        let free: Vec<f64> = match self {
            Self::Free | Self::Positive | Self::Unit | Self::Between(..) | Self::Closed { .. } => {
                natural.iter().map(|&x| self.linked(x)).collect::<Option<_>>()?
            }
            Self::Ordered => {
                let log_gaps = natural.windows(2).map(|pair| (pair[1] - pair[0]).ln());
                natural.first().copied().into_iter().chain(log_gaps).collect()
            }
            Self::Simplex => {
                let (first, rest) = natural.split_first()?;
                let sums_to_one = (natural.iter().sum::<f64>() - 1.0).abs() <= EQUALITY_TOLERANCE;
                sums_to_one.then(|| rest.iter().map(|share| share.ln() - first.ln()).collect())?
            }
            Self::Covariance => {
                let factor = cholesky_factor(natural)?;
                let entry = |(i, j)| if i == j { factor[(i, i)].ln() } else { factor[(i, j)] };
                lower_triangle(factor.nrows()).map(entry).collect()
            }
            Self::Correlation => {
                let factor = cholesky_factor(natural)?;
                let side = factor.nrows();
                let unit_diagonal =
                    (0..side).all(|i| (natural[i * side + i] - 1.0).abs() <= EQUALITY_TOLERANCE);
                let below = lower_triangle(side).filter(|(i, j)| i != j);
                unit_diagonal.then(|| below.map(|(i, j)| factor[(i, j)] / factor[(i, i)]).collect())?
            }
        };
        free.iter().all(|x| x.is_finite()).then_some(free)
    }

    /// The same for one number. It is `None` too under a constraint that ties several together.
    pub(crate) fn linked(self, x: f64) -> Option<f64> {
        let between = |lower: f64, upper: f64| (x - lower).ln() - (upper - x).ln();
        let free = match self {
            Self::Free => x,
            Self::Positive => x.ln(),
            Self::Unit => between(0.0, 1.0),
            Self::Between(lower, upper) => between(lower, upper),
            Self::Closed { lower, upper } if (lower..=upper).contains(&x) => x,
            _ => return None,
        };
        free.is_finite().then_some(free)
    }
}

/// Completes "it must be ..".
impl fmt::Display for Constraint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Free => write!(formatter, "finite"),
            Self::Positive => write!(formatter, "positive"),
            Self::Unit => write!(formatter, "strictly between 0 and 1"),
            Self::Between(lower, upper) => write!(formatter, "strictly between {lower} and {upper}"),
            Self::Closed { lower, upper: f64::INFINITY } => write!(formatter, "at least {lower}"),
            Self::Closed { lower: f64::NEG_INFINITY, upper } => write!(formatter, "at most {upper}"),
            Self::Closed { lower, upper } => write!(formatter, "at least {lower} and at most {upper}"),
            Self::Ordered => write!(formatter, "strictly increasing"),
            Self::Simplex => write!(formatter, "positive, with a sum of 1"),
            Self::Covariance => write!(formatter, "a symmetric, positive definite matrix"),
            Self::Correlation => {
                write!(formatter, "a symmetric, positive definite matrix with a unit diagonal")
            }
        }
    }
}

fn lower_triangle(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side).flat_map(|i| (0..=i).map(move |j| (i, j)))
}

/// Σ = LLᵀ.
fn covariance<D: Real>(free: &[D], natural: &mut [D]) {
    let side = natural.len().isqrt();
    let factor: Vec<D> =
        lower_triangle(side).zip(free).map(|((i, j), &x)| if i == j { x.exp() } else { x }).collect();
    let row = |i: usize| &factor[i * (i + 1) / 2..][..=i];
    for (i, j) in lower_triangle(side) {
        let first = row(i)[j] * row(j)[j];
        let entry = row(i)[..j].iter().zip(row(j)).fold(first, |sum, (&a, &b)| sum + a * b);
        (natural[i * side + j], natural[j * side + i]) = (entry, entry);
    }
}

/// The cosines between the rows of a lower triangular matrix with a unit diagonal.
fn correlation<D: Real>(free: &[D], natural: &mut [D]) {
    let side = natural.len().isqrt();
    let row = |i: usize| &free[i * i.saturating_sub(1) / 2..][..i];
    let dot =
        |first: D, i: usize, j: usize| row(i).iter().zip(row(j)).fold(first, |sum, (&a, &b)| sum + a * b);
    let lengths: Vec<D> = (0..side).map(|i| dot(D::from(1.0), i, i).sqrt()).collect();
    for (i, j) in lower_triangle(side) {
        let entry = if i == j { D::from(1.0) } else { dot(row(i)[j], i, j) / (lengths[i] * lengths[j]) };
        (natural[i * side + j], natural[j * side + i]) = (entry, entry);
    }
}

fn cholesky_factor(natural: &[f64]) -> Option<DMatrix<f64>> {
    let side = natural.len().isqrt();
    let matrix = (side * side == natural.len()).then(|| DMatrix::from_row_slice(side, side, natural))?;
    let symmetric = lower_triangle(side).all(|(i, j)| {
        let scale = matrix[(i, i)].sqrt() * matrix[(j, j)].sqrt();
        (matrix[(i, j)] - matrix[(j, i)]).abs() <= EQUALITY_TOLERANCE * scale
    });
    symmetric.then_some(matrix)?.cholesky().map(nalgebra::Cholesky::unpack)
}

/// JSON has no infinity, so an open side is written as absent.
fn write_limit<S: Serializer>(limit: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    limit.is_finite().then_some(limit).serialize(serializer)
}

fn read_lower_limit<'de, R: Deserializer<'de>>(deserializer: R) -> Result<f64, R::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NEG_INFINITY))
}

fn read_upper_limit<'de, R: Deserializer<'de>>(deserializer: R) -> Result<f64, R::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::INFINITY))
}
