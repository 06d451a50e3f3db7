//! The choice of a solver and its settings.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Direction, Observer};

/// A direction, a step rule, stopping rules and observers. The default suits itself to the problem.
#[derive(Clone, Default)]
pub struct Solver {
    pub(super) method: Method,
    pub(super) step: Option<StepRule>,
    pub(super) stops: Vec<Stop>,
    pub(super) loss: Loss,
    pub(super) batches: Batches,
    pub(super) custom: Option<Arc<NewDirection>>,
    pub(super) observers: Vec<Arc<Mutex<dyn Observer>>>,
}

/// Gives each run a fresh copy of the user's direction.
type NewDirection = dyn Fn() -> Box<dyn Direction> + Send + Sync;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Method {
    #[default]
    Automatic,
    Gradient,
    NewtonRaphson,
    Newton,
    NewtonCg,
    Bfgs,
    Lbfgs,
    Bhhh,
    GaussNewton,
    Custom,
    Sgd {
        rate: f64,
        momentum: f64,
    },
    Adam {
        rate: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Batches {
    pub size: usize,
    pub seed: u64,
}

impl Default for Batches {
    fn default() -> Self {
        Self { size: 32, seed: 0 }
    }
}

/// How far to go along a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum StepRule {
    /// This multiple of the direction, whatever happens to the value.
    Fixed(f64),
    /// A rate that starts here, and is multiplied by 1.05 after a better value and by 0.5 after a worse one,
    /// whose step is undone. One evaluation per iteration.
    BoldDriver(f64),
    /// The best rate between 0 and this one, by golden-section search on values alone.
    GoldenSection(f64),
    /// The first of a shrinking sequence of steps that decreases the value enough.
    Backtracking,
    /// A step that meets the strong Wolfe conditions.
    StrongWolfe,
    /// The minimum of a quadratic model within a radius, for Newton and Gauss-Newton directions.
    TrustRegion,
}

/// A rule that ends a run. Of several, the first that is met ends it; the point is then verified.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stop {
    /// The Euclidean norm of the projected gradient is at most this.
    GradientNorm(f64),
    /// The L1 norm of a step is at most this.
    StepNorm(f64),
    /// This many iterations are done.
    Iterations(usize),
    /// This much time has passed.
    Time(Duration),
}

/// What a residual r costs. Thresholds are in the units of the residuals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Loss {
    /// r²/2.
    #[default]
    Squared,
    /// r²/2 up to |r| = k, and k·|r| − k²/2 beyond.
    Huber(f64),
    /// k²/2 · ln(1 + (r/k)²).
    Cauchy(f64),
}

impl Solver {
    fn of(method: Method, step: StepRule) -> Self {
        Self { method, step: Some(step), ..Self::default() }
    }

    /// Steepest descent (ascent, when maximising) with the given rule for the learning rate.
    pub fn gradient_descent(rate: StepRule) -> Self {
        Self::of(Method::Gradient, rate)
    }

    /// Pure Newton-Raphson: x − H⁻¹g, with no safeguard.
    pub fn newton_raphson() -> Self {
        Self::of(Method::NewtonRaphson, StepRule::Fixed(1.0))
    }

    /// Newton's method with a line search, on a Hessian made positive definite where it is not.
    pub fn newton() -> Self {
        Self::of(Method::Newton, StepRule::Backtracking)
    }

    /// Newton's method in a trust region: the default for likelihoods and for few variables.
    pub fn trust_region() -> Self {
        Self::of(Method::Newton, StepRule::TrustRegion)
    }

    /// Newton's method by conjugate gradients on Hessian × vector products.
    pub fn newton_cg() -> Self {
        Self::of(Method::NewtonCg, StepRule::StrongWolfe)
    }

    /// The BFGS quasi-Newton method.
    pub fn bfgs() -> Self {
        Self::of(Method::Bfgs, StepRule::StrongWolfe)
    }

    /// Limited-memory BFGS.
    pub fn lbfgs() -> Self {
        Self::of(Method::Lbfgs, StepRule::StrongWolfe)
    }

    /// The method of Berndt, Hall, Hall and Hausman for likelihoods: the scores' outer product as Hessian.
    pub fn bhhh() -> Self {
        Self::of(Method::Bhhh, StepRule::StrongWolfe)
    }

    /// Gauss-Newton with a line search, for residuals.
    pub fn gauss_newton() -> Self {
        Self::of(Method::GaussNewton, StepRule::Backtracking)
    }

    /// Levenberg-Marquardt: the default for residuals.
    pub fn levenberg_marquardt() -> Self {
        Self::of(Method::GaussNewton, StepRule::TrustRegion)
    }

    /// Stochastic gradient descent with momentum on the mean gradient of mini-batches of rows. An iteration
    /// is one pass over the rows.
    pub fn sgd(rate: f64, momentum: f64) -> Self {
        Self { method: Method::Sgd { rate, momentum }, ..Self::default() }
    }

    /// Adam on mini-batches of rows. An iteration is one pass over the rows.
    pub fn adam(rate: f64) -> Self {
        Self { method: Method::Adam { rate }, ..Self::default() }
    }

    /// A solver of your own, with a strong Wolfe search unless [`Solver::step`] says otherwise. Each run
    /// starts from a clone of `direction`.
    pub fn custom(direction: impl Direction + Clone + Send + Sync + 'static) -> Self {
        let custom: Arc<NewDirection> = Arc::new(move || Box::new(direction.clone()));
        Self { custom: Some(custom), ..Self::of(Method::Custom, StepRule::StrongWolfe) }
    }

    /// Replaces the step rule.
    pub fn step(mut self, rule: StepRule) -> Self {
        self.step = Some(rule);
        self
    }

    /// Adds a stopping rule.
    pub fn stop(mut self, rule: Stop) -> Self {
        self.stops.push(rule);
        self
    }

    /// Sets the loss of a problem of residuals.
    pub fn loss(mut self, loss: Loss) -> Self {
        self.loss = loss;
        self
    }

    /// Sets the rows in a mini-batch, 32 by default.
    pub fn batch_size(mut self, rows: usize) -> Self {
        self.batches.size = rows;
        self
    }

    /// Seeds the order of the rows in mini-batches.
    pub fn seed(mut self, seed: u64) -> Self {
        self.batches.seed = seed;
        self
    }

    /// Adds an observer, which clones of this solver share.
    pub fn observe(mut self, observer: impl Observer + 'static) -> Self {
        self.observers.push(Arc::new(Mutex::new(observer)));
        self
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Solver");
        fields.field("method", &self.method).field("step", &self.step).field("stops", &self.stops);
        fields.field("loss", &self.loss).finish_non_exhaustive()
    }
}
