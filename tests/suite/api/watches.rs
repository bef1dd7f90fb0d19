//! Hearing of states, components and fields.

use worldloom::ErrorKind::{StaleHandle, UnknownName};
use worldloom::{Entity, Event, Loss, Runtime};

use super::{refused, start};
use crate::support::world;

const POST: &str = r#"
prefabs.base.components.guard = {}
prefabs.sentry = { extends = "base", children.lamp = {} }
entities.ada.extends = "sentry"
components.haste.modifies.guard.speed.times = 2

[components.guard]
fields = { speed = 1.0, bag.type = "list<string>", foe.type = "entity" }
methods.pack = { params = ["what: string"], do = "bag = [what]" }
initial = "calm"
states.calm = { initial = "walk", states.walk = {} }
states.startled.always = { to = "alert" }
states.alert = {}
"#;

fn told(game: &mut Runtime) -> Vec<String> {
    let events = game.events();
    let name = |entity: Entity| game.origin(entity).unwrap().name();
    let line = |event: Event| match event {
        Event::Spawned(it) => format!("+{}", name(it)),
        Event::Despawned(it) => format!("-{}", name(it)),
        Event::Attached(it) => format!("+{} {}", name(it.entity()), it.component()),
        Event::Detached(it) => format!("-{} {}", name(it.entity()), it.component()),
        Event::Entered(it) => format!("+{} {}.{}", name(it.entity()), it.component(), it.state()),
        Event::Left(it) => format!("-{} {}.{}", name(it.entity()), it.component(), it.state()),
        Event::Changed(it) => format!("~{} {}.{}", name(it.entity()), it.component(), it.field()),
        other => format!("{other:?}"),
    };
    events.map(line).collect()
}

const NOTHING: [&str; 0] = [];

#[test]
fn states_and_components_are_told_in_the_order_that_they_come_and_go() {
    for trace in [false, true] {
        let builder = Runtime::builder(&world(POST), ()).watch_states("guard");
        let game = &mut builder.watch_attachments("guard").start().unwrap();
        assert_eq!(
            told(game),
            ["+ada guard", "+ada guard.calm", "+ada guard.walk"]
        );
        game.set_trace(trace);
        let base = game.spawn("base").unwrap();
        game.goto(base, "guard", "startled").unwrap();
        game.attach(base, "haste", ()).unwrap();
        game.despawn(base).unwrap();
        let mut lines = told(game);
        lines.retain(|line| !line.starts_with("Trace"));
        let wanted = "+, + guard, + guard.calm, + guard.walk, - guard.walk, - guard.calm, + guard.startled, \
            - guard.startled, + guard.alert, - guard.alert, - guard, -";
        assert_eq!(lines.join(", ").replace("base#1", ""), wanted);
    }
}

#[test]
fn only_what_is_watched_is_told() {
    let game = &mut start(POST);
    let ada = game.entity("ada").unwrap();
    let mut stir = |prepare: &dyn Fn(&mut Runtime)| {
        prepare(game);
        game.attach(ada, "haste", ()).unwrap();
        game.attach(ada, "haste", ()).unwrap();
        game.detach(ada, "haste").unwrap();
        game.goto(ada, "guard", "alert").unwrap();
        told(game)
    };
    assert_eq!(stir(&|_| {}), NOTHING);
    assert_eq!(
        stir(&|game| game.watch_attachments("haste").unwrap()),
        ["+ada haste", "-ada haste"]
    );
    let swap = |game: &mut Runtime| {
        assert!(game.unwatch_attachments("haste") && !game.unwatch_states("haste"));
        game.watch_states("guard").unwrap();
    };
    assert_eq!(stir(&swap), ["-ada guard.alert", "+ada guard.alert"]);
    assert_eq!(stir(&|game| assert!(game.unwatch_states("guard"))), NOTHING);
    refused(game, UnknownName, |game| game.watch_states("gard"));
    refused(game, UnknownName, |game| game.watch_attachments("gard"));
}

#[test]
fn a_field_is_told_once_if_it_differs_from_the_last_batch() {
    let game = &mut start(POST);
    let (ada, speed) = (
        game.entity("ada").unwrap(),
        game.field::<f64>("guard.speed").unwrap(),
    );
    game.watch_field(speed).unwrap();
    game.watch_field(speed).unwrap();
    game.set(ada, speed, 5.0).unwrap();
    game.set(ada, speed, 1.0).unwrap();
    assert_eq!(told(game), NOTHING);
    game.command("ada set speed 2").unwrap();
    game.command("ada set speed 3").unwrap();
    let events: Vec<Event> = game.events().collect();
    let other = game.field::<Vec<String>>("guard.bag").unwrap();
    assert!(matches!(&events[..], [Event::Changed(it)] if it.is(speed) && !it.is(other)));

    game.attach(ada, "haste", ()).unwrap();
    game.spawn("base").unwrap();
    assert_eq!(
        told(game),
        ["+base#1", "~ada guard.speed", "~base#1 guard.speed"]
    );
    // Only the base differs.
    game.detach(ada, "haste").unwrap();
    game.set(ada, speed, 6.0).unwrap();
    assert_eq!(told(game), ["~ada guard.speed"]);
    game.set(ada, speed, 1.0).unwrap();
    assert!(game.unwatch_field(speed) && !game.unwatch_field(speed));
    assert_eq!(told(game), NOTHING);
}

#[test]
fn a_list_is_told_by_what_it_holds_and_an_entity_when_it_goes() {
    let game = &mut start(POST);
    let (ada, foe) = (game.entity("ada").unwrap(), game.spawn("base").unwrap());
    let field = game.field::<Entity>("guard.foe").unwrap();
    game.set(ada, field, foe).unwrap();
    game.watch_field(field).unwrap();
    game.watch_field(game.field::<Vec<String>>("guard.bag").unwrap())
        .unwrap();
    game.events().for_each(drop);
    for (what, has_changed) in [("rope", true), ("rope", false), ("lamp", true)] {
        game.call::<()>(ada, "pack", (what,)).unwrap();
        assert_eq!(told(game) == ["~ada guard.bag"], has_changed);
    }
    game.despawn(foe).unwrap();
    assert_eq!(told(game), ["-base#1", "~ada guard.foe"]);
}

#[test]
fn watches_follow_a_reload() {
    let game = &mut start(POST);
    game.watch_states("guard").unwrap();
    game.watch_field(game.field::<f64>("guard.speed").unwrap())
        .unwrap();
    let renamed = POST
        .replace("guard", "ward")
        .replace("[components.ward]", "[components.ward]\nwas = 'guard'");
    game.reload(&world(&renamed), Loss::Refuse).unwrap();
    let wanted =
        "-ada guard.walk, -ada guard.calm, +ada ward.calm, +ada ward.walk, ~ada ward.speed";
    assert_eq!(told(game).join(", "), wanted);
    game.goto(game.entity("ada").unwrap(), "ward", "alert")
        .unwrap();
    assert_eq!(
        told(game),
        ["-ada ward.walk", "-ada ward.calm", "+ada ward.alert"]
    );
}

#[test]
fn an_origin_lasts_until_the_next_batch() {
    let game = &mut start(POST);
    let prefab = |game: &Runtime, entity| game.origin(entity).unwrap().prefab().map(str::to_owned);
    let [ada, lamp] = ["ada", "ada/lamp"].map(|name| game.entity(name).unwrap());
    assert_eq!(
        [ada, lamp].map(|it| prefab(game, it)),
        [Some("sentry".into()), None]
    );
    let base = game.spawn("base").unwrap();
    game.despawn(base).unwrap();
    assert_eq!(prefab(game, base).unwrap(), "base");
    game.events().for_each(drop);
    game.step().unwrap();
    assert_eq!(prefab(game, base).unwrap(), "base");
    game.events().for_each(drop);
    assert_eq!(game.origin(base).unwrap_err().kind(), StaleHandle);
}
