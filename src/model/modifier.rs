//! What a component or a state changes for as long as it is there.

use serde::Deserialize;

use super::{Raw, Spanned, Table, Text};

/// By component, and then by field.
pub(crate) type Modifiers = Table<Table<Modifier>>;

/// A change to how one field reads. Each amount is a value or an expression.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Modifier {
    /// It counts only while this holds.
    #[serde(rename = "if")]
    pub guard: Option<Text>,
    /// What the field reads as, whatever else modifies it. Of several, the last counts.
    pub set: Option<Spanned<Raw>>,
    /// What is added to the field's base.
    pub add: Option<Spanned<Raw>>,
    /// By how many hundredths the sum grows. Those of all modifiers are added together.
    pub percent: Option<Spanned<Raw>>,
    /// What the result is multiplied by.
    pub times: Option<Spanned<Raw>>,
}

/// Constants from 0 to 1000, by which the speeds of clocks are multiplied.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScalesTime {
    /// For the world's clock.
    pub world: Option<Spanned<Raw>>,
    /// For the clock of this entity.
    #[serde(rename = "self")]
    pub own: Option<Spanned<Raw>>,
    /// For the clock of its parent, which at the top level is the world.
    pub parent: Option<Spanned<Raw>>,
}
