//! `run --stats`: where the time of a run went, and what kept turns from being batched.

use std::fmt::Write;
use std::time::Duration;

use super::clock::Stopwatch;
use crate::diagnostic::Location;
use crate::program::ComponentId;
use crate::run::{Account, Engine, FEWEST_BATCHED, Profile};

/// How many obstacles are shown for one component.
const MOST_OBSTACLES: usize = 5;
/// A component with less of the frame than this is not told that it is too rare to batch.
const NOTABLE_SHARE: f64 = 0.05;

pub(super) struct Stats {
    frames: u32,
    total: Duration,
    /// The longest frame, and its number.
    worst: (Duration, u64),
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

impl Stats {
    /// Counts from the next frame on.
    pub fn begin(engine: &mut Engine) -> Stats {
        let (components, stopwatch) = (engine.program.components.len(), Stopwatch::start());
        *engine.profile() = Some(Profile::new(
            components,
            Box::new(move || stopwatch.elapsed()),
        ));
        Stats {
            frames: 0,
            total: Duration::ZERO,
            worst: (Duration::ZERO, 0),
        }
    }

    pub fn add_frame(&mut self, number: u64, time: Duration) {
        self.frames = self.frames.saturating_add(1);
        self.total += time;
        self.worst = self.worst.max((time, number));
    }

    pub fn report(&self, engine: &mut Engine) -> String {
        let program = engine.program.clone();
        let ids = (0..program.components.len()).map(ComponentId::from);
        let mut accounts: Vec<(ComponentId, Account)> = match engine.profile() {
            Some(profile) => ids.map(|id| (id, *profile.account(Some(id)))).collect(),
            None => Vec::new(),
        };
        accounts.retain(|(_, account)| account.blocks + account.batched + account.transitions > 0);
        accounts.sort_by_key(|(_, account)| std::cmp::Reverse(account.time));

        let (frames, (worst, at)) = (self.frames.max(1), self.worst);
        let mean = millis(self.total / frames);
        let mut text = format!(
            "{} frames: mean {mean:.3} ms, worst {:.3} ms (frame {at})\n",
            self.frames,
            millis(worst)
        );
        let width = accounts
            .iter()
            .map(|(id, _)| program[*id].declared.name.chars().count())
            .fold(9, usize::max);
        let mut row = |cells: [&dyn std::fmt::Display; 5]| {
            let [name, time, batched, blocks, transitions] = cells;
            // Writing to a string cannot fail.
            let _ = writeln!(
                text,
                "{name:width$} {time:>9} {batched:>14} {blocks:>14} {transitions:>12}"
            );
        };
        row([
            &"component",
            &"ms/frame",
            &"batched turns",
            &"single blocks",
            &"transitions",
        ]);
        let mut rest = self.total;
        for (id, account) in &accounts {
            rest = rest.saturating_sub(account.time);
            let time = format!("{:.3}", millis(account.time / frames));
            row([
                &program[*id].declared.name,
                &time,
                &account.batched,
                &account.blocks,
                &account.transitions,
            ]);
        }
        row([
            &"(other)",
            &format!("{:.3}", millis(rest / frames)),
            &"",
            &"",
            &"",
        ]);
        for (id, account) in accounts.iter().filter(|(_, account)| account.blocks > 0) {
            text += &explain(engine, *id, account, self.total);
        }
        text.lines()
            .map(str::trim_end)
            .collect::<Vec<&str>>()
            .join("\n")
    }
}

/// Why some of a component's blocks ran one at a time.
fn explain(engine: &Engine, id: ComponentId, account: &Account, total: Duration) -> String {
    let is_notable = account.time >= total.mul_f64(NOTABLE_SHARE);
    let name = &engine.program[id].declared.name;
    let obstacles = engine
        .obstacles()
        .filter(|(owner, _)| *owner == id)
        .map(|(_, obstacle)| obstacle);
    let mut obstacles: Vec<_> = obstacles.collect();
    obstacles.sort_by_key(|obstacle| !obstacle.is_certain);
    let lines = obstacles.into_iter().take(MOST_OBSTACLES).map(|obstacle| {
        let place = Location::new(&engine.program.sources, obstacle.span);
        let which = if obstacle.is_certain {
            "is never batched"
        } else {
            "is not batched where it gets here"
        };
        format!(
            "{place}: a turn of `{name}` {which}: it {}\n",
            obstacle.what
        )
    });
    match lines.collect::<String>() {
        lines if lines.is_empty() && account.batched == 0 && is_notable => format!(
            "`{name}` is not batched: that takes {FEWEST_BATCHED} updates, settlings or deliveries in a row\n"
        ),
        lines => lines,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Files, World};

    #[test]
    fn only_a_component_that_takes_time_is_told_that_it_is_not_batched() {
        let text = "components.c = { fields.n = 0, update = 'n += 1' }";
        let world = World::load_from(&Files::new().with("w.toml", text), "w.toml").unwrap();
        let hint_at = |millis| {
            let account = Account {
                time: Duration::from_millis(millis),
                blocks: 1,
                ..Account::default()
            };
            let (id, total) = (ComponentId::from(0), Duration::from_secs(1));
            explain(&world.engine(), id, &account, total)
        };
        assert_eq!(hint_at(49), "");
        assert!(hint_at(51).starts_with("`c` is not batched"));
    }
}
