//! What can go wrong. Every message names the cause, where it is, and the remedy.

mod data;
mod distributed;
mod model;
mod objective;
mod solve;

use std::fmt;

pub use data::*;
pub use distributed::*;
pub use model::*;
pub use objective::*;
pub use solve::*;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any failure of this crate. `Debug` prints the message, so `main` can return it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, a table or a formula cannot be used.
    #[error(transparent)]
    Data(Box<DataError>),
    /// A model does not suit its table, or a fit cannot answer what was asked of it.
    #[error(transparent)]
    Model(Box<ModelError>),
    /// Another process failed, or could not be reached.
    #[error(transparent)]
    Distributed(Box<DistributedError>),
    /// A point or a function does not suit the objective.
    #[error(transparent)]
    Objective(Box<ObjectiveError>),
    /// A solver ended without a verified optimum.
    #[error(transparent)]
    Solve(Box<SolveError>),
}

macro_rules! boxed_conversions {
    ($($variant:ident($cause:ty)),*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::$variant(Box::new(cause))
            }
        }
    )*};
}
boxed_conversions!(
    Data(DataError),
    Distributed(DistributedError),
    Model(ModelError),
    Objective(ObjectiveError),
    Solve(SolveError)
);

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The candidate that `name` is most likely a misspelling of, unless none is at all like it.
pub(crate) fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate.to_owned())
}
