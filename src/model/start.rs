//! What is set going when a world starts.

use serde::Deserialize;

use super::{List, Raw, Spanned, Table, Text};

/// A call for later. It needs `after`, `every` or both.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(deny_unknown_fields)]
pub(crate) struct Schedule {
    /// Whose method is called. Without it, `call` names a function.
    pub entity: Option<Text>,
    /// The method or function: `heal`, or `health.heal` where two components have one.
    pub call: Text,
    /// A value for each parameter.
    #[serde(default)]
    pub args: List<Raw>,
    /// How long until the first call, such as `"5s"`.
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub after: Option<Spanned<Raw>>,
    /// How long between calls, such as `"1s"`.
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub every: Option<Spanned<Raw>>,
}

/// A telegram that is sent at the start.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(deny_unknown_fields)]
pub(crate) struct Telegram {
    /// The message that it carries.
    pub message: Text,
    /// Values for the message's fields.
    #[serde(default)]
    pub data: Table<Raw>,
    /// The entity that sends it. A receipt needs one.
    pub from: Option<Text>,
    /// The entity that receives it. Without it, the telegram is broadcast.
    pub to: Option<Text>,
    /// How long until it is delivered, such as `"1s"`; at once if left out.
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    pub after: Option<Spanned<Raw>>,
    /// Whether it returns to its sender's `on_receipt` after delivery.
    pub receipt: Option<Spanned<bool>>,
}
