//! Places in source files, and the problems found at them.

mod code;
mod excerpt;
mod nearest;
mod plural;
mod problem;
mod report;
mod source_map;

pub(crate) use code::Code;
pub(crate) use nearest::{did_you_mean, nearest, one_of, unknown};
pub(crate) use plural::counted;
pub(crate) use problem::{Problem, Problems};
pub(crate) use report::one_line;
pub use report::{Diagnostic, Diagnostics, Location, Related, Severity};
pub(crate) use source_map::{FileId, SourceMap, Span};
