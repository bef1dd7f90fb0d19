//! What the integration tests share.

pub mod chart;
pub mod dice;

use std::path::{Path, PathBuf};
use std::process::Command;

use worldloom::{Event, Files, Limits, Runtime, World};

/// Loads one TOML file, or panics with its diagnostics.
pub fn world(toml: &str) -> World {
    world_with(toml, Limits::default())
}

/// As [`world`], with other limits.
pub fn world_with(toml: &str, limits: Limits) -> World {
    let files = Files::new().with("world.toml", toml.to_owned());
    World::load_with_limits(&files, "world.toml", limits).unwrap()
}

/// Takes a runtime's events, each as a line. Entities that come and go are left out.
pub fn lines<S>(runtime: &mut Runtime<S>) -> Vec<String> {
    let line = |event| match event {
        Event::Print(line) => line,
        Event::Reply(reply) => reply.to_string(),
        Event::Fault(fault) => fault.to_string(),
        Event::Trace(trace) => trace.to_string(),
        other => format!("{other:?}"),
    };
    let is_told = |event: &Event| !matches!(event, Event::Spawned(_) | Event::Despawned(_));
    runtime.events().filter(is_told).map(line).collect()
}

/// A path within the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every file in a folder and below it, sorted.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// What a run of the binary came to.
#[derive(Debug)]
pub struct Finished {
    /// The exit status.
    pub status: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

/// Runs the binary in a folder.
pub fn worldloom(folder: &Path, args: &[&str]) -> Finished {
    let mut command = Command::new(env!("CARGO_BIN_EXE_worldloom"));
    let output = command.current_dir(folder).args(args).output().unwrap();
    Finished {
        status: output.status.code().expect("ended by a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The text of each comment line that starts with a sign, such as `#> ` or `//> `.
pub fn marks(text: &str, sign: char) -> Vec<&str> {
    let comments = text
        .lines()
        .filter_map(|line| line.strip_prefix('#').or(line.strip_prefix("//")));
    let marked = comments.filter_map(|comment| comment.strip_prefix(sign));
    marked
        .filter_map(|rest| rest.strip_prefix(' ').or(rest.is_empty().then_some("")))
        .collect()
}
