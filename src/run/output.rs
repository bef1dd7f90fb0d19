//! What a running world tells its host.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use super::Dispatch;
use super::provenance::Provenance;
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId, StateId};
use crate::state::{
    Cause, Envelope, Exporter, Heap, Incident, Instance, Layout, Origin, Payload, State, Tag,
};
use crate::value::EntityRef;

/// Removed entities whose names the trace remembers.
const MOST_DEPARTED: usize = 1 << 16;

/// What a line of the trace records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TraceKind {
    /// A component changed its states.
    Transition,
    /// A telegram or a receipt was offered to an entity.
    Delivery,
    /// A telegram or a call had nobody to go to.
    Drop,
    /// A call was scheduled, typed or made by the game, or opened a turn.
    Call,
    /// A component was attached.
    Attach,
    /// A component was detached.
    Detach,
    /// An entity was spawned.
    Spawn,
    /// An entity was removed.
    Despawn,
    /// A script started, stopped at a wait, went on, ended or failed.
    Script,
    /// A clock was paused, resumed, scaled or given a speed, or a component's `lasts` was set.
    Clock,
    /// A modifier began or ceased to count.
    Modifier,
}

impl fmt::Display for TraceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            TraceKind::Transition => "transition",
            TraceKind::Delivery => "delivery",
            TraceKind::Drop => "drop",
            TraceKind::Call => "call",
            TraceKind::Attach => "attach",
            TraceKind::Detach => "detach",
            TraceKind::Spawn => "spawn",
            TraceKind::Despawn => "despawn",
            TraceKind::Script => "script",
            TraceKind::Clock => "clock",
            TraceKind::Modifier => "modifier",
        })
    }
}

/// What a line of the trace records. All but the first are only links, and are there on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Happening {
    Traced(TraceKind),
    Send,
    Schedule,
    StateTimer,
    Command,
    /// An `always` or a `wait until` holds.
    Condition,
    /// It stands just before a fault, to give that a cause.
    Fault,
}

/// What a line is about, for programs to read.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    #[default]
    Nothing,
    Telegram(MessageId),
    /// A copy that is offered or dropped.
    Delivery {
        message: MessageId,
        /// The message and its fields.
        label: String,
        sender: Option<String>,
        is_receipt: bool,
    },
    Condition {
        /// Any of these may have made it true.
        causes: Vec<Cause>,
        /// So may something that has no line.
        is_partial: bool,
    },
    /// The states that were entered, or the one whose timer fired.
    States(ComponentId, Vec<StateId>),
    /// A script that stops, or whose timer fires.
    Wait(ComponentId, StateId),
    /// A `lasts` that is set, or runs out.
    Lasts(ComponentId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TraceEntry {
    pub happening: Happening,
    pub id: Cause,
    pub cause: Cause,
    pub subject: Subject,
    pub frame: u64,
    pub entity: Option<String>,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Output {
    Print(String),
    /// A queued terminal line and what came of it: a reply, or why it failed.
    Reply {
        line: String,
        span: Option<Span>,
        outcome: Result<Option<String>, String>,
    },
    Fault(Incident),
    Trace(Box<TraceEntry>),
    /// A telegram of a watched message, as its delivery begins.
    Telegram(Dispatch),
    Spawned(EntityRef, Tag),
    Despawned(EntityRef, Tag, Origin),
    /// A watched state. The root stands for the component itself.
    Entered(Instance, Tag, StateId),
    Left(Instance, Tag, StateId),
}

impl Output {
    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        let text = match self {
            Output::Print(text) => text.len(),
            Output::Reply { line, outcome, .. } => match outcome {
                Ok(None) => line.len(),
                Ok(Some(text)) | Err(text) => line.len() + text.len(),
            },
            Output::Fault(incident) => incident.message.len(),
            Output::Trace(entry) => size_of::<TraceEntry>() + entry.text.len(),
            Output::Telegram(_) | Output::Spawned(..) | Output::Despawned(..) => 0,
            Output::Entered(..) | Output::Left(..) => 0,
        };
        size_of::<Output>() + text
    }
}

/// What the game wants to hear of a component.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interest {
    pub states: bool,
    pub attachments: bool,
}

impl Interest {
    pub fn covers(self, state: StateId) -> bool {
        match state {
            StateId::ROOT => self.attachments,
            _ => self.states,
        }
    }
}

/// Unread output, and what the host has asked to be told.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    pub tracing: bool,
    /// Whether the trace also has what links its lines.
    pub linking: bool,
    /// Whether entities that come and go after the start are reported.
    pub reports_spawns: bool,
    /// For each component, or empty while there is none in any.
    pub interests: Vec<Interest>,
    /// How many times an entity has been given another parent.
    pub moves: u64,
    /// The places of the handlers and methods that have run, if those are wanted.
    pub reached: Option<BTreeSet<Span>>,
    /// A recording reads it, so it does not become events.
    pub is_recorded: bool,
    pub provenance: Provenance,
    /// Entities that were removed while the trace was on, which a `drop` may yet have to name.
    departed: BTreeMap<EntityRef, Origin>,
    unread: VecDeque<Output>,
    /// The fields of the unread telegrams. They are copied out together, so that what they share is
    /// copied once.
    payloads: Vec<Payload>,
    /// How many lines of the trace have been numbered.
    lines: u32,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.unread.is_empty()
    }

    pub(super) fn push(&mut self, output: Output) {
        self.unread.push_back(output);
    }

    /// Keeps the fields for a telegram's output, which is to be pushed next.
    pub(super) fn prepare_telegram(&mut self, envelope: &Envelope, heap: &mut Heap) -> Output {
        envelope.payload.retain(heap);
        self.payloads.push(envelope.payload);
        Output::Telegram(envelope.with_payload(Vec::new()))
    }

    pub(super) fn take(&mut self, layout: &Layout, state: &mut State, into: &mut VecDeque<Output>) {
        let (mut exporter, mut payloads) = (Exporter::unlimited(), self.payloads.iter());
        for mut output in self.unread.drain(..) {
            if let Output::Telegram(telegram) = &mut output
                && let Some(payload) = payloads.next()
            {
                let tuple = layout.message(telegram.message);
                telegram.payload =
                    exporter.members(state, payload.words(&state.heap, tuple), tuple);
            }
            into.push_back(output);
        }
        self.payloads
            .drain(..)
            .for_each(|payload| payload.release(&mut state.heap));
    }

    /// The number for a new line of the trace, or 0 if lines are not linked.
    pub(super) fn number_line(&mut self) -> Cause {
        self.lines = self.lines.saturating_add(self.linking.into());
        Cause(self.lines)
    }

    /// Keeps the writes so far from being merged with later ones, and gives the last line.
    pub(super) fn seal(&mut self) -> Cause {
        self.provenance.sealed = Cause(self.lines);
        Cause(self.lines)
    }

    #[cold]
    pub(super) fn note_departure(&mut self, entity: EntityRef, origin: Origin) {
        if self.departed.len() >= MOST_DEPARTED {
            self.departed.pop_first();
        }
        self.departed.insert(entity, origin);
    }

    pub(super) fn departed(&self, entity: EntityRef) -> Option<Origin> {
        self.departed.get(&entity).copied()
    }

    /// The position that the next output will have.
    pub(super) fn position(&self) -> usize {
        self.unread.len()
    }

    /// Adds to the text of an unread line of the trace.
    pub(super) fn amend(&mut self, position: usize, more: &str) {
        if let Some(Output::Trace(entry)) = self.unread.get_mut(position) {
            entry.text += more;
        }
    }

    pub(super) fn last_fault(&self) -> Option<&Incident> {
        self.unread.iter().rev().find_map(|output| match output {
            Output::Fault(fault) => Some(fault),
            _ => None,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.unread.iter().map(Output::bytes).sum()
    }
}
