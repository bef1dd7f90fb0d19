//! Actions that can wait.

use super::tree::LocalId;
use super::{BlockId, MessageId};
use crate::diagnostic::Span;
use crate::value::{RecordId, Type};

#[derive(Debug)]
pub(crate) struct Script {
    pub block: BlockId,
    /// As written. One for a condition or a message also ends a list of the state's handlers.
    pub waits: Vec<Wait>,
}

/// A place at which a script can stop.
#[derive(Debug)]
pub(crate) struct Wait {
    pub span: Span,
    pub label: Option<String>,
    /// The statement without its label, and with single spaces between its words.
    pub wording: String,
    /// The statement as a reader is shown it, on one line and without comments.
    pub text: String,
    pub until: Until,
    pub guard: Option<BlockId>,
    /// What the script keeps meanwhile, oldest first.
    pub locals: Vec<Kept>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Until {
    Time,
    Condition,
    /// With the record that the statement gives, if that is wanted.
    Telegram(MessageId, Option<RecordId>),
}

/// A local that is in scope at a wait.
#[derive(Clone, Debug)]
pub(crate) struct Kept {
    /// One with a space in it is the progress of a loop.
    pub name: String,
    pub id: LocalId,
    pub ty: Type,
}
