//! What is set going at the start.

use super::{Given, MessageId};
use crate::diagnostic::Span;
use crate::value::{EntityRef, FunctionId, Value};

/// An entry of `schedules`. It has at least one of `after` and `every`.
#[derive(Debug)]
pub(crate) struct InitialCall {
    pub span: Span,
    pub function: FunctionId,
    /// `NONE` for a function.
    pub entity: EntityRef,
    pub args: Vec<Value>,
    pub after: Option<i64>,
    /// Above zero.
    pub every: Option<i64>,
}

/// An entry of `telegrams`.
#[derive(Debug)]
pub(crate) struct InitialTelegram {
    pub span: Span,
    pub message: MessageId,
    /// Fields that are left out take their defaults.
    pub data: Vec<Given>,
    /// `NONE` if there is no sender.
    pub from: EntityRef,
    /// `None` for a broadcast.
    pub to: Option<EntityRef>,
    pub after: i64,
    pub receipt: bool,
}

/// Some text, and the place of its literal.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub text: String,
    pub span: Span,
}
