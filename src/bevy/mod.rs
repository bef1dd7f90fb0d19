//! A plugin that runs a world in a [Bevy](https://bevy.org) 0.20 app: begin at [`WorldloomPlugin`].
//!
//! The manual has the rules, in `docs/bevy.md`.

// This folder uses only what the crate exports, as a game's own plugin would.

mod asset;
mod changes;
mod driver;
mod fetch;
mod fetched;
mod folders;
mod host;
mod links;
mod loom;
mod messages;
mod mirror;
mod mods;
mod plugin;
mod probe;
mod readers;
mod states;

pub use asset::WorldAsset;
pub use host::{Host, NotLent};
pub use links::WorldEntity;
pub use loom::Loom;
pub use messages::{Heard, WorldEvent};
pub use mods::{LoadFailed, WorldMods};
pub use plugin::{WorldloomPlugin, WorldloomSystems};
pub use states::{ActiveStates, Entered, Left};

use serde::de::DeserializeOwned;

/// The target of every line in the log.
const LOG: &str = "worldloom";

/// Lets `struct Marker;` stand for any fields. To serde, a unit struct is not a map.
fn or_marker<T: DeserializeOwned, E>(read: Result<T, E>) -> Result<T, E> {
    read.or_else(|error| T::deserialize(serde_json::Value::Null).map_err(|_| error))
}
