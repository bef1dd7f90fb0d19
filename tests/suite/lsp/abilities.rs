//! An editor is given only what it says that it can take.

use serde_json::{Value, json};

use super::client::{Editor, abilities};

const WORLD: &str = "world = 'w'\nprefabs.wolf = {}\nentities.e.extends = 'wolv'\n";

/// The editor, with a world open, and the server's capabilities.
fn start(capabilities: Value) -> (Editor, Value) {
    let mut editor = Editor::spawn();
    let answer = editor.request("initialize", json!({ "capabilities": capabilities }));
    editor.save("w.toml", WORLD);
    editor.open("w.toml");
    (editor, answer.unwrap()["capabilities"].take())
}

fn count_fixes(editor: &mut Editor, only: Value) -> usize {
    let mut params = editor.at("w.toml", "wo|lv");
    params["range"] = json!({ "start": params["position"], "end": params["position"] });
    params["context"] = json!({ "diagnostics": [], "only": only });
    let fixes = editor.request("textDocument/codeAction", params).unwrap();
    fixes.as_array().map_or(0, Vec::len)
}

/// The kind of the prefab, as a symbol and as a completion.
fn kinds(editor: &mut Editor) -> [Value; 2] {
    ["documentSymbol", "completion"]
        .map(|what| editor.ask(what, "w.toml", "wol|v")[0]["kind"].take())
}

#[test]
fn an_editor_that_claims_nothing_gets_the_first_protocol() {
    let (mut editor, offer) = start(json!({}));
    assert_eq!(offer["renameProvider"], true);
    assert_eq!(offer["codeActionProvider"], false);
    assert_eq!(count_fixes(&mut editor, Value::Null), 0);
    assert_eq!(kinds(&mut editor), [13, 6]);
}

#[test]
fn an_able_editor_gets_everything() {
    let (mut editor, offer) = start(abilities());
    assert_eq!(offer["renameProvider"]["prepareProvider"], true);
    assert_eq!(
        offer["codeActionProvider"]["codeActionKinds"][0],
        "quickfix"
    );
    assert_eq!(count_fixes(&mut editor, Value::Null), 1);
    assert_eq!(kinds(&mut editor), [23, 22]);
}

#[test]
fn fixes_are_not_given_for_other_kinds_of_action() {
    let (mut editor, _) = start(abilities());
    assert_eq!(count_fixes(&mut editor, json!(["source.fixAll"])), 0);
    assert_eq!(count_fixes(&mut editor, json!(["source", "quickfix"])), 1);
}

#[test]
fn a_reply_and_an_optional_notification_get_no_answer() {
    let (mut editor, _) = start(abilities());
    editor.diagnostics("w.toml");
    editor.notices.clear();
    editor.send(r#"{"jsonrpc":"2.0","id":1,"result":null}"#);
    editor.notify("$/cancelRequest", json!({ "id": 1 }));
    let refusal = editor.request("$/unknown", Value::Null).unwrap_err();
    assert_eq!(refusal["code"], -32601);
    assert!(editor.notices.is_empty(), "{:?}", editor.notices);
}
