//! Limited-memory BFGS (Nocedal and Wright, algorithms 7.4 and 7.5).

use std::collections::VecDeque;

use super::{Heading, Length, gradient_change};
use crate::Result;
use crate::linalg::{add_scaled, dot, scale, set_scaled};
use crate::solve::driver::Run;
use crate::solve::function::State;

/// Pairs kept. Each costs four passes over the variables per iteration; section 7.2 advises 3 to 20.
const MEMORY: usize = 6;

#[derive(Default)]
struct Pair {
    s: Vec<f64>,
    y: Vec<f64>,
    /// 1/sᵀy.
    rho: f64,
    alpha: f64,
}

#[derive(Default)]
pub(in crate::solve) struct Lbfgs {
    /// Oldest first.
    pairs: VecDeque<Pair>,
    /// The scale of the initial matrix (equation 7.20).
    gamma: f64,
}

impl Heading for Lbfgs {
    fn find(&mut self, _: &mut Run, gradient: &[f64], _: &[bool], direction: &mut [f64]) -> Result<Length> {
        set_scaled(direction, -1.0, gradient);
        if self.pairs.is_empty() {
            return Ok(Length::Arbitrary);
        }
        for pair in self.pairs.iter_mut().rev() {
            pair.alpha = pair.rho * dot(&pair.s, direction);
            add_scaled(direction, -pair.alpha, &pair.y);
        }
        scale(direction, self.gamma);
        for pair in &self.pairs {
            let beta = pair.rho * dot(&pair.y, direction);
            add_scaled(direction, pair.alpha - beta, &pair.s);
        }
        Ok(Length::Natural)
    }

    fn learn(&mut self, step: &[f64], from: &State, to: &State, held: &[bool]) {
        let recycled = if self.pairs.len() == MEMORY { self.pairs.pop_front() } else { None };
        let mut pair = recycled.unwrap_or_default();
        gradient_change(from, to, held, &mut pair.y);
        let curvature = dot(step, &pair.y);
        let gamma = curvature / dot(&pair.y, &pair.y);
        if curvature.is_normal() && gamma.is_normal() && gamma > 0.0 {
            step.clone_into(&mut pair.s);
            (pair.rho, self.gamma) = (1.0 / curvature, gamma);
            self.pairs.push_back(pair);
        }
    }

    fn forget(&mut self) -> bool {
        self.pairs.drain(..).count() > 0
    }
}
