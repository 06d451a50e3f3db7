//! Where a matrix of derivatives can be non-zero, and which of its columns can share a sweep.

/// The pattern of a matrix, with its columns in groups that have no row in common (Curtis, Powell and Reid
/// 1974). The product with the sum of a group's unit vectors holds each of those columns apart.
pub(super) struct Sparsity {
    /// Column j has the rows `rows[starts[j]..starts[j + 1]]`.
    starts: Vec<usize>,
    rows: Vec<u32>,
    /// The group and the number of each column, in increasing order.
    columns: Vec<(u32, u32)>,
}

impl Sparsity {
    /// `reach(seeds, reached)` gets a bit for each of up to 64 columns, and sets it in the rows that they reach.
    pub fn new(height: usize, width: usize, reach: &mut dyn FnMut(&[u64], &mut [u64])) -> Self {
        let mut sparsity = Self {
            starts: Vec::with_capacity(width + 1),
            rows: Vec::with_capacity(2 * height),
            columns: Vec::with_capacity(width),
        };
        sparsity.starts.push(0);
        let mut marks = vec![0; width + height];
        for first in (0..width).step_by(64) {
            marks.fill(0);
            let (seeds, reached) = marks.split_at_mut(width);
            let count = (width - first).min(64);
            (0..count).for_each(|bit| seeds[first + bit] = 1 << bit);
            reach(seeds, reached);
            for bit in 0..count {
                sparsity.rows.extend((0..height as u32).filter(|&row| reached[row as usize] >> bit & 1 == 1));
                sparsity.starts.push(sparsity.rows.len());
            }
        }
        sparsity.group(height.div_ceil(64).max(1));
        sparsity
    }

    /// Puts each column in the first group that has none of its rows.
    fn group(&mut self, words: usize) {
        let mut taken: Vec<u64> = Vec::with_capacity(4 * words);
        for column in 0..self.starts.len() - 1 {
            let rows = self.rows(column);
            let fits = |group: &[u64]| rows.clone().all(|row| group[row / 64] >> (row % 64) & 1 == 0);
            let group = taken.chunks(words).position(fits).unwrap_or(taken.len() / words);
            taken.resize(taken.len().max((group + 1) * words), 0);
            rows.for_each(|row| taken[group * words + row / 64] |= 1 << (row % 64));
            self.columns.push((group as u32, column as u32));
        }
        self.columns.sort_unstable();
    }

    pub fn rows(&self, column: usize) -> impl Iterator<Item = usize> + Clone {
        self.rows[self.starts[column]..self.starts[column + 1]].iter().map(|&row| row as usize)
    }

    /// The columns of each group.
    pub fn groups(&self) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        self.columns.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|&(_, column)| column as usize))
    }
}
