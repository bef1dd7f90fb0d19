//! Times each workload's loading, start and frames: `cargo bench --bench frames [-- NAME...]`.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use worldloom::{Event, Runtime, World};

/// Each workload and its frames, without the last, which computes the checksum.
const WORKLOADS: [(&str, u32); 10] = [
    ("patrol", 600),
    ("alarm", 600),
    ("relay", 600),
    ("sleepers", 600),
    ("chase", 600),
    ("market", 600),
    ("workshop", 600),
    ("arena", 600),
    ("skirmish", 600),
    ("village", 120_000),
];

#[expect(clippy::disallowed_methods, reason = "a benchmark's result is a time")]
fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed())
}

/// How long each frame took, shortest first.
fn time_frames(runtime: &mut Runtime, frames: u32) -> Result<Vec<Duration>, Box<dyn Error>> {
    let mut times = Vec::with_capacity(frames as usize);
    for _ in 0..frames {
        let (outcome, time) = timed(|| runtime.step());
        outcome?;
        times.push(time);
        // A fault cuts work short, which would flatter the figures.
        for event in runtime.events() {
            if let Event::Fault(fault) = event {
                return Err(fault.to_string().into());
            }
        }
    }
    times.sort_unstable();
    Ok(times)
}

/// The load, the start, and the mean, 99th-percentile and worst frame.
fn measure(name: &str, frames: u32) -> Result<[Duration; 5], Box<dyn Error>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/workloads/{name}.toml"));
    let (world, load) = timed(|| World::load(path));
    let world = world?;
    let (runtime, start) = timed(|| Runtime::builder(&world, ()).stand_ins().start());
    let times = time_frames(&mut runtime?, frames)?;
    let mean = times.iter().sum::<Duration>() / frames;
    let percentile = |rank: usize| times[(times.len() * rank).div_ceil(100) - 1];
    Ok([load, start, mean, percentile(99), percentile(100)])
}

fn print_row(name: &str, cells: [String; 5]) {
    let cells = cells.map(|cell| format!("{cell:>12}")).concat();
    println!("{name:<10}{cells}");
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|arg| arg.starts_with('-'));
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(());
    }
    let is_known = |name: &str| WORKLOADS.iter().any(|&(known, _)| known == name);
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        return Err(format!("there is no workload `{name}`").into());
    }
    let headings = ["load", "start", "mean frame", "99th", "worst"];
    print_row("workload", headings.map(String::from));
    for (name, frames) in WORKLOADS {
        if names.is_empty() || names.iter().any(|chosen| chosen == name) {
            let times = measure(name, frames)?;
            print_row(name, times.map(|time| format!("{time:.2?}")));
        }
    }
    Ok(())
}
