//! Tests of reading whole worlds into declarations.

mod declarations;
mod includes;
#[cfg(feature = "cli")]
mod schema;

use super::*;
use crate::diagnostic::{Problems, SourceMap};
use crate::limits::Limits;
use crate::load::{Files, Source};

struct Outcome {
    loaded: Loaded,
    /// The files' names, in the order loaded.
    names: Vec<String>,
    /// Each as `code [marked text] message; help`, sorted by place.
    problems: Vec<String>,
}

fn read_with(source: &dyn Source, root: &str, limits: Limits) -> Outcome {
    let (mut sources, mut problems) = (SourceMap::default(), Problems::default());
    let loaded = read(source, root, &limits, &mut sources, &mut problems);
    let mut problems = problems.into_vec();
    problems.sort_by_key(|problem| problem.span);
    let problems = problems.into_iter().map(|problem| {
        let (code, marked) = (problem.code.name(), sources.text(problem.span));
        let help = problem
            .help
            .map_or(String::new(), |help| format!("; {help}"));
        format!("{code} [{marked}] {}{help}", problem.message)
    });
    let name = |file: &WorldFile| sources.file(file.file).name.clone();
    Outcome {
        names: loaded.files.iter().map(name).collect(),
        problems: problems.collect(),
        loaded,
    }
}

/// Reads these files, of which the first is the root.
fn read_files(files: &[(&str, &str)]) -> Outcome {
    let add = |all: Files, (path, text): &(&str, &str)| all.with(path, text.to_string());
    let source = files.iter().fold(Files::new(), add);
    read_with(&source, files[0].0, Limits::default())
}

fn read_toml(text: &str) -> Outcome {
    read_files(&[("w.toml", text)])
}

impl Outcome {
    fn root(&self) -> &WorldFile {
        self.loaded.files.last().unwrap()
    }

    fn component(&self) -> &Component {
        self.root().components[0].value.get().unwrap()
    }

    #[track_caller]
    fn assert_problems(&self, starts: &[&str]) {
        let mut pairs = self.problems.iter().zip(starts);
        let is_match = pairs.all(|(problem, start)| problem.starts_with(start));
        assert!(
            is_match && self.problems.len() == starts.len(),
            "{:#?}",
            self.problems
        );
    }
}
