//! What a restore had to change, with like changes to many entities told once.

use std::fmt;

use indexmap::IndexMap;

use crate::diagnostic::one_line;

/// Bytes of a saved name that are shown.
const LONGEST_SHOWN: usize = 200;

/// A saved name may be of any length, and may be told for every entity.
pub(super) fn brief(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_SHOWN)]
}

/// The wording of a wait has a space between every two tokens, which nobody would write.
pub(super) fn spoken(wording: &str) -> String {
    let tight = [
        (" . ", "."),
        (" ( ", "("),
        (" [ ", "["),
        (" )", ")"),
        (" ]", "]"),
        (" ,", ","),
    ];
    let tighten = |text: String, (loose, tight)| text.replace(loose, tight);
    tight.into_iter().fold(brief(wording).to_owned(), tighten)
}

/// One way in which a restored state differs from the saved one, because the files have changed.
///
/// It prints as a line for people to read, whose wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    text: String,
    kind: Kind,
    /// The first entity that it concerns.
    example: Option<String>,
    count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// A mod is missing, new or of another version.
    Mod,
    Harmless,
    Loss,
}

impl Change {
    /// Whether something that was saved has been dropped or reset.
    pub fn is_loss(&self) -> bool {
        self.kind == Kind::Loss
    }

    pub(crate) fn is_of_a_mod(&self) -> bool {
        self.kind == Kind::Mod
    }

    /// How many entities or pending things it concerns.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {}",
            if self.is_loss() { "lost" } else { "changed" },
            self.text
        )?;
        match (&self.example, self.count) {
            (None, 1) => Ok(()),
            (None, count) => write!(f, " ({count} of them)"),
            (Some(name), 1) => write!(f, " (`{name}`)"),
            (Some(name), count) => write!(f, " (`{name}` and {} more)", count - 1),
        }
    }
}

/// Keyed by their text, and by the missing mod behind a loss. The saved entity or the thing that
/// they concern is named only once.
#[derive(Default)]
pub(super) struct Changes(IndexMap<(String, Option<usize>), Change>);

impl Changes {
    pub fn changed(&mut self, text: String, example: impl FnOnce() -> Option<String>) {
        self.note((text, None), Kind::Harmless, String::new, example);
    }

    pub fn changed_mod(&mut self, text: String) {
        self.note((text, None), Kind::Mod, String::new, || None);
    }

    /// `blame` gives the words that follow the text.
    pub fn lost(
        &mut self,
        text: String,
        bringer: Option<usize>,
        blame: impl FnOnce() -> String,
        example: impl FnOnce() -> Option<String>,
    ) {
        self.note((text, bringer), Kind::Loss, blame, example);
    }

    fn note(
        &mut self,
        key: (String, Option<usize>),
        kind: Kind,
        ending: impl FnOnce() -> String,
        example: impl FnOnce() -> Option<String>,
    ) {
        let change = self.0.entry(key).or_insert_with_key(|(text, _)| Change {
            text: one_line(&format!("{text}{}", ending())),
            kind,
            example: example().map(|name| one_line(&name)),
            count: 0,
        });
        change.count += 1;
    }

    pub fn into_list(self) -> Vec<Change> {
        self.0.into_values().collect()
    }
}
