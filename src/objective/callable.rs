//! A user's function behind `dyn`, on each kind of number that the library calls it with.

use smallvec::{SmallVec, smallvec};

use crate::parameters::Links;
use crate::real::{Jet, Real};
use crate::tape::Recorded;

/// `value` gives `None` for a function that returns residuals, and the jets for one that has to be recorded.
pub(crate) trait Callable {
    fn value(&self, point: &[f64]) -> Option<f64>;
    fn values(&self, point: &[f64]) -> Vec<f64>;
    fn recorded(&self, point: &[Recorded]) -> Vec<Recorded>;
    fn jet_of_two(&self, point: &[Jet<2>]) -> Option<Jet<2>>;
    fn jet_of_four(&self, point: &[Jet<4>]) -> Option<Jet<4>>;
}

/// A function of the free variables.
pub(crate) struct Linked<'a> {
    pub function: &'a dyn Callable,
    pub links: &'a Links,
}

impl Linked<'_> {
    fn natural<D: Real>(&self, free: &[D]) -> SmallVec<[D; 8]> {
        let mut natural = smallvec![D::from(0.0); self.links.natural_len()];
        self.links.constrain(free, &mut natural);
        natural
    }
}

impl Callable for Linked<'_> {
    fn value(&self, point: &[f64]) -> Option<f64> {
        self.function.value(&self.natural(point))
    }

    fn values(&self, point: &[f64]) -> Vec<f64> {
        self.function.values(&self.natural(point))
    }

    fn recorded(&self, point: &[Recorded]) -> Vec<Recorded> {
        self.function.recorded(&self.natural(point))
    }

    fn jet_of_two(&self, point: &[Jet<2>]) -> Option<Jet<2>> {
        self.function.jet_of_two(&self.natural(point))
    }

    fn jet_of_four(&self, point: &[Jet<4>]) -> Option<Jet<4>> {
        self.function.jet_of_four(&self.natural(point))
    }
}

/// The sum of the costs of a function's residuals.
pub(crate) struct Summed<'a> {
    pub function: &'a dyn Callable,
    pub cost: &'a dyn Fn(f64) -> f64,
    pub recorded_cost: &'a dyn Fn(Recorded) -> Recorded,
}

impl Callable for Summed<'_> {
    fn value(&self, point: &[f64]) -> Option<f64> {
        Some(self.function.values(point).into_iter().map(self.cost).sum())
    }

    fn values(&self, point: &[f64]) -> Vec<f64> {
        Vec::from_iter(self.value(point))
    }

    fn recorded(&self, point: &[Recorded]) -> Vec<Recorded> {
        vec![self.function.recorded(point).into_iter().map(self.recorded_cost).sum()]
    }

    fn jet_of_two(&self, _: &[Jet<2>]) -> Option<Jet<2>> {
        None
    }

    fn jet_of_four(&self, _: &[Jet<4>]) -> Option<Jet<4>> {
        None
    }
}
