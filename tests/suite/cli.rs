//! The command line: its streams, its exit status and its flags.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::support::{Finished, repository, worldloom};

/// Runs the binary in a new folder that holds `w.toml`.
fn on_world(toml: &str, args: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), toml).unwrap();
    worldloom(folder.path(), &args.split(' ').collect::<Vec<_>>())
}

const TICKER: &str = "world = 'w'
tick_rate = 2
components.c.update = 'print(frame)'
entities.e.components.c = {}";

#[test]
fn the_shipped_schema_is_current() {
    let shipped = std::fs::read_to_string(repository("schemas/world.schema.json")).unwrap();
    let current = worldloom(&repository(""), &["schema"]).stdout;
    assert!(
        shipped == current,
        "run `cargo run -- schema > schemas/world.schema.json`"
    );
}

#[test]
fn the_outpost_tells_its_story_and_passes_its_tests() {
    let run = worldloom(&repository(""), &["run", "worlds/outpost"]);
    assert_eq!(run.status, 0, "{run:?}");
    insta::assert_snapshot!(run.stdout);
    let test = worldloom(&repository(""), &["test", "worlds/outpost"]);
    assert_eq!(test.status, 0, "{test:?}");
}

#[test]
fn a_run_has_a_length_or_says_why_it_stopped() {
    assert_eq!(on_world(TICKER, "run w.toml --frames 2").stdout, "1\n2\n");
    assert_eq!(on_world(TICKER, "run . --for 1.1s").stdout, "1\n2\n3\n");
    let endless = on_world(TICKER, "run w.toml");
    assert_eq!(endless.stdout.lines().count(), 120);
    assert!(endless.stderr.contains("after 60s"));
    let brief = on_world(
        "components.c.after.1s = ''\nentities.e.components.c = {}",
        "run w.toml",
    );
    assert_eq!(brief.stderr, "stopped at frame 60: nothing is left to do\n");
}

#[test]
fn the_seed_flag_stands_in_for_the_seed_key() {
    let draw = "commands = ['world draw']\nfunctions.draw = 'print(random())'";
    let keyed = on_world(&format!("seed = 9\n{draw}"), "run w.toml").stdout;
    assert_eq!(on_world(draw, "run w.toml --seed 9").stdout, keyed);
    assert_ne!(on_world(draw, "run w.toml").stdout, keyed);
}

#[test]
fn the_trace_goes_to_standard_error_with_frames_and_places() {
    let toml = "messages.Go = {}
telegrams = [{ message = 'Go', to = 'e', after = '1 frame' }]
entities.e.components.c = {}
[components.c]
initial = 'a'
states.a.on.Go = { to = 'b', do = 'despawn self; send Go to self' }
states.b = {}";
    let run = on_world(toml, "run w.toml --frames 1 --trace");
    assert_eq!(run.stdout, "");
    insta::assert_snapshot!(run.stderr);
    let json = on_world(toml, "run w.toml --frames 1 --trace=json").stderr;
    let delivery: serde_json::Value = serde_json::from_str(json.lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        (&delivery["kind"], &delivery["frame"], &delivery["line"]),
        (&"delivery".into(), &1.into(), &2.into())
    );
}

#[test]
fn wrong_content_is_status_1_and_a_wrong_call_2() {
    let wrong = "world = 'w'\nentities.e.extends = 'nothing'";
    for (toml, args, status) in [
        (TICKER, "check .", 0),
        (wrong, "check w.toml", 1),
        (wrong, "run w.toml", 1),
        (wrong, "test w.toml", 1),
        ("world = 'w'\n[broken", "check .", 1),
        ("[package]", "check .", 1),
        (TICKER, "test w.toml", 1),
        (TICKER, "check missing.toml", 2),
        (TICKER, "run w.toml --for 5", 2),
        (TICKER, "run w.toml --frames 1 --for 1s", 2),
    ] {
        let run = on_world(toml, args);
        assert_eq!(run.status, status, "{args}: {run:?}");
        assert!(!run.stderr.is_empty(), "{args} says nothing");
    }
}

#[test]
fn each_way_for_a_test_to_fail_is_explained() {
    let toml = r#"world = "w"
globals.n = 2
[tests]
passes.steps = [{ run = "1ms" }, { expect = "frame == 1" }, { command = "world get n", reply = "2" }]
sides.steps = [{ expect = "world.n + 1 == frame" }]
printed_once.steps = [{ do = "print('a')" }, { printed = "a" }, { printed = "a" }]
reply.steps = [{ command = "world get n", reply = "3" }]
command.steps = [{ command = "world get m" }, { expect = "true" }]
fault.steps = [{ do = "print(1 // frame)" }, { expect = "true" }]"#;
    let run = on_world(toml, "test w.toml");
    assert_eq!(
        (run.status, run.stderr.as_str()),
        (1, "1 passed, 5 failed\n")
    );
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.toml");
    std::fs::write(&path, TICKER).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_worldloom"));
    command
        .arg("run")
        .arg(path)
        .args(["--frames", "999999999999"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

const FAULTY: &str = "world = 'w'
entities.'ż'.extends = 'wulf'
prefabs.wolf = {}
include = 'a, 50%.toml'";

/// Checks a folder that holds these files.
fn check_files(files: &[(&str, &str)], flags: &[&str]) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    worldloom(folder.path(), &[&["check", "."], flags].concat())
}

#[test]
fn each_format_carries_places_help_and_the_second_place() {
    let files = [
        ("w.toml", FAULTY),
        ("a, 50%.toml", "prefabs.wolf.extends = '{x}%0A'"),
    ];
    for format in ["human", "short", "json", "github"] {
        let run = check_files(&files, &["--format", format]);
        assert_eq!(
            (run.status, run.stderr.as_str()),
            (1, "checked 1 world: 3 errors, 0 warnings\n")
        );
        insta::assert_snapshot!(format!("format_{format}"), run.stdout);
    }
    let log = check_files(&files, &["--format", "sarif"]).stdout;
    let log: ordered_json::Value = ordered_json::from_str(&log).unwrap();
    assert_eq!(
        log["runs"][0]["tool"]["driver"]["rules"][0]["id"],
        "duplicate-name"
    );
    insta::assert_snapshot!("format_sarif", format!("{:#}", log["runs"][0]["results"]));
}

#[test]
fn the_human_format_stops_after_a_hundred() {
    let entities: String = (0..130)
        .map(|n| format!("entities.e{n}.extends = 'p'\n"))
        .collect();
    let run = on_world(&entities, "check w.toml");
    assert_eq!(run.stdout.matches("unknown-prefab").count(), 100);
    assert!(run.stdout.ends_with("... and 30 more\n"));
    assert_eq!(
        on_world(&entities, "check w.toml --format short")
            .stdout
            .lines()
            .count(),
        130
    );
}

#[test]
fn a_world_file_that_no_root_includes_is_a_warning() {
    let files = [
        ("w.toml", "world = 'w'\ninclude = 'used.ron'"),
        ("used.ron", "(entities: {})"),
        ("lost.toml", "[entities.e]"),
        ("draft.toml", "allow = 'orphan-file'\n[entities.e]"),
        ("Cargo.toml", "[package]"),
    ];
    let run = check_files(&files, &["--format", "short"]);
    assert_eq!((run.status, run.stdout.lines().count()), (0, 1));
    assert!(
        run.stdout
            .starts_with("lost.toml:1:2: warning[orphan-file]"),
        "{run:?}"
    );
    assert_eq!(check_files(&files, &["--deny-warnings"]).status, 1);
}

#[test]
fn a_new_world_passes_and_is_never_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| worldloom(folder.path(), args);
    assert_eq!(run(&["new", "my \"game\""]).status, 0);
    assert_eq!(run(&["check", ".", "--deny-warnings"]).status, 0);
    assert_eq!(
        run(&["test", "."]).stdout,
        "ok     my__game_::guards_stand_down\n"
    );
    assert_eq!(run(&["new", "my \"game\""]).status, 2);
}

#[test]
fn codes_are_explained_and_shells_completed() {
    assert!(
        on_world("", "explain unknown-state")
            .stdout
            .starts_with("error[unknown-state]\n")
    );
    assert!(
        on_world("", "explain unknown-stat")
            .stderr
            .contains("did you mean `unknown-state`?")
    );
    assert!(
        on_world("", "completions bash")
            .stdout
            .contains("--deny-warnings")
    );
}
