//! Completion, mostly in text that is half written.

use serde_json::Value;

use super::client::{Editor, PART, ROOT, SAMPLE};

/// The items at the `|` of a file's new text.
pub fn items(editor: &mut Editor, name: &str, marked: &str) -> Vec<Value> {
    editor.set(name, &marked.replace('|', ""));
    let at = editor.at_offset(name, marked.find('|').unwrap());
    let found = editor.request("textDocument/completion", at).unwrap();
    found.as_array().cloned().unwrap_or_default()
}

/// `expected` is the whole list or, after `~`, some labels that are there and (with `!`) are not.
pub fn assert_offers(found: &[Value], expected: &str, case: &str) {
    let labels: Vec<&str> = found
        .iter()
        .map(|it| it["label"].as_str().unwrap())
        .collect();
    let Some(some) = expected.strip_prefix('~') else {
        return assert_eq!(labels.join(" "), expected, "{case}");
    };
    for word in some.split(' ') {
        let is_there = labels.contains(&word.trim_start_matches('!'));
        assert_eq!(
            is_there,
            !word.starts_with('!'),
            "{case}: {word} in {labels:?}"
        );
    }
}

#[test]
fn inside_actions_in_every_kind_of_string() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (action, expected) in [
        ("|", "~temper health limit cheer min dt send let !hp !heal"),
        (
            "let near = 1; if true { let gone = 2 }; print(ne|",
            "~near temper self !gone !send",
        ),
        ("for step in 0..3 { if st|", "~step"),
        ("health.|", "hp heal"),
        ("if health.h|", "hp heal"),
        ("boss.|", "health guard"),
        ("print('🐢 {msg.|", "damage"),
        ("world.|", "score"),
        ("despawn @|", "fort alice"),
        ("send Hit to @fort/|", "bell"),
        ("goto |", "calm alert"),
        ("if guard is |", "calm alert"),
        ("if boss has |", "health guard"),
        ("send |", "Hit"),
        ("send Hit(|", "damage"),
        ("spawn t|", "tower"),
        ("schedule health.|", "hp heal"),
        ("if temper == '|", "happy sad"),
        ("cry = '|", "cheer"),
        ("let x: |", "~mood int list"),
        ("let v = vec2(1, 2); v.|", "x y"),
        (
            "let all = [1]; all.|",
            "push pop insert remove_at remove clear get",
        ),
        ("command('{self} set |", "~temper hp"),
        ("print(1) # so |", ""),
    ] {
        for (open, close) in [("\"", ""), ("\"", "\""), ("r#\"", "\"#},")] {
            let line = format!("on: {{\"Hit\": {open}{action}{close}\n initial: calm");
            let found = items(
                &mut editor,
                "parts/guard.ron",
                &PART.replace("initial: calm", &line),
            );
            assert_offers(&found, expected, &line);
        }
    }
}

#[test]
fn in_toml() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (line, expected) in [
        ("re|", "~requires states on !world"),
        ("on.|", "Hit"),
        ("requires = [\"|", "health guard"),
        ("requires = [|]", "health guard"),
        ("type = \"|\"", "parallel"),
        ("fields.x = { type = \"list<|", "~mood int"),
        ("fields.x = { type = \"mood\", default = \"|", "happy sad"),
        ("fields.x = { type = \"int\", |", "~default min !type"),
        ("fields.x = { required = |", "true false"),
        ("always = { if = \"h|", "~hp health"),
        (
            "update = \"\"\"\nlet a = 1\nif a > 0 {\n  h|\n}\n\"\"\"",
            "~a hp heal goto",
        ),
        ("update = '''\nworld.|", "score"),
        ("broken line\nupdate = \"world.|", "score"),
        ("[components.health.states.a]\nalways.to = \"|", "a"),
        ("[components.|", "health"),
        ("[components.health.|", "~states methods"),
        ("[entities.bob.components.|", "health guard"),
        (
            "[entities.bob]\ncomponents.guard = { |",
            "temper boss cry pause",
        ),
        ("[entities.bob]\ncomponents.guard.boss = \"fort/|", "bell"),
        ("# on.|", ""),
    ] {
        let text = ROOT.replace("on.Hit = \"hp -= msg.damage\"", line);
        assert_offers(&items(&mut editor, "world.toml", &text), expected, line);
    }
}

#[test]
fn in_ron() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (line, expected) in [
        ("ex|", "~excludes on_attach !requires"),
        ("excludes: [\"|", "health guard"),
        ("on: {|", "Hit"),
        ("on: {\"H|\": \"\"},", "Hit"),
        ("always: (|),", "if score to do reenter consume"),
        ("always: (to: |", "calm alert"),
        ("/* ex| */", ""),
    ] {
        let text = PART.replace("initial: calm", &format!("{line}\n initial: calm"));
        assert_offers(
            &items(&mut editor, "parts/guard.ron", &text),
            expected,
            line,
        );
    }
}

#[test]
fn an_item_has_its_doc_and_replaces_the_word() {
    let mut editor = Editor::with_open(&SAMPLE);
    let field = items(
        &mut editor,
        "world.toml",
        &ROOT.replace("hp -= msg.damage", "print('🐢'); self.health.h|"),
    )
    .remove(0);
    assert_eq!(field["detail"], "field health.hp: int");
    assert_eq!(field["documentation"], "What is left.");
    assert_eq!(
        editor.covered("world.toml", &field["textEdit"]["range"]),
        "h"
    );
    let bare = items(&mut editor, "world.toml", &ROOT.replace("\"tower\"", "t|"));
    assert_eq!(bare[0]["textEdit"]["newText"], "\"tower\"");
    let key = items(&mut editor, "world.toml", &format!("{ROOT}r|")).remove(0);
    assert_eq!(key["documentation"], "A note for readers.");
}
