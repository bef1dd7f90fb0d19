//! Mods.

mod api;
#[cfg(feature = "cli")]
mod commands;
mod edits;
mod generated;
mod hooks;
mod loading;
mod properties;
mod rivals;
mod saving;
#[cfg(feature = "watch")]
mod watch;
