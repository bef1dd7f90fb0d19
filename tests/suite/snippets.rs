//! The console's `:eval` and `:do`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::{Finished, worldloom};

const WORLD: &str = r#"world = "w"
tick_rate = 10
globals = { score = 0, zero = 0, note = "" }
messages.Hit.fields.damage = 1
functions.divide = { do = "print(1 / world.zero)" }
functions.roll = { do = "print(random(0, 1000000))" }
functions.spin = { returns = "int", do = "let n = 0; for i in 0..1000000000 { n += 1 }; return n" }
prefabs.crab.components.body = {}
entities.ada.components.body = {}

[components.body]
fields.hp = 10
fields.spot = { type = "vec2" }
on.Hit = "hp -= msg.damage; print('{self} has {hp}, rolls {random(0, 1000)}')"
every."random(200ms, 700ms)" = "world.score += random(0, 9)"
"#;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), WORLD).unwrap();
    folder
}

fn run_in(folder: &TempDir, script: &str, flags: &[&str]) -> Finished {
    fs::write(folder.path().join("s.txt"), script).unwrap();
    let args = ["run", "w.toml", "--frames", "0", "--script", "s.txt"];
    worldloom(folder.path(), &[&args, flags].concat())
}

fn printed(script: &str) -> String {
    let ran = run_in(&folder(), script, &[]);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

#[test]
fn values_of_any_type_are_printed_and_comments_are_the_languages() {
    let script = r#":eval @ada.body.hp + 1 # a comment
:eval [it.body.spot for it in all(body)]
:eval 'a # b' + "\"c\""
:eval 1s / 4#close
:do world.note = 'x #1'; let n = 2; world.score = n # another
:eval '{world.note} {world.score}'
"#;
    let expected = "11\n[(0.0, 0.0)]\na # b\"c\"\n0.25s\nx #1 2\n";
    assert_eq!(printed(script), expected);
}

#[test]
fn eval_changes_nothing_even_when_it_draws_faults_or_would_halt() {
    let rest = ":run 2s\nworld roll\n:hash\n";
    let asked = ":step 3\n:eval random(0, 1000000)\n:eval 1 / world.zero\n:eval spin()\n";
    let ran = run_in(&folder(), &format!("{asked}{rest}"), &[]);
    let (_, after) = ran.stdout.split_once('\n').unwrap();
    assert_eq!(after, printed(&format!(":step 3\n{rest}")));
    assert_eq!(ran.status, 1);
    for part in ["<eval>:1:", "s.txt:3:", "would halt the world"] {
        assert!(ran.stderr.contains(part), "{part}: {}", ran.stderr);
    }
}

#[test]
fn do_leaves_what_a_tests_do_leaves() {
    let actions = [
        "spawn crab(body.hp: random(5, 50)); world.score += random(0, 99)",
        "for it in all(body) { send Hit(damage: random(1, 4)) to it after random(1s, 2s) }",
        "schedule roll() every 700ms",
        "despawn all(body)[1]; spawn crab",
    ];
    let summary = "'{world.score} {[it.body.hp for it in all(body)]} {random(0, 1000000)}'";
    let (mut script, mut steps) = (String::new(), String::new());
    for text in actions {
        script += &format!(":do {text}\n:run 600ms\n");
        steps += &format!("{{ do = \"{text}\" }}, {{ run = '600ms' }}, ");
    }
    let lines = printed(&format!("{script}:run 3s\n:do print({summary})\n"));
    assert!(lines.contains("ada has") && lines.lines().count() > 5);
    steps += &format!("{{ run = '3s' }}, {{ do = \"print({summary})\" }}");
    for line in lines.lines() {
        steps += &format!(", {{ printed = '{line}' }}");
    }
    let folder = folder();
    let with_test = format!("{WORLD}[tests.same]\nsteps = [{steps}]\n");
    fs::write(folder.path().join("w.toml"), with_test).unwrap();
    let tested = worldloom(folder.path(), &["test", "w.toml"]);
    assert_eq!(tested.status, 0, "{tested:?}");
}

#[test]
fn do_leaves_the_state_that_a_terminal_line_does() {
    let after = |line: &str| printed(&format!(":run 1s\n{line}\n:hash\n:run 1s\n:hash\n"));
    assert_eq!(after(":do world.score = 7"), after("world set score 7"));
}

#[test]
fn what_do_schedules_survives_more_lines_a_save_and_a_reload() {
    let folder = folder();
    let begin = ":do schedule divide() after 1s; send Hit(damage: 3) to @ada after 1s\n";
    let between = ":do world.note = 'x'\n:eval 1\n:save s.save\n";
    let saved = run_in(&folder, &format!("{begin}{between}:run 1s\n"), &[]);
    let reloaded = run_in(&folder, &format!("{begin}:reload\n:run 1s\n"), &[]);
    let restored = run_in(&folder, ":run 1s\n", &["--restore", "s.save"]);
    for ran in [saved, reloaded, restored] {
        assert!(ran.stdout.contains("ada has 7"), "{ran:?}");
        assert!(ran.stderr.contains("w.toml:5:"), "{ran:?}");
        assert_eq!(ran.status, 1);
    }
}

#[test]
fn mistakes_are_shown_in_the_typed_text_and_nothing_runs() {
    for (line, place, message) in [
        (
            ":do world.score = 1; world.scor = 2",
            "<do>:1:24",
            "`score`",
        ),
        (":do print(self)", "<do>:1:7", "`self`"),
        (":eval 'é' + nothing", "<eval>:1:7", "`nothing`"),
        (":eval 1 +", "<eval>:1:", "error"),
        (":eval roll()", "<eval>:1:1", "roll"),
        (":eval []", "<eval>:1:1", "error"),
        (":eval none", "s.txt:1", "failed"),
        (":eval", "s.txt:1", "an expression must follow"),
        (":do", "s.txt:1", "actions must follow"),
    ] {
        let ran = run_in(&folder(), &format!("{line}\nworld get score\n"), &[]);
        assert_eq!((ran.status, ran.stdout.as_str()), (1, "0\n"), "{line}");
        let is_told = ran.stderr.contains(place) && ran.stderr.contains(message);
        assert!(is_told, "{line}: {}", ran.stderr);
    }
}

#[test]
fn the_files_are_those_that_were_loaded_with_their_mods() {
    let folder = folder();
    let text = "mod = 'm'\nglobals.extra = 4";
    fs::write(folder.path().join("m.toml"), text).unwrap();
    for flags in [&["--mod", "m.toml"][..], &["--mod", "m.toml", "--watch"]] {
        let ran = run_in(&folder, ":do world.extra += 1\n:eval world.extra\n", flags);
        assert_eq!(ran.stdout, "5\n", "{ran:?}");
    }
    let mut console = Command::new(env!("CARGO_BIN_EXE_worldloom"))
        .current_dir(folder.path())
        .args(["console", "w.toml"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = console.stdin.take().unwrap();
    let mut replies = BufReader::new(console.stdout.take().unwrap()).lines();
    writeln!(input, ":eval 1").unwrap();
    assert_eq!(replies.next().unwrap().unwrap(), "1");
    fs::write(folder.path().join("w.toml"), "broken =").unwrap();
    writeln!(input, ":do world.score = 3\n:eval world.score").unwrap();
    drop(input);
    assert_eq!(replies.next().unwrap().unwrap(), "3");
    assert!(console.wait().unwrap().success());
}
