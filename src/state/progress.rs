//! How far a script has got, as one word of its row. The next word holds the locals that it keeps.

use crate::value::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    /// It has yet to start, or its state is not active.
    Idle,
    Finished,
    Failed,
    /// At this one of its waits.
    Waiting(usize),
}

impl Progress {
    /// Flags in the word of a wait: its condition is asked in every frame, and can come true while
    /// nothing else happens.
    pub const POLLED: Word = 1 << 32;
    pub const TIMED: Word = 1 << 33;
    /// The words that a script has in a row, and the offset of the second.
    pub const WORDS: usize = 2;
    pub const LOCALS: usize = 1;

    pub fn from_word(word: Word) -> Progress {
        match word as u32 {
            0 => Progress::Idle,
            1 => Progress::Finished,
            2 => Progress::Failed,
            later => Progress::Waiting(later as usize - 3),
        }
    }

    pub fn to_word(self) -> Word {
        match self {
            Progress::Idle => 0,
            Progress::Finished => 1,
            Progress::Failed => 2,
            Progress::Waiting(position) => position as Word + 3,
        }
    }
}
