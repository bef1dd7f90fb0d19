//! `worldloom test`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::backend::Backend;
use super::clock::Stopwatch;
use super::junit::{self, Case, Explanation, Outcome, Suite};
use super::output::{Failure, Output, Verdict, counted, draw};
use super::progress::Progress;
use super::roots;
use super::setup::{ModPaths, Request};
use crate::diagnostic::{Diagnostics, Location, Severity, one_line};
use crate::mods::home::Finder;
use crate::program::Test;
use crate::{World, scenario};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The root files of worlds or mods, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    mods: ModPaths,
    /// Run only the tests whose full name, WORLD::TEST or WORLD::MOD::TEST, contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    backend: Backend,
}

#[derive(Default)]
struct Results {
    suites: Vec<Suite>,
    passed: usize,
    failed: usize,
    filtered_out: usize,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    // `--junit` with its file forgotten would take a world's name, and overwrite that world.
    if let Some(file) = &arguments.junit
        && roots::leads_to_world_file(file)
    {
        return Err(Failure::Call(format!(
            "`--junit` would write XML to `{}`; give a name such as `report.xml`",
            file.display()
        )));
    }
    output.outlasts_reader = true;
    let filter = arguments.filter.as_deref().unwrap_or_default();
    let (mut verdict, mut results) = (Verdict::Fine, Results::default());
    let mut finder = Finder::default();
    for path in &arguments.paths {
        for request in arguments.mods.requests(&roots::search(path)?)? {
            match load(&request, &mut finder) {
                Ok(subject) => test_world(&subject, arguments, &mut results, output)?,
                Err(diagnostics) => {
                    output.remark(draw(&diagnostics, std::io::stderr().is_terminal()))?;
                    verdict = verdict.max(roots::verdict_of(&diagnostics));
                    let suite = unloaded(request.root.path(), &diagnostics);
                    results.suites.push(suite);
                }
            }
        }
    }
    if let Some(summary) = results.summary(filter, verdict) {
        output.remark(summary)?;
    }
    if let Some(file) = &arguments.junit {
        write_report(file, &results.suites).map_err(|error| {
            Failure::Call(format!("cannot write `{}`: {error}", file.display()))
        })?;
    }
    Ok(verdict.max(if results.passed > 0 && results.failed == 0 {
        Verdict::Fine
    } else {
        Verdict::Wrong
    }))
}

struct Subject {
    world: World,
    /// Only this mod's tests are run.
    only_mod: Option<String>,
}

fn load(request: &Request, finder: &mut Finder) -> Result<Subject, Diagnostics> {
    let plan = request.plan(finder)?;
    Ok(Subject {
        world: plan.setup.load()?,
        only_mod: plan.mod_name.filter(|_| request.mods.is_empty()),
    })
}

impl Results {
    fn summary(&self, filter: &str, loading: Verdict) -> Option<String> {
        let counts = format!("{} passed, {} failed", self.passed, self.failed);
        match (self.passed + self.failed, self.filtered_out) {
            (0, 0) if loading != Verdict::Fine => None,
            (0, 0) => Some("error: no test was found; write one under `[tests.NAME]`".to_owned()),
            (0, others) => Some(format!(
                "error: no test has `{}` in its name, out of {}",
                one_line(filter),
                counted(others, "test")
            )),
            (_, 0) => Some(counts),
            (_, others) => Some(format!("{counts}, {others} filtered out")),
        }
    }
}

fn write_report(file: &Path, suites: &[Suite]) -> std::io::Result<()> {
    if let Some(folder) = file.parent() {
        std::fs::create_dir_all(folder)?;
    }
    std::fs::write(file, junit::report(suites)?)
}

/// A world that does not load, as a suite of one error.
fn unloaded(root: &Path, diagnostics: &Diagnostics) -> Suite {
    let errors = diagnostics
        .iter()
        .filter(|found| found.severity() == Severity::Error);
    let lines: Vec<String> = errors.map(|error| error.short()).collect();
    let explanation = Explanation {
        message: format!("the world does not load: {}", counted(lines.len(), "error")),
        details: lines.join("\n"),
    };
    let name = root.display().to_string();
    let case = Case {
        name: "(loading)".to_owned(),
        file: name.clone(),
        time: std::time::Duration::ZERO,
        outcome: Outcome::Unloaded(explanation),
    };
    Suite {
        name,
        cases: vec![case],
    }
}

fn test_world(
    Subject { world, only_mod }: &Subject,
    arguments: &Arguments,
    results: &mut Results,
    output: &mut Output,
) -> Result<(), Failure> {
    let filter = arguments.filter.as_deref().unwrap_or_default();
    let mut suites: IndexMap<String, Vec<Case>> = IndexMap::new();
    for test in &world.program.tests {
        let place = Location::new(&world.program.sources, test.declared.span);
        if only_mod.is_some() && place.mod_name() != only_mod.as_deref() {
            continue;
        }
        let suite = match place.mod_name() {
            Some(owner) => format!("{}::{owner}", world.name()),
            None => world.name().to_owned(),
        };
        let name = format!("{suite}::{}", test.declared.name);
        if !name.contains(filter) {
            results.filtered_out += 1;
            continue;
        }
        let (name, (case, notes)) = (one_line(&name), run_test(world, test, arguments.backend));
        if let Outcome::Failed(Explanation { details, .. }) = &case.outcome {
            results.failed += 1;
            let details = details.replace('\n', "\n  ");
            output.result(format_args!("FAILED {name}\n  {details}"))?;
        } else {
            results.passed += 1;
            output.result(format_args!("ok     {name}"))?;
            for note in notes {
                output.result(format_args!("  {}", one_line(&note)))?;
            }
        }
        suites.entry(suite).or_default().push(case);
    }
    for (name, cases) in suites {
        results.suites.push(Suite { name, cases });
    }
    Ok(())
}

/// Gives also what a pass has to say.
fn run_test(world: &World, test: &Test, backend: Backend) -> (Case, Vec<String>) {
    let (sources, stopwatch) = (&world.program.sources, Stopwatch::start());
    let (mut progress, mut notes) = (Progress::of_search(), Vec::new());
    let result = scenario::run(backend.engine(world), test, &mut |explored, met| {
        progress.reach_of(explored, met);
    });
    progress.clear();
    let outcome = match result {
        Ok(said) => {
            notes = said;
            Outcome::Passed
        }
        Err(failure) => {
            let message = one_line(&failure.message);
            let mut details = format!("{}: {message}", Location::new(sources, failure.span));
            for detail in &failure.details {
                details += &format!("\n  {}", one_line(detail));
            }
            for line in failure.moves.iter().flatten() {
                details += &format!("\n    {}", one_line(line));
            }
            Outcome::Failed(Explanation { message, details })
        }
    };
    let case = Case {
        name: test.declared.name.clone(),
        file: Location::new(sources, test.declared.span).file().to_owned(),
        time: stopwatch.elapsed(),
        outcome,
    };
    (case, notes)
}
