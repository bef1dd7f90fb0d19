//! `worldloom console`.

mod editor;
mod history;
mod piped;
mod relay;
mod typed;

use std::io::IsTerminal;
use std::path::PathBuf;

use super::output::{Failure, Output, Verdict};
use super::roots;
use super::session::{Goal, Session, Settings};

/// `:play` has no end of its own.
const FOR_EVER: Goal = Goal::Frame(u64::MAX);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A world file, or a folder that holds one root file
    world: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let root = roots::only_root(&arguments.world)?;
    let world = match roots::load(&root, output)? {
        Ok(world) => world,
        Err(verdict) => return Ok(verdict),
    };
    let mut session = Session::start(&root, &world, &arguments.settings, output)?;
    if std::io::stdin().is_terminal() {
        typed::serve(&mut session)?;
        // Whoever typed has seen each mistake already.
        session.finish().map(|_| Verdict::Fine)
    } else {
        piped::serve(&mut session)?;
        session.finish()
    }
}
