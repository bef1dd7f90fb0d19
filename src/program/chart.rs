//! States and their handlers.

use super::{BlockId, Declared, Hook, MessageId, Modifier, Scale, Script};
use crate::diagnostic::Span;
use crate::value::id;

id! {
    /// A state within its component. Parents come before children, and siblings in written
    /// order, so a state's descendants are the IDs between it and its `end`.
    StateId
}

impl StateId {
    /// The component itself: the outermost state.
    pub const ROOT: StateId = StateId(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum StateKind {
    #[default]
    Ordinary,
    Parallel,
    Final,
    History,
    DeepHistory,
}

impl StateKind {
    pub fn is_history(self) -> bool {
        matches!(self, StateKind::History | StateKind::DeepHistory)
    }
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub declared: Declared,
    pub kind: StateKind,
    /// `None` for the component itself.
    pub parent: Option<StateId>,
    /// One past its last descendant.
    pub end: StateId,
    /// Its children, history states aside.
    pub children: Vec<StateId>,
    /// Its children that are history states.
    pub histories: Vec<StateId>,
    /// The descendants entered by default. An ordinary state with children always has some.
    /// Regions of a parallel state that have none here are entered by their own default. On a
    /// history state: its target while nothing is remembered, or empty for the parent's default.
    /// Following these never leads in a circle.
    pub initial: Vec<StateId>,
    pub enter: Hook,
    pub exit: Hook,
    pub update: Hook,
    pub update_after: Hook,
    pub on: Vec<Reaction>,
    pub on_receipt: Vec<Reaction>,
    /// Each `after`, then each `every`, as written.
    pub timers: Vec<StateTimer>,
    pub always: Vec<Handler>,
    pub done: Vec<Handler>,
    pub failed: Vec<Handler>,
    pub script: Option<Script>,
    /// Those for its own entity and for the parent, sorted by field.
    pub modifiers: Vec<Modifier>,
    pub scales: Vec<Scale>,
}

impl State {
    /// Its lists of handlers. Of each list one that holds is taken.
    pub fn handler_lists(&self) -> impl Iterator<Item = &[Handler]> {
        let reactions = self.on.iter().chain(&self.on_receipt);
        reactions
            .map(|reaction| reaction.handlers.as_slice())
            .chain(self.timers.iter().map(|timer| timer.handlers.as_slice()))
            .chain([&self.always, &self.done, &self.failed].map(Vec::as_slice))
    }

    /// Whether anything of it may be set for a time.
    #[inline]
    pub fn has_timers(&self) -> bool {
        !self.timers.is_empty() || self.script.is_some()
    }

    /// Whether it changes fields or clocks while it is active.
    #[inline]
    pub fn has_influence(&self) -> bool {
        !self.modifiers.is_empty() || !self.scales.is_empty()
    }

    pub fn handlers(&self) -> impl Iterator<Item = &Handler> {
        self.handler_lists().flatten()
    }
}

/// The handlers for one message.
#[derive(Debug)]
pub(crate) struct Reaction {
    pub message: MessageId,
    /// Where the message is named.
    pub span: Span,
    pub handlers: Vec<Handler>,
}

#[derive(Debug)]
pub(crate) struct StateTimer {
    /// The duration expression as written.
    pub key: String,
    pub span: Span,
    /// `every` rather than `after`.
    pub repeats: bool,
    /// Gives the duration.
    pub delay: BlockId,
    pub handlers: Vec<Handler>,
}

#[derive(Debug, Default)]
pub(crate) struct Handler {
    pub span: Span,
    /// Gives a bool.
    pub guard: Option<BlockId>,
    /// Gives a float. Handlers that have one come first in their list.
    pub score: Option<BlockId>,
    /// It is not written as a handler, but stands for this wait of its state's script.
    pub wait: Option<usize>,
    pub actions: Option<BlockId>,
    pub target: Option<Target>,
    pub reenter: bool,
    pub consume: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// One state, or several that can be active together. Never the component itself.
    States(Vec<StateId>),
    Previous,
}
