//! Steps of a set rate: fixed, or adapted by the bold driver (Battiti 1989).

use super::line_search::Line;
use crate::Result;
use crate::error::Cause;
use crate::linalg::norm;

/// Iterations without a better value that make one window.
const WINDOW: usize = 100;

/// Watches a fixed rate for divergence and oscillation, by comparing the longest steps of successive windows.
#[derive(Default)]
pub(super) struct FixedRate {
    stale: usize,
    longest: f64,
    longest_before: Option<f64>,
}

impl FixedRate {
    /// Leaves the step in the trial point.
    pub fn step(&mut self, line: &mut Line, rate: f64) -> Result<f64> {
        let value = line.evaluate(rate, line.order)?;
        let run = &*line.run;
        if !value.is_finite() {
            return Err(run.fail(Cause::Diverges { rate }));
        }
        if value < run.best_value() - run.state.noise {
            *self = Self::default();
            return Ok(rate);
        }
        self.longest = self.longest.max(norm(line.direction));
        self.stale += 1;
        if self.stale.is_multiple_of(WINDOW) {
            let longest = std::mem::take(&mut self.longest);
            let growth = self.longest_before.replace(longest).map_or(0.0, |before| longest / before);
            let (worse, one_way) =
                (value > run.best_value() + 100.0 * run.state.noise, run.trail.streak > 10);
            if worse && (growth > 1.5 || (one_way && growth > 0.99)) {
                return Err(run.fail(Cause::Diverges { rate }));
            }
            if growth > 0.99 && !one_way {
                return Err(run.fail(Cause::Oscillates { rate }));
            }
        }
        Ok(rate)
    }
}

/// Tries one step, and adapts the `rate`. Returns its length if it is an improvement.
pub(super) fn bold_driver(line: &mut Line, rate: &mut f64) -> Result<Option<f64>> {
    let sample = line.sample(*rate)?;
    let better = sample.change < 0.0;
    *rate *= if better { 1.05 } else { 0.5 };
    Ok(better.then_some(sample.length))
}
