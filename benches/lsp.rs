//! How long an edit waits for its diagnostics, beside `check`: `cargo bench --bench lsp`.

use std::error::Error;
use std::io::BufReader;
use std::process::{Command, Stdio};
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

const BINARY: &str = env!("CARGO_BIN_EXE_worldloom");
const LINES: usize = 10_000;
/// The median of this many counts.
const ROUNDS: usize = 21;
const TARGET: f64 = 2.0;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn world() -> String {
    let unit = |n| {
        format!(
            r#"[components.guard{n}]
fields.hp = {{ default = 100, min = 0 }}
methods.heal = {{ params = ["amount: int"], do = "hp = min(hp + amount, 100)" }}
initial = "patrol"
states.patrol.on.Hit = {{ if = "msg.damage > 2", to = "alert", do = "hp -= msg.damage" }}
states.alert.enter = "print('{{self}} has {{hp}} left'); heal(1)"
states.alert.after.3s = {{ to = "patrol" }}

[entities.guard{n}]
components.guard{n} = {{ hp = 80 }}
"#
        )
    };
    let units: String = (0..LINES / unit(0).lines().count()).map(unit).collect();
    format!("world = 'large'\nmessages.Hit = {{ host = true, fields.damage = 1 }}\n{units}")
}

#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn milliseconds(mut pass: impl FnMut(usize) -> Outcome) -> Outcome<f64> {
    let mut times = Vec::new();
    for round in 1..=ROUNDS {
        let start = Instant::now();
        pass(round)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

fn time_edits(path: &str, text: &str) -> Outcome<f64> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');
    let uri = format!(
        "file:///{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    );
    let mut server = Command::new(BINARY)
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = server.stdin.take().ok_or("no input")?;
    let mut output = BufReader::new(server.stdout.take().ok_or("no output")?);
    let mut exchange = |message: Message| -> Outcome<Message> {
        message.write(&mut input)?;
        Ok(Message::read(&mut output)?.ok_or("the server has ended")?)
    };
    let notification = |method: &str, params| Notification::new(method.to_owned(), params).into();
    exchange(Request::new(1.into(), "initialize".to_owned(), json!({})).into())?;
    let document = json!({ "uri": uri, "version": 0, "text": text });
    exchange(notification(
        "textDocument/didOpen",
        json!({ "textDocument": document }),
    ))?;

    // Each edit leaves the world sound, so that every pass of the compiler runs.
    let middle = json!({ "line": LINES / 2, "character": 0 });
    let change = json!({ "range": { "start": middle, "end": middle }, "text": " " });
    let time = milliseconds(|version| {
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [change] });
        let Message::Notification(published) =
            exchange(notification("textDocument/didChange", params))?
        else {
            return Err("no diagnostics came".into());
        };
        assert_eq!(published.params["version"], version);
        assert_eq!(published.params["diagnostics"], json!([]));
        Ok(())
    });
    drop(input);
    server.wait()?;
    time
}

fn main() -> Outcome {
    let (folder, text) = (tempfile::tempdir()?, world());
    let path = folder.path().join("world.toml");
    std::fs::write(&path, &text)?;
    let check = milliseconds(|_| {
        let output = Command::new(BINARY).arg("check").arg(&path).output()?;
        assert!(output.status.success());
        Ok(())
    })?;
    let edit = time_edits(&path.to_string_lossy().replace('\\', "/"), &text)?;
    let (lines, ratio) = (text.lines().count(), edit / check);
    println!(
        "{lines} lines: check {check:.1} ms, edit {edit:.1} ms, ratio {ratio:.2} (target: at most {TARGET})"
    );
    Ok(())
}
