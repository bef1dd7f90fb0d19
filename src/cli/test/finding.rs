//! A test's names, and what came of it as people read it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use crate::cli::junit::{Case, Explanation, Outcome};
use crate::diagnostic::{Location, one_line, one_of, unknown};
use crate::program::{Program, Test};
use crate::scenario::{Failure, Report};

/// `WORLD` or `WORLD::MOD`.
pub(super) fn suite_name(program: &Program, test: &Test) -> String {
    match Location::new(&program.sources, test.declared.span).mod_name() {
        Some(owner) => format!("{}::{owner}", program.name),
        None => program.name.clone(),
    }
}

pub(super) fn full_name(program: &Program, test: &Test) -> String {
    format!("{}::{}", suite_name(program, test), test.declared.name)
}

/// By its full name, or by its own if no other has that.
pub(in crate::cli) fn find_test<'a>(program: &'a Program, name: &str) -> Result<&'a Test, String> {
    let is_meant = |test: &&Test| test.declared.name == name || full_name(program, test) == name;
    let found: Vec<&Test> = program.tests.iter().filter(is_meant).collect();
    match found[..] {
        [only] => Ok(only),
        [] => {
            let own = name.rsplit("::").next().unwrap_or(name);
            let names = program.tests.iter().map(|test| test.declared.name.as_str());
            match names.clone().any(|other| other == own) {
                true => Err(format!("the world has no test `{name}`")),
                false => Err(unknown("the world has no test", own, names)),
            }
        }
        _ => {
            let names: Vec<String> = found.iter().map(|it| full_name(program, it)).collect();
            let names = one_of(names.iter().map(String::as_str));
            Err(format!("several tests are called `{name}`; write {names}"))
        }
    }
}

pub(super) struct Finding<'a> {
    pub program: &'a Program,
    pub test: &'a Test,
    pub report: Report,
    pub time: Duration,
    /// The seed was chosen, or could have mattered.
    pub shows_seed: bool,
    /// The script that was written for its failure.
    pub replay: Option<PathBuf>,
}

impl Finding<'_> {
    pub fn name(&self) -> String {
        full_name(self.program, self.test)
    }

    pub fn place(&self) -> Location {
        Location::new(&self.program.sources, self.test.declared.span)
    }

    /// As a file would have it.
    pub fn seed(&self) -> Option<i64> {
        self.report.seed.map(u64::cast_signed)
    }

    fn seed_line(&self) -> Option<String> {
        let seed = self.seed().filter(|_| self.shows_seed)?;
        Some(format!("with seed {seed}"))
    }

    fn explanation(&self, failure: &Failure) -> Vec<String> {
        let place = Location::new(&self.program.sources, failure.span);
        let mut lines = Vec::from_iter(self.seed_line());
        lines.push(format!("{place}: {}", one_line(&failure.message)));
        let (details, moves) = (failure.details.iter(), failure.moves.iter().flatten());
        lines.extend(details.map(|line| format!("  {}", one_line(line))));
        lines.extend(moves.map(|line| format!("    {}", one_line(line))));
        let replay = self.replay.as_ref().map(|file| file.to_string_lossy());
        lines.extend(replay.map(|file| format!("wrote the replay {}", one_line(&file))));
        lines
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        self.report.notes.iter().map(|note| one_line(note))
    }

    pub fn case(&self) -> Case {
        let (outcome, output) = match &self.report.failure {
            None => {
                let lines = self.seed_line().into_iter().chain(self.notes());
                (Outcome::Passed, lines.collect())
            }
            Some(failure) => {
                let explanation = Explanation {
                    message: one_line(&failure.message),
                    details: self.explanation(failure).join("\n"),
                };
                (Outcome::Failed(explanation), Vec::new())
            }
        };
        Case {
            name: self.test.declared.name.clone(),
            file: self.place().file().to_owned(),
            time: self.time,
            outcome,
            output,
        }
    }
}

impl fmt::Display for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, lines) = match &self.report.failure {
            Some(failure) => ("FAILED", self.explanation(failure)),
            None => ("ok", self.notes().collect()),
        };
        write!(f, "{verdict:6} {}", one_line(&self.name()))?;
        lines.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
