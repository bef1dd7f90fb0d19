//! What the trace and `--stats` say of scripts, clocks and modifiers.

use worldloom::Runtime;

use crate::support::{lines, repository, world, worldloom};

fn traced(text: &str, frames: usize) -> Vec<String> {
    let mut runtime = Runtime::builder(&world(text), ())
        .trace(true)
        .start()
        .unwrap();
    for _ in 0..frames {
        runtime.step().unwrap();
    }
    let without_place = |line: String| line.split(" (world.toml").next().unwrap().to_owned();
    lines(&mut runtime).into_iter().map(without_place).collect()
}

#[test]
fn every_kind_of_line_has_its_place() {
    let args = ["run", "behaviour.toml", "--trace", "--for", "6s"];
    insta::assert_snapshot!(worldloom(&repository("tests/graphs"), &args).stderr);
}

#[test]
fn a_script_fails_when_its_condition_faults() {
    let found = traced(
        "entities.e.components.c = {}
        [components.c]
        fields.n = 1
        after.'1 frames' = 'n = 0'
        script = '''wait until true
            wait until 1 // n >  # never
                1'''",
        1,
    );
    assert_eq!(
        found[..2],
        [
            "[0] script e c: starts",
            "[0] script e c: stops at `wait until 1 // n > 1`"
        ]
    );
    assert!(found[2].contains("division by zero"), "{found:?}");
    assert_eq!(found[3..], ["[1] script e c: fails"]);
}

#[test]
fn only_a_change_to_a_clock_has_a_line() {
    let found = traced(
        "commands = ['world pause', 'world pause', 'e set_speed 1', 'world resume', 'e pause']
        entities.e = {}",
        0,
    );
    assert_eq!(found.len(), 3, "{found:?}");
    let endings = [
        "the world's clock is paused at 0s",
        "the world's clock is resumed at 0s",
        "e its clock is paused at 0s",
    ];
    for (line, ending) in found.iter().zip(endings) {
        assert!(
            line.starts_with("[0] clock") && line.ends_with(ending),
            "{line}"
        );
    }
}

#[test]
fn stats_name_a_script() {
    let folder = tempfile::tempdir().unwrap();
    let text = "entities.e.components.c = {}
        components.c.script = 'let n = 0; while true { for i in 0..20000 { n += i }; wait 1 frames }'";
    std::fs::write(folder.path().join("w.toml"), text).unwrap();
    let run = worldloom(
        folder.path(),
        &["run", "w.toml", "--frames", "20", "--stats"],
    );
    assert!(run.stderr.contains("`script` of `c`"), "{run:?}");
}

#[test]
fn a_drop_names_its_recipient_even_after_its_removal() {
    let found = traced(
        "messages.Go = {}
        prefabs.wolf = {}
        entities = { e.components.c = {}, gone = {} }
        [components.c]
        fields.nobody.type = 'entity'
        on_attach = '''let w = spawn wolf
            for it in [w, @gone] { send Go to it after 2 frames; despawn it }
            send Go to nobody after 2 frames'''
        after.'1 frames' = 'spawn wolf'",
        2,
    );
    let drops = found.iter().filter(|line| line.starts_with("[2] drop"));
    let expected = ["wolf#1", "gone", "none"]
        .map(|name| format!("[2] drop {name} Go: the recipient is not there"));
    assert_eq!(drops.cloned().collect::<Vec<String>>(), expected);
}
