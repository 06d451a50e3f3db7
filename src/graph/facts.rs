//! What can be proved about a node from its operands: its sign, what it varies with, and whether its
//! logarithm is to be had without taking one.
//!
//! Facts are about the exact function wherever it is defined; they ignore overflow, underflow and NaN.

use super::nodes::{Node, Operation};
use crate::real::Primitive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    Any,
    NonNegative,
    Positive,
}

impl Sign {
    /// The sign of every value that is at least `minimum`.
    pub(crate) fn of_minimum(minimum: f64) -> Self {
        if minimum > 0.0 {
            Self::Positive
        } else if minimum == 0.0 {
            Self::NonNegative
        } else {
            Self::Any
        }
    }
}

/// How often a node has to be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Once per pass.
    Uniform,
    /// Once per pass for each value of one input, a whole number below `values`.
    Table { input: u32, values: u16 },
    /// For every row.
    Lane,
}

impl Stage {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Uniform, stage) | (stage, Self::Uniform) => stage,
            _ if self == other => self,
            _ => Self::Lane,
        }
    }
}

/// What the caller knows about an input of a graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    /// Whether derivatives are taken in it.
    pub(crate) active: bool,
    pub(crate) sign: Sign,
    pub(crate) finite: bool,
    pub(crate) stage: Stage,
}

impl Input {
    /// A variable about which nothing is known but that it is finite.
    pub(crate) const VARIABLE: Self =
        Self { active: true, sign: Sign::Any, finite: true, stage: Stage::Lane };
}

/// How a node responds to the active inputs. All but `Varies` have derivatives that are structurally
/// zero. The last three spread through products, which is how `(0 / s).sqrt()` and `(∞ − μ) / s` come to
/// have a slope of 0 where the chain rule would form 0 · ∞.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Response {
    Varies,
    Flat,
    Zero,
    Infinite,
    ZeroOrInfinite,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub(super) sign: Sign,
    pub(super) finite: bool,
    pub(super) stage: Stage,
    pub(super) response: Response,
    /// The node is built on an exponential, so that its logarithm is simpler or more stable than itself.
    pub(super) exponential: bool,
}

impl Facts {
    pub(super) fn of_input(input: &Input) -> Self {
        let response = if input.active { Response::Varies } else { Response::Flat };
        Self { sign: input.sign, finite: input.finite, stage: input.stage, response, exponential: false }
    }

    fn of_constant(value: f64) -> Self {
        let response = match value.abs() {
            0.0 => Response::Zero,
            f64::INFINITY => Response::Infinite,
            _ => Response::Flat,
        };
        let sign = Sign::of_minimum(value);
        Self { sign, finite: value.is_finite(), stage: Stage::Uniform, response, exponential: false }
    }

    pub(super) fn of_node(node: &Node, nodes: &[Node], known: &[Self]) -> Self {
        if let Operation::Constant(bits) = node.operation {
            return Self::of_constant(f64::from_bits(bits));
        }
        let operands = || node.operands().iter().map(|operand| known[operand.index()]);
        let varies = operands().any(|facts| facts.varies());
        let mut facts = Self {
            sign: Sign::Any,
            finite: false,
            stage: operands().fold(Stage::Uniform, |stage, facts| stage.join(facts.stage)),
            response: if varies { Response::Varies } else { Response::Flat },
            exponential: false,
        };
        if let Operation::Apply(primitive) = node.operation {
            let [first, second, _] = node.operands;
            let (a, b) = (known[first.index()], known[second.index()]);
            (facts.sign, facts.finite) = sign_and_finiteness(primitive, a, b);
            if primitive == Primitive::Mul && first == second {
                facts.sign = facts.sign.max(Sign::NonNegative);
            }
            facts.response = pinned(primitive, a.response, b.response).unwrap_or(facts.response);
            facts.exponential = match primitive {
                Primitive::Neg => nodes[first.index()].operation == Operation::Apply(Primitive::ExpM1),
                _ => exponential(primitive, a, b),
            };
        }
        facts
    }

    pub(super) fn varies(&self) -> bool {
        self.response == Response::Varies
    }

    pub(super) fn positive(&self) -> bool {
        self.sign == Sign::Positive && self.finite
    }

    pub(super) fn non_negative(&self) -> bool {
        self.sign >= Sign::NonNegative
    }
}

fn sign_and_finiteness(primitive: Primitive, a: Facts, b: Facts) -> (Sign, bool) {
    use Primitive::*;
    let both = a.finite && b.finite;
    let positive_if = |proved| if proved { Sign::Positive } else { Sign::NonNegative };
    // Dividing by an infinity gives 0.
    let inverse = |x: Facts| if x.non_negative() { positive_if(x.positive()) } else { Sign::Any };
    match primitive {
        Add if a.non_negative() && b.non_negative() => (a.sign.max(b.sign), both),
        Add | Sub | LnAddExp => (Sign::Any, both),
        Mul | Min => (a.sign.min(b.sign), both),
        Max => (a.sign.max(b.sign), both),
        Div => (a.sign.min(inverse(b)), a.finite && b.positive()),
        Recip => (inverse(a), a.positive()),
        Neg | ExpM1 | Tanh | Erf | NormalLnCdf => (Sign::Any, a.finite),
        Exp | Softplus | Cosh => (positive_if(a.finite), a.finite),
        Logistic | NormalPdf | NormalCdf | Erfc => (positive_if(a.finite), true),
        Sqrt | Abs => (a.sign.max(Sign::NonNegative), a.finite),
        Ln | LnGamma => (Sign::Any, a.positive()),
        Ln1p => (a.sign, a.finite && a.non_negative()),
        Powi(_) | Powf | Pow if a.positive() && (matches!(primitive, Powi(_)) || b.finite) => {
            (Sign::Positive, true)
        }
        Powi(n) if n % 2 == 0 || a.non_negative() => (Sign::NonNegative, a.finite && n > 0),
        Powi(n) => (Sign::Any, a.finite && n > 0),
        Powf | Pow if a.non_negative() => (Sign::NonNegative, false),
        _ => (Sign::Any, false),
    }
}

/// The response of a node that an operand of 0 or ±∞ holds in place.
fn pinned(primitive: Primitive, a: Response, b: Response) -> Option<Response> {
    use Primitive::*;
    use Response::*;
    let extreme = |response| matches!(response, Zero | Infinite | ZeroOrInfinite).then_some(response);
    let inverted = |response| match response {
        Zero => Some(Infinite),
        Infinite => Some(Zero),
        other => extreme(other),
    };
    match primitive {
        Add | Sub if a == Infinite || b == Infinite => Some(Infinite),
        Add | Sub if a == Zero && b == Zero => Some(Zero),
        Mul => extreme(a).or(extreme(b)),
        Div => extreme(a).or(inverted(b)),
        Recip => inverted(a),
        Neg | Abs | Sqrt => extreme(a),
        Powi(n) => {
            if n > 0 {
                extreme(a)
            } else {
                inverted(a)
            }
        }
        Ln => extreme(a).map(|_| Infinite),
        Exp | Softplus if a == Infinite => Some(ZeroOrInfinite),
        // The exponent may be 0, which gives 1.
        Pow | Powf => extreme(a).map(|_| Flat),
        XLnY if a == Zero => Some(Zero),
        _ => None,
    }
}

fn exponential(primitive: Primitive, a: Facts, b: Facts) -> bool {
    use Primitive::*;
    match primitive {
        Exp | Logistic | NormalPdf | NormalCdf | Erfc => true,
        Mul | Div => a.exponential || b.exponential,
        Add => a.positive() && b.positive() && (a.exponential || b.exponential),
        Recip | Sqrt | Powi(_) | Powf | Pow => a.exponential,
        _ => false,
    }
}
