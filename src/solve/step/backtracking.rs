//! Backtracking to a sufficient decrease (Nocedal and Wright, algorithm 3.1).

use super::line_search::Line;
use crate::Result;

const TRIALS: usize = 60;

/// The length of an acceptable step, which is left in the trial point.
pub(super) fn search(line: &mut Line, first: f64) -> Result<Option<f64>> {
    let mut length = first;
    for _ in 0..TRIALS {
        let sample = line.sample(length)?;
        if sample.sufficient {
            return Ok(Some(length));
        }
        if line.run.trial.point == line.run.state.point {
            break;
        }
        // The minimum of the interpolating parabola (equation 3.58), kept from either end.
        let promised = -line.slope * length;
        length *= (0.5 * promised / (promised + sample.change)).clamp(0.1, 0.5);
    }
    Ok(None)
}
