//! Directions for line searches, and the quadratic models of trust-region methods.

pub(super) mod bfgs;
pub(super) mod bhhh;
pub(super) mod custom;
pub(super) mod gauss_newton;
pub(super) mod gradient;
pub(super) mod lbfgs;
pub(super) mod newton;
pub(super) mod newton_cg;
pub(super) mod newton_raphson;

use super::driver::Run;
use super::function::State;
use super::step::trust_region::Model;
use crate::Result;
use crate::objective::Order;

/// What the length of a direction means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    /// It estimates the distance to the minimum, so a step of 1 is tried first.
    Natural,
    Arbitrary,
}

/// A rule for the direction of the next step.
pub(super) trait Heading {
    /// The derivatives that it needs.
    fn order(&self) -> Order {
        Order::Gradient
    }

    /// Writes the direction. `gradient` has zeros for the `held` variables.
    fn find(
        &mut self,
        run: &mut Run,
        gradient: &[f64],
        held: &[bool],
        direction: &mut [f64],
    ) -> Result<Length>;

    /// Learns from the `step` just taken between two points.
    fn learn(&mut self, _step: &[f64], _from: &State, _to: &State, _held: &[bool]) {}

    /// Forgets what it has learnt, and tells whether there was anything.
    fn forget(&mut self) -> bool {
        false
    }
}

/// The step to the minimum of a model, or of the model shifted until it has one (Nocedal and Wright, section
/// 3.4).
#[derive(Default)]
pub(super) struct ToMinimum<M>(M);

impl<M: Model> Heading for ToMinimum<M> {
    fn order(&self) -> Order {
        M::ORDER
    }

    fn find(&mut self, run: &mut Run, _: &[f64], held: &[bool], direction: &mut [f64]) -> Result<Length> {
        self.0.rescale(run);
        if self.0.factor(&mut run.function, &run.state, held, direction)?.is_none() {
            direction.fill(0.0);
            let radius = self.0.first_radius(&run.state, None).max(2.0 * self.0.length(&run.trail.step));
            if radius.is_normal() {
                self.0.constrained_step(radius, direction);
            }
        }
        Ok(Length::Natural)
    }
}

/// Writes the change in the gradient of the variables that are not `held`.
fn gradient_change(from: &State, to: &State, held: &[bool], change: &mut Vec<f64>) {
    change.clear();
    let entries = to.gradient().iter().zip(from.gradient()).zip(held);
    change.extend(entries.map(|((new, old), &held)| if held { 0.0 } else { new - old }));
}
