//! The verdict for more variables than a dense Hessian allows, from Hessian × vector products.

use super::survey::Survey;
use crate::Result;
use crate::linalg::{clear_marked, dot, generic_entry, largest, norm};
use crate::objective::Order;
use crate::solve::direction::newton_cg::ConjugateGradients;
use crate::solve::driver::{Halt, Run};
use crate::solve::{Criterion, StopReason};

/// Products spent looking for negative curvature. Conjugate gradients from a generic vector are the Lanczos
/// process, which finds the ends of the spectrum first.
const LANCZOS_STEPS: usize = 50;

impl Survey {
    /// Without a dense Hessian, the flat directions are among `extra`.
    pub fn matrix_free(run: &mut Run, negligible: f64) -> Result<Self> {
        let n = run.state.point.len();
        let mut survey = Self { newton: vec![0.0; n], ..Self::default() };
        run.function.mark_held(&run.state, &mut survey.excluded);
        let mut solver = ConjugateGradients::default();
        let mut vector = run.function.projected_gradient(&run.state);
        let held = &survey.excluded;
        let outcome = solver.solve(run, (&vector, held), (1e-4, usize::MAX), &mut survey.newton)?;
        survey.decrement = -dot(&survey.newton, &vector);
        if outcome.flat.is_some() {
            survey.extra.push(solver.search.clone());
            // With no curvature to stop it, the slope gains this much over the size of the variables.
            survey.decrement +=
                (0..n).map(|j| vector[j].abs() * run.trail.size(j)).fold(0.0, f64::max) * 1e-3;
        }

        // A variable whose row of the Hessian has faded away may be running off to infinity.
        let mut product = vec![0.0; n];
        vector.iter_mut().enumerate().for_each(|(j, entry)| *entry = generic_entry(j, 0));
        clear_marked(&mut vector, held);
        run.function.hessian_product(&run.state, &vector, &mut product)?;
        let least = 1e-9 * largest(&product);
        let faded = |j: usize| {
            let curvature = product[j].abs();
            !held[j] && (curvature <= least || curvature * run.trail.size(j).max(1.0).powi(2) <= negligible)
        };
        if (0..n).any(faded) {
            let masked = |entry: &dyn Fn(usize) -> f64| {
                (0..n).map(|j| if faded(j) { entry(j) } else { 0.0 }).collect()
            };
            survey
                .extra
                .extend([masked(&|j| run.state.point[j] - run.trail.start[j]), masked(&|j| vector[j])]);
        }
        if solver
            .solve(run, (&vector, held), (1e-2 / (n as f64).sqrt(), LANCZOS_STEPS), &mut product)?
            .flat
            .is_some()
        {
            survey.extra.push(solver.search);
        } else if norm(&product) * least > norm(&vector) {
            survey.extra.push(product);
        }
        Ok(survey)
    }
}

/// `Converged`, if the Newton step is too small to matter and no direction is in doubt. Takes that step.
pub(in crate::solve) fn converged_without_hessian(run: &mut Run) -> Result<Option<Halt>> {
    let Survey { newton, decrement, extra, .. } = Survey::matrix_free(run, 1e3 * run.state.noise)?;
    let threshold = 1e-12 * run.trail.gain(&run.state) + 16.0 * run.state.noise;
    if !(extra.is_empty()
        && decrement <= threshold
        && run.trail.is_negligible(&run.state.point, &newton, 1e-3))
    {
        return Ok(None);
    }
    run.function.evaluate_along(&mut run.trial, (&run.state.point, &newton), 1.0, Order::Gradient)?;
    if run.trial.value() > run.state.value() + 1e3 * run.state.noise + threshold {
        return Ok(None);
    }
    // Where the curvature holds still, the step removes the slope; near an inflection a quarter is left.
    let steady = dot(run.trial.gradient(), &newton).abs() <= 0.01 * decrement
        || run.trail.is_negligible(&run.state.point, &newton, 1e4);
    std::mem::swap(&mut run.state, &mut run.trial);
    let reason = StopReason { criterion: Criterion::NewtonDecrement, value: decrement, threshold };
    Ok(steady.then_some(Halt::Converged { reason, steady, doubt: None }))
}
