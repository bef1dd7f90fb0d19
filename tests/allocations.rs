//! Neither a steady frame nor a typed handle allocates, and a world in which things come and go does not grow.
//!
//! The allocator counts for each thread, so the tests do not disturb one another.

pub mod support;

use std::time::Duration;

use allocation_counter::measure;
use serde::{Deserialize, Serialize};
use support::{lines, world};
use worldloom::{Delivery, Entity, Event, Files, Runtime, Sent, SerdeType, Timing, World};

/// Together these stop short of frame 601, in which a workload prints its checksum.
const WARM_UP_FRAMES: u32 = 300;
const STEADY_FRAMES: u32 = 300;

/// A benchmark's workload, with `count` agents cut to a few hundred.
fn scaled_down(workload: &str, count: u32) -> World {
    let count = format!("count = {count}");
    assert!(workload.lines().any(|line| line == count));
    let files = Files::new()
        .with("world.toml", workload.replace(&count, "count = 300"))
        .with("mix.toml", include_str!("../benches/workloads/mix.toml"));
    World::load_from(&files, "world.toml").unwrap()
}

fn run(runtime: &mut Runtime, frames: u32) {
    for _ in 0..frames {
        runtime.step().unwrap();
        let is_census = |event: &Event| matches!(event, Event::Spawned(_) | Event::Despawned(_));
        assert_eq!(runtime.events().find(|event| !is_census(event)), None);
    }
}

fn assert_steady_frames_allocate_nothing(world: &World) {
    let mut runtime = Runtime::start(world).unwrap();
    run(&mut runtime, WARM_UP_FRAMES);
    for _ in 0..STEADY_FRAMES {
        let allocated = measure(|| run(&mut runtime, 1));
        let frame = runtime.frame();
        assert_eq!(allocated.count_total, 0, "frame {frame}: {allocated:?}");
    }
    // The checksum shows that the agents did something, and its text that allocations are counted.
    let report = measure(|| runtime.step().unwrap());
    assert!(report.count_total > 0);
    assert!(matches!(&lines(&mut runtime)[..], [checksum] if checksum != "0"));
}

#[test]
fn a_steady_frame_of_patrol_allocates_nothing() {
    let patrol = include_str!("../benches/workloads/patrol.toml");
    assert_steady_frames_allocate_nothing(&scaled_down(patrol, 100_000));
}

#[test]
fn a_steady_frame_of_alarm_allocates_nothing() {
    let alarm = include_str!("../benches/workloads/alarm.toml");
    assert_steady_frames_allocate_nothing(&scaled_down(alarm, 10_000));
}

#[test]
fn a_steady_frame_of_relay_allocates_nothing() {
    let relay = include_str!("../benches/workloads/relay.toml");
    assert_steady_frames_allocate_nothing(&scaled_down(relay, 10_000));
}

const PLAIN: &str = r#"
enums.mood = ["calm", "wild"]
globals = { score = 0, mood.type = "mood" }
messages.Hit.fields = { damage = 1, mood.type = "mood", from.type = "vec2", by.type = "entity" }
prefabs.wolf = { components.body = {}, children.tail = {} }
entities.a.components.body = {}

[components.body]
initial = "idle"
states = { idle = {}, alert = {} }
on.Hit = "hp -= msg.damage"
methods.heal = { params = ["by: int", "m: mood", "twice: bool = false"], returns = "int", do = "hp += by; return hp" }

[components.body.fields]
hp = { default = 10, min = 0 }
speed = { default = 0.8, max = 0.8 }
mood.type = "mood"
rest = "2s"
at.type = "vec2"
friend.type = "entity"
title = "The struct leaves this out."
"#;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mood {
    Wild,
    Calm,
}

impl SerdeType for Mood {}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Body {
    hp: u16,
    speed: f32,
    mood: Mood,
    rest: Duration,
    at: [f32; 2],
    friend: Option<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Hit {
    damage: u8,
    mood: Mood,
    from: (f32, f32),
    by: Entity,
}

fn plain() -> (Runtime, Entity, Body, Hit) {
    let runtime = Runtime::start(&world(PLAIN)).unwrap();
    let a = runtime.entity("a").unwrap();
    let body = Body {
        hp: 7,
        speed: 0.8,
        mood: Mood::Wild,
        rest: Duration::from_secs(1),
        at: [1.0, 2.0],
        friend: Some(a),
    };
    let hit = Hit {
        damage: 2,
        mood: Mood::Wild,
        from: (3.0, 4.0),
        by: a,
    };
    (runtime, a, body, hit)
}

/// The first rounds fill the buffers that the rest use again.
#[track_caller]
fn assert_allocates_nothing(mut round: impl FnMut()) {
    (0..200).for_each(|_| round());
    let allocated = measure(|| (0..20).for_each(|_| round()));
    assert_eq!(allocated.count_total, 0, "{allocated:?}");
}

#[test]
fn handles_to_components_states_and_globals_allocate_nothing() {
    let (mut runtime, a, given, _) = plain();
    let body = runtime.component::<Body>("body").unwrap();
    let states = ["body.alert", "body.idle"].map(|path| runtime.state(path).unwrap());
    let score = runtime.global_handle::<u8>("score").unwrap();
    let mood = runtime.global_handle::<Mood>("mood").unwrap();
    let temper = runtime.field::<Mood>("body.mood").unwrap();
    assert_allocates_nothing(|| {
        runtime.set(a, temper, Mood::Calm).unwrap();
        assert_eq!(runtime.get(a, temper), Ok(Mood::Calm));
        body.set(&mut runtime, a, &given).unwrap();
        assert_eq!(body.get(&runtime, a), Ok(given));
        assert_eq!(body.is_on(&runtime, a), Ok(true));
        for state in states {
            state.enter(&mut runtime, a).unwrap();
            assert_eq!(state.is_active(&runtime, a), Ok(true));
        }
        score.set(&mut runtime, 3).unwrap();
        mood.set(&mut runtime, Mood::Wild).unwrap();
        assert_eq!(
            (score.get(&runtime), mood.get(&runtime)),
            (Ok(3), Ok(Mood::Wild))
        );
    });
}

#[test]
fn handles_to_messages_and_methods_allocate_nothing() {
    let (mut runtime, a, _, given) = plain();
    let hit = runtime.message::<Hit>("Hit").unwrap();
    let heal = runtime.callable::<(u8, Mood), i64>("body.heal").unwrap();
    let instant = Duration::from_nanos(1);
    assert_allocates_nothing(|| {
        assert_eq!(hit.send(&mut runtime, a, &given), Ok(Sent::Handled));
        assert_eq!(heal.call(&mut runtime, a, (2, Mood::Calm)), Ok(10));
        hit.send(
            &mut runtime,
            Delivery::direct(a).with_delay(instant),
            &given,
        )
        .unwrap();
        heal.schedule(&mut runtime, a, (2, Mood::Calm), Timing::after(instant))
            .unwrap();
        runtime.step().unwrap();
    });

    hit.watch(&mut runtime).unwrap();
    hit.send(&mut runtime, a, &given).unwrap();
    let Some(Event::Telegram(seen)) = runtime.events().next() else {
        panic!("nothing was watched");
    };
    assert_allocates_nothing(|| assert_eq!(hit.read(&seen), Ok(Some(given))));
}

#[test]
fn a_handle_to_a_prefab_allocates_only_for_the_queue_of_events() {
    #[derive(Serialize, Deserialize)]
    struct Wolf {
        body: Body,
    }
    let (mut runtime, _, body, _) = plain();
    let wolf = runtime.prefab::<Wolf>("wolf").unwrap();
    let mut round = || {
        let cub = wolf.spawn_with(&mut runtime, None, &Wolf { body });
        runtime.despawn(cub.unwrap()).unwrap();
    };
    (0..1000).for_each(|_| round());
    // The queue is now long enough that it doubles once at most.
    let allocated = measure(|| (0..1000).for_each(|_| round()));
    assert!(allocated.count_total <= 1, "{allocated:?}");
}

#[test]
fn a_steady_snapshot_allocates_nothing() {
    let crowd = include_str!("../benches/workloads/crowd.toml");
    let crowd = world(&crowd.replace("units = 10000", "units = 300"));
    let relay = scaled_down(include_str!("../benches/workloads/relay.toml"), 10_000);
    let hive = World::load("worlds/hive/world.toml").unwrap();
    for world in [crowd, relay, hive] {
        let mut runtime = Runtime::builder(&world, ()).stand_ins().start().unwrap();
        let mut snapshot = runtime.snapshot().unwrap();
        let start = snapshot.clone();
        // The same frames run each time, so the buffer has held each of these states before.
        let allocations = [(); 2].map(|()| {
            runtime.roll_back(&start).unwrap();
            let counts = (0..WARM_UP_FRAMES + STEADY_FRAMES).map(|_| {
                runtime.step().unwrap();
                measure(|| runtime.snapshot_into(&mut snapshot).unwrap()).count_total
            });
            counts.collect::<Vec<u64>>()
        });
        assert!(allocations[0].iter().sum::<u64>() > 0);
        let steady = &allocations[1][WARM_UP_FRAMES as usize..];
        assert_eq!(
            steady.iter().sum::<u64>(),
            0,
            "{}: {steady:?}",
            world.name()
        );
    }
}

const TICK_RATE: u32 = 2;
const MINUTES_OF_WARM_UP: usize = 20;
/// Each world below has at least 28,000 rounds an hour, so a byte lost in each passes this.
const SLACK_BYTES: i64 = 16 * 1024;

/// Runs an hour after the warm-up. The world counts its work in `world.rounds`.
fn assert_memory_stays_flat(toml: &str) {
    let header = format!("world = 'churn'\ntick_rate = {TICK_RATE}\nglobals.rounds = 0\n");
    let mut runtime = Runtime::start(&world(&(header + toml))).unwrap();
    let mut live = 0;
    let mut run_minute = |_| {
        live += measure(|| run(&mut runtime, 60 * TICK_RATE)).bytes_current;
        live
    };
    // Peaks are compared, because cancelled timers are swept out only now and then.
    let warm = (0..MINUTES_OF_WARM_UP).map(&mut run_minute).max().unwrap();
    let hour: Vec<i64> = (0..60).map(&mut run_minute).collect();
    assert!(
        hour.iter().all(|&bytes| bytes <= warm + SLACK_BYTES),
        "{warm} bytes when warm, then by the minute: {hour:?}"
    );
    let rounds = runtime.command("world get rounds").unwrap().unwrap();
    assert!(rounds.parse::<u32>().unwrap() >= 28_000, "{rounds} rounds");
}

#[test]
fn spawning_and_despawning_keep_memory_flat() {
    assert_memory_stays_flat(
        r#"
        components.nest.update = "spawn fly(fly.tag: 'born at {frame}') under self"
        components.fly.fields = { tag = "", trail = { type = "list<int>" } }
        components.fly.update = "trail.push(frame)"
        components.fly.after."random(1s, 3s)" = "world.rounds += 1; despawn self"
        components.fly.after.10h = "print('too old')"
        prefabs.fly = { components.fly = {}, children.wing.count = 2 }
        entities.nest = { count = 4, components.nest = {} }
        "#,
    );
}

#[test]
fn listening_and_observing_keep_memory_flat() {
    assert_memory_stays_flat(
        r#"
        messages = { News = {}, Rumour = {}, Wave = {} }
        components.crier.update = "broadcast News; notify Wave; observe spawn_guest()"
        components.crier.on.Wave = "listen Rumour; unlisten Rumour"
        functions.spawn_guest = { returns = "entity", do = "return spawn guest" }
        prefabs.guest.components.guest = {}
        entities.crier = { count = 4, components.crier = {} }
        entities.statue = {}

        [components.guest]
        listens = ["News", "Rumour"]
        on_attach = "observe @statue; observe pick(@crier)"
        on.News = "unlisten News; notify Wave"
        on.Wave = "listen News"
        after.1s = "world.rounds += 1; despawn self"
        "#,
    );
}

#[test]
fn scheduling_and_cancelling_calls_keep_memory_flat() {
    assert_memory_stays_flat(
        r#"
        messages.Late.fields.note = ""
        prefabs.temp.components.temp = {}
        entities.clerk = { count = 4, components.clerk = {} }

        [components.temp]
        methods.leave = "world.rounds += 1; despawn self"
        methods.retire = "print('retired')"
        on_attach = "schedule leave() every 1s; schedule retire() after 10h"

        [components.clerk]
        fields = { call = { type = "timer" }, letter = { type = "timer" } }
        on.Late = "print(msg.note)"
        update = '''
        cancel call
        cancel letter
        call = schedule print('late {frame}') after 5h
        letter = send Late(note: 'late {frame}') to self after 1min * frame
        spawn temp
        '''
        "#,
    );
}

#[test]
fn arming_and_cancelling_long_timers_keep_memory_flat() {
    assert_memory_stays_flat(
        r#"
        entities.fidget = { count = 8, components.fidget = {} }

        [components.fidget]
        initial = "left"
        states.left.after."random(2h, 1000h)" = "print('still')"
        states.left.after."1 frame" = { to = "right" }
        states.right.every.3h = "print('still')"
        states.right.update = "world.rounds += 1; goto left"
        "#,
    );
}
