//! How fast `explore` moves, and what `sweep` gains from a second core: `cargo bench --bench testing`.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

/// The best of this many counts.
const ROUNDS: usize = 3;
/// Those of the workload's `explore`. None is ever refused.
const MOVES: f64 = 5.0;
const SWEEP: [&str; 12] = [
    "sweep",
    "worlds/outpost",
    "--seeds",
    "20000",
    "--for",
    "30s",
    "--until",
    "world.wolves_beaten == 2",
    "--vary",
    "prefabs.wolf.components.health.hp=8,14,20",
    "--measure",
    "@bram.health.hp",
];

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The least seconds that a whole command takes, and what it prints.
#[expect(clippy::disallowed_methods, reason = "a benchmark's result is a time")]
fn time(arguments: &[&str]) -> Outcome<(f64, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_worldloom"));
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(arguments);
    let (mut best, mut printed) = (f64::INFINITY, Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let output = command.output()?;
        best = best.min(start.elapsed().as_secs_f64());
        if !output.status.success() {
            return Err(format!("{arguments:?} failed: {output:?}").into());
        }
        printed = output.stdout;
    }
    Ok((best, String::from_utf8(printed)?))
}

fn main() -> Outcome<()> {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(());
    }
    let (seconds, report) = time(&["test", "benches/workloads/vault.toml"])?;
    let mut words = report.split_whitespace().skip_while(|&it| it != "explored");
    let states: f64 = words.nth(1).ok_or("no states were reported")?.parse()?;
    let rate = states * MOVES / seconds;
    println!("explore: {states} states, {rate:.0} moves a second (target: at least 50000)");

    let with_jobs = |jobs: &str| time(&[&SWEEP[..], &["--jobs", jobs]].concat());
    let ((alone, wanted), (paired, printed)) = (with_jobs("1")?, with_jobs("2")?);
    if printed != wanted {
        return Err("a second core changed what the sweep printed".into());
    }
    let gain = alone / paired;
    println!(
        "sweep: {alone:.2} s on one core, {gain:.2} times as fast on two (target: at least 1.7)"
    );
    Ok(())
}
