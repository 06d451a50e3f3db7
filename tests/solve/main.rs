//! The solvers and their verdict.

mod grid;
mod harness;
mod least_squares;
mod mgh;
mod reference;
mod textbook;
mod tools;
mod verdict;
