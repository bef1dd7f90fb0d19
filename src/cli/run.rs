//! `worldloom run`.

use std::path::PathBuf;

use super::output::{Failure, Output, Verdict};
use super::roots;
use super::script::Script;
use super::session::{Goal, Session, Settings, frames_in};
use super::stats::Stats;

/// How long a run with no length goes on, at most, in seconds of world time.
const OPEN_ENDED_SECONDS: u64 = 60;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A world file, or a folder that holds one root file
    world: PathBuf,
    /// Run this many frames after frame 0
    #[arg(long, value_name = "N", conflicts_with = "duration")]
    frames: Option<u64>,
    /// Run for this much world time, such as 10s
    #[arg(long = "for", value_name = "DURATION")]
    duration: Option<String>,
    /// Run the console lines in this file after frame 0
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Run frames by the wall clock instead of flat out
    #[arg(long)]
    realtime: bool,
    #[command(flatten)]
    settings: Settings,
    /// Show where the time went, by component, and what could not be batched
    #[arg(long)]
    stats: bool,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let root = roots::only_root(&arguments.world)?;
    let script = match &arguments.script {
        Some(path) => match Script::read(path, output)? {
            Ok(script) => Some(script),
            Err(verdict) => return Ok(verdict),
        },
        None => None,
    };
    let world = match roots::load(&root, output)? {
        Ok(world) => world,
        Err(verdict) => return Ok(verdict),
    };
    let length = match &arguments.duration {
        Some(text) => Some(frames_in(world.program.clock, text).map_err(Failure::Call)?),
        None => arguments.frames,
    };
    let open_end = OPEN_ENDED_SECONDS * u64::from(world.tick_rate());

    let mut session = Session::start(&root, &world, &arguments.settings, output)?;
    session.is_realtime = arguments.realtime;
    if arguments.stats {
        session.stats = Some(Stats::begin(&mut session.runtime.engine));
    }
    if let Some(script) = script {
        script.run(&mut session)?;
    }
    if !session.has_quit {
        session.is_realtime |= session.is_playing;
        session.advance(length.map_or(Goal::Rest(open_end), Goal::Frame))?;
    }
    let verdict = session.finish()?;
    if length.is_none() && !session.has_quit && !session.is_halted() {
        let reason = why_it_stopped(&session, open_end);
        session.reporter.remark(reason)?;
    }
    Ok(verdict)
}

fn why_it_stopped(session: &Session, open_end: u64) -> String {
    let (frame, hint) = (
        session.runtime.frame(),
        "give `--for` or `--frames` to run longer",
    );
    if session.runtime.is_at_rest() {
        format!("stopped at frame {frame}: nothing is left to do")
    } else if frame > open_end {
        format!("stopped at frame {frame}, where the script ended; {hint}")
    } else {
        format!("stopped after {OPEN_ENDED_SECONDS}s of world time; {hint}")
    }
}
