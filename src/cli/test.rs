//! `worldloom test`.

use std::path::PathBuf;

use super::output::{Failure, Output, Verdict};
use super::roots;
use crate::World;
use crate::diagnostic::{Location, one_line};
use crate::scenario;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// World files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let (mut verdict, mut tally) = (Verdict::Fine, Tally::default());
    for path in &arguments.paths {
        for root in roots::roots(path)? {
            match roots::load(&root, output)? {
                Ok(world) => test_world(&world, &mut tally, output)?,
                Err(unloaded) => verdict = verdict.max(unloaded),
            }
        }
    }
    let Tally { passed, failed } = tally;
    if passed + failed > 0 {
        output.remark(format_args!("{passed} passed, {failed} failed"))?;
    } else if verdict == Verdict::Fine {
        output.remark("error: no test was found; write one under `[tests.NAME]`")?;
    }
    Ok(verdict.max(if passed > 0 && failed == 0 {
        Verdict::Fine
    } else {
        Verdict::Wrong
    }))
}

fn test_world(world: &World, tally: &mut Tally, output: &mut Output) -> Result<(), Failure> {
    for test in &world.program.tests {
        let name = one_line(&format!("{}::{}", world.name(), test.declared.name));
        let Err(failure) = scenario::run(&world.program, &world.layout, world.limits, test) else {
            tally.passed += 1;
            output.result(format_args!("ok     {name}"))?;
            continue;
        };
        tally.failed += 1;
        let place = Location::new(&world.program.sources, failure.span);
        output.result(format_args!(
            "FAILED {name}\n  {place}: {}",
            one_line(&failure.message)
        ))?;
        for detail in &failure.details {
            output.result(format_args!("    {}", one_line(detail)))?;
        }
    }
    Ok(())
}
