//! Components and subscriptions after an edit.

use super::{NOTHING, live};

const KIT: &str = r#"
components.body = { fields.hp = 1, on_detach = "print('detach')" }
components.hat = { on_create = "print('create {self}')", on_attach = "print('attach {self}')" }
components.wig = {}
entities.a.components = { body = {} }
entities.b.components = { body = {} }
"#;

#[test]
fn was_carries_a_component() {
    let mut live = live(KIT);
    live.ask("a set hp 5");
    assert_eq!(
        live.edit(&[("body", "flesh"), ("fields.hp", "was = 'body', fields.hp")]),
        ["changed: the component `body` is now called `flesh`"]
    );
    assert_eq!(live.ask("a get flesh.hp"), "5");
    assert_eq!(live.run(1), NOTHING);
}

#[test]
fn a_component_that_is_given_or_required_starts_as_usual() {
    for edit in [
        ("{ body = {} }", "{ body = {}, hat = {} }"),
        ("fields.hp", "requires = 'hat', fields.hp"),
    ] {
        let mut live = live(KIT);
        assert_eq!(
            live.edit(&[edit]),
            ["changed: the component `hat` is attached (`a` and 1 more)"]
        );
        let started = ["create a", "create b", "attach a", "attach b"];
        assert_eq!(live.run(1), started);
    }
}

#[test]
fn a_component_that_is_taken_away_vanishes_without_actions() {
    let mut live = live(KIT);
    assert_eq!(
        live.edit(&[("a.components = { body = {} }", "a = {}")]),
        ["lost: the component `body`, which the files no longer give (`a`)"]
    );
    assert_eq!(live.run(1), NOTHING);
    assert_eq!(
        live.edit(&[
            ("{ body = {} }", "{}"),
            ("components.body", "components.soul")
        ]),
        ["lost: the component `body`, which is no longer declared (`b`)"]
    );
    assert_eq!(live.run(1), NOTHING);
}

#[test]
fn what_was_attached_or_detached_while_running_stays_so() {
    let mut live = live(KIT);
    live.ask("a detach body; a attach hat");
    assert_eq!(live.edit(&[("'detach'", "'gone'")]), NOTHING);
    let a = live.game.entity("a").unwrap();
    assert_eq!(live.game.components(a).unwrap(), ["hat"]);
}

#[test]
fn a_new_excludes_drops_what_was_attached_while_running() {
    for edit in [
        ("wig = {}", "wig.excludes = 'body'"),
        ("fields.hp", "excludes = 'wig', fields.hp"),
    ] {
        let mut live = live(KIT);
        live.ask("a attach wig");
        assert_eq!(
            live.edit(&[edit]),
            ["lost: the component `wig`, which another component now excludes (`a`)"]
        );
        let a = live.game.entity("a").unwrap();
        assert_eq!(live.game.components(a).unwrap(), ["body"]);
    }
}

const RADIO: &str = r#"
messages = { News = {}, Wink = {} }
components.ear = { on.News = "print('{self} hears')", on.Wink = "print('{self} sees')", methods.tune = "listen News" }
components.star = { methods.wink = "notify Wink" }
entities.star.components.star = {}
entities.a = { components.ear = {} }
entities.b = { listens = "News", observes = "star", components.ear = {} }
entities.c.components.ear = {}
"#;

#[test]
fn listens_and_observes_follow_the_files() {
    let mut live = live(RADIO);
    live.ask("c tune");
    let both = "listens = \"News\", observes = \"star\",";
    assert_eq!(
        live.edit(&[(both, ""), ("a = {", &format!("a = {{ {both}"))]),
        [
            "changed: an entity no longer listens to `News` (`b`)",
            "changed: an entity no longer observes `star` (`b`)",
            "changed: an entity now listens to `News` (`a`)",
            "changed: an entity now observes `star` (`a`)"
        ]
    );
    live.ask("world broadcast News; star wink");
    assert_eq!(live.run(0), ["c hears", "a hears", "a sees"]);
}

#[test]
fn a_new_listener_is_greeted_and_an_old_one_is_not() {
    let provider = "provides.News = 'send News to listener', methods.wink";
    let mut live = live(RADIO);
    assert_eq!(
        live.edit(&[("methods.wink", provider)]),
        ["changed: an entity now provides `News` (`star`)"]
    );
    assert_eq!(live.run(0), NOTHING);
    live.edit(&[("on.News", "listens = 'News', on.News")]);
    assert_eq!(live.run(0), ["a hears", "c hears"]);
}

#[test]
fn observers_follow_an_entity_that_moves_in_the_file() {
    let mut live = live(RADIO);
    live.edit(&[("entities.star", "entities.crowd.count = 3\nentities.star")]);
    live.ask("star wink");
    assert_eq!(live.run(0), ["b sees"]);
}
