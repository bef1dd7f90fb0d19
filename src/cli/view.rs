//! `worldloom view`.

use std::path::PathBuf;

use super::output::{Failure, Output, Verdict, counted};
use super::roots;
use super::run::OPEN_ENDED_SECONDS;
use super::session::{frames_in, parse_seed};
use super::setup::WorldArguments;
use crate::save::write_whole;
use crate::viewer::{self, Length};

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
    /// Use this random seed instead of the world's
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = parse_seed)]
    seed: Option<u64>,
    #[command(flatten)]
    backend: super::backend::Backend,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let path = arguments.output.display();
    if roots::leads_to_world_file(&arguments.output) {
        return Err(Failure::Call(format!(
            "`{path}` is named like a world file; give the page a name such as `run.html`"
        )));
    }
    let world = match arguments.world.load(output)? {
        Ok(world) => world,
        Err(verdict) => return Ok(verdict),
    };
    let frames = match &arguments.duration {
        Some(text) => Some(frames_in(world.program.clock, text).map_err(Failure::Call)?),
        None => arguments.frames,
    };
    let length = Length {
        frames: frames.unwrap_or(OPEN_ENDED_SECONDS * u64::from(world.tick_rate())),
        stops_at_rest: frames.is_none(),
    };
    let recording = viewer::record(
        arguments.backend.engine(&world),
        arguments.seed.unwrap_or(world.program.seed),
        length,
    );
    let page = viewer::page(&world.program, &recording);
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
    Ok(problems.map_or(Verdict::Fine, |_| Verdict::Wrong))
}
