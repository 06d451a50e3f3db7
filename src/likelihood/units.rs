//! The rows in use, cut into blocks of units of equal size.

use super::kernels::prefetch;
use crate::data::RowSet;
use crate::graph::{BLOCK, LANE_GROUP};

/// The table rows of some lanes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Span<'a> {
    Run { start: usize, len: usize },
    Listed(&'a [u32]),
}

impl Span<'_> {
    pub(super) fn len(self) -> usize {
        match self {
            Self::Run { len, .. } => len,
            Self::Listed(rows) => rows.len(),
        }
    }

    pub(super) fn get(self, lane: usize) -> usize {
        match self {
            Self::Run { start, .. } => start + lane,
            Self::Listed(rows) => rows[lane] as usize,
        }
    }

    pub(super) fn part(self, start: usize, len: usize) -> Self {
        match self {
            Self::Run { start: first, .. } => Self::Run { start: first + start, len },
            Self::Listed(rows) => Self::Listed(&rows[start..start + len]),
        }
    }

    /// Consecutive parts that each fit a register.
    pub(super) fn pieces(self) -> impl Iterator<Item = Self> {
        (0..self.len()).step_by(BLOCK).map(move |start| self.part(start, BLOCK.min(self.len() - start)))
    }

    /// Fills `lanes` with `convert` of each row's entry in `column`. Spare lanes repeat the last row, so
    /// that they take no path of their own.
    #[inline(always)]
    pub(super) fn gather<T: Copy, U: Copy>(self, column: &[T], lanes: &mut [U], convert: impl Fn(T) -> U) {
        match self {
            Self::Run { start, len } => {
                let (groups, rest) = column[start..start + len].as_chunks::<LANE_GROUP>();
                let (whole, spare) = lanes[..len].as_chunks_mut::<LANE_GROUP>();
                for (lanes, values) in whole.iter_mut().zip(groups) {
                    // Processors do not foresee so many short runs. Asking for the next triples the speed of reading.
                    prefetch(values.as_ptr().addr() + BLOCK * size_of::<T>());
                    *lanes = values.map(&convert);
                }
                spare.iter_mut().zip(rest).for_each(|(lane, &value)| *lane = convert(value));
            }
            Self::Listed(rows) => {
                for (lane, &row) in lanes.iter_mut().zip(rows) {
                    *lane = convert(column[row as usize]);
                }
            }
        }
        let last = lanes[self.len() - 1];
        lanes[self.len()..].fill(last);
    }
}

/// Up to [`BLOCK`] units of `size` rows each, one unit to a lane.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) size: usize,
    pub(super) len: usize,
    /// The first row, if the rows are consecutive and `listed` is empty.
    start: usize,
    /// The first row of every unit, then the second of every unit, and so on.
    listed: Vec<u32>,
}

impl Block {
    fn new(size: usize, listed: Vec<u32>) -> Self {
        let (start, len) = (listed[0] as usize, listed.len() / size);
        let consecutive = listed.iter().zip(listed[0]..).all(|(&row, next)| row == next);
        Self { size, len, start, listed: if consecutive { Vec::new() } else { listed } }
    }

    pub(super) fn lanes(&self) -> usize {
        self.len.next_multiple_of(LANE_GROUP)
    }

    /// Every row, in the order of `listed`.
    pub(super) fn all(&self) -> Span<'_> {
        if self.listed.is_empty() {
            Span::Run { start: self.start, len: self.len * self.size }
        } else {
            Span::Listed(&self.listed)
        }
    }

    /// The row at `position` in each unit.
    pub(super) fn rows(&self, position: usize) -> Span<'_> {
        self.all().part(position * self.len, self.len)
    }

    pub(super) fn unit(&self, lane: usize) -> Vec<u32> {
        (0..self.size).map(|position| self.rows(position).get(lane) as u32).collect()
    }

    /// The first `size` rows of the first unit.
    pub(super) fn prefix(&self, size: usize) -> Self {
        Self::new(size, (0..size).map(|position| self.rows(position).get(0) as u32).collect())
    }
}

/// The units that a sum runs over.
#[derive(Clone, Debug, Default)]
pub(crate) struct Units {
    pub(super) blocks: Vec<Block>,
    /// The number of units before each block, and then the total.
    before: Vec<usize>,
    /// Whether each unit counts once, whatever its weight.
    pub(crate) unweighted: bool,
}

impl Units {
    fn from_blocks(blocks: Vec<Block>) -> Self {
        let running = blocks.iter().scan(0, |total, block| {
            *total += block.len;
            Some(*total)
        });
        Self { before: std::iter::once(0).chain(running).collect(), blocks, unweighted: false }
    }

    /// Each row on its own.
    pub(crate) fn of_rows(rows: &RowSet) -> Self {
        Self::from_blocks(match rows {
            RowSet::All(count) => (0..*count)
                .step_by(BLOCK)
                .map(|start| Block { size: 1, len: BLOCK.min(count - start), start, listed: Vec::new() })
                .collect(),
            RowSet::Listed(rows) => rows.chunks(BLOCK).map(|rows| Block::new(1, rows.to_vec())).collect(),
        })
    }

    /// All rows as one unit.
    pub(crate) fn of_series(rows: &RowSet) -> Self {
        Self::from_blocks(match rows {
            _ if rows.len() == 0 => Vec::new(),
            RowSet::All(count) => vec![Block { size: *count, len: 1, start: 0, listed: Vec::new() }],
            RowSet::Listed(rows) => vec![Block::new(rows.len(), rows.clone())],
        })
    }

    /// One unit for each list of rows that is not empty.
    pub(crate) fn of_groups(mut groups: Vec<Vec<u32>>) -> Self {
        /// Large groups are evaluated one by one, and small blocks of them spread better over threads.
        const ROWS_PER_BLOCK: usize = 16 * BLOCK;
        groups.retain(|group| !group.is_empty());
        groups.sort_by_key(Vec::len);
        let mut blocks = Vec::new();
        for equal in groups.chunk_by(|a, b| a.len() == b.len()) {
            let size = equal[0].len();
            for units in equal.chunks((ROWS_PER_BLOCK / size).clamp(1, BLOCK)) {
                let listed = (0..size).flat_map(|position| units.iter().map(move |unit| unit[position]));
                blocks.push(Block::new(size, listed.collect()));
            }
        }
        Self::from_blocks(blocks)
    }

    pub(crate) fn len(&self) -> usize {
        self.before.last().copied().unwrap_or(0)
    }

    pub(crate) fn rows(&self) -> usize {
        self.blocks.iter().map(|block| block.len * block.size).sum()
    }

    /// The first row of each unit.
    pub(crate) fn first_rows(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| (0..block.len).map(|lane| block.rows(0).get(lane)))
    }

    fn locate(&self, index: usize) -> (&Block, usize) {
        let block = self.before.partition_point(|&before| before <= index) - 1;
        (&self.blocks[block], index - self.before[block])
    }

    /// The rows of unit `index`.
    pub(crate) fn unit(&self, index: usize) -> Vec<u32> {
        let (block, lane) = self.locate(index);
        block.unit(lane)
    }

    /// The units at `indices`, which may repeat.
    pub(crate) fn chosen(&self, indices: impl Iterator<Item = usize>) -> Self {
        if self.blocks.last().is_some_and(|largest| largest.size > 1) {
            return Self::of_groups(indices.map(|index| self.unit(index)).collect());
        }
        let row = |index| {
            let (block, lane) = self.locate(index);
            block.rows(0).get(lane) as u32
        };
        Self::of_rows(&RowSet::Listed(indices.map(row).collect()))
    }

    /// Of single rows in increasing order, those that lie in `rows`.
    pub(crate) fn within(&self, rows: std::ops::Range<usize>) -> Self {
        let reached = self.blocks.partition_point(|block| block.all().get(block.len - 1) < rows.start);
        let spans = self.blocks[reached..].iter().map(Block::all);
        let later = spans.flat_map(|span| (0..span.len()).map(move |lane| span.get(lane)));
        let own = later.skip_while(|&row| row < rows.start).take_while(|&row| row < rows.end);
        Self::of_rows(&RowSet::Listed(own.map(|row| row as u32).collect()))
    }

    /// The same units, each with its rows in another order.
    pub(crate) fn shuffled(&self) -> Self {
        let interleaved = |index| {
            let rows = self.unit(index);
            rows.iter().skip(1).step_by(2).chain(rows.iter().step_by(2)).copied().collect()
        };
        Self::of_groups((0..self.len()).map(interleaved).collect())
    }

    /// About `rows` rows, spread over all of them, or the beginning of a lone series.
    pub(crate) fn sample(&self, rows: usize) -> Self {
        let total = self.rows();
        // Whole blocks are read fastest, and this many of them are spread well enough.
        const SPREAD_BLOCKS: usize = 32;
        /// Otherwise runs of neighbours share their cache lines, and there are at least this many runs.
        const SPREAD_RUNS: usize = 128;
        match &self.blocks[..] {
            _ if rows >= total => self.clone(),
            [series] if series.len == 1 => Self::from_blocks(vec![series.prefix(rows)]),
            blocks if blocks.len() * rows >= SPREAD_BLOCKS * total => {
                let chosen = spread(blocks.len(), blocks.len() * rows / total);
                Self::from_blocks(chosen.map(|index| blocks[index].clone()).collect())
            }
            _ => {
                let wanted = (self.len() * rows).div_ceil(total);
                let run = (wanted / SPREAD_RUNS).max(1);
                self.chosen(
                    spread(self.len() / run, wanted / run).flat_map(|first| first * run..(first + 1) * run),
                )
            }
        }
    }
}

/// One index from each of `count` equal strata of `0..total`. The place within a stratum follows the golden
/// ratio, so that a period in the data, as in a balanced panel, cannot lock on to it.
fn spread(total: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |stratum| {
        let (start, end) = (stratum * total / count, (stratum + 1) * total / count);
        start + ((stratum as f64 * std::f64::consts::GOLDEN_RATIO).fract() * (end - start) as f64) as usize
    })
}
