//! Reading what a world declares.

use crate::support::world;

const WORLD: &str = "
globals.score = 0
messages.Hit = { host = true, fields.by = { type = 'list<entity>', required = true } }
functions.play = { host = true, params = ['sound: string'] }
prefabs.base.components.guard = {}
prefabs.knight.extends = 'base'
[components.guard]
doc = 'Keeps watch.'
requires = 'health'
listens = 'Hit'
initial = 'idle'
states.idle = {}
states.busy = { initial = 'done', states.done.type = 'final' }
[components.health]
fields = { hp = 1, rest = '2s' }
methods.heal = { params = ['by: int'], returns = 'bool', do = 'return true' }
[components.ghost]
excludes = 'health'
";

#[test]
fn components_are_described() {
    let world = world(WORLD);
    assert!(
        world
            .components()
            .map(|it| it.name())
            .eq(["health", "guard", "ghost"])
    );
    let (guard, health) = (
        world.component("guard").unwrap(),
        world.component(0).unwrap(),
    );
    assert_eq!((guard.doc(), health.doc()), (Some("Keeps watch."), None));
    assert_eq!(guard.location().line(), 7);
    assert!(guard.requires().map(|it| it.name()).eq(["health"]));
    assert!(guard.listens().map(|it| it.name()).eq(["Hit"]));
    assert!(health.excludes().map(|it| it.name()).eq(["ghost"]));
    let fields = health
        .fields()
        .map(|it| format!("{}: {}", it.name(), it.type_name()));
    assert!(fields.eq(["hp: int", "rest: duration"]));
    let states = guard
        .states()
        .map(|it| (it.name(), it.parent().map(|up| up.name()), it.type_name()));
    assert!(states.eq([
        ("idle", None, None),
        ("busy", None, None),
        ("done", Some("busy"), Some("final"))
    ]));
    let heal = health.methods().next().unwrap();
    assert!(heal.params().eq([("by", "int".to_owned())]));
    assert_eq!(
        (heal.returns().as_deref(), heal.is_host()),
        (Some("bool"), false)
    );
    assert_eq!(world.function(heal.id()).unwrap().name(), "heal");
}

#[test]
fn messages_prefabs_functions_and_globals_are_described() {
    let world = world(WORLD);
    let (hit, knight) = (
        world.message("Hit").unwrap(),
        world.prefab("knight").unwrap(),
    );
    let by = hit.fields().next().unwrap();
    assert!(hit.is_host() && by.is_required());
    assert_eq!(by.type_name(), "list<entity>");
    assert!(knight.extends().map(|it| it.name()).eq(["base"]));
    assert!(
        knight
            .components()
            .map(|it| it.name())
            .eq(["health", "guard"])
    );
    assert!(
        world
            .functions()
            .map(|it| (it.name(), it.is_host(), it.returns()))
            .eq([("play", true, None)])
    );
    assert!(
        world
            .globals()
            .map(|it| (it.name(), it.is_required()))
            .eq([("score", false)])
    );
}

#[test]
fn names_become_ids_and_back() {
    let world = world(WORLD);
    assert!(world.components().map(|it| it.id()).eq(0..3));
    assert!(
        world
            .messages()
            .map(|it| world.message(it.id()).unwrap().name())
            .eq(["Hit"])
    );
    assert!(
        world
            .prefabs()
            .map(|it| world.prefab(it.id()).unwrap().name())
            .eq(["base", "knight"])
    );
    assert!(world.component(3).is_none() && world.component("Hit").is_none());
    assert!(world.message(1).is_none() && world.prefab(2).is_none());
    assert!(world.function(usize::MAX).is_none() && world.function("heal").is_none());
}
