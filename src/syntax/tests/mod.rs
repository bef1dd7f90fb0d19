//! Tests of the parser, through its entry points.

mod errors;
mod grammar;
mod limits;
mod outline;

const NESTING: usize = 64;
