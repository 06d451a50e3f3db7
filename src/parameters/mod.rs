//! Named variables: their constraints, the links that remove them, and their order in a flat vector.

mod constraint;
mod flatten;
mod layout;
mod links;
mod point;

pub use constraint::Constraint;
#[doc(hidden)]
pub use flatten::Numbers;
pub use flatten::Parameters;
#[doc(hidden)]
pub use layout::Layout;
pub use layout::Variable;
pub(crate) use links::{Links, Restriction};
pub use point::{Coordinates, Point};
