//! Snapshots and checksums beside saves and state hashes: `cargo bench --bench rollback`.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use worldloom::{Files, Loss, Runtime, World};

/// Each workload, the line that sets its size, and about how many entities there are for each of that.
const WORKLOADS: [(&str, &str, &str, usize); 4] = [
    (
        "patrol",
        include_str!("workloads/patrol.toml"),
        "count = 100000",
        1,
    ),
    (
        "relay",
        include_str!("workloads/relay.toml"),
        "count = 10000",
        1,
    ),
    (
        "skirmish",
        include_str!("workloads/skirmish.toml"),
        "ships = 20000",
        2,
    ),
    (
        "crowd",
        include_str!("workloads/crowd.toml"),
        "units = 10000",
        1,
    ),
];
const WARM_UP_FRAMES: u32 = 200;
/// The best of this many counts.
const ROUNDS: usize = 15;
/// How many frames a rollback goes back. As many snapshots are used in turn, as netcode does.
const WINDOW: usize = 8;
/// How many times as fast each of the three should be.
const TARGETS: [f64; 3] = [20.0, 20.0, 10.0];

type Outcome<T> = Result<T, Box<dyn Error>>;

#[expect(clippy::disallowed_methods, reason = "a benchmark's result is a time")]
fn timed<T, E: Error + 'static>(work: impl FnOnce() -> Result<T, E>) -> Outcome<Duration> {
    let start = Instant::now();
    black_box(work()?);
    Ok(start.elapsed())
}

fn best_of<const N: usize>(
    mut round: impl FnMut() -> Outcome<[Duration; N]>,
) -> Outcome<[Duration; N]> {
    let mut best = [Duration::MAX; N];
    for _ in 0..ROUNDS {
        let times = round()?;
        best = std::array::from_fn(|at| best[at].min(times[at]));
    }
    Ok(best)
}

fn warmed_up(text: &str) -> Outcome<Runtime> {
    let files = Files::new()
        .with("world.toml", text.to_owned())
        .with("mix.toml", include_str!("workloads/mix.toml"));
    let mut game = Runtime::start(&World::load_from(&files, "world.toml")?)?;
    (0..WARM_UP_FRAMES).try_for_each(|_| game.step())?;
    game.events().for_each(drop);
    Ok(game)
}

/// A save, a restore and a state hash.
fn through_bytes(text: &str) -> Outcome<[Duration; 3]> {
    let mut game = warmed_up(text)?;
    let bytes = game.save()?;
    best_of(|| {
        let save = timed(|| game.save())?;
        let restore = timed(|| game.restore(&bytes, Loss::Refuse))?;
        Ok([save, restore, timed(|| game.state_hash())?])
    })
}

/// A snapshot, a rollback, a checksum and a frame.
fn in_memory(game: &mut Runtime) -> Outcome<[Duration; 4]> {
    let mut snapshots = vec![game.snapshot()?; WINDOW];
    let before = game.state_hash()?;
    let times = best_of(|| {
        let [mut taking, mut summing, mut stepping] = [Duration::ZERO; 3];
        for snapshot in &mut snapshots {
            taking += timed(|| game.snapshot_into(snapshot))?;
            summing += timed(|| game.checksum())?;
            stepping += timed(|| game.step())?;
            game.events().for_each(drop);
        }
        let going_back = timed(|| game.roll_back(&snapshots[0]))?;
        let mean = |total: Duration| total / WINDOW as u32;
        Ok([mean(taking), going_back, mean(summing), mean(stepping)])
    })?;
    match game.state_hash()? == before {
        true => Ok(times),
        false => Err("a rollback did not bring the state back".into()),
    }
}

fn main() -> Outcome<()> {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(());
    }
    println!("Each time, and how many times as fast it is as a save, a restore or a state hash.");
    println!(
        "{:<9}{:>9}{:>22}{:>22}{:>22}{:>11}",
        "", "entities", "snapshot", "rollback", "checksum", "frame"
    );
    for (name, text, size, entities_each) in WORKLOADS {
        for entities in [1_000, 10_000] {
            let key = size.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let text = text.replace(size, &format!("{key}{}", entities / entities_each));
            let mut game = warmed_up(&text)?;
            let (slow, [quick @ .., frame]) = (through_bytes(&text)?, in_memory(&mut game)?);
            print!("{name:<9}{:>9}", game.entities().len());
            for ((slow, quick), target) in slow.into_iter().zip(quick).zip(TARGETS) {
                let ratio = slow.div_duration_f64(quick);
                let verdict = if ratio < target { "miss" } else { "" };
                print!("{quick:>10.1?}{ratio:>6.0}x {verdict:<4}");
            }
            println!("{frame:>11.1?}");
        }
    }
    Ok(())
}
