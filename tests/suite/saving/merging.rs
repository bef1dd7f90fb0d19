//! A `was` whose two names are both in the save.

use worldloom::Loss;

use super::live;

#[test]
fn prefabs_merge_and_their_spawns_keep_state_and_handles() {
    let mut live = live(
        "components.c.fields.n = 0
         prefabs.dog = { components.c = {}, children.tail = {} }
         prefabs.wolf = { components.c = {}, children.tail = {} }",
    );
    live.ask("world spawn dog c.n=1; world spawn wolf c.n=2; world spawn wolf c.n=3");
    let handles = ["dog#1", "dog#1/tail", "wolf#1"].map(|it| live.game.entity(it).unwrap());
    let changes = live.edit(&[
        (
            "prefabs.dog = { components.c = {}, children.tail = {} }",
            "",
        ),
        ("wolf = {", "wolf = { was = 'dog',"),
    ]);
    assert_eq!(changes, ["changed: the prefab `dog` is merged into `wolf`"]);
    let all = "wolf#1 get n; wolf#2 get n; wolf#3 get n; world spawn wolf";
    let save = live.game.save().unwrap();
    assert_eq!(live.ask(all), "2; 3; 1; wolf#4");
    live.game.restore(&save, Loss::Refuse).unwrap();
    assert_eq!(
        handles.map(|it| live.game.name(it).unwrap()),
        ["wolf#3", "wolf#3/tail", "wolf#1"]
    );
    assert_eq!(live.game.entity("wolf#3"), Ok(handles[0]));
}

#[test]
fn states_merge_and_timers_go_on() {
    let mut live = live(
        "entities = { a.components.c = {}, b.components.c = {} }
         [components.c]
         initial = 'walk'
         states.jog.after.3s = 'print(0)'
         states.walk.after.3s = \"print('{self} at {frame}')\"",
    );
    live.run(1);
    live.ask("a goto c jog");
    assert_eq!(
        live.edit(&[(
            "states.jog.after.3s = 'print(0)'",
            "states.walk.was = 'jog'"
        )]),
        ["changed: the state `jog` of `c` is merged into `walk`"]
    );
    assert_eq!(live.run(9), ["b at 3", "a at 4"]);
}

#[test]
fn two_active_states_become_one_with_one_set_of_timers() {
    let mut live = live(
        "entities.e.components.c = {}
         [components.c]
         type = 'parallel'
         states.a.after = { 2s = 'print(0)', 3s = 'print(0)' }
         states.b.after.3s = 'print(frame)'",
    );
    live.run(1);
    let edits = [(
        "a.after = { 2s = 'print(0)', 3s = 'print(0)' }",
        "b.was = 'a'",
    )];
    assert_eq!(
        live.edit(&edits),
        ["changed: the state `a` of `c` is merged into `b`"]
    );
    assert_eq!(live.run(9), ["3"]);
}

#[test]
fn pending_telegrams_and_calls_merge() {
    let mut live = live(
        "messages = { Hi = {}, Ho = {} }
         functions = { f = 'print(1)', g = 'print(2)' }
         components.c.on = { Hi = 'print(3)', Ho = 'print(4)' }
         entities.e.components.c = {}
         schedules = [{ call = 'f', after = '1s' }, { call = 'g', after = '2s' }]
         telegrams = [{ message = 'Hi', to = 'e', after = '3s' }, { message = 'Ho', to = 'e', after = '4s' }]",
    );
    let changes = live.edit(&[
        ("'Hi'", "'Ho'"),
        ("'f'", "'g'"),
        ("Hi = {}, Ho = {}", "Ho.was = 'Hi'"),
        (
            "f = 'print(1)', g = 'print(2)'",
            "g = { was = 'f', do = 'print(2)' }",
        ),
        ("Hi = 'print(3)', ", ""),
    ]);
    assert_eq!(
        changes,
        [
            "changed: the message `Hi` is merged into `Ho`",
            "changed: the function `f` is merged into `g`"
        ]
    );
    assert_eq!(live.run(9), ["2", "2", "4", "4"]);
}

#[test]
fn fields_components_and_entities_say_that_they_cannot_merge() {
    let mut live = live(
        "globals = { gold = 1, coins = 2 }
         components = { old = {}, new = {} }
         entities = { a = {}, b.components = { old = {}, new = {} } }",
    );
    let changes = live.edit(&[
        (
            "gold = 1, coins = 2",
            "coins = { default = 2, was = 'gold' }",
        ),
        (
            "a = {}, b.components = { old = {}, ",
            "b.was = 'a', b.components = { ",
        ),
        ("old = {}, new = {}", "new.was = 'old'"),
    ]);
    let refusal = |old: &str, new: &str| {
        format!(
            "changed: `was` cannot merge the {old} into `{new}`, which has a saved state of its own"
        )
    };
    assert_eq!(
        changes,
        [
            &refusal("component `old`", "new"),
            &refusal("field `gold` of `world`", "coins"),
            "lost: an entity that is no longer declared (`a`)",
            &refusal("entity `a`", "b"),
            "lost: the field `world.gold`, which is no longer declared",
            "lost: the component `old`, which is no longer declared (`b`)",
        ]
    );
}
