//! Everything that a running world holds between frames, as plain data.

mod agenda;
mod crews;
mod entities;
mod memory;
mod shapes;
mod store;
mod subscriptions;
mod telegram;
mod tree;
mod wheel;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub(crate) use agenda::{Agenda, Call, Due, Pending, Task};
pub(crate) use crews::{Crew, CrewId, Crews, Lane, Member, Seat};
pub(crate) use entities::{Birth, Entities, Fate, Origin, Tag};
pub(crate) use memory::Meter;
pub(crate) use shapes::{ShapeId, Shapes};
pub(crate) use store::{Instance, Store};
pub(crate) use subscriptions::{Subscriber, Subscriptions, Topic};
pub(crate) use telegram::{Dispatch, Parcel, Payload, Telegram};

use super::output::Outbox;
use super::{Incident, Layout};
use crate::diagnostic::Span;
use crate::program::{BlockId, ComponentId, Program, StateId};
use crate::value::{FRAME, Value};

#[derive(Debug)]
pub(crate) struct WorldState {
    pub frame: u64,
    pub entities: Entities,
    pub shapes: Shapes,
    pub store: Store,
    pub agenda: Agenda,
    pub subscriptions: Subscriptions,
    pub commands: VecDeque<QueuedLine>,
    /// By component and row: what a history state remembers, or what `previous` stands for in a
    /// state.
    pub memories: BTreeMap<(ComponentId, u32, StateId), Vec<StateId>>,
    /// By component and row: the `always` guards that have faulted since their state was entered.
    pub faulted_guards: BTreeSet<(ComponentId, u32, BlockId)>,
    /// Who takes part in the update. It follows from the rest.
    pub crews: Crews,
    /// Something has happened since the last update began that a polled `always` has not seen.
    pub changed_since_update: bool,
    pub outbox: Outbox,
    pub halt: Option<Incident>,
}

/// A terminal line that waits for the end of a frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueuedLine {
    pub pieces: Vec<LinePiece>,
    /// Where it is written, unless the host queued it.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinePiece {
    /// Read as typed.
    Text(Arc<str>),
    /// An interpolated value and how it printed. It stays data, whatever it holds.
    Data(Value, String),
}

impl QueuedLine {
    pub fn text(&self) -> String {
        self.pieces.iter().map(LinePiece::text).collect()
    }

    pub fn typed(text: &str, span: Option<Span>) -> QueuedLine {
        QueuedLine {
            pieces: vec![LinePiece::Text(text.into())],
            span,
        }
    }
}

impl LinePiece {
    pub fn text(&self) -> &str {
        match self {
            LinePiece::Text(text) => text,
            LinePiece::Data(_, printed) => printed,
        }
    }
}

impl WorldState {
    pub fn new(program: &Program, layout: &Layout) -> WorldState {
        WorldState {
            frame: 0,
            entities: Entities::new(program),
            shapes: Shapes::default(),
            store: Store::new(program, layout),
            agenda: Agenda::default(),
            subscriptions: Subscriptions::new(program.messages.len()),
            commands: VecDeque::new(),
            memories: BTreeMap::new(),
            faulted_guards: BTreeSet::new(),
            crews: Crews::default(),
            outbox: Outbox {
                watched: vec![false; program.messages.len()],
                ..Outbox::default()
            },
            changed_since_update: true,
            halt: None,
        }
    }

    /// Sets the clock of a world that is about to be restored.
    pub fn begin_at(&mut self, frame: u64, timer_ids: u64) {
        self.frame = frame;
        self.agenda = Agenda::at(frame, timer_ids);
    }

    /// The current frame's time.
    #[inline]
    pub fn now(&self) -> i64 {
        (self.frame as i64).saturating_mul(FRAME)
    }
}
