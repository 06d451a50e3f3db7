//! The shape of the function at a point: where Newton's method would go, and where it cannot see.

use crate::linalg::{
    Cholesky, clear_marked, dependent_columns, dot, generic_entry, isolate, set_scaled, transposed_product,
};
use crate::solve::direction::newton::{SINGULAR, unscale};
use crate::solve::driver::Run;
use crate::solve::function::State;

#[derive(Default)]
pub(super) struct Survey {
    /// The Newton step within the directions of clear curvature, and its decrement.
    pub newton: Vec<f64>,
    pub decrement: f64,
    /// Directions of negative or doubtful curvature. Each moves one variable by 1, listed with it, and the
    /// well-determined ones so as to stay at their best.
    pub flat: Vec<(usize, Vec<f64>)>,
    /// Further directions to try.
    pub extra: Vec<Vec<f64>>,
    /// The variables that are held or lead a flat direction.
    pub excluded: Vec<bool>,
    /// √|Hⱼⱼ|, or 1 where that is zero. Empty without a dense Hessian.
    pub scales: Vec<f64>,
}

impl Survey {
    /// From the dense Hessian. Curvature is doubtful if it is within rounding of zero, or if a move by the
    /// size of the variable costs less than `negligible`.
    pub fn dense(run: &Run, negligible: f64) -> Self {
        let (state, n) = (&run.state, run.state.point.len());
        let mut held = Vec::new();
        run.function.mark_held(state, &mut held);
        let (scales, matrix) = equilibrate(state);
        let threshold = |j: usize| match held[j] {
            true => f64::INFINITY,
            false => SINGULAR.max(negligible / (scales[j] * run.trail.size(j).max(1.0)).powi(2)),
        };
        let mut excluded = dependent_columns(&matrix, &(0..n).map(threshold).collect::<Vec<_>>());
        let block = Block::new(matrix, &scales, &excluded).unwrap_or_else(|| {
            excluded.fill(true);
            Block::new(vec![0.0; n * n], &scales, &excluded).expect("the identity is positive definite")
        });
        let newton = block.descend(state.gradient());
        let leaders = (0..n).filter(|&j| excluded[j] && !held[j]);
        let flat = leaders.map(|j| {
            let mut direction = block.descend(&state.evaluation.hessian[j * n..][..n]);
            direction[j] = 1.0;
            (j, direction)
        });
        let flat: Vec<_> = flat.collect();
        let decrement = -dot(&newton, state.gradient());
        let mut survey = Self { newton, decrement, flat, extra: Vec::new(), excluded, scales };
        if survey.flat.len() > 1 {
            survey.extra = survey.mixtures(run);
        }
        survey
    }

    /// The combination of the flat directions that moves each leading variable by `amount`.
    pub fn combine(&self, amount: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sum = vec![0.0; self.newton.len()];
        self.flat
            .iter()
            .for_each(|(j, direction)| crate::linalg::add_scaled(&mut sum, amount(*j), direction));
        sum
    }

    /// A saddle can hide between the flat directions, as that of x·y does. Power iteration on the curvature
    /// among them finds one of the second order, and generic mixtures look for those of higher order.
    fn mixtures(&self, run: &Run) -> Vec<Vec<f64>> {
        let size = |j: usize| run.trail.size(j);
        let mut mixtures: Vec<_> =
            (0..4).map(|draw| self.combine(|j| size(j) * generic_entry(j, draw))).collect();
        let (mut direction, mut product) = (mixtures[0].clone(), self.newton.clone());
        let mut shift = 0.0f64;
        for _ in 0..50 {
            transposed_product(&run.state.evaluation.hessian, &direction, &mut product);
            let most =
                |f: &dyn Fn(usize) -> f64| self.flat.iter().map(|(j, _)| f(*j).abs()).fold(1e-300, f64::max);
            let length = most(&|j| direction[j] / size(j));
            shift = shift.max(most(&|j| product[j] * size(j)) / length);
            direction =
                self.combine(|j| (direction[j] - 0.9 * product[j] * size(j).powi(2) / shift) / length);
        }
        mixtures.insert(0, direction);
        mixtures
    }
}

/// The scales √|Hⱼⱼ|, and the Hessian divided by them on both sides.
fn equilibrate(state: &State) -> (Vec<f64>, Vec<f64>) {
    let scales: Vec<f64> =
        state.curvatures().map(|h| if h.is_normal() { h.abs().sqrt() } else { 1.0 }).collect();
    let n = scales.len();
    let entries = state.evaluation.hessian.iter().enumerate();
    let matrix = entries.map(|(k, h)| h / scales[k / n] / scales[k % n]).collect();
    (scales, matrix)
}

/// The Hessian over the variables that are not excluded, factored.
struct Block {
    cholesky: Cholesky,
    scales: Vec<f64>,
    excluded: Vec<bool>,
}

impl Block {
    fn new(mut matrix: Vec<f64>, scales: &[f64], excluded: &[bool]) -> Option<Self> {
        isolate(&mut matrix, excluded);
        let cholesky = Cholesky::new(&matrix, scales.len())?;
        Some(Self { cholesky, scales: scales.to_vec(), excluded: excluded.to_vec() })
    }

    /// −H⁻¹·`gradient` within the block.
    fn descend(&self, gradient: &[f64]) -> Vec<f64> {
        let mut step = gradient.to_vec();
        set_scaled(&mut step, -1.0, gradient);
        clear_marked(&mut step, &self.excluded);
        unscale(&mut step, &self.scales);
        self.cholesky.solve(&mut step);
        unscale(&mut step, &self.scales);
        step
    }
}

/// The Newton step at `state` in the variables that are not `excluded`, if their Hessian is positive
/// definite.
pub(super) fn partial_newton_step(state: &State, excluded: &[bool]) -> Option<Vec<f64>> {
    let (scales, matrix) = equilibrate(state);
    Some(Block::new(matrix, &scales, excluded)?.descend(state.gradient()))
}
