//! Shows that the optimisations change nothing but speed, by running worlds with and without them.
//!
//! `WORLDLOOM_SEEDS=1000..5000 cargo test --lib generated_worlds` tries other worlds. One that differs is
//! shrunk and printed, ready to be kept under `tests/cases/run/batch`.

mod generate;
mod grammar;
mod saving;
mod snapshot;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::api::World;
use crate::diagnostic::Diagnostics;
use crate::load::Files;
use crate::run::{Engine, Layout, Profile, StandIns};
use crate::terminal;

const SEEDS: Range<u64> = 0..20;
const GENERATED_FRAMES: u64 = 8;
/// A case that runs for longer is cut short.
const MOST_CASE_FRAMES: u64 = 400;
/// What a workload's thousands of entities are cut to.
const WORKLOAD_CROWD: u64 = 100;

/// The optimised run's turns in the batch machine, and its blocks in the scalar machine.
#[derive(Clone, Copy, Debug, Default)]
struct Work {
    batched: u64,
    scalar: u64,
}

/// Runs a frame, and gives its events and then the state that it leaves.
fn observe(engine: &mut Engine, frame: u64) -> Vec<String> {
    let act = match frame {
        0 => terminal::start,
        _ => terminal::step,
    };
    if act(&mut engine.machine(&mut StandIns)).is_err() {
        // The exact point of a halt is no promise.
        return vec!["halted".to_owned()];
    }
    let events = engine.state.outbox.unread.drain(..);
    let mut lines: Vec<String> = events.map(|event| format!("{event:?}")).collect();
    lines.extend(snapshot::lines(engine.view()));
    lines
}

/// Runs a world both ways, as far as the first difference.
fn compare(world: &World, frames: u64) -> Result<Work, String> {
    let program = &world.program;
    let [mut plain, mut optimised] = [Layout::plain(program), Layout::new(program)].map(|layout| {
        let mut engine = Engine::new(program.clone(), Arc::new(layout), world.limits);
        engine.state.outbox.census = true;
        engine
    });
    let profile = Profile::new(program.components.len(), Box::new(|| Duration::ZERO));
    *optimised.profile() = Some(profile);
    for frame in 0..=frames {
        let (wanted, got) = (observe(&mut plain, frame), observe(&mut optimised, frame));
        let mut positions = 0..wanted.len().max(got.len());
        if let Some(at) = positions.find(|&at| wanted.get(at) != got.get(at)) {
            let [wanted, got] = [&wanted, &got].map(|lines| lines.get(at).map_or("", |line| line));
            return Err(format!(
                "frame {frame}\n    plain: {wanted}\noptimised: {got}"
            ));
        }
        if plain.state.halt.is_some() {
            break;
        }
    }
    Ok(work_done(&mut optimised))
}

fn work_done(engine: &mut Engine) -> Work {
    let components = engine.program.components.len();
    let profile = engine.profile().as_mut().unwrap();
    let mut work = Work::default();
    for id in 0..components {
        let account = profile.account(Some(id.into()));
        work.batched += account.batched;
        work.scalar += account.blocks;
    }
    work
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

fn assert_same(path: &Path, world: Result<World, Diagnostics>, frames: u64) -> Work {
    let world = world.unwrap_or_else(|problems| panic!("{}: {problems}", path.display()));
    compare(&world, frames).unwrap_or_else(|difference| panic!("{}: {difference}", path.display()))
}

#[test]
fn generated_worlds_run_the_same() {
    let mut total = Work::default();
    for seed in seeds() {
        let text = generate::world(seed);
        let world = load(&text).unwrap_or_else(|problems| panic!("seed {seed}: {problems}"));
        let work = compare(&world, GENERATED_FRAMES).unwrap_or_else(|difference| {
            eprintln!("seed {seed}, {difference}\nshrinking");
            let (text, difference) = shrink(&text);
            panic!("{text}\n\nseed {seed}, shrunk, {difference}")
        });
        total.batched += work.batched;
        total.scalar += work.scalar;
    }
    println!("{total:?}");
    // A scalar turn runs several blocks. In another range, one stormy world can outweigh the rest.
    if seeds() == SEEDS {
        assert!(
            total.batched * 4 > total.scalar,
            "too few turns were batched"
        );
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
    let run = |root: &String| assert_same(Path::new(root), World::load_from(&files, root), 70);
    let batched: u64 = roots.iter().map(run).map(|work| work.batched).sum();
    assert!(batched > 0, "no turn was batched");
}
