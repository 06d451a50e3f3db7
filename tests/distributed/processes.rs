//! Each process is a thread here, with its own sockets on the loopback address.

use std::net::TcpListener;
use std::ops::ControlFlow;
use std::time::Duration;

use hessia::distributed::{Files, Hosts};
use hessia::families::poisson;
use hessia::prelude::*;
use hessia::solve::Iteration;

use crate::{
    HEADER, OTHER_WARM_UP, assert_fails, assert_same, assert_same_with_errors_within, counts, models, parts,
    whole, write,
};

pub fn free_addresses(count: usize) -> Vec<String> {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    listeners.iter().map(|listener| listener.local_addr().unwrap().to_string()).collect()
}

/// What `process` gives in the first `started` processes of `addresses`.
pub fn run<T: Send>(addresses: &[String], started: usize, process: impl Fn(Hosts) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let process = &process;
        let start = |index| scope.spawn(move || process(Hosts::new(addresses, index)));
        (0..started).map(start).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn together<T: Send>(count: usize, process: impl Fn(Hosts) -> T + Sync) -> Vec<T> {
    run(&free_addresses(count), count, process)
}

#[test]
fn three_processes_give_the_fit_of_one() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[3000, 900, 2000]);
    let table = whole(&files);
    let fit_all = |hosts: Hosts| -> Vec<Fit> {
        models().iter().map(|model| model.fit_distributed(&hosts, &files[hosts.index()]).unwrap()).collect()
    };
    let fits = together(3, fit_all);
    for (index, model) in models().iter().enumerate() {
        assert_same(&fits[0][index], &model.fit(&table).unwrap());
        assert!(fits.iter().all(|own| own[index].to_json() == fits[0][index].to_json()));
    }
}

#[test]
fn processes_that_share_only_a_sample_give_the_fit_of_one() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[100_000, 100, 50_000]);
    let model = counts().covariance(Covariance::Sandwich);
    let fits = together(3, |hosts| model.fit_distributed(&hosts, &files[hosts.index()]).unwrap());
    assert_same(&fits[2], &model.fit_files(&files).unwrap());
    assert_same_with_errors_within(&fits[2], &model.fit(&whole(&files)).unwrap(), OTHER_WARM_UP);
}

#[test]
fn shares_may_be_tables_or_files_or_empty() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = parts(folder.path(), &[400, 300, 0, 200]);
    files.push(write(folder.path(), "gaps.csv", &format!("{HEADER}1,1,NA,NA,1,1\n")));
    let mut expected = counts().fit(&whole(&files)).unwrap();
    let fits = together(6, |hosts| match hosts.index() {
        0 => counts().fit_distributed(&hosts, Files::default()),
        1 => counts().fit_distributed(&hosts, &whole(&files[..1])),
        2 => counts().fit_distributed(&hosts, &Table::new()),
        3 => counts().fit_distributed(&hosts, &files[2]),
        4 => counts().fit_distributed(&hosts, [&files[1], &files[3]]),
        _ => counts().fit_distributed(&hosts, &files[4]),
    });
    fits.iter().for_each(|fit| assert_same(fit.as_ref().unwrap(), &expected));
    expected = counts().fit(&whole(&files[..1])).unwrap();
    assert_same(&together(1, |hosts| counts().fit_distributed(&hosts, &files[0]).unwrap())[0], &expected);
}

#[test]
fn a_pass_sends_two_hessians_whatever_the_rows() {
    const COLUMNS: usize = 60;
    let traffic = together(3, |hosts| {
        let numbers = hosts.index() * 2000..(hosts.index() + 1) * 2000;
        let table = Table::new().with("y", numbers.clone().map(|row| (row % 7) as f64).collect::<Vec<_>>());
        let table = table.unwrap().with("g", numbers.map(|row| (row % COLUMNS) as f64).collect::<Vec<_>>());
        poisson::model().formula("y ~ factor(g)").fit_distributed(&hosts, &table.unwrap()).unwrap();
        hosts.traffic()
    });
    for own in traffic {
        assert!(own.passes > 0 && own.pass_bytes > 0);
        assert!(own.pass_bytes as usize <= own.passes * 2 * 8 * COLUMNS * COLUMNS, "{own:?}");
    }
}

#[test]
fn bad_data_in_one_process_is_explained_in_all() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = parts(folder.path(), &[200, 200, 200]);
    files[1] = write(folder.path(), "bad.csv", &format!("{HEADER}1,1,1,north,1,1\n-2,0,1,north,1,1\n"));
    for model in [counts(), poisson::model().formula("grade ~ log(x)")] {
        let outcomes = together(3, |hosts| model.fit_distributed(&hosts, &files[hosts.index()]));
        outcomes.iter().for_each(|outcome| assert_fails(outcome, &["line 3 of", "bad.csv"]));
        assert_fails(&outcomes[0], &["process 1 (127.0.0.1:", "failed"]);
        assert!(matches!(outcomes[1], Err(hessia::Error::Model(_) | hessia::Error::Data(_))));
    }
}

#[test]
fn another_formula_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[200, 200]);
    let outcomes = together(2, |hosts| {
        poisson::model()
            .formula(["y ~ x", "y ~ z"][hosts.index()])
            .fit_distributed(&hosts, &files[hosts.index()])
    });
    assert_fails(&outcomes[0], &["process 1", "the formulas", "y ~ x", "y ~ z"]);
    assert_fails(&outcomes[1], &["process 0", "the formulas"]);
}

#[test]
fn another_function_of_the_same_name_is_refused() {
    fn model(index: usize) -> Model {
        if index == 0 {
            #[likelihood]
            fn location<D: Real>(#[data] x: D, mu: D) -> D {
                -(x - mu).powi(2)
            }
            location::model()
        } else {
            #[likelihood]
            fn location<D: Real>(#[data] x: D, mu: D) -> D {
                -0.5 * (x - mu).powi(2)
            }
            location::model()
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[200, 200]);
    let outcomes = together(2, |hosts| model(hosts.index()).fit_distributed(&hosts, &files[hosts.index()]));
    outcomes.iter().for_each(|outcome| assert_fails(outcome, &["out of step"]));
}

#[test]
fn rows_given_to_two_processes_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[200]);
    let outcomes = together(2, |hosts| {
        [counts().fit_distributed(&hosts, &files), counts().fit_distributed(&hosts, &whole(&files))]
    });
    outcomes.iter().flatten().for_each(|outcome| assert_fails(outcome, &["both hold", "count twice"]));
}

#[test]
fn a_process_that_never_comes_is_named() {
    let (addresses, table) = (free_addresses(3), Table::new());
    let fit = |hosts: Hosts| counts().fit_distributed(&hosts.timeout(Duration::from_secs(1)), &table);
    let missing = format!("process 2 ({}) did not join within 1s", addresses[2]);
    run(&addresses, 2, fit).iter().for_each(|outcome| assert_fails(outcome, &[&missing]));
    let missing = format!("process 0 ({}), process 1 ({}) did not join", addresses[0], addresses[1]);
    assert_fails(&fit(Hosts::new(&addresses, 2)), &[&missing]);
}

#[test]
fn a_slow_process_is_waited_for_up_to_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[300, 300, 300]);
    let fit = |hosts: Hosts| {
        let mut pause = Duration::from_secs(if hosts.index() == 1 { 3 } else { 0 });
        let solver = Solver::default().observe(move |_: &Iteration| {
            std::thread::sleep(std::mem::take(&mut pause));
            ControlFlow::Continue(())
        });
        counts().solver(solver).fit_distributed(&hosts, &files[hosts.index()])
    };
    let expected = counts().fit(&whole(&files)).unwrap();
    for outcome in together(3, |hosts| fit(hosts.timeout(Duration::from_millis(1500)))) {
        assert_same(&outcome.unwrap(), &expected);
    }
    for outcome in together(3, |hosts| fit(hosts.wait_limit(Duration::from_millis(1500)))) {
        assert_fails(&outcome, &["process 1 (", "kept the others waiting"]);
    }
}

#[test]
fn a_panic_in_one_process_ends_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let files = parts(folder.path(), &[300, 300]);
    let outcomes = together(2, |hosts| {
        let index = hosts.index();
        let solver = Solver::default().observe(move |_: &Iteration| match index {
            0 => ControlFlow::Continue(()),
            _ => panic!("a fault in the user's code"),
        });
        let fit = || counts().solver(solver).fit_distributed(&hosts, &files[index]);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(fit)).ok()
    });
    assert_fails(outcomes[0].as_ref().unwrap(), &["process 1 (", "ended"]);
    assert!(outcomes[1].is_none());
}

#[test]
fn bad_hosts_are_refused() {
    let fit = |hosts: Hosts| counts().fit_distributed(&hosts, &Table::new());
    let addresses = free_addresses(3);
    assert_fails(&fit(Hosts::new(&addresses, 3)), &["there are 3", "is 3"]);
    assert_fails(&fit(Hosts::new(["127.0.0.1"], 0)), &["not a host and a port"]);
    assert_fails(&fit(Hosts::new([&addresses[0], &addresses[0]], 0)), &["listed twice"]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_fails(&fit(Hosts::new([taken.local_addr().unwrap()], 0)), &["process 0", "free port"]);
    let unlike = run(&addresses, 2, |hosts| fit(Hosts::new(&addresses[..2 + hosts.index()], hosts.index())));
    unlike.iter().for_each(|outcome| assert_fails(outcome, &["the same list"]));
}
