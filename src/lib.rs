#![doc = include_str!("../README.md")]

mod api;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod diagnostic;
#[cfg(test)]
mod differential;
mod limits;
mod load;
mod model;
mod program;
mod run;
#[cfg(feature = "cli")]
mod scenario;
mod syntax;
mod terminal;
mod value;

pub use api::{
    Builder, Entity, Error, ErrorKind, Event, Fault, Field, FieldType, Reply, Runtime, Trace, World,
};
pub use diagnostic::{Diagnostic, Diagnostics, Location, Related, Severity};
pub use limits::Limits;
pub use load::{Files, Folder, Source};
pub use run::TraceKind;
