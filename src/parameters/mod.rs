//! Named variables: their constraints, the links that remove them, and their order in a flat vector.

mod constraint;

pub use constraint::Constraint;
