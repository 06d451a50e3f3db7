//! Small matrices against closed forms.

use hessia::real::Jet;
use hessia::real::matrix::{Cholesky, ln_abs_determinant, solve};
use hessia::real::prelude::*;

use crate::{assert_close, triple};

fn equicorrelation<D: Real>(rho: D) -> [[D; 3]; 3] {
    std::array::from_fn(|i| std::array::from_fn(|j| if i == j { D::one() } else { rho }))
}

#[test]
fn equicorrelation_has_its_known_determinant_and_inverse() {
    let determinant = triple(0.3, |rho| 2.0 * (1.0 - rho).ln() + (1.0 + 2.0 * rho).ln());
    assert_close(triple(0.3, |rho| Cholesky::new(&equicorrelation(rho)).ln_determinant()), determinant);
    assert_close(triple(0.3, |rho| ln_abs_determinant(&equicorrelation(rho))), determinant);
    let b = [1, 2, 4].map(Jet::from);
    for i in 0..3 {
        let expected = triple(0.3, |rho| (b[i] - 7.0 * rho / (1.0 + 2.0 * rho)) / (1.0 - rho));
        assert_close(triple(0.3, |rho| Cholesky::new(&equicorrelation(rho)).solve(&b)[i]), expected);
        assert_close(triple(0.3, |rho| solve(&equicorrelation(rho), &b)[i]), expected);
    }
}

#[test]
fn a_zero_pivot_is_exchanged() {
    let first = |a: Jet<1>| solve(&[[a, 2.into()], [3.into(), 1.into()]], &[Jet::from(4), 5.into()])[0];
    assert_close(triple(0.0, first), triple(0.0, |a| -6.0 / (a - 6.0)));
}

#[test]
fn an_indefinite_matrix_has_no_cholesky_factor() {
    assert!(Cholesky::new(&equicorrelation(-0.6)).ln_determinant().is_nan());
}
