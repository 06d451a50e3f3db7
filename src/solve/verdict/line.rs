//! What a line through the point shows, once it has been followed both ways.

use super::ray::{End, Ray};
use super::{Finding, Inquiry, blame};
use crate::Result;
use crate::linalg::{all_finite, difference, dot, largest};
use crate::objective::Order;

impl Inquiry<'_, '_> {
    /// Follows a line both ways, from the distance `first` or a small share of the variables' sizes.
    pub(super) fn follow_line(&mut self, direction: &[f64], first: f64) -> Result<Option<Finding>> {
        if !(all_finite(direction) && largest(direction) > 1e-290) {
            return Ok(None);
        }
        let first = first.min(1e-7 * self.span(direction)).max(f64::EPSILON * self.span(direction));
        let opposite = opposite(direction);
        let ahead = self.follow(direction, first)?;
        if let Some(finding) = self.take_descent(direction, ahead)? {
            return Ok(Some(finding));
        }
        let behind = self.follow(&opposite, first)?;
        if let Some(finding) = self.take_descent(&opposite, behind)? {
            return Ok(Some(finding));
        }
        match (ahead.end, behind.end) {
            (End::Level, End::Level) => self.level = true,
            (End::Level, End::Rise(back)) => return self.judge_plateau(direction, ahead, back),
            (End::Rise(back), End::Level) => return self.judge_plateau(&opposite, behind, back),
            (End::Bound(distance), End::Rise(_)) if self.presses_on(direction, distance)? => {
                return self.move_to(direction, distance);
            }
            (End::Rise(distance), End::Rise(back)) if !self.kink => {
                self.kink =
                    self.rises_by_kink(direction, distance)? || self.rises_by_kink(&opposite, back)?;
            }
            (End::Wall, _) | (_, End::Wall) => {
                self.stationary &= !self.leans_on_wall(direction, [ahead, behind])
            }
            (End::Level | End::Bound(_), End::Level | End::Bound(_)) => self.level = true,
            _ => {}
        }
        Ok(None)
    }

    /// Whether the function slopes down into a wall that is too close for the gain to show.
    fn leans_on_wall(&self, direction: &[f64], [ahead, behind]: [Ray; 2]) -> bool {
        let gain = -dot(self.run.state.gradient(), direction) * self.span(direction);
        (ahead.end == End::Wall && gain > 1e4 * self.margin)
            || (behind.end == End::Wall && -gain > 1e4 * self.margin)
    }

    /// Whether the slope leads to a bound at `distance`, although the value cannot show it.
    fn presses_on(&mut self, direction: &[f64], distance: f64) -> Result<bool> {
        let downhill =
            dot(self.run.state.gradient(), direction) < 0.0 && self.slope(direction, distance)? <= 0.0;
        Ok(downhill
            && !self.run.trail.is_negligible(
                &self.run.state.point,
                &difference(&self.run.trial.point, &self.run.state.point),
                1.0,
            ))
    }

    /// Acts on a ray that found a better point.
    fn take_descent(&mut self, direction: &[f64], ray: Ray) -> Result<Option<Finding>> {
        let Some((distance, value)) = ray.better else { return Ok(None) };
        // Behind a link, the wall at the end of a march is underflow.
        let linked = self.run.function.is_likelihood()
            && self.run.trail.streak >= 16
            && distance >= 0.5 * self.span(direction);
        match ray.end {
            End::Abyss => self.abyss(direction),
            End::Wall if linked => Ok(Some(Finding::Failure(blame::unbounded(self.run, direction, None)))),
            End::Level if self.stationary => Ok(None),
            _ if self.is_immaterial(direction, distance, self.run.state.value() - value) => Ok(None),
            _ => self.move_to(direction, distance),
        }
    }

    /// Judges a line that never rises ahead, and rises at the distance `back` behind.
    fn judge_plateau(&mut self, direction: &[f64], ahead: Ray, back: f64) -> Result<Option<Finding>> {
        if !self.stationary {
            return Ok(None);
        }
        if self.reaches_floor(direction, back)? {
            self.level = true;
            return ahead.better.map_or(Ok(None), |(distance, _)| self.move_to(direction, distance));
        }
        let march = self.run.trail.march.as_ref().filter(|march| march.step == direction);
        Ok(Some(Finding::Failure(blame::unbounded(
            self.run,
            direction,
            march.map(|march| &march.marching[..]),
        ))))
    }

    /// Far out on a plateau the gradient is rounding noise, which jumps and balances as at a kink. Unlike at a
    /// kink, the value stays level on the way further out until it overflows, but for noise that a value of
    /// exactly 0 does not show.
    pub(super) fn plateau_beyond(&mut self) -> Result<Option<Finding>> {
        let (point, gain) = (self.run.state.point.clone(), self.run.trail.gain(&self.run.state));
        let (value, margin) = (self.run.state.value(), self.margin.max(1e-11 * gain));
        let mut coarse = Inquiry { run: self.run, margin, stationary: true, level: false, kink: true };
        for direction in [difference(&point, &coarse.run.trail.start), point] {
            let first = 1e-5 * coarse.span(&direction);
            let level =
                first.is_finite() && coarse.sample(&direction, first, Order::Gradient)? <= value + margin;
            if !level || largest(coarse.run.trial.gradient()) == 0.0 {
                continue;
            }
            let ahead = coarse.follow(&direction, first)?;
            if matches!(ahead.end, End::Level | End::Wall)
                && let End::Rise(back) = coarse.follow(&opposite(&direction), first)?.end
            {
                return coarse.judge_plateau(&direction, ahead, back);
            }
        }
        Ok(None)
    }

    /// The finding for a `direction` in which the value falls without limit. Variables that do so alone are
    /// the ones to name, since the direction may carry others along.
    fn abyss(&mut self, direction: &[f64]) -> Result<Option<Finding>> {
        let mut alone = vec![0.0; direction.len()];
        let gainful = blame::gainful(self.run, direction);
        for j in (0..direction.len()).filter(|&j| gainful[j] != 0.0).take(51) {
            let axis = super::axis(direction.len(), j, direction[j]);
            if self.follow(&axis, self.span(&axis))?.end == End::Abyss {
                alone[j] = self.run.trail.size(j).copysign(direction[j]);
            }
        }
        let direction = if (1..=50).contains(&alone.iter().filter(|&&change| change != 0.0).count()) {
            &alone
        } else {
            direction
        };
        Ok(Some(Finding::Failure(blame::unbounded(self.run, direction, None))))
    }
}

fn opposite(direction: &[f64]) -> Vec<f64> {
    direction.iter().map(|d| -d).collect()
}
