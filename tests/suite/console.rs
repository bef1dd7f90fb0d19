//! The console on a pipe, scripts, real time, and the flags of `test`, through the binary.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use quick_xml::events::Event;
use tempfile::TempDir;

use crate::support::{Finished, worldloom};

const WORLD: &str = r#"world = "w"
tick_rate = 100
globals = { loud = false, zero = 0 }
functions.roll = { do = "print(random(0, 1000000))" }
functions.divide = { do = "print(1 / world.zero)" }
functions.spin = { do = "for i in 0..1000000000 { world.zero = 7 }" }
entities.e.components.c = {}
prefabs.p = {}

[components.c]
fields.hp = 5
update = "if world.loud { print(frame) }"
methods.heal = { params = ["n: int"], do = "hp += n" }
"#;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), WORLD).unwrap();
    folder
}

fn call(folder: &TempDir, args: &str) -> Finished {
    worldloom(folder.path(), &args.split_whitespace().collect::<Vec<_>>())
}

fn command(folder: &TempDir, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_worldloom"));
    command
        .current_dir(folder.path())
        .args(args.split_whitespace())
        .env("XDG_STATE_HOME", folder.path().join("state"));
    command
}

fn console(flags: &str, input: impl AsRef<[u8]>) -> Finished {
    let folder = folder();
    let lines = folder.path().join("lines");
    fs::write(&lines, input).unwrap();
    let output = command(&folder, &format!("console w.toml {flags}"))
        .stdin(File::open(lines).unwrap())
        .output()
        .unwrap();
    assert!(!folder.path().join("state").exists(), "a history was kept");
    Finished {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn script(flags: &str, lines: impl AsRef<[u8]>) -> Finished {
    let folder = folder();
    fs::write(folder.path().join("s.txt"), lines).unwrap();
    call(&folder, &format!("run w.toml --script s.txt {flags}"))
}

/// Starts the binary with both ends piped, and gives its lines as they come.
fn converse(folder: &TempDir, args: &str) -> (Child, impl Iterator<Item = String> + use<>) {
    let mut command = command(folder, args);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines.map(Result::unwrap))
}

#[track_caller]
fn assert_clean(finished: &Finished, stdout: &str) {
    let found = (finished.status, &*finished.stdout, &*finished.stderr);
    assert_eq!(found, (0, stdout, ""));
}

#[test]
fn a_pipe_starts_paused_and_steps_on_request() {
    let input =
        "e heal 2\ne get hp\nworld set loud true\n:step\n :step 2 # more\n:run 15ms\n:quit\n:step";
    assert_clean(&console("", input), "7\n1\n2\n3\n4\n5\n");
    assert_clean(&console("", ""), "");
}

#[test]
fn a_failed_line_has_its_number_and_the_rest_go_on() {
    let mistakes = [
        ("e hael 1", "did you mean `heal`?"),
        (":setp", "did you mean `:step`?"),
        (":", "`:help` lists them"),
        (":step -1", "not a number of frames"),
        (":step 99999999999999999999", "not a number of frames"),
        (":run", "as in `:run 2s`"),
        (":run 2", "needs a unit"),
        (":run -2s", "not a length of time"),
        (":quit now", "nothing may follow"),
        (":trace loud", "`:trace on`"),
        ("world divide", "w.toml:5:"),
    ];
    for (line, hint) in mistakes {
        let input = format!("\n{line}\ne get hp\n");
        let both = [
            ("<stdin>", console("", &input)),
            ("s.txt", script("--frames 0", &input)),
        ];
        for (name, run) in both {
            assert_eq!((run.status, &*run.stdout), (1, "5\n"), "{run:?}");
            let opening = format!("{name}:2: the command `{line}` failed: ");
            assert!(run.stderr.contains(&opening), "{run:?}");
            assert!(run.stderr.contains(hint), "{run:?}");
        }
    }
}

#[test]
fn a_forgotten_colon_is_pointed_out() {
    let finished = console("", "step 10\nexit\n");
    assert_eq!(finished.status, 1);
    for hint in ["`step`; did you mean `:step`?", "did you mean `:quit`?"] {
        assert!(finished.stderr.contains(hint), "{}", finished.stderr);
    }
}

#[test]
fn the_seed_the_trace_and_the_help() {
    let roll = |flags| console(flags, "world roll").stdout;
    assert_eq!(roll("--seed 1"), roll("--seed 1"));
    assert_ne!(roll("--seed 1"), roll("--seed 2"));

    let input = "+\n:trace\n+\n:trace off\n+\n:trace on\n+".replace('+', "world spawn p");
    let traced = |flags| {
        let stderr = console(flags, &input).stderr;
        [1, 2, 3, 4].map(|n| stderr.contains(&format!("spawn p#{n}")))
    };
    assert_eq!(traced(""), [false, true, false, true]);
    assert_eq!(traced("--trace"), [true, false, false, true]);

    let manual = fs::read_to_string(crate::support::repository("docs/terminal.md")).unwrap();
    let help = console("", ":help").stdout;
    let names = help.split_whitespace().filter(|it| it.starts_with(':'));
    let listed = names.inspect(|name| assert!(manual.contains(&format!("| `{name}")), "{name}"));
    assert!(listed.count() >= 7);
}

#[test]
fn a_pipe_gets_each_reply_at_once_and_plays_until_it_closes() {
    let folder = folder();
    let (mut child, mut lines) = converse(&folder, "console w.toml");
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "e get hp").unwrap();
    assert_eq!(lines.next().unwrap(), "5");
    writeln!(input, "world set loud true\n:play").unwrap();
    assert_eq!(lines.by_ref().take(3).collect::<Vec<_>>(), ["1", "2", "3"]);
    writeln!(input, "world get loud").unwrap();
    assert!(lines.any(|line| line == "true"));
    assert!(lines.next().is_some(), "a line stopped the play");
    drop(input);
    lines.for_each(drop);
    assert!(child.wait().unwrap().success());
}

#[test]
fn quit_does_not_wait_for_the_pipe_to_close() {
    let folder = folder();
    let (mut child, lines) = converse(&folder, "console w.toml");
    let mut input = child.stdin.take().unwrap();
    writeln!(input, ":play\n:pause\nworld set loud true\n:quit").unwrap();
    assert_eq!(lines.count(), 0);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_halted_world_can_be_read_but_not_changed() {
    let input =
        "world spin\nworld set zero 1\n:step\n:play\nworld get zero\ne show\nworld entities";
    let run = console("", input);
    assert_eq!((run.status, &*run.stdout), (1, "7\nc\n  hp = 5\ne (c)\n"));
    assert_eq!(run.stderr.matches("halt: ").count(), 1, "{run:?}");
    assert_eq!(run.stderr.matches("has halted").count(), 3, "{run:?}");
}

#[test]
fn a_run_goes_on_after_its_script_unless_that_quits() {
    let lines = "world set loud true\n:step 2\ne get hp\n";
    assert_clean(&script("--frames 3", lines), "1\n2\n5\n3\n");
    assert_clean(&script("--for 10ms", lines), "1\n2\n5\n");
    assert_clean(&script("", format!("{lines}:quit\nnonsense")), "1\n2\n5\n");
    let open_ended = script("", lines);
    assert!(open_ended.stdout.ends_with("\n6000\n"));
    assert!(open_ended.stderr.contains("after 60s"));
    assert!(script("", ":run 61s").stderr.contains("frame 6100"));
}

#[test]
fn real_time_changes_no_result() {
    let lines = "world set loud true\n:step 2\ne get hp\n";
    assert_clean(&script("--frames 4 --realtime", lines), "1\n2\n5\n3\n4\n");
    let played = script("--frames 4", format!(":play\n{lines}:play"));
    assert_clean(&played, "1\n2\n5\n3\n4\n");
}

#[test]
fn real_time_output_comes_while_the_run_goes_on() {
    let folder = folder();
    let one_line = "world set loud true\n:step\nworld set loud false";
    fs::write(folder.path().join("s.txt"), one_line).unwrap();
    let (mut child, mut lines) = converse(&folder, "run . --script s.txt --realtime --for 30s");
    assert_eq!(lines.next().unwrap(), "1");
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
}

#[test]
fn lines_as_people_save_them() {
    let saved = "\u{feff}:step\r\n\r\n  # Café\r\ne get hp # five\r\ne get hp";
    assert_clean(&script("--frames 0", saved), "5\n5\n");
    assert_clean(&console("", saved), "5\n5\n");
    let old_mac = saved.replace("\r\n", "\r");
    assert_clean(&script("--frames 0", &old_mac), "5\n5\n");
    assert!(console("", &old_mac).stderr.contains("CR alone"));

    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let long = [b"\n".as_slice(), &vec![b'x'; 2 << 20]].concat();
    let refusals = [
        (wide, ":1: ", "UTF-16"),
        (b"\n# Caf\xE9".to_vec(), ":2: ", "Latin-1"),
        (long, ":2: ", "at most 1 MiB"),
    ];
    for (bytes, line, reason) in refusals {
        for run in [script("--frames 0", &bytes), console("", &bytes)] {
            assert_eq!(run.status, 1, "{run:?}");
            assert!(run.stderr.contains(line) && run.stderr.contains(reason));
        }
    }
    let missing = call(&folder(), "run . --script absent.txt");
    assert_eq!(missing.status, 2);
    assert!(missing.stderr.contains("cannot read `absent.txt`"));
}

const TESTED: &str = r#"world = "t"
tests.adds.steps = [{ expect = "1 + 1 == 2" }]
tests.prints.steps = [{ printed = "<b> & \"]]>\" é\uFFFF\u0001" }]
"#;

fn tested() -> TempDir {
    let folder = folder();
    fs::write(folder.path().join("t.toml"), TESTED).unwrap();
    folder
}

#[test]
fn a_closed_pipe_hides_no_failed_test() {
    let folder = tested();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut test = command(&folder, "test t.toml --junit report.xml");
    let output = test.stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(folder.path().join("report.xml").exists());
}

#[test]
fn a_filter_picks_tests_and_must_match_one() {
    let folder = tested();
    let picked = call(&folder, "test . --filter t::add");
    assert_eq!((picked.status, &*picked.stdout), (0, "ok     t::adds\n"));
    assert_eq!(picked.stderr, "1 passed, 0 failed, 1 filtered out\n");
    let unmatched = call(&folder, "test . --filter subtracts");
    assert_eq!(unmatched.status, 1);
    assert!(unmatched.stderr.contains("no test has `subtracts`"));
}

/// Each element of a well-formed document, with the attributes that do not vary.
fn outline(xml: &str) -> Vec<String> {
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                let varies =
                    |word: &&str| word.starts_with("time=") || word.starts_with("message=");
                let words = tag.split(' ').take_while(|word| !varies(word));
                elements.push(words.collect::<Vec<_>>().join(" ").replace('"', ""));
            }
            Event::Eof => return elements,
            _ => {}
        }
    }
}

#[test]
fn junit_has_passes_failures_and_worlds_that_do_not_load() {
    let folder = tested();
    fs::write(folder.path().join("bad.toml"), "world = 'b'\nsede = 1").unwrap();
    let run = call(&folder, "test t.toml bad.toml --junit out/report.xml");
    assert_eq!(run.status, 1, "{run:?}");
    let xml = fs::read_to_string(folder.path().join("out/report.xml")).unwrap();
    let expected = [
        "testsuites name=worldloom tests=3 failures=1 errors=1",
        "testsuite file=t.toml name=t tests=2 failures=1 errors=0",
        "testcase name=adds classname=t",
        "testcase name=prints classname=t",
        "failure",
        "testsuite file=bad.toml name=bad.toml tests=1 failures=0 errors=1",
        "testcase name=(loading) classname=bad.toml",
        "error",
    ];
    assert_eq!(outline(&xml), expected);
    assert!(
        xml.contains("&lt;b&gt; &amp; &quot;]]&gt;&quot; é"),
        "{xml}"
    );
    assert!(xml.contains("t.toml:3:") && xml.contains("bad.toml:2:1"));
    assert!(!xml.contains(['\u{ffff}', '\u{1}']));
}

#[test]
fn a_report_that_cannot_be_written_is_a_wrong_call() {
    let folder = tested();
    for file in ["t.toml", "t.toml/report.xml"] {
        let run = call(&folder, &format!("test . --filter adds --junit {file}"));
        assert_eq!(run.status, 2, "{run:?}");
    }
    let world = fs::read_to_string(folder.path().join("t.toml")).unwrap();
    assert_eq!(world, TESTED);
}
