//! `worldloom run`.

use std::path::PathBuf;

use super::clock::Stopwatch;
use super::output::{Failure, Output, Verdict, counted};
use super::progress::Progress;
use super::roots;
use super::stats::Stats;
use crate::value::{Clock, DurationError};
use crate::{Event, Runtime, Trace, World};

/// How long a run with no length goes on, at most, in seconds of world time.
const OPEN_ENDED_SECONDS: u64 = 60;
/// How many faults and failed commands are shown. One in an update comes back in every frame.
const MOST_SHOWN: usize = 1000;

#[derive(Clone, Copy, clap::ValueEnum)]
enum TraceFormat {
    Text,
    Json,
}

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
    /// Use this random seed instead of the world's
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = parse_seed)]
    seed: Option<u64>,
    /// Show each transition, delivery, drop, call, attach and spawn on standard error
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    trace: Option<TraceFormat>,
    /// Show where the time went, by component, and what could not be batched
    #[arg(long)]
    stats: bool,
}

/// A negative seed stands for its bits, as in a file.
fn parse_seed(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.parse()
        .or_else(|_| text.parse().map(|seed: i64| seed as u64))
}

/// Whole frames that cover a written duration.
pub(super) fn frames_in(clock: Clock, text: &str) -> Result<u64, String> {
    match clock.parse(text) {
        Ok(units) if units >= 0 => Ok(Clock::frame_at(units)),
        Err(DurationError::NoUnit) => Err(format!("`{text}` needs a unit, as in `{text}s`")),
        _ => Err(format!(
            "`{text}` is not a length of time, such as `10s` or `2min`"
        )),
    }
}

/// Shows a runtime's events.
struct Reporter<'a> {
    output: &'a mut Output,
    trace: Option<TraceFormat>,
    /// Faults and failed commands.
    problems: usize,
}

impl Reporter<'_> {
    fn drain(&mut self, runtime: &mut Runtime) -> Result<(), Failure> {
        runtime.events().try_for_each(|event| match event {
            Event::Print(line) => self.output.result(line),
            Event::Reply(reply) if reply.result.is_ok() => self.output.result(reply),
            Event::Reply(failed) => self.problem(failed),
            Event::Fault(fault) => self.problem(fault),
            Event::Trace(trace) => match self.trace {
                Some(TraceFormat::Json) => self.output.remark(trace_json(&trace)),
                _ => self.output.remark(trace),
            },
            _ => Ok(()),
        })
    }

    fn problem(&mut self, problem: impl std::fmt::Display) -> Result<(), Failure> {
        self.problems += 1;
        if self.problems > MOST_SHOWN {
            Ok(())
        } else {
            self.output.remark(problem)
        }
    }
}

fn trace_json(trace: &Trace) -> serde_json::Value {
    serde_json::json!({
        "frame": trace.frame,
        "kind": trace.kind.to_string(),
        "entity": trace.entity,
        "text": trace.text,
        "file": trace.location.file(),
        "line": trace.location.line(),
        "column": trace.location.column(),
    })
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    match roots::load(&roots::only_root(&arguments.world)?, output)? {
        Ok(world) => run_world(&world, arguments, output),
        Err(verdict) => Ok(verdict),
    }
}

fn run_world(
    world: &World,
    arguments: &Arguments,
    output: &mut Output,
) -> Result<Verdict, Failure> {
    let clock = world.program.clock;
    let length = match &arguments.duration {
        Some(text) => Some(frames_in(clock, text).map_err(Failure::Call)?),
        None => arguments.frames,
    };
    let last = length.unwrap_or(OPEN_ENDED_SECONDS * u64::from(clock.tick_rate));
    let builder = Runtime::builder(world, ())
        .stand_ins()
        .trace(arguments.trace.is_some());
    let builder = builder.seed(arguments.seed.unwrap_or(world.program.seed));
    let mut runtime = builder
        .link()
        .map_err(|why| Failure::Call(why.to_string()))?;
    runtime.engine.state.outbox.census = false;
    let mut outcome = runtime.act(crate::terminal::start).map(drop);
    let mut reporter = Reporter {
        output,
        trace: arguments.trace,
        problems: 0,
    };
    reporter.drain(&mut runtime)?;
    let mut stats = arguments.stats.then(|| Stats::begin(&mut runtime.engine));
    let mut progress = Progress::new(last);
    while outcome.is_ok() && runtime.frame() < last && (length.is_some() || !runtime.is_at_rest()) {
        let stopwatch = stats.is_some().then(Stopwatch::start);
        outcome = runtime.step();
        if let (Some(stats), Some(stopwatch)) = (&mut stats, stopwatch) {
            stats.add_frame(runtime.frame(), stopwatch.elapsed());
        }
        if !runtime.has_events() {
            progress.reach(runtime.frame());
        } else {
            progress.clear();
            reporter.drain(&mut runtime)?;
        }
    }
    progress.clear();

    let problems = reporter.problems;
    if problems > MOST_SHOWN {
        output.remark(format_args!(
            "... and {}",
            counted(problems - MOST_SHOWN, "more problem")
        ))?;
    }
    if let Some(stats) = stats {
        output.remark(stats.report(&mut runtime.engine))?;
    }
    if let Err(halt) = &outcome {
        output.remark(halt)?;
    } else if length.is_none() && runtime.is_at_rest() {
        output.remark(format_args!(
            "stopped at frame {}: nothing is left to do",
            runtime.frame()
        ))?;
    } else if length.is_none() {
        let hint = "give `--for` or `--frames` to run longer";
        output.remark(format_args!(
            "stopped after {OPEN_ENDED_SECONDS}s of world time; {hint}"
        ))?;
    }
    Ok(if problems == 0 && outcome.is_ok() {
        Verdict::Fine
    } else {
        Verdict::Wrong
    })
}
