//! What links the lines of a trace into chains, so that each can say why it happened.

use super::TraceKind;
use crate::program::{ComponentId, MessageId, StateId};

/// A line of the trace, by its number from 1. It is 0 where none is known or nothing is traced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cause(pub u32);

/// What a line of the trace records. All but the first are only links, and are there on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Happening {
    Traced(TraceKind),
    Send,
    Schedule,
    StateTimer,
    Command,
}

/// What a line is about, for programs to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Subject {
    #[default]
    Nothing,
    Telegram(MessageId),
    Receipt(MessageId),
    /// The states that were entered, or the one whose timer fired.
    States(ComponentId, Vec<StateId>),
}
