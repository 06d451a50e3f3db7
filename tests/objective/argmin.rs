//! argmin's solvers on a hessia objective.

use argmin::core::{Error, Executor, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use argmin::solver::trustregion::{Steihaug, TrustRegion};

use crate::listings::{Decay, rosenbrock, squared_error};
use crate::{assert_all_close, assert_fails};

#[test]
fn lbfgs_on_a_struct_with_a_link() -> Result<(), Error> {
    let objective = squared_error::with(&[(0.0, 8.0), (1.0, 4.0), (2.0, 2.0)]);
    let problem = objective.for_argmin(&Decay { level: 5.0, rate: 1.0 })?;
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 7);
    let run = Executor::new(&problem, solver)
        .configure(|state| state.param(problem.start()).max_iters(100))
        .run()?;
    let best = problem.point(run.state.get_best_param().unwrap())?;
    assert_all_close(&[best.level, best.rate], &[8.0, 2f64.ln()], 1e-7);
    Ok(())
}

#[test]
fn trust_region_on_the_exact_hessian() -> Result<(), Error> {
    let objective = rosenbrock::with(100.0);
    let problem = objective.for_argmin(&[-1.2, 1.0])?;
    let executor = Executor::new(&problem, TrustRegion::new(Steihaug::new().with_max_iters(10)));
    let run =
        executor.configure(|state| state.param(problem.start()).max_iters(100).target_cost(1e-20)).run()?;
    assert_all_close(&problem.point(run.state.get_best_param().unwrap())?, &[1.0, 1.0], 1e-8);
    Ok(())
}

#[test]
fn closed_bounds_are_refused() {
    assert_fails(rosenbrock::with(1.0).bound(0, 0.0..).for_argmin(&[1.0, 1.0]), &["closed bounds"]);
}
