//! The list of mods, which the app may change as it runs.

use std::collections::BTreeSet;

use bevy_asset::AssetPath;
use bevy_ecs::message::Message;
use bevy_ecs::resource::Resource;

/// The mods that the world is loaded with. After a change to this, it is loaded again and goes on
/// as after any edit.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldMods {
    /// Each is a mod's root file or a folder of mods, in any asset source.
    pub paths: Vec<AssetPath<'static>>,
    /// The names of mods to leave out.
    pub without: BTreeSet<String>,
}

/// The files have been loaded, and cannot be used. A world that was running goes on as it was.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct LoadFailed {
    /// What the log was told.
    pub reason: String,
    /// Names to add to [`WorldMods::without`], to go on without those mods. There are none if the
    /// fault is the world's own.
    pub mods_at_fault: Vec<String>,
}
