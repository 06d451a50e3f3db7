//! The tape module.
