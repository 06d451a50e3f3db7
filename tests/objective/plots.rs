//! Plots, and comparisons of solvers.

use hessia::optimize::{Comparison, Cost, plot_convergence};
use hessia::prelude::*;
use hessia::solve::History;

use crate::listings::rosenbrock;
use crate::{assert_close, assert_fails};

#[test]
fn names_stay_text_and_a_plot_is_saved() -> hessia::Result<()> {
    let (objective, history) = (rosenbrock::with(100.0), History::new());
    objective.minimize_with(&[-1.2, 1.0], Solver::bfgs().observe(history.clone()))?;
    let runs = [("a<b> & \"c\"\u{0}", &history)];
    let folder = tempfile::tempdir().unwrap();
    for plot in [objective.plot_paths(runs)?, plot_convergence(runs)] {
        assert!(plot.svg().contains("a&lt;b&gt; &amp; &quot;c&quot; ") && !plot.svg().contains('\u{0}'));
        plot.save(folder.path().join("plot.svg"))?;
        assert_eq!(std::fs::read_to_string(folder.path().join("plot.svg")).unwrap(), plot.svg());
        assert_fails(plot.save(folder.path().join("absent/plot.svg")), &["cannot write", "absent"]);
    }
    assert_fails(objective.plot_paths([("unused", &History::new())]), &["2 variables"]);
    Ok(())
}

#[test]
fn a_comparison_lists_failures_beside_successes() -> hessia::Result<()> {
    let reckless = Solver::gradient_descent(StepRule::Fixed(1.0));
    let mut comparison = Comparison::new([
        ("Newton", Solver::trust_region()),
        ("reckless", reckless),
        ("LM", Solver::levenberg_marquardt()),
    ]);
    comparison.minimize("valley", &rosenbrock::with(100.0), &[-1.2, 1.0])?;
    let [newton, reckless, unsuitable] = comparison.trials() else { panic!("{comparison}") };
    assert!(newton.outcome.is_ok() && newton.shortfall == 0.0 && unsuitable.value.is_nan());
    assert_close(reckless.shortfall, 24.2, 1e-12);
    assert!(comparison.to_string().contains("failed: the iterates diverge"));
    assert!(comparison.plot_profile(Cost::Time).svg().contains("reckless"));
    assert_fails(comparison.minimize("short", &rosenbrock::with(1.0), &[0.0]), &["at least 2"]);
    assert_eq!(comparison.trials().len(), 3);
    Ok(())
}
