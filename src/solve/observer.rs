//! Watching a run, and stopping it.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::error::Counts;

/// Says once that a run which `began` some seconds ago would be far quicker in another build.
pub(super) fn mention_debug_build(began: Instant) {
    static SAID: Once = Once::new();
    if began.elapsed() > Duration::from_secs(3) {
        SAID.call_once(|| {
            eprintln!("hessia: this is a debug build; with `--release` it runs up to 100 times as fast")
        });
    }
}

/// The state of a run at its start (iteration 0) and after each iteration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iteration {
    /// The user's coefficients.
    pub point: Vec<f64>,
    /// The value, with the user's sign.
    pub value: f64,
    /// The Euclidean norm of the projected gradient.
    pub gradient_norm: f64,
    /// The L1 norm of the last step.
    pub step_norm: f64,
    /// The number of this iteration, and the evaluations so far.
    pub counts: Counts,
    /// The time since the run began.
    pub elapsed: Duration,
}

/// Sees each iteration. Any `FnMut(&Iteration) -> ControlFlow<()>` is one.
pub trait Observer: Send {
    /// `Break` ends the run with [`Cause::Interrupted`](crate::error::Cause) and the best point.
    fn observe(&mut self, iteration: &Iteration) -> ControlFlow<()>;

    /// Called when the run ends, for whatever reason.
    fn finish(&mut self) {}
}

impl<F: FnMut(&Iteration) -> ControlFlow<()> + Send> Observer for F {
    fn observe(&mut self, iteration: &Iteration) -> ControlFlow<()> {
        self(iteration)
    }
}

/// A panic in one run must not disable an observer for the next.
pub(super) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps every iteration. Clones share one record: give one to the solver and read the other.
#[derive(Clone, Debug, Default)]
pub struct History(Arc<Mutex<Vec<Iteration>>>);

impl History {
    /// An empty record.
    pub fn new() -> Self {
        Self::default()
    }

    /// The iterations seen so far.
    pub fn iterations(&self) -> Vec<Iteration> {
        lock(&self.0).clone()
    }
}

impl Observer for History {
    fn observe(&mut self, iteration: &Iteration) -> ControlFlow<()> {
        lock(&self.0).push(iteration.clone());
        ControlFlow::Continue(())
    }
}

/// Writes a line per iteration.
#[derive(Debug)]
pub struct Log<W = std::io::Stderr>(W);

impl Log {
    /// A log on standard error.
    pub fn stderr() -> Self {
        Self(std::io::stderr())
    }
}

impl<W: std::io::Write + Send> Log<W> {
    /// A log on `writer`. A failure to write does not end the run.
    pub fn new(writer: W) -> Self {
        Self(writer)
    }
}

impl<W: std::io::Write + Send> Observer for Log<W> {
    fn observe(&mut self, iteration: &Iteration) -> ControlFlow<()> {
        let Iteration { value, gradient_norm, step_norm, counts, .. } = iteration;
        if counts.iterations == 0 {
            let _ = writeln!(self.0, "iteration                  value   gradient       step  evaluations");
        }
        let (number, evaluations) = (counts.iterations, counts.evaluations());
        let _ = writeln!(
            self.0,
            "{number:>9} {value:>22.14e} {gradient_norm:>10.2e} {step_norm:>10.2e} {evaluations:>12}"
        );
        ControlFlow::Continue(())
    }
}

/// A progress line on standard error, drawn only on a terminal and once a run has lasted half a second.
#[derive(Debug, Default)]
pub struct Progress(Option<(ProgressBar, Instant)>);

impl Progress {
    /// A progress line that is not yet shown.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Observer for Progress {
    fn observe(&mut self, iteration: &Iteration) -> ControlFlow<()> {
        let Iteration { value, gradient_norm, counts, elapsed, .. } = iteration;
        if *elapsed >= Duration::from_millis(500) {
            let (bar, due) = self.0.get_or_insert_with(|| (ProgressBar::new_spinner(), Instant::now()));
            if Instant::now() >= *due {
                *due = Instant::now() + Duration::from_millis(50);
                let number = counts.iterations;
                bar.set_message(format!("iteration {number}: {value:.8e}, gradient {gradient_norm:.1e}"));
                bar.tick();
            }
        }
        ControlFlow::Continue(())
    }

    fn finish(&mut self) {
        if let Some((bar, _)) = self.0.take() {
            bar.finish_and_clear();
        }
    }
}
