//! Ready-made likelihoods. Each is written with [`#[likelihood]`](crate::likelihood) and nothing that a user
//! lacks, so each is also an example to copy and change. All include their constants.
//!
//! ```
//! use hessia::families::logit;
//! use hessia::prelude::*;
//!
//! let table = Table::new().with("passed", [0, 0, 1, 0, 1, 1])?.with("hours", [1, 2, 3, 4, 5, 6])?;
//! let fit = logit::model().formula("passed ~ hours").fit(&table)?;
//! assert!(fit.coefficient("eta:hours")?.estimate > 0.0);
//! # Ok::<(), hessia::Error>(())
//! ```

mod categorical;
mod continuous;
mod counts;
mod mixtures;
mod series;
mod survival;

pub use categorical::*;
pub use continuous::*;
pub use counts::*;
pub use mixtures::*;
pub use series::*;
pub use survival::*;
