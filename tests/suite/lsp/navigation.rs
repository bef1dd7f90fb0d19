//! Hover, definitions, references and document symbols.

use serde_json::{Value, json};

use super::client::{Editor, SAMPLE};

const GUARD: &str = "parts/guard.ron";

pub fn shown(editor: &Editor, locations: &Value) -> Vec<String> {
    locations
        .as_array()
        .unwrap()
        .iter()
        .map(|it| editor.show(it))
        .collect()
}

#[test]
fn every_kind_of_name_leads_to_its_declaration() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (name, cursor, expected) in [
        ("world.toml", "on.H|it", "world.toml:7 Hit"),
        ("world.toml", "msg.|damage", "world.toml:7 damage"),
        ("world.toml", "{ damage| = 3", "world.toml:7 damage"),
        ("world.toml", "🐢 {world.s|core", "world.toml:6 score"),
        ("world.toml", "total, l|imit", "world.toml:5 limit"),
        ("world.toml", "min(t|otal", "world.toml:23 total"),
        ("world.toml", "+ a|mount", "world.toml:21 amount"),
        ("world.toml", "\"t|ower\"", "world.toml:10 tower"),
        ("world.toml", "health.h|eal\"", "world.toml:20 heal"),
        ("world.toml", "\"c|heer\"", "world.toml:9 cheer"),
        ("world.toml", "set t|emper", "parts/guard.ron:5 temper"),
        ("world.toml", "temper s|ad", "world.toml:4 sad"),
        (GUARD, "\"m|ood\"", "world.toml:4 mood"),
        (GUARD, "p|ause * 2", "parts/guard.ron:5 pause"),
        (GUARD, "\\\"s|ad", "world.toml:4 sad"),
        (GUARD, "'c|heer'", "world.toml:9 cheer"),
        (GUARD, "goto c|alm", "parts/guard.ron:8 calm"),
        (GUARD, "@f|ort", "world.toml:11 fort"),
        (
            GUARD,
            "@fort/b|ell",
            "world.toml:10 bell, world.toml:11 bell",
        ),
    ] {
        let found = editor.ask("definition", name, cursor);
        assert_eq!(shown(&editor, &found).join(", "), expected, "{cursor}");
    }
}

#[test]
fn references_are_found_in_a_world_with_errors() {
    let mut editor = Editor::with_open(&SAMPLE);
    editor.replace("world.toml", "hp -= msg", "oops(); hp -= msg");
    let mut params = editor.at("world.toml", "fields.h|p");
    params["context"]["includeDeclaration"] = false.into();
    let found = editor.request("textDocument/references", params).unwrap();
    assert_eq!(
        shown(&editor, &found),
        [10, 18, 23, 24].map(|line| format!("world.toml:{line} hp"))
    );
}

#[test]
fn hover_shows_types_and_docs() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (cursor, expected) in [
        ("h|p -=", "field health.hp: int\n\nWhat is left."),
        ("min(t|otal", "local total: int"),
        ("health.h|eal\"", "method health.heal(amount: int)"),
        ("on.H|it", "message Hit(damage: int)"),
        (
            "p|arams",
            "Each parameter's name and type, such as `\"amount: int\"`. The last ones may have defaults: `\"n: int = 1\"`.",
        ),
        (
            "[c|omponents.health.methods",
            "The data and behaviour that entities are made of.",
        ),
    ] {
        assert_eq!(
            editor.ask("hover", "world.toml", cursor)["contents"]["value"],
            expected
        );
    }
}

#[test]
fn a_file_lists_its_own_symbols_in_order() {
    let mut editor = Editor::with_open(&SAMPLE);
    let found = editor.ask("documentSymbol", GUARD, "|(");
    let symbols = found.as_array().unwrap().iter();
    let names: Vec<&str> = symbols.map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        ["guard", "temper", "boss", "cry", "pause", "calm", "alert"]
    );
    assert_eq!(found[1]["containerName"], "guard");
}

#[test]
fn hover_works_whatever_error_the_world_has() {
    const ROOT: &str = "world.toml";
    for (file, old, new) in [
        (ROOT, "globals.score = 0", "globals.score ="),
        (ROOT, "globals.score = 0", "globals.score = 'ż"),
        (ROOT, "globals.score = 0", "glabols.score = 0"),
        (ROOT, "damage=2\"]", "damage=2\""),
        (
            ROOT,
            "[components.health.methods.heal]",
            "[components.health.methods.heal",
        ),
        (ROOT, "params = [\"amount: int\"]", "params = 3"),
        (ROOT, "min(total, limit)", "min(total,"),
        (ROOT, "hp -= msg.damage\"", "hp -= msg."),
        (ROOT, "hp -= msg.damage", "hp -= ("),
        (GUARD, "initial: calm,", "initial: calm"),
        (GUARD, "initial: calm,", "initial: ,"),
    ] {
        let mut editor = Editor::with_open(&SAMPLE);
        editor.replace(file, old, new);
        assert!(!editor.errors(file).is_empty(), "{new}");
        let hover = editor.ask("hover", ROOT, "h|p -=");
        assert_eq!(
            hover["contents"]["value"], "field health.hp: int\n\nWhat is left.",
            "{new}"
        );
        assert_eq!(editor.covered(ROOT, &hover["range"]), "hp");
        let hover = editor.ask("hover", GUARD, "\"m|ood\"");
        assert_eq!(
            hover["contents"]["value"], "enum mood: happy | sad",
            "{new}"
        );
    }
}

/// Such as `a(b c)`. Each symbol must lie within its parent, and its name within it.
fn nesting(symbols: &Value, parent: Option<&Value>) -> String {
    let place = |it: &Value| (it["line"].as_u64(), it["character"].as_u64());
    let holds = |outer: &Value, inner: &Value| {
        place(&outer["start"]) <= place(&inner["start"])
            && place(&inner["end"]) <= place(&outer["end"])
    };
    let show = |symbol: &Value| {
        assert!(holds(&symbol["range"], &symbol["selectionRange"]));
        assert!(parent.is_none_or(|parent| holds(&parent["range"], &symbol["range"])));
        let name = symbol["name"].as_str().unwrap();
        match nesting(&symbol["children"], Some(symbol)).as_str() {
            "" => name.to_owned(),
            children => format!("{name}({children})"),
        }
    };
    let shown: Vec<String> = symbols.as_array().unwrap().iter().map(show).collect();
    shown.join(" ")
}

#[test]
fn symbols_nest_for_an_editor_that_takes_that() {
    let mut editor = Editor::spawn();
    let text = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
    let params = json!({ "capabilities": { "textDocument": text } });
    editor.request("initialize", params).unwrap();
    for (name, text) in SAMPLE {
        editor.save(name, text);
        editor.open(name);
    }
    editor.replace(
        GUARD,
        "\"alert\": (",
        "\"alert\": (states: {\"deep\": ()}, ",
    );
    let found = editor.ask("documentSymbol", GUARD, "|(");
    assert_eq!(
        nesting(&found, None),
        "guard(temper boss cry pause calm alert(deep))"
    );
    let found = editor.ask("documentSymbol", "world.toml", "|world");
    assert_eq!(
        nesting(&found, None),
        "mood(happy sad) limit score Hit(damage) cheer tower(bell) fort(bell) alice health(hp heal)"
    );
    assert_eq!(
        editor.covered("world.toml", &found[1]["range"]),
        "limit = 9"
    );
}
