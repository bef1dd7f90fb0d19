//! Running a program: its instructions, the interpreter, and the rules that change the state.

pub(crate) mod code;
mod engine;
mod host;
mod interpreter;
mod machine;
pub(crate) mod objects;
mod output;
mod profile;
mod requests;
pub(crate) mod rules;
pub(crate) mod traps;
mod view;

pub(crate) use engine::Engine;
pub(crate) use host::{Host, Offer, Role, StandIns};
pub(crate) use machine::{Flow, Machine, Stop};
pub use output::TraceKind;
pub(crate) use output::{Happening, Output, Subject, TraceEntry};
pub(crate) use profile::Profile;
pub(crate) use rules::resume::Additions;
pub(crate) use view::{Bounded, Call, Dispatch, Pending, Task, View};
