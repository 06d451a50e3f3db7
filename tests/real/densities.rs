//! Log-densities against SciPy.

use hessia::real::density::*;
use hessia::real::matrix::Cholesky;

fn evaluate(name: &str, x: &[f64]) -> f64 {
    macro_rules! call {
        ($($indices:tt: $($function:ident)*;)*) => {
            match name {
                $($(stringify!($function) => call!(@one $function $indices),)*)*
                "dirichlet" => dirichlet(&x[..3], &x[3..]),
                _ => multivariate_normal(&x[..2], &x[2..4], &Cholesky::new(&[&x[4..5], &x[5..]])),
            }
        };
        (@one $function:ident [$($index:literal)*]) => { $function($(x[$index]),*) };
    }
    call! {
        [0 1]: exponential bernoulli bernoulli_logit poisson;
        [0 1 2]: normal log_normal cauchy laplace logistic gamma beta weibull gumbel binomial negative_binomial;
        [0 1 2 3]: student_t gev beta_binomial;
    }
}

#[test]
fn densities_match_scipy_inside_at_the_ends_of_and_outside_their_supports() {
    for line in include_str!("tables/densities.txt").lines() {
        let fields: Vec<&str> = line.split("; ").collect();
        let arguments: Vec<f64> = fields[1].split(' ').map(|number| number.parse().unwrap()).collect();
        let (actual, expected) = (evaluate(fields[0], &arguments), fields[2].parse::<f64>().unwrap());
        assert!(actual == expected || (actual - expected).abs() < 1e-13 * expected.abs(), "{line}: {actual}");
    }
}

#[test]
fn a_parameter_out_of_range_is_never_finite() {
    let values = [
        normal(1.0, 0.0, -1.0),
        student_t(0.1, 0.0, 1.0, -3.0),
        gamma(1.0, -0.5, 1.0),
        beta(0.5, -0.5, 2.0),
        weibull(1.0, -1.0, -2.0),
        bernoulli(true, 1.5),
        binomial(0, -0.5, 3),
        poisson(0, -1.0),
        negative_binomial(0, -0.5, 2.0),
        beta_binomial(1, -0.5, 2.0, 3),
        dirichlet(&[0.5, 0.5], &[-0.5, 2.0]),
    ];
    assert!(!values.iter().any(|value: &f64| value.is_finite()), "{values:?}");
}
