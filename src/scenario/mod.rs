//! Running a world's own `tests`.

mod explore;
mod printed;
mod runs;
mod script;

use std::collections::VecDeque;

use indexmap::IndexSet;

use crate::diagnostic::Span;
use crate::program::{BlockId, Condition, Line, Operand, Step, Test};
use crate::run::{Engine, Flow, Machine, Output, StandIns};
use crate::state::{Incident, QueuedLine};
use crate::terminal;
use crate::value::{Clock, Value};
use printed::Printed;
pub(crate) use runs::{Report, is_random, run};

/// Why a test failed.
#[derive(Debug)]
pub(crate) struct Failure {
    pub span: Span,
    pub message: String,
    /// What was found instead, a line each.
    pub details: Vec<String>,
    /// For an `explore`, the console lines that lead to it from where that began.
    pub moves: Option<Vec<String>>,
    /// The run did not come to an answer, so no `passes` excuses it.
    is_fatal: bool,
}

impl Failure {
    fn new(span: Span, message: String) -> Failure {
        Failure {
            span,
            message,
            details: Vec::new(),
            moves: None,
            is_fatal: false,
        }
    }

    fn fatal(span: Span, message: String) -> Failure {
        Failure {
            is_fatal: true,
            ..Failure::new(span, message)
        }
    }

    fn of_incident(kind: &str, incident: &Incident) -> Failure {
        let mut failure = Failure::fatal(incident.span, format!("{kind}: {}", incident.message));
        failure.details.push(incident.circumstances());
        failure
    }

    fn of_command(line: &str, span: Span, why: &str) -> Failure {
        Failure::fatal(span, format!("the command `{line}` failed: {why}"))
    }
}

/// Is told how many states a search has explored and how many it has met, or with `seeds` how many
/// runs are over and how many there are.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(u64, u64);

/// One run of a test.
struct Trial<'a> {
    engine: Engine,
    test: &'a Test,
    printed: Printed,
    progress: Progress<'a>,
    /// What a pass has to say, a line each.
    notes: Vec<String>,
    /// For each step that was begun, how many frames it ran.
    lengths: Vec<u64>,
}

impl Trial<'_> {
    /// Starts the world, and takes the steps.
    fn play(&mut self) -> Result<(), Failure> {
        let test = self.test;
        self.act(|machine| terminal::start_as(machine, test))?;
        test.steps.iter().try_for_each(|step| {
            let before = self.engine.state.frame();
            let outcome = self.step(step);
            self.lengths.push(self.engine.state.frame() - before);
            outcome
        })
    }

    /// Acts on the world. A fault, a halt or a failed command on the way is the test's failure.
    fn act<T: Default>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<T, Failure> {
        let result = action(&mut self.engine.machine(&mut StandIns));
        let (mut outputs, mut first) = (VecDeque::new(), None);
        self.engine.take_output(&mut outputs);
        for output in outputs {
            let failure = self.take(output);
            first = first.or(failure);
        }
        if let Some(failure) = first {
            return Err(failure);
        }
        if self.printed.bytes as u64 > self.engine.limits.memory {
            let message = "the test printed more than the limit on memory".to_owned();
            return Err(Failure::fatal(self.test.declared.span, message));
        }
        match &self.engine.state.halt {
            Some(halt) => Err(Failure::of_incident("halt", halt)),
            None => Ok(result.unwrap_or_default()),
        }
    }

    fn take(&mut self, output: Output) -> Option<Failure> {
        match output {
            Output::Print(line) => self.printed.push(line, self.engine.state.frame()),
            Output::Entered(at, _, state) => {
                let state = self.engine.program[at.component].state(state);
                let reached = self.engine.outbox.reached.as_mut()?;
                reached.insert(state.declared.span);
            }
            Output::Fault(fault) => return Some(Failure::of_incident("fault", &fault)),
            Output::Reply {
                line,
                span,
                outcome: Err(why),
            } => return Some(Failure::of_command(&line, span.unwrap_or_default(), &why)),
            _ => {}
        }
        None
    }

    fn evaluate(&mut self, block: BlockId) -> Result<Option<Value>, Failure> {
        let result = self.act(|machine| machine.operation(|machine| machine.evaluate(block)))?;
        Ok(result.flatten())
    }

    fn step(&mut self, step: &Step) -> Result<(), Failure> {
        match step {
            Step::Do { block, .. } => self.evaluate(*block).map(drop),
            Step::Expect(condition) => self.expect(condition),
            Step::Until { condition, frames } => self.wait(condition, *frames),
            Step::Printed(line) => self.printed.find(line),
            Step::NotPrinted(line) => self.printed.rule_out(line),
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

    fn holds(&mut self, condition: &Condition) -> Result<bool, Failure> {
        Ok(self.evaluate(condition.block)? == Some(Value::Bool(true)))
    }

    fn wait(&mut self, condition: &Condition, frames: u64) -> Result<(), Failure> {
        let last = self.engine.state.frame() + frames;
        while !self.holds(condition)? {
            if self.engine.state.frame() >= last {
                let text = condition.written.text.trim();
                let message = format!("`{text}` had not come true by frame {last}");
                return Err(self.explain(condition, message));
            }
            self.act(terminal::step)?;
        }
        Ok(())
    }

    fn expect(&mut self, condition: &Condition) -> Result<(), Failure> {
        if self.holds(condition)? {
            return Ok(());
        }
        let message = format!("expected `{}`", condition.written.text.trim());
        Err(self.explain(condition, message))
    }

    /// A failure that shows the values of a condition's parts.
    fn explain(&mut self, condition: &Condition, message: String) -> Failure {
        // A part that `and` or `or` passed over is not reached by being shown.
        let reached = self.engine.outbox.reached.take();
        let program = self.engine.program.clone();
        let operands = program[condition.block].operands.iter();
        let lines: IndexSet<String> = operands.filter_map(|it| self.describe(it)).collect();
        self.engine.outbox.reached = reached;
        Failure {
            details: lines.into_iter().collect(),
            ..Failure::new(condition.written.span, message)
        }
    }

    /// `None` for a part that faults, which is one that `and` or `or` never came to.
    fn describe(&mut self, Operand { text, block, chart }: &Operand) -> Option<String> {
        let value = self.evaluate(*block).ok()??;
        let view = self.engine.view();
        let (&Some(id), &Value::Entity(entity)) = (chart, &value) else {
            return Some(format!("`{text}` is {}", view.show(&value)));
        };
        let component = &view.program[id];
        let name = &component.declared.name;
        let Some(at) = view.state.instance(entity, id) else {
            let entity = view.show(&value);
            return Some(format!("`{text}` is {entity}, which has no `{name}`"));
        };
        let states = view.active_states(at).map(|state| component.state(state));
        let states = states.map(|state| format!("`{}`", state.declared.name));
        let states = states.collect::<Vec<String>>().join(", ");
        Some(format!("`{text}.{name}` is in {states}"))
    }

    fn command(&mut self, line: &Line, wanted: Option<&Line>) -> Result<(), Failure> {
        let queued = QueuedLine::typed(&line.text, Some(line.span));
        let outcome = self.act(|machine| terminal::run_line(machine, &queued).map(Some))?;
        let reply = outcome.unwrap_or(Ok(None));
        let reply = reply.map_err(|why| Failure::of_command(&line.text, line.span, &why))?;
        match wanted {
            Some(wanted) if reply.as_deref().unwrap_or("") != wanted.text => Err(Failure {
                details: vec![reply.map_or("there was none".to_owned(), |reply| {
                    format!("it was `{reply}`")
                })],
                ..Failure::new(wanted.span, format!("expected the reply `{}`", wanted.text))
            }),
            _ => Ok(()),
        }
    }
}
