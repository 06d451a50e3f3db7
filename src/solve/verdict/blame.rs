//! From a direction in the solver's variables to the user's coefficients that take part in it.

use crate::error::{Cause, Runaway};
use crate::linalg::largest;
use crate::solve::driver::Run;

/// A coefficient takes part in a direction if it changes by this share of the largest change.
const SHARE: f64 = 1e-4;

/// The change of each coefficient along `direction`, or zero where it is negligible. Changes are compared by
/// their effect on the value where `scales` tell it, and otherwise against the sizes of the variables.
fn changes(run: &Run, direction: &[f64], scales: &[f64]) -> Vec<f64> {
    let weighted = |weight: &dyn Fn(usize) -> f64| {
        keep_large(direction.iter().enumerate().map(|(j, change)| change * weight(j)).collect())
    };
    if let Some(changes) = run.function.problem.coefficient_changes(&run.state.point, direction) {
        return keep_large(changes);
    }
    if scales.is_empty() {
        weighted(&|j| 1.0 / run.trail.size(j).max(1e-6))
    } else {
        weighted(&|j| scales[j])
    }
}

fn keep_large(mut changes: Vec<f64>) -> Vec<f64> {
    let least = SHARE * largest(&changes);
    changes.iter_mut().filter(|change| change.abs() < least).for_each(|change| *change = 0.0);
    changes
}

/// The names of the coefficients that take part in any of the `directions`.
pub(super) fn names<'a>(
    run: &Run,
    directions: impl IntoIterator<Item = &'a [f64]>,
    scales: &[f64],
) -> Vec<String> {
    let names = run.function.problem.names();
    let mut involved = vec![false; names.len()];
    for direction in directions {
        let changes = changes(run, direction, scales);
        involved.iter_mut().zip(changes).for_each(|(involved, change)| *involved |= change != 0.0);
    }
    names.into_iter().zip(involved).filter_map(|(name, involved)| involved.then_some(name)).collect()
}

/// The cause for a value that improves for ever along `direction`. Variables not marked as `marching`, if any
/// are marked, only adjust to the others.
pub(super) fn unbounded(run: &Run, direction: &[f64], marching: Option<&[bool]>) -> Cause {
    let mut direction = direction.to_vec();
    if let Some(marching) = marching
        && run.function.problem.coefficient_changes(&run.state.point, &direction).is_none()
    {
        direction.iter_mut().zip(marching).filter(|(_, marching)| !**marching).for_each(|(d, _)| *d = 0.0);
    }
    let named = run.function.problem.names().into_iter().zip(changes(run, &direction, &[]));
    let runaway = |(name, change): (String, f64)| Runaway { name, limit: f64::INFINITY.copysign(change) };
    Cause::Unbounded { coefficients: named.filter(|(_, change)| *change != 0.0).map(runaway).collect() }
}

/// `direction` in the variables that contribute to its slope.
pub(super) fn gainful(run: &Run, direction: &[f64]) -> Vec<f64> {
    let steepest = largest(run.state.gradient());
    let gains =
        keep_large(direction.iter().zip(run.state.gradient()).map(|(d, g)| -d * (g / steepest)).collect());
    direction.iter().zip(gains).map(|(&d, gain)| if gain > 0.0 { d } else { 0.0 }).collect()
}
