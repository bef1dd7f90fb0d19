//! Seeded trials on the shipped worlds.

use std::collections::BTreeMap;

use serde_json::json;
use worldloom::{Files, World};

use super::client::Editor;
use crate::support::dice::Dice;
use crate::support::{files_under, repository};

const RENAMES: usize = 15;
const CUTS: usize = 8;

/// For each shipped world, an editor with all its files open, and their names.
fn editors() -> Vec<(Editor, Vec<String>)> {
    let mut worlds: BTreeMap<String, Vec<(String, String)>> = BTreeMap::new();
    let top = repository("worlds");
    for path in files_under(&top) {
        let name = path
            .strip_prefix(&top)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        if name.ends_with(".toml") || name.ends_with(".ron") {
            let files = worlds.entry(name.split('/').next().unwrap().to_owned());
            files
                .or_default()
                .push((name, std::fs::read_to_string(path).unwrap()));
        }
    }
    assert!(worlds.len() >= 6);
    let open = |files: Vec<(String, String)>| {
        let files: Vec<(&str, &str)> = files
            .iter()
            .map(|(name, text)| (&**name, &**text))
            .collect();
        (
            Editor::with_open(&files),
            files.iter().map(|it| it.0.to_owned()).collect(),
        )
    };
    worlds.into_values().map(open).collect()
}

#[test]
fn a_renamed_world_checks_clean() {
    let mut dice = Dice::new(1);
    for (mut editor, names) in editors() {
        let mut symbols = Vec::new();
        for name in &names {
            assert!(editor.diagnostics(name).is_empty(), "{name}");
            let found = editor.request("textDocument/documentSymbol", editor.at_offset(name, 0));
            symbols.extend(found.unwrap().as_array().unwrap().clone());
        }
        let root = names.iter().find(|name| name.contains("/world.")).unwrap();
        for _ in 0..RENAMES {
            let place = &dice.pick(&symbols)["location"];
            let at = json!({ "textDocument": { "uri": place["uri"] }, "position": place["range"]["start"] });
            let (old, new) = (editor.show(place), dice.pick(&["renamed_one", "żółw"]));
            let texts = editor.rename(at, new).expect(&old);
            assert_ne!(texts, editor.texts, "{old}");
            let files = texts
                .into_iter()
                .fold(Files::new(), |files, (name, text)| files.with(&name, text));
            let world = World::load_from(&files, root).expect(&old);
            assert!(world.warnings().is_empty(), "{old}: {}", world.warnings());
        }
    }
}

#[test]
fn every_request_is_answered_in_a_truncated_file() {
    let mut dice = Dice::new(2);
    for (mut editor, names) in editors() {
        for _ in 0..CUTS {
            let name = dice.pick(&names);
            let whole = editor.texts[&name].clone();
            let text = &whole[..whole.floor_char_boundary(dice.below(whole.len()))];
            editor.set(&name, text);
            for offset in [
                text.len(),
                text.floor_char_boundary(dice.below(text.len() + 1)),
            ] {
                let mut params = editor.at_offset(&name, offset);
                params["range"] = json!({ "start": params["position"], "end": params["position"] });
                params["newName"] = "other".into();
                for what in "completion hover definition references documentSymbol codeAction prepareRename rename".split(' ') {
                    if let Err(error) = editor.request(&format!("textDocument/{what}"), params.clone()) {
                        assert!(what.ends_with("ename") && error["code"] == -32803, "{what}: {error}");
                    }
                }
            }
            editor.set(&name, &whole);
            assert!(editor.diagnostics(&name).is_empty(), "{name}");
        }
    }
}
