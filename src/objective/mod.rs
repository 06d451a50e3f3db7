//! The objective module.
