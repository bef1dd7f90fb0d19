//! The Bevy plugin, in apps with no window.

#[path = "bevy/components.rs"]
mod components;
#[path = "bevy/costs.rs"]
mod costs;
#[path = "bevy/disk.rs"]
mod disk;
#[path = "bevy/entities.rs"]
mod entities;
#[path = "bevy/game.rs"]
mod game;
#[path = "bevy/loading.rs"]
mod loading;
#[path = "bevy/mods.rs"]
mod mods;
#[path = "bevy/processed.rs"]
mod processed;
#[path = "bevy/random.rs"]
mod random;
#[path = "bevy/running.rs"]
mod running;
#[path = "bevy/states.rs"]
mod states;
#[path = "bevy/talking.rs"]
mod talking;
#[cfg(feature = "test-bevy-watcher")]
#[path = "bevy/watching.rs"]
mod watching;
