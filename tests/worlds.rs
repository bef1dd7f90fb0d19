//! Every shipped world, through the binary.

#![cfg(feature = "cli")]

pub mod support;

use std::fs;

use support::{Finished, repository, worldloom};

/// Runs a command on each folder under `worlds`, and requires that it succeeds.
fn on_each_world(args: &[&str]) -> Vec<(String, Finished)> {
    let mut results = Vec::new();
    for entry in repository("worlds").read_dir().unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() {
            let name = entry.file_name().into_string().unwrap();
            let finished = worldloom(&entry.path(), &[args, &["."]].concat());
            assert_eq!(finished.status, 0, "{name}: {finished:?}");
            results.push((name, finished));
        }
    }
    assert!(!results.is_empty(), "no world was found");
    results
}

#[test]
fn no_world_has_a_warning() {
    on_each_world(&["check", "--deny-warnings"]);
}

#[test]
fn every_world_passes_its_tests() {
    on_each_world(&["test"]);
}

#[test]
fn every_world_tells_a_story_and_is_in_the_manual() {
    let page = fs::read_to_string(repository("docs/worlds.md")).unwrap();
    for (name, run) in on_each_world(&["run"]) {
        assert!(!run.stdout.trim().is_empty(), "{name} prints nothing");
        assert!(page.contains(&format!("[{name}]")), "{name} is not listed");
    }
}

#[test]
fn the_walkthrough_has_the_moves_that_win_the_dungeon_in_its_test() {
    let script = fs::read_to_string(repository("worlds/dungeon/walkthrough.txt")).unwrap();
    let moves: Vec<&str> = script.lines().filter(|it| !it.starts_with('#')).collect();
    let tests = fs::read_to_string(repository("worlds/dungeon/parts/tests.toml")).unwrap();
    let winning = tests
        .split("[tests.")
        .find(|test| test.starts_with("the_walkthrough_wins]"))
        .unwrap();
    let commands = winning.split("command = \"").skip(1);
    let tested: Vec<&str> = commands.filter_map(|it| it.split('"').next()).collect();
    assert_eq!(moves, tested);
}
