//! A world in a Bevy app with no window: a system strikes wolves until none is left.
//!
//! `cargo run --example bevy --no-default-features --features bevy`

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_app::{ScheduleRunnerPlugin, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use serde::Deserialize;
use worldloom::Telegram;
use worldloom::bevy::{Heard, Host, Loom, NotLent, WorldEntity, WorldloomPlugin, WorldloomSystems};

#[derive(Component, Deserialize, PartialEq)]
struct Health {
    hp: i64,
}

#[derive(Deserialize)]
struct Died {
    words: String,
}

#[derive(Resource, Default)]
struct Sounds(Vec<String>);

fn main() -> AppExit {
    if log::set_logger(&PrintLog).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_millis(10));
    let assets = AssetPlugin {
        file_path: "examples/assets".into(),
        ..AssetPlugin::default()
    };
    let hunt = WorldloomPlugin::new("hunt.toml")
        .setup(|builder| builder.bind("play", play))
        .mirror::<Health>("health")
        .telegram::<Died>("Died");
    App::new()
        .add_plugins((TaskPoolPlugin::default(), TimePlugin, runner, assets, hunt))
        .init_resource::<Sounds>()
        .add_systems(FixedUpdate, strike.before(WorldloomSystems::Step))
        .add_systems(FixedUpdate, report.after(WorldloomSystems::Step))
        .run()
}

fn play(host: &mut Host, sound: String) -> Result<(), NotLent> {
    host.with_ecs(|ecs| ecs.resource_mut::<Sounds>().0.push(sound))
}

fn strike(mut loom: ResMut<Loom>, beasts: Query<&WorldEntity, With<Health>>) {
    if let Some(beast) = beasts.iter().next() {
        loom.send(Telegram::direct("Hit", beast.get()).with_field("damage", 2));
    }
}

fn report(
    beasts: Query<(&Name, Ref<Health>)>,
    sounds: Res<Sounds>,
    mut deaths: MessageReader<Heard<Died>>,
    mut exit: MessageWriter<AppExit>,
) {
    for (name, health) in beasts.iter().filter(|(_, health)| health.is_changed()) {
        println!("{name} has {}", health.hp);
    }
    for death in deaths.read() {
        println!("last words: {}", death.fields.words);
        if beasts.is_empty() {
            println!("the hunt is over, after {} sounds", sounds.0.len());
            exit.write(AppExit::Success);
        }
    }
}

/// Stands in for the `LogPlugin` of `DefaultPlugins`.
struct PrintLog;

impl log::Log for PrintLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        eprintln!("{}: {}", record.level(), record.args());
    }

    fn flush(&self) {}
}
