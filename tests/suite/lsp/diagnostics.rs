//! Diagnostics, quick fixes, and which world a file belongs to.

use serde_json::json;

use super::client::{Editor, PART, ROOT, SAMPLE};

const GUARD: &str = "parts/guard.ron";

#[test]
fn an_unsaved_edit_shows_in_another_file_until_it_is_mended() {
    let mut editor = Editor::with(&SAMPLE);
    editor.open("world.toml");
    assert!(editor.errors(GUARD).is_empty());
    editor.replace("world.toml", "methods.heal]", "methods.heel]");
    assert_eq!(editor.errors(GUARD), ["unknown-function heal"]);
    let message = &editor.diagnostics(GUARD)[0]["message"];
    assert_eq!(
        message,
        "`health` has no method `heal`\nhelp: did you mean `heel`?"
    );
    editor.replace("world.toml", "methods.heel]", "methods.heal]");
    assert!(editor.errors(GUARD).is_empty());
}

#[test]
fn an_included_file_finds_its_root_and_closing_it_clears_all() {
    let mut editor = Editor::with(&SAMPLE);
    editor.open(GUARD);
    editor.replace(
        GUARD,
        "components: {",
        "globals: {\"score\": 1}, components: {",
    );
    let found = editor.diagnostics("world.toml").remove(0);
    assert_eq!(found["code"], "duplicate-name");
    assert_eq!(
        editor.show(&found["relatedInformation"][0]["location"]),
        "parts/guard.ron:2 \"score\""
    );
    editor.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri(GUARD) } }),
    );
    assert!(editor.diagnostics("world.toml").is_empty());
}

#[test]
fn a_root_in_a_folder_beside_is_found() {
    let root = "world = 'w'\ninclude = '../common/a.toml'";
    let mut editor = Editor::with(&[
        ("game/w.toml", root),
        ("common/a.toml", "entities.a.extends = 'b'"),
    ]);
    editor.open("common/a.toml");
    assert_eq!(editor.errors("common/a.toml"), ["unknown-prefab 'b'"]);
}

#[test]
fn a_file_that_was_never_saved_joins_a_glob() {
    let mut editor = Editor::with(&SAMPLE);
    editor
        .texts
        .insert("parts/new.toml".into(), "entities.a.extends = 'b'".into());
    editor.open("parts/new.toml");
    assert_eq!(editor.errors("parts/new.toml"), ["unknown-prefab 'b'"]);
}

#[test]
fn a_root_that_stops_parsing_keeps_its_files() {
    let mut editor = Editor::with(&SAMPLE);
    editor.open(GUARD);
    assert!(editor.errors(GUARD).is_empty());
    assert_eq!(editor.notices[0]["method"], "client/registerCapability");
    editor.save("world.toml", &format!("{ROOT}oops"));
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.errors("world.toml").len(), 1);
    editor.save("world.toml", &ROOT.replace("\"sad\"]", "\"glum\"]"));
    editor.notify(
        "textDocument/didSave",
        json!({ "textDocument": { "uri": editor.uri(GUARD) } }),
    );
    assert!(editor.errors("world.toml").is_empty());
    assert_eq!(editor.errors(GUARD), [r#"invalid-value \"sad\""#]);
}

#[test]
fn files_of_no_world_get_nothing() {
    let others = [
        ("Cargo.toml", "[package]\nname = 'x'\n"),
        ("loose.ron", "(entities: 3)"),
    ];
    let mut editor = Editor::with(&[&SAMPLE[..], &others].concat());
    for (name, _) in others {
        editor.open(name);
        editor.set(name, "[packa");
        assert!(editor.ask("completion", name, "packa|").is_null());
    }
    assert!(
        editor
            .notices
            .iter()
            .all(|it| it["method"] == "client/registerCapability")
    );
    editor.set("loose.ron", "(world: \"w\", entities: 3)");
    assert_eq!(editor.errors("loose.ron"), ["wrong-shape 3"]);
}

#[test]
fn positions_hold_after_accents_emoji_crlf_and_a_byte_order_mark() {
    let plain = "functions.f = \"print('é🐢'); oops()\"\nworld = 'w'\nfunctions.g = \"print('🐢🐢{nope}')\"\n";
    for text in [
        plain.to_owned(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
    ] {
        let mut editor = Editor::with_open(&[("w.toml", &text)]);
        assert_eq!(
            editor.errors("w.toml"),
            ["unknown-function oops", "unknown-name nope"]
        );
        editor.replace("w.toml", "oops", "g");
        editor.replace("w.toml", "nope", "time");
        assert!(editor.errors("w.toml").is_empty());
        let found = editor.ask("definition", "w.toml", "; |g()");
        assert_eq!(editor.show(&found[0]), "w.toml:3 g");
    }
}

#[test]
fn a_quick_fix_undoes_each_typo() {
    let mut editor = Editor::with_open(&SAMPLE);
    for (name, right, wrong) in [
        ("world.toml", "params =", "parms ="),
        ("world.toml", "on.Hit", "on.Hitt"),
        ("world.toml", "min(total", "min(totl"),
        ("world.toml", "min(", "mni("),
        ("world.toml", "amount: int", "amount: integer"),
        ("world.toml", "\"fort/bell\",", "\"fort/bel\","),
        ("world.toml", "temper = \"happy", "temper = \"hapy"),
        ("world.toml", "msg.damage", "msg.damge"),
        (GUARD, "goto calm", "goto clam"),
        (GUARD, "initial: calm", "initial: clam"),
        (GUARD, "send Hit", "sned Hit"),
        (GUARD, "@fort", "@frot"),
        (GUARD, "\\\"sad", "\\\"sadd"),
    ] {
        editor.replace(name, right, wrong);
        let range = editor.diagnostics(name)[0]["range"].clone();
        let params = json!({ "textDocument": { "uri": editor.uri(name) }, "range": range });
        let fixes = editor.request("textDocument/codeAction", params).unwrap();
        assert!(fixes[0].is_object(), "{wrong}");
        let texts = editor.applied(&fixes[0]["edit"]);
        assert_eq!(
            [&texts["world.toml"], &texts[GUARD]],
            [ROOT, PART],
            "{wrong}"
        );
        editor.set(name, &texts[name]);
    }
}
