//! Recording one call of a function, and running the record forwards and backwards.
//!
//! `record` makes a `Recording`. `split` cuts a long sum into parts that fit the cache, `sums` and
//! `schedule` turn each part into a `Program` of operations on blocks of like nodes, and `replay` runs the
//! `sweep`s that give derivatives (Griewank and Walther 2008, chapters 3, 5 and 8).

mod pin;
mod program;
mod reach;
mod record;
mod replay;
mod schedule;
mod sparsity;
mod split;
mod sums;
mod sweep;

pub(crate) use pin::pin;
pub(crate) use record::{Guard, Node, Recording, Survey, Traits, record, survey};
pub use record::{Recorded, Trace};
pub(crate) use replay::Tape;
