//! The plot module.
