//! Running a program: plain data in `state`, and the rules that change it in `machine`.

mod cause;
mod host;
mod kernel;
mod layout;
mod machine;
mod output;
mod profile;
mod refusal;
mod state;
mod view;

use std::cell::Cell;
use std::sync::Arc;

pub(crate) use cause::{Cause, Happening, Subject};
pub(crate) use host::{Host, Offer, Role, StandIns};
pub(crate) use layout::Layout;
pub(crate) use machine::{FEWEST_BATCHED, Flow, Machine, Renewal};
pub use output::TraceKind;
pub(crate) use output::{Incident, Output, TraceEntry};
pub(crate) use profile::{Account, Profile};
pub(crate) use state::{
    Agenda, Birth, Call, Dispatch, Instance, LinePiece, Origin, Payload, Pending, QueuedLine,
    Subscriptions, Tag, Task, Telegram, Topic, WorldState,
};
pub(crate) use view::{Bounded, View};

use crate::limits::Limits;
use crate::program::{ComponentId, Program};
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
    pub fn new(program: Arc<Program>, layout: Arc<Layout>, limits: Limits) -> Engine {
        Engine {
            state: WorldState::new(&program, &layout),
            // Every block's window of registers lies within the file.
            registers: [program.code.words.as_slice(), &[0; layout::WINDOW]].concat(),
            work: machine::Work::new(&program),
            limits: limits.attainable(),
            program,
            layout,
        }
    }

    /// Where the work goes, if that is being counted.
    pub fn profile(&mut self) -> &mut Option<Profile> {
        &mut self.work.profile
    }

    /// What has kept turns from the batch machine, by component.
    pub fn obstacles(&self) -> impl Iterator<Item = &(ComponentId, kernel::Obstacle)> {
        self.work.batch.obstacles.iter()
    }

    #[inline]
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
