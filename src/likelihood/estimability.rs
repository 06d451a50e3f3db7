//! Whether a new row's prediction depends on which of some aliased columns was omitted.
//!
//! In the rows of the fit, every omitted column is a combination of the kept ones, and so is any mixture of
//! omitted columns. A new row is estimable if the same holds in it, which one generic mixture shows.

use super::basis::{Alias, Basis};
use super::conditioning::{Factor, cross_products};
use super::layout::Layout;
use super::predictor::{Packed, Predictor};
use super::shard::{Corpus, Shard};
use crate::Result;
use crate::graph::BLOCK;
use crate::linalg::generic_entry;
use crate::simd::InstructionSet;

/// The mixture is of order 1, and its relation to the kept columns is known to about 10⁻⁹.
const TOLERANCE: f64 = 1e-7;

impl Basis {
    /// A basis whose predictor, at the alias's coordinates, is what the kept columns leave of its mixture.
    fn for_alias(&self, mixture: &[(usize, f64)]) -> Self {
        Self { intercept: true, shift: 0.0, fixed: mixture.to_vec(), alias: None, ..self.clone() }
    }

    /// Regresses a mixture of the `omitted` columns, each with a scale, on the kept ones.
    pub(super) fn find_alias(
        &self,
        corpus: &dyn Corpus,
        parameter: usize,
        centred: bool,
        omitted: &[(usize, f64)],
    ) -> Result<Alias> {
        let mixture: Vec<(usize, f64)> = omitted
            .iter()
            .map(|&(column, scale)| (column, scale * (2.0 + generic_entry(column, 0))))
            .collect();
        let basis = self.for_alias(&mixture);
        let sums = corpus.sum(&mut |shard| Ok(cross_products(shard, &shard.units, parameter, &basis)))?;
        let coordinates: Vec<usize> = (usize::from(!centred)..basis.width()).collect();
        let solution = Factor::new(&sums, &coordinates)
            .solve(coordinates.iter().map(|&own| -sums.gradient[own]).collect());
        Ok(Alias {
            mixture,
            coordinates: std::iter::repeat_n(0.0, usize::from(!centred)).chain(solution).collect(),
        })
    }
}

impl Shard<'_> {
    /// The rows in which some predictor is not estimable, in increasing order.
    pub(crate) fn inestimable_rows(&self, layout: &Layout) -> Vec<usize> {
        let (set, mut packed, mut rows) = (InstructionSet::detect(), Packed::default(), Vec::new());
        for own in &layout.predictors {
            let Some(Alias { mixture, coordinates }) = &own.basis.alias else { continue };
            let basis = own.basis.for_alias(mixture);
            let predictor = Predictor::new(&self.columns[own.parameter], &basis, 0);
            for span in self.units.blocks.iter().flat_map(|block| block.all().pieces()) {
                let mut left = [0.0; BLOCK];
                predictor.pack(set, span, span.len(), &mut packed);
                predictor.combine(set, coordinates, span, &packed, &mut left[..span.len()]);
                rows.extend(
                    (0..span.len()).filter(|&lane| left[lane].abs() > TOLERANCE).map(|lane| span.get(lane)),
                );
            }
        }
        rows.sort_unstable();
        rows
    }
}
