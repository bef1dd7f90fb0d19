//! `worldloom convert`. The tests beside its code compare trees; these compare runs.

use std::fs;
use std::path::Path;

use crate::support::{Finished, files_under, marks, repository, worldloom};

fn convert_text(name: &str, text: &str, to: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    worldloom(folder.path(), &["convert", name, "--to", to])
}

fn converted(text: &str, from: &str, to: &str) -> String {
    let run = convert_text(&format!("file.{from}"), text, to);
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stdout
}

/// A file's format and the other one, if it is a world file.
fn formats(path: &Path) -> Option<(&'static str, &'static str)> {
    match path.extension()?.to_str()? {
        "toml" => Some(("toml", "ron")),
        "ron" => Some(("ron", "toml")),
        _ => None,
    }
}

/// Copies a folder, with each world file converted there and back.
fn round_trip(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in files_under(folder) {
        let mut text = fs::read_to_string(&file).unwrap();
        if let Some((own, other)) = formats(&file) {
            text = converted(&converted(&text, own, other), other, own);
        }
        let target = copy.path().join(file.strip_prefix(folder).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, text).unwrap();
    }
    copy
}

/// Takes the line and column out of each `file.toml:3:1`, since a converted file is laid out anew.
fn without_lines(output: &str) -> String {
    let mut pieces = output.split(".toml:");
    let first = pieces.next().unwrap();
    let is_place = |letter: char| letter.is_ascii_digit() || letter == ':';
    let later = pieces.map(|piece| piece.trim_start_matches(is_place));
    Vec::from_iter([first].into_iter().chain(later)).join(".toml")
}

#[test]
fn every_world_runs_the_same_after_a_round_trip() {
    for folder in ["tests/cases/run", "worlds"].map(repository) {
        let (copy, mut compared) = (round_trip(&folder), 0);
        for file in files_under(&folder) {
            let text = fs::read_to_string(&file).unwrap();
            let is_root = file.file_stem().is_some_and(|stem| stem == "world");
            let marked = marks(&text, '$').first().copied();
            let Some(command) = marked.or(is_root.then_some("run --for 10s")) else {
                continue;
            };
            let mut args: Vec<&str> = command.split_whitespace().collect();
            args.push(file.file_name().unwrap().to_str().unwrap());
            let twin = copy.path().join(file.strip_prefix(&folder).unwrap());
            let [before, after] = [&file, &twin].map(|it| worldloom(it.parent().unwrap(), &args));
            let [wanted, found] = [&before, &after].map(|it| without_lines(&it.stdout));
            assert_eq!(wanted, found, "{}", file.display());
            assert_eq!(before.status, after.status, "{}", after.stderr);
            compared += 1;
        }
        assert!(compared > 0);
    }
}

const TOML: &str = r#"world = "gate"

[messages]
Knock = {}

[components.door]
fields.knocks = { default = 0, min = 0 }
initial = "shut"
on.Knock = """
knocks += 1
print('who is there?')
"""

[components.door.states.shut]
after."1.5s" = { to = "open" }

[components.door.states.open]
type = "final"

[entities.front]
components.door = { knocks = 2 }

[[telegrams]]
message = "Knock"
"#;

const RON: &str = r#"(
    world: "gate",
    messages: {
        "Knock": (),
    },
    components: {
        "door": (
            fields: {"knocks": (default: 0, min: 0)},
            initial: "shut",
            on: {
                "Knock": "knocks += 1
print('who is there?')
",
            },
            states: {"shut": (after: {"1.5s": (to: "open")}), "open": (type: final)},
        ),
    },
    entities: {
        "front": (components: {"door": (knocks: 2)}),
    },
    telegrams: [(message: "Knock")],
)
"#;

#[test]
fn each_format_is_laid_out_in_its_own_way() {
    assert_eq!(converted(TOML, "toml", "ron"), RON);
    assert_eq!(converted(RON, "ron", "toml"), TOML);
    let run = convert_text("w.toml", TOML, "ron");
    assert_eq!(run.stderr, "note: comments are not carried over\n");
}

#[test]
fn empty_brackets_take_the_shape_that_is_wanted() {
    let ron = r#"(
        components: {"c": (requires: (), on: {"M": ()}, fields: {
            "l": (type: "list<map<string, int>>", default: [()]),
            "m": (type: "map<string, list<int>>", default: {"k": ()}),
        })},
        entities: {"e": (components: {"c": (l: (), m: ()), "elsewhere": (x: ())})},
    )"#;
    let run = convert_text("w.ron", ron, "toml");
    for wanted in [
        "requires = []",
        "on.M = {}",
        "default = [{}]",
        "{ k = [] }",
        "c.l = []",
        "c.m = {}",
    ] {
        assert!(run.stdout.contains(wanted), "{wanted}\n{}", run.stdout);
    }
    assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
    assert!(run.stderr.contains("w.ron:6:77"), "{}", run.stderr);
}

#[test]
fn a_file_that_does_not_parse_gives_its_diagnostic_and_no_output() {
    for (name, text, code) in [
        ("w.toml", "world = ", "syntax"),
        ("w.ron", "(seed: 1, seed: 2)", "duplicate-key"),
        ("w.ron", "[1]", "wrong-shape"),
    ] {
        let run = convert_text(name, text, "toml");
        assert_eq!((run.status, &*run.stdout), (1, ""));
        assert!(run.stderr.contains(code), "{}", run.stderr);
    }
    let missing = worldloom(&repository(""), &["convert", "none.toml", "--to", "ron"]);
    assert_eq!(missing.status, 2);
}

const DATA_TOML: &str = r#"[enums]
season = { values = ["wet", { name = "dry", was = "arid" }] }

[records.mapping]
fields.item = { type = "item" }
fields.odds = { type = "map<season, int>" }

[tables.item]
fields.best = { type = "mapping" }
fields.message = { type = "list<mapping>" }
fields.tiers = { type = "map<int, item>" }
rows.coin.best = {}
rows.coin.tiers = { -1 = "coin", 3 = "none" }
rows.pearl = { extends = "coin", message = [{ odds = {} }] }
rows.amber.remove = { tiers = [] }
rows.amber.add.tiers = {}

[components.bag]
fields.best = { type = "mapping" }
fields.stock = { type = "map<prefab<a, b>, list<int>>" }

[prefabs.crab]
remove.components.bag.best = { odds = [] }
add.components.bag.stock = { crab = [] }
"#;

const DATA_RON: &str = r#"(
    enums: {
        "season": (values: ["wet", (name: "dry", was: "arid")]),
    },
    records: {
        "mapping": (fields: {"item": (type: "item"), "odds": (type: "map<season, int>")}),
    },
    tables: {
        "item": (
            fields: {
                "best": (type: "mapping"),
                "message": (type: "list<mapping>"),
                "tiers": (type: "map<int, item>"),
            },
            rows: {
                "coin": (best: (), tiers: {-1: "coin", 3: "none"}),
                "pearl": (extends: "coin", message: [(odds: {})]),
                "amber": (remove: (tiers: []), add: (tiers: {})),
            },
        ),
    },
    components: {
        "bag": (
            fields: {"best": (type: "mapping"), "stock": (type: "map<prefab<a, b>, list<int>>")},
        ),
    },
    prefabs: {
        "crab": (
            remove: (components: {"bag": (best: (odds: []))}),
            add: (components: {"bag": (stock: {"crab": []})}),
        ),
    },
)
"#;

#[test]
fn records_become_structs_and_empty_ones_stay_records() {
    assert_eq!(converted(DATA_TOML, "toml", "ron"), DATA_RON);
    assert_eq!(converted(DATA_RON, "ron", "toml"), DATA_TOML);
    let vague = DATA_RON.replace("[]", "()").replace("{}", "()");
    let run = convert_text("w.ron", &vague, "toml");
    assert_eq!(run.stdout, DATA_TOML);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn a_key_of_a_ron_map_may_be_an_int() {
    let toml = converted("(constants: {-1: 1, 0x10: 2, inf: 3})", "ron", "toml");
    assert_eq!(toml, "[constants]\n-1 = 1\n16 = 2\ninf = 3\n");
    for (ron, why) in [
        ("{3: 1, \"3\": 2}", "duplicate-key"),
        ("{1.5: 1}", "needs quotes and braces"),
        ("{3s: 1}", "needs quotes and braces"),
        ("(3: 1)", "needs quotes and braces"),
    ] {
        let run = convert_text("w.ron", ron, "toml");
        assert!(run.stderr.contains(why), "{ron}: {}", run.stderr);
    }
}

#[test]
fn what_a_modifier_sets_has_the_shape_of_its_field() {
    let ron = r#"(
        records: {"r": (fields: {"set": 1})},
        components: {"c": (
            fields: {"m": (type: "map<int, int>"), "l": (type: "list<int>"), "r": (type: "r")},
            modifies: {"c": {"m": (set: ()), "l": (set: ()), "r": (set: (set: 2))}},
            scales_time: (self: 0.5),
        )},
    )"#;
    let run = convert_text("w.ron", ron, "toml");
    assert_eq!(run.stderr, "note: comments are not carried over\n");
    let file: toml::Table = run.stdout.parse().unwrap();
    let modifiers = &file["components"]["c"]["modifies"]["c"];
    assert!(modifiers["m"]["set"].is_table() && modifiers["l"]["set"].is_array());
    let back = converted(&run.stdout, "toml", "ron");
    assert!(
        back.contains("(set: (set: 2))") && back.contains("(self: 0.5)"),
        "{back}"
    );
}

#[test]
fn worlds_with_scripts_and_modifiers_run_the_same_as_ron() {
    let folder = tempfile::tempdir().unwrap();
    for file in files_under(&repository("tests/cases/run/behaviour")) {
        let text = fs::read_to_string(&file).unwrap();
        let (Some(("toml", _)), Some(command)) =
            (formats(&file), marks(&text, '$').first().copied())
        else {
            continue;
        };
        fs::write(folder.path().join("w.ron"), converted(&text, "toml", "ron")).unwrap();
        let args: Vec<&str> = command.split_whitespace().chain(["w.ron"]).collect();
        let run = worldloom(folder.path(), &args);
        assert_eq!(
            Vec::from_iter(run.stdout.lines()),
            marks(&text, '>'),
            "{}",
            file.display()
        );
    }
}
