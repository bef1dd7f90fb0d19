//! The rules of running. Each file adds one job's methods to [`Machine`].

mod act;
mod attaching;
mod batch;
mod budget;
mod builtin;
mod call;
mod choose;
mod domain;
mod draw;
mod frame;
mod greeting;
mod hop;
mod leaving;
mod making;
mod object;
mod post;
mod quick;
mod report;
mod resume;
mod scalar;
mod seating;
mod starting;
mod text;
mod timers;
mod trace;
mod transition;
mod turn;
mod update;
mod warm;

use std::cell::Cell;

pub(crate) use batch::FEWEST_BATCHED;
pub(crate) use resume::Renewal;

use super::state::Meter;
use super::{Cause, Host, Layout, Profile, View, WorldState};
use crate::limits::Limits;
use crate::program::{Program, Reg, StateId};
use crate::value::{EntityRef, Value, Word};

/// Why something did not finish. Either has already been recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// It ends a block of actions and the calls that it came through.
    Fault,
    /// It ends everything.
    Halt,
}

pub(crate) type Flow<T = ()> = Result<T, Stop>;

/// Lets everything go on after a fault.
#[inline]
fn contain<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Fault) => Ok(None),
        Err(Stop::Halt) => Err(Stop::Halt),
    }
}

/// What is in use only during an operation. It is kept so that its memory is.
#[derive(Default)]
pub(super) struct Work {
    /// The object registers.
    objects: Vec<Value>,
    /// For each block, whether its registers are in use.
    running: Vec<bool>,
    /// Registers of blocks that were entered again.
    spilled_words: Vec<Word>,
    spilled_objects: Vec<Value>,
    /// Arguments of the built-in that is running.
    arguments: Vec<Value>,
    /// Each `count` that has been used as a list, by its first position.
    groups: std::collections::BTreeMap<(u32, u32), Value>,
    /// Stacks, of which each nested transition uses the top.
    states: Vec<StateId>,
    choices: Vec<choose::Choice>,
    /// The states to enter, while they are worked out.
    entries: Vec<StateId>,
    turns: turn::Turns,
    post: post::Post,
    update: update::Update,
    newborn: Vec<making::Newborn>,
    /// Entities being removed, each with the parent that it was found under.
    leaving: Vec<(EntityRef, EntityRef)>,
    memory: budget::Memory,
    pub batch: batch::Batch,
    pub profile: Option<Profile>,
}

impl Work {
    pub fn new(program: &Program) -> Work {
        Work {
            objects: vec![Value::default(); program.code.objects as usize],
            running: vec![false; program.code.blocks.len()],
            ..Work::default()
        }
    }

    fn measure(&self, meter: &mut Meter) {
        meter.values(&self.objects);
        meter.values(&self.spilled_objects);
        self.groups.values().for_each(|list| meter.value(list));
        self.turns.measure(meter);
    }
}

/// A running world, for the length of one frame or one call from the host.
pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    layout: &'a Layout,
    limits: &'a Limits,
    registers: &'a [Cell<Word>],
    pub state: &'a mut WorldState,
    work: &'a mut Work,
    pub host: &'a mut dyn Host,
    steps_left: i64,
    /// Turns and calls that are open.
    depth: usize,
    /// Faults are not reported: the `always` guard being asked has had its one.
    muted: bool,
    /// A chunk is being played, so what is touched must be noted.
    is_playing: bool,
    /// The line of the trace that is behind what happens now.
    cause: Cause,
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        (program, layout, limits): (&'a Program, &'a Layout, &'a Limits),
        registers: &'a [Cell<Word>],
        state: &'a mut WorldState,
        work: &'a mut Work,
        host: &'a mut dyn Host,
    ) -> Machine<'a> {
        let steps = limits.steps_for(state.entities.count);
        let mut machine = Machine {
            program,
            layout,
            limits,
            registers,
            state,
            work,
            host,
            steps_left: steps as i64,
            depth: 0,
            muted: false,
            is_playing: false,
            cause: Cause::default(),
        };
        machine.set(Reg::SELF, EntityRef::NONE.0);
        machine.show_time();
        machine.state.changed_since_update = true;
        machine
    }

    pub fn view(&self) -> View<'_> {
        View {
            program: self.program,
            layout: self.layout,
            state: self.state,
        }
    }

    /// Lets the game work, with a view of the world.
    pub fn ask_host<T>(&mut self, ask: impl FnOnce(&mut dyn Host, View) -> T) -> T {
        let view = View {
            program: self.program,
            layout: self.layout,
            state: self.state,
        };
        ask(self.host, view)
    }

    /// Prepares for values from outside the world, whose timers it may have to look up.
    pub fn welcome<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        values
            .into_iter()
            .for_each(|value| self.state.agenda.index_within(value));
    }

    fn show_time(&mut self) {
        self.set(Reg::FRAME, self.state.frame);
        self.set(Reg::TIME, self.state.now() as Word);
    }

    #[inline]
    fn get(&self, register: Reg) -> Word {
        self.registers[register.index()].get()
    }

    #[inline]
    fn set(&mut self, register: Reg, word: Word) {
        self.registers[register.index()].set(word);
    }

    #[inline]
    fn entity_in(&self, register: Reg) -> EntityRef {
        EntityRef(self.get(register))
    }

    /// The innermost `self`. It stays while a function runs, for its draws and its faults.
    #[inline]
    fn this(&self) -> EntityRef {
        self.entity_in(Reg::SELF)
    }
}
