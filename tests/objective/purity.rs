//! Recordings nest and unwind, and a function that changes is not replayed as if it had not.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hessia::prelude::*;
use rayon::prelude::*;

use crate::{assert_all_close, assert_fails};

#[objective]
fn bowl<D: Real>(x: &[D], centre: &(dyn Fn() -> f64 + Sync)) -> D {
    let first = x[0] * x[0];
    let centre = centre();
    first + x[1..].iter().map(|x| (x - centre).powi(2)).sum::<D>()
}

#[test]
fn a_function_may_optimise_inside_even_if_that_panics() -> hessia::Result<()> {
    let inner = || {
        let failed = catch_unwind(AssertUnwindSafe(|| bowl::with(&|| panic!("inside")).gradient(&[0.0; 6])));
        assert!(failed.is_err());
        bowl::with(&|| 3.0).minimize(&[1.0; 6]).unwrap().point[1]
    };
    assert_all_close(
        bowl::with(&inner).gradient(&[1.0; 5])?.as_slice(),
        &[2.0, -4.0, -4.0, -4.0, -4.0],
        1e-9,
    );
    Ok(())
}

#[test]
fn one_objective_serves_many_threads_that_steal_work() {
    let centre = || (0..64).into_par_iter().map(f64::from).sum();
    let objective = bowl::with(&centre);
    (0..200).into_par_iter().map(f64::from).for_each(|x| {
        assert_eq!(objective.gradient(&[x; 5]).unwrap()[4], 2.0 * (x - 2016.0));
    });
}

#[objective]
fn threaded<D: Real>(x: &[D], only_compares: bool) -> D {
    let first = x[0];
    let elsewhere = move || if only_compares { D::from(f64::from(first > 0.0)) } else { first * first };
    std::thread::spawn(elsewhere).join().unwrap() + x[1] * x[1]
}

#[test]
fn a_recorded_number_on_another_thread_is_an_error() -> hessia::Result<()> {
    for only_compares in [false, true] {
        assert_fails(threaded::with(only_compares).gradient(&[1.0; 5]), &["another thread"]);
    }
    // Jets carry their own derivatives, wherever they go.
    assert_all_close(&threaded::with(false).minimize(&[1.0, 1.0])?.point, &[0.0, 0.0], 1e-9);
    Ok(())
}

#[objective]
fn drifting<D: Real>(x: &[D], calls: &Cell<f64>) -> D {
    calls.set(calls.get() + 1.0);
    x.iter().map(|x| (x - calls.get()).powi(2)).sum()
}

#[test]
fn a_function_that_changes_during_a_search_is_called_impure() {
    for n in [1, 8] {
        assert_fails(drifting::with(&Cell::new(0.0)).minimize(&vec![0.0; n]), &["impure"]);
    }
}

#[test]
fn data_that_change_between_calls_are_seen() -> hessia::Result<()> {
    #[objective]
    fn linear<D: Real>(x: &[D], slope: &Cell<f64>) -> D {
        x.iter().map(|x| slope.get() * x).sum()
    }
    let slope = Cell::new(0.0);
    let objective = linear::with(&slope);
    for value in [1.0, 1.0, 2.0] {
        slope.set(value);
        assert_eq!(objective.gradient(&[0.0; 6])?[5], value);
    }
    Ok(())
}

#[test]
fn a_function_without_branches_is_recorded_once() -> hessia::Result<()> {
    #[objective]
    fn counted<D: Real>(x: &[D], calls: &Cell<usize>) -> D {
        calls.set(calls.get() + usize::from(size_of::<D>() > size_of::<f64>()));
        x.chunks(2).map(|pair| crate::listings::rosenbrock(pair, 100.0)).sum()
    }
    let calls = Cell::new(0);
    counted::with(&calls).minimize(&[-1.2, 1.0].repeat(5))?;
    assert_eq!(calls.get(), 1);
    Ok(())
}
