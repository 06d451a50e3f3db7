//! The parameters module.
