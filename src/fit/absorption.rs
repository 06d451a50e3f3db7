//! Tests whether a likelihood is blind to a shift of a predictor that has no intercept. If it is, that
//! predictor's columns can be centred, and calendar years or Unix times cost it no digits.

use super::model::Model;
use crate::Result;
use crate::likelihood::{Absorption, Engine, Layout, LikelihoodProblem, Survey, Units, Wanted};
use crate::objective::Order;
use crate::parameters::Constraint;

/// Any shift will do that is no special number.
const SHIFT: f64 = 0.37;

impl Model {
    /// The predictors that might be absorbed, as yet with nothing shifting along.
    pub(super) fn absorbable(&self, layout: &Layout) -> Vec<Absorption> {
        let bare =
            self.function.signature.parameters().enumerate().filter(|(_, (_, shape))| !shape.intercept);
        let predictors = bare.flat_map(|(parameter, _)| layout.predictors_of(parameter));
        predictors.map(|predictor| Absorption { predictor, along: None }).collect()
    }

    /// How each of the layout's absorptions comes about at `point`, if all do.
    pub(super) fn find_absorptions(
        &self,
        problem: &mut LikelihoodProblem<'_, '_>,
        survey: &Survey,
        sample: Option<&Units>,
        point: &[f64],
    ) -> Result<Option<Vec<Absorption>>> {
        let (layout, wanted) = (problem.engine.layout, Wanted::Derivatives(Order::Value));
        if layout.absorptions.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let unshifted = problem.on(sample).sum(point, wanted)?;
        let can_follow = |&parameter: &usize| {
            let own = &layout.parameters[parameter];
            let free = !layout.predictors_of(parameter).any(|predictor| layout.has_fixed(predictor));
            matches!(own.constraint, Constraint::Ordered | Constraint::Free)
                && own.encoding.has_intercept()
                && free
        };
        let followers = (0..layout.parameters.len())
            .filter(can_follow)
            .flat_map(|own| [Some((own, 1.0)), Some((own, -1.0))]);
        let mut found = Vec::new();
        for &Absorption { predictor, .. } in &layout.absorptions {
            let shifted = layout.shifted(predictor, SHIFT);
            let engine = &mut Engine::new(self.function, &shifted, &survey.extents, survey.tally.used)
                .with_loss(self.loss);
            let mut moved = LikelihoodProblem { engine, corpus: problem.corpus, sample, addends: Vec::new() };
            let mut absorption = None;
            for along in std::iter::once(None).chain(followers.clone()) {
                let mut point = point.to_vec();
                if let Some((parameter, multiple)) = along {
                    layout
                        .predictors_of(parameter)
                        .for_each(|follower| layout.raise(follower, multiple * SHIFT, &mut point));
                }
                if unshifted.agrees_with(&moved.sum(&point, wanted)?) {
                    absorption = Some(Absorption { predictor, along });
                    break;
                }
            }
            let Some(absorption) = absorption else { return Ok(None) };
            found.push(absorption);
        }
        Ok(Some(found))
    }
}
