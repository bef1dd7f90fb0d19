//! Asking which entities have changed.

use worldloom::ErrorKind::{ForeignHandle, StaleHandle, UnknownName};
use worldloom::{Loss, Runtime, Tracker};

use super::{refused, start};
use crate::support::world;

const POST: &str = "
prefabs.imp.components.guard = {}
entities.ada.components.guard = {}
entities.bob.components.guard = {}
entities.post = {}
components.haste.modifies.guard.speed.times = 2

[components.guard]
fields = { speed = 1.0, age = 0 }
update = 'age += 1'
initial = 'calm'
states = { calm = {}, alert = {} }
";

fn changed(game: &Runtime, tracker: &mut Tracker) -> String {
    let entities = game.changed(tracker).unwrap().into_iter();
    let names = entities.map(|it| game.name(it).unwrap_or("(gone)".into()));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_tracker_gives_only_what_it_tracks() {
    let mut game = start(POST);
    let mut trackers = [
        game.track_entities(),
        game.track_fields("guard", &["speed"]).unwrap(),
        game.track_states("guard").unwrap(),
    ];
    let mut look = |game: &Runtime| trackers.each_mut().map(|it| changed(game, it));
    assert_eq!(look(&game), ["ada bob post", "ada bob", "ada bob"]);
    game.step().unwrap();
    assert_eq!(look(&game), ["", "", ""]);

    let [ada, bob, post] = ["ada", "bob", "post"].map(|it| game.entity(it).unwrap());
    game.attach(bob, "haste", ()).unwrap();
    game.goto(ada, "guard", "alert").unwrap();
    game.set_parent(post, ada).unwrap();
    assert_eq!(game.events().count(), 0);
    assert_eq!(look(&game), ["post", "bob", "ada"]);

    game.detach(bob, "guard").unwrap();
    assert_eq!(look(&game), ["", "bob", "bob"]);

    // The spawn may take the slot that has just been freed.
    game.despawn(ada).unwrap();
    game.spawn("imp").unwrap();
    assert_eq!(
        look(&game),
        ["(gone) (gone) imp#1", "(gone) imp#1", "(gone) imp#1"]
    );
}

#[test]
fn a_spawn_that_is_undone_and_made_again_is_another_entity() {
    let mut game = start(POST);
    let (snapshot, mut tracker) = (game.snapshot().unwrap(), game.track_entities());
    game.spawn("imp").unwrap();
    changed(&game, &mut tracker);
    game.roll_back(&snapshot).unwrap();
    game.spawn("imp").unwrap();
    assert_eq!(changed(&game, &mut tracker), "(gone) imp#1");
}

#[test]
fn unknown_names_and_trackers_from_elsewhere_are_refused() {
    let mut game = start(POST);
    refused(&mut game, UnknownName, |it| it.track_states("gaurd"));
    refused(&mut game, UnknownName, |it| it.track_fields("gaurd", &[]));
    refused(&mut game, UnknownName, |it| {
        it.track_fields("guard", &["x"])
    });

    let mut foreign = start(POST).track_entities();
    refused(&mut game, ForeignHandle, |it| it.changed(&mut foreign));
    let mut old = game.track_entities();
    game.reload(&world(POST), Loss::Refuse).unwrap();
    refused(&mut game, StaleHandle, |it| it.changed(&mut old));
}
