//! Entities and prefabs.

use serde::Deserialize;

use super::{OneOrMany, Raw, Spanned, Table, Text};

/// A set of components, with their values and any children.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Entity {
    /// A note for readers.
    pub doc: Option<Text>,
    /// An earlier name, or a list of them, so that old saves still find it.
    pub was: OneOrMany<String>,
    /// Prefabs to start from, left to right. Later values win, field by field.
    pub extends: OneOrMany<String>,
    /// Its components, each with values for its fields.
    pub components: Table<Table<Raw>>,
    /// Inherited components to drop.
    pub without: OneOrMany<String>,
    /// The entities under it. Each is named `parent/child`.
    pub children: Table<Entity>,
    /// Its place among its siblings, lowest first; 0 if left out.
    pub order: Option<Spanned<i64>>,
    /// Whether its clock goes on when that of its parent, or of the world, is paused or slowed.
    pub own_clock: Option<Spanned<bool>>,
    /// Messages whose broadcasts it receives, beside those of its components.
    pub listens: OneOrMany<String>,
    /// Full names, or paths such as `../door`, of the entities whose `notify` it receives.
    pub observes: OneOrMany<String>,
    /// Makes this many, named `wolf[0]`, `wolf[1]` and so on.
    #[cfg_attr(feature = "cli", schemars(range(min = 0)))]
    pub count: Option<Spanned<i64>>,
    /// What to take out of inherited lists and maps. It comes before `add`.
    pub remove: Option<Box<Spanned<Edits>>>,
    /// What to put at the end of inherited lists, and into inherited maps.
    pub add: Option<Box<Spanned<Edits>>>,
}

/// Elements of an entity's lists and maps, each at the place where that list or map is written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Edits {
    /// For the fields of its components.
    pub components: Table<Table<Raw>>,
    /// The same for its children.
    pub children: Table<Edits>,
    /// Messages whose broadcasts it receives.
    pub listens: OneOrMany<String>,
    /// Entities whose `notify` it receives.
    pub observes: OneOrMany<String>,
}
