//! Times saving, restoring and reloading the `patrol` workload: `cargo bench --bench saving`.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use worldloom::{Loss, Runtime, World};

/// Without the last frame, which computes the checksum.
const FRAMES: u32 = 600;
const ROUNDS: usize = 9;
/// The most frames that a save, a restore or a hash should take.
const TARGET: u32 = 100;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[expect(clippy::disallowed_methods, reason = "a benchmark's result is a time")]
fn timed<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<Duration> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed())
}

fn median<T>(mut work: impl FnMut() -> Outcome<T>) -> Outcome<Duration> {
    let times = (0..ROUNDS).map(|_| timed(&mut work));
    let mut times = times.collect::<Outcome<Vec<Duration>>>()?;
    times.sort_unstable();
    Ok(times[ROUNDS / 2])
}

fn main() -> Outcome<()> {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(());
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/workloads/patrol.toml");
    let mut game = Runtime::start(&World::load(&path)?)?;
    let frame = timed(|| Ok((0..FRAMES).try_for_each(|_| game.step())?))? / FRAMES;
    let (bytes, before) = (game.save()?, game.state_hash()?);

    let save = median(|| Ok(game.save()?))?;
    let hash = median(|| Ok(game.state_hash()?))?;
    let restore = median(|| Ok(game.restore(&bytes, Loss::Refuse)?))?;
    let load = median(|| Ok(World::load(&path)?))?;
    let reload = median(|| Ok(game.reload(&World::load(&path)?, Loss::Refuse)?))?;
    if game.state_hash()? != before {
        return Err("restoring and reloading changed the state".into());
    }

    let (size, entities) = (bytes.len(), game.entities().len());
    println!("patrol: {entities} entities, a save of {size} bytes, a mean frame of {frame:.2?}");
    for (name, time) in [("save", save), ("restore", restore), ("state_hash", hash)] {
        let frames = time.div_duration_f64(frame);
        println!("{name:<12}{time:>10.2?}{frames:>8.1} frames (target: at most {TARGET})");
    }
    let share = reload.div_duration_f64(load + save + restore);
    println!(
        "{:<12}{reload:>10.2?}{share:>8.2} of load + save + restore (target: at most 1)",
        "reload"
    );
    Ok(())
}
