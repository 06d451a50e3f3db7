//! What a timed run reports, and how it is timed.

use std::hint::black_box;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::Result;

/// What to time. Every runner, in any language, takes these fields.
#[derive(Deserialize)]
pub struct Request {
    pub workload: String,
    pub tool: String,
    /// Rows, or variables.
    pub size: usize,
    /// The seconds to spend on repeats; 0 for the first call alone.
    pub budget: f64,
    /// Where the rows are exchanged, or where NIST's files are.
    pub folder: std::path::PathBuf,
}

/// A time, and the answer by which tools are checked against each other.
#[derive(Default, Serialize)]
pub struct Measurement {
    pub seconds: f64,
    pub value: Option<f64>,
    pub estimates: Vec<f64>,
    pub errors: Vec<f64>,
    pub gradient_norm: Option<f64>,
    /// The correct digits of each of NIST's runs.
    pub digits: Vec<f64>,
    pub passes: Option<usize>,
    /// The time to read the table once on all cores.
    pub read_seconds: Option<f64>,
}

/// The least time of `task`, and its last answer. It repeats for `budget` seconds, and three times unless that
/// takes five budgets.
pub fn best_time<T>(budget: f64, mut task: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut best, mut total, mut runs) = (f64::INFINITY, 0.0, 0);
    loop {
        let start = Instant::now();
        let answer = black_box(task()?);
        let seconds = start.elapsed().as_secs_f64();
        (best, total, runs) = (best.min(seconds), total + seconds, runs + 1);
        if total >= if runs < 3 { 5.0 * budget } else { budget } {
            return Ok((best, answer));
        }
    }
}
