//! The logarithm of a node, pushed inwards until it cancels or meets a stable primitive.

use std::f64::consts::{LN_2, SQRT_2, TAU};

use super::nodes::{Graph, Id};
use crate::real::Primitive::*;

/// How far a logarithm is pushed into a chain of products, which bounds the recursion.
const DEPTH_LIMIT: usize = 200;

impl Graph {
    pub(super) fn ln(&mut self, x: Id) -> Id {
        self.ln_within(x, DEPTH_LIMIT)
    }

    pub(super) fn ln_1p(&mut self, x: Id) -> Id {
        let one = self.constant(1.0);
        let complement = match self.view(x) {
            Some((Neg, inner, _)) => self.stable_difference(one, inner),
            _ => None,
        };
        match complement {
            Some(complement) => self.ln(complement),
            None if self.facts(x).exponential && self.facts(x).positive() => {
                let logarithm = self.ln(x);
                self.plain(Softplus, &[logarithm])
            }
            None => self.plain(Ln1p, &[x]),
        }
    }

    fn ln_within(&mut self, x: Id, depth: usize) -> Id {
        if let Some(&known) = self.logarithms.get(&x) {
            return known;
        }
        let pushed = depth.checked_sub(1).and_then(|depth| self.push_logarithm(x, depth));
        let logarithm = pushed.unwrap_or_else(|| self.plain(Ln, &[x]));
        self.logarithms.insert(x, logarithm);
        logarithm
    }

    fn push_logarithm(&mut self, x: Id, depth: usize) -> Option<Id> {
        let (primitive, a, b) = self.view(x)?;
        let (first, second) = (self.facts(a), self.facts(b));
        let exponential = self.facts(x).exponential;
        Some(match primitive {
            Exp => a,
            Logistic => self.ln_logistic(a),
            NormalCdf => self.plain(NormalLnCdf, &[a]),
            NormalPdf => {
                let square = self.plain(Powi(2), &[a]);
                let exponent = self.scale(-0.5, square);
                self.offset(exponent, -0.5 * TAU.ln())
            }
            // erfc a = 2 Φ(−√2 a)
            Erfc => {
                let argument = self.scale(-SQRT_2, a);
                let tail = self.plain(NormalLnCdf, &[argument]);
                self.offset(tail, LN_2)
            }
            Neg => match self.view(a)? {
                (ExpM1, exponent, _) => self.plain(Ln1mExp, &[exponent]),
                _ => return None,
            },
            // With one factor positive, the product has the sign of the other.
            Mul | Div
                if exponential
                    && (first.positive()
                        || second.positive()
                        || first.non_negative() && second.non_negative()) =>
            {
                let (left, right) = (self.ln_within(a, depth), self.ln_within(b, depth));
                if primitive == Mul {
                    self.add(left, right)
                } else {
                    self.stable_difference(left, right).unwrap_or_else(|| self.sub(left, right))
                }
            }
            Sqrt if exponential => self.scaled_logarithm(0.5, a, depth),
            Recip if exponential => self.scaled_logarithm(-1.0, a, depth),
            Powi(n) if exponential && first.non_negative() => self.scaled_logarithm(f64::from(n), a, depth),
            Powf | Pow if first.non_negative() && second.positive() => {
                let logarithm = self.ln_within(a, depth);
                self.mul(b, logarithm)
            }
            Add if self.is(a, 1.0) => self.ln_1p(b),
            Add if self.is(b, 1.0) => self.ln_1p(a),
            Add if exponential => {
                let (left, right) = (self.ln_within(a, depth), self.ln_within(b, depth));
                self.plain(LnAddExp, &[left, right])
            }
            Sub => return self.ln_difference(a, b),
            _ => return None,
        })
    }

    fn ln_difference(&mut self, upper: Id, lower: Id) -> Option<Id> {
        Some(match (self.view(upper), self.view(lower)) {
            _ if self.is(upper, 1.0) => self.of_negated(Ln1p, lower),
            (Some((NormalCdf, b, _)), Some((NormalCdf, a, _))) => self.plain(NormalLnInterval, &[a, b]),
            // σ(b) − σ(a) = σ(b) σ(−a) (1 − e^(a − b))
            (Some((Logistic, b, _)), Some((Logistic, a, _))) => {
                let (below, above) = (self.ln_logistic(b), self.plain(Softplus, &[a]));
                let tails = self.sub(below, above);
                let between = self.ln_1m_exp_of_gap(a, b);
                self.add(tails, between)
            }
            // eᵇ − eᵃ = eᵇ (1 − e^(a − b))
            (Some((Exp, b, _)), Some((Exp, a, _))) => {
                let between = self.ln_1m_exp_of_gap(a, b);
                self.add(b, between)
            }
            _ => return None,
        })
    }

    fn ln_1m_exp_of_gap(&mut self, a: Id, b: Id) -> Id {
        let gap = match (self.view(a), self.view(b)) {
            // Two cut points less one predictor: their gap is exact, and the same for all rows.
            (Some((Sub, a, shift)), Some((Sub, b, same))) if shift == same && self.facts(shift).finite => {
                self.sub(a, b)
            }
            _ => self.sub(a, b),
        };
        self.plain(Ln1mExp, &[gap])
    }

    fn ln_logistic(&mut self, x: Id) -> Id {
        let softplus = self.of_negated(Softplus, x);
        self.neg(softplus)
    }

    fn scaled_logarithm(&mut self, factor: f64, x: Id, depth: usize) -> Id {
        let logarithm = self.ln_within(x, depth);
        self.scale(factor, logarithm)
    }

    fn offset(&mut self, x: Id, constant: f64) -> Id {
        let constant = self.constant(constant);
        self.add(x, constant)
    }
}
