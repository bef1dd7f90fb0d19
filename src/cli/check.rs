//! `worldloom check`.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::output::{Failure, Output, Verdict, counted, draw};
use super::roots;
use crate::{Diagnostics, Severity, World};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// World files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let (mut verdict, mut worlds, mut all) = (Verdict::Fine, 0, Vec::new());
    for path in &arguments.paths {
        let roots = roots::roots(path)?;
        if roots.is_empty() {
            output.remark(format_args!("error: {}", roots::no_world(path)))?;
            verdict = verdict.max(Verdict::Wrong);
        }
        for root in roots {
            worlds += 1;
            match World::load(root) {
                Ok(world) => all.extend_from_slice(world.warnings()),
                Err(diagnostics) => {
                    verdict = verdict.max(roots::verdict_of(&diagnostics));
                    all.extend_from_slice(&diagnostics);
                }
            }
        }
    }
    let all = Diagnostics::sorted(all);
    if !all.is_empty() {
        output.result(draw(&all, std::io::stdout().is_terminal()))?;
    }
    let errors = all
        .iter()
        .filter(|found| found.severity() == Severity::Error)
        .count();
    let (errors, warnings) = (
        counted(errors, "error"),
        counted(all.len() - errors, "warning"),
    );
    output.remark(format_args!(
        "checked {}: {errors}, {warnings}",
        counted(worlds, "world")
    ))?;
    Ok(verdict)
}
