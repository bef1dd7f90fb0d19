//! One world, alone or with a mod, as the compiler last saw it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Range, Uri};

use super::documents::{Overlay, name_of, real_path, uri_of};
use super::index::Index;
use super::lines::Lines;
use crate::api::{Compiled, Loader};
use crate::check::{Mentions, Record};
use crate::diagnostic::{FileId, Problem, SourceMap, Span};
use crate::model;
use crate::mods::home::Finder;
use crate::program::Program;

pub(super) struct File {
    pub real: PathBuf,
    pub uri: String,
    /// It belongs to the root, and not to what a mod builds on.
    pub is_own: bool,
    has_mark: bool,
    lines: OnceCell<Lines>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Plain,
    Indexed,
}

/// What a root file is the root of.
pub(super) enum Role {
    World,
    /// With the roots of its world and of the other mods that were loaded.
    Mod(Vec<String>),
    /// A mod whose world was not found. Nothing but its root was read.
    Stray,
}

pub(super) struct Analysis {
    pub root: String,
    pub role: Role,
    pub program: Program,
    pub problems: Vec<Problem>,
    pub is_sound: bool,
    /// By file ID.
    pub files: Vec<File>,
    /// Left out where only diagnostics are wanted, which is after every edit.
    pub index: Option<Index>,
}

impl Analysis {
    /// A root as `check` tries it: a world once, and a mod also with each mod that it has a `with`
    /// for. Each is compiled only when it is asked for.
    pub fn all<'a>(
        source: &'a Overlay,
        root: &'a str,
        depth: Depth,
    ) -> impl Iterator<Item = Analysis> + 'a {
        let (mut stray, mut loads) = (None, Vec::new());
        if model::is_mod(source, root) {
            let mut sources = SourceMap::default();
            match Finder::default().find(source, root, &mut sources) {
                Ok(home) => {
                    let lists = [home.mods].into_iter().chain(home.pairings);
                    loads.extend(lists.map(|mods| (home.world.clone(), mods)));
                }
                Err(problem) => stray = Some(Analysis::stray(source, root, sources, problem)),
            }
        } else {
            loads.push((root.to_owned(), Vec::new()));
        }
        let compile = move |load| Analysis::compile(source, root, load, depth);
        stray.into_iter().chain(loads.into_iter().map(compile))
    }

    fn compile(
        source: &Overlay,
        root: &str,
        (world, mods): (String, Vec<String>),
        depth: Depth,
    ) -> Analysis {
        let mentions = match depth {
            Depth::Plain => Mentions::default(),
            Depth::Indexed => Mentions::wanted(),
        };
        let mut loader = Loader::from_source(source, &world);
        loader.refuses_empty_root = true;
        for path in &mods {
            loader = loader.mods_from(source, path);
        }
        let role = match mods.split_last() {
            Some((_, others)) => Role::Mod([&world].into_iter().chain(others).cloned().collect()),
            None => Role::World,
        };
        let mut analysis = Analysis::new(source, root, role, Compiled::new(&loader, &mentions));
        if depth == Depth::Indexed {
            analysis.index = Some(Index::new(&analysis.program, mentions.into_record()));
        }
        analysis
    }

    fn stray(source: &Overlay, root: &str, sources: SourceMap, problem: Problem) -> Analysis {
        let compiled = Compiled {
            program: Program {
                sources,
                ..Program::default()
            },
            problems: vec![problem],
            is_sound: false,
        };
        let mut analysis = Analysis::new(source, root, Role::Stray, compiled);
        analysis.index = Some(Index::new(&analysis.program, Record::default()));
        analysis
    }

    fn new(source: &Overlay, root: &str, role: Role, compiled: Compiled) -> Analysis {
        let (sources, real_root) = (&compiled.program.sources, real_path(root));
        let own = sources
            .files()
            .find(|file| file.mod_name.is_some() && real_path(&file.name) == real_root);
        let own_mod = own.and_then(|file| file.mod_name.clone());
        let files = sources.files().map(|file| {
            let real = real_path(&file.name);
            let open = source.documents.get(&real);
            File {
                uri: open.map_or_else(|| uri_of(&file.name), |document| document.uri.clone()),
                has_mark: open.is_some_and(|document| document.has_mark()),
                is_own: file.mod_name == own_mod,
                real,
                lines: OnceCell::new(),
            }
        });
        Analysis {
            root: root.to_owned(),
            role,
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

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri(span.file), self.range(span))
    }

    pub fn uri(&self, id: FileId) -> Uri {
        Uri(self.file(id).uri.clone())
    }

    /// The roots of all that a mod builds on.
    pub fn foundations(&self) -> &[String] {
        match &self.role {
            Role::Mod(roots) => roots,
            Role::World | Role::Stray => &[],
        }
    }

    /// `guards.toml:12`, for a message. Mods name their files alike, so those have their folder too.
    pub fn place(&self, span: Span) -> String {
        let is_in_mod = self.program.sources.file(span.file).mod_name.is_some();
        let has_folder = is_in_mod || matches!(self.role, Role::Stray);
        let name = short_name(&self.file(span.file).real, has_folder);
        format!("{name}:{}", self.range(span).start.line + 1)
    }
}

pub(super) fn short_name(path: &Path, with_folder: bool) -> String {
    let above = path.ancestors().nth(1 + usize::from(with_folder));
    let below = above.and_then(|above| path.strip_prefix(above).ok());
    name_of(below.unwrap_or(path))
}
