//! The few source lines that miette draws for one place.
//!
//! miette is given an excerpt and never the file, because it scans its source from the start for
//! each label, panics on very long lines, counts columns in bytes and prints control characters raw.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::source_map::SourceFile;

/// Bytes of a long line that are kept on each side of the place.
const MARGIN: usize = 80;

#[derive(Clone, Debug)]
pub(super) struct Excerpt {
    name: String,
    text: String,
    /// The place within `text`. One that spans lines is cut at the end of its first.
    pub label: Range<usize>,
    /// The line and column of the place, from 0.
    position: (usize, usize),
    first_line: usize,
}

/// Text that is safe to write to a terminal: a control character becomes its picture.
pub(super) fn printable(text: &str) -> String {
    let picture = |letter: char| match letter {
        '\t' => letter,
        '\0'..='\x1f' => char::from_u32(0x2400 + letter as u32).unwrap_or('\u{fffd}'),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if letter.is_control() => '\u{fffd}',
        _ => letter,
    };
    text.chars().map(picture).collect()
}

impl Excerpt {
    pub fn new(file: &SourceFile, place: Range<usize>) -> Excerpt {
        let (line, column) = file.position(place.start);
        let whole = file.line(line).unwrap_or_default();
        let within = |offset: usize| {
            file.text
                .floor_char_boundary(offset.clamp(whole.start, whole.end))
        };
        let start = within(place.start);
        let end = within(place.end.clamp(start, start + 2 * MARGIN));
        let (from, to) = (within(start.saturating_sub(MARGIN)), within(end + MARGIN));

        let above = file
            .line(line - 1)
            .filter(|range| (1..2 * MARGIN).contains(&range.len()));
        let first_line = line - 1 - usize::from(above.is_some());
        let mut text = above.map_or(String::new(), |range| printable(&file.text[range]) + "\n");
        if from > whole.start {
            text.push('…');
        }
        text += &printable(&file.text[from..start]);
        let label_start = text.len();
        text += &printable(&file.text[start..end]);
        let label = label_start..text.len();
        text += &printable(&file.text[end..to]);
        text += if to < whole.end { "…\n" } else { "\n" };

        let position = (line - 1, column - 1);
        Excerpt {
            name: printable(&file.name),
            text,
            label,
            position,
            first_line,
        }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // Asked without context, the answer is what the header shows as line and column.
        let (range, (line, column)) = if lines_before + lines_after == 0 {
            (span.offset()..span.offset() + span.len(), self.position)
        } else {
            (0..self.text.len(), (self.first_line, 0))
        };
        let data = self
            .text
            .as_bytes()
            .get(range.clone())
            .ok_or(MietteError::OutOfBounds)?;
        let lines = data.iter().filter(|&&byte| byte == b'\n').count();
        let name = self.name.clone();
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            data,
            range.into(),
            line,
            column,
            lines,
        )))
    }
}
