//! Where a component's states are kept, and which of them have work to do.

use super::watch::Watching;
use super::{Layout, TimerSite};
use crate::program::{
    Column, Component, ComponentId, MessageId, Program, State, StateId, StateKind, Target,
};
use crate::value::Word;

/// Some states of one component, as bits in the order of its columns of active states.
#[derive(Debug)]
pub(crate) struct StateSet {
    /// Empty if the set is.
    pub words: Vec<Word>,
}

impl StateSet {
    fn of(component: &Component, belongs: impl Fn(StateId, &State) -> bool) -> StateSet {
        let mut words = Vec::new();
        for (id, state) in component.states.iter().enumerate() {
            if belongs(id.into(), state) {
                words.resize(id / 64 + 1, 0);
                words[id / 64] |= 1 << (id % 64);
            }
        }
        StateSet { words }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn contains(&self, state: StateId) -> bool {
        let word = self.words.get(state.index() / 64);
        word.is_some_and(|word| word >> (state.0 % 64) & 1 != 0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StateLayout {
    /// Holds the number of the first timer armed since this state was entered. An older one is
    /// cancelled. States that are never active together share a column.
    pub ticket: Column,
    /// Its first entry in [`Layout::timers`].
    pub first_timer: u32,
    /// In a simple chart, the leaf that entering it ends in.
    pub default_leaf: StateId,
    /// `previous` is written in it.
    pub remembers_previous: bool,
}

#[derive(Debug)]
pub(crate) struct ChartLayout {
    /// The first of the columns that hold a bit for each active state.
    pub active: Column,
    pub active_words: usize,
    /// Holds the instance's place in the update. `None` if it never has work in a frame.
    pub seat: Option<Column>,
    pub states: Vec<StateLayout>,
    pub has_parallel: bool,
    /// It has a history state or uses `previous`.
    pub remembers: bool,
    /// It has neither of those, so its transitions can take the shortcut.
    pub is_simple: bool,
    /// The first word of the states that have an `update` or an `always`.
    pub in_frames: Word,
    pub update: StateSet,
    pub update_after: StateSet,
    pub always: StateSet,
    /// States whose `always` is asked in every frame. The others sleep until a write wakes them.
    pub polled: StateSet,
    /// States whose `always` can come true while nothing else happens.
    pub timed: StateSet,
    /// A bit for each message that it handles, modulo 64.
    handled: u64,
}

impl ChartLayout {
    pub(super) fn new(
        program: &Program,
        id: ComponentId,
        watching: &Watching,
        layout: &mut Layout,
    ) -> ChartLayout {
        let component = &program[id];
        let update = StateSet::of(component, |_, state| state.update.is_some());
        let update_after = StateSet::of(component, |_, state| state.update_after.is_some());
        let always = StateSet::of(component, |_, state| !state.always.is_empty());
        let works = !(update.is_empty() && update_after.is_empty() && always.is_empty());

        let mut states = lay_out_timers(component, id, layout);
        let to_previous = component.handlers().filter_map(|(state, handler)| {
            (handler.target == Some(Target::Previous)).then_some(state)
        });
        for state in to_previous.chain(watching.goes_to_previous(id)) {
            states[state.index()].remembers_previous = true;
        }
        let kinds = || component.states.iter().map(|state| state.kind);
        let has_parallel = kinds().any(|kind| kind == StateKind::Parallel);
        let remembers = kinds().any(StateKind::is_history)
            || states.iter().any(|state| state.remembers_previous);
        for (id, state) in component.states.iter().enumerate().rev() {
            let below = state
                .initial
                .first()
                .map(|initial| states[initial.index()].default_leaf);
            states[id].default_leaf = below.unwrap_or(id.into());
        }
        let reactions = component
            .states
            .iter()
            .flat_map(|s| s.on.iter().chain(&s.on_receipt));
        let active_words = component.states.len().div_ceil(64);
        ChartLayout {
            active: layout.add_columns(active_words),
            active_words,
            seat: works.then(|| layout.add_columns(1)),
            has_parallel,
            remembers,
            is_simple: layout.is_optimised && !has_parallel && !remembers,
            in_frames: [&update, &always]
                .iter()
                .filter_map(|set| set.words.first())
                .fold(0, |all, word| all | word),
            polled: StateSet::of(component, |_, state| {
                !state.always.is_empty() && (!layout.is_optimised || watching.must_poll(state))
            }),
            timed: StateSet::of(component, |_, state| watching.reads_clock(state)),
            handled: reactions.fold(0, |bits, reaction| bits | 1 << (reaction.message.0 % 64)),
            states,
            update,
            update_after,
            always,
        }
    }

    /// False only if no state has a handler for this message or its receipt.
    #[inline]
    pub fn may_handle(&self, message: MessageId) -> bool {
        self.handled >> (message.0 % 64) & 1 != 0
    }
}

fn lay_out_timers(component: &Component, id: ComponentId, layout: &mut Layout) -> Vec<StateLayout> {
    let own = |state: &State| u32::from(!state.timers.is_empty());
    // How many tickets each state and its descendants need at once.
    let mut needs = vec![0_u32; component.states.len()];
    for (at, state) in component.states.iter().enumerate().rev() {
        let below = state.children.iter().map(|child| needs[child.index()]);
        let is_parallel = state.kind == StateKind::Parallel;
        needs[at] = own(state)
            + if is_parallel {
                below.sum()
            } else {
                below.max().unwrap_or(0)
            };
    }

    let mut states = vec![StateLayout::default(); component.states.len()];
    states[0].ticket = layout.add_columns(needs[0] as usize);
    for (at, state) in component.states.iter().enumerate() {
        let ticket = states[at].ticket;
        let mut next = ticket.0 + own(state);
        for child in &state.children {
            states[child.index()].ticket = Column(next);
            if state.kind == StateKind::Parallel {
                next += needs[child.index()];
            }
        }
        states[at].first_timer = layout.timers.len() as u32;
        let site = |index| TimerSite {
            component: id,
            state: at.into(),
            index,
            ticket,
        };
        layout.timers.extend((0..state.timers.len()).map(site));
    }
    states
}
