//! The same sum over files and processes.
//!
//! [`Model::fit_files`](crate::Model::fit_files) streams [`Files`] that are larger than memory. With the feature
//! `distributed`, `Model::fit_distributed` shares the rows out among the processes of a list of `Hosts`.

mod files;
mod part;
#[cfg(feature = "distributed")]
mod processes;
mod sampler;
mod streamed;

pub use files::Files;
#[cfg(feature = "distributed")]
pub use processes::{Hosts, OwnRows, Traffic};
#[cfg(feature = "distributed")]
pub(crate) use processes::{Team, with_shared_rows};
pub(crate) use streamed::with_streamed_rows;

use crate::Result;
use crate::likelihood::{Corpus, Layout, Survey};

/// What is done with rows once they are surveyed and laid out.
pub(crate) type Work<'w, T> = &'w dyn Fn(Layout, &Survey, &dyn Corpus) -> Result<T>;
