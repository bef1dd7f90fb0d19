//! An editor, as far as the tests need one.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A server, and a folder whose name needs escapes in a URI.
pub struct Editor {
    folder: TempDir,
    server: Child,
    replies: BufReader<ChildStdout>,
    count: i32,
    /// The text of each file, saved or not.
    pub texts: BTreeMap<String, String>,
    /// What the server has sent of its own accord.
    pub notices: Vec<Value>,
}

/// The capabilities of an editor of today.
pub fn abilities() -> Value {
    let kinds = json!({ "valueSet": Vec::from_iter(1..=25) });
    let fixes = json!({ "codeActionKind": { "valueSet": ["quickfix"] } });
    json!({
        "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
        "textDocument": {
            "codeAction": { "codeActionLiteralSupport": fixes },
            "rename": { "prepareSupport": true },
            "documentSymbol": { "symbolKind": kinds },
            "completion": { "completionItemKind": kinds },
        },
    })
}

pub fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let line = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    let lines = text.split_inclusive('\n');
    let start: usize = lines
        .take(wanted["line"].as_u64().unwrap() as usize)
        .map(str::len)
        .sum();
    let units = text[start..]
        .encode_utf16()
        .take(wanted["character"].as_u64().unwrap() as usize);
    start
        + String::from_utf16(&units.collect::<Vec<u16>>())
            .unwrap()
            .len()
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

impl Editor {
    /// Before `initialize`.
    pub fn spawn() -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_worldloom"));
        command
            .args(["lsp", "--stdio", "--clientProcessId=1"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        Editor {
            folder: tempfile::Builder::new()
                .prefix("my wörld #")
                .tempdir()
                .unwrap(),
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            count: 0,
            texts: BTreeMap::new(),
            notices: Vec::new(),
        }
    }

    /// Saves the files, and opens none.
    pub fn with(files: &[(&str, &str)]) -> Editor {
        let mut editor = Editor::spawn();
        for (name, text) in files {
            editor.save(name, text);
        }
        let params = json!({ "rootUri": editor.uri(""), "capabilities": abilities() });
        editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn with_open(files: &[(&str, &str)]) -> Editor {
        let mut editor = Editor::with(files);
        for (name, _) in files {
            editor.open(name);
        }
        editor
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC
            .remove(b'/')
            .remove(b'.')
            .remove(b'_')
            .remove(b'-');
        let path = self
            .folder()
            .join(name)
            .to_str()
            .unwrap()
            .replace('\\', "/");
        format!(
            "file:///{}",
            utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
        )
    }

    fn name(&self, uri: &str) -> String {
        let mut names = self.texts.keys();
        names.find(|name| self.uri(name) == uri).expect(uri).clone()
    }

    pub fn save(&mut self, name: &str, text: &str) {
        let path = self.folder().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self.texts.insert(name.to_owned(), text.to_owned());
    }

    pub fn write(&mut self, raw: &str) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(raw.as_bytes())
            .unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn receive(&mut self) -> Value {
        use std::io::{BufRead, Read};
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(
                self.replies.read_line(&mut header).unwrap(),
                0,
                "the server has ended"
            );
        }
        let length = header.strip_prefix("Content-Length: ").expect(&header);
        let mut body = vec![0; length.trim().parse().unwrap()];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The result or the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.count += 1;
        let id = self.count;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        loop {
            let reply = self.receive();
            if reply["id"] == id && reply.get("method").is_none() {
                return reply.get("result").cloned().ok_or(reply["error"].clone());
            }
            self.notices.push(reply);
        }
    }

    pub fn exit_status(&mut self) -> i32 {
        drop(self.server.stdin.take());
        self.server.wait().unwrap().code().unwrap()
    }

    pub fn open(&mut self, name: &str) {
        let document = json!({ "uri": self.uri(name), "version": 0, "text": self.texts[name] });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn send_change(&mut self, name: &str, change: Value) {
        self.count += 1;
        let document = json!({ "uri": self.uri(name), "version": self.count });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    pub fn set(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_owned(), text.to_owned());
        self.send_change(name, json!({ "text": text }));
    }

    /// Sends only the range that changes.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.texts.get_mut(name).unwrap();
        let start = text.find(old).expect(old);
        let range =
            json!({ "start": position(text, start), "end": position(text, start + old.len()) });
        text.replace_range(start..start + old.len(), new);
        self.send_change(name, json!({ "range": range, "text": new }));
    }

    /// The parameters for a cursor, where `marked` has its `|`.
    pub fn at(&self, name: &str, marked: &str) -> Value {
        let start = self.texts[name]
            .find(&marked.replace('|', ""))
            .expect(marked);
        self.at_offset(name, start + marked.find('|').unwrap())
    }

    pub fn at_offset(&self, name: &str, offset: usize) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position(&self.texts[name], offset) })
    }

    pub fn ask(&mut self, what: &str, name: &str, marked: &str) -> Value {
        self.request(&format!("textDocument/{what}"), self.at(name, marked))
            .unwrap()
    }

    /// What the editor shows, once the server has caught up.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.request("test/wait", Value::Null).unwrap_err();
        let uri = self.uri(name);
        let last = self.notices.iter().rfind(|it| it["params"]["uri"] == uri);
        last.map_or(Vec::new(), |it| {
            it["params"]["diagnostics"].as_array().unwrap().clone()
        })
    }

    /// Each error's code, and the text that it covers.
    pub fn errors(&mut self, name: &str) -> Vec<String> {
        let all = self.diagnostics(name);
        let show = |it: &Value| {
            format!(
                "{} {}",
                it["code"].as_str().unwrap(),
                self.covered(name, &it["range"])
            )
        };
        all.iter()
            .filter(|it| it["severity"] == 1)
            .map(show)
            .collect()
    }

    pub fn covered(&self, name: &str, range: &Value) -> &str {
        &self.texts[name][bytes(&self.texts[name], range)]
    }

    /// `file:line text`
    pub fn show(&self, location: &Value) -> String {
        let (name, range) = (
            self.name(location["uri"].as_str().unwrap()),
            &location["range"],
        );
        format!(
            "{name}:{} {}",
            range["start"]["line"].as_u64().unwrap() + 1,
            self.covered(&name, range)
        )
    }

    /// Every file's text after a workspace edit.
    pub fn applied(&self, edit: &Value) -> BTreeMap<String, String> {
        let mut texts = self.texts.clone();
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let text = texts.get_mut(&self.name(uri)).unwrap();
            let edits = edits.as_array().unwrap().iter();
            let mut edits: Vec<_> = edits
                .map(|it| (bytes(text, &it["range"]), it["newText"].as_str().unwrap()))
                .collect();
            edits.sort_by_key(|(range, _)| range.start);
            for (range, new) in edits.into_iter().rev() {
                text.replace_range(range, new);
            }
        }
        texts
    }

    /// The texts afterwards, or why it is refused.
    pub fn rename(
        &mut self,
        mut at: Value,
        name: &str,
    ) -> Result<BTreeMap<String, String>, String> {
        at["newName"] = name.into();
        match self.request("textDocument/rename", at) {
            Ok(edit) => Ok(self.applied(&edit)),
            Err(error) => Err(error["message"].as_str().unwrap().to_owned()),
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// A sound world in two formats, with every kind of name.
pub const SAMPLE: [(&str, &str); 2] = [("world.toml", ROOT), ("parts/guard.ron", PART)];

pub const ROOT: &str = r#"world = "sample"
include = ["parts/*"]
commands = ["alice set temper sad", "fort/bell send Hit damage=2"]
enums.mood = ["happy", "sad"]
constants.limit = 9
globals.score = 0
messages.Hit.fields.damage = 1
messages.Hit.host = true
functions.cheer = "print('żółw 🐢 {world.score}')"
prefabs.tower.children.bell.components.health = { hp = 2 }
entities.fort = { extends = "tower", children.bell.order = 1 }
entities.alice.components.guard = { temper = "happy", boss = "fort/bell", cry = "cheer" }
telegrams = [{ message = "Hit", to = "alice", data = { damage = 3 } }]
schedules = [{ entity = "alice", call = "health.heal", args = [1], after = "1s" }]

[components.health]
fields.hp = { default = 10, doc = "What is left." }
on.Hit = "hp -= msg.damage"

[components.health.methods.heal]
params = ["amount: int"]
do = """
let total = hp + amount
hp = min(total, limit)
"""
"#;

pub const PART: &str = r#"(
    components: {
        "guard": (
            requires: ["health"],
            fields: {"temper": (type: "mood"), "boss": (type: entity), "cry": (type: "fn()"), "pause": "1s"},
            initial: calm,
            states: {
                "calm": (after: {"pause * 2": (if: "temper == \"sad\"", to: "alert")}),
                "alert": (enter: "health.heal(1); cry = 'cheer'; send Hit(damage: 2) to @fort/bell; goto calm"),
            },
        ),
    },
)
"#;
