//! From a recording to a program over blocks of rows: simplify, differentiate, compile, run.

mod arithmetic;
mod compile;
mod differentiate;
mod facts;
mod logarithm;
mod machine;
mod nodes;
mod paths;
mod pointwise;
mod stable;
mod template;

pub(crate) use compile::{Program, Uniforms};
pub(crate) use differentiate::{Depth, pair_index};
pub(crate) use facts::{Input, Sign, Stage};
pub(crate) use machine::{BLOCK, LANE_GROUP, Registers};
pub(crate) use nodes::{Graph, Id};
pub(crate) use paths::{Learned, Paths};
pub(crate) use pointwise::{packed_derivatives, simplify};
