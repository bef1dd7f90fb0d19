//! The files that are open in the editor, laid over those on disk.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::lines::{self, BYTE_ORDER_MARK, Position, Range};
use crate::load::{Folder, Source};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// The path of a `file:` URI on this machine, with `/` between its parts.
pub(super) fn path_of(uri: &str) -> Option<String> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest
        .strip_prefix("//localhost")
        .or(rest.strip_prefix("//"))
        .unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let below_top = path.strip_prefix('/')?;
    Some(if cfg!(windows) { below_top } else { &path }.to_owned())
}

pub(super) fn uri_of(path: &str) -> String {
    let escaped = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED);
    format!("file:///{escaped}")
}

/// A path as a [`Source`] takes it.
pub(super) fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The same for every path to one file, also before it is first saved.
pub(super) fn real_path(path: &str) -> PathBuf {
    let path = Path::new(path);
    let resolve = |above: &Path| {
        let (real, below) = (above.canonicalize().ok()?, path.strip_prefix(above).ok()?);
        Some(real.components().chain(below.components()).collect())
    };
    path.ancestors()
        .find_map(resolve)
        .unwrap_or_else(|| path.to_owned())
}

pub(super) struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub path: String,
    pub version: i64,
    pub text: String,
}

impl Document {
    pub fn edit(&mut self, range: Option<Range>, text: String) {
        let Some(range) = range else {
            self.text = text;
            return;
        };
        let [start, end] = [range.start, range.end].map(|at| lines::offset(&self.text, at));
        self.text.replace_range(start..end.max(start), &text);
    }

    pub fn has_mark(&self) -> bool {
        self.text.starts_with(BYTE_ORDER_MARK)
    }

    /// The text as the compiler sees it.
    pub fn content(&self) -> &str {
        self.text
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(&self.text)
    }

    /// An offset in [`Document::content`].
    pub fn offset(&self, position: Position) -> usize {
        let mark = self.text.len() - self.content().len();
        lines::offset(&self.text, position).saturating_sub(mark)
    }
}

/// By real path.
pub(super) type Documents = BTreeMap<PathBuf, Document>;

/// Texts that are being tried out, over open documents, over the disk.
pub(super) struct Overlay<'a> {
    pub documents: &'a Documents,
    pub trials: BTreeMap<PathBuf, String>,
}

impl Overlay<'_> {
    pub fn new(documents: &Documents) -> Overlay<'_> {
        Overlay {
            documents,
            trials: BTreeMap::new(),
        }
    }
}

impl Source for Overlay<'_> {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let real = real_path(path);
        let open = self.documents.get(&real).map(|document| &document.text);
        match self.trials.get(&real).or(open) {
            None => Folder::new("").read(path, max_bytes),
            Some(text) if text.len() as u64 > max_bytes => Err(ErrorKind::FileTooLarge.into()),
            Some(text) => Ok(text.as_bytes().to_vec()),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut names = Folder::new("").list(folder)?;
        let real = real_path(folder);
        let inside = self
            .documents
            .keys()
            .filter(|path| path.parent() == Some(&real));
        names.extend(inside.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())));
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        Ok(name_of(&real_path(path)))
    }
}
