//! The linear sweeps over a program whose values are known: tangents forwards, and adjoints back.

use super::program::{Block, Program, Route};
use super::sums::Term;
use crate::simd::over_lanes;

/// What a sweep carries. The default is zero.
pub(super) trait Carried: Copy + Default {
    fn plus(self, other: Self) -> Self;
    fn times(self, factor: f64) -> Self;
}

/// A derivative, as opposed to a mark of where one can be.
pub(super) trait Derivative: Carried {
    fn seed(value: f64) -> Self;
    fn value(self) -> f64;
}

impl Carried for f64 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * factor
    }
}

impl Derivative for f64 {
    #[inline(always)]
    fn seed(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self
    }
}

/// `None` is a structural zero, which no seed has reached: an infinite slope leaves it zero.
impl Carried for Option<f64> {
    fn plus(self, other: Self) -> Self {
        self.into_iter().chain(other).reduce(|a, b| a + b)
    }

    fn times(self, factor: f64) -> Self {
        self.map(|value| value * factor)
    }
}

impl Derivative for Option<f64> {
    fn seed(value: f64) -> Self {
        (value != 0.0).then_some(value)
    }

    fn value(self) -> f64 {
        self.unwrap_or(0.0)
    }
}

/// Which of 64 seeds have reached a slot.
impl Carried for u64 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self | other
    }

    #[inline(always)]
    fn times(self, _: f64) -> Self {
        self
    }
}

/// The derivative of a block in one operand.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    Route(Route),
    /// `scale` in every lane.
    Uniform {
        from: u32,
        scale: f64,
    },
    /// `scale` times the values of the block `slopes`.
    Varying {
        from: u32,
        scale: f64,
        slopes: u32,
    },
}

/// The second derivative of a block in an ordered pair of operands.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub target: u32,
    pub along: u32,
    pub weight: Weight,
}

#[derive(Clone, Copy)]
pub(super) enum Weight {
    Uniform(f64),
    /// Stored among the curvatures from `start` on, for this `pair` of the operands of a `step`.
    Table {
        step: u32,
        pair: [u8; 2],
        start: u32,
    },
}

/// Adds in the order given, but by fours in a long sum. That shortens the wait for each addition, and
/// neighbours that cancel still meet first.
#[inline(always)]
pub(super) fn total<T: Carried>(terms: &[Term], value: impl Fn(&Term) -> T) -> T {
    let (fours, rest) = if terms.len() < 16 { (&[][..], terms) } else { terms.as_chunks::<4>() };
    let four = |[a, b, c, d]: &[Term; 4]| value(a).plus(value(b)).plus(value(c)).plus(value(d));
    let sum = fours.iter().fold(T::default(), |sum, terms| sum.plus(four(terms)));
    rest.iter().fold(sum, |sum, term| sum.plus(value(term)))
}

#[inline(always)]
fn add_uniform<T: Carried>(sums: &mut [T], terms: &[T], scale: f64) {
    over_lanes!(
        terms.len().min(sums.len()),
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = sum.plus(term.times(scale)))
    );
}

#[inline(always)]
fn add_varying<T: Carried>(sums: &mut [T], terms: &[T], scale: f64, slopes: &[f64]) {
    over_lanes!(
        slopes.len(),
        for ((sum, term), slope) in sums.iter_mut().zip(terms).zip(slopes) {
            *sum = sum.plus(term.times(scale * slope));
        }
    );
}

impl Program {
    #[inline(always)]
    fn rows(&self, block: Block, start: u32) -> impl Iterator<Item = &[Term]> {
        let limits = &self.indices[start as usize..=(start + block.len) as usize];
        limits.windows(2).map(|limits| &self.terms[limits[0] as usize..limits[1] as usize])
    }

    #[inline(always)]
    pub(super) fn route<T: Carried>(&self, route: Route, block: Block, known: &[T], results: &mut [T]) {
        match route {
            Route::Broadcast(slot) => results.fill(known[slot as usize]),
            Route::Gather(start) => {
                for (result, &slot) in results.iter_mut().zip(block.read(&self.indices, start)) {
                    *result = known[slot as usize];
                }
            }
            Route::Sum(start) => {
                for (result, terms) in results.iter_mut().zip(self.rows(block, start)) {
                    *result = total(terms, |term| known[term.source as usize].times(term.weight));
                }
            }
        }
    }

    /// The transpose of [`Program::route`].
    #[inline(always)]
    fn route_back<T: Carried>(&self, route: Route, block: Block, sums: &mut [T], adjoints: &[T]) {
        let mut add = |slot: u32, term: T| sums[slot as usize] = sums[slot as usize].plus(term);
        match route {
            Route::Broadcast(slot) => {
                let (fours, rest) = adjoints.as_chunks::<4>();
                let fours = fours.iter().map(|&[a, b, c, d]| a.plus(b).plus(c.plus(d)));
                add(slot, fours.chain(rest.iter().copied()).fold(T::default(), T::plus));
            }
            Route::Gather(start) => {
                block
                    .read(&self.indices, start)
                    .iter()
                    .zip(adjoints)
                    .for_each(|(&slot, &adjoint)| add(slot, adjoint));
            }
            Route::Sum(start) => {
                for (terms, adjoint) in self.rows(block, start).zip(adjoints) {
                    terms.iter().for_each(|term| add(term.source, adjoint.times(term.weight)));
                }
            }
        }
    }

    /// Carries the tangents of the inputs forward along `edges`. The other tangents have to be zero.
    pub(super) fn push<'p, T: Carried>(
        &self,
        edges: impl Iterator<Item = &'p (Block, Edge)>,
        values: &[f64],
        tangents: &mut [T],
    ) {
        for &(block, ref edge) in edges {
            let (known, results) = block.split(tangents);
            match *edge {
                Edge::Route(route) => self.route(route, block, known, results),
                Edge::Uniform { from, scale } => add_uniform(results, block.read(known, from), scale),
                Edge::Varying { from, scale, slopes } => {
                    add_varying(results, block.read(known, from), scale, block.read(values, slopes));
                }
            }
        }
    }

    /// Carries the seeds in `adjoints` back along `edges`, and adds them to those of the inputs.
    pub(super) fn pull<'p, T: Carried>(
        &self,
        edges: impl DoubleEndedIterator<Item = &'p (Block, Edge)>,
        values: &[f64],
        adjoints: &mut [T],
    ) {
        for &(block, ref edge) in edges.rev() {
            let (sums, known) = block.split(adjoints);
            match *edge {
                Edge::Route(route) => self.route_back(route, block, sums, known),
                Edge::Uniform { from, scale } => add_uniform(block.write(sums, from), known, scale),
                Edge::Varying { from, scale, slopes } => {
                    add_varying(block.write(sums, from), known, scale, block.read(values, slopes));
                }
            }
        }
    }

    /// Seeds the sweep of second-order adjoints with v̄ · φ″ · u̇ for each operation v = φ(u)
    /// (Griewank and Walther 2008, section 5.4).
    pub(super) fn bend<T: Carried>(
        &self,
        adjoints: &[f64],
        curvatures: &[f64],
        tangents: &[T],
        seeds: &mut [T],
    ) {
        for &(block, Bend { target, along, weight }) in &self.bends {
            let (sums, tangents) = (block.write(seeds, target), block.read(tangents, along));
            let adjoints = block.read(adjoints, block.start);
            match weight {
                Weight::Uniform(scale) => add_varying(sums, tangents, scale, adjoints),
                Weight::Table { start, .. } => {
                    let factors = adjoints.iter().zip(block.read(curvatures, start));
                    for ((sum, tangent), (adjoint, curvature)) in sums.iter_mut().zip(tangents).zip(factors) {
                        *sum = sum.plus(tangent.times(adjoint * curvature));
                    }
                }
            }
        }
    }
}
