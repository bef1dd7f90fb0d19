//! `worldloom check`.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::output::{Failure, Output, Verdict, counted, draw};
use super::{formats, roots};
use crate::diagnostic::{Code, Problem, SourceMap, Span};
use crate::{Diagnostic, Diagnostics, Severity, World};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// With source lines, for people; the first hundred
    #[default]
    Human,
    /// One line each
    Short,
    /// One JSON object a line
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// A SARIF 2.1.0 log
    Sarif,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The root files of worlds, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Default)]
struct Findings {
    diagnostics: Vec<Diagnostic>,
    /// The real paths of the roots, and of every file that they include.
    roots: BTreeSet<PathBuf>,
    included: BTreeSet<PathBuf>,
    /// Files in the checked folders that are not roots.
    others: Vec<PathBuf>,
}

fn real(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref()
        .canonicalize()
        .unwrap_or_else(|_| path.as_ref().to_owned())
}

impl Findings {
    fn check_path(&mut self, path: &Path) -> Result<(), Failure> {
        let (roots, others) = roots::search(path)?;
        if roots.is_empty() {
            let mut sources = SourceMap::default();
            let place = Span::new(sources.add(path.display().to_string(), String::new()), 0..0);
            let mut problem = Problem::new(Code::NoWorld, place, roots::no_world(path));
            problem.help("a root file says `world = \"its_name\"`; `worldloom new` makes one");
            self.diagnostics.push(Diagnostic::new(&sources, &problem));
        }
        self.others.extend(others);
        for root in roots {
            if !self.roots.insert(real(&root)) {
                continue;
            }
            match World::load(root) {
                Ok(world) => {
                    self.diagnostics.extend_from_slice(world.warnings());
                    self.included
                        .extend(world.program.sources.files().map(|file| real(&file.name)));
                }
                Err(diagnostics) => self.diagnostics.extend_from_slice(&diagnostics),
            }
        }
        Ok(())
    }

    fn errors(&self) -> usize {
        self.diagnostics
            .iter()
            .filter(|found| found.severity() == Severity::Error)
            .count()
    }

    /// With an error, what a world would have included is not known.
    fn find_orphans(&mut self) {
        if self.errors() == 0 {
            let left_out = self
                .others
                .iter()
                .filter(|file| !self.included.contains(&real(file)));
            self.diagnostics
                .extend(left_out.filter_map(|file| roots::orphan_warning(file)));
        }
    }
}

fn write(all: &[Diagnostic], format: Format, output: &mut Output) -> Result<(), Failure> {
    match format {
        Format::Human if all.is_empty() => Ok(()),
        Format::Human => output.result(draw(all, std::io::stdout().is_terminal())),
        Format::Short => all
            .iter()
            .try_for_each(|found| output.result(found.short())),
        Format::Json => all
            .iter()
            .try_for_each(|found| output.result(formats::json(found))),
        Format::Github => all
            .iter()
            .try_for_each(|found| output.result(formats::github(found))),
        Format::Sarif => output.result(format_args!("{:#}", formats::sarif(all))),
    }
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let mut findings = Findings::default();
    arguments
        .paths
        .iter()
        .try_for_each(|path| findings.check_path(path))?;
    findings.find_orphans();
    let all = Diagnostics::sorted(findings.diagnostics);
    let errors = all
        .iter()
        .filter(|found| found.severity() == Severity::Error)
        .count();
    let verdict = match errors > 0 || arguments.deny_warnings && !all.is_empty() {
        true => roots::verdict_of(&all),
        false => Verdict::Fine,
    };
    let worlds = counted(findings.roots.len(), "world");
    let (errors, warnings) = (
        counted(errors, "error"),
        counted(all.len() - errors, "warning"),
    );
    let written = write(&all, arguments.format, output)
        .and_then(|()| output.remark(format_args!("checked {worlds}: {errors}, {warnings}")));
    match written {
        // The verdict stands however much of it was read.
        Ok(()) | Err(Failure::ClosedPipe) => Ok(verdict),
        Err(failure) => Err(failure),
    }
}
