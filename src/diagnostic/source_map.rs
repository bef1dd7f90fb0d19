//! The text of every loaded file, and byte ranges within it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Bytes between two entries of the character index, which bounds the cost of finding a column.
const BLOCK: usize = 256;

/// A file in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        let narrow = |offset: usize| u32::try_from(offset).unwrap_or(u32::MAX);
        Span {
            file,
            start: narrow(range.start),
            end: narrow(range.end),
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One file's name and decoded text.
#[derive(Debug)]
pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
    /// The mod that it belongs to.
    pub mod_name: Option<Arc<str>>,
    /// It is no file, but bare actions or an expression from the command line.
    pub is_typed: bool,
    /// Built on the first problem: a sound file never needs it.
    index: OnceLock<LineIndex>,
}

#[derive(Debug)]
struct LineIndex {
    line_starts: Vec<usize>,
    chars_before_block: Vec<usize>,
}

fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl SourceFile {
    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| {
            let mut line_starts = vec![0];
            line_starts.extend(self.text.match_indices('\n').map(|(at, _)| at + 1));
            let mut chars_before_block = vec![0];
            let mut chars = 0;
            for block in self.text.as_bytes().chunks(BLOCK) {
                chars += count_chars(block);
                chars_before_block.push(chars);
            }
            LineIndex {
                line_starts,
                chars_before_block,
            }
        })
    }

    fn chars_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK;
        let rest = &self.text.as_bytes()[block * BLOCK..offset];
        self.index().chars_before_block[block] + count_chars(rest)
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let starts = &self.index().line_starts;
        let line = starts.partition_point(|&start| start <= offset);
        let column = self.chars_before(offset) - self.chars_before(starts[line - 1]);
        (line, column + 1)
    }

    /// The line from 1, and the bytes into it. Neither depends on what ends the lines.
    pub fn line_and_byte(&self, offset: u32) -> [u32; 2] {
        let starts = &self.index().line_starts;
        let line = starts.partition_point(|&start| start <= offset as usize);
        [line as u32, offset - starts[line - 1] as u32]
    }

    /// The reverse of [`SourceFile::line_and_byte`].
    pub fn offset(&self, [line, byte]: [u32; 2]) -> Option<usize> {
        let start = self
            .index()
            .line_starts
            .get((line as usize).checked_sub(1)?)?;
        start.checked_add(byte as usize)
    }

    /// The bytes of a line, counted from 1, without its line end.
    pub fn line(&self, line: usize) -> Option<Range<usize>> {
        let starts = &self.index().line_starts;
        let start = *starts.get(line.checked_sub(1)?)?;
        let end = starts.get(line).copied().unwrap_or(self.text.len());
        let content = self.text[start..end].trim_end_matches(['\n', '\r']);
        Some(start..start + content.len())
    }
}

/// Every file of a world.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    files: Vec<Arc<SourceFile>>,
    bytes: u64,
    /// Whose files are being added.
    mod_name: Option<Arc<str>>,
}

impl SourceMap {
    pub fn add(&mut self, name: String, text: String) -> FileId {
        self.push(SourceFile {
            name,
            text,
            mod_name: self.mod_name.clone(),
            is_typed: false,
            index: OnceLock::new(),
        })
    }

    /// Text that is typed again is kept only once.
    #[cfg(feature = "cli")]
    pub fn add_typed(&mut self, name: &str, text: &str) -> FileId {
        let is_same = |file: &SourceFile| file.is_typed && file.text == text && file.name == name;
        if let Some(at) = self.files().position(is_same) {
            return FileId(at as u32);
        }
        self.push(SourceFile {
            name: name.to_owned(),
            text: text.to_owned(),
            mod_name: None,
            is_typed: true,
            index: OnceLock::new(),
        })
    }

    fn push(&mut self, file: SourceFile) -> FileId {
        self.bytes += file.text.len() as u64;
        self.files.push(Arc::new(file));
        FileId(self.files.len() as u32 - 1)
    }

    /// The files that are added from now on are those of a mod.
    pub fn begin_mod(&mut self, name: &str) {
        self.mod_name = Some(name.into());
    }

    /// The files that are added from now on are those of no mod.
    #[cfg(feature = "cli")]
    pub fn end_mods(&mut self) {
        self.mod_name = None;
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// The size of all its files.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn file(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|file| &**file)
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_on_lines_of_any_length() {
        let mut sources = SourceMap::default();
        let text = format!("a\r\n{}x", "ż".repeat(1000));
        let id = sources.add("f".into(), text);
        let file = sources.file(id);
        assert_eq!(file.position(0), (1, 1));
        assert_eq!(file.position(2003), (2, 1001));
        assert_eq!(file.position(usize::MAX), (2, 1002));
        assert_eq!(file.line(1), Some(0..1));
        assert_eq!(file.line(3), None);
    }
}
