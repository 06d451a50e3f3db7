//! Parameters that are vectors or matrices.

use hessia::error::ModelError;
use hessia::prelude::*;

use crate::support::*;
use crate::{numbers, summarised};

fn entries(fit: &Fit, names: &[&str]) -> Vec<f64> {
    with_errors(names.iter().map(|name| fit.parameter(name).unwrap()))
}

#[likelihood]
fn ordered_probit<D: Real>(#[data] y: Level, #[no_intercept] eta: D, #[ordered(y)] cut: &[D]) -> D {
    let below = |level: usize| (cut[level] - eta).normal_cdf();
    match y.index() {
        0 => below(0).ln(),
        level if level == cut.len() => (1.0 - below(level - 1)).ln(),
        level => (below(level) - below(level - 1)).ln(),
    }
}

#[test]
fn cuts_follow_the_order_of_the_levels() -> hessia::Result<()> {
    const WORDS: [&str; 4] = ["poor", "fair", "good", "excellent"];
    let words: Vec<&str> = numbers("grade").into_iter().map(|grade| WORDS[grade as usize - 1]).collect();
    let (table, model) = (rows().with("word", words)?, ordered_probit::model().formula("word ~ x"));
    assert!(matches!(refusal(model.fit(&table)), ModelError::UnorderedLevels { .. }));
    assert_as_in_r(&summarised(&model.fit(&table.with_levels("word", WORDS)?)?), "ordered_probit");
    Ok(())
}

#[likelihood]
fn categorical<D: Real>(#[data] g: Level, #[simplex(g)] p: &[D]) -> D {
    p[g.index()].ln()
}

#[test]
fn a_simplex_gives_shares_or_a_multinomial_logit() -> hessia::Result<()> {
    assert_as_in_r(&summarised(&categorical::model().formula("p ~ x").fit(&rows())?), "multinomial");
    let (fit, sites) = (categorical::model().column("g", "site").fit(&rows())?, numbers("site"));
    assert_eq!(fit.parameters().len(), 24);
    for (site, (_, found)) in (1..).zip(fit.parameters()) {
        let share = sites.iter().filter(|&&own| own == f64::from(site)).count() as f64 / 240.0;
        assert_close(&with_errors([found]), &[share, (share * (1.0 - share) / 240.0).sqrt()], 1e-6);
    }
    Ok(())
}

#[likelihood]
fn by_level<D: Real>(
    #[data] y: D,
    #[data] g: Level,
    #[per_level(g)] mu: &[D],
    #[per_level(g)]
    #[positive]
    sigma: &[D],
) -> D {
    density::normal(y, mu[g.index()], sigma[g.index()])
}

#[test]
fn an_entry_per_level() -> hessia::Result<()> {
    let fit = by_level::model().fit(&rows())?;
    let found = entries(&fit, &["mu[a]", "mu[b]", "mu[c]", "sigma[a]", "sigma[b]", "sigma[c]"]);
    assert_as_in_r(&found[..6], "spread_by_level");
    Ok(())
}

#[likelihood]
fn trivariate<D: Real>(
    #[data] y: D,
    #[data] x: D,
    #[data] peak: D,
    mu: [D; 3],
    #[covariance] s: [[D; 3]; 3],
) -> D {
    density::multivariate_normal(&[y, x, peak], &mu, &matrix::Cholesky::new(&s))
}

#[test]
fn a_covariance_matrix() -> hessia::Result<()> {
    let fit = trivariate::model().fit(&rows())?;
    assert_as_in_r(
        &entries(&fit, &["s[0,0]", "s[1,0]", "s[2,0]", "s[1,1]", "s[2,1]", "s[2,2]"]),
        "covariance",
    );
    Ok(())
}

/// By a general solve and determinant, up to a constant.
#[likelihood]
fn correlated<D: Real>(
    #[data] y: D,
    #[data] x: D,
    #[data] peak: D,
    mu: [D; 3],
    #[positive] sigma: [D; 3],
    #[correlation] r: [[D; 3]; 3],
) -> D {
    let z: Vec<D> = [y, x, peak].iter().enumerate().map(|(k, value)| (*value - mu[k]) / sigma[k]).collect();
    let square: D = matrix::solve(&r, &z).iter().zip(&z).map(|(a, b)| *a * b).sum();
    -0.5 * (square + matrix::ln_abs_determinant(&r)) - sigma.iter().map(|sigma| sigma.ln()).sum::<D>()
}

#[test]
fn a_correlation_matrix() -> hessia::Result<()> {
    assert_as_in_r(
        &entries(&correlated::model().fit(&rows())?, &["r[1,0]", "r[2,0]", "r[2,1]"]),
        "correlation",
    );
    Ok(())
}
