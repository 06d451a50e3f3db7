//! num-dual's numbers as a `Real`, so that a peer runs the same NIST models as hessia on num-dual's rules.

use hessia::real::{Algebra, Comparison, Primitive};
use num_dual::{DualNum, DualSVec64};

/// A value and its gradient in `N` variables.
#[derive(Clone, Copy, Debug)]
pub struct Slopes<const N: usize>(pub DualSVec64<N>);

impl<const N: usize> Algebra for Slopes<N> {
    const ORDER: usize = 1;

    fn constant(value: f64) -> Self {
        Self(DualSVec64::from_re(value))
    }

    fn escape(self) -> f64 {
        self.0.re
    }

    #[inline(always)]
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let (x, y) = (arguments[0].0, arguments[arguments.len() - 1].0);
        Self(match primitive {
            Primitive::Add => x + y,
            Primitive::Sub => x - y,
            Primitive::Mul => x * y,
            Primitive::Div => x / y,
            Primitive::Neg => -x,
            Primitive::Sqrt => x.sqrt(),
            Primitive::Powi(power) => x.powi(power),
            Primitive::Pow => x.powd(y),
            Primitive::Exp => x.exp(),
            Primitive::Sin => x.sin(),
            Primitive::Cos => x.cos(),
            Primitive::Atan => x.atan(),
            other => unreachable!("no NIST model uses {other:?}"),
        })
    }

    fn test(comparison: Comparison, left: Self, right: Self) -> bool {
        comparison.holds(left.0.re, right.0.re)
    }
}
