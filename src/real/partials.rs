//! First and second partial derivatives of a primitive at plain numbers, from the table of slopes.

use super::primitive::spread;
use super::tangent::{Deeper, Tangent};
use super::{Number, Primitive};

/// The value of a primitive and its derivatives in the arguments that vary. The others are left at 0.
#[derive(Default)]
pub(crate) struct Partials {
    pub value: f64,
    pub first: [f64; 3],
    /// The lower triangle.
    pub second: [[f64; 3]; 3],
}

impl Partials {
    /// Evaluates derivatives up to `order`, which is 1 or 2.
    pub fn new(primitive: Primitive, values: &[f64], varies: [bool; 3], order: usize) -> Self {
        Self::at(primitive, values, primitive.value(values), varies, order)
    }

    /// The same where the `value` is known.
    pub fn at(primitive: Primitive, values: &[f64], value: f64, varies: [bool; 3], order: usize) -> Self {
        let mut partials = Self { value, first: [0.0; 3], second: [[0.0; 3]; 3] };
        let varying = || (0..values.len()).filter(|&i| varies[i]);
        for j in varying() {
            let first = primitive.slope(j, values, value);
            partials.first[j] = first;
            if order < 2 {
                continue;
            }
            let mut seeded = spread(values).map(Deeper::<f64>::from);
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
