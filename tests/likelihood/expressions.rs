//! Random expressions with branches: the recorded path, direct hyper-duals and finite differences agree.

use std::sync::RwLock;

use hessia::prelude::*;
use hessia::real::{HyperDual, Number};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Debug)]
enum Expression {
    /// Two variables, then two data.
    Input(usize),
    Constant(f64),
    Unary(usize, Box<Self>),
    Binary(usize, Box<[Self; 2]>),
    /// If the first is less than the second, the third, and else the fourth.
    Branch(Box<[Self; 4]>),
}

const UNARY: usize = 17;
const BINARY: usize = 13;

impl Expression {
    /// Every operation is defined everywhere, and most are textbook forms that get rewritten. `margin` becomes the
    /// least distance from a branch.
    fn evaluate<D: Real>(&self, inputs: &[D; 4], margin: &mut dyn FnMut(D)) -> D {
        match self {
            Self::Input(index) => inputs[*index],
            Self::Constant(value) => D::from(*value),
            Self::Unary(which, operand) => {
                let x = operand.evaluate(inputs, margin);
                let bounded = 2.0 * x.tanh();
                match which {
                    0 => -x,
                    1 => bounded.exp(),
                    2 => (1.0 + bounded.exp()).ln(),
                    3 => (1.0 + x * x).sqrt(),
                    4 => (1.0 / (1.0 + (-bounded).exp())).ln(),
                    5 => (1.0 - bounded.logistic()).ln(),
                    6 => bounded.normal_cdf().ln(),
                    7 => (1.0 - bounded.normal_cdf()).ln(),
                    8 => bounded.exp().ln_gamma(),
                    9 => x.sin(),
                    10 => bounded.powi(3),
                    11 => (1.0 - (-bounded.exp()).exp()).ln(),
                    12 => (1.0 + bounded.erf()).ln(),
                    13 => (bounded.normal_pdf().sqrt() / 3.0).ln(),
                    14 => bounded.exp().powf(1.5) - 1.0,
                    15 => (2.0 + x.cos()).powi(-2),
                    _ => x.softplus(),
                }
            }
            Self::Binary(which, operands) => {
                let [a, b] = operands.each_ref().map(|operand| operand.evaluate(inputs, margin));
                let [p, q] = [a, b].map(|x| x.tanh().exp());
                match which {
                    0 => a + b,
                    1 => a - b,
                    2 => a * b,
                    3 => a / q,
                    4 => p.pow(b.tanh()),
                    5 => (p * q).ln(),
                    6 => (p + q).ln(),
                    7 => (p / (p + q)).ln(),
                    8 => (p + q).ln_gamma() - p.ln_gamma(),
                    9 => ((a.tanh() + q).normal_cdf() - a.tanh().normal_cdf()).ln(),
                    10 => ((a.tanh() + q).logistic() - a.tanh().logistic()).ln(),
                    11 => a.x_ln_y(q),
                    _ => {
                        margin(a - b);
                        a.max(b)
                    }
                }
            }
            Self::Branch(parts) => {
                let [a, b] = [0, 1].map(|part| parts[part].evaluate(inputs, margin));
                margin(a - b);
                parts[if a < b { 2 } else { 3 }].evaluate(inputs, margin)
            }
        }
    }
}

fn expressions() -> impl Strategy<Value = Expression> {
    let leaf = prop_oneof![4 => (0..4usize).prop_map(Expression::Input), 1 => (-2.0..2.0).prop_map(Expression::Constant)];
    leaf.prop_recursive(5, 40, 3, |inner| {
        prop_oneof![
            3 => (0..UNARY, inner.clone()).prop_map(|(which, operand)| Expression::Unary(which, Box::new(operand))),
            5 => (0..BINARY, prop::array::uniform2(inner.clone())).prop_map(|(which, operands)| Expression::Binary(which, Box::new(operands))),
            2 => prop::array::uniform4(inner).prop_map(|parts| Expression::Branch(Box::new(parts))),
        ]
    })
}

static CURRENT: RwLock<Expression> = RwLock::new(Expression::Input(0));

/// The stiffness of a bowl that holds both coefficients at the point under test.
const BOWL: f64 = 1e4;

/// With the slopes taken off, the optimum is at the point, and the information there is the bowl less the Hessian.
#[likelihood]
fn tilted<D: Real>(
    #[data] u: D,
    #[data] v: D,
    #[data] shift: D,
    #[data] slope_a: D,
    #[data] slope_b: D,
    a: D,
    b: D,
) -> D {
    let value = CURRENT.read().unwrap().evaluate(&[a + shift, b + 0.3, u, v], &mut |_| {});
    value - slope_a * a - slope_b * b - 0.5 * BOWL * (a * a + b * b)
}

/// The value and both slopes, then the three second derivatives.
fn hyper_dual(expression: &Expression, inputs: [f64; 4]) -> [f64; 6] {
    let along = |first: usize, second: usize| {
        let seed = |index: usize| {
            Number(num_dual::HyperDual64::new(
                inputs[index],
                f64::from(index == first),
                f64::from(index == second),
                0.0,
            ))
        };
        expression.evaluate::<HyperDual>(&[0, 1, 2, 3].map(seed), &mut |_| {}).0
    };
    let mixed = along(0, 1);
    [mixed.re, mixed.eps1, mixed.eps2, along(0, 0).eps1eps2, mixed.eps1eps2, along(1, 1).eps1eps2]
}

fn finite_differences(expression: &Expression, [a, b, u, v]: [f64; 4]) -> [f64; 6] {
    const H: f64 = 1e-4;
    let f = |i: f64, j: f64| expression.evaluate(&[a + i * H, b + j * H, u, v], &mut |_| {});
    let second = |i, j| (f(i, j) - 2.0 * f(0.0, 0.0) + f(-i, -j)) / (H * H);
    let first = |i, j| (f(i, j) - f(-i, -j)) / (2.0 * H);
    [
        f(0.0, 0.0),
        first(1.0, 0.0),
        first(0.0, 1.0),
        second(1.0, 0.0),
        (second(1.0, 1.0) - second(1.0, -1.0)) / 4.0,
        second(0.0, 1.0),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn three_ways_agree(expression in expressions(), seed in 0..1000u64) {
        let draws = normals(3 * 300, seed);
        let clear_of_branches = |inputs: &[f64; 4]| {
            let mut clear = true;
            expression.evaluate(inputs, &mut |gap: f64| clear &= gap.abs() > 0.02 || gap == 0.0);
            clear
        };
        let rows: Vec<[f64; 4]> = draws.chunks(3).map(|draw| [draw[0], 0.3, draw[1], draw[2]]).filter(clear_of_branches).collect();
        prop_assume!(!rows.is_empty());
        let direct: Vec<[f64; 6]> = rows.iter().map(|&row| hyper_dual(&expression, row)).collect();
        for (&row, exact) in rows.iter().zip(&direct).take(10) {
            let size = exact.iter().fold(1.0, |size: f64, own| size.max(own.abs()));
            for (exact, rough) in exact.iter().zip(finite_differences(&expression, row)) {
                prop_assert!((exact - rough).abs() < 1e-4 * size, "hyper-duals give {exact}, and differences {rough}");
            }
        }

        *CURRENT.write().unwrap() = expression;
        let (input, output) = (|at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>(), |at: usize| direct.iter().map(|row| row[at]).collect::<Vec<_>>());
        let data = table(&[("shift", &input(0)), ("u", &input(2)), ("v", &input(3)), ("slope_a", &output(1)), ("slope_b", &output(2)), ("zero", &vec![0.0; rows.len()])]);
        // The offset makes `a` differ by row as far as the library knows, while `b` is one constant.
        let fit = tilted::model().formula("a ~ offset(zero)").start("a", 0.0).start("b", 0.0).fit(&data).unwrap();
        let parts = fit.contributions(&data).unwrap();
        for (row, exact) in direct.iter().enumerate() {
            prop_assert!((parts.log_likelihoods[row] - exact[0]).abs() < 1e-11 * (1.0 + exact[0].abs()));
            prop_assert!(parts.scores.row(row).amax() < 1e-9 * (1.0 + exact[1].abs() + exact[2].abs()));
        }
        let information = fit.covariance().try_inverse().unwrap() / rows.len() as f64;
        for (at, entry, bowl) in [(3, (0, 0), BOWL), (4, (0, 1), 0.0), (5, (1, 1), BOWL)] {
            let mean = output(at).iter().sum::<f64>() / rows.len() as f64;
            prop_assert!((bowl - information[entry] - mean).abs() < 1e-9 * (1.0 + mean.abs()), "{} is not {mean}", bowl - information[entry]);
        }
    }
}
