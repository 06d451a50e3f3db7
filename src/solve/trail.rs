//! What the path of a run shows: the size of each variable, and whether some are marching off to infinity.

use super::function::State;
use crate::linalg::dot;

/// Steps in a row that make a march.
const MARCH: u32 = 5;

/// The distance within which a singular minimum is located, for a variable of size 1 or more.
const TOLERANCE: f64 = 1e-8;

pub(super) struct Trail {
    pub start: Vec<f64>,
    pub start_value: f64,
    /// The last step.
    pub step: Vec<f64>,
    /// The greatest magnitude of each variable so far.
    extent: Vec<f64>,
    /// For each variable, the steps in a row that kept their sign and hardly shrank.
    streaks: Vec<u32>,
    /// The longest of them.
    pub streak: u32,
    /// The least ratio of successive steps that counts as not shrinking. Newton's method shrinks its steps by
    /// (p − 1)/p towards the minimum of xᵖ, and by 1 − 1/k at iteration k into the thinnest usual tail.
    steady: f64,
    /// The first-order gains −gᵀs of the last steps, newest first. Unlike values, they have no rounding
    /// floor.
    gains: [f64; 4],
    pub march: Option<March>,
}

/// The latest step of a march: a stretch over which steps did not shrink although their gains did.
#[derive(Default)]
pub(super) struct March {
    pub step: Vec<f64>,
    /// The variables that took part.
    pub marching: Vec<bool>,
    pub gain: f64,
    pub value: f64,
}

impl Trail {
    pub fn new(start: &State, likelihood: bool) -> Self {
        let n = start.point.len();
        Self {
            start: start.point.clone(),
            start_value: start.value(),
            step: vec![0.0; n],
            extent: start.point.iter().map(|x| x.abs()).collect(),
            streaks: vec![0; n],
            streak: 0,
            steady: if likelihood { 0.9 } else { 0.98 },
            gains: [0.0; 4],
            march: None,
        }
    }

    #[inline]
    pub fn record(&mut self, from: &State, to: &State) {
        let n = self.step.len();
        let (old, new, steps) = (&from.point[..n], &to.point[..n], &mut self.step[..n]);
        let (streaks, extent) = (&mut self.streaks[..n], &mut self.extent[..n]);
        let mut longest = 0;
        let threshold = self.steady;
        crate::simd::over_lanes!(
            n,
            for j in 0..n {
                let (step, size) = (new[j] - old[j], new[j].abs());
                let steady = step * steps[j] > threshold * steps[j] * steps[j];
                streaks[j] = if steady { streaks[j] + 1 } else { 0 };
                longest = longest.max(streaks[j]);
                steps[j] = step;
                extent[j] = if size > extent[j] { size } else { extent[j] };
            }
        );
        self.streak = longest;
        let gain = -dot(from.gradient(), &self.step);
        if longest >= MARCH && gain < 0.5 * self.gains[3] {
            let march = self.march.get_or_insert_default();
            march.step.clone_from(&self.step);
            march.marching.clear();
            march.marching.extend(self.streaks.iter().map(|&streak| streak >= MARCH - 2));
            (march.gain, march.value) = (gain, to.value());
        }
        self.gains = [gain, self.gains[0], self.gains[1], self.gains[2]];
    }

    /// The magnitude of a variable along the path, or 1 if it has always been zero.
    #[inline]
    pub fn size(&self, index: usize) -> f64 {
        if self.extent[index] > 0.0 { self.extent[index] } else { 1.0 }
    }

    /// Whether `length`·`step` from `point` is too small to matter. The unit 1 only ever tightens the test,
    /// so that neither a distant start nor a distant origin can loosen it.
    #[inline]
    pub fn is_negligible(&self, point: &[f64], step: &[f64], length: f64) -> bool {
        let tolerance = |j: usize| TOLERANCE * self.size(j).min(1.0);
        (0..point.len()).all(|j| {
            (length * step[j]).abs() <= tolerance(j)
                || step[j].abs() * length.min(1.0) <= 4.0 * f64::EPSILON * point[j].abs()
        })
    }

    /// How much the value has fallen since the start.
    #[inline]
    pub fn gain(&self, state: &State) -> f64 {
        (self.start_value - state.value()).max(0.0)
    }
}
