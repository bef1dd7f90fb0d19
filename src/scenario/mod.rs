//! Running a world's own `tests`.

mod explore;

use std::collections::VecDeque;

use crate::diagnostic::{Span, nearest};
use crate::program::{BlockId, Condition, Line, Step, Test};
use crate::run::{Engine, Flow, Machine, Output, StandIns};
use crate::state::{Incident, QueuedLine};
use crate::terminal;
use crate::value::{Clock, Value};

/// How many printed lines a failure shows.
const SHOWN_LINES: usize = 8;

/// Why a test failed.
#[derive(Debug)]
pub(crate) struct Failure {
    pub span: Span,
    pub message: String,
    /// What was found instead, a line each.
    pub details: Vec<String>,
    /// For an `explore`, the console lines that lead to it from where that began.
    pub moves: Option<Vec<String>>,
}

impl Failure {
    fn new(span: Span, message: String) -> Failure {
        Failure {
            span,
            message,
            details: Vec::new(),
            moves: None,
        }
    }

    fn of_incident(kind: &str, incident: &Incident) -> Failure {
        let mut failure = Failure::new(incident.span, format!("{kind}: {}", incident.message));
        failure.details.push(incident.circumstances());
        failure
    }

    fn of_command(line: &str, span: Span, why: &str) -> Failure {
        Failure::new(span, format!("the command `{line}` failed: {why}"))
    }
}

/// Is told how many states a search has explored, and how many it has met.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(u64, u64);

/// Lines from `print` since the last one that a `printed` matched.
#[derive(Default)]
struct Printed {
    lines: VecDeque<String>,
    bytes: usize,
}

impl Printed {
    fn clear(&mut self) {
        self.lines.clear();
        self.bytes = 0;
    }
}

struct Trial<'a> {
    engine: Engine,
    printed: Printed,
    progress: Progress<'a>,
    /// What a pass has to say, a line each.
    notes: Vec<String>,
}

/// Runs one test in a world that has not started, and gives what a pass has to say.
pub(crate) fn run(engine: Engine, test: &Test, progress: Progress) -> Result<Vec<String>, Failure> {
    let mut trial = Trial {
        engine,
        printed: Printed::default(),
        progress,
        notes: Vec::new(),
    };
    trial.act(terminal::start)?;
    test.steps.iter().try_for_each(|step| trial.step(step))?;
    Ok(trial.notes)
}

impl Trial<'_> {
    /// Acts on the world. A fault, a halt or a failed command on the way is the test's failure.
    fn act<T: Default>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<T, Failure> {
        let result = action(&mut self.engine.machine(&mut StandIns));
        let mut outputs = VecDeque::new();
        self.engine.take_output(&mut outputs);
        for output in outputs {
            match output {
                Output::Print(line) => {
                    self.printed.bytes += line.len() + size_of::<String>();
                    self.printed.lines.push_back(line);
                }
                Output::Fault(fault) => return Err(Failure::of_incident("fault", &fault)),
                Output::Reply {
                    line,
                    span,
                    outcome: Err(why),
                } => {
                    return Err(Failure::of_command(&line, span.unwrap_or_default(), &why));
                }
                _ => {}
            }
        }
        if self.printed.bytes as u64 > self.engine.limits.memory {
            let message = "the test printed more than the limit on memory".to_owned();
            return Err(Failure::new(Span::default(), message));
        }
        match &self.engine.state.halt {
            Some(halt) => Err(Failure::of_incident("halt", halt)),
            None => Ok(result.unwrap_or_default()),
        }
    }

    fn evaluate(&mut self, block: BlockId) -> Result<Option<Value>, Failure> {
        let result = self.act(|machine| machine.operation(|machine| machine.evaluate(block)))?;
        Ok(result.flatten())
    }

    fn step(&mut self, step: &Step) -> Result<(), Failure> {
        match step {
            Step::Do(actions) => self.evaluate(*actions).map(drop),
            Step::Expect(condition) => self.expect(condition),
            Step::Printed(line) => self.find_printed(line),
            Step::Run(duration) => {
                (0..Clock::frame_at(*duration)).try_for_each(|_| self.act(terminal::step))
            }
            Step::Command { line, reply } => self.command(line, reply.as_ref()),
            Step::Explore(plan) => {
                let notes = explore::explore(self, plan)?;
                self.notes.extend(notes);
                Ok(())
            }
        }
    }

    fn expect(&mut self, condition: &Condition) -> Result<(), Failure> {
        if self.evaluate(condition.block)? == Some(Value::Bool(true)) {
            return Ok(());
        }
        let message = format!("expected `{}`", condition.written.text.trim());
        Err(self.explain(condition, message))
    }

    /// A failure that shows the values of a condition's parts.
    fn explain(&mut self, condition: &Condition, message: String) -> Failure {
        let mut failure = Failure::new(condition.written.span, message);
        let program = self.engine.program.clone();
        for (text, operand) in &program[condition.block].operands {
            // A side that faults is one that `and` or `or` never reached.
            if let Ok(Some(value)) = self.evaluate(*operand) {
                failure
                    .details
                    .push(format!("`{text}` is {}", self.engine.view().show(&value)));
            }
        }
        failure
    }

    fn find_printed(&mut self, wanted: &Line) -> Result<(), Failure> {
        if let Some(at) = self
            .printed
            .lines
            .iter()
            .position(|line| *line == wanted.text)
        {
            self.printed.lines.drain(..=at);
            return Ok(());
        }
        let mut failure = Failure::new(wanted.span, format!("`{}` was not printed", wanted.text));
        let lines = self.printed.lines.iter().map(String::as_str);
        failure.details = match nearest(&wanted.text, lines.clone()) {
            Some(line) => vec![format!("the nearest line is: {line}")],
            None if self.printed.lines.is_empty() => vec!["nothing new was printed".to_owned()],
            None => {
                let last = lines.skip(self.printed.lines.len().saturating_sub(SHOWN_LINES));
                last.map(|line| format!("printed: {line}")).collect()
            }
        };
        Err(failure)
    }

    fn command(&mut self, line: &Line, wanted: Option<&Line>) -> Result<(), Failure> {
        let queued = QueuedLine::typed(&line.text, Some(line.span));
        let outcome = self.act(|machine| terminal::run_line(machine, &queued).map(Some))?;
        let reply = outcome.unwrap_or(Ok(None));
        let reply = reply.map_err(|why| Failure::of_command(&line.text, line.span, &why))?;
        match wanted {
            Some(wanted) if reply.as_deref().unwrap_or("") != wanted.text => Err(Failure {
                span: wanted.span,
                message: format!("expected the reply `{}`", wanted.text),
                details: vec![reply.map_or("there was none".to_owned(), |reply| {
                    format!("it was `{reply}`")
                })],
                moves: None,
            }),
            _ => Ok(()),
        }
    }
}
