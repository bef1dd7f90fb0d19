//! Between byte offsets and the protocol's positions, which count UTF-16 units.

use gen_lsp_types::{Position, Range};

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Where each line starts. For the protocol a lone `\r` ends one too.
fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let is_end = |&(at, &byte): &(usize, &u8)| {
        byte == b'\n' || byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')
    };
    let ends = bytes.iter().enumerate().filter(is_end);
    std::iter::once(0).chain(ends.map(|(at, _)| at + 1))
}

/// A position past the end of its line means that end, and one past the last line the text's.
pub(super) fn offset(text: &str, position: Position) -> usize {
    let Some(start) = line_starts(text).nth(position.line as usize) else {
        return text.len();
    };
    let mut units = 0;
    for (at, letter) in text[start..].char_indices() {
        units += letter.len_utf16();
        if units > position.character as usize || matches!(letter, '\r' | '\n') {
            return start + at;
        }
    }
    text.len()
}

/// Finds the positions of many offsets in one text.
pub(super) struct Lines {
    starts: Vec<usize>,
    /// The end of each character beyond ASCII, and by how much bytes outnumber units up to there.
    surpluses: Vec<(usize, usize)>,
    /// The editor's copy starts with a byte order mark, which the offsets leave out.
    has_mark: bool,
}

impl Lines {
    pub fn new(text: &str, has_mark: bool) -> Lines {
        let mut surplus = 0;
        let wide = text.char_indices().filter(|(_, letter)| !letter.is_ascii());
        let surpluses = wide.map(|(at, letter)| {
            surplus += letter.len_utf8() - letter.len_utf16();
            (at + letter.len_utf8(), surplus)
        });
        Lines {
            starts: line_starts(text).collect(),
            surpluses: surpluses.collect(),
            has_mark,
        }
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = self.surpluses.partition_point(|&(end, _)| end <= offset);
        offset - self.surpluses[..passed].last().map_or(0, |last| last.1)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let units = self.units_before(offset) - self.units_before(self.starts[line]);
        Position {
            line: line as u32,
            character: units as u32 + u32::from(line == 0 && self.has_mark),
        }
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }
}
