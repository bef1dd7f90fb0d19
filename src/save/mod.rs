//! Saving, restoring and reloading, as one mechanism.
//!
//! `capture` turns a running world into a `Snapshot`, which names everything and so stands without
//! the files. `envelope` turns that into bytes and back, `format1` migrates older bytes, `validate`
//! trusts none of it, and `rebuild` fits it to a program, which may have changed.

mod agenda;
mod capture;
mod changes;
mod checksum;
mod envelope;
mod file;
mod format1;
mod given;
mod lineage;
mod matching;
mod places;
mod radix;
mod rebuild;
mod renaming;
mod snapshot;
mod summary;
#[cfg(any(feature = "cli", test))]
mod text;
mod validate;

pub use changes::Change;
pub(crate) use checksum::checksum;
#[cfg(feature = "cli")]
pub(crate) use checksum::lens::{Aspect, Lens};
#[cfg(feature = "cli")]
pub(crate) use file::create_draft;
pub(crate) use file::write_whole;
pub(crate) use rebuild::{Rebuilt, rebuild};
pub(crate) use renaming::{find_merged, find_renamed};
pub use summary::{SaveSummary, SavedMod};
#[cfg(any(feature = "cli", test))]
pub(crate) use text::describe;
pub(crate) use validate::Checked;

use crate::limits::Limits;
use crate::run::View;

/// Why a save cannot be restored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    NotASave,
    CutShort,
    Damaged(&'static str),
    /// Its format version.
    Newer(u32),
    /// The names of its world and of ours.
    OtherWorld(String, String),
    /// It holds more than a limit allows.
    TooLarge(String),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Refusal::NotASave => f.write_str("this is not a worldloom save"),
            Refusal::CutShort => f.write_str("the save is cut short"),
            Refusal::Damaged(how) => write!(f, "the save is damaged: {how}"),
            Refusal::Newer(format) => write!(
                f,
                "the save has format {format}, which is newer than this release's {}",
                envelope::FORMAT
            ),
            Refusal::OtherWorld(saved, ours) => {
                let saved = changes::brief(saved);
                write!(
                    f,
                    "the state is from another world: `{saved}`, not `{ours}`"
                )
            }
            Refusal::TooLarge(why) => write!(f, "the save is too large: it {why}"),
        }
    }
}

pub(crate) fn to_bytes(view: View) -> Vec<u8> {
    envelope::seal(&capture::capture(view, true))
}

/// Leaves out the mods and where things were written, so that moving a comment changes nothing.
pub(crate) fn hash(view: View) -> u64 {
    envelope::checksum(&envelope::seal(&capture::capture(view, false)))
}

pub(crate) fn from_bytes(bytes: &[u8], limits: &Limits) -> Result<Checked, Refusal> {
    let (format, snapshot) = envelope::open(bytes)?;
    validate::validate(snapshot, format, limits)
}

/// What saving and then reading would give.
pub(crate) fn from_running(view: View, limits: &Limits) -> Result<Checked, Refusal> {
    validate::validate(capture::capture(view, true), envelope::FORMAT, limits)
}

#[cfg(test)]
mod tests;
