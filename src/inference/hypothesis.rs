//! Wald, likelihood-ratio and score tests of several restrictions at once.

use std::fmt;

use super::covariance::Information;
use super::optimum::{Optimum, sparse};
use super::quantity::Quantity;
use super::restricted::{Spring, Surface, WIDTH};
use super::target::Target;
use crate::Result;
use crate::error::ModelError;
use crate::linalg::{Cholesky, add_scaled, dot, norm, quadratic_form, scale};
use crate::objective::Order;
use crate::real::Real;
use crate::text::{number, p_value};

/// A null hypothesis: that each of some quantities has a given value.
#[derive(Clone, Debug)]
pub struct Hypothesis(Vec<(Quantity, f64)>);

impl Hypothesis {
    /// That `quantity` equals `value`.
    pub fn new(quantity: impl Into<Quantity>, value: f64) -> Self {
        Self(vec![(quantity.into(), value)])
    }

    /// That all of `quantities` are 0.
    pub fn zero<Q: Into<Quantity>>(quantities: impl IntoIterator<Item = Q>) -> Self {
        Self(quantities.into_iter().map(|quantity| (quantity.into(), 0.0)).collect())
    }

    /// With one more restriction.
    #[must_use]
    pub fn and(mut self, quantity: impl Into<Quantity>, value: f64) -> Self {
        self.0.push((quantity.into(), value));
        self
    }

    /// Each restriction, on the link scale where its quantity has one.
    fn restrictions(&self, optimum: &Optimum) -> Result<Vec<(Target, f64)>> {
        let restriction = |(quantity, value): &(Quantity, f64)| {
            let target = Target::new(&optimum.layout, quantity)?;
            let outside = || ModelError::InvalidValue {
                name: quantity.label(),
                value: *value,
                expected: target.link().to_string(),
            };
            let linked = target.link().linked(*value).ok_or_else(outside)?;
            Ok((target, linked))
        };
        let mut restrictions = self.0.iter().map(restriction).collect::<Result<Vec<_>>>()?;
        orthonormalise(&mut restrictions, optimum)?;
        Ok(restrictions)
    }
}

/// Replaces the linear restrictions by orthonormal ones that say the same, by Gram-Schmidt done twice. The
/// coefficients of a year and its square are all but parallel in the solver's coordinates.
fn orthonormalise(restrictions: &mut [(Target, f64)], optimum: &Optimum) -> Result<()> {
    /// What is left of a restriction that follows from the others.
    const ROUNDING: f64 = 1e-14;
    // Each row holds the slopes, and then the value that they have to give.
    let (mut done, size) = (Vec::<Vec<f64>>::new(), optimum.point.len());
    for (target, value) in restrictions.iter_mut().filter(|own| matches!(own.0, Target::Linear { .. })) {
        let at_origin = target.evaluate(&vec![0.0; size], Order::Gradient)?;
        let mut row = [&at_origin.gradient[..], &[*value - at_origin.value]].concat();
        for earlier in done.iter().chain(&done) {
            let share = dot(&row[..size], &earlier[..size]);
            add_scaled(&mut row, -share, earlier);
        }
        let left = norm(&row[..size]);
        if left <= ROUNDING * norm(&at_origin.gradient) {
            return Err(ModelError::Untestable.into());
        }
        scale(&mut row, left.recip());
        (*target, *value) = (Target::linear(&row[..size], 0.0), row[size]);
        done.push(row);
    }
    Ok(())
}

/// Which test a [`Test`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TestKind {
    /// From the estimates and the fit's covariance.
    Wald,
    /// From the fall in the log-likelihood.
    LikelihoodRatio,
    /// From the gradient and the observed information under the hypothesis.
    Score,
}

/// The outcome of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    /// Which test it is.
    pub kind: TestKind,
    /// The χ² statistic.
    pub statistic: f64,
    /// The number of restrictions.
    pub degrees_of_freedom: usize,
    /// The chance of a larger statistic under the hypothesis. For least squares it is that of the F test.
    pub p_value: f64,
}

impl Test {
    pub(crate) fn new(kind: TestKind, statistic: f64, degrees_of_freedom: usize) -> Self {
        let statistic = statistic.max(0.0);
        Self {
            kind,
            statistic,
            degrees_of_freedom,
            p_value: (degrees_of_freedom as f64 / 2.0).gamma_q(statistic / 2.0),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            TestKind::Wald => "Wald",
            TestKind::LikelihoodRatio => "Likelihood-ratio",
            TestKind::Score => "Score",
        };
        let (statistic, p) = (number(self.statistic), p_value(self.p_value));
        write!(formatter, "{name} test: χ² {statistic} on {} df, p {p}", self.degrees_of_freedom)
    }
}

/// The factor of the covariance of some restrictions, unless there are none or some repeat others.
fn independent(
    slopes: &[Vec<(usize, f64)>],
    covariance: impl Fn(&[(usize, f64)], &[(usize, f64)]) -> f64,
) -> Result<Cholesky> {
    const LEAST_PIVOT: f64 = 1e-11;
    let entries: Vec<f64> = slopes.iter().flat_map(|a| slopes.iter().map(|b| covariance(a, b))).collect();
    let factor = Cholesky::new(&entries, slopes.len())
        .filter(|factor| !slopes.is_empty() && factor.least_pivot() > LEAST_PIVOT);
    factor.ok_or_else(|| ModelError::Untestable.into())
}

impl Optimum {
    pub(crate) fn wald_test(&self, hypothesis: &Hypothesis) -> Result<Test> {
        let (mut gaps, mut slopes) = (Vec::new(), Vec::new());
        for (mut target, value) in hypothesis.restrictions(self)? {
            let at = target.evaluate(&self.point, Order::Gradient)?;
            gaps.push(at.value - value);
            slopes.push(sparse(&at.gradient));
        }
        independent(&slopes, |a, b| self.covariance_of(a, b))?.solve_lower(&mut gaps);
        let mut test = Test::new(TestKind::Wald, dot(&gaps, &gaps), gaps.len());
        if let Some(freedom) = self.freedom {
            test.p_value =
                (freedom / 2.0).beta_i(gaps.len() as f64 / 2.0, freedom / (freedom + test.statistic));
        }
        Ok(test)
    }
}

impl Surface<'_, '_> {
    /// The best point under the hypothesis and its log-likelihood, by the method of multipliers: each aim moves
    /// on by as much as its spring fell short.
    fn restrict(&mut self, hypothesis: &Hypothesis) -> Result<(Vec<f64>, f64)> {
        const MOST_ROUNDS: usize = 30;
        /// In widths of a spring.
        const TOLERANCE: f64 = 1e-6;
        let mut point = self.optimum.point.clone();
        let (mut springs, mut values, mut slopes) = (Vec::new(), Vec::new(), Vec::new());
        for (mut target, value) in hypothesis.restrictions(self.optimum)? {
            slopes.push(sparse(&target.evaluate(&point, Order::Gradient)?.gradient));
            springs.push(Spring { width: WIDTH * self.locate(&mut target)?.1, target, aim: value });
            values.push(value);
        }
        let shared = |a: &[(usize, f64)], b: &[(usize, f64)]| {
            a.iter().flat_map(|a| b.iter().filter(|b| a.0 == b.0).map(|b| a.1 * b.1)).sum()
        };
        independent(&slopes, shared)?;
        for _ in 0..MOST_ROUNDS {
            let (reached, value) = self.settle(&mut springs, &point)?;
            point = reached;
            let mut held = true;
            for (spring, wanted) in springs.iter_mut().zip(&values) {
                let shortfall = wanted - spring.target.evaluate(&point, Order::Value)?.value;
                held &= shortfall.abs() <= TOLERANCE * spring.width.max((spring.aim - wanted).abs());
                spring.aim += shortfall;
            }
            if held {
                return Ok((point, value));
            }
        }
        Err(ModelError::Untestable.into())
    }

    pub(crate) fn likelihood_ratio_test(&mut self, hypothesis: &Hypothesis) -> Result<Test> {
        let (_, value) = self.restrict(hypothesis)?;
        Ok(Test::new(TestKind::LikelihoodRatio, 2.0 * (self.top.value - value), hypothesis.0.len()))
    }

    pub(crate) fn score_test(&mut self, hypothesis: &Hypothesis) -> Result<Test> {
        let (point, _) = self.restrict(hypothesis)?;
        let mut sums = self.problem.total(&point, Order::Hessian)?;
        scale(&mut sums.hessian, -1.0);
        // A coordinate that its bound holds, with or without the hypothesis, has no score to test.
        let held = |&own: &usize| point[own] == self.optimum.point[own];
        let on_bound: Vec<usize> = self.optimum.on_bound.iter().copied().filter(held).collect();
        let information = Information { point: &point, hessian: &sums.hessian, on_bound: &on_bound };
        let inverse = information.invert(&sums.hessian, "the observed information under the hypothesis")?;
        Ok(Test::new(TestKind::Score, quadratic_form(inverse.as_slice(), &sums.gradient), hypothesis.0.len()))
    }
}
