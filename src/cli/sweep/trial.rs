//! One run of a sweep.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use super::plan::{Plan, Subject};
use crate::diagnostic::{Location, Span};
use crate::graph::cut;
use crate::program::BlockId;
use crate::run::{Engine, Flow, Machine, Output, StandIns};
use crate::state::Incident;
use crate::terminal;
use crate::value::{Clock, Value};

/// The most letters of a measure's text.
const LONGEST_TEXT: usize = 10_000;

/// A value as a table holds it.
pub(super) enum Cell {
    Missing,
    Bool(bool),
    Int(i64),
    Float(f64),
    Seconds(f64),
    Text(String),
}

pub(super) struct Row {
    pub frame: u64,
    /// One for each measure.
    pub cells: Vec<Cell>,
}

/// What is worth a replay.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mishap {
    /// It met `--for` before `--until` held.
    Unfinished,
    /// A measure faulted at the end.
    Unmeasured,
    Faulted,
    Halted,
}

/// A mishap with its place and its message, if it has any.
type Trouble = (Mishap, Option<String>);

pub(super) struct Run {
    pub seed: u64,
    /// Those of `--every` before the last frame.
    pub earlier: Vec<Row>,
    pub last: Row,
    pub troubles: Vec<Trouble>,
    /// It did not end in a fault or a halt, so it counts in the statistics.
    pub is_whole: bool,
}

struct Trial<'a> {
    subject: &'a Subject,
    engine: Engine,
    outputs: VecDeque<Output>,
    earlier: Vec<Row>,
    troubles: Vec<Trouble>,
}

/// `None` if it was stopped.
pub(super) fn run(plan: &Plan, subject: &Subject, seed: u64, stop: &AtomicBool) -> Option<Run> {
    let mut trial = Trial {
        subject,
        engine: plan.backend.engine(&subject.world),
        outputs: VecDeque::new(),
        earlier: Vec::new(),
        troubles: Vec::new(),
    };
    trial.engine.state.entities.seed(seed);
    let outcome = trial.play(plan, stop).transpose()?;
    let is_whole = outcome.is_ok();
    let last = outcome.unwrap_or_else(|trouble| {
        trial.troubles = vec![trouble];
        Row {
            frame: trial.engine.state.frame(),
            cells: subject.measures.iter().map(|_| Cell::Missing).collect(),
        }
    });
    Some(Run {
        seed,
        earlier: trial.earlier,
        last,
        troubles: trial.troubles,
        is_whole,
    })
}

impl Trial<'_> {
    /// Runs to the end, and gives the last row unless it is stopped.
    fn play(&mut self, plan: &Plan, stop: &AtomicBool) -> Result<Option<Row>, Trouble> {
        self.act(terminal::start)?;
        while !self.has_met_until()? {
            let frame = self.engine.state.frame();
            if frame >= plan.last_frame {
                (self.troubles).extend(plan.until.map(|_| (Mishap::Unfinished, None)));
                break;
            }
            if stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let periods = self.earlier.len() as i64 + 1;
            let due = |every: i64| Clock::frame_at(every.saturating_mul(periods));
            if plan.every.is_some_and(|every| frame >= due(every)) {
                // What a measure reads may not be there all along.
                let (row, _) = self.measure()?;
                self.earlier.push(row);
            }
            self.act(terminal::step)?;
        }
        let (row, fault) = self.measure()?;
        (self.troubles).extend(fault.map(|why| (Mishap::Unmeasured, Some(why))));
        Ok(Some(row))
    }

    fn has_met_until(&mut self) -> Result<bool, Trouble> {
        match self.subject.until {
            Some(until) => Ok(self.evaluate(until)? == Some(Value::Bool(true))),
            None => Ok(false),
        }
    }

    /// Gives also why the first missing value is missing.
    fn measure(&mut self) -> Result<(Row, Option<String>), Trouble> {
        let (mut cells, mut first_fault) = (Vec::new(), None);
        for &measure in &self.subject.measures {
            let (cell, fault) = match self.evaluate(measure) {
                Ok(Some(Value::Float(number))) if !number.is_finite() => {
                    let span = self.engine.program[measure].span;
                    let why = self.located(span, "this gives a NaN or an infinity");
                    (Cell::Missing, Some(why))
                }
                Ok(value) => (value.map_or(Cell::Missing, |it| self.cell(&it)), None),
                Err((Mishap::Faulted, why)) => (Cell::Missing, why),
                Err(halt) => return Err(halt),
            };
            cells.push(cell);
            first_fault = first_fault.or(fault);
        }
        let frame = self.engine.state.frame();
        Ok((Row { frame, cells }, first_fault))
    }

    fn cell(&self, value: &Value) -> Cell {
        match *value {
            Value::Bool(flag) => Cell::Bool(flag),
            Value::Int(number) => Cell::Int(number),
            Value::Float(number) => Cell::Float(number),
            Value::Duration(units) => {
                Cell::Seconds(units as f64 / self.engine.program.clock.second() as f64)
            }
            _ => Cell::Text(cut(&self.engine.view().show(value), LONGEST_TEXT)),
        }
    }

    fn evaluate(&mut self, block: BlockId) -> Result<Option<Value>, Trouble> {
        let result = self.act(|machine| machine.operation(|machine| machine.evaluate(block)))?;
        Ok(result.flatten())
    }

    /// Acts on the world, and drops what it prints.
    fn act<T: Default>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<T, Trouble> {
        let result = action(&mut self.engine.machine(&mut StandIns));
        let mut fault = None;
        if !self.engine.outbox.is_empty() {
            self.engine.take_output(&mut self.outputs);
            fault = self.outputs.iter().find_map(|it| self.fault_in(it));
            self.outputs.clear();
        }
        match (&self.engine.state.halt, fault) {
            (Some(halt), _) => Err((Mishap::Halted, Some(self.describe("halt", halt)))),
            (None, Some(fault)) => Err((Mishap::Faulted, Some(fault))),
            (None, None) => Ok(result.unwrap_or_default()),
        }
    }

    fn fault_in(&self, output: &Output) -> Option<String> {
        match output {
            Output::Fault(fault) => Some(self.describe("fault", fault)),
            Output::Reply {
                line,
                span,
                outcome: Err(why),
            } => {
                let message = format!("the command `{line}` failed: {why}");
                Some(self.located(span.unwrap_or_default(), &message))
            }
            _ => None,
        }
    }

    fn describe(&self, kind: &str, incident: &Incident) -> String {
        let (message, circumstances) = (&incident.message, incident.circumstances());
        self.located(
            incident.span,
            &format!("{kind}: {message} ({circumstances})"),
        )
    }

    fn located(&self, span: Span, message: &str) -> String {
        format!(
            "{}: {message}",
            Location::new(&self.engine.program.sources, span)
        )
    }
}
