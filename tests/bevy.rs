//! The Bevy plugin, in apps with no window.

#[path = "bevy/components.rs"]
mod components;
#[path = "bevy/entities.rs"]
mod entities;
#[path = "bevy/game.rs"]
mod game;
#[path = "bevy/loading.rs"]
mod loading;
#[path = "bevy/mods.rs"]
mod mods;
#[path = "bevy/running.rs"]
mod running;
#[path = "bevy/talking.rs"]
mod talking;
