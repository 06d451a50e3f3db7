//! One predictor on one table: reads a block of its columns in the solver's coordinates.

use super::basis::Basis;
use super::kernels::{Upcoming, add_combination};
use super::units::Span;
use crate::data::{Design, Piece};
use crate::graph::{BLOCK, Registers};
use crate::simd::{InstructionSet, vectorised};

/// The coordinate of a lane that has no column in a sparse piece.
pub(super) const NO_COORDINATE: u32 = u32::MAX;

/// A parameter's design on one table.
pub(super) struct Columns<'t> {
    pub(super) design: Design<'t>,
    /// For an `Option` parameter with gaps: 1 in the rows that have it, and NaN in the others.
    pub(super) presence: Option<Vec<f64>>,
    /// For each column its piece, and in a coded piece the code of its rows.
    pub(super) origins: Vec<(usize, u32)>,
}

impl<'t> Columns<'t> {
    pub(super) fn new(design: Design<'t>, presence: Option<Vec<f64>>) -> Self {
        let mut origins = Vec::with_capacity(design.pieces.len());
        for (index, piece) in design.pieces.iter().enumerate() {
            let first = origins.len();
            let Piece::Coded { column_of_code, width, .. } = piece else {
                origins.push((index, 0));
                continue;
            };
            origins.resize(first + width, (index, NO_COORDINATE));
            for (code, &column) in (0..).zip(column_of_code).filter(|(_, column)| **column != Piece::BASELINE)
            {
                origins[first + column as usize].1 = code;
            }
        }
        Self { design, presence, origins }
    }

    pub(super) fn piece(&self, column: usize) -> &Piece<'t> {
        &self.design.pieces[self.origins[column].0]
    }

    /// Fills `lanes` with `(x − centre) · scale` for one column.
    #[inline(always)]
    pub(super) fn read(&self, column: usize, span: Span<'_>, (centre, scale): (f64, f64), lanes: &mut [f64]) {
        let code = self.origins[column].1;
        match self.piece(column) {
            Piece::Intercept => lanes.fill((1.0 - centre) * scale),
            Piece::Numeric(values) => span.gather(values, lanes, |value| (value - centre) * scale),
            Piece::Coded { codes, multiplier, .. } => {
                let mut factors = [1.0; BLOCK];
                if let Some(multiplier) = multiplier {
                    span.gather(multiplier, &mut factors[..lanes.len()], |value| value);
                }
                span.gather(codes, lanes, |own| f64::from(own == code));
                for (lane, factor) in lanes.iter_mut().zip(factors) {
                    *lane = (*lane * factor - centre) * scale;
                }
            }
        }
    }

    /// Sets the lanes of the rows that lack this parameter to 0.
    pub(super) fn clear_absent(&self, span: Span<'_>, lanes: &mut [f64]) {
        let Some(presence) = &self.presence else { return };
        for (lane, value) in lanes.iter_mut().enumerate() {
            if presence[span.get(lane.min(span.len() - 1))].is_nan() {
                *value = 0.0;
            }
        }
    }
}

/// The one column that each lane has in a sparse piece, and its value there.
pub(super) struct SparseLanes {
    pub(super) coordinates: [u32; BLOCK],
    pub(super) values: [f64; BLOCK],
}

impl SparseLanes {
    /// The lane, coordinate and value of each entry in the first `len` lanes.
    pub(super) fn entries(&self, len: usize) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..len)
            .filter(|&lane| self.coordinates[lane] != NO_COORDINATE)
            .map(|lane| (lane, self.coordinates[lane] as usize, self.values[lane]))
    }
}

/// A block of a predictor's columns, in the solver's coordinates.
#[derive(Default)]
pub(super) struct Packed {
    pub(super) dense: Registers,
    pub(super) sparse: Vec<SparseLanes>,
}

pub(super) struct Predictor<'t> {
    pub(super) columns: &'t Columns<'t>,
    pub(super) basis: &'t Basis,
    /// The first of its coordinates among those of the whole model.
    pub(super) first: usize,
    /// Each sparse piece, with the model's coordinate for each of its codes.
    sparse: Vec<(usize, Vec<u32>)>,
}

impl<'t> Predictor<'t> {
    pub(super) fn new(columns: &'t Columns<'t>, basis: &'t Basis, first: usize) -> Self {
        let mut sparse: Vec<(usize, Vec<u32>)> = Vec::new();
        for (coordinate, &column) in (first + basis.sparse_start()..).zip(&basis.sparse) {
            let ((piece, code), Piece::Coded { column_of_code, .. }) =
                (columns.origins[column], columns.piece(column))
            else {
                continue;
            };
            if sparse.last().is_none_or(|last| last.0 != piece) {
                sparse.push((piece, vec![NO_COORDINATE; column_of_code.len()]));
            }
            if let Some(entry) = sparse.last_mut().and_then(|last| last.1.get_mut(code as usize)) {
                *entry = coordinate as u32;
            }
        }
        Self { columns, basis, first, sparse }
    }

    pub(super) fn intercept(&self) -> Option<usize> {
        self.basis.intercept.then_some(self.first)
    }

    pub(super) fn dense(&self) -> std::ops::Range<usize> {
        self.first + self.basis.dense_start()..self.first + self.basis.sparse_start()
    }

    /// The part that is the same in every row.
    pub(super) fn base(&self, point: &[f64]) -> f64 {
        self.intercept().map_or(0.0, |coordinate| point[coordinate]) + self.basis.shift
    }

    pub(super) fn pack(&self, set: InstructionSet, span: Span<'_>, lanes: usize, packed: &mut Packed) {
        let columns = self.columns;
        packed.dense.reserve(self.basis.dense.len());
        vectorised(
            set,
            #[inline(always)]
            || {
                for (index, dense) in self.basis.dense.iter().enumerate() {
                    columns.read(
                        dense.column,
                        span,
                        (dense.centre, dense.scale),
                        packed.dense.get_mut(index, lanes),
                    );
                }
            },
        );
        // From the last column back, since each is a combination of those up to itself.
        for (index, row) in self.basis.whitening.iter().enumerate().rev() {
            let (own, earlier) = packed.dense.split(index, lanes);
            own.iter_mut().for_each(|value| *value = *value * row[index + 1] + row[0]);
            add_combination(set, own, &row[1..=index], earlier);
        }
        if columns.presence.is_some() {
            (0..self.basis.dense.len())
                .for_each(|index| columns.clear_absent(span, packed.dense.get_mut(index, lanes)));
        }
        let blank = || SparseLanes { coordinates: [NO_COORDINATE; BLOCK], values: [0.0; BLOCK] };
        packed.sparse.resize_with(self.sparse.len(), blank);
        for ((piece, coordinate_of_code), sparse) in self.sparse.iter().zip(&mut packed.sparse) {
            let Piece::Coded { codes, multiplier, .. } = &columns.design.pieces[*piece] else { continue };
            let coordinate =
                |code: u32| coordinate_of_code.get(code as usize).copied().unwrap_or(NO_COORDINATE);
            span.gather(codes, &mut sparse.coordinates[..lanes], coordinate);
            match multiplier {
                Some(multiplier) => span.gather(multiplier, &mut sparse.values[..lanes], |value| value),
                None => sparse.values.fill(1.0),
            }
            columns.clear_absent(span, &mut sparse.values[..lanes]);
        }
    }

    /// The predictor in each lane of a block that has been packed.
    pub(super) fn evaluate(
        &self,
        set: InstructionSet,
        point: &[f64],
        span: Span<'_>,
        packed: &Packed,
        values: &mut [f64],
    ) {
        let base = self.base(point);
        match &self.columns.design.offset {
            Some(offset) => span.gather(offset, values, |offset| offset + base),
            None => values.fill(base),
        }
        self.add_columns(set, point, span, packed, values);
    }

    /// The same without the offset.
    pub(super) fn combine(
        &self,
        set: InstructionSet,
        point: &[f64],
        span: Span<'_>,
        packed: &Packed,
        values: &mut [f64],
    ) {
        values.fill(self.base(point));
        self.add_columns(set, point, span, packed, values);
    }

    fn add_columns(
        &self,
        set: InstructionSet,
        point: &[f64],
        span: Span<'_>,
        packed: &Packed,
        values: &mut [f64],
    ) {
        let lanes = values.len();
        for &(column, coefficient) in &self.basis.fixed {
            let mut term = [0.0; BLOCK];
            self.columns.read(column, span, (0.0, coefficient), &mut term[..lanes]);
            values.iter_mut().zip(term).for_each(|(value, term)| *value += term);
        }
        add_combination(set, values, &point[self.dense()], |index| packed.dense.get(index, lanes));
        for (lane, coordinate, value) in packed.sparse.iter().flat_map(|sparse| sparse.entries(lanes)) {
            values[lane] += point[coordinate] * value;
        }
        self.columns.clear_absent(span, values);
    }

    /// The first `len` lanes of a block, as runs within a column: its coordinate, the first lane, and the values.
    pub(super) fn entries<'p>(
        &self,
        packed: &'p Packed,
        len: usize,
    ) -> impl Iterator<Item = (usize, usize, &'p [f64])> {
        let dense = self
            .dense()
            .enumerate()
            .map(move |(index, coordinate)| (coordinate, 0, packed.dense.get(index, len)));
        let sparse = packed.sparse.iter().flat_map(move |own| {
            own.entries(len).map(|(lane, coordinate, _)| (coordinate, lane, &own.values[lane..=lane]))
        });
        self.intercept()
            .map(|coordinate| (coordinate, 0, &[1.0; BLOCK][..len]))
            .into_iter()
            .chain(dense)
            .chain(sparse)
    }

    /// The coordinates that one lane depends on, with the predictor's slope in each.
    pub(super) fn slopes(&self, packed: &Packed, lane: usize) -> impl Iterator<Item = (usize, f64)> {
        let dense = (self.dense().enumerate())
            .map(move |(index, coordinate)| (coordinate, packed.dense.get(index, BLOCK)[lane]));
        let sparse = (packed.sparse[..self.sparse.len()].iter())
            .filter(move |sparse| sparse.coordinates[lane] != NO_COORDINATE)
            .map(move |sparse| (sparse.coordinates[lane] as usize, sparse.values[lane]));
        self.intercept().map(|coordinate| (coordinate, 1.0)).into_iter().chain(dense).chain(sparse)
    }

    pub(super) fn announce(&self, start: usize, upcoming: &mut Upcoming) {
        for dense in self.basis.dense.iter().rev() {
            if let Piece::Numeric(values) = self.columns.piece(dense.column) {
                upcoming.push(&values[start..]);
            }
        }
    }
}
