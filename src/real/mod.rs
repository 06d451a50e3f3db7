//! The real module.
