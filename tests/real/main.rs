//! `Real` and its functions.

mod syntax;
