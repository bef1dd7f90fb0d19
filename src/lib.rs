//! Declarative game worlds.

mod diagnostic;

pub use diagnostic::{Diagnostic, Diagnostics, Location, Related, Severity};
