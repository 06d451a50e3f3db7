//! Contour lines by marching squares.

use std::collections::BTreeMap;

/// The values of a function at evenly spaced points of a rectangle.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    x: (f64, f64),
    y: (f64, f64),
    /// Row by row, from the least y.
    values: Vec<f64>,
}

/// The points along each side.
const SIDE: usize = 141;

/// The two neighbouring points that a contour passes between.
type Crossing = (usize, usize);

impl Grid {
    /// Evaluates `function` over the ranges `x` and `y`.
    pub fn new(x: (f64, f64), y: (f64, f64), mut function: impl FnMut(f64, f64) -> f64) -> Self {
        let mut grid = Self { x, y, values: Vec::new() };
        grid.values = (0..SIDE * SIDE).map(|point| grid.place(point)).map(|(x, y)| function(x, y)).collect();
        grid
    }

    fn place(&self, point: usize) -> (f64, f64) {
        let along =
            |(low, high): (f64, f64), step: usize| low + (high - low) * step as f64 / (SIDE - 1) as f64;
        (along(self.x, point % SIDE), along(self.y, point / SIDE))
    }

    /// Levels whose contours are about evenly spaced around the least value or the greatest, whichever has the
    /// rank nearer to that of `optimum`.
    pub fn levels(&self, optimum: f64, count: usize) -> Vec<f64> {
        let mut sorted: Vec<f64> = self.values.iter().copied().filter(|value| value.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        if 2 * sorted.partition_point(|&value| value < optimum) > sorted.len() {
            sorted.reverse();
        }
        // The area inside a contour grows as the square of its radius.
        let rank = |level: usize| sorted.len() * level.pow(2) / (count * count + count);
        (1..=count).filter_map(|level| sorted.get(rank(level)).copied()).collect()
    }

    /// The lines along which the function has one of the `levels`.
    pub fn contours(&self, levels: &[f64]) -> Vec<Vec<(f64, f64)>> {
        levels.iter().flat_map(|&level| self.lines(level)).collect()
    }

    fn lines(&self, level: f64) -> Vec<Vec<(f64, f64)>> {
        let mut next = self.segments(level);
        let place = |(from, to): Crossing| {
            let share = (level - self.values[from]) / (self.values[to] - self.values[from]);
            let (from, to) = (self.place(from), self.place(to));
            (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
        };
        // Open lines are followed from their beginnings, and then closed ones from anywhere.
        let ends: std::collections::BTreeSet<Crossing> = next.values().copied().collect();
        let mut starts: Vec<Crossing> = next.keys().copied().collect();
        starts.sort_by_key(|start| ends.contains(start));
        let follow =
            |start| std::iter::successors(Some(start), |at| next.remove(at)).map(place).collect::<Vec<_>>();
        starts.into_iter().map(follow).filter(|line| line.len() > 1).collect()
    }

    /// Where a contour goes from each crossing, keeping the higher ground on one side.
    fn segments(&self, level: f64) -> BTreeMap<Crossing, Crossing> {
        let mut next = BTreeMap::new();
        for cell in (0..SIDE * (SIDE - 1)).filter(|cell| cell % SIDE < SIDE - 1) {
            let corners = [cell, cell + 1, cell + 1 + SIDE, cell + SIDE];
            if corners.iter().any(|&corner| !self.values[corner].is_finite()) {
                continue;
            }
            let is_high = |side: usize| self.values[corners[side % 4]] > level;
            let crossing = |side: usize| {
                let (a, b) = (corners[side % 4], corners[(side + 1) % 4]);
                (a.min(b), a.max(b))
            };
            for rise in (0..4).filter(|&side| !is_high(side) && is_high(side + 1)) {
                let fall = (rise + 1..rise + 4).find(|&side| !is_high(side + 1));
                next.extend(fall.map(|fall| (crossing(rise), crossing(fall))));
            }
        }
        next
    }
}
