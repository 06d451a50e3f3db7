//! A line search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6, as one loop).

use super::line_search::{Line, Sample};
use crate::Result;

const TRIALS: usize = 60;

/// The length of a step whose slope is at most `flatness` times the first, or failing that of the best step
/// with a sufficient decrease. The step is left in the trial point.
pub(super) fn search(line: &mut Line, first: f64, flatness: f64) -> Result<Option<f64>> {
    // `low` is the best acceptable sample, and its slope points at `high`.
    let mut low = Sample { length: 0.0, change: 0.0, slope: line.slope, sufficient: true };
    let mut high: Option<Sample> = None;
    let mut length = first;
    for _ in 0..TRIALS {
        let (sample, previous) = (line.sample(length)?, low);
        if !sample.sufficient || sample.change > low.change {
            high = Some(sample);
        } else if sample.slope.abs() <= -flatness * line.slope {
            return Ok(Some(length));
        } else {
            if sample.slope * (length - low.length) >= 0.0 {
                high = Some(low);
            }
            low = sample;
        }
        length = match high {
            None => {
                let share =
                    cubic_minimum(previous, low).filter(|&share| share > 1.0).unwrap_or(f64::INFINITY);
                previous.length + share.clamp(2.0, 10.0) * (low.length - previous.length)
            }
            Some(high) if (high.length - low.length).abs() <= 1e-9 * high.length => break,
            Some(_) if line.run.trial.point == line.run.state.point => break,
            Some(high) => {
                let share = cubic_minimum(low, high).unwrap_or(if low.length > 0.0 { 0.5 } else { 0.1 });
                low.length + share.clamp(0.1, 0.9) * (high.length - low.length)
            }
        };
    }
    if low.length > 0.0 { line.sample(low.length).map(|sample| Some(sample.length)) } else { Ok(None) }
}

/// The minimum of the cubic through two samples, as a share of the way from `a` to `b` (equation 3.59).
fn cubic_minimum(a: Sample, b: Sample) -> Option<f64> {
    let width = b.length - a.length;
    let (first, second) = (a.slope * width, b.slope * width);
    let d1 = first + second - 3.0 * (b.change - a.change);
    let d2 = (d1 * d1 - first * second).sqrt();
    Some(1.0 - (second + d2 - d1) / (second - first + 2.0 * d2)).filter(|share| share.is_finite())
}
