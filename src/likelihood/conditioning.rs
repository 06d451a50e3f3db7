//! Finds each predictor's [`Basis`]: which columns are aliased, and coordinates in which the others are
//! well conditioned.
//!
//! Columns are orthogonalised by repeated Cholesky factorisations of ZᵀZ (Fukaya et al., *Shifted Cholesky
//! QR*, 2020, with a floor on the pivots in place of the shift). That is as accurate as Householder's QR,
//! and needs only sums over rows, so it runs wherever the likelihood does. As in R, of columns that depend
//! on each other the later ones go.

use super::assemble::{Assembly, Scratch};
use super::basis::{Basis, Standardised};
use super::layout::{Layout, PredictorLayout};
use super::predictor::{Columns, Packed, Predictor};
use super::reduce::{Sums, Wanted, map_chunks};
use super::shard::{Corpus, Shard};
use super::units::Units;
use crate::Result;
use crate::data::Piece;
use crate::graph::{BLOCK, LANE_GROUP, Registers};
use crate::linalg::{Cholesky, add_scaled, dot, mirror};
use crate::objective::Order;
use crate::simd::InstructionSet;

/// A factor with more columns than this costs less as codes than as dense columns.
const MOST_DENSE_LEVELS: usize = 8;
/// Up to this many columns, a design whose factors hide its conditioning is made dense after all.
const MOST_DENSE_COLUMNS: usize = 400;
/// A pivot is the share of a column's sum of squares that the columns before it do not explain. With
/// none below this, the Hessian loses at most three digits to the design.
const WELL_CONDITIONED: f64 = 1e-3;
/// Smaller pivots are mostly rounding error in ZᵀZ.
const LEAST_PIVOT: f64 = 1e-10;
/// A column is aliased if what the others leave of it is this small beside the numbers that cancelled.
/// Data printed with 15 digits leave 10⁻¹⁵; Unix times seconds apart leave 10⁻⁹.
const ALIASED: f64 = 1e-13;
/// Each round resolves five more digits of a column's residual.
const MOST_ROUNDS: usize = 8;

impl Layout {
    /// Gives every predictor its basis and its coordinates. Those in `self.absorptions` are centred though
    /// they have no intercept.
    pub(crate) fn condition(&mut self, corpus: &dyn Corpus) -> Result<()> {
        self.dimension = 0;
        for index in 0..self.predictors.len() {
            let own = &self.predictors[index];
            let absorbed = self.absorptions.iter().any(|absorption| absorption.predictor == index);
            let twin = self.predictors[..index].last().filter(|last| {
                last.parameter == own.parameter && last.fixed == own.fixed && last.penalised == own.penalised
            });
            let basis = match twin {
                _ if self.is_vanished(index) => Basis::default(),
                Some(twin) => twin.basis.clone(),
                None => {
                    let intercept = self.parameters[own.parameter].encoding.has_intercept();
                    Conditioner { corpus, parameter: own.parameter }.basis(intercept, absorbed, own)?
                }
            };
            let own = &mut self.predictors[index];
            own.first = self.dimension;
            self.dimension += basis.width();
            own.basis = basis;
        }
        Ok(())
    }
}

struct Conditioner<'a> {
    corpus: &'a dyn Corpus,
    parameter: usize,
}

enum Finding {
    Sound,
    /// These columns depend on those before them.
    Aliased(Vec<usize>),
    /// Sparse columns are too nearly collinear with others to tell.
    NeedsDense,
}

impl Conditioner<'_> {
    fn basis(&self, has_intercept: bool, absorbed: bool, own: &PredictorLayout) -> Result<Basis> {
        let (shard, is_intercept) = (self.corpus.at_hand(), |column| has_intercept && column == 0);
        let columns = &shard.columns[self.parameter];
        let shift = own.fixed.iter().find(|fixed| is_intercept(fixed.0)).map(|fixed| fixed.1);
        let intercept = has_intercept && shift.is_none();
        let centred = intercept || absorbed;
        let is_free =
            |&column: &usize| !is_intercept(column) && own.fixed.iter().all(|fixed| fixed.0 != column);
        let free: Vec<usize> = (0..columns.origins.len()).filter(is_free).collect();
        let (mut basis, mut kept) = self.independent(free.clone(), centred)?;
        if kept.len() < free.len() {
            let sample = shard.units.sample(BLOCK);
            if !own.penalised.is_empty() {
                let (penalised, others) =
                    free.iter().partition::<Vec<usize>, _>(|column| own.penalised.contains(column));
                kept = [self.independent(others, centred)?.1, penalised].concat();
                kept.sort_unstable();
                basis = self.standardised(&kept, &sample, centred, MOST_DENSE_LEVELS);
                basis.constant = vec![0.0; kept.len()];
            } else {
                let omitted = free.iter().filter(|column| kept.binary_search(column).is_err());
                let omitted: Vec<_> = omitted
                    .map(|&column| (column, standardise(columns, column, &sample, false).scale))
                    .collect();
                basis.alias = Some(basis.find_alias(self.corpus, self.parameter, centred, &omitted)?);
            }
        }
        if centred {
            basis.constant = vec![1.0; usize::from(intercept)];
        }
        let fixed = own.fixed.iter().copied().filter(|fixed| !is_intercept(fixed.0)).collect();
        Ok(Basis { intercept, shift: shift.unwrap_or(0.0), fixed, ..basis })
    }

    /// While it is being found, a basis has an intercept, so that ZᵀZ includes the sums of the columns.
    fn standardised(&self, kept: &[usize], sample: &Units, centred: bool, most_dense_levels: usize) -> Basis {
        let columns = &self.corpus.at_hand().columns[self.parameter];
        let is_dense = |column: usize| columns.piece(column).width() <= most_dense_levels;
        let dense = kept
            .iter()
            .filter(|&&column| is_dense(column))
            .map(|&column| standardise(columns, column, sample, centred));
        let sparse = kept.iter().copied().filter(|&column| !is_dense(column)).collect();
        Basis { intercept: true, dense: dense.collect(), sparse, ..Basis::default() }
    }

    /// Those of `kept` that do not depend on earlier ones, and their basis.
    fn independent(&self, mut kept: Vec<usize>, centred: bool) -> Result<(Basis, Vec<usize>)> {
        let (shard, mut most_dense_levels) = (self.corpus.at_hand(), MOST_DENSE_LEVELS);
        while !kept.is_empty() {
            let sample = shard.units.sample(BLOCK.max(8 * kept.len()));
            let mut basis = self.standardised(&kept, &sample, centred, most_dense_levels);
            // Columns that are independent in some rows are independent in all.
            let on_sample = &|basis: &Basis| Ok(cross_products(shard, &sample, self.parameter, basis));
            if basis.sparse.is_empty()
                && matches!(self.refine(&mut basis, centred, on_sample)?, Finding::Sound)
            {
                return Ok((basis, kept));
            }
            let on_all = &|basis: &Basis| {
                self.corpus.sum(&mut |shard| Ok(cross_products(shard, &shard.units, self.parameter, basis)))
            };
            match self.refine(&mut basis, centred, on_all)? {
                Finding::Sound => return Ok((basis, kept)),
                Finding::Aliased(aliased) => kept.retain(|column| aliased.binary_search(column).is_err()),
                Finding::NeedsDense => most_dense_levels = usize::MAX,
            }
        }
        Ok((Basis::default(), kept))
    }

    /// Whitens the dense columns until they are well conditioned or some prove to be aliased.
    fn refine(
        &self,
        basis: &mut Basis,
        centred: bool,
        gram: &dyn Fn(&Basis) -> Result<Sums>,
    ) -> Result<Finding> {
        basis.whitening.clear();
        let first = usize::from(!centred);
        let mut sizes = Vec::new();
        let mut round = 0;
        let sums = loop {
            let sums = gram(basis)?;
            let factor = Factor::new(&sums, &(first..basis.sparse_start()).collect::<Vec<_>>());
            let count = sums.hessian[0].max(1.0);
            let spread = |index: usize| (factor.squares[index + 1 - first] / count).sqrt();
            if sizes.is_empty() {
                sizes = basis
                    .dense
                    .iter()
                    .enumerate()
                    .map(|(index, own)| own.centre.abs() + spread(index) / own.scale)
                    .collect();
            }
            let is_aliased = |&index: &usize| {
                let cancelled: f64 =
                    (0..=index).map(|other| basis.loading(index, other).abs() * sizes[other]).sum();
                spread(index) * factor.pivots[index + 1 - first].max(LEAST_PIVOT).sqrt()
                    <= ALIASED * cancelled
            };
            let aliased: Vec<usize> =
                (0..basis.dense.len()).filter(is_aliased).map(|index| basis.dense[index].column).collect();
            round += 1;
            if !aliased.is_empty() {
                return Ok(Finding::Aliased(aliased));
            } else if factor.pivots.iter().all(|&pivot| pivot >= WELL_CONDITIONED) || round == MOST_ROUNDS {
                break sums;
            }
            whiten(basis, &factor, centred, count);
        };
        if centred && (basis.sparse.is_empty() || basis.width() > MOST_DENSE_COLUMNS && has_full_rank(&sums))
        {
            return Ok(Finding::Sound);
        }
        Ok(self.check_together(basis, centred, &sums))
    }

    /// Factors all columns in the order of the design, and for a basis with no intercept finds its `constant`.
    fn check_together(&self, basis: &mut Basis, centred: bool, sums: &Sums) -> Finding {
        let columns = &self.corpus.at_hand().columns[self.parameter];
        let own = basis.dense.iter().map(|dense| dense.column).chain(basis.sparse.iter().copied());
        let mut placed: Vec<(usize, usize)> = own.zip(1..).collect();
        placed.sort_unstable();
        let coordinates: Vec<usize> =
            (0..usize::from(centred)).chain(placed.iter().map(|placed| placed.1)).collect();
        let factor = Factor::new(sums, &coordinates);
        let found =
            || placed.iter().zip(factor.pivots.iter().zip(&factor.squares).skip(usize::from(centred)));
        let has_multiplier =
            |&column: &usize| matches!(columns.piece(column), Piece::Coded { multiplier: Some(_), .. });
        let uncentred_numbers =
            basis.sparse.iter().any(has_multiplier) || !centred && !basis.dense.is_empty();
        if uncentred_numbers
            && !basis.sparse.is_empty()
            && placed.len() <= MOST_DENSE_COLUMNS
            && found()
                .any(|(_, (&pivot, &square))| square > 0.0 && pivot < WELL_CONDITIONED * WELL_CONDITIONED)
        {
            return Finding::NeedsDense;
        }
        let aliased: Vec<usize> =
            found().filter(|found| *found.1.0 < LEAST_PIVOT).map(|found| found.0.0).collect();
        if !aliased.is_empty() {
            return Finding::Aliased(aliased);
        }
        if !centred {
            let solution =
                factor.solve(coordinates.iter().map(|&coordinate| sums.hessian[coordinate]).collect());
            basis.constant = vec![0.0; coordinates.len()];
            coordinates
                .iter()
                .zip(solution)
                .for_each(|(coordinate, value)| basis.constant[coordinate - 1] = value);
        }
        Finding::Sound
    }
}

/// Whether no pivot of ZᵀZ is lost in any order of the columns, so that the quickest order may show it.
fn has_full_rank(gram: &Sums) -> bool {
    let width = gram.gradient.len();
    let mut scales: Vec<f64> =
        gram.hessian.iter().step_by(width + 1).map(|square| square.sqrt().recip()).collect();
    let mut scaled = gram.hessian.clone();
    for (column, outer) in scaled.chunks_exact_mut(width).zip(&scales) {
        column.iter_mut().zip(&scales).for_each(|(entry, scale)| *entry *= scale * outer);
    }
    Cholesky::new(&scaled, width)
        .is_some_and(|factor| factor.least_eigenpair(&mut scales) > 1e2 * LEAST_PIVOT)
}

/// A centre and a scale from the first rows of `sample`. They need only be of the right order.
fn standardise(columns: &Columns<'_>, column: usize, sample: &Units, centred: bool) -> Standardised {
    let span = sample.blocks[0].all();
    let span = span.part(0, span.len().min(BLOCK));
    let mut values = [0.0; BLOCK];
    let values = &mut values[..span.len()];
    columns.read(column, span, (0.0, 1.0), values);
    let mut count = values.len();
    if let Some(presence) = &columns.presence {
        count = 0;
        for lane in (0..span.len()).filter(|&lane| !presence[span.get(lane)].is_nan()) {
            values[count] = values[lane];
            count += 1;
        }
    }
    let mean = |term: &dyn Fn(f64) -> f64| {
        values[..count].iter().map(|&value| term(value)).sum::<f64>() / count.max(1) as f64
    };
    let centre = if centred { mean(&|value| value) } else { 0.0 };
    // The mean deviation cannot overflow, as a sum of squares could.
    let deviation = mean(&|value| (value - centre).abs());
    let size = [deviation, centre.abs(), 1.0]
        .into_iter()
        .find(|&size| size > ALIASED * centre.abs() && size.is_normal());
    Standardised { column, centre, scale: 1.0 / size.unwrap_or(1.0) }
}

/// Z ← Z L⁻ᵀ, scaled to a mean square of 1.
fn whiten(basis: &mut Basis, factor: &Factor, centred: bool, count: f64) {
    let mut rows: Vec<Vec<f64>> = if centred { vec![vec![1.0]] } else { Vec::new() };
    for index in 0..basis.dense.len() {
        let unit = || (0..index + 2).map(|entry| f64::from(entry == index + 1)).collect();
        let mut row: Vec<f64> = basis.whitening.get(index).cloned().unwrap_or_else(unit);
        let position = rows.len();
        crate::linalg::scale(&mut row, (count / factor.squares[position]).sqrt());
        for (earlier, &share) in rows.iter().zip(&factor.rows[position]) {
            add_scaled(&mut row[..earlier.len()], -share, earlier);
        }
        crate::linalg::scale(&mut row, factor.pivots[position].max(LEAST_PIVOT).sqrt().recip());
        rows.push(row);
    }
    basis.whitening = rows.split_off(usize::from(centred));
}

/// The Cholesky factor of some columns of ZᵀZ, scaled to a unit diagonal. Later columns are not projected on
/// one whose pivot is lost in rounding.
pub(super) struct Factor {
    /// Each row without its diagonal entry, which is the root of its pivot.
    rows: Vec<Vec<f64>>,
    pivots: Vec<f64>,
    squares: Vec<f64>,
}

impl Factor {
    pub(super) fn new(gram: &Sums, coordinates: &[usize]) -> Self {
        let entry = |row: usize, column: usize| gram.hessian[row * gram.gradient.len() + column];
        let squares: Vec<f64> = coordinates.iter().map(|&own| entry(own, own)).collect();
        let scales: Vec<f64> =
            squares.iter().map(|&square| if square > 0.0 { square.sqrt().recip() } else { 0.0 }).collect();
        let (mut rows, mut pivots) = (Vec::<Vec<f64>>::new(), Vec::<f64>::new());
        for (position, &own) in coordinates.iter().enumerate() {
            let mut row = Vec::with_capacity(position);
            for (earlier, &other) in coordinates[..position].iter().enumerate() {
                let left = entry(own, other) * scales[position] * scales[earlier] - dot(&row, &rows[earlier]);
                row.push(if pivots[earlier] < LEAST_PIVOT { 0.0 } else { left / pivots[earlier].sqrt() });
            }
            pivots.push(f64::from(squares[position] > 0.0) - dot(&row, &row));
            rows.push(row);
        }
        Self { rows, pivots, squares }
    }

    /// (ZᵀZ)⁻¹ b, where no pivot is lost.
    pub(super) fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        for index in 0..b.len() {
            b[index] = (b[index] / self.squares[index].sqrt() - dot(&self.rows[index], &b[..index]))
                / self.pivots[index].sqrt();
        }
        for index in (0..b.len()).rev() {
            let value = b[index] / self.pivots[index].sqrt();
            add_scaled(&mut b[..index], -value, &self.rows[index]);
            b[index] = value / self.squares[index].sqrt();
        }
        b
    }
}

/// ZᵀZ over every row of `units`, and as the gradient Zᵀ times the fixed columns, if there are any.
pub(super) fn cross_products(shard: &Shard<'_>, units: &Units, parameter: usize, basis: &Basis) -> Sums {
    let (set, width) = (InstructionSet::detect(), basis.width());
    let predictors = [Predictor::new(&shard.columns[parameter], basis, 0)];
    let wanted = Wanted::Derivatives(Order::Hessian);
    let chunks = map_chunks(units.blocks.len(), units.rows(), width * width, |blocks| {
        let mut sums = Sums::new(width, wanted);
        let (mut packed, mut registers, mut scratch) =
            ([Packed::default()], Registers::default(), Scratch::default());
        registers.reserve(2);
        let origin = vec![0.0; width];
        for span in units.blocks[blocks].iter().flat_map(|block| block.all().pieces()) {
            let (len, lanes) = (span.len(), span.len().next_multiple_of(LANE_GROUP));
            predictors[0].pack(set, span, lanes, &mut packed[0]);
            let ones = registers.get_mut(0, lanes);
            ones.fill(1.0);
            ones[len..].fill(0.0);
            predictors[0].columns.clear_absent(span, ones);
            let slopes = (!basis.fixed.is_empty()).then(|| {
                let fixed = registers.get_mut(1, lanes);
                predictors[0].combine(set, &origin, span, &packed[0], fixed);
                fixed[len..].fill(0.0);
                1
            });
            let (predictors, slots, packed, registers) = (&predictors, &|_| 0..1, &packed, &registers);
            Assembly {
                set,
                predictors,
                slots,
                packed,
                registers,
                slopes,
                curvatures: Some(0),
                totals: &[],
                len,
                lanes,
            }
            .add_to(&mut sums, &mut scratch);
        }
        sums
    });
    let mut total = Sums::total(chunks);
    mirror(&mut total.hessian);
    total
}
