//! A Bevy entity for each of the world's.

use bevy_ecs::prelude::*;
use worldloom::Loss;
use worldloom::bevy::WorldEntity;

use crate::game::{Game, plugin};

const FAMILY: &str = "
prefabs.imp = {}
entities.alice.children.sword = {}
entities.bob = {}
";

fn parent(game: &mut Game, name: &str) -> Option<Entity> {
    game.get::<ChildOf>(name).map(ChildOf::parent)
}

#[test]
fn entities_have_names_and_parents_and_are_found_both_ways() {
    let mut game = Game::start(plugin(), FAMILY);
    assert_eq!(game.names(), ["alice", "alice/sword", "bob"]);
    assert_eq!(parent(&mut game, "alice/sword"), Some(game.twin("alice")));
    assert_eq!(parent(&mut game, "alice"), None);
    let bob = game.get::<WorldEntity>("bob").unwrap().get();
    assert_eq!(game.runtime().name(bob).unwrap(), "bob");
}

#[test]
fn they_come_and_go_through_a_restore() {
    let mut game = Game::start(plugin(), FAMILY);
    let (save, bob) = (game.runtime().save().unwrap(), game.twin("bob"));
    let alice = game.runtime().entity("alice").unwrap();
    game.runtime().spawn("imp").unwrap();
    game.runtime().despawn(alice).unwrap();
    game.frames(1);
    assert_eq!(game.names(), ["bob", "imp#1"]);
    assert_eq!(game.loom().bevy_entity(alice), None);

    game.runtime().restore(&save, Loss::Refuse).unwrap();
    game.frames(1);
    assert_eq!(game.names(), ["alice", "alice/sword", "bob"]);
    assert_eq!(parent(&mut game, "alice/sword"), Some(game.twin("alice")));
    assert_eq!(game.twin("bob"), bob);
}

#[test]
fn they_do_not_depend_on_events() {
    let mut game = Game::start(plugin(), FAMILY);
    game.runtime().spawn("imp").unwrap();
    assert_eq!(game.runtime().events().count(), 1);
    game.frames(1);
    assert!(game.names().contains(&"imp#1".to_owned()));
}

#[test]
fn a_renamed_entity_keeps_its_bevy_entity() {
    let mut game = Game::start(plugin(), FAMILY);
    let bob = game.twin("bob");
    game.edit("world.toml", "entities.robert.was = ['bob']");
    assert_eq!(game.names(), ["robert"]);
    assert_eq!(game.twin("robert"), bob);
}

#[test]
fn a_child_that_has_moved_outlives_its_old_parent() {
    let mut game = Game::start(plugin(), FAMILY);
    let [alice, sword, bob] =
        ["alice", "alice/sword", "bob"].map(|name| game.runtime().entity(name).unwrap());
    let (twin, new_parent) = (game.twin("alice/sword"), game.twin("bob"));
    game.runtime().set_parent(sword, bob).unwrap();
    game.runtime().despawn(alice).unwrap();
    game.frames(2);
    assert_eq!(game.ecs().get(twin), Some(&ChildOf(new_parent)));

    game.runtime().set_parent(sword, None).unwrap();
    game.runtime().set_parent(bob, sword).unwrap();
    game.frames(1);
    assert_eq!(game.ecs().get::<ChildOf>(twin), None);
    assert_eq!(game.ecs().get(new_parent), Some(&ChildOf(twin)));
}

#[test]
fn despawning_the_bevy_entity_despawns_the_worlds() {
    let mut game = Game::start(plugin(), FAMILY);
    let alice = game.twin("alice");
    game.ecs().despawn(alice);
    game.frames(1);
    assert_eq!(game.names(), ["bob"]);
    assert_eq!(game.runtime().entities().len(), 1);
}

#[test]
fn a_parent_of_the_games_own_is_left_alone() {
    let mut game = Game::start(plugin(), FAMILY);
    let (scene, bob) = (game.ecs().spawn_empty().id(), game.twin("bob"));
    game.ecs().entity_mut(bob).insert(ChildOf(scene));
    game.frames(2);
    assert_eq!(parent(&mut game, "bob"), Some(scene));
}
