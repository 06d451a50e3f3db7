//! The extended Rosenbrock function by hessia, basin and argmin.

use std::cell::Cell;
use std::convert::Infallible;
use std::hint::black_box;

use argmin::core::{CostFunction, Error, Executor, Gradient, Hessian};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use argmin::solver::trustregion::{Steihaug, TrustRegion};
use argmin_math::{ArgminDot, ArgminL2Norm};
use hessia::nalgebra::{SMatrix, SVector};
use num_dual::DualNum;

use crate::Result;
use crate::measurement::{Measurement, Request, best_time};
use crate::rosenbrock::{self, TOLERANCE};
use crate::until::Until;

const MOST_ITERATIONS: u64 = 10_000;
/// The pairs that L-BFGS keeps.
const HISTORY: usize = 5;

fn value<D: DualNum<Primitive = f64> + Copy>(x: &[D]) -> D {
    x.chunks_exact(2).map(|x| (x[0] - 1.0).powi(2) + (x[1] - x[0] * x[0]).powi(2) * 100.0).sum()
}

/// A source of derivatives for a peer.
trait Derivatives {
    type Curvature: Clone + ArgminDot<Vec<f64>, Vec<f64>>;

    fn slopes(x: &[f64]) -> Vec<f64>;
    fn curvature(x: &[f64]) -> Self::Curvature;
}

struct Hand;

impl Hand {
    /// The value and the gradient in one pass.
    fn fill(x: &[f64], gradient: &mut [f64]) -> f64 {
        let pair = |(x, slopes): (&[f64], &mut [f64])| {
            let (miss, valley) = (x[0] - 1.0, x[1] - x[0] * x[0]);
            (slopes[0], slopes[1]) = (2.0 * miss - 400.0 * x[0] * valley, 200.0 * valley);
            miss * miss + 100.0 * valley * valley
        };
        x.chunks_exact(2).zip(gradient.chunks_exact_mut(2)).map(pair).sum()
    }
}

/// The first row of each 2 × 2 block of the Hessian. The last entry of a block is always 200.
#[derive(Clone)]
struct Blocks(Vec<[f64; 2]>);

impl ArgminDot<Vec<f64>, Vec<f64>> for Blocks {
    fn dot(&self, vector: &Vec<f64>) -> Vec<f64> {
        let product = |(&[a, b], v): (&[f64; 2], &[f64])| [a * v[0] + b * v[1], b * v[0] + 200.0 * v[1]];
        self.0.iter().zip(vector.chunks_exact(2)).map(product).collect::<Vec<_>>().into_flattened()
    }
}

impl Derivatives for Hand {
    type Curvature = Blocks;

    fn slopes(x: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; x.len()];
        Self::fill(x, &mut gradient);
        gradient
    }

    fn curvature(x: &[f64]) -> Blocks {
        Blocks(
            x.chunks_exact(2).map(|x| [1200.0 * x[0] * x[0] - 400.0 * x[1] + 2.0, -400.0 * x[0]]).collect(),
        )
    }
}

/// num-dual's numbers on the stack, which are its fastest.
struct Duals<const N: usize>;

#[derive(Clone)]
struct Dense<const N: usize>(SMatrix<f64, N, N>);

impl<const N: usize> ArgminDot<Vec<f64>, Vec<f64>> for Dense<N> {
    fn dot(&self, vector: &Vec<f64>) -> Vec<f64> {
        (self.0 * SVector::<f64, N>::from_column_slice(vector)).as_slice().to_vec()
    }
}

impl<const N: usize> Derivatives for Duals<N> {
    type Curvature = Dense<N>;

    fn slopes(x: &[f64]) -> Vec<f64> {
        let point = SVector::<f64, N>::from_column_slice(x);
        num_dual::gradient(|x| value(x.as_slice()), &point).1.as_slice().to_vec()
    }

    fn curvature(x: &[f64]) -> Dense<N> {
        Dense(num_dual::hessian(|x| value(x.as_slice()), &SVector::<f64, N>::from_column_slice(x)).2)
    }
}

struct Argmin<'a, D> {
    _derivatives: D,
    converged: Option<&'a Cell<bool>>,
}

impl<D> CostFunction for Argmin<'_, D> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> std::result::Result<f64, Error> {
        Ok(value(x))
    }
}

impl<D: Derivatives> Gradient for Argmin<'_, D> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, x: &Vec<f64>) -> std::result::Result<Vec<f64>, Error> {
        let gradient = D::slopes(x);
        if let Some(converged) = self.converged {
            converged.set(gradient.l2_norm() <= TOLERANCE);
        }
        Ok(gradient)
    }
}

impl<D: Derivatives> Hessian for Argmin<'_, D> {
    type Param = Vec<f64>;
    type Hessian = D::Curvature;

    fn hessian(&self, x: &Vec<f64>) -> std::result::Result<D::Curvature, Error> {
        Ok(D::curvature(x))
    }
}

fn argmin_lbfgs(derivatives: impl Derivatives, start: &[f64]) -> Result<Vec<f64>> {
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), HISTORY)
        .with_tolerance_grad(TOLERANCE)?
        .with_tolerance_cost(0.0)?;
    let run = Executor::new(Argmin { _derivatives: derivatives, converged: None }, solver)
        .configure(|state| state.param(start.to_vec()).max_iters(MOST_ITERATIONS))
        .run()?;
    Ok(run.state.param.ok_or("no point")?)
}

fn argmin_trust_region(derivatives: impl Derivatives, start: &[f64]) -> Result<Vec<f64>> {
    // The radius grows with the length of a step that moves every pair.
    let (converged, radius) = (&Cell::new(false), (start.len() as f64 / 2.0).sqrt());
    let region = TrustRegion::new(Steihaug::new().with_max_iters(20));
    let solver = Until { solver: region.with_radius(radius)?.with_max_radius(100.0 * radius)?, converged };
    let run = Executor::new(Argmin { _derivatives: derivatives, converged: Some(converged) }, solver)
        .configure(|state| state.param(start.to_vec()).max_iters(MOST_ITERATIONS))
        .run()?;
    Ok(run.state.param.ok_or("no point")?)
}

impl basin::CostFunction for Hand {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Infallible;

    fn cost(&self, x: &Vec<f64>) -> std::result::Result<f64, Infallible> {
        Ok(value(x))
    }
}

impl basin::Gradient for Hand {
    type Gradient = Vec<f64>;

    fn gradient(&self, x: &Vec<f64>) -> std::result::Result<Vec<f64>, Infallible> {
        Ok(Self::slopes(x))
    }

    fn cost_and_gradient_into(
        &self,
        x: &Vec<f64>,
        gradient: &mut Vec<f64>,
    ) -> std::result::Result<f64, Infallible> {
        gradient.resize(x.len(), 0.0);
        Ok(Self::fill(x, gradient))
    }
}

fn basin_lbfgs(start: &[f64]) -> Result<Vec<f64>> {
    let solver = basin::Lbfgs::new().with_m_capacity(HISTORY).with_absolute_gradient_l2_tolerance(TOLERANCE);
    let executor = basin::Executor::new(Hand, solver, basin::FirstOrderState::new(start.to_vec()));
    Ok(executor.max_iter(MOST_ITERATIONS).run()?.param().clone())
}

/// Times one tool. The gradient at its answer is taken afresh, by hand.
pub fn measure(request: &Request) -> Result<Measurement> {
    let minimize: fn(&[f64]) -> Result<Vec<f64>> = match (request.tool.as_str(), request.size) {
        ("hessia", _) => |start| Ok(rosenbrock::minimize(start)?.point),
        ("basin L-BFGS", _) => basin_lbfgs,
        ("argmin L-BFGS", _) => |start| argmin_lbfgs(Hand, start),
        ("argmin trust region", _) => |start| argmin_trust_region(Hand, start),
        ("argmin L-BFGS + num-dual", 2) => |start| argmin_lbfgs(Duals::<2>, start),
        ("argmin L-BFGS + num-dual", 10) => |start| argmin_lbfgs(Duals::<10>, start),
        ("argmin trust region + num-dual", 2) => |start| argmin_trust_region(Duals::<2>, start),
        ("argmin trust region + num-dual", 10) => |start| argmin_trust_region(Duals::<10>, start),
        (tool, size) => return Err(format!("`{tool}` is not set up for {size} variables").into()),
    };
    let start = rosenbrock::start(request.size);
    let (seconds, point) = best_time(request.budget, || minimize(black_box(&start)))?;
    let gradient_norm = Some(Hand::slopes(&point).l2_norm());
    Ok(Measurement { seconds, value: Some(value(&point)), gradient_norm, ..<_>::default() })
}
