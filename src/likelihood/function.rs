//! A user's function behind plain pointers, so that nothing else here is compiled again for each one.

use super::inputs::Inputs;
use super::signature::Signature;
use crate::real::{Jet, Real};
use crate::tape::Recorded;

/// How many directions one direct evaluation differentiates in.
pub(super) const DIRECTIONS: usize = 4;
pub(super) type Direct = Jet<DIRECTIONS>;

/// What the macros implement: call the function on `inputs`, and put what it returns into `sink`.
pub trait Terms {
    const SIGNATURE: Signature;

    fn terms<D: Real>(inputs: &Inputs<'_, D>, sink: &mut Sink<D>);
}

/// Takes the terms that a function returns.
pub struct Sink<D> {
    sum: Option<D>,
    each: Option<Vec<D>>,
}

impl<D: Real> Sink<D> {
    #[inline]
    pub fn extend(&mut self, terms: impl IntoIterator<Item = D>) {
        match &mut self.each {
            Some(each) => each.extend(terms),
            None => self.sum = terms.into_iter().reduce(|sum, term| sum + term),
        }
    }
}

type Pointer<D> = fn(&Inputs<'_, D>, &mut Sink<D>);

/// A function that is generic over `Real`, compiled for each kind of number that the library uses.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub(crate) signature: Signature,
    plain: Pointer<f64>,
    recorded: Pointer<Recorded>,
    direct: Pointer<Direct>,
}

impl Function {
    pub const fn of<T: Terms>() -> Self {
        Self { signature: T::SIGNATURE, plain: T::terms, recorded: T::terms, direct: T::terms }
    }

    pub(super) fn total<D: Compiled>(&self, inputs: &Inputs<'_, D>) -> D {
        let mut sink = Sink { sum: None, each: None };
        D::pointer(self)(inputs, &mut sink);
        inputs.confined(sink.sum.unwrap_or(D::from(0.0)))
    }

    pub(super) fn terms<D: Compiled>(&self, inputs: &Inputs<'_, D>) -> Vec<D> {
        let mut sink = Sink { sum: None, each: Some(Vec::new()) };
        D::pointer(self)(inputs, &mut sink);
        sink.each.unwrap_or_default()
    }
}

pub(super) trait Compiled: Real {
    fn pointer(function: &Function) -> Pointer<Self>;
}

impl Compiled for f64 {
    fn pointer(function: &Function) -> Pointer<Self> {
        function.plain
    }
}

impl Compiled for Recorded {
    fn pointer(function: &Function) -> Pointer<Self> {
        function.recorded
    }
}

impl Compiled for Direct {
    fn pointer(function: &Function) -> Pointer<Self> {
        function.direct
    }
}
