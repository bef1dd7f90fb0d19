//! The game, as the machine sees it.

use super::View;
use crate::program::{FieldId, MessageId};
use crate::state::Heap;
use crate::value::{EntityRef, FunctionId, Signature, Value, Word};

/// What a closure of the game is in the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Command,
    Get,
    Set,
}

/// A terminal command of the game's own, or one side of an attribute.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub object: String,
    pub name: String,
    pub role: Role,
    pub signature: Signature,
}

impl Offer {
    /// Why nobody could type it, if nobody could.
    pub fn refusal(&self) -> Option<String> {
        let is_awkward = |word: &&String| {
            word.is_empty()
                || word.starts_with(['#', ':'])
                || word
                    .contains(|letter: char| letter.is_whitespace() || "'\"()[]{}".contains(letter))
        };
        if let Some(word) = [&self.object, &self.name].into_iter().find(is_awkward) {
            return Some(format!("`{word}` is not one plain word"));
        }
        let is_reserved = self.role == Role::Command && matches!(self.name.as_str(), "get" | "set");
        is_reserved.then(|| format!("no command may be called `{}`", self.name))
    }
}

/// A value in the files that an expression there may read, and that may be an expression itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Written {
    Default(FieldId),
    Min(FieldId),
    Max(FieldId),
    /// With the position of its row.
    Cell(FieldId, u32),
}

/// Each `Err` says why the game refused. The defaults are those of no game at all.
pub(crate) trait Host {
    /// Calls a function that it supplies, with the words of the arguments. The result has the
    /// declared type.
    fn call(&mut self, _: FunctionId, _: &[Word], _: View) -> Result<Option<Value>, String> {
        Err("no game supplies this function".to_owned())
    }

    /// Whether the game provides the message of this name.
    fn provides(&self, _: &str) -> bool {
        false
    }

    /// The fields of the telegram that a new listener is to be sent, if any.
    fn greet(
        &mut self,
        _: MessageId,
        _: EntityRef,
        _: View,
    ) -> Result<Option<Vec<(FieldId, Value)>>, String> {
        Ok(None)
    }

    fn offers(&self) -> &[Offer] {
        &[]
    }

    /// Calls the closure at a position in [`Host::offers`].
    fn take_up(&mut self, _: usize, _: &[Value], _: View) -> Result<Option<Value>, String> {
        Err("no game offers this".to_owned())
    }

    /// While a world loads: the words of a value, unless it has yet to be worked out.
    fn written(&mut self, _: Written, _: &mut Heap) -> Option<Vec<Word>> {
        None
    }
}

/// No game at all.
pub(crate) struct StandIns;

impl Host for StandIns {}
