//! Plots, and comparisons of solvers.

use hessia::optimize::{Comparison, Cost, plot_convergence};
use hessia::plot::{Axis, Chart, Grid, Mark};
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
fn contours_of_a_bowl_are_closed_circles() {
    let lines = Grid::new((-2.0, 2.0), (-2.0, 2.0), |x, y| x * x + y * y).contours(&[1.01, 2.25]);
    assert_eq!(lines.len(), 2);
    for (line, level) in lines.iter().zip([1.01, 2.25]) {
        assert_eq!(line.first(), line.last());
        line.iter().for_each(|(x, y)| assert_close(x * x + y * y, level, 1e-3));
    }
}

#[test]
fn any_numbers_give_a_small_picture_with_ticks() {
    let extremes =
        [0.0, 5e-324, 1e-200, 1.0, 1.0 + f64::EPSILON, 1e299, f64::MAX, -f64::MAX, f64::INFINITY, f64::NAN];
    for (a, b) in extremes.into_iter().flat_map(|a| extremes.map(|b| (a, b))) {
        let mut chart = Chart::new("", Axis::linear(""), Axis::logarithmic(""));
        chart.add("", Mark::Path(vec![(a, a), (b, b)])).add("", Mark::Band(vec![(a, a, b), (b, a, b)]));
        let plot = chart.add("", Mark::Intervals(vec![(a, a, b)])).plot();
        assert!(plot.svg().len() < 20_000 && !plot.svg().contains("NaN"), "{a} {b}");
        assert!(plot.svg().matches("<text").count() > 4, "{a} {b}");
    }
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
