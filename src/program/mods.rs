//! The mods that a world was loaded with.

use crate::diagnostic::Span;
pub(crate) use crate::model::Verb;

/// A mod that is part of a [`World`](crate::World).
#[derive(Clone, Debug)]
pub struct Mod {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    /// Where its name is written.
    pub(crate) span: Span,
    /// In the order that they were done.
    pub(crate) deeds: Vec<Deed>,
}

/// One declaration or edit of a mod.
#[derive(Clone, Debug)]
pub(crate) struct Deed {
    pub verb: Verb,
    /// The keys that lead to it, such as `prefabs.crab.order`.
    pub path: String,
    pub span: Span,
}

impl Mod {
    /// Its `mod`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its `version`, if it has one.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }
}
