//! The Rust side of the comparison. `python/compare.py` starts a process for each measurement.

pub mod argmin_logit;
pub mod chart;
mod dual;
pub mod fits;
pub mod measurement;
pub mod minimizers;
pub mod nist;
#[path = "../../workloads/rosenbrock.rs"]
mod rosenbrock;
mod until;
#[path = "../../workloads/mod.rs"]
mod workloads;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
