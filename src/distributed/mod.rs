//! The same sum over files and processes.
