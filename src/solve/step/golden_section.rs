//! Golden-section search (Kiefer 1953).

use super::line_search::Line;
use crate::Result;
use crate::objective::Order;

/// 2 − φ: the share of the bracket at which it is divided.
const SECTION: f64 = 0.381_966_011_250_105_1;

/// Enough to shrink a bracket by a factor of 10⁶⁰.
const SECTIONS: usize = 300;

/// The best argument found in `[low, high]` and its value, once the bracket is within `tolerance` of the
/// argument. Ties keep the lower part, so the search walks back out of a region where `value` is +∞.
pub(in crate::solve) fn minimize(
    (mut low, mut high): (f64, f64),
    tolerance: f64,
    mut value: impl FnMut(f64) -> Result<f64>,
) -> Result<(f64, f64)> {
    let mut sample = |at: f64| value(at).map(|value| (at, value));
    let mut left = sample(low + SECTION * (high - low))?;
    let mut right = sample(high - SECTION * (high - low))?;
    for _ in 0..SECTIONS {
        if high - low <= tolerance * high {
            break;
        }
        if left.1 <= right.1 {
            (high, right) = (right.0, left);
            left = sample(low + SECTION * (high - low))?;
        } else {
            (low, left) = (left.0, right);
            right = sample(high - SECTION * (high - low))?;
        }
    }
    Ok(if left.1 <= right.1 { left } else { right })
}

/// The best rate up to `widest`, if it improves the value. The step is left in the trial point.
pub(super) fn search(line: &mut Line, widest: f64) -> Result<Option<f64>> {
    let (rate, _) = minimize((0.0, widest), 1e-4, |rate| line.evaluate(rate, Order::Value))?;
    Ok((line.evaluate(rate, line.order)? < line.run.state.value()).then_some(rate))
}
