//! Showing what happens in a running world.

use std::fmt::Display;
use std::io::IsTerminal;

use serde::Serialize;

use crate::cli::json::Json;
use crate::cli::output::{Failure, Output, Verdict};
use crate::diagnostic::counted;
use crate::{Event, Runtime, Trace};

/// How many of the world's faults and failed commands are shown between two console lines.
/// One in an update comes back in every frame.
const MOST_SHOWN: usize = 1000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(in crate::cli) enum TraceFormat {
    Text,
    Json,
}

pub(in crate::cli) struct Reporter<'a> {
    output: &'a mut Output,
    trace: Option<TraceFormat>,
    /// Faults, failed lines and halts.
    problems: usize,
    /// The world's own problems since they were last summed up.
    recent: usize,
    /// While a prompt is up, what is bound for the terminal gathers here instead.
    pub held: Option<String>,
    are_remarks_watched: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(output: &'a mut Output, trace: Option<TraceFormat>) -> Reporter<'a> {
        Reporter {
            output,
            trace,
            problems: 0,
            recent: 0,
            held: None,
            are_remarks_watched: std::io::stderr().is_terminal(),
        }
    }

    pub fn problems(&self) -> usize {
        self.problems
    }

    pub fn result(&mut self, line: impl Display) -> Result<(), Failure> {
        match &mut self.held {
            Some(held) if self.output.is_watched => *held += &format!("{line}\n"),
            _ => self.output.result(line)?,
        }
        Ok(())
    }

    pub fn remark(&mut self, line: impl Display) -> Result<(), Failure> {
        match &mut self.held {
            Some(held) if self.are_remarks_watched => *held += &format!("{line}\n"),
            _ => self.output.remark(line)?,
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        self.output.flush()
    }

    /// A problem that is always shown.
    pub fn failure(&mut self, failure: impl Display) -> Result<(), Failure> {
        self.count_problem();
        self.remark(failure)
    }

    fn count_problem(&mut self) {
        self.problems += 1;
        self.output.verdict_so_far = Verdict::Wrong;
    }

    pub fn drain(&mut self, runtime: &mut Runtime) -> Result<(), Failure> {
        let mut outcome = Ok(());
        // A fault counts even if it comes after a line that could not be written.
        for event in runtime.events() {
            outcome = outcome.and(self.show(event));
        }
        outcome
    }

    fn show(&mut self, event: Event) -> Result<(), Failure> {
        match event {
            Event::Print(line) => self.result(line),
            Event::Reply(reply) if reply.result.is_ok() => self.result(reply),
            Event::Reply(failed) => self.problem(failed),
            Event::Fault(fault) => self.problem(fault),
            Event::Trace(trace) => match self.trace {
                Some(TraceFormat::Json) => self.remark(trace_json(&trace)),
                _ => self.remark(trace),
            },
            _ => Ok(()),
        }
    }

    fn problem(&mut self, problem: impl Display) -> Result<(), Failure> {
        self.count_problem();
        self.recent += 1;
        if self.recent > MOST_SHOWN {
            Ok(())
        } else {
            self.remark(problem)
        }
    }

    /// Says how many problems were not shown, and begins to show them again.
    pub fn sum_up(&mut self) -> Result<(), Failure> {
        match std::mem::take(&mut self.recent).saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            hidden => self.remark(format_args!("... and {}", counted(hidden, "more problem"))),
        }
    }
}

#[derive(Serialize)]
struct TraceLine<'a> {
    frame: u64,
    kind: String,
    entity: Option<&'a str>,
    text: &'a str,
    file: &'a str,
    line: usize,
    column: usize,
}

fn trace_json(trace: &Trace) -> Json<TraceLine<'_>> {
    Json(TraceLine {
        frame: trace.frame,
        kind: trace.kind.to_string(),
        entity: trace.entity.as_deref(),
        text: &trace.text,
        file: trace.location.file(),
        line: trace.location.line(),
        column: trace.location.column(),
    })
}
