//! Primitives over many rows at once.

use super::Primitive;
use super::primitive::spread;
use super::simd::InstructionSet;

impl Primitive {
    /// The value in each lane. All slices have one length, a multiple of 8.
    pub(crate) fn apply_lanes(self, _set: InstructionSet, arguments: &[&[f64]], result: &mut [f64]) {
        let [x, y, z] = spread(arguments);
        for (lane, result) in result.iter_mut().enumerate() {
            *result = self.value(&[x[lane], y[lane], z[lane]]);
        }
    }
}
