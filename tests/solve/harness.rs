//! Problems from closures over hyper-dual numbers, to test the solvers through the `Problem` trait alone.

use hessia::objective::{Bounds, Evaluation, Kind, Order, Problem, Profile, Smoothness};
use hessia::solve::{self, BestPoint, Cause, Solution, Solver, StepRule};
use hessia::{Error, Result};
use num_dual::HyperDual64;
use proptest::test_runner::{Config, RngSeed};

pub type D = hessia::real::HyperDual;

type Terms<'a> = Box<dyn Fn(&[D]) -> Vec<D> + 'a>;

/// The sum of some terms, or half the sum of their squares.
pub struct Closure<'a> {
    terms: Terms<'a>,
    dimension: usize,
    pub profile: Profile,
    pub bounds: Option<Bounds>,
    pub branched: bool,
    pub calls: usize,
}

pub fn objective<'a>(dimension: usize, f: impl Fn(&[D]) -> D + 'a) -> Closure<'a> {
    let (terms, profile) = (Box::new(move |x: &[D]| vec![f(x)]), Profile::new(Order::Hessian));
    Closure { terms, dimension, profile, bounds: None, branched: false, calls: 0 }
}

/// From the log-likelihood of a row, given its index.
pub fn likelihood<'a>(dimension: usize, rows: usize, f: impl Fn(&[D], usize) -> D + 'a) -> Closure<'a> {
    let terms = Box::new(move |x: &[D]| (0..rows).map(|row| -f(x, row)).collect());
    let mut problem = Closure { terms, ..objective(dimension, |x| x[0]) };
    (problem.profile.kind, problem.profile.negated) = (Kind::Likelihood, true);
    (problem.profile.scores, problem.profile.rows) = (true, Some(rows));
    problem
}

pub fn residuals<'a>(dimension: usize, f: impl Fn(&[D]) -> Vec<D> + 'a) -> Closure<'a> {
    let count = f(&vec![D::from(1.0); dimension]).len();
    let mut problem = Closure { terms: Box::new(f), ..objective(dimension, |x| x[0]) };
    problem.profile.residuals = Some(count);
    problem
}

impl Closure<'_> {
    pub fn bounded(self, lower: &[f64], upper: &[f64]) -> Self {
        Self { bounds: Some(Bounds { lower: lower.to_vec(), upper: upper.to_vec() }), ..self }
    }

    pub fn branched(self) -> Self {
        Self { branched: true, ..self }
    }

    pub fn run(&mut self, start: &[f64], solver: &Solver) -> Result<Solution> {
        solve::run(self, start, solver)
    }

    pub fn minimize(&mut self, start: &[f64]) -> Result<Solution> {
        self.run(start, &Solver::default())
    }

    /// The terms, differentiated in variables `i` and `j`.
    fn seeded(&self, point: &[f64], i: usize, j: usize) -> Vec<HyperDual64> {
        if let Some(Bounds { lower, upper }) = &self.bounds {
            assert!(
                (0..point.len()).all(|k| (lower[k]..=upper[k]).contains(&point[k])),
                "{point:?} is out of bounds"
            );
        }
        let seed = |(k, &x): (usize, &f64)| {
            hessia::real::Number(HyperDual64::new(x, f64::from(k == i), f64::from(k == j), 0.0))
        };
        (self.terms)(&point.iter().enumerate().map(seed).collect::<Vec<_>>())
            .into_iter()
            .map(|term| term.0)
            .collect()
    }

    fn slopes(&self, point: &[f64]) -> Vec<Vec<f64>> {
        (0..point.len())
            .map(|j| self.seeded(point, j, usize::MAX).iter().map(|term| term.eps1).collect())
            .collect()
    }

    fn curvature(&self, point: &[f64], weight: impl Fn(usize) -> f64, matrix: &mut [f64]) {
        let n = point.len();
        for (i, j) in (0..n).flat_map(|j| (0..=j).map(move |i| (i, j))) {
            let sum =
                self.seeded(point, i, j).iter().enumerate().map(|(k, term)| weight(k) * term.eps1eps2).sum();
            (matrix[j * n + i], matrix[i * n + j]) = (sum, sum);
        }
    }

    fn values(&self, point: &[f64]) -> Vec<f64> {
        self.seeded(point, usize::MAX, usize::MAX).iter().map(|term| term.re).collect()
    }
}

impl Problem for Closure<'_> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn profile(&self) -> Profile {
        self.profile
    }

    fn evaluate(&mut self, point: &[f64], order: Order, out: &mut Evaluation) -> Result<()> {
        assert!(order <= self.profile.order);
        self.calls += 1;
        let values = self.values(point);
        out.value = values.iter().sum();
        out.noise = f64::EPSILON * values.iter().map(|value| value.abs()).sum::<f64>();
        out.smoothness = if self.branched { Smoothness::Branched } else { Smoothness::Smooth };
        if order >= Order::Gradient {
            out.gradient = self.slopes(point).iter().map(|column| column.iter().sum()).collect();
        }
        if order == Order::Hessian {
            self.curvature(point, |_| 1.0, &mut out.hessian);
        }
        Ok(())
    }

    fn residuals(
        &mut self,
        point: &[f64],
        residuals: &mut [f64],
        jacobian: Option<&mut [f64]>,
    ) -> Result<()> {
        residuals.copy_from_slice(&self.values(point));
        if let Some(jacobian) = jacobian {
            jacobian.copy_from_slice(&self.slopes(point).concat());
        }
        Ok(())
    }

    fn residual_curvature(&mut self, point: &[f64], weights: &[f64], curvature: &mut [f64]) -> Result<bool> {
        self.curvature(point, |row| weights[row], curvature);
        Ok(self.profile.order == Order::Hessian)
    }

    fn score_products(&mut self, point: &[f64], products: &mut [f64]) -> Result<()> {
        let (scores, n) = (self.slopes(point), point.len());
        for (k, product) in products.iter_mut().enumerate() {
            *product = scores[k / n].iter().zip(&scores[k % n]).map(|(a, b)| a * b).sum();
        }
        Ok(())
    }

    fn batch_gradient(&mut self, point: &[f64], rows: &[usize], gradient: &mut [f64]) -> Result<()> {
        for (entry, column) in gradient.iter_mut().zip(self.slopes(point)) {
            *entry = rows.iter().map(|&row| column[row]).sum();
        }
        Ok(())
    }

    fn bounds(&self) -> Option<Bounds> {
        self.bounds.clone()
    }
}

/// The solvers that need no tuning and suit any objective.
pub fn working_solvers() -> Vec<(&'static str, Solver)> {
    vec![
        ("default", Solver::default()),
        ("newton", Solver::newton()),
        ("newton_cg", Solver::newton_cg()),
        ("bfgs", Solver::bfgs()),
        ("lbfgs", Solver::lbfgs()),
        ("bfgs backtracking", Solver::bfgs().step(StepRule::Backtracking)),
    ]
}

#[track_caller]
pub fn failure(result: Result<Solution>) -> (Cause, BestPoint) {
    match result {
        Err(Error::Solve(error)) => (error.cause, error.best.expect("an error keeps the best point")),
        other => panic!("expected a solver's error, not {other:?}"),
    }
}

/// The variables that run away, as `"x[0]+ x[2]-"`, and the best point.
#[track_caller]
pub fn runaways(result: Result<Solution>) -> (String, BestPoint) {
    let (cause, best) = failure(result);
    let Cause::Unbounded { coefficients } = cause else { panic!("expected a runaway, not: {cause}\n{best}") };
    let signed = coefficients.iter().map(|c| format!("{}{}", c.name, if c.limit > 0.0 { '+' } else { '-' }));
    (signed.collect::<Vec<_>>().join(" "), best)
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * if *b == 0.0 { 1.0 } else { b.abs() };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(close),
        "{found:?} is not {expected:?}"
    );
}

pub fn standard_errors(solution: &Solution) -> Vec<f64> {
    let n = solution.point.len();
    let hessian = hessia::nalgebra::DMatrix::from_column_slice(n, n, &solution.evaluation.hessian);
    hessian.cholesky().unwrap().inverse().diagonal().iter().map(|variance| variance.sqrt()).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}
