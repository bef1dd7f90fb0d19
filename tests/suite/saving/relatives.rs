//! Relative paths in fields and in `observes`, across a restore and an edit.

use worldloom::Topic;

use super::{Live, NOTHING, live};

const GATE: &str = r#"
messages.Creak = {}
components.hinge.methods.creak = "notify Creak"
components.ear.on.Creak = "print('{self} hears {sender}')"
components.wire.fields = { target = { type = "entity" } }
entities.north.extends = "gate"
[prefabs.gate.children]
door.components.hinge = {}
hatch.components.hinge = {}
lever = { components = { ear = {}, wire = { target = "../door" } }, observes = "../door" }
"#;
const TARGETS: &str = "north/lever get target; gate#1/lever get target";

fn gates() -> Live {
    let mut live = live(GATE);
    live.ask("world spawn gate");
    live
}

#[test]
fn unchanged_files_change_nothing_even_if_the_target_has_gone() {
    let mut live = gates();
    live.ask("north/door despawn");
    assert_eq!(live.edit(&[]), NOTHING);
    assert_eq!(live.ask(TARGETS), "none; gate#1/door");
    live.ask("gate#1/door creak");
    assert_eq!(live.run(0), ["gate#1/lever hears gate#1/door"]);
}

#[test]
fn an_edited_path_reaches_those_that_had_not_changed_it() {
    let mut live = gates();
    live.ask("north/lever set target north");
    assert_eq!(
        live.edit(&[("../door", "../hatch")]),
        [
            "changed: `wire.target` takes its new value from the files (`gate#1/lever`)",
            "changed: an entity no longer observes `north/door` (`north/lever`)",
            "changed: an entity no longer observes `gate#1/door` (`gate#1/lever`)",
            "changed: an entity now observes `north/hatch` (`north/lever`)",
            "changed: an entity now observes `gate#1/hatch` (`gate#1/lever`)"
        ]
    );
    assert_eq!(live.ask(TARGETS), "north; gate#1/hatch");
    live.ask("gate#1/door creak; gate#1/hatch creak");
    assert_eq!(live.run(0), ["gate#1/lever hears gate#1/hatch"]);
}

#[test]
fn a_renamed_target_is_the_same_target() {
    let mut live = gates();
    let changes = live.edit(&[("door", "leaf"), ("hatch.", "leaf.was = 'door'\nhatch.")]);
    assert_eq!(
        changes,
        ["changed: an entity is now called `leaf` (`north/door` and 1 more)"]
    );
    assert_eq!(live.ask(TARGETS), "north/leaf; gate#1/leaf");
}

#[test]
fn new_fields_components_and_children_are_wired() {
    let mut live = gates();
    live.ask("world spawn gate");
    live.edit(&[
        (
            "\"entity\" }",
            "\"entity\" }, all = { type = 'list<entity>' }",
        ),
        ("wire = {", "wire = { all = ['../bolt', '../hatch'],"),
        ("hatch.", "hatch.components.wire.target = '../bolt'\nhatch."),
        ("door.", "bolt.components.wire.target = '../door'\ndoor."),
    ]);
    for gate in ["north", "gate#1", "gate#2"] {
        let lines = "@/lever get all; @/hatch get target; @/bolt get target";
        let wanted = "[@/bolt, @/hatch]; @/bolt; @/door";
        assert_eq!(
            live.ask(&lines.replace('@', gate)),
            wanted.replace('@', gate)
        );
    }
}

#[test]
fn an_observation_that_was_ended_stays_so_and_a_larger_count_is_observed() {
    let mut live = live(
        "messages.Creak = {}
         components.c.methods.creak = 'notify Creak'
         components.c.on.Creak = 'print(sender)'
         [prefabs.fence]
         components.c = {}
         observes = './post'
         children.post = { count = 2, components.c = {} }",
    );
    live.ask("world spawn fence");
    let [fence, post] = ["fence#1", "fence#1/post[0]"].map(|it| live.game.entity(it).unwrap());
    live.game.unsubscribe(fence, Topic::Observe(post)).unwrap();
    live.edit(&[("count = 2", "count = 3")]);
    live.ask("fence#1/post[0] creak; fence#1/post[1] creak; fence#1/post[2] creak");
    assert_eq!(live.run(0), ["fence#1/post[1]", "fence#1/post[2]"]);
}
