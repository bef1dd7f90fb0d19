//! What a mod's root file says about the mod.

use serde::Deserialize;

use super::{OneOrMany, Table, Text};

/// The keys of a mod's root file, beside those of any file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(transform = super::note_order::<Self>))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModKeys {
    /// The mod's name. It marks the mod's root file, and only that file may have it.
    #[serde(rename = "mod")]
    pub name: Option<Text>,
    /// The mod's version, as any text. A save records it.
    pub version: Option<Text>,
    /// Where the tools find the world when the mod is named alone. A game ignores it.
    pub base: Option<Text>,
    /// Mods that must be there. They go first.
    pub needs: OneOrMany<String>,
    /// Mods that go first, if they are there.
    pub after: OneOrMany<String>,
    /// Mods that go later, if they are there.
    pub before: OneOrMany<String>,
    /// Mods that cannot be there too.
    pub excludes: OneOrMany<String>,
    /// For each other mod, files to read last, only if it is there. That mod then goes first.
    pub with: Table<OneOrMany<String>>,
}

impl ModKeys {
    pub const KEYS: [&str; 8] = [
        "mod", "version", "base", "needs", "after", "before", "excludes", "with",
    ];
}
