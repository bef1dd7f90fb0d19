//! The language server, through the binary and over the real protocol.

mod abilities;
mod behaviour;
mod client;
mod completion;
mod data;
mod diagnostics;
mod mods;
mod navigation;
mod protocol;
mod rename;
mod shipped;
