//! What can be said about estimates from the derivatives of their likelihood: covariances, intervals, tests
//! and predictions.

mod bootstrap;
mod covariance;
mod estimate;
mod hypothesis;
mod margins;
mod optimum;
mod penalty;
mod prediction;
mod profile;
mod quantity;
mod restricted;
mod target;

pub use bootstrap::Bootstrap;
pub use covariance::Covariance;
pub(crate) use covariance::{Information, Replicates};
pub(crate) use estimate::unlink;
pub use estimate::{Estimate, Interval, Limit, Status};
pub use hypothesis::{Hypothesis, Test, TestKind};
pub(crate) use optimum::Optimum;
pub(crate) use penalty::{Penalties, Penalty};
pub use profile::LikelihoodProfile;
pub(crate) use profile::Tracing;
pub use quantity::{Quantity, Setting};
pub(crate) use restricted::Surface;
