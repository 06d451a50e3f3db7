//! Limited-memory BFGS (Nocedal and Wright, algorithms 7.4 and 7.5).

use std::collections::VecDeque;

use super::{Heading, Length, gradient_change};
use crate::Result;
use crate::linalg::{add_scaled, dot, set_scaled, update_and_dot};
use crate::solve::driver::Run;
use crate::solve::function::State;

/// Pairs kept. Each costs two passes over the variables per iteration; section 7.2 advises 3 to 20.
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
        // Each update also takes the product that the next one needs.
        let (count, pairs) = (self.pairs.len(), &mut self.pairs);
        let mut product = dot(&pairs[count - 1].s, direction);
        for index in (0..count).rev() {
            pairs[index].alpha = pairs[index].rho * product;
            let (scale, next) =
                if index == 0 { (self.gamma, &pairs[0].y) } else { (1.0, &pairs[index - 1].s) };
            product = update_and_dot(direction, (scale, -pairs[index].alpha, &pairs[index].y), next);
        }
        for (index, pair) in pairs.iter().enumerate() {
            let factor = pair.alpha - pair.rho * product;
            match pairs.get(index + 1) {
                Some(next) => product = update_and_dot(direction, (1.0, factor, &pair.s), &next.y),
                None => add_scaled(direction, factor, &pair.s),
            }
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
