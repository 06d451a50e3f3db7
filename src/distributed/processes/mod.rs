//! Rows that are shared out among processes.
//!
//! Every process runs the whole fit, and they meet in a *round* whenever a sum over all rows is needed. All get
//! the same bits from a round, so all solvers take the same steps, and no coefficients have to be sent.

mod connect;
mod dataflow;
mod hosts;
mod link;
mod own_rows;
mod shared;
mod slice;
mod team;

pub use hosts::{Hosts, Traffic};
pub use own_rows::OwnRows;
pub(crate) use shared::with_shared_rows;
pub(crate) use team::Team;
