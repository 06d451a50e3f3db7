//! Following the value along a straight line, out to where it rises, ends, or plainly never will.

use super::Inquiry;
use crate::Result;
use crate::linalg::{dot, generic_entry};
use crate::objective::Order;
use crate::solve::function::State;
use crate::solve::step::golden_section;

/// The ratio of successive distances.
const GROWTH: f64 = 4.0;

/// How far a level ray is followed, in sizes of the variables.
const REACH: f64 = 1e3;

/// Magnitudes beyond this are on their way to overflow.
const HUGE: f64 = 1e100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    /// The value has risen at this distance.
    Rise(f64),
    /// The value never rises.
    Level,
    /// The value falls without limit.
    Abyss,
    /// The function stops being finite.
    Wall,
    /// The bounds stop the ray at this distance, with no rise.
    Bound(f64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub end: End,
    /// The distance and value of the best point, if it is better than the origin by more than noise.
    pub better: Option<(f64, f64)>,
}

impl Inquiry<'_, '_> {
    /// Evaluates the trial point at `distance` along `direction`, and returns its value.
    pub(super) fn sample(&mut self, direction: &[f64], distance: f64, order: Order) -> Result<f64> {
        let run = &mut *self.run;
        run.function.evaluate_along(&mut run.trial, (&run.state.point, direction), distance, order)?;
        Ok(run.trial.value())
    }

    /// The change in value that rounding alone can make at `state`. It is measured, since the value may hide
    /// a cancellation.
    pub(super) fn measure_margin(&mut self, state: &State) -> Result<f64> {
        // More than this is a jump or a pole, not rounding.
        let most = 1e-3 * (self.run.trail.gain(state) + state.value().abs());
        let changes = self.jitter(state)?.into_iter().filter(|&change| change <= most);
        Ok(changes.fold(100.0 * state.noise, |margin, change| margin.max(4.0 * change)))
    }

    /// The changes in value from a few moves of `state` by some units of rounding.
    pub(super) fn jitter(&mut self, state: &State) -> Result<[f64; 3]> {
        let (run, mut changes) = (&mut *self.run, [0.0; 3]);
        for (draw, change) in changes.iter_mut().enumerate() {
            let moves: Vec<f64> =
                state.point.iter().enumerate().map(|(j, x)| x * generic_entry(j, draw)).collect();
            run.function.evaluate_along(
                &mut run.trial,
                (&state.point, &moves),
                4.0 * f64::EPSILON,
                Order::Value,
            )?;
            *change = (run.trial.value() - state.value()).abs();
        }
        Ok(changes)
    }

    /// The slope along `direction` at `distance`.
    pub(super) fn slope(&mut self, direction: &[f64], distance: f64) -> Result<f64> {
        let finite = self.sample(direction, distance, Order::Gradient)?.is_finite();
        Ok(if finite { dot(self.run.trial.gradient(), direction) } else { f64::NAN })
    }

    /// The distance at which some variable has moved by its `size`.
    pub(super) fn distance_of(direction: &[f64], size: impl Fn(usize) -> f64) -> f64 {
        direction.iter().enumerate().map(|(j, d)| size(j) / d.abs()).fold(f64::INFINITY, f64::min)
    }

    /// The distance at which some variable has moved by its size along the path.
    pub(super) fn span(&self, direction: &[f64]) -> f64 {
        Self::distance_of(direction, |j| self.run.trail.size(j))
    }

    /// The rounding noise that a unit of distance adds. Along a flat direction large terms cancel inside each
    /// row, and the rows' slopes in variable j sum to about √(Hⱼⱼ·Σ|ℓᵢ|) in magnitude.
    fn blur(&self, direction: &[f64]) -> f64 {
        let state = &self.run.state;
        let terms: f64 = state.curvatures().zip(direction).map(|(h, d)| h.abs().sqrt() * d.abs()).sum();
        10.0 * terms * (f64::EPSILON * state.noise).sqrt()
    }

    /// Follows `direction` from the distance `first`.
    pub(super) fn follow(&mut self, direction: &[f64], first: f64) -> Result<Ray> {
        let origin = self.run.state.value();
        let reach = REACH * Self::distance_of(direction, |j| self.run.trail.size(j).max(1.0)).max(first);
        let room = |j: usize| {
            let (lower, upper) = self.run.function.limits(j);
            (if direction[j] > 0.0 { upper } else { lower } - self.run.state.point[j]) / direction[j]
        };
        let span = self.span(direction);
        let moving =
            (0..direction.len()).filter(|&j| direction[j].abs() * span > 1e-6 * self.run.trail.size(j));
        let last = moving.map(room).fold(0.0, f64::max);
        let blur = self.blur(direction);
        let (mut best, mut reached) = ((0.0, origin), 0.0);
        let mut distance = first.max(f64::MIN_POSITIVE);
        let end = loop {
            let value = self.sample(direction, distance, Order::Value)?;
            if !value.is_finite() {
                break self.approach_wall(direction, (reached, distance), &mut best)?;
            }
            let margin = self.margin.max(100.0 * self.run.trial.noise) + distance * blur;
            if value > best.1 + margin {
                // Where a function's arithmetic breaks down, its noise grows with the distance.
                let noise =
                    if distance > 0.02 * span { self.measure_margin(&self.run.trial.clone())? } else { 0.0 };
                break if value <= best.1 + 2.0 * noise && noise > 2.0 * margin {
                    End::Level
                } else {
                    End::Rise(distance)
                };
            }
            let falling = value < best.1 - margin;
            if falling {
                best = (distance, value);
            }
            if distance >= last {
                break End::Bound(distance);
            }
            if distance >= reach && !falling && last.is_infinite() {
                break End::Level;
            }
            reached = distance;
            distance *= if distance > REACH * reach { REACH } else { GROWTH };
        };
        if let (End::Rise(beyond), true) = (end, best.0 > 0.0) {
            let bracket = (best.0 / GROWTH, beyond);
            let refined =
                golden_section::minimize(bracket, 1e-4, |at| self.sample(direction, at, Order::Value))?;
            best = if refined.1 < best.1 { refined } else { best };
        }
        Ok(Ray { end, better: (best.0 > 0.0).then_some(best) })
    }

    /// Bisects towards the point where the function stops being finite, to tell an edge from overflow.
    fn approach_wall(
        &mut self,
        direction: &[f64],
        bracket: (f64, f64),
        best: &mut (f64, f64),
    ) -> Result<End> {
        let (mut inside, mut outside) = bracket;
        if inside > 0.0 && inside >= self.span(direction) && best.0 < inside {
            return Ok(End::Level);
        }
        if best.1 < -HUGE || inside * crate::linalg::largest(direction) > HUGE {
            return Ok(End::Abyss);
        }
        for _ in 0..if best.0 > 0.0 { 12 } else { 60 } {
            let middle = 0.5 * (inside + outside);
            let value = self.sample(direction, middle, Order::Value)?;
            if !value.is_finite() {
                outside = middle;
            } else if value > best.1 + self.margin {
                return Ok(End::Rise(middle));
            } else {
                inside = middle;
                if value < best.1 - self.margin {
                    *best = (middle, value);
                }
            }
        }
        Ok(if best.1 < -HUGE { End::Abyss } else { End::Wall })
    }

    /// For a ray that is level ahead and rises at `behind` in the opposite direction: whether the value
    /// reaches its floor at a finite point, as max(0, x)² does, or only by rounding, as exp(−x) does.
    /// Towards a true edge the slope falls as a power of the distance, or jumps.
    pub(super) fn reaches_floor(&mut self, direction: &[f64], behind: f64) -> Result<bool> {
        let ahead = REACH * self.span(direction).max(behind);
        let (mut sloping, mut flat) = (-behind, ahead);
        if self.slope(direction, flat)? != 0.0 {
            return Ok(false);
        }
        for _ in 0..90 {
            let middle = 0.5 * (sloping + flat);
            if self.slope(direction, middle)? == 0.0 { flat = middle } else { sloping = middle }
        }
        let stretch = (sloping + behind).max(1e-3 * self.span(direction));
        let near = self.slope(direction, sloping - 1e-6 * stretch)?.abs();
        let further = self.slope(direction, sloping - 2e-6 * stretch)?.abs();
        let far = self.slope(direction, sloping - stretch)?.abs();
        Ok(near > 1e-200 && (further > 1.3 * near || near > 1e-3 * far))
    }
}
