//! Reading a root file and its includes into declarations.

use std::ops::RangeInclusive;

use super::{Spanned, WorldFile, reader};
use crate::diagnostic::{Code, Problems, SourceMap};
use crate::limits::Limits;
use crate::load::{self, Document, Include, Kind, Node, Source};

const NEWEST_FORMAT: i64 = 1;
const TICK_RATES: RangeInclusive<i64> = 1..=1000;
const ROOT_ONLY: [&str; 4] = ["world", "format", "tick_rate", "seed"];

/// The declarations of a whole world.
#[derive(Debug)]
pub(crate) struct Loaded {
    /// Each file after those that it includes, so the root is last. None if the root is unreadable.
    pub files: Vec<WorldFile>,
    /// Some file or top-level table could not be read, so names may be missing.
    pub incomplete: bool,
}

/// Reads `root` and all that it includes, and reports every problem of structure.
pub(crate) fn read(
    source: &dyn Source,
    root: &str,
    limits: &Limits,
    sources: &mut SourceMap,
    problems: &mut Problems,
) -> Loaded {
    let mut is_root = true;
    let (files, lacks_files) = load::load_all(
        source,
        root,
        limits,
        sources,
        problems,
        |document, problems| interpret(document, std::mem::take(&mut is_root), problems),
    );
    let incomplete = lacks_files || files.iter().any(lacks_names);
    Loaded { files, incomplete }
}

fn interpret(
    mut document: Document,
    is_root: bool,
    problems: &mut Problems,
) -> Option<(WorldFile, Vec<Include>)> {
    if refuse_newer_format(&document.root, problems) {
        return None;
    }
    let id = document.root.span.file;
    if !is_root {
        remove_root_keys(&mut document.root, problems);
    }
    let (file, findings) = reader::read_file(document.root, is_root);
    for problem in document.problems.into_iter().chain(findings.problems) {
        problems.push(problem);
    }
    let mut file = file?;
    file.file = id;
    check_range("format", &mut file.format, 1..=NEWEST_FORMAT, problems);
    check_range("tick_rate", &mut file.tick_rate, TICK_RATES, problems);
    let includes = file.include.iter().filter_map(|pattern| {
        Some(Include {
            pattern: pattern.get()?.clone(),
            span: pattern.span,
            is_tentative: false,
        })
    });
    let includes = includes.chain(findings.stray_includes).collect();
    Some((file, includes))
}

/// Nothing else is said about such a file: what looks wrong may be right in its format.
fn refuse_newer_format(root: &Node, problems: &mut Problems) -> bool {
    let Some(format) = root.pair("format").map(|pair| &pair.value) else {
        return false;
    };
    let version = match format.kind {
        Kind::Int(version) if version > NEWEST_FORMAT => version,
        _ => return false,
    };
    let message = format!("this file is in format {version}, which is too new");
    problems
        .report(Code::UnsupportedFormat, format.span, message)
        .help(format!(
            "update worldloom: this release reads format {NEWEST_FORMAT}"
        ));
    true
}

fn remove_root_keys(root: &mut Node, problems: &mut Problems) {
    let Kind::Table(pairs) = &mut root.kind else {
        return;
    };
    for pair in pairs.extract_if(.., |pair| ROOT_ONLY.contains(&&*pair.key)) {
        let message = format!("`{}` cannot be set in an included file", pair.key);
        problems
            .report(Code::MisplacedKey, pair.span, message)
            .help("it belongs in the root file only");
    }
}

/// Breaks a setting that is out of its range.
fn check_range(
    key: &str,
    setting: &mut Option<Spanned<i64>>,
    range: RangeInclusive<i64>,
    problems: &mut Problems,
) {
    if let Some(setting) = setting
        && let Some(value) = setting.value.take_if(|value| !range.contains(value))
    {
        let allowed = match range.into_inner() {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("from {least} to {most}"),
        };
        let message = format!("`{key}` must be {allowed}, not {value}");
        problems.report(Code::OutOfRange, setting.span, message);
    }
}

fn lacks_names(file: &WorldFile) -> bool {
    file.include.iter().any(|pattern| pattern.value.is_none())
        || file.enums.is_broken
        || file.records.is_broken
        || file.tables.is_broken
        || file.constants.is_broken
        || file.globals.is_broken
        || file.messages.is_broken
        || file.functions.is_broken
        || file.components.is_broken
        || file.prefabs.is_broken
        || file.entities.is_broken
}
