//! The life cycle, and input that breaks the protocol.

use serde_json::{Value, json};

use super::client::{Editor, SAMPLE};

fn code(answer: Result<Value, Value>) -> Value {
    answer.unwrap_err()["code"].clone()
}

#[test]
fn requests_are_served_only_between_initialize_and_shutdown() {
    let mut editor = Editor::spawn();
    assert_eq!(code(editor.request("shutdown", Value::Null)), -32002);
    let result = editor.request("initialize", json!({})).unwrap();
    assert_eq!(result["capabilities"]["hoverProvider"], true);
    assert_eq!(code(editor.request("initialize", json!({}))), -32600);
    assert_eq!(code(editor.request("no/such", Value::Null)), -32601);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(
        code(editor.request("textDocument/hover", json!({}))),
        -32600
    );
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), 0);
}

#[test]
fn an_end_without_shutdown_has_status_1() {
    let mut editor = Editor::with(&[]);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), 1);
    assert_eq!(Editor::with(&[]).exit_status(), 1);
}

#[test]
fn malformed_messages_are_answered_and_serving_goes_on() {
    let mut editor = Editor::with_open(&SAMPLE);
    assert!(editor.errors("world.toml").is_empty());
    for (body, expected) in [
        ("{oops", -32700),
        ("[1]", -32600),
        (r#"{"id":1.5,"method":"x"}"#, -32600),
    ] {
        editor.send(body);
        assert_eq!(editor.receive()["error"]["code"], expected, "{body}");
    }
    editor.write("Content-Length: 99999999999999\r\n\r\n");
    assert_eq!(editor.receive()["error"]["code"], -32700);
    editor.write("stray words\r\n\r\n");
    editor.notify("textDocument/didChange", json!({ "contentChanges": 3 }));
    assert_eq!(
        code(editor.request("textDocument/hover", json!({ "position": -1 }))),
        -32602
    );
    assert!(editor.ask("hover", "world.toml", "h|p -=").is_object());
}

#[test]
fn places_that_do_not_exist_have_nothing() {
    let mut editor = Editor::with_open(&SAMPLE);
    let mut far = editor.at_offset("world.toml", 0);
    far["position"] = json!({ "line": 4_000_000_000_u32, "character": 4_000_000_000_u32 });
    let mut unnamed = editor.at_offset("world.toml", 0);
    unnamed["textDocument"]["uri"] = "untitled:1".into();
    for params in [far, unnamed] {
        assert_eq!(
            editor.request("textDocument/definition", params),
            Ok(Value::Null)
        );
    }
}

#[test]
fn queued_edits_are_checked_together() {
    const EDITS: usize = 200;
    let filler: String = (0..1000)
        .map(|it| format!("entities.e{it} = {{}}\n"))
        .collect();
    let mut editor = Editor::with_open(&[("w.toml", &format!("world = 'w'\n{filler}"))]);
    let start = json!({ "line": 0, "character": 0 });
    let change = json!({ "range": { "start": start, "end": start }, "text": "\n" });
    for version in 1..=EDITS {
        let document = json!({ "uri": editor.uri("w.toml"), "version": version });
        editor.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }
    assert!(editor.diagnostics("w.toml").is_empty());
    assert_eq!(editor.notices.last().unwrap()["params"]["version"], EDITS);
    assert!(editor.notices.len() < EDITS);
}

#[test]
fn a_file_keeps_its_diagnostics_however_the_editor_spells_its_uri() {
    let part = "entities.e.extends = 'nothing'";
    let root = "world = 'w'\ninclude = ['Go!/*']";
    let mut editor = Editor::with(&[("w.toml", root), ("Go!/a.toml", part)]);
    editor.open("w.toml");
    let escaped = editor.uri("Go!/a.toml");
    for uri in [escaped.replace("%21", "!"), escaped.replace("Go", "G%6f")] {
        for method in ["textDocument/didOpen", "textDocument/didClose"] {
            let document = json!({ "uri": uri, "version": 0, "text": part });
            editor.diagnostics("w.toml");
            editor.notify(method, json!({ "textDocument": document }));
            editor.diagnostics("w.toml");
            let is_about_it =
                |it: &&Value| it["params"]["uri"] == uri || it["params"]["uri"] == escaped;
            let last = editor.notices.iter().rfind(is_about_it).unwrap();
            assert_eq!(
                last["params"]["diagnostics"].as_array().unwrap().len(),
                1,
                "{method} {uri}"
            );
        }
    }
}
