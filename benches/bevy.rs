//! What the Bevy plugin adds to a frame of 10,000 entities, by how many of them change.
//!
//! `cargo bench --no-default-features --features bevy --bench bevy`

use std::path::Path;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_asset::io::embedded::EmbeddedAssetRegistry;
use bevy_ecs::component::Component;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use serde::{Deserialize, Serialize};
use worldloom::bevy::{Loom, WorldloomPlugin};

const ENTITIES: usize = 10_000;

#[derive(Component, Deserialize, Serialize, Clone, PartialEq)]
struct Body {
    position: [f32; 2],
    hp: i64,
}

type Mirror = fn(WorldloomPlugin) -> WorldloomPlugin;

fn app(mirror: Mirror, moving: usize) -> App {
    let text = format!(
        "components.body.fields = {{ position.type = 'vec2', hp = 10 }}
        components.walk = {{ requires = ['body'], update = 'body.position += vec2(1.0, 0.0)' }}
        entities.walker = {{ count = {moving}, components = {{ body = {{}}, walk = {{}} }} }}
        entities.sitter = {{ count = {}, components.body = {{}} }}",
        ENTITIES - moving
    );
    let plugin = mirror(WorldloomPlugin::new("embedded://world.toml"));
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .add_plugins((AssetPlugin::default(), plugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let embedded = app.world().resource::<EmbeddedAssetRegistry>();
    embedded.insert_asset("".into(), Path::new("world.toml"), text.into_bytes());
    let has_started = (0..10_000).any(|_| {
        app.update();
        std::thread::sleep(Duration::from_millis(1));
        app.world_mut().resource_mut::<Loom>().runtime().is_some()
    });
    assert!(has_started, "the world did not start");
    app
}

/// The best of many, in microseconds.
#[expect(clippy::disallowed_methods, reason = "a benchmark's result is a time")]
fn frame_time(mut app: App) -> f64 {
    let times = (0..100).map(|_| {
        let start = Instant::now();
        app.update();
        start.elapsed().as_secs_f64() * 1e6
    });
    times.fold(f64::INFINITY, f64::min)
}

fn main() {
    let mirrors: [(&str, Mirror); 3] = [
        ("no mirror", |plugin| plugin),
        ("one way", |plugin| plugin.mirror::<Body>("body")),
        ("both ways", |plugin| {
            plugin.mirror_both_ways::<Body>("body")
        }),
    ];
    for (name, mirror) in mirrors {
        let all = frame_time(app(mirror, ENTITIES));
        println!("{name:<10} {ENTITIES:>6} moving {all:>9.1} us");
        for moving in [100, 0] {
            let time = frame_time(app(mirror, moving));
            let share = time / all;
            println!("{name:<10} {moving:>6} moving {time:>9.1} us  {share:.3} of that");
        }
    }
}
