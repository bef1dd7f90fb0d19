//! Shows that shortcuts change nothing but speed, by running worlds with the trace on and off.
//!
//! `WORLDLOOM_SEEDS=1000..5000 cargo test --lib generated_worlds` tries other worlds. One that differs is
//! shrunk and printed, ready to be kept under `tests/cases/run`.

mod generate;
mod grammar;
mod saving;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::api::{Event, Runtime, World};
use crate::diagnostic::Diagnostics;
use crate::load::Files;

const SEEDS: Range<u64> = 0..20;
const GENERATED_FRAMES: u64 = 8;
/// A case that runs for longer is cut short.
const MOST_CASE_FRAMES: u64 = 400;
/// What a workload's thousands of entities are cut to.
const WORKLOAD_CROWD: u64 = 100;

/// Runs a world, and gives each frame's events and the hash of the state that it leaves.
fn observe(world: &World, frames: u64, is_traced: bool) -> Vec<String> {
    let builder = Runtime::builder(world, ()).stand_ins().trace(is_traced);
    let Ok(mut game) = builder.start() else {
        return vec!["halted".to_owned()];
    };
    let mut lines = Vec::new();
    for frame in 0..frames {
        let events = game.events().filter(|it| !matches!(it, Event::Trace(_)));
        lines.extend(events.map(|event| format!("{event:?}")));
        lines.push(format!("frame {frame}: {:?}", game.state_hash()));
        if game.step().is_err() {
            break;
        }
    }
    lines
}

/// Runs a world both ways, as far as the first difference.
fn compare(world: &World, frames: u64) -> Result<(), String> {
    let [traced, plain] = [true, false].map(|is_traced| observe(world, frames + 1, is_traced));
    let mut positions = 0..traced.len().max(plain.len());
    match positions.find(|&at| traced.get(at) != plain.get(at)) {
        Some(at) => Err(format!("{:?}\n{:?}", traced.get(at), plain.get(at))),
        None => Ok(()),
    }
}

fn load(text: &str) -> Result<World, Diagnostics> {
    World::load_from(
        &Files::new().with("world.toml", text.to_owned()),
        "world.toml",
    )
}

/// Drops runs of lines from a generated world for as long as it still loads and differs.
fn shrink(text: &str) -> (String, String) {
    let difference =
        |lines: &[&str]| compare(&load(&lines.join("\n")).ok()?, GENERATED_FRAMES).err();
    let mut lines: Vec<&str> = text.lines().collect();
    for length in [64, 32, 16, 8, 5, 4, 3, 2, 1, 4, 3, 2, 1] {
        for start in (0..lines.len()).rev() {
            let fewer = [lines.get(..start), lines.get(start + length..)];
            if let [Some(before), Some(after)] = fewer
                && difference(&[before, after].concat()).is_some()
            {
                lines.drain(start..start + length);
            }
        }
    }
    (lines.join("\n"), difference(&lines).unwrap_or_default())
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("WORLDLOOM_SEEDS") else {
        return SEEDS;
    };
    let (first, end) = text.split_once("..").expect("a range such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => files.extend(files_under(&path)),
            path => files.push(path),
        }
    }
    files.sort();
    files
}

fn assert_same(path: &Path, world: Result<World, Diagnostics>, frames: u64) {
    let world = world.unwrap_or_else(|problems| panic!("{}: {problems}", path.display()));
    compare(&world, frames).unwrap_or_else(|difference| panic!("{}: {difference}", path.display()))
}

#[test]
fn generated_worlds_run_the_same() {
    for seed in seeds() {
        let text = generate::world(seed);
        let world = load(&text).unwrap_or_else(|problems| panic!("seed {seed}: {problems}"));
        compare(&world, GENERATED_FRAMES).unwrap_or_else(|difference| {
            eprintln!("seed {seed}, {difference}\nshrinking");
            let (text, difference) = shrink(&text);
            panic!("{text}\n\nseed {seed}, shrunk, {difference}")
        });
    }
}

#[test]
fn cases_run_the_same() {
    let mut compared = 0;
    for path in files_under(Path::new("tests/cases/run")) {
        let text = fs::read_to_string(&path).unwrap();
        // A file without a command is only included.
        let Some((_, rest)) = text.split_once("$ run --frames ") else {
            continue;
        };
        let frames: u64 = rest.split_whitespace().next().unwrap().parse().unwrap();
        let world = World::load(&path);
        if world.is_err() && text.contains("\n#! ") {
            continue;
        }
        assert_same(&path, world, frames.min(MOST_CASE_FRAMES));
        compared += 1;
    }
    assert!(compared > 0, "no case was found");
}

#[test]
fn sample_worlds_run_the_same() {
    let mut roots = files_under(Path::new("worlds"));
    roots.retain(|path| path.file_stem().is_some_and(|stem| stem == "world"));
    assert!(!roots.is_empty(), "no world was found");
    for path in roots {
        assert_same(&path, World::load(&path), 1_000);
    }
}

fn scaled_down(text: &str) -> String {
    let scale = |line: &str| match line.split_once(" = ") {
        Some((key, value)) if value.parse().is_ok_and(|size: u64| size >= 1_000) => {
            format!("{key} = {WORKLOAD_CROWD}\n")
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(scale).collect()
}

#[test]
fn workloads_run_the_same() {
    let (mut files, mut roots) = (Files::new(), Vec::new());
    for path in files_under(Path::new("benches/workloads")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = scaled_down(&fs::read_to_string(&path).unwrap());
        roots.extend(text.contains("\nworld = ").then(|| name.to_owned()));
        files = files.with(name, text);
    }
    assert!(!roots.is_empty(), "no workload was found");
    for root in roots {
        assert_same(Path::new(&root), World::load_from(&files, &root), 70);
    }
}
