//! Shapes, unknown keys and the traps of TOML.

use super::*;

#[test]
fn short_and_long_forms_read_alike_in_both_formats() {
    let toml = r#"
        [components.c]
        requires = "a"
        fields = { hp = 1, at = { type = "vec2", default = [1, 2.5] } }
        on = { A = "x", B = [{ to = ["s", "t"] }, "y"], C = {} }
        states.s.type = "deep_history"
    "#;
    let ron = r#"World(components: {"c": (
        requires: a, excludes: (), doc: None,
        fields: (hp: 1, at: {"type": "vec2", "default": (1, 2.5)}),
        on: {"A": "x", "B": [(to: ["s", "t"]), Some("y")], "C": ()},
        states: {"s": State(type: deep_history)},
    )})"#;
    for file in [("w.toml", toml), ("w.ron", ron)] {
        let outcome = read_files(&[file]);
        outcome.assert_problems(&[]);
        let component = outcome.component();
        assert_eq!(component.requires[0].as_str(), Some("a"));
        let field = |index: usize| component.fields[index].value.get().unwrap();
        let default = |index| field(index).default.as_ref().unwrap().get().unwrap();
        assert!(field(0).is_short && !field(1).is_short);
        assert_eq!(default(0), &Raw::Int(1));
        assert_eq!(
            default(1).as_list().unwrap()[1].get(),
            Some(&Raw::Float(2.5))
        );
        let handlers = component.on.iter().map(|on| on.value.get().unwrap().len());
        assert_eq!(Vec::from_iter(handlers), [1, 2, 1]);
        let state = component.states[0].value.get().unwrap();
        assert_eq!(
            state.kind.as_ref().unwrap().value,
            Some(StateKind::DeepHistory)
        );
    }
}

#[test]
fn every_independent_problem_is_reported() {
    let outcome = read_toml(
        r#"
        tick_rate = 0
        seed = "x"
        schedules = { call = "f" }
        telegrams = [{ to = "a" }, { says = "M" }]
        prefabs.p.count = 2
        entities.e = 5
        [components.c]
        requires = ["a", 1]
        methods.m = { host = true }
        on.M = 3
        states.s = { type = "finl", enter = 12:30:00 }
        "#,
    );
    outcome.assert_problems(&[
        "out-of-range [0] `tick_rate` must be from 1 to 1000, not 0",
        "wrong-shape [\"x\"] `seed` must be a whole number, not text",
        "wrong-shape [{ call = \"f\" }] `schedules` must be a list, not a table",
        "missing-key [{ to = \"a\" }] an item of `telegrams` has no `message`",
        "unknown-key [says] unknown key `says` in a telegram; a telegram takes the keys `message`,",
        "unknown-key [count] unknown key `count` in a prefab",
        "wrong-shape [5] `e` must be a table, not a number; an entity takes",
        "wrong-shape [1] an item of `requires` must be text, not a number",
        "unknown-key [host] unknown key `host` in a method",
        "wrong-shape [3] `M` must be text or a table, not a number",
        "invalid-value [\"finl\"] `type` cannot be `finl` here; did you mean `final`?",
        "wrong-shape [12:30:00] a world cannot hold a date",
    ]);
    let entity = &outcome.root().entities[0];
    assert_eq!((&*entity.name, entity.value.get()), ("e", None));
    assert_eq!(outcome.component().requires[1].get(), None);
    assert!(outcome.root().prefabs[0].value.has_unknown_key);
    assert!(!outcome.root().components[0].value.has_unknown_key);
    assert!(!outcome.loaded.incomplete);
}

#[test]
fn a_misspelt_key_is_read_as_its_nearest() {
    let outcome = read_toml("[component.a]\nintial = 's'\nfeilds.x = 1\nno = 1\n[components.b]");
    outcome.assert_problems(&[
        "unknown-key [component] unknown key `component` in a world file; did you mean `components`?",
        "unknown-key [intial]",
        "unknown-key [feilds]",
        "unknown-key [no]",
    ]);
    assert_eq!(outcome.component().initial[0].as_str(), Some("s"));
    assert_eq!(outcome.component().fields[0].name, "x");
    assert_eq!(outcome.root().components[1].name, "b");
}

#[test]
fn a_top_level_key_below_a_header_is_sent_to_the_top() {
    for (header, key, value) in [
        ("[entities.door]", "include", "['more.toml']"),
        ("[entities.door.components.c]", "include", "'more.toml'"),
        ("[[telegrams]]\nmessage = 'M'", "seed", "1"),
        ("[messages]", "commands", "['a b']"),
        ("[globals]", "tick_rate", "30"),
        ("[enums]", "seed", "30"),
    ] {
        let outcome = read_toml(&format!("{header}\n{key} = {value}"));
        outcome.assert_problems(&[&format!("misplaced-key [{key}]")]);
        assert!(outcome.problems[0].contains("top of the file"));
    }
    for sound in [
        "[globals]\nseed = 1\ntick_rate = { default = 2 }",
        "tick_rate = 30\n[constants]\ntick_rate = 30",
        "[entities.e.components.states]\nseed = 1",
        "[components]\nseed = {}",
    ] {
        read_toml(sound).assert_problems(&[]);
    }
}

#[test]
fn a_duration_split_by_its_dot_is_joined() {
    let outcome = read_toml("[components.c]\nafter.1.5s = { to = 's' }\nafter.1.25s = 'x'");
    outcome.assert_problems(&[
        "syntax [1.5s] the dot in `1.5s` splits it into two keys; put it in quotes: `after.\"1.5s\"`",
        "syntax [1.25s]",
    ]);
    assert_eq!(outcome.component().after[1].name, "1.25s");
}

#[test]
fn a_newer_format_is_all_that_is_said() {
    let outcome = read_files(&[("w.ron", "(new: 1, new: 2, include: \"no.ron\", format: 2)")]);
    outcome.assert_problems(&["unsupported-format [2]"]);
    assert!(outcome.loaded.incomplete);
}

#[test]
fn the_deepest_nesting_is_read() {
    let states = |depth| format!("[components.c{}]", ".states.s".repeat(depth));
    read_toml(&states(31)).assert_problems(&[]);
    read_toml(&states(32)).assert_problems(&["limit"]);
    let values = format!("[globals.g.default{}]", ".a".repeat(61));
    read_toml(&values).assert_problems(&[]);
}
