//! The language server, through the binary and over the real protocol.

#![cfg(feature = "cli")]

mod abilities;
mod client;
mod completion;
mod diagnostics;
mod navigation;
mod protocol;
mod rename;
mod shipped;
#[path = "../support/mod.rs"]
pub mod support;
