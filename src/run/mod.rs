//! Running a program: plain data in `state`, and the rules that change it in `machine`.

mod layout;
mod machine;
mod output;
mod refusal;
mod state;
mod view;

use std::cell::Cell;
use std::sync::Arc;

pub(crate) use layout::Layout;
pub(crate) use machine::{Flow, Host, Machine, StandIns};
pub use output::TraceKind;
pub(crate) use output::{Incident, Output, TraceEntry};
pub(crate) use state::{
    Call, Dispatch, Instance, LinePiece, Payload, Pending, QueuedLine, Task, Telegram, Topic,
    WorldState,
};
pub(crate) use view::View;

use crate::limits::Limits;
use crate::program::Program;
use crate::value::Word;

/// One running world.
pub(crate) struct Engine {
    pub program: Arc<Program>,
    layout: Arc<Layout>,
    pub limits: Limits,
    pub state: WorldState,
    registers: Vec<Word>,
    work: machine::Work,
}

impl Engine {
    /// A world with no entities yet. [`Machine::start`] fills it.
    pub fn new(program: Arc<Program>, layout: Arc<Layout>, seed: u64, limits: Limits) -> Engine {
        Engine {
            state: WorldState::new(&program, &layout, seed),
            registers: program.code.words.clone(),
            work: machine::Work::new(&program),
            limits: limits.attainable(),
            program,
            layout,
        }
    }

    pub fn view(&self) -> View<'_> {
        View {
            program: &self.program,
            layout: &self.layout,
            state: &self.state,
        }
    }

    /// The machine for one frame or one call from the host, with a fresh allowance of steps.
    pub fn machine<'a>(&'a mut self, host: &'a mut dyn Host) -> Machine<'a> {
        let registers = Cell::from_mut(self.registers.as_mut_slice()).as_slice_of_cells();
        let rules = (&*self.program, &*self.layout, &self.limits);
        Machine::new(rules, registers, &mut self.state, &mut self.work, host)
    }
}
