//! Finding, making, moving and changing entities.

use serde_json::json;
use worldloom::ErrorKind::{MissingComponent, OutOfRange, Refused, UnknownName, WrongType};
use worldloom::Event;

use super::{refused, start};
use crate::support::lines;

const WORLD: &str = "
components.health.fields.hp = { default = 10, max = 20 }
components.named.fields.title = { type = 'string', required = true }
components.ghost.excludes = 'health'
components.brief.on_attach = 'despawn self'
prefabs.wolf = { components.health = {}, children.tail = {} }
prefabs.lord.components.named = {}
prefabs.spark.components.brief = {}
entities.alice = { components.guard = {}, children.sword = {} }
entities.rock = {}
[components.guard]
requires = 'health'
initial = 'idle'
on_detach = 'print(\"off duty\")'
states.idle = {}
states.busy = { initial = 'alert', states.alert.enter = 'print(1)', states.last.type = 'history' }
";

#[test]
fn entities_are_found_moved_and_ordered() {
    let game = &mut start(WORLD);
    let [alice, sword, rock] =
        ["alice", "alice/sword", "rock"].map(|name| game.entity(name).unwrap());
    assert_eq!(game.entities(), [alice, sword, rock]);
    assert_eq!(game.all("health").unwrap(), [alice]);
    assert_eq!(
        (game.parent(sword), game.parent(alice)),
        (Ok(Some(alice)), Ok(None))
    );
    game.set_parent(rock, alice).unwrap();
    assert_eq!(game.children(alice).unwrap(), [sword, rock]);
    game.set_order(rock, -1).unwrap();
    assert_eq!(
        (game.order(rock), game.children(alice)),
        (Ok(-1), Ok(vec![rock, sword]))
    );
    refused(game, Refused, |game| game.set_parent(alice, sword));
    refused(game, Refused, |game| game.set_parent(alice, alice));
    game.set_parent(sword, None).unwrap();
    assert_eq!(game.children(None).unwrap(), [alice, sword]);
    let why = refused(game, UnknownName, |game| game.entity("alcie"));
    assert_eq!(why, "there is no entity `alcie`; did you mean `alice`?");
    refused(game, UnknownName, |game| game.all("helth"));
}

#[test]
fn spawning_and_despawning_are_reported() {
    let mut game = start(WORLD);
    let rock = game.entity("rock").unwrap();
    let wolf = game
        .spawn_with("wolf", rock, json!({ "health": { "hp": 3 } }))
        .unwrap();
    let tail = game.entity("wolf#1/tail").unwrap();
    assert_eq!(game.get(wolf, game.field("health.hp").unwrap()), Ok(3));
    assert_eq!(game.parent(wolf), Ok(Some(rock)));
    game.despawn(wolf).unwrap();
    let spark = game.spawn("spark").unwrap();
    assert!(!game.contains(spark) && game.contains(rock));
    let (came, went) = (Event::Spawned, Event::Despawned);
    let expected = [
        came(wolf),
        came(tail),
        went(tail),
        went(wolf),
        came(spark),
        went(spark),
    ];
    assert_eq!(game.events().collect::<Vec<_>>(), expected);
}

#[test]
fn a_refused_spawn_makes_nothing() {
    let game = &mut start(WORLD);
    refused(game, UnknownName, |game| game.spawn("wolve"));
    refused(game, WrongType, |game| game.spawn("lord"));
    for (kind, values) in [
        (OutOfRange, json!({ "health": { "hp": 21 } })),
        (UnknownName, json!({ "helth": {} })),
        (MissingComponent, json!({ "ghost": {} })),
        (WrongType, json!({ "health": 5 })),
    ] {
        refused(game, kind, |game| game.spawn_with("wolf", None, values));
    }
    let mut deepest = game.spawn("wolf").unwrap();
    assert_eq!(game.name(deepest).unwrap(), "wolf#1");
    for _ in 2..64 {
        deepest = game.spawn_with("wolf", deepest, ()).unwrap();
    }
    refused(game, Refused, |game| game.spawn_with("wolf", deepest, ()));
}

#[test]
fn components_come_and_go_by_the_rules() {
    let game = &mut start(WORLD);
    let rock = game.entity("rock").unwrap();
    game.attach(rock, "guard", ()).unwrap();
    assert_eq!(game.components(rock).unwrap(), ["health", "guard"]);
    refused(game, Refused, |game| game.attach(rock, "ghost", ()));
    refused(game, Refused, |game| game.detach(rock, "health"));
    refused(game, WrongType, |game| game.attach(rock, "named", ()));
    refused(game, UnknownName, |game| game.attach(rock, "gard", ()));
    refused(game, UnknownName, |game| game.detach(rock, "gard"));
    refused(game, UnknownName, |game| game.has(rock, "gard"));
    game.detach(rock, "guard").unwrap();
    game.detach(rock, "guard").unwrap();
    assert_eq!(lines(game), ["off duty"]);
    assert_eq!(
        (game.has(rock, "guard"), game.has(rock, "health")),
        (Ok(false), Ok(true))
    );
}

#[test]
fn states_are_read_and_changed() {
    let game = &mut start(WORLD);
    let (alice, rock) = (game.entity("alice").unwrap(), game.entity("rock").unwrap());
    assert_eq!(game.states(alice, "guard").unwrap(), ["idle"]);
    assert_eq!(game.states(alice, "health").unwrap(), [""; 0]);
    game.goto(alice, "guard", "last").unwrap();
    assert_eq!(lines(game), ["1"]);
    assert_eq!(game.states(alice, "guard").unwrap(), ["busy", "alert"]);
    let active = ["idle", "busy", "last"].map(|state| game.is_in(alice, "guard", state).unwrap());
    assert_eq!(active, [false, true, false]);
    refused(game, UnknownName, |game| game.goto(alice, "guard", "idel"));
    refused(game, MissingComponent, |game| {
        game.goto(rock, "guard", "idle")
    });
    refused(game, MissingComponent, |game| {
        game.is_in(rock, "guard", "idle")
    });
}
