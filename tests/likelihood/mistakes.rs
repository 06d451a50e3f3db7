//! Options and tables that do not suit the model.

use hessia::families::{garch, logit, normal, weibull};
use hessia::prelude::*;

use super::*;

fn lifetimes() -> Table<'static> {
    let time = [5.0, 8.0, 3.0, 9.0, 4.0, 7.0];
    table(&[
        ("time", &time),
        ("event", &[1.0, 1.0, 0.0, 1.0, 1.0, 1.0]),
        ("dose", &D),
        ("gaps", &[f64::NAN; 6]),
    ])
}

#[test]
fn each_mistake_is_named_with_its_remedy() {
    let cases = [
        (weibull::model().formula("scale ~ dosee"), "`dose`"),
        (weibull::model().formula("scael ~ dose"), "the nearest is `scale`"),
        (weibull::model().formula("scale ~ dose +"), "^"),
        (
            weibull::model().formula("event ~ dose"),
            "could be the response or a data argument other than the first",
        ),
        (weibull::model().formula("time ~ dose").formula("scale ~ 1"), "`scale` has two formulas"),
        (weibull::model().formula("scale ~ gaps"), "no rows to fit: each of the 6 rows lacks"),
        (weibull::model().column("tim", "time"), "no data argument called `tim`"),
        (weibull::model().column("time", "dose").formula("gaps ~ 1"), "bound to both `dose` and `gaps`"),
        (weibull::model().start("shape", -1.0), "`shape` cannot be -1: it must be positive"),
        (weibull::model().fix("shape:dose", 1.0), "no coefficient called `shape:dose`"),
        (weibull::model().baseline("dose", "0"), "no column of the model called `dose`"),
        (weibull::model().group("dose"), "takes one row at a time"),
        (weibull::model().nodes(5), "add `(1 | group)`"),
        (weibull::model().formula("time ~ (1 | dose)").nodes(0), "from 1 to 100"),
        (weibull::model().loss(Huber(1.0)), "a loss for a likelihood"),
        (weibull::model().sampling_weights("time").covariance(Covariance::Observed), "with sampling weights"),
        (weibull::model().ridge(-1.0, ["shape:(Intercept)"]), "at least 0"),
        (logit::model(), "needs a column `y`"),
        (garch::model().formula("time ~ 1").formula("alpha ~ dose"), "`alpha` has a closed bound"),
    ];
    for (model, expected) in cases {
        let message = model.fit(&lifetimes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}

#[test]
fn a_left_side_that_is_a_column_and_a_parameter_is_refused() {
    let data = lifetimes().with("scale", [1, 2, 3, 4, 5, 6]).unwrap();
    assert!(
        weibull::model().formula("scale ~ dose").fit(&data).unwrap_err().to_string().contains("formula_for")
    );
    assert!(
        weibull::model().formula_for("scale", "dose").fit(&data).unwrap().coefficient("scale:dose").is_ok()
    );
}

#[test]
fn an_empty_table_and_a_negative_weight_are_errors() {
    assert!(
        normal::model().fit(&table(&[("y", &[])])).unwrap_err().to_string().contains("the table is empty")
    );
    let data = table(&[("y", &[1.0, 2.0]), ("w", &[1.0, -1.0])]);
    assert!(
        normal::model()
            .frequency_weights("w")
            .fit(&data)
            .unwrap_err()
            .to_string()
            .contains("`w` is -1 in row 2")
    );
}

#[test]
fn only_the_columns_in_use_drop_rows() {
    let data = lifetimes().with("age", [Some(50), None, Some(61), Some(47), None, Some(70)]).unwrap();
    assert_eq!(weibull::model().formula("time ~ dose").fit(&data).unwrap().rows(), 6);
    let fit = weibull::model().formula("time ~ age").fix("shape", 1.0).fit(&data).unwrap();
    assert_eq!(
        (fit.dropped(), fit.rows_used(&data).unwrap()),
        (&[("age".to_owned(), 2)][..], vec![0, 2, 3, 5])
    );
}

#[test]
fn a_hessian_too_large_to_hold_is_refused_at_once() {
    let ids: Vec<f64> = (0..30_000).map(f64::from).collect();
    let message = normal::model()
        .formula("y ~ factor(id)")
        .fit(&table(&[("y", &ids), ("id", &ids)]))
        .unwrap_err()
        .to_string();
    assert!(message.contains("limit of 10000") && message.contains("random intercept"), "{message}");
}

#[test]
fn models_and_fits_cross_threads() {
    let (model, data) = (weibull::model().formula("time ~ dose"), lifetimes());
    let fits: [Fit; 2] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| model.fit(&data).unwrap())).map(|fit| fit.join().unwrap())
    });
    assert_eq!(fits[0].to_json(), fits[1].to_json());
}

#[test]
fn a_wrong_sign_and_a_missing_data_attribute_are_suggested() {
    #[likelihood]
    fn negated<D: Real>(#[data] time: D, #[positive] rate: D) -> D {
        rate * time - rate.ln()
    }
    #[likelihood]
    fn unmarked<D: Real>(#[data] time: D, dose: D, #[positive] rate: D) -> D {
        rate.ln() + dose - rate * dose.exp() * time
    }
    for (model, advice) in [(negated::model(), "check its sign"), (unmarked::model(), "write `#[data] dose`")]
    {
        let message = model.fit(&lifetimes()).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
}
