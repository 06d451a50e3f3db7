//! First and second partial derivatives of a primitive at plain numbers, from the table of slopes.

use super::primitive::spread;
use super::{Algebra, Comparison, Number, Primitive};

/// The value of a primitive and its derivatives in the arguments that vary. The others are left at 0.
pub(super) struct Partials {
    pub value: f64,
    pub first: [f64; 3],
    /// The lower triangle.
    pub second: [[f64; 3]; 3],
}

impl Partials {
    /// Evaluates derivatives up to `order`, which is 1 or 2.
    pub fn new(primitive: Primitive, values: &[f64], varies: [bool; 3], order: usize) -> Self {
        let value = primitive.value(values);
        let mut partials = Self { value, first: [0.0; 3], second: [[0.0; 3]; 3] };
        let varying = || (0..values.len()).filter(|&i| varies[i]);
        for j in varying() {
            let first = primitive.slope(j, values, value);
            partials.first[j] = first;
            if order < 2 {
                continue;
            }
            let mut seeded = spread(values).map(Number::<Tangent>::from);
            seeded[j].0.slope = Some(1.0);
            let result = Number(Tangent { value, slope: Some(first) });
            for i in varying().filter(|&i| i >= j) {
                let slope = primitive.slope(i, &seeded[..values.len()], result);
                partials.second[i][j] = slope.0.slope.unwrap_or(0.0);
            }
        }
        partials
    }
}

/// A dual number that knows when it is a constant, so that an infinite partial in a constant does no harm.
#[derive(Clone, Copy, Debug)]
struct Tangent {
    value: f64,
    slope: Option<f64>,
}

impl Algebra for Tangent {
    const ORDER: usize = 1;

    fn constant(value: f64) -> Self {
        Self { value, slope: None }
    }

    fn escape(self) -> f64 {
        self.value
    }

    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let values = &spread(arguments).map(Self::escape)[..arguments.len()];
        let value = primitive.value(values);
        let term = |(i, argument): (usize, &Self)| Some(argument.slope? * primitive.slope(i, values, value));
        Self { value, slope: arguments.iter().enumerate().filter_map(term).reduce(|sum, term| sum + term) }
    }

    fn test(comparison: Comparison, left: Self, right: Self) -> bool {
        comparison.holds(left.value, right.value)
    }
}
