//! The forward types against num-dual's own rules, and their shortcuts against the table.

use hessia::real::prelude::*;
use hessia::real::{Jet, Number, Primitive};
use num_dual::{Dual64, HyperDual64};

use crate::{assert_close, triple};

fn tangle<D: DualNum<Primitive = f64> + Copy>(x: &[D]) -> D {
    x.iter().fold(D::from(0.7), |state, &x| {
        let mixed = (state * x - 0.3).sin() / (x.sqrt() + state.exp()) + state.atan2(x) * 2.0;
        (mixed.powi(2) + x.powd(state) / 3.0 - (-x).recip()).ln() + 1.5
    })
}

fn check<const N: usize>() {
    let at = |k: usize| 0.4 + 0.3 * k as f64;
    let jet = tangle(&std::array::from_fn::<_, N, _>(|k| Jet::<N>::variable(at(k), k)));
    for (i, j) in (0..N).flat_map(|i| (0..N).map(move |j| (i, j))) {
        let seeds: [_; N] =
            std::array::from_fn(|k| HyperDual64::new(at(k), (k == i).into(), (k == j).into(), 0.0));
        let parts = |y: HyperDual64| [y.re, y.eps1, y.eps2, y.eps1eps2];
        let expected = parts(tangle(&seeds));
        assert_close([jet.value(), jet.gradient(i), jet.gradient(j), jet.hessian(i, j)], expected);
        assert_close(parts(tangle(&seeds.map(Number)).0), expected);
        let dual = tangle(&seeds.map(|seed| Number(Dual64::new(seed.re, seed.eps1)))).0;
        assert_close([dual.re, dual.eps], [expected[0], expected[1]]);
    }
}

#[test]
fn forward_types_agree_with_num_dual() {
    for check in [check::<1>, check::<2>, check::<3>, check::<4>, check::<5>] {
        check();
    }
}

#[test]
fn shortcuts_agree_with_the_table() {
    use Primitive::{Abs, Exp, Ln, Powi, Recip, Sqrt};
    use hessia::real::Algebra;
    for primitive in [Powi(2), Powi(5), Abs, Recip, Exp, Ln, Sqrt] {
        for at in [1e-50, 0.3, 40.0] {
            let table = triple(at, |x| Real::apply(primitive, &[x]));
            assert_close(triple(at, |x| Number(x.0.unary(primitive))), table);
        }
    }
    assert_close(
        triple(0.3, |x| 2.0 / x - (1.0 - x)),
        triple(0.3, |x| Jet::from(2) / x - (Jet::from(1) - x)),
    );
    assert_close(triple(0.3, |x| 1.0 % x + x % 0.25), [0.15, -2.0, 0.0]);
}
