//! `worldloom view`.

use std::path::PathBuf;

use super::output::{Failure, Output, Verdict, counted};
use super::roots;
use super::run::OPEN_ENDED_SECONDS;
use super::script::Script;
use super::session::{Goal, Session, Settings, Start, frames_in};
use super::setup::WorldArguments;
use crate::save::write_whole;
use crate::viewer::{self, Recorder};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    world: WorldArguments,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Record this many frames after frame 0
    #[arg(long, value_name = "N", conflicts_with = "duration")]
    frames: Option<u64>,
    /// Record this much world time, such as 10s
    #[arg(long = "for", value_name = "DURATION")]
    duration: Option<String>,
    /// Run the console lines in this file after frame 0
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    #[command(flatten)]
    start: Start,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let path = arguments.output.display();
    if roots::leads_to_world_file(&arguments.output) {
        return Err(Failure::Call(format!(
            "`{path}` is named like a world file; give the page a name such as `run.html`"
        )));
    }
    let request = arguments.world.request()?;
    let script = match &arguments.script {
        Some(path) => match Script::read(path, output)? {
            Ok(script) => Some(script),
            Err(verdict) => return Ok(verdict),
        },
        None => None,
    };
    let mut session = match Session::open(request, &Settings::from(&arguments.start), output)? {
        Ok(session) => session,
        Err(verdict) => return Ok(verdict),
    };
    let clock = session.runtime.world().program.clock;
    let goal = match (&arguments.duration, arguments.frames) {
        (Some(text), _) => Goal::Frame(frames_in(clock, text).map_err(Failure::Call)?),
        (None, Some(frames)) => Goal::Frame(frames),
        (None, None) => Goal::Rest(OPEN_ENDED_SECONDS * u64::from(clock.tick_rate)),
    };
    session.recorder = Some(Recorder::new(&mut session.runtime.engine, session.seed));
    session.start()?;
    if let Some(script) = script {
        script.run(&mut session)?;
    }
    if !session.has_quit {
        session.advance(goal)?;
    }
    let verdict = session.finish()?;
    let recorder = session.recorder.take().unwrap_or_default();
    let recording = recorder.finish(&mut session.runtime.engine);
    let page = viewer::page(&session.runtime.engine.program, &recording);
    drop(session);
    write_whole(&arguments.output, page.as_bytes())
        .map_err(|why| Failure::Call(format!("cannot write `{path}`: {why}")))?;

    recording
        .notices
        .iter()
        .try_for_each(|notice| output.remark(notice))?;
    let problems = (recording.problems > 0)
        .then(|| format!(", with {}", counted(recording.problems as usize, "fault")));
    output.remark(format_args!(
        "wrote frames 0 to {} to {path}{}",
        recording.last_frame,
        problems.as_deref().unwrap_or("")
    ))?;
    Ok(problems.map_or(verdict, |_| Verdict::Wrong))
}
