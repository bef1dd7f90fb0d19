//! Renaming, and when it is refused.

use super::client::{Editor, PART, ROOT, SAMPLE};

/// Replaces a word wherever it stands whole.
pub fn with_word(text: &str, old: &str, new: &str) -> String {
    let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let swap = |piece: &str| match piece.trim_end_matches(is_apart) == old {
        true => piece.replacen(old, new, 1),
        false => piece.to_owned(),
    };
    text.split_inclusive(is_apart).map(swap).collect()
}

#[test]
fn each_name_of_the_sample_changes_everywhere() {
    let mut editor = Editor::with_open(&SAMPLE);
    let words = "mood happy sad limit score Hit damage cheer tower bell fort alice health hp heal amount total guard temper boss cry pause calm alert";
    for word in words.split(' ') {
        let expected = [ROOT, PART].map(|text| with_word(text, word, "ZZ"));
        let file = usize::from(!expected[0].contains("ZZ"));
        let at = editor.at_offset(SAMPLE[file].0, expected[file].find("ZZ").unwrap());
        let range = editor
            .request("textDocument/prepareRename", at.clone())
            .unwrap();
        assert_eq!(editor.covered(SAMPLE[file].0, &range), word);
        let texts = editor.rename(at, "ZZ").unwrap();
        assert_eq!(
            SAMPLE.map(|(name, _)| texts[name].clone()),
            expected,
            "{word}"
        );
    }
}

#[test]
fn repeated_toml_keys_change_together_and_get_quotes_if_they_need_them() {
    let text = "world = 'w'
        [components.a]
        fields.t = '1s'
        after.t.if = 'true'
        after.'t'.do = 'print(t)'
        [[components.a.every.'t*2']]
        do = 'print(1)'
        [[components.a.every.'t*2']]
        do = 'print(2)'
        [components.b]
        fields.t = '1s'";
    let mut editor = Editor::with_open(&[("w.toml", text)]);
    let texts = editor
        .rename(editor.at("w.toml", "print(|t"), "żółw")
        .unwrap();
    let expected = text
        .replacen("fields.t", "fields.\"żółw\"", 1)
        .replace(".t.", ".\"żółw\".")
        .replace("'t'", "'żółw'")
        .replace("(t)", "(żółw)")
        .replace("t*2", "żółw*2");
    assert_eq!(texts["w.toml"], expected);
}

#[test]
fn bad_names_and_clashes_are_refused() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (cursor, name, why) in [
        ("h|p -=", "2fast", "not a valid name"),
        ("h|p -=", "", "not a valid name"),
        ("h|p -=", "self", "a reserved word"),
        ("min(t|otal", "spawn", "so no local can"),
        ("methods.h|eal", "set", "a command of the terminal"),
        (
            "entities.f|ort",
            "alice",
            "the entity `alice` already exists, at world.toml:12",
        ),
        (
            "min(t|otal",
            "limit",
            "change what is meant at world.toml:24",
        ),
        (
            "methods.h|eal",
            "min",
            "would cause an error: world.toml:24",
        ),
        ("m|in(", "least", "there is no name here"),
    ] {
        let refusal = editor
            .rename(editor.at("world.toml", cursor), name)
            .unwrap_err();
        assert!(refusal.contains(why), "{name}: {refusal}");
    }
}

#[test]
fn a_file_that_does_not_parse_stops_a_rename() {
    let mut editor = Editor::with_open(&SAMPLE);
    editor.replace("parts/guard.ron", "calm,", "calm");
    let at = editor.at("world.toml", "methods.h|eal");
    assert!(
        editor
            .request("textDocument/prepareRename", at.clone())
            .is_err()
    );
    let refusal = editor.rename(at, "mend").unwrap_err();
    assert!(
        refusal.contains("could miss uses until this is mended: guard.ron:"),
        "{refusal}"
    );
}

#[test]
fn a_use_that_only_a_run_can_tell_stops_a_rename() {
    let text = "world = 'w'
        entities.a.children.arm = {}
        entities.b.children.arm = {}
        functions.f = \"print(child(@a, 'arm'))\"";
    let mut editor = Editor::with_open(&[("w.toml", text)]);
    let refusal = editor
        .rename(editor.at("w.toml", "|arm"), "leg")
        .unwrap_err();
    assert!(
        refusal.contains("only a run can tell whether `arm` at w.toml:4"),
        "{refusal}"
    );
}

#[test]
fn every_world_that_shares_a_file_is_renamed() {
    let root = "world = 'w'\ninclude = '../shared.toml'\nentities.e.extends = 'base'";
    let mut editor = Editor::with(&[
        ("a/w.toml", root),
        ("b/w.toml", root),
        ("shared.toml", "prefabs.base = {}"),
    ]);
    editor.open("a/w.toml");
    let texts = editor
        .rename(editor.at("a/w.toml", "'b|ase"), "core")
        .unwrap();
    assert!(
        texts
            .values()
            .all(|text| text.contains("core") && !text.contains("base"))
    );
}

#[test]
fn a_stand_in_follows_its_function_and_its_parameters() {
    let text = "world = 'w'
        functions.play = { host = true, params = ['sound: string'], do = 'print(sound)' }
        tests.t.stand_ins.play = 'print(len(sound))'
        tests.t.steps = [{ do = \"play('a')\" }, { not_printed = 'a' }]";
    let mut editor = Editor::with_open(&[("w.toml", text)]);
    for (cursor, word) in [("stand_ins.pl|ay", "play"), ("len(so|und", "sound")] {
        let texts = editor.rename(editor.at("w.toml", cursor), "zz").unwrap();
        assert_eq!(texts["w.toml"], with_word(text, word, "zz"));
    }
}
