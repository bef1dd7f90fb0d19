//! The keys and steps of a world's tests, and what `test` reports.

mod coverage;
mod keys;
mod mistakes;
mod replays;
mod reports;

use crate::support::{Finished, worldloom};

/// A folder with a world in `w.toml`, at ten frames a second.
struct Site(tempfile::TempDir);

impl Site {
    /// The text starts on line 3.
    fn new(toml: &str) -> Site {
        let site = Site(tempfile::tempdir().unwrap());
        site.write("w.toml", &format!("world = 'w'\ntick_rate = 10\n{toml}"));
        site
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Takes the arguments as a shell would.
    fn call(&self, line: &str) -> Finished {
        let words = shlex::split(line).unwrap();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        worldloom(self.0.path(), &words)
    }
}

fn tested(toml: &str) -> Finished {
    Site::new(toml).call("test w.toml")
}

#[track_caller]
fn assert_says(run: &Finished, status: i32, words: &str) {
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(
        run.status == status && said.contains(words),
        "{}: {said}",
        run.status
    );
}

/// Each seed gives `world.roll` a number from 0 to 9.
const DICE: &str = "globals.roll = 0
components.die.on_attach = 'world.roll = random(0, 9); print(world.roll)'
entities.die.components.die = {}
";

/// What [`DICE`] rolls for each seed below a number, as `run` has it.
fn rolls(seeds: u64) -> Vec<u64> {
    let site = Site::new(DICE);
    let roll = |seed| site.call(&format!("run w.toml --seed {seed}")).stdout;
    let rolls = (0..seeds).map(|seed| roll(seed).trim().parse().unwrap());
    rolls.collect()
}
