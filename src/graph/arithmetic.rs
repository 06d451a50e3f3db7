//! Builds nodes in a canonical form: zeros and ones folded, operands ordered, signs moved outwards.
//! These rules change no value, but for the sign of a zero and the rounding of a constant factor.

use super::nodes::{Graph, Id, Operation};
use crate::real::Primitive::{self, *};

impl Graph {
    pub(super) fn apply(&mut self, primitive: Primitive, operands: &[Id]) -> Id {
        match (primitive, operands) {
            (Add, &[a, b]) => self.add(a, b),
            (Sub, &[a, b]) => self.sub(a, b),
            (Mul, &[a, b]) => self.mul(a, b),
            (Div, &[a, b]) => self.div(a, b),
            (Neg, &[a]) => self.neg(a),
            (Abs, &[a]) => self.abs(a),
            (Powi(0), _) => self.constant(1.0),
            (Powi(1), &[a]) => a,
            (Powi(-1), &[a]) => self.plain(Recip, &[a]),
            (Pow | Powf, &[base, exponent]) => match self.as_constant(exponent) {
                Some(n) if n == f64::from(n as i16) => self.apply(Powi(n as i32), &[base]),
                Some(_) => self.plain(Powf, operands),
                None => self.plain(primitive, operands),
            },
            _ => self.plain(primitive, operands),
        }
    }

    pub(super) fn plain(&mut self, primitive: Primitive, operands: &[Id]) -> Id {
        self.intern(Operation::Apply(primitive), operands)
    }

    pub(super) fn add(&mut self, a: Id, b: Id) -> Id {
        match (self.view(a), self.view(b)) {
            _ if self.is(a, 0.0) => b,
            _ if self.is(b, 0.0) => a,
            (_, Some((Neg, b, _))) => self.sub(a, b),
            (Some((Neg, a, _)), _) => self.sub(b, a),
            _ => self.plain(Add, &[a.min(b), a.max(b)]),
        }
    }

    pub(super) fn sub(&mut self, a: Id, b: Id) -> Id {
        match (self.view(a), self.view(b)) {
            _ if self.is(b, 0.0) => a,
            _ if self.is(a, 0.0) => self.neg(b),
            (_, Some((Neg, b, _))) => self.add(a, b),
            (Some((Neg, a, _)), _) => {
                let sum = self.add(a, b);
                self.neg(sum)
            }
            _ => self.plain(Sub, &[a, b]),
        }
    }

    pub(super) fn neg(&mut self, a: Id) -> Id {
        match self.view(a) {
            Some((Neg, inner, _)) => inner,
            _ => self.plain(Neg, &[a]),
        }
    }

    /// A factor of 0 stays: the other may be infinite or NaN.
    pub(super) fn mul(&mut self, a: Id, b: Id) -> Id {
        for (factor, other) in [(a, b), (b, a)] {
            match self.view(factor) {
                _ if self.is(factor, 1.0) => return other,
                _ if self.is(factor, -1.0) => return self.neg(other),
                Some((Neg, inner, _)) => {
                    let product = self.mul(inner, other);
                    return self.neg(product);
                }
                _ => {}
            }
        }
        self.plain(Mul, &[a.min(b), a.max(b)])
    }

    pub(super) fn scale(&mut self, factor: f64, a: Id) -> Id {
        let factor = self.constant(factor);
        self.mul(factor, a)
    }

    pub(super) fn div(&mut self, a: Id, b: Id) -> Id {
        match self.view(a) {
            _ if self.is(b, 1.0) => a,
            _ if self.is(a, 1.0) => self.plain(Recip, &[b]),
            Some((Neg, inner, _)) => {
                let quotient = self.div(inner, b);
                self.neg(quotient)
            }
            _ => self.plain(Div, &[a, b]),
        }
    }

    /// `|a − b|`, `|b − a|` and their negations become one node, so that they share an exponential.
    pub(super) fn abs(&mut self, a: Id) -> Id {
        match self.view(a) {
            _ if self.facts(a).non_negative() => a,
            Some((Neg, inner, _)) => self.abs(inner),
            Some((Sub, left, right)) if left > right => {
                let reversed = self.plain(Sub, &[right, left]);
                self.plain(Abs, &[reversed])
            }
            _ => self.plain(Abs, &[a]),
        }
    }
}
