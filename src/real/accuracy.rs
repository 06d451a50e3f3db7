//! The table of primitives against mpmath, on scalars and through the kernels of every instruction set.

use std::cell::Cell;

use super::Primitive::{self, *};
use super::tangent::{Deeper, Nested};
use super::{Algebra, Comparison, Number, Tail};
use crate::simd::InstructionSet;

thread_local! {
    static SET: Cell<Option<InstructionSet>> = const { Cell::new(None) };
}

/// A number whose primitives run in the kernels of [`SET`], or as scalars without one.
#[derive(Clone, Copy, Debug)]
struct Lane(f64);

impl Algebra for Lane {
    const ORDER: usize = 0;

    fn constant(value: f64) -> Self {
        Self(value)
    }

    fn escape(self) -> f64 {
        self.0
    }

    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let values: Vec<f64> = arguments.iter().map(|argument| argument.0).collect();
        let Some(set) = SET.get() else { return Self(primitive.value(&values)) };
        let columns: Vec<[f64; 8]> = values.iter().map(|&value| [value; 8]).collect();
        let mut result = [0.0; 8];
        primitive.apply_lanes(
            set,
            &columns.iter().map(|column| &column[..]).collect::<Vec<_>>(),
            &mut result,
        );
        Self(result[0])
    }

    fn test(_: Comparison, _: Self, _: Self) -> bool {
        panic!("a slope must not branch")
    }
}

impl Nested for Number<Lane> {
    fn argument(value: f64, _: usize, _: &[usize]) -> Self {
        value.into()
    }

    fn innermost(self) -> f64 {
        self.0.0
    }
}

fn derivative(primitive: Primitive, point: &[f64], directions: &[usize]) -> f64 {
    fn nested<D: Nested>(primitive: Primitive, point: &[f64], directions: &[usize]) -> f64 {
        let arguments: Vec<D> = (0..point.len()).map(|i| D::argument(point[i], i, directions)).collect();
        D::apply(primitive, &arguments).innermost()
    }
    type Second = Deeper<Deeper<Number<Lane>>>;
    let orders = [
        nested::<Number<Lane>>,
        nested::<Deeper<Number<Lane>>>,
        nested::<Second>,
        nested::<Deeper<Second>>,
        nested::<Deeper<Deeper<Second>>>,
    ];
    orders[directions.len()](primitive, point, directions)
}

/// Every choice of directions, by order and then lexically: the order of the columns in the tables.
fn columns(arity: usize) -> Vec<Vec<usize>> {
    let mut all = vec![vec![]];
    for start in 0.. {
        let directions: Vec<usize> = all[start].clone();
        if directions.len() == 4 {
            break;
        }
        all.extend(
            (directions.last().copied().unwrap_or(0)..arity).map(|i| [&directions[..], &[i]].concat()),
        );
    }
    all
}

/// The error allowed beside a root, where terms cancel: some roundings of the size of those terms.
fn absolute_tolerance(
    primitive: Primitive,
    directions: &[usize],
    columns: &[Vec<usize>],
    all: &[f64],
) -> f64 {
    let size = match (primitive, directions.len()) {
        (LnGamma, 1) | (Polygamma(0), 0) if all[directions.len()].abs() < 1e-3 => 0.1,
        (IncompleteGamma(tail, _) | IncompleteBeta(tail, _), order @ 2..) => match tail {
            // P″ = P ((ln P)″ + (ln P)′²)
            Tail::Lower | Tail::Upper if all[0] < 0.9 => {
                directions.iter().fold(all[0], |product, &i| product * (all[i + 1] / all[0]).abs()).max(0.0)
            }
            // At a small shape a, ln Q is nearly ln a, whose derivatives drop out of the mixed ones.
            Tail::LnUpper if order > 2 => {
                let pure = all[columns.iter().position(|column| column.len() == order - 1).unwrap()];
                // The chain rule has up to 15 terms of that size.
                15.0 * pure.abs()
            }
            _ if all[0] >= 0.9 => directions.iter().map(|&i| all[i + 1].abs()).fold(f64::MAX, f64::min),
            _ => 0.0,
        },
        _ => 0.0,
    };
    (1e-14 * size).max(1e-13 * f64::MIN_POSITIVE)
}

/// Describes each derivative that misses its tolerance.
fn faults(primitive: Primitive, point: &[f64], expected: &[f64]) -> Vec<String> {
    let columns = columns(point.len());
    let mut faults = Vec::new();
    for set in InstructionSet::available().into_iter().map(Some).chain([None]) {
        SET.set(set);
        for (directions, &wanted) in columns.iter().zip(expected) {
            let order = directions.len();
            let tolerance = [1e-13, 1e-10, 1e-10, 1e-8, 1e-8][order];
            let floor = absolute_tolerance(primitive, directions, &columns, expected);
            let actual = derivative(primitive, point, directions);
            if !(actual == wanted
                || (actual - wanted).abs() <= tolerance * wanted.abs() + floor && wanted.is_finite())
            {
                faults.push(format!(
                    "{primitive:?}{point:?} in {directions:?} on {set:?}: {actual:e}, not {wanted:e}"
                ));
            }
        }
    }
    faults
}

fn numbers(text: &str, separator: char) -> Vec<f64> {
    text.split(separator).map(|number| number.parse().unwrap()).collect()
}

fn table(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/real/tables/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn rows(name: &str) -> Vec<Vec<f64>> {
    table(&format!("{name}.csv")).lines().skip(1).map(|line| numbers(line, ',')).collect()
}

fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn special_functions_match_their_tables() {
    let tables = [
        ("ln_gamma", LnGamma),
        ("digamma", Polygamma(0)),
        ("erf", Erf),
        ("erfc", Erfc),
        ("normal_ln_cdf", NormalLnCdf),
        ("softplus", Softplus),
        ("ln_1m_exp", Ln1mExp),
        ("exp_m1", ExpM1),
        ("ln_1p", Ln1p),
    ];
    assert_none(tables.into_iter().flat_map(|(name, primitive)| {
        rows(name).into_iter().flat_map(move |row| faults(primitive, &row[..1], &row[1..]))
    }));
}

#[test]
fn incomplete_functions_match_their_tables() {
    let check = |name: &str, [lower, upper]: [Primitive; 2]| {
        rows(name).into_iter().flat_map(move |mut row| {
            let complement = row.remove(lower.arity() + 1);
            let (point, expected) = row.split_at(lower.arity());
            let opposite: Vec<f64> =
                [complement].into_iter().chain(expected[1..].iter().map(|d| -d)).collect();
            [faults(lower, point, expected), faults(upper, point, &opposite)].concat()
        })
    };
    let tails = [Tail::Lower, Tail::Upper];
    let gamma = check("gamma_p", tails.map(|tail| IncompleteGamma(tail, [0; 2])));
    assert_none(gamma.chain(check("beta_i", tails.map(|tail| IncompleteBeta(tail, [0; 3])))));
}

#[test]
fn primitives_match_mpmath_to_the_fourth_order() {
    let mut known = super::kernels::tests::primitives();
    known.extend([
        Cbrt, Hypot, Atan2, Exp2, Log2, Log10, Sin, Cos, Tan, Atan, Asin, Acos, Atanh, Asinh, Acosh,
    ]);
    known.extend([
        NormalQuantile,
        BivariateNormalCdf,
        SphericalBessel(0),
        SphericalBessel(1),
        SphericalBessel(2),
    ]);
    for tail in [Tail::Upper, Tail::LnLower, Tail::LnUpper] {
        known.extend([IncompleteGamma(tail, [0; 2]), IncompleteBeta(tail, [0; 3])]);
    }
    assert_none(table("primitives.txt").lines().flat_map(|line| {
        let fields: Vec<&str> = line.split("; ").collect();
        let primitive = known.iter().find(|primitive| format!("{primitive:?}") == fields[0]).expect(line);
        faults(*primitive, &numbers(fields[1], ' '), &numbers(fields[2], ' '))
    }));
}
