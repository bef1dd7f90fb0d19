//! Handles through a restore and a reload.

use std::time::Duration;

use worldloom::ErrorKind::{StaleHandle, WrongType};
use worldloom::{Event, Loss, Runtime, Timing};

use super::live;

const DEN: &str = r#"
components.c = { fields.n = 0, methods.twice = { returns = "int", do = "return 2 * n" } }
prefabs.wolf = { components.c = {}, children.tail = {} }
prefabs.sheep = {}
functions.nap = "print('nap')"
entities.ada = { components.c = {} }
entities.bram = { components.c.n = 4 }
"#;

fn restore(game: &mut Runtime, save: &[u8]) -> Vec<Event> {
    game.events().for_each(drop);
    assert_eq!(game.restore(save, Loss::Refuse), Ok(vec![]));
    game.events().collect()
}

#[test]
fn what_was_despawned_after_the_save_comes_back_with_its_handle() {
    let game = &mut live(DEN).game;
    let (ada, wolf) = (game.entity("ada").unwrap(), game.spawn("wolf").unwrap());
    let tail = game.entity("wolf#1/tail").unwrap();
    let save = game.save().unwrap();
    assert_eq!(restore(game, &save), []);
    game.despawn(ada).unwrap();
    game.despawn(wolf).unwrap();
    let sheep = game.spawn("sheep").unwrap();
    let came = [ada, wolf, tail].map(Event::Spawned);
    assert_eq!(
        restore(game, &save),
        [&[Event::Despawned(sheep)][..], &came].concat()
    );
    let names = [ada, wolf, tail].map(|entity| game.name(entity).unwrap());
    assert_eq!(names, ["ada", "wolf#1", "wolf#1/tail"]);
    assert_eq!(game.entity("wolf#1"), Ok(wolf));
}

#[test]
fn what_was_spawned_after_the_save_is_stale_even_when_it_is_spawned_again() {
    let game = &mut live(DEN).game;
    let save = game.save().unwrap();
    let first = game.spawn("wolf").unwrap();
    restore(game, &save);
    assert_eq!(game.name(first).unwrap_err().kind(), StaleHandle);
    let second = game.spawn("wolf").unwrap();
    assert_eq!([first, second].map(|it| game.contains(it)), [false, true]);
    let later = game.save().unwrap();
    for _ in 0..2 {
        restore(game, &later);
        assert_eq!([first, second].map(|it| game.contains(it)), [false, true]);
    }
}

#[test]
fn a_handle_never_names_what_was_spawned_in_its_place() {
    let game = &mut live(DEN).game;
    let empty = game.save().unwrap();
    let sheep = game.spawn("sheep").unwrap();
    let with_sheep = game.save().unwrap();
    restore(game, &empty);
    let wolf = game.spawn("wolf").unwrap();
    let tail = game.entity("wolf#1/tail").unwrap();
    let gone = [tail, wolf].map(Event::Despawned);
    assert_eq!(
        restore(game, &with_sheep),
        [&gone[..], &[Event::Spawned(sheep)]].concat()
    );
    assert_eq!([sheep, wolf].map(|it| game.contains(it)), [true, false]);
}

#[test]
fn children_are_despawned_before_a_younger_parent() {
    let game = &mut live(DEN).game;
    let save = game.save().unwrap();
    let [older, younger] = [(); 2].map(|()| game.spawn("sheep").unwrap());
    game.set_parent(older, younger).unwrap();
    assert_eq!(restore(game, &save), [older, younger].map(Event::Despawned));
}

#[test]
fn a_save_with_another_seed_keeps_only_the_declared_entities_handles() {
    let game = &mut live(DEN).game;
    let mut other = Runtime::builder(game.world(), ()).seed(9).start().unwrap();
    other.spawn("sheep").unwrap();
    let (ada, ours) = (game.entity("ada").unwrap(), game.spawn("sheep").unwrap());
    let events = restore(game, &other.save().unwrap());
    let theirs = game.entity("sheep#1").unwrap();
    assert_eq!(events, [Event::Despawned(ours), Event::Spawned(theirs)]);
    assert_eq!([ada, ours].map(|it| game.contains(it)), [true, false]);
    for game in [&mut *game, &mut other] {
        game.spawn("wolf").unwrap();
    }
    assert_eq!(game.state_hash(), other.state_hash());
}

#[test]
fn handles_follow_moves_and_renames() {
    let mut live = live(DEN);
    let game = &mut live.game;
    let (bram, wolf) = (game.entity("bram").unwrap(), game.spawn("wolf").unwrap());
    let (n, twice) = (
        game.field::<i64>("c.n").unwrap(),
        game.function("c.twice").unwrap(),
    );
    let nap = game.function("nap").unwrap();
    live.edit(&[
        (
            "fields.n = 0",
            "fields.a = 1, fields.m = { default = 0, was = 'n' }",
        ),
        (
            "methods.twice = {",
            "methods.z = 'a = 1', methods.double = { was = 'twice',",
        ),
        ("2 * n", "2 * m"),
        ("c.n", "c.m"),
        (
            "prefabs.wolf = {",
            "prefabs.cat = {}\nprefabs.dog = { was = 'wolf',",
        ),
        (
            "functions.nap",
            "functions.wake = 'print(0)'\nfunctions.nap",
        ),
        ("entities.ada", "entities.abe = {}\nentities.ada"),
        ("bram = {", "bert = { was = 'bram',"),
    ]);
    let game = &mut live.game;
    let abe = game.entity("abe").unwrap();
    assert_eq!(game.events().collect::<Vec<Event>>(), [Event::Spawned(abe)]);
    assert_eq!(
        (game.entity("bert"), game.entity("dog#1")),
        (Ok(bram), Ok(wolf))
    );
    assert_eq!((game.get(bram, n), game.get(wolf, n)), (Ok(4), Ok(0)));
    assert_eq!(game.call(bram, twice, ()), Ok(8));
    game.call::<()>(None, nap, ()).unwrap();
    assert_eq!(live.run(0), ["nap"]);
}

#[test]
fn handles_to_what_an_edit_removes_are_stale() {
    let mut live = live(&format!(
        "{DEN}components.d.fields.x = 1\nentities.cy.components.d = {{}}"
    ));
    let game = &mut live.game;
    let (ada, cy) = (game.entity("ada").unwrap(), game.entity("cy").unwrap());
    let (x, nap) = (
        game.field::<i64>("d.x").unwrap(),
        game.function("nap").unwrap(),
    );
    live.edit(&[
        ("ada", "eve"),
        ("fields.x", "fields.y"),
        ("functions.nap", "functions.doze"),
    ]);
    let game = &mut live.game;
    let events = [
        Event::Despawned(ada),
        Event::Spawned(game.entity("eve").unwrap()),
    ];
    assert_eq!(game.events().collect::<Vec<Event>>(), events);
    assert_eq!(game.name(ada).unwrap_err().kind(), StaleHandle);
    assert_eq!(game.get(cy, x).unwrap_err().kind(), StaleHandle);
    assert_eq!(
        game.call::<()>(None, nap, ()).unwrap_err().kind(),
        StaleHandle
    );

    live.edit(&[("eve", "ada"), ("fields.y", "fields.x")]);
    assert!(!live.game.contains(ada));
    assert_eq!(live.game.get(cy, x), Ok(1));
    live.edit(&[("x = 1", "x = 1.5")]);
    assert_eq!(live.game.get(cy, x).unwrap_err().kind(), WrongType);
}

#[test]
fn a_timer_lasts_if_it_was_set_before_the_save() {
    let mut live = live(DEN);
    let set = |game: &mut Runtime| {
        let timing = Timing::after(Duration::from_secs(2));
        game.schedule(None, "nap", (), timing).unwrap()
    };
    let game = &mut live.game;
    let before = set(game);
    let save = game.save().unwrap();
    let undone = set(game);
    game.cancel(before).unwrap();
    restore(game, &save);
    let again = set(game);
    live.edit(&[("'nap'", "'doze'")]);
    let game = &mut live.game;
    assert_eq!(game.cancel(undone).unwrap_err().kind(), StaleHandle);
    assert_eq!(
        (game.cancel(before), game.cancel(again)),
        (Ok(true), Ok(true))
    );
    assert!(game.pending().is_empty());
}
