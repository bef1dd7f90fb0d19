//! What a save says of itself, without any world.

use super::{Refusal, envelope};

/// What a game needs to know of a save before it loads a world to restore it in.
///
/// The names are as the save has them, so treat them as a stranger's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveSummary {
    world: String,
    mods: Vec<SavedMod>,
}

/// A mod that was loaded when a save was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedMod {
    name: String,
    version: Option<String>,
}

impl SaveSummary {
    pub(crate) fn new(save: &[u8]) -> Result<SaveSummary, Refusal> {
        let (_, snapshot) = envelope::open(save)?;
        let mods = snapshot.mods.into_iter().map(|it| SavedMod {
            name: it.name,
            version: it.version,
        });
        Ok(SaveSummary {
            world: snapshot.world,
            mods: mods.collect(),
        })
    }

    /// The name of its world.
    pub fn world(&self) -> &str {
        &self.world
    }

    /// Its mods, in the order that they were loaded.
    pub fn mods(&self) -> impl ExactSizeIterator<Item = &SavedMod> {
        self.mods.iter()
    }
}

impl SavedMod {
    /// The mod's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version that it had, if any.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }
}
