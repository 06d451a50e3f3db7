//! Every kernel, on every instruction set, against the scalar value.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::Primitive::{self, *};
use crate::simd::InstructionSet;

pub(in crate::real) fn primitives() -> Vec<Primitive> {
    let mut all =
        vec![Add, Sub, Mul, Div, Rem, Neg, Recip, Abs, Min, Max, Select, Gap, Floor, Sqrt, Pow, Powf];
    all.extend([ScaledPow, LnBase, Exp, ExpM1, Ln, Ln1p, XLnY, XOverY, Ln1mExp, Sinh, Cosh, Tanh, Logistic]);
    all.extend([LogisticComplement, LogisticDensity, Softplus, LnAddExp, LnGamma, LnGammaRatio, LnBeta, Erf]);
    all.extend([Erfc, NormalPdf, NormalCdf, NormalLnCdf, NormalLnInterval, NormalIntervalHazard]);
    all.push(NormalIntervalExcess);
    all.extend([-3, 0, 1, 2, 5].map(Powi));
    for order in 0..3 {
        all.extend([Ln1pRatio, ExpM1Ratio, Polygamma, PolygammaGap, NormalLnCdfSlope].map(|of| of(order)));
    }
    all
}

/// Every pair of special numbers, then random numbers of many sizes.
fn arguments() -> [Vec<f64>; 3] {
    let sizes =
        [0.0, 5e-324, 1e-310, f64::MIN_POSITIVE, 1e-200, 1e-17, 0.5, 1.0, 2.0, 8.0, 38.0, 709.5, 740.0];
    let sizes = sizes.into_iter().chain([1e15, 1e200, f64::MAX, f64::INFINITY, f64::NAN]);
    let special: Vec<f64> = sizes.flat_map(|x| [x, -x]).collect();
    let count = special.len();
    let mut random = Pcg64::seed_from_u64(1);
    [(1, 0), (count, 0), (7, 3)].map(|(stride, offset)| {
        let mut column: Vec<f64> =
            (0..count * count).map(|i| special[(i / stride + offset) % count]).collect();
        column.resize_with(4096 + 8, || {
            random.random_range(-0.5..1.0) * 10f64.powf(random.random_range(-3.0..3.0))
        });
        column
    })
}

fn run(primitive: Primitive, set: InstructionSet, columns: &[Vec<f64>; 3]) -> Vec<f64> {
    let mut result = vec![0.0; columns[0].len()];
    primitive.apply_lanes(set, &columns.each_ref().map(Vec::as_slice)[..primitive.arity()], &mut result);
    result
}

#[test]
fn kernels_agree_with_scalar_values() {
    let columns = arguments();
    let mut faults = Vec::new();
    for primitive in primitives() {
        for set in InstructionSet::available() {
            let fault = run(primitive, set, &columns).into_iter().enumerate().find_map(|(lane, actual)| {
                let at = &columns.each_ref().map(|column| column[lane])[..primitive.arity()];
                let expected = primitive.value(at);
                // These have roots that are not factors of their formulas, so the error there is absolute.
                let floor = match primitive {
                    Polygamma(0) | LnBeta => 0.1,
                    LnGammaRatio => at[1].abs().min(0.1),
                    _ => f64::MIN_POSITIVE,
                };
                let close = (actual - expected).abs() <= 1e-13 * expected.abs().max(floor);
                let same = actual == expected || (actual.is_nan() && expected.is_nan());
                (!(same || (close && expected.is_finite())))
                    .then(|| format!("{primitive:?}{at:?} on {set:?} is {actual:e}, not {expected:e}"))
            });
            faults.extend(fault);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_lane_does_not_depend_on_its_neighbours() {
    let columns = arguments();
    let length = columns[0].len();
    let source = |lane: usize| lane * 1021 % length;
    let shuffled = columns.each_ref().map(|column| (0..length).map(|lane| column[source(lane)]).collect());
    for primitive in primitives() {
        for set in InstructionSet::available() {
            let (plain, mixed) = (run(primitive, set, &columns), run(primitive, set, &shuffled));
            for (lane, mixed) in mixed.into_iter().enumerate() {
                let plain = plain[source(lane)];
                let same = plain.to_bits() == mixed.to_bits() || (plain.is_nan() && mixed.is_nan());
                assert!(same, "{primitive:?} on {set:?} gives {plain:e} and {mixed:e}");
            }
        }
    }
}

#[test]
fn tables_of_counts_give_the_bits_of_the_kernels() {
    let mut random = Pcg64::seed_from_u64(2);
    for set in InstructionSet::available() {
        for round in 0..600 {
            let primitive = [LnGammaRatio, PolygammaGap(0), PolygammaGap(1)][round % 3];
            let x = [[0.3, 2.0, 1e15, -1.5, f64::NAN, 0.0, 9.0][round / 30 % 7]; 32];
            let limit = [5, 40, 200, 5000][random.random_range(0..4)];
            let mut y: [f64; 32] = std::array::from_fn(|_| random.random_range(0..limit).into());
            y[7] = [y[7], y[7], y[7], 2.5, -1.0, -0.0, f64::NAN][random.random_range(0..7)];
            let (mut looked_up, mut computed) = ([0.0; 32], [0.0; 32]);
            primitive.apply_lanes(set, &[&x, &y], &mut looked_up);
            primitive.compute_lanes(set, [&x, &y, &y], &mut computed);
            assert_eq!(format!("{looked_up:?}"), format!("{computed:?}"), "{primitive:?} on {set:?}");
        }
    }
}
