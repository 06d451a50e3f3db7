//! The problem as solvers see it: counted, bounded, and with every order of derivative.

use super::Loss;
use crate::Result;
use crate::error::Counts;
use crate::linalg::all_finite;
use crate::objective::{Bounds, Evaluation, Kind, Order, Problem, Profile, Smoothness};

/// A point and what has been evaluated there.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub point: Vec<f64>,
    pub evaluation: Evaluation,
    pub order: Order,
    /// Whether the value and all derivatives up to `order` are finite.
    pub finite: bool,
    /// The rounding error of the value, including what comes from rounding the point.
    pub noise: f64,
    /// For least squares: the residuals and their Jacobian, before any loss is applied.
    pub residuals: Vec<f64>,
    pub jacobian: Vec<f64>,
}

impl State {
    pub fn at(point: &[f64]) -> Self {
        Self { point: point.to_vec(), ..Self::default() }
    }

    /// The value, or +∞ where anything evaluated is not finite, so that comparisons reject the point.
    #[inline]
    pub fn value(&self) -> f64 {
        if self.finite { self.evaluation.value } else { f64::INFINITY }
    }

    #[inline]
    pub fn gradient(&self) -> &[f64] {
        &self.evaluation.gradient
    }

    /// Whether the gradient may jump.
    #[inline]
    pub fn is_piecewise(&self) -> bool {
        self.evaluation.smoothness >= Smoothness::Piecewise
    }

    /// The diagonal of the Hessian.
    #[inline]
    pub fn curvatures(&self) -> impl Iterator<Item = f64> {
        self.evaluation.hessian.iter().step_by(self.point.len() + 1).copied()
    }
}

pub(super) struct Function<'a> {
    pub problem: &'a mut dyn Problem,
    pub profile: Profile,
    pub bounds: Option<Bounds>,
    pub loss: Loss,
    pub counts: Counts,
}

impl<'a> Function<'a> {
    pub fn new(problem: &'a mut dyn Problem, loss: Loss) -> Self {
        let (profile, bounds) = (problem.profile(), problem.bounds());
        Self { problem, profile, bounds, loss, counts: Counts::default() }
    }

    #[inline]
    pub fn is_likelihood(&self) -> bool {
        self.profile.kind == Kind::Likelihood
    }

    /// Evaluates `state` at its point.
    pub fn evaluate(&mut self, state: &mut State, order: Order) -> Result<()> {
        state.evaluation.prepare(state.point.len(), order);
        state.order = order;
        if let Some(count) = self.profile.residuals {
            self.evaluate_residuals(state, count)?;
        } else if order <= self.profile.order {
            self.count(order);
            self.problem.evaluate(&state.point, order, &mut state.evaluation)?;
        } else {
            self.evaluate_by_differences(state)?;
        }
        assess(state);
        if !state.finite && order > Order::Value && self.bounds.is_some() {
            self.excuse_held_variables(state);
        }
        Ok(())
    }

    /// Evaluates `state` unless it already has derivatives up to `order`.
    pub fn raise(&mut self, state: &mut State, order: Order) -> Result<()> {
        if state.order < order { self.evaluate(state, order) } else { Ok(()) }
    }

    /// Evaluates `trial` at `origin` + `length`·`direction`, projected on the bounds.
    #[inline]
    pub fn evaluate_along(
        &mut self,
        trial: &mut State,
        (origin, direction): (&[f64], &[f64]),
        length: f64,
        order: Order,
    ) -> Result<()> {
        trial.point.clear();
        trial.point.extend(origin.iter().zip(direction).map(|(x, d)| x + length * d));
        self.project(&mut trial.point);
        if all_finite(&trial.point) {
            return self.evaluate(trial, order);
        }
        (trial.finite, trial.evaluation.value) = (false, f64::NAN);
        Ok(())
    }

    #[inline]
    pub fn count(&mut self, order: Order) {
        match order {
            Order::Value => self.counts.values += 1,
            Order::Gradient => self.counts.gradients += 1,
            Order::Hessian => self.counts.hessians += 1,
        }
    }

    pub fn hessian_product(&mut self, at: &State, vector: &[f64], product: &mut [f64]) -> Result<()> {
        if !self.profile.hessian_product || self.loss != Loss::Squared {
            return self.product_by_differences(at, vector, product);
        }
        self.counts.hessian_products += 1;
        self.problem.hessian_product(&at.point, vector, product)
    }

    #[inline]
    pub fn limits(&self, index: usize) -> (f64, f64) {
        let open = (f64::NEG_INFINITY, f64::INFINITY);
        self.bounds.as_ref().map_or(open, |bounds| (bounds.lower[index], bounds.upper[index]))
    }

    #[inline]
    pub fn project(&self, point: &mut [f64]) {
        if let Some(Bounds { lower, upper }) = &self.bounds {
            point.iter_mut().zip(lower).zip(upper).for_each(|((x, &low), &high)| *x = x.clamp(low, high));
        }
    }

    /// Whether a bound keeps variable `index` from moving from `x` in the direction of `change`.
    #[inline]
    pub fn blocks(&self, index: usize, x: f64, change: f64) -> bool {
        let (lower, upper) = self.limits(index);
        lower == upper || (x <= lower && change < 0.0) || (x >= upper && change > 0.0)
    }

    /// Marks the variables that are fixed, or that the gradient presses against a bound.
    #[inline]
    pub fn mark_held(&self, state: &State, held: &mut Vec<bool>) {
        held.resize(state.point.len(), false);
        if self.bounds.is_some() {
            for (j, held) in held.iter_mut().enumerate() {
                *held = self.blocks(j, state.point[j], -state.gradient()[j]);
            }
        }
    }

    /// The gradient, with zeros for the held variables.
    pub fn projected_gradient(&self, state: &State) -> Vec<f64> {
        let entries = state.point.iter().zip(state.gradient()).enumerate();
        entries.map(|(j, (&x, &g))| if self.blocks(j, x, -g) { 0.0 } else { g }).collect()
    }

    /// An infinite slope against a bound, as that of √x at 0, does not put the point outside the domain.
    #[cold]
    fn excuse_held_variables(&self, state: &mut State) {
        let mut held = Vec::new();
        self.mark_held(state, &mut held);
        for (slope, _) in
            state.evaluation.gradient.iter_mut().zip(&held).filter(|(g, held)| **held && !g.is_finite())
        {
            *slope = 1f64.copysign(*slope);
        }
        if state.order == Order::Hessian {
            crate::linalg::isolate(&mut state.evaluation.hessian, &held);
        }
        assess(state);
    }
}

/// Sets `finite` and `noise`.
#[inline]
fn assess(state: &mut State) {
    let Evaluation { value, gradient, hessian, noise, .. } = &state.evaluation;
    let mut rounding = value.abs();
    if state.order >= Order::Gradient {
        rounding += crate::linalg::absolute_dot(gradient, &state.point);
    }
    state.finite = rounding.is_finite();
    rounding *= f64::EPSILON;
    if state.order == Order::Hessian {
        state.finite &= all_finite(hessian);
        rounding += state
            .curvatures()
            .zip(&state.point)
            .map(|(h, x)| (h * (f64::EPSILON * x) * (f64::EPSILON * x)).abs())
            .sum::<f64>();
    }
    state.finite &= rounding.is_finite();
    state.noise = noise.max(rounding).max(f64::MIN_POSITIVE);
}
