//! Real processes, one of which is killed or stopped. Each runs this program's test `member`.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use hessia::distributed::Hosts;
use hessia::prelude::*;
use hessia::solve::Iteration;

use crate::processes::free_addresses;
use crate::{assert_same, counts, parts, whole};

const VICTIM: usize = 1;
const MID_FIT: &str = "in the middle of the fit";

#[test]
#[ignore = "started by the other tests, as one of their processes"]
fn member() {
    let Ok(task) = std::env::var("HESSIA_TEST_MEMBER") else { return };
    let (folder, addresses, index, pauses): (String, Vec<String>, usize, bool) =
        serde_json::from_str(&task).unwrap();
    let solver = Solver::default().observe(move |step: &Iteration| {
        if pauses && step.counts.iterations == 2 {
            println!("{MID_FIT}");
            std::thread::sleep(Duration::from_secs(60));
        }
        ControlFlow::Continue(())
    });
    let (folder, hosts) = (Path::new(&folder), Hosts::new(addresses, index).timeout(Duration::from_secs(3)));
    let model = counts().solver(solver).checkpoint(folder.join(format!("checkpoint-{index}")));
    match model.fit_distributed(&hosts, folder.join(format!("{index}.csv"))) {
        Ok(fit) => {
            fit.save(folder.join(format!("fit-{index}"))).unwrap();
            eprint!("{}", fit.counts().unwrap().iterations);
        }
        Err(error) => eprint!("{error}"),
    }
}

/// Starts three processes. With `pause`, it returns when the victim is in the middle of the fit.
fn start(folder: &Path, addresses: &[String], pause: bool) -> Vec<Child> {
    let start = |index| {
        let task = serde_json::to_string(&(folder, addresses, index, pause && index == VICTIM)).unwrap();
        Command::new(std::env::current_exe().unwrap())
            .args(["faults::member", "--exact", "--ignored", "--nocapture"])
            .env("HESSIA_TEST_MEMBER", task)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut processes: Vec<Child> = (0..3).map(start).collect();
    if pause {
        let mut lines = BufReader::new(processes[VICTIM].stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(MID_FIT)));
    }
    processes
}

/// All that each process wrote to standard error.
fn reports(processes: Vec<Child>) -> Vec<String> {
    let report = |process: Child| String::from_utf8(process.wait_with_output().unwrap().stderr).unwrap();
    processes.into_iter().map(report).collect()
}

#[test]
fn a_killed_process_is_named_and_the_fit_resumes_to_the_same_answer() {
    let (folder, addresses) = (tempfile::tempdir().unwrap(), free_addresses(3));
    let files = parts(folder.path(), &[3000, 500, 2000]);
    let expected = counts().solver(Solver::default()).fit(&whole(&files)).unwrap();

    let mut processes = start(folder.path(), &addresses, true);
    processes[VICTIM].kill().unwrap();
    let messages = reports(processes);
    for message in [&messages[0], &messages[2]] {
        assert!(message.starts_with(&format!("process 1 ({}) ended", addresses[VICTIM])), "{message}");
        assert!(!message.contains("panic"), "{message}");
    }
    assert!(!folder.path().join("fit-0").exists());

    for (index, iterations) in reports(start(folder.path(), &addresses, false)).iter().enumerate() {
        assert!(iterations.parse::<usize>().expect(iterations) < expected.counts().unwrap().iterations);
        assert_same(&counts().load(folder.path().join(format!("fit-{index}"))).unwrap(), &expected);
        assert_eq!(folder.path().join(format!("checkpoint-{index}")).exists(), index == 0);
    }
}

#[test]
#[cfg(unix)]
fn a_stopped_process_is_named() {
    let (folder, addresses) = (tempfile::tempdir().unwrap(), free_addresses(3));
    parts(folder.path(), &[300, 300, 300]);
    let mut processes = start(folder.path(), &addresses, true);
    let mut victim = processes.remove(VICTIM);
    let stopped = Command::new("sh").args(["-c", &format!("kill -STOP {}", victim.id())]).status();
    let messages = reports(processes);
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert!(stopped.unwrap().success());
    for message in messages {
        assert!(
            message.starts_with(&format!("process 1 ({}) has been silent", addresses[VICTIM])),
            "{message}"
        );
        assert!(!message.contains("panic"), "{message}");
    }
}
