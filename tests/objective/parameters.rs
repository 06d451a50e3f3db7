//! Constraints, and structs with vectors, matrices and other structs in them.

use hessia::nalgebra::{DMatrix, Matrix2};
use hessia::parameters::Constraint;
use hessia::prelude::*;

use crate::{assert_all_close, assert_close, assert_fails};

#[test]
fn every_link_undoes_its_inverse() {
    let cases: [(Constraint, &[f64]); 10] = [
        (Constraint::Free, &[-1.0, 2.0]),
        (Constraint::Positive, &[1e-300, 3.0]),
        (Constraint::Unit, &[1e-20, 0.999]),
        (Constraint::Between(-1.0, 3.0), &[-0.5, 2.0]),
        (Constraint::Closed { lower: 0.0, upper: f64::INFINITY }, &[0.0, 5.0]),
        (Constraint::Ordered, &[-2.0, 0.5, 7.0]),
        (Constraint::Simplex, &[0.2, 0.7, 0.1]),
        (Constraint::Simplex, &[1.0]),
        (Constraint::Covariance, &[4.0, 1.0, -1.0, 1.0, 3.0, 0.5, -1.0, 0.5, 2.0]),
        (Constraint::Correlation, &[1.0, 0.3, -0.6, 0.3, 1.0, 0.2, -0.6, 0.2, 1.0]),
    ];
    for (constraint, natural) in cases {
        let free = constraint.unconstrain(natural).unwrap();
        assert_eq!(free.len(), constraint.free_len(natural.len()));
        let mut again = vec![0.0; natural.len()];
        constraint.constrain(&free, &mut again);
        assert_all_close(&again, natural, 1e-13);
        let json = serde_json::to_string(&constraint).unwrap();
        assert_eq!(serde_json::from_str::<Constraint>(&json).unwrap(), constraint);
    }
}

#[test]
fn values_outside_a_constraint_have_no_free_variables() {
    let cases: [(Constraint, &[f64]); 11] = [
        (Constraint::Free, &[f64::NAN]),
        (Constraint::Positive, &[0.0]),
        (Constraint::Unit, &[1.0]),
        (Constraint::Between(-1.0, 3.0), &[4.0]),
        (Constraint::Closed { lower: 0.0, upper: 1.0 }, &[-0.1]),
        (Constraint::Ordered, &[1.0, 1.0]),
        (Constraint::Simplex, &[0.5, 0.6]),
        (Constraint::Simplex, &[1.5, -0.5]),
        (Constraint::Covariance, &[1.0, 2.0, 2.0, 1.0]),
        (Constraint::Covariance, &[1.0, 0.1, 0.2, 1.0]),
        (Constraint::Correlation, &[2.0, 0.0, 0.0, 1.0]),
    ];
    for (constraint, natural) in cases {
        assert_eq!(constraint.unconstrain(natural), None, "{constraint}");
    }
}

#[derive(Parameters, Debug)]
struct Component<D>(D, #[between(-1, 1)] D);

#[derive(Parameters, Debug)]
struct Everything<'a, D, const N: usize> {
    label: &'a str,
    #[ordered]
    cuts: Vec<D>,
    #[simplex]
    transitions: [[D; N]; N],
    #[covariance]
    spread: Matrix2<D>,
    components: [Component<D>; 2],
    #[at_least(0)]
    #[at_most(2.5)]
    clipped: [D; 2],
}

fn start() -> Everything<'static, f64, 2> {
    Everything {
        label: "kept",
        cuts: vec![0.0, 1.0, 2.0],
        transitions: [[0.5; 2]; 2],
        spread: Matrix2::identity(),
        components: [Component(0.0, 0.0), Component(0.0, 0.0)],
        clipped: [1.0, 1.0],
    }
}

/// A sum of separate problems whose optima are known: squares, multinomial counts and a normal covariance.
#[objective]
fn misfit<D: Real>(p: &Everything<'static, D, 2>) -> D {
    let square = |x: D, target: f64| (x - target).powi(2);
    let cuts: D = p.cuts.iter().zip([-3.0, 0.5, 4.0]).map(|(&x, target)| square(x, target)).sum();
    let counts: D =
        p.transitions.as_flattened().iter().zip([9.0, 1.0, 2.0, 6.0]).map(|(p, n)| n * p.ln()).sum();
    let (a, b, c) = (p.spread[(0, 0)], p.spread[(0, 1)], p.spread[(1, 1)]);
    let determinant = a * c - b * b;
    let normal = determinant.ln() + (4.0 * c - 2.0 * 1.5 * b + 2.0 * a) / determinant;
    let components: D = p.components.iter().map(|Component(x, y)| square(*x, 7.0) + square(*y, -0.25)).sum();
    cuts - counts + normal + components + square(p.clipped[0], -1.0) + square(p.clipped[1], 9.0)
}

#[test]
fn vectors_matrices_and_nested_structs() -> hessia::Result<()> {
    let best = misfit::with().minimize(&start())?;
    let point = &best.point;
    assert_eq!(point.label, "kept");
    assert_all_close(&point.cuts, &[-3.0, 0.5, 4.0], 1e-8);
    assert_all_close(point.transitions.as_flattened(), &[0.9, 0.1, 0.25, 0.75], 1e-8);
    assert_all_close(point.spread.as_slice(), &[4.0, 1.5, 1.5, 2.0], 1e-8);
    assert_all_close(&[point.components[1].0, point.components[1].1], &[7.0, -0.25], 1e-8);
    assert_eq!(
        (point.clipped, &best.on_bound[..]),
        ([0.0, 2.5], &["clipped[0]", "clipped[1]"].map(String::from)[..])
    );

    let names = misfit::with().names(point)?;
    assert_eq!(
        [&names[2], &names[5], &names[8], &names[14]],
        ["cuts[2]", "transitions[1][0]", "spread[0][1]", "components[1].1"]
    );
    assert!(best.to_string().contains("on its bound"));
    Ok(())
}

#[test]
fn parts_of_a_struct_are_held_and_bounded_by_name() -> hessia::Result<()> {
    let objective =
        misfit::with().hold("transitions[1]").fix("components[0]", 0.5).bound("components[1].1", 0.1..);
    let Everything { transitions, components: [fixed, bounded], .. } = objective.minimize(&start())?.point;
    assert_eq!((transitions[1], fixed.0, fixed.1, bounded.1), ([0.5, 0.5], 0.5, 0.5, 0.1));
    assert_close(transitions[0][0], 0.9, 1e-8);
    Ok(())
}

#[test]
fn starts_and_limits_that_cannot_be_used() {
    let with = misfit::with;
    assert_fails(with().minimize(&Everything { cuts: vec![1.0, 0.0], ..start() }), &["`cuts`", "increasing"]);
    assert_fails(
        with().minimize(&Everything { clipped: [1.0, 3.0], ..start() }),
        &["`clipped[1]`", "at most 2.5", "3.0"],
    );
    assert_fails(with().minimize(&[0.0; 17]), &["flat list"]);
    assert_fails(with().hold("cuts[1]").minimize(&start()), &["`cuts`", "all or none"]);
    assert_fails(with().bound("cuts", 0.0..).minimize(&start()), &["`cuts`", "bounded"]);
    assert_fails(with().hold("clipped[2]").minimize(&start()), &["no variable `clipped[2]`"]);
    assert_fails(with().hold("clipt[1]").minimize(&start()), &["did you mean `clipped[1]`"]);
    assert_fails(with().hold(17).minimize(&start()), &["no variable 17"]);
    assert_fails(with().fix("components[0].1", 1.0).minimize(&start()), &["no value of `components[0].1`"]);
    assert_fails(with().bound("clipped", f64::NAN..).minimize(&start()), &["no value of `clipped[0]`"]);
    assert_fails(with().bounds(&[0.0], &[1.0]).minimize(&start()), &["bounds has 1", "17 variables"]);
}

#[derive(Parameters)]
struct Dependence<D> {
    #[correlation]
    matrix: DMatrix<D>,
}

#[objective]
fn distance<D: Real>(p: Dependence<D>, target: &DMatrix<f64>) -> D {
    p.matrix.iter().zip(target).map(|(x, target)| (x - target).powi(2)).sum()
}

#[test]
fn a_correlation_matrix_of_a_size_known_at_run_time() -> hessia::Result<()> {
    let target = DMatrix::from_fn(4, 4, |i, j| (-0.6f64).powi(i.abs_diff(j) as i32));
    let best = distance::with(&target).minimize(&Dependence { matrix: DMatrix::identity(4, 4) })?;
    assert_all_close(best.point.matrix.as_slice(), target.as_slice(), 1e-8);
    assert_fails(
        distance::with(&target).minimize(&Dependence { matrix: DMatrix::identity(1, 4) }),
        &["square"],
    );
    Ok(())
}
