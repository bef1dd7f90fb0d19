//! Snapshots, and going back to them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use worldloom::ErrorKind::{ForeignHandle, Halted, StaleHandle, UnknownName};
use worldloom::{
    EntityId, Event, Limits, Loss, Runtime, Sent, Snapshot, Telegram, World, WorldView,
};

use super::{refused, start};
use crate::support::{lines, repository, world, world_with};

const DEN: &str = r#"
tick_rate = 1
components.c = { fields.n = 0, update = "n += 1; print('{self} {n}')" }
prefabs.wolf = { children.leg.count = 2 }
prefabs.sheep = {}
entities.ada.components.c = {}
"#;

#[test]
fn a_replay_of_any_shipped_world_repeats_it() {
    let mut roots: Vec<_> = (repository("worlds").read_dir().unwrap())
        .flat_map(|folder| {
            ["world.toml", "world.ron"].map(|it| folder.as_ref().unwrap().path().join(it))
        })
        .filter(|root| root.exists())
        .collect();
    assert!(roots.len() > 3);
    roots.push(repository("examples/game/world/world.toml"));
    for root in roots {
        let world = World::load(&root).unwrap();
        let started = || Runtime::builder(&world, ()).stand_ins().start().unwrap();
        let (mut game, mut straight) = (started(), started());
        let mut snapshot = game.snapshot().unwrap();
        assert_eq!(lines(&mut game), lines(&mut straight));
        for round in 0..40 {
            game.snapshot_into(&mut snapshot).unwrap();
            (0..round % 23).for_each(|_| game.step().unwrap());
            game.roll_back(&snapshot).unwrap();
            for _ in 0..15 {
                game.step().unwrap();
                straight.step().unwrap();
            }
            assert_eq!(lines(&mut game), lines(&mut straight), "{root:?}");
            assert!(game.save() == straight.save(), "{root:?}");
            assert_eq!(game.checksum(), straight.checksum(), "{root:?}");
        }
    }
}

fn dated(game: &mut Runtime) -> Vec<(u64, bool, Event)> {
    let events = game.dated_events();
    events
        .map(|it| (it.frame, it.is_replay, it.event))
        .collect()
}

#[test]
fn unread_events_of_the_undone_future_are_dropped() {
    let game = &mut start(DEN);
    game.step().unwrap();
    let snapshot = game.snapshot().unwrap();
    game.step().unwrap();
    game.spawn("wolf").unwrap();
    game.despawn(game.entity("ada").unwrap()).unwrap();
    game.roll_back(&snapshot).unwrap();
    game.step().unwrap();
    game.step().unwrap();
    let print = |text: &str| Event::Print(text.to_owned());
    let wanted = [
        (1, false, print("ada 1")),
        (2, false, print("ada 2")),
        (3, false, print("ada 3")),
    ];
    assert_eq!(dated(game), wanted);

    // Only now has the game heard of those frames.
    game.roll_back(&snapshot).unwrap();
    (0..3).for_each(|_| game.step().unwrap());
    let dates = game.dated_events().map(|it| (it.frame, it.is_replay));
    assert!(dates.eq([(2, true), (3, true), (4, false)]));
}

#[test]
fn what_the_game_has_heard_is_put_right() {
    let game = &mut start(DEN);
    let (ada, snapshot) = (game.entity("ada").unwrap(), game.snapshot().unwrap());
    let [stays, goes] = [(); 2].map(|()| game.spawn("sheep").unwrap());
    game.despawn(ada).unwrap();
    game.step().unwrap();
    assert_eq!(game.events().count(), 3);
    game.despawn(goes).unwrap();
    game.roll_back(&snapshot).unwrap();
    let wanted = [
        Event::Despawned(goes),
        Event::Despawned(stays),
        Event::Spawned(ada),
    ];
    assert_eq!(dated(game), wanted.map(|event| (0, false, event)));
    assert_eq!(game.origin(stays).unwrap().name(), "sheep#1");
    assert_eq!(
        [ada, stays, goes].map(|it| game.contains(it)),
        [true, false, false]
    );
}

#[test]
fn a_host_function_can_tell_a_replay_from_a_new_frame() {
    let text = "functions.play = { host = true }\ncomponents.c.update = 'play()'\nentities.e.components.c = {}";
    let play = |heard: &mut Vec<(u64, bool)>, world: &WorldView| {
        heard.push((world.frame(), world.is_replaying()))
    };
    let mut game = Runtime::builder(&world(text), Vec::new())
        .bind("play", play)
        .start()
        .unwrap();
    let snapshot = game.snapshot().unwrap();
    let mut heard_in = |frames: u32, prepare: &dyn Fn(&mut Runtime<_>)| {
        prepare(&mut game);
        for _ in 0..frames {
            game.call::<()>(None, "play", ()).unwrap();
            game.step().unwrap();
        }
        std::mem::take(game.host_mut())
    };
    let back = |game: &mut Runtime<_>| game.roll_back(&snapshot).unwrap();
    assert_eq!(
        heard_in(2, &|_| {}),
        [(0, false), (1, false), (1, false), (2, false)]
    );
    assert_eq!(heard_in(1, &back), [(0, true), (1, true)]);
    // The second rollback came before the first had caught up.
    let wanted = [
        (0, true),
        (1, true),
        (1, true),
        (2, true),
        (2, false),
        (3, false),
    ];
    assert_eq!(heard_in(3, &back), wanted);
    let rewind = |game: &mut Runtime<_>| {
        back(game);
        game.end_replay();
    };
    assert_eq!(heard_in(1, &rewind), [(0, false), (1, false)]);
    let load = |game: &mut Runtime<_>| {
        back(game);
        assert!(game.is_replaying());
        game.restore(&game.save().unwrap(), Loss::Refuse).unwrap();
    };
    assert_eq!(heard_in(1, &load), [(0, false), (1, false)]);
}

#[test]
fn a_snapshot_is_good_in_its_own_runtime_until_a_reload() {
    fn is_portable<T: Clone + Send + Sync>(_: &T) {}
    let game = &mut start(DEN);
    let (snapshot, mut foreign) = (game.snapshot().unwrap(), start(DEN).snapshot().unwrap());
    is_portable::<Snapshot>(&snapshot);
    refused(game, ForeignHandle, |game| game.roll_back(&foreign));
    game.step().unwrap();
    game.restore(&game.save().unwrap(), Loss::Refuse).unwrap();
    game.roll_back(&snapshot).unwrap();
    assert_eq!(game.frame(), 0);

    let edited = world(&format!(
        "{DEN}components.d.fields.tags.type = 'list<string>'"
    ));
    for world in [edited.clone(), game.world().clone(), edited] {
        game.reload(&world, Loss::Allow).unwrap();
        refused(game, StaleHandle, |game| game.roll_back(&snapshot));
    }
    // Its memory will serve for any world.
    game.snapshot_into(&mut foreign).unwrap();
    let before = game.save();
    game.step().unwrap();
    game.roll_back(&foreign).unwrap();
    assert_eq!(game.save(), before);
}

#[test]
fn a_rollback_ends_a_halt() {
    let text = format!("{DEN}functions.spin = 'for i in 0..100000 {{ @ada.c.n += 1 }}'");
    let mut limits = Limits::default();
    limits.steps = 1000;
    let game = &mut Runtime::start(&world_with(&text, limits)).unwrap();
    let mut snapshot = game.snapshot().unwrap();
    assert_eq!(
        game.call::<()>(None, "spin", ()).unwrap_err().kind(),
        Halted
    );
    assert_eq!(
        game.snapshot_into(&mut snapshot).unwrap_err().kind(),
        Halted
    );
    game.roll_back(&snapshot).unwrap();
    game.step().unwrap();
    assert_eq!(lines(game), ["ada 1"]);
}

const FRAGILE: &str = r#"
functions.f = { host = true }
messages.M = { host = true }
prefabs.p = {}
entities.e.components.c = {}
components.c = { fields.n = 0, on.M = "spawn p; f(); n += 1" }
"#;

#[test]
fn after_a_panic_the_runtime_refuses_until_it_is_put_back() {
    type Game = Runtime<bool>;
    let panics: [fn(&mut Game, &Telegram); 2] = [
        |game, telegram| drop(game.send(telegram)),
        |game, _| {
            let n = game.field::<i64>("c.n").unwrap();
            drop(game.query_mut(n.mutable(), |_, _| panic!("a bug of the game's")));
        },
    ];
    for (cause, by_snapshot) in panics.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let f = |is_broken: &mut bool| assert!(!*is_broken, "a bug of the game's");
        let mut game = Runtime::builder(&world(FRAGILE), true)
            .bind("f", f)
            .start()
            .unwrap();
        let (e, n) = (game.entity("e").unwrap(), game.field::<i64>("c.n").unwrap());
        let (snapshot, save) = (game.snapshot().unwrap(), game.save().unwrap());
        let telegram = Telegram::direct("M", e);
        assert!(catch_unwind(AssertUnwindSafe(|| cause(&mut game, &telegram))).is_err());
        *game.host_mut() = false;

        assert!(game.is_halted());
        let refusals = [
            game.send(&telegram).err(),
            game.step().err(),
            game.set(e, n, 5).err(),
            game.query_mut(n.mutable(), |_, n| *n = 5).err(),
            game.save().err(),
            game.snapshot().err(),
            game.checksum().err(),
            game.reload(&world(FRAGILE), Loss::Allow).err(),
        ];
        assert_eq!(refusals.map(|it| it.map(|it| it.kind())), [Some(Halted); 8]);
        assert_eq!(game.get(e, n), Ok(0));

        match by_snapshot {
            true => game.roll_back(&snapshot).unwrap(),
            false => drop(game.restore(&save, Loss::Refuse).unwrap()),
        }
        let count = |event: Event| if let Event::Spawned(_) = event { 1 } else { -1 };
        assert_eq!(game.events().map(count).sum::<i32>(), 0);
        assert_eq!(game.send(&telegram), Ok(Sent::Handled));
        assert_eq!(game.get(e, n), Ok(1));
    }
}

#[test]
fn ids_are_small_and_equal_on_a_peer_that_joined_late() {
    let game = &mut start(DEN);
    let gone = game.spawn("sheep").unwrap();
    let gone_id = game.id_of(gone).unwrap();
    game.despawn(gone).unwrap();
    for prefab in ["wolf", "sheep", "wolf"] {
        game.spawn(prefab).unwrap();
    }
    let joining = Runtime::builder(game.world(), ());
    let (peer, _) = joining
        .restore(&game.save().unwrap(), Loss::Refuse)
        .unwrap();
    let mut ids = Vec::new();
    for entity in game.entities() {
        let id = game.id_of(entity).unwrap();
        let theirs = peer
            .entity_by_id(EntityId::from_bits(id.to_bits()))
            .unwrap();
        assert_eq!(
            (peer.name(theirs), peer.id_of(theirs)),
            (game.name(entity), Ok(id))
        );
        ids.push(id.to_bits());
    }
    assert_eq!(ids.len(), 8);
    assert!(!ids.contains(&gone_id.to_bits()));
    for bits in (0..20).chain([u64::MAX, 1 << 32]) {
        let found = peer.entity_by_id(EntityId::from_bits(bits));
        let wanted = (!ids.contains(&bits)).then_some(UnknownName);
        assert_eq!(found.err().map(|it| it.kind()), wanted, "{bits}");
    }
    assert!(ids.iter().all(|&bits| bits < 20));
    assert!(
        start("world = 'w'")
            .entity_by_id(EntityId::from_bits(1))
            .is_err()
    );
}
