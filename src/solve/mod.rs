//! The solve module.
