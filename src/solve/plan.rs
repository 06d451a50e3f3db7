//! A whole run: the chosen solver, then Newton's method and the verdict until they agree.

use super::direction::custom::Custom;
use super::direction::gauss_newton::GaussNewton;
use super::direction::newton::Newton;
use super::direction::{Heading, ToMinimum, bfgs, bhhh, gradient, lbfgs, newton_cg, newton_raphson};
use super::driver::{Halt, Run, Stepper};
use super::function::Function;
use super::observer::lock;
use super::solver::Method;
use super::step::line_search::LineSearch;
use super::step::trust_region::TrustRegion;
use super::stochastic::{self, Stochastic};
use super::verdict::{self, Finding};
use super::{Cause, Criterion, DENSE_RESIDUAL_LIMIT, Solution, Solver, StepRule, Stop, StopReason};
use crate::linalg::difference;
use crate::objective::{Kind, Order, Problem};
use crate::{Error, Result};

/// Up to this many variables, the default solver begins with Newton's method. Beyond, a factorisation costs as
/// much as several gradients of a plain function.
const HANDFUL: usize = 8;

/// Up to this many, it turns to the dense Hessian of an objective soon, and the verdict always uses that.
const FEW: usize = 100;

/// Up to this many, they turn to it when products alone do not settle the matter.
const MANY: usize = 1_000;

/// How often the verdict may send the solver on.
const ROUNDS: usize = 60;

/// Minimises `problem` from `start`. `Ok` is always a verified minimum.
///
/// ```
/// use hessia::objective::{Evaluation, Order, Problem, Profile};
/// use hessia::solve::{self, Solver};
///
/// /// exp(x) − 2x, with derivatives by hand.
/// struct Tilted;
///
/// impl Problem for Tilted {
///     fn dimension(&self) -> usize {
///         1
///     }
///     fn profile(&self) -> Profile {
///         Profile::new(Order::Gradient)
///     }
///     fn evaluate(&mut self, x: &[f64], order: Order, out: &mut Evaluation) -> hessia::Result<()> {
///         out.value = x[0].exp() - 2.0 * x[0];
///         if order >= Order::Gradient {
///             out.gradient[0] = x[0].exp() - 2.0;
///         }
///         Ok(())
///     }
/// }
///
/// let solution = solve::run(&mut Tilted, &[0.0], &Solver::default())?;
/// assert!((solution.point[0] - 2f64.ln()).abs() < 1e-12);
/// # Ok::<(), hessia::Error>(())
/// ```
pub fn run(problem: &mut dyn Problem, start: &[f64], solver: &Solver) -> Result<Solution> {
    super::settings::check(problem, start, solver)?;
    let mut result = solve(Function::new(problem, solver.loss), start, solver);
    if let Some(better) = second_attempt(problem, start, solver, &result).transpose() {
        result = better;
    }
    solver.observers.iter().for_each(|observer| lock(observer).finish());
    result
}

/// Newton's model can lead onto a plateau, or into a valley that runs off to infinity, past a minimum that a
/// less confident method finds. So the default then tries L-BFGS from the same start, and takes a better
/// result.
fn second_attempt(
    problem: &mut dyn Problem,
    start: &[f64],
    solver: &Solver,
    first: &Result<Solution>,
) -> Result<Option<Solution>> {
    let profile = problem.profile();
    let (value, counts) = match first {
        Ok(singular) if singular.stop.criterion == Criterion::Improvement && !singular.kink => {
            (singular.evaluation.value, singular.counts)
        }
        Err(Error::Solve(failure)) => match (&failure.cause, &failure.best) {
            (Cause::Unbounded { .. } | Cause::Stalled { .. } | Cause::IterationLimit { .. }, Some(best)) => {
                (profile.reported(best.value), best.counts)
            }
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    let unrestricted = solver.method == Method::Automatic && solver.stops.is_empty() && solver.step.is_none();
    // A value that has all but vanished is taken to be the floor of a sum of squares.
    let vanished = first.is_ok() && value.abs() < 1e-20;
    if !unrestricted || vanished || profile.kind != Kind::Objective || start.len() > FEW {
        return Ok(None);
    }
    let stops = vec![Stop::Iterations(counts.iterations + 2_000)];
    let second = Solver { method: Method::Lbfgs, stops, ..solver.clone() };
    match solve(Function { counts, ..Function::new(problem, solver.loss) }, start, &second) {
        Ok(solution) => Ok((solution.evaluation.value < value - 1e-9 * value.abs()).then_some(solution)),
        Err(Error::Solve(error)) if error.cause != Cause::Interrupted => Ok(None),
        Err(error) => Err(error),
    }
}

fn solve<'a>(function: Function<'a>, start: &[f64], solver: &'a Solver) -> Result<Solution> {
    let (method, rule) = choose(&function, start.len(), solver);
    let automatic = solver.method == Method::Automatic;
    if (method, rule) == (Method::Newton, StepRule::TrustRegion) || start.is_empty() {
        let mut run = Run::begin(function, start, solver, Order::Hessian)?;
        if run.function.is_likelihood() {
            run.default_limit = 1_000;
        }
        let (stop, kink) = confirm(&mut run, true, None)?;
        return run.succeed(stop, kink);
    }
    let dense = start.len() <= FEW || function.is_likelihood();
    let mut stepper = stepper(&function, method, rule, solver);
    let mut run = Run::begin(function, start, solver, stepper.order())?;
    match method {
        Method::Gradient | Method::Custom => run.default_limit = 100_000,
        Method::Sgd { .. } | Method::Adam { .. } => run.default_limit = 1_000,
        Method::GaussNewton if automatic => run.patience = 1_000,
        _ if automatic && dense => run.patience = 50,
        _ if automatic => run.patience = if start.len() <= MANY { 500 } else { 5_000 },
        _ => {}
    }
    let halt = run.drive(stepper.as_mut())?;
    drop(stepper);
    run.patience = usize::MAX;
    let stochastic = matches!(method, Method::Sgd { .. } | Method::Adam { .. });
    match &halt {
        Halt::Limit(Cause::IterationLimit { .. }) if stochastic => {}
        Halt::Limit(cause) => return Err(run.fail(cause.clone())),
        _ => {}
    }
    if !(automatic && matches!(halt, Halt::Slow | Halt::Stalled)) {
        run.start_verifying();
    }
    let (stop, kink) =
        if stochastic || matches!(method, Method::Gradient | Method::NewtonRaphson | Method::Custom) {
            confirm_arrival(&mut run, dense, halt, if stochastic { 0.05 } else { 1e-3 })?
        } else {
            confirm(&mut run, dense, Some(halt))?
        };
    run.succeed(stop, kink)
}

/// Resolves the default.
fn choose(function: &Function, n: usize, solver: &Solver) -> (Method, StepRule) {
    let (method, rule) = match solver.method {
        Method::Automatic if function.profile.residuals.is_some() && n <= DENSE_RESIDUAL_LIMIT => {
            (Method::GaussNewton, StepRule::TrustRegion)
        }
        Method::Automatic
            if n <= HANDFUL || function.is_likelihood() || solver.step == Some(StepRule::TrustRegion) =>
        {
            (Method::Newton, StepRule::TrustRegion)
        }
        Method::Automatic => (Method::Lbfgs, StepRule::StrongWolfe),
        method => (method, StepRule::StrongWolfe),
    };
    (method, solver.step.unwrap_or(rule))
}

fn stepper(function: &Function, method: Method, rule: StepRule, solver: &Solver) -> Box<dyn Stepper> {
    let batched = |update, rate| {
        Box::new(Stochastic::new(update, rate, function.profile.rows.unwrap_or(0), solver.batches))
    };
    let heading: Box<dyn Heading> = match (method, &solver.custom) {
        (Method::Sgd { rate, momentum }, _) => return batched(stochastic::momentum(momentum), rate),
        (Method::Adam { rate }, _) => return batched(stochastic::adam(), rate),
        (Method::GaussNewton, _) if rule == StepRule::TrustRegion => {
            return Box::<TrustRegion<GaussNewton<true>>>::default();
        }
        (Method::GaussNewton, _) => Box::<ToMinimum<GaussNewton<false>>>::default(),
        (Method::Newton | Method::Automatic, _) => Box::<ToMinimum<Newton>>::default(),
        (Method::NewtonRaphson, _) => Box::new(newton_raphson::NewtonRaphson),
        (Method::NewtonCg, _) => Box::<newton_cg::NewtonCg>::default(),
        (Method::Bfgs, _) => Box::<bfgs::Bfgs>::default(),
        (Method::Lbfgs, _) => Box::<lbfgs::Lbfgs>::default(),
        (Method::Bhhh, _) => Box::<bhhh::Bhhh>::default(),
        (Method::Custom, Some(create)) => Box::new(Custom(create())),
        (Method::Gradient | Method::Custom, _) => Box::new(Custom(Box::new(gradient::SteepestDescent))),
    };
    Box::new(LineSearch::new(heading, rule))
}

/// Alternates Newton's method and the verdict until there is a minimum or a cause. `ended` is how an earlier
/// solver halted. Returns the test passed and whether the minimum is a kink.
fn confirm(run: &mut Run, mut dense: bool, mut ended: Option<Halt>) -> Result<(StopReason, bool)> {
    let (mut rule, mut edge) = (None, None);
    for _ in 0..ROUNDS {
        if let Some(Halt::Rule(reason)) = ended {
            rule = Some(reason);
            run.start_verifying();
        }
        let halt = match ended.take() {
            Some(halt @ Halt::Converged { .. }) => halt,
            _ if dense => run.drive(&mut TrustRegion::<Newton>::default())?,
            Some(Halt::Idle | Halt::Rule(_)) if let Some(halt) = verdict::converged_without_hessian(run)? => {
                halt
            }
            _ if run.state.point.len() <= MANY => {
                dense = true;
                continue;
            }
            _ => {
                let halt = run.drive(&mut LineSearch::new(
                    Box::<newton_cg::NewtonCg>::default(),
                    StepRule::StrongWolfe,
                ))?;
                if matches!(halt, Halt::Idle) {
                    verdict::converged_without_hessian(run)?.unwrap_or(halt)
                } else {
                    halt
                }
            }
        };
        match halt {
            Halt::Limit(cause) => return Err(run.fail(cause)),
            Halt::Rule(_) => ended = Some(halt),
            _ => match verdict::examine(run, &halt, dense)? {
                (Finding::Minimum { kink }, reason) => return Ok((rule.unwrap_or(reason), kink)),
                (Finding::Failure(cause), _) => return Err(run.fail(cause)),
                (Finding::Slid(cause), _) => edge = Some(cause),
                (Finding::Resume, _) => {}
            },
        }
    }
    Err(run.fail(edge.unwrap_or_else(|| Cause::Stalled { gradient_norm: run.gradient_norm() })))
}

/// [`confirm`] for the textbook methods, which are run to be compared: the verdict may polish their result,
/// but must not do more than the given `share` of their work.
fn confirm_arrival(run: &mut Run, dense: bool, halt: Halt, share: f64) -> Result<(StopReason, bool)> {
    if dense && let Some(names) = verdict::saddle(run)? {
        return Err(run.fail(Cause::Saddle { names }));
    }
    let short = match &halt {
        Halt::Limit(cause) => run.fail(cause.clone()),
        _ => run.fail(Cause::Stalled { gradient_norm: run.gradient_norm() }),
    };
    let (point, value) = (run.state.point.clone(), run.state.value());
    let verdict = confirm(run, dense, Some(halt))?;
    let allowed = share * run.trail.gain(&run.state) + if run.function.is_likelihood() { share } else { 0.0 };
    let near = value - run.state.value() <= allowed + 100.0 * run.state.noise
        || run.trail.is_negligible(&point, &difference(&run.state.point, &point), 1e-5);
    if near { Ok(verdict) } else { Err(short) }
}
