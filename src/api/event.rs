//! What a running world tells the game.

use std::fmt;

use miette::{LabeledSpan, SourceCode};

use super::{Attachment, Entity, FieldChange, StateChange, Telegram};
use crate::diagnostic::{Location, SourceMap, one_line};
use crate::run::{Happening, TraceEntry, TraceKind};
use crate::state::Incident;

/// Something that happened, from [`Runtime::events`](crate::Runtime::events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A line from `print`.
    Print(String),
    /// A queued terminal line had something to say, or failed.
    Reply(Reply),
    /// A block of actions was cut short. The world goes on.
    Fault(Fault),
    /// A telegram of a [watched](crate::Runtime::watch) message began its delivery.
    Telegram(Telegram),
    /// An entity was made, or came with a restore or a rollback. Those that frame 0 declares have
    /// none. [`Runtime::origin`](crate::Runtime::origin) gives its prefab.
    Spawned(Entity),
    /// An entity was removed, after its children. The handle is stale, but equal to earlier ones,
    /// and [`Runtime::origin`](crate::Runtime::origin) still names it.
    Despawned(Entity),
    /// A line of the trace, if it is switched on.
    Trace(Trace),
    /// This many events went unread for too long, and were dropped.
    Missed(u64),
    /// An entity gained a [watched](crate::Runtime::watch_attachments) component, by an `attach` or
    /// by being made with it.
    Attached(Attachment),
    /// An entity lost such a component, by a `detach` or by being removed.
    Detached(Attachment),
    /// A state of a [watched](crate::Runtime::watch_states) component was entered, after its parent.
    Entered(StateChange),
    /// Such a state was left, after its children.
    Left(StateChange),
    /// A [watched](crate::Runtime::watch_field) field differs from when events were last taken.
    Changed(FieldChange),
}

/// An event and when it happened, from [`Runtime::dated_events`](crate::Runtime::dated_events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DatedEvent {
    /// What happened.
    pub event: Event,
    /// The frame that it happened in. For a call from the game, it is the last frame that had run.
    pub frame: u64,
    /// Whether it comes from a [replay](crate::Runtime::is_replaying) of a frame whose events the game
    /// has taken before.
    pub is_replay: bool,
}

/// What came of a queued terminal line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// The line.
    pub line: String,
    /// Where it is written, unless the game queued it.
    pub location: Option<Location>,
    /// The reply, or why the line changed nothing.
    pub result: Result<String, String>,
}

/// The reply, or a line that says which command failed and why.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match &self.result {
            Ok(reply) => return f.write_str(reply),
            Err(why) => why,
        };
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "the command `{}` failed: {why}", one_line(&self.line))
    }
}

/// A mistake that showed only while running, such as a division by zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub message: String,
    /// Where the action is written.
    pub location: Location,
    /// The name of the entity that was acting, if any was.
    pub entity: Option<String>,
    /// The frame.
    pub frame: u64,
}

impl Fault {
    pub(crate) fn new(sources: &SourceMap, incident: Incident) -> Fault {
        let Incident {
            message,
            span,
            entity,
            frame,
        } = incident;
        Fault {
            message,
            location: Location::new(sources, span),
            entity,
            frame,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let circumstances = Incident::describe(self.entity.as_deref(), self.frame);
        write!(
            f,
            "{}: fault: {} ({circumstances})",
            self.location, self.message
        )
    }
}

impl std::error::Error for Fault {}

impl miette::Diagnostic for Fault {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.location.source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.location.labels()
    }
}

/// One transition, delivery, drop, call, attach, detach, spawn or removal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// Which of those it is.
    pub kind: TraceKind,
    /// The frame.
    pub frame: u64,
    /// The name of the entity that it happened to, if any.
    pub entity: Option<String>,
    /// The particulars, for people to read. The wording may change.
    pub text: String,
    /// The handler or statement behind it.
    pub location: Location,
}

impl Trace {
    pub(crate) fn new(sources: &SourceMap, entry: TraceEntry) -> Option<Trace> {
        let Happening::Traced(kind) = entry.happening else {
            return None;
        };
        Some(Trace {
            kind,
            frame: entry.frame,
            entity: entry.entity,
            text: entry.text,
            location: Location::new(sources, entry.span),
        })
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nobody = match self.kind {
            TraceKind::Drop => "none",
            _ => "world",
        };
        let entity = self.entity.as_deref().unwrap_or(nobody);
        let what = format!("{} {entity} {}", self.kind, self.text);
        write!(
            f,
            "[{}] {} ({})",
            self.frame,
            what.trim_end(),
            self.location
        )
    }
}
