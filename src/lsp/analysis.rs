//! One world as the compiler last saw it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::documents::{Overlay, real_path, uri_of};
use super::index::Index;
use super::lines::{Lines, Range};
use crate::api::{Compiled, Loader};
use crate::check::Mentions;
use crate::diagnostic::{FileId, Problem, Span};
use crate::program::Program;

pub(super) struct File {
    pub real: PathBuf,
    pub uri: String,
    has_mark: bool,
    lines: OnceCell<Lines>,
}

pub(super) struct Analysis {
    pub root: String,
    pub program: Program,
    pub problems: Vec<Problem>,
    pub is_sound: bool,
    /// By file ID.
    pub files: Vec<File>,
    /// Left out where only diagnostics are wanted, which is after every edit.
    pub index: Option<Index>,
}

impl Analysis {
    pub fn plain(source: &Overlay, root: &str) -> Analysis {
        Analysis::new(source, root, &Mentions::default())
    }

    pub fn indexed(source: &Overlay, root: &str) -> Analysis {
        let mentions = Mentions::wanted();
        let mut analysis = Analysis::new(source, root, &mentions);
        analysis.index = Some(Index::new(&analysis.program, mentions.into_record()));
        analysis
    }

    fn new(source: &Overlay, root: &str, mentions: &Mentions) -> Analysis {
        let compiled = Compiled::new(&Loader::from_source(source, root), mentions);
        let files = compiled.program.sources.files().map(|file| {
            let real = real_path(&file.name);
            let open = source.documents.get(&real);
            File {
                uri: open.map_or_else(|| uri_of(&file.name), |document| document.uri.clone()),
                has_mark: open.is_some_and(|document| document.has_mark()),
                real,
                lines: OnceCell::new(),
            }
        });
        Analysis {
            root: root.to_owned(),
            files: files.collect(),
            program: compiled.program,
            problems: compiled.problems,
            is_sound: compiled.is_sound,
            index: None,
        }
    }

    pub fn file_id(&self, real: &Path) -> Option<FileId> {
        let at = self.files.iter().position(|file| file.real == real)?;
        Some(FileId(at as u32))
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub fn text(&self, id: FileId) -> &str {
        &self.program.sources.file(id).text
    }

    pub fn range(&self, span: Span) -> Range {
        let file = self.file(span.file);
        let lines = file
            .lines
            .get_or_init(|| Lines::new(self.text(span.file), file.has_mark));
        lines.range(span.range())
    }

    pub fn location(&self, span: Span) -> Value {
        json!({ "uri": self.file(span.file).uri, "range": self.range(span) })
    }

    /// `guards.toml:12`, for a message.
    pub fn place(&self, span: Span) -> String {
        let name = self.file(span.file).real.file_name().unwrap_or_default();
        format!("{}:{}", name.display(), self.range(span).start.line + 1)
    }
}
