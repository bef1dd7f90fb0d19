//! What a running world tells its host.

use std::collections::VecDeque;
use std::fmt;

use super::{Cause, Dispatch, Happening, Subject, Tag};
use crate::diagnostic::Span;
use crate::value::EntityRef;

/// A fault or a halt.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Incident {
    pub message: String,
    pub span: Span,
    /// The name of the innermost `self`.
    pub entity: Option<String>,
    pub frame: u64,
}

impl Incident {
    /// "in `alice`, at frame 3".
    pub fn describe(entity: Option<&str>, frame: u64) -> String {
        match entity {
            Some(entity) => format!("in `{entity}`, at frame {frame}"),
            None => format!("at frame {frame}"),
        }
    }

    pub fn circumstances(&self) -> String {
        Incident::describe(self.entity.as_deref(), self.frame)
    }
}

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
        })
    }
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
    Despawned(EntityRef, Tag),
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
        };
        size_of::<Output>() + text
    }
}

/// Unread output, and what the host has asked to be told.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    pub unread: VecDeque<Output>,
    pub tracing: bool,
    /// Whether the trace also has what links its lines, and how many lines have been numbered.
    pub linking: bool,
    pub lines: u32,
    /// Whether entities that come and go after the start are reported.
    pub census: bool,
    /// For each message, whether the host watches it.
    pub watched: Vec<bool>,
}
