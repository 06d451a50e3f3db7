//! Steps of a set rate: fixed, or adapted by the bold driver (Battiti 1989).

use super::line_search::Line;
use crate::Result;
use crate::error::Cause;
use crate::linalg::norm;

/// Iterations without a better value after which the rate is judged.
const PATIENCE: usize = 100;

/// Watches a fixed rate for divergence and oscillation.
#[derive(Default)]
pub(super) struct FixedRate {
    /// The best value, and the length of the direction that led to it.
    record: Option<(f64, f64)>,
    stale: usize,
}

impl FixedRate {
    /// Leaves the step in the trial point.
    pub fn step(&mut self, line: &mut Line, rate: f64) -> Result<f64> {
        let (value, length) = (line.evaluate(rate, line.order)?, norm(line.direction));
        let (best, reference) = *self.record.get_or_insert((line.run.state.value(), length));
        self.stale += 1;
        let (growth, overdue) = (length / reference, self.stale >= PATIENCE);
        let worse = value.max(line.run.state.value()) > best + 100.0 * line.run.state.noise;
        if value < best - line.run.state.noise
            || (overdue && (growth < 0.5 || !worse && line.run.trail.streak > 0))
        {
            (self.record, self.stale) = (Some((value.min(best), length)), 0);
        } else if !value.is_finite() || (worse && growth > if overdue { 10.0 } else { 1e12 }) {
            return Err(line.run.fail(Cause::Diverges { rate }));
        } else if overdue {
            let diverging =
                line.run.trail.streak > 0 || (worse && growth > 1.5 && value > line.run.trail.start_value);
            return Err(line.run.fail(if diverging {
                Cause::Diverges { rate }
            } else {
                Cause::Oscillates { rate }
            }));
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
