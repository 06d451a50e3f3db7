//! An estimate with its standard error, and Wald intervals.

use std::fmt;

use serde::Serialize;

use crate::Result;
use crate::error::ModelError;
use crate::parameters::Constraint;
use crate::real::Real;

/// How an [`Estimate`] came about. Unless it is `Estimated`, its standard error is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// At an interior optimum.
    Estimated,
    /// Held by a closed bound, where a Wald interval does not hold. Use a profile interval.
    OnBound,
    /// At a kink of the likelihood, whose curvature says nothing about precision. Use the bootstrap.
    OnKink,
    /// Given by [`Model::fix`](crate::Model::fix).
    Fixed,
    /// Not estimable, since a column depends on those before it. The estimate is NaN too.
    Omitted,
}

/// The distribution that an estimate is referred to: normal, or for least squares Student's t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reference {
    pub(crate) freedom: Option<f64>,
    /// The critical value for 95%.
    usual: f64,
}

impl Reference {
    pub(crate) fn new(freedom: Option<f64>) -> Self {
        let unfinished = Self { freedom, usual: f64::NAN };
        Self { freedom, usual: unfinished.critical(0.95) }
    }

    /// The chance of a statistic further from 0 than this.
    fn two_sided(self, statistic: f64) -> f64 {
        match self.freedom {
            Some(freedom) => (freedom / 2.0).beta_i(0.5, freedom / (freedom + statistic * statistic)),
            None => 2.0 * (-statistic.abs()).normal_cdf(),
        }
    }

    pub(super) fn critical(self, level: f64) -> f64 {
        let normal = -((1.0 - level) / 2.0).normal_quantile();
        if self.freedom.is_none() {
            return normal;
        }
        // Bisection in the logarithm, between the normal and a bound on the Cauchy quantile.
        let (mut low, mut high) = (normal, 1.0 / (1.0 - level));
        for _ in 0..64 {
            let middle = (low * high).sqrt();
            *if self.two_sided(middle) > 1.0 - level { &mut low } else { &mut high } = middle;
        }
        low
    }
}

pub(super) fn check_level(level: f64) -> Result<f64> {
    let expected = "strictly between 0 and 1, such as 0.95".to_owned();
    match level > 0.0 && level < 1.0 {
        true => Ok(level),
        false => Err(ModelError::InvalidValue { name: "level".to_owned(), value: level, expected }.into()),
    }
}

/// A coefficient, a parameter, a prediction or any other estimated quantity.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// Its value.
    pub estimate: f64,
    /// Its standard error, by the delta method where it is a function of the coefficients.
    pub std_error: f64,
    /// The lower limit of its 95% Wald interval, which is formed on the link scale where there is one.
    pub lower: f64,
    /// The upper limit of that interval.
    pub upper: f64,
    /// Whether there is more to say about it.
    pub status: Status,
    link: Constraint,
    /// The estimate and its standard error on the link scale.
    linked: (f64, f64),
    reference: Reference,
}

/// The natural value of `linked`, and its slope.
pub(crate) fn unlink(link: Constraint, linked: f64) -> (f64, f64) {
    let natural = natural(link, crate::real::Number(num_dual::Dual64::new(linked, 1.0)));
    (natural.0.re, natural.0.eps)
}

fn natural<D: Real>(link: Constraint, linked: D) -> D {
    let mut natural = [linked];
    link.constrain(&[linked], &mut natural);
    natural[0]
}

impl Estimate {
    /// From the estimate and its standard error on the scale of `link`.
    pub(super) fn new(
        value: f64,
        std_error: f64,
        link: Constraint,
        status: Status,
        reference: Reference,
    ) -> Self {
        let linked = (value, if status == Status::Estimated { std_error } else { f64::NAN });
        let (estimate, slope) = unlink(link, value);
        let mut own = Self {
            estimate,
            std_error: slope * linked.1,
            lower: 0.0,
            upper: 0.0,
            status,
            link,
            linked,
            reference,
        };
        [own.lower, own.upper] = own.limits(reference.usual);
        own
    }

    /// From the natural scale, with the interval on that of `link` if the estimate is inside its range.
    pub(super) fn within(self, link: Constraint) -> Self {
        match link.linked(self.estimate).filter(|_| link != Constraint::Free) {
            Some(linked) => {
                let std_error = self.std_error / unlink(link, linked).1;
                Self {
                    estimate: self.estimate,
                    ..Self::new(linked, std_error, link, self.status, self.reference)
                }
            }
            None => self,
        }
    }

    fn limits(&self, critical: f64) -> [f64; 2] {
        let (lowest, highest) = self.link.bounds();
        [-critical, critical]
            .map(|side| natural(self.link, self.linked.0 + side * self.linked.1).clamp(lowest, highest))
    }

    /// The estimate over its standard error, on the link scale: z, or t for least squares.
    pub fn statistic(&self) -> f64 {
        self.linked.0 / self.linked.1
    }

    /// The two-sided p-value of [`Estimate::statistic`].
    pub fn p_value(&self) -> f64 {
        self.reference.two_sided(self.statistic())
    }

    /// The Wald interval at a `level` such as 0.99.
    pub fn interval(&self, level: f64) -> Result<Interval> {
        let [lower, upper] = self.limits(self.reference.critical(check_level(level)?));
        let (lowest, highest) = self.link.bounds();
        let limit = |at_bound| if at_bound { Limit::Bound } else { Limit::Interior };
        Ok(Interval {
            lower,
            upper,
            lower_limit: limit(lower == lowest),
            upper_limit: limit(upper == highest),
            level,
        })
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [estimate, std_error, lower, upper] =
            [self.estimate, self.std_error, self.lower, self.upper].map(crate::text::number);
        match self.status {
            Status::Estimated => {
                write!(formatter, "{estimate} (SE {std_error}, 95% interval {lower} to {upper})")
            }
            Status::Omitted => write!(formatter, "{}", self.status),
            status => write!(formatter, "{estimate} ({status})"),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Estimated => "estimated",
            Self::OnBound => "on its bound",
            Self::OnKink => "on a kink",
            Self::Fixed => "fixed",
            Self::Omitted => "omitted",
        })
    }
}

/// What ends an [`Interval`] on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The data do.
    Interior,
    /// The quantity can go no further, so the interval is one-sided.
    Bound,
    /// Nothing does: the data cannot rule out any value on this side, up to ±∞ on the link scale.
    Unbounded,
}

/// A confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The least value in it.
    pub lower: f64,
    /// The greatest value in it.
    pub upper: f64,
    /// What ends it below.
    pub lower_limit: Limit,
    /// What ends it above.
    pub upper_limit: Limit,
    /// Its confidence level.
    pub level: f64,
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |value, limit| {
            crate::text::number(value)
                + match limit {
                    Limit::Interior => "",
                    Limit::Bound => " (its bound)",
                    Limit::Unbounded => " (no limit)",
                }
        };
        write!(formatter, "{} to {}", side(self.lower, self.lower_limit), side(self.upper, self.upper_limit))
    }
}
