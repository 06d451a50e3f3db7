//! Fits to files that are read in passes, or shared out among processes.
