//! Takes a recording into a graph, turning textbook forms into stable primitives on the way.
//!
//! No rule widens or narrows the domain: each holds for all operands, or asks `facts` for a sign.

use super::nodes::{Graph, Id};
use crate::real::Primitive::{self, *};
use crate::tape::{self, Recording};

/// A way to build a node: with the stable rewrites, or with arithmetic ones only.
pub(super) type Build = fn(&mut Graph, Primitive, &[Id]) -> Id;

impl Graph {
    /// The node for each node of `recording`, whose inputs are this graph's.
    pub(super) fn import(&mut self, recording: &Recording) -> Vec<Id> {
        let inputs: Vec<Id> = (0..self.inputs as u32).map(Id).collect();
        let mut ids = Vec::with_capacity(recording.nodes.len());
        self.replay(recording, &inputs, Self::stable, |id| ids.push(id));
        ids
    }

    /// Builds each node of `recording` on `inputs` and hands it to `built`.
    pub(super) fn replay(
        &mut self,
        recording: &Recording,
        inputs: &[Id],
        build: Build,
        mut built: impl FnMut(Id),
    ) {
        let mut ids = smallvec::SmallVec::<[Id; 32]>::new();
        for node in &recording.nodes {
            let id = match *node {
                tape::Node::Input(index) => inputs[index as usize],
                tape::Node::Constant(value) => self.constant(value),
                tape::Node::Apply(primitive, arguments) => {
                    let mut operands = [Id(0); 3];
                    let operands = &mut operands[..primitive.arity()];
                    for (operand, argument) in operands.iter_mut().zip(arguments) {
                        *operand = ids[argument as usize];
                    }
                    build(self, primitive, operands)
                }
            };
            ids.push(id);
            built(id);
        }
    }

    fn stable(&mut self, primitive: Primitive, operands: &[Id]) -> Id {
        let rewritten = match (primitive, operands) {
            (Ln, &[x]) => Some(self.ln(x)),
            (Ln1p, &[x]) => Some(self.ln_1p(x)),
            (Add, &[a, b]) => self.stable_sum(a, b).or_else(|| self.stable_sum(b, a)),
            (Sub, &[a, b]) => self.stable_difference(a, b),
            (Mul, &[a, b]) => self.stable_product(a, b).or_else(|| self.stable_product(b, a)),
            (Div, &[a, b]) => self.stable_quotient(a, b),
            (Recip | Powi(-1), &[x]) => {
                let one = self.constant(1.0);
                self.stable_quotient(one, x)
            }
            (Pow | Powf, &[base, exponent]) => self.power_by_logarithm(base, exponent),
            (XLnY, &[x, y]) if self.facts(y).positive() => {
                let logarithm = self.ln(y);
                Some(self.mul(x, logarithm))
            }
            _ => None,
        };
        rewritten.unwrap_or_else(|| self.apply(primitive, operands))
    }

    pub(super) fn of_negated(&mut self, primitive: Primitive, x: Id) -> Id {
        let negated = self.neg(x);
        self.plain(primitive, &[negated])
    }

    fn stable_sum(&mut self, a: Id, b: Id) -> Option<Id> {
        match self.view(b)? {
            (Neg, inner, _) => self.stable_difference(a, inner),
            (Erf, x, _) if self.is(a, 1.0) => Some(self.of_negated(Erfc, x)),
            (Exp, x, _) if self.is(a, -1.0) => Some(self.plain(ExpM1, &[x])),
            _ => None,
        }
    }

    pub(super) fn stable_difference(&mut self, a: Id, b: Id) -> Option<Id> {
        Some(match (self.view(a), self.view(b)) {
            (_, Some((symmetric @ (Logistic | NormalCdf), x, _))) if self.is(a, 1.0) => {
                self.of_negated(symmetric, x)
            }
            (_, Some((Erf, x, _))) if self.is(a, 1.0) => self.plain(Erfc, &[x]),
            (_, Some((Exp, x, _))) if self.is(a, 1.0) => {
                let difference = self.plain(ExpM1, &[x]);
                self.neg(difference)
            }
            (Some((Exp, x, _)), _) if self.is(b, 1.0) => self.plain(ExpM1, &[x]),
            // x − ln(eˣ + eʸ) = −softplus(y − x)
            (_, Some((LnAddExp, x, y))) if (a == x || a == y) && self.facts(a).finite => {
                let gap = self.sub(if a == x { y } else { x }, a);
                let softplus = self.plain(Softplus, &[gap]);
                self.neg(softplus)
            }
            (_, Some((LnGamma, base, _))) if self.facts(base).positive() => {
                return self.cancel_ln_gamma(a, base, 4);
            }
            _ => return None,
        })
    }

    /// `sum − ln Γ(base)`, if a term `ln Γ(base + step)` lies within `depth` additions of the top of `sum`.
    fn cancel_ln_gamma(&mut self, sum: Id, base: Id, depth: usize) -> Option<Id> {
        match self.view(sum)? {
            (LnGamma, argument, _) => {
                let (Add, left, right) = self.view(argument)? else { return None };
                let step = if left == base { right } else { left };
                ((left == base || right == base) && self.facts(step).non_negative())
                    .then(|| self.plain(LnGammaRatio, &[base, step]))
            }
            (Sub, left, right) if depth > 0 => {
                self.cancel_ln_gamma(left, base, depth - 1).map(|left| self.sub(left, right))
            }
            (Add, left, right) if depth > 0 => {
                [(left, right), (right, left)].into_iter().find_map(|(term, rest)| {
                    self.cancel_ln_gamma(term, base, depth - 1).map(|term| self.add(term, rest))
                })
            }
            _ => None,
        }
    }

    fn stable_product(&mut self, a: Id, b: Id) -> Option<Id> {
        match (self.view(a)?, self.view(b)?) {
            ((Exp, x, _), (Exp, y, _)) => {
                let sum = self.add(x, y);
                Some(self.plain(Exp, &[sum]))
            }
            _ => None,
        }
    }

    /// `a / (a + c)` is the logistic of `ln a − ln c`, and `x / (1 + c)` is `x` times such a quotient.
    fn stable_quotient(&mut self, numerator: Id, denominator: Id) -> Option<Id> {
        let (Add, left, right) = self.view(denominator)? else { return None };
        if !self.facts(denominator).exponential {
            return None;
        }
        let orders = [(left, right), (right, left)];
        let (own, other) = orders
            .into_iter()
            .find(|&(own, _)| own == numerator)
            .or_else(|| orders.into_iter().find(|&(own, _)| self.is(own, 1.0)))?;
        let (ln_own, ln_other) = (self.ln(own), self.ln(other));
        let log_odds = self.sub(ln_own, ln_other);
        let share = self.plain(Logistic, &[log_odds]);
        Some(if own == numerator { share } else { self.mul(numerator, share) })
    }

    fn power_by_logarithm(&mut self, base: Id, exponent: Id) -> Option<Id> {
        let facts = self.facts(base);
        // A constant exponent on a plain base is exact and cheap as it stands.
        let pays = facts.exponential || self.as_constant(exponent).is_none();
        (facts.positive() && self.facts(exponent).finite && pays).then(|| {
            let logarithm = self.ln(base);
            let product = self.mul(exponent, logarithm);
            self.plain(Exp, &[product])
        })
    }
}
