//! Finding the world files that a pattern matches.

use std::collections::{HashSet, VecDeque};
use std::io::{self, ErrorKind};

use globset::GlobBuilder;
use regex_automata::meta::Regex;

use super::path::join;
use super::{Format, Source};

/// The longest pattern for one name. `globset` recurses over a pattern's braces.
const LONGEST_PART: usize = 255;

#[derive(Debug)]
pub(super) enum GlobError {
    Pattern(String),
    Listing { folder: String, error: io::Error },
}

/// What a pattern finds. Both lists are sorted by path.
#[derive(Debug, Default)]
pub(super) struct Matches {
    pub files: Vec<String>,
    /// Files that would match but for a slip in how their names end.
    pub near_misses: Vec<String>,
}

pub(super) fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// The world files that `pattern` matches, starting from `base`.
pub(super) fn expand(source: &dyn Source, base: &str, pattern: &str) -> Result<Matches, GlobError> {
    let mut parts: Vec<&str> = pattern.split('/').collect();
    parts.dedup_by(|next, last| *next == "**" && *last == "**");
    if parts.last() == Some(&"**") {
        parts.push("*");
    }
    let name = parts.pop().unwrap_or_default();
    let mut folders = vec![base.to_owned()];
    for part in parts {
        let found = if has_wildcard(part) && part != "**" {
            folders_in(source, &folders, &matcher(part)?)?
        } else if part == "**" {
            folders
        } else {
            folders.iter().map(|folder| join(folder, part)).collect()
        };
        folders = distinct_folders(source, found, part == "**")?;
    }
    let matcher = matcher(name)?;
    let mut found = Matches::default();
    for folder in &folders {
        for name in visible_names(source, folder)? {
            if Format::of(&name).is_some() && matcher.is_match(&name) {
                found.files.push(join(folder, &name));
            } else if meant_names(&name).iter().any(|it| matcher.is_match(it)) {
                found.near_misses.push(join(folder, &name));
            }
        }
    }
    found.files.sort_unstable();
    found.near_misses.sort_unstable();
    Ok(found)
}

/// The pattern in which brackets and braces stand for themselves.
pub(super) fn with_plain_brackets(pattern: &str) -> String {
    let escaped = pattern.chars().map(|letter| match letter {
        '[' | '{' | '}' => format!("[{letter}]"),
        _ => letter.to_string(),
    });
    escaped.collect()
}

/// The names that a file may have been meant to have, if its own nearly ends as a world file's does.
fn meant_names(name: &str) -> Vec<String> {
    let (stem, ending) = match name.rsplit_once('.') {
        // Some editors add this unasked. An ending such as `.bak` is there on purpose.
        Some((whole, added)) if added.eq_ignore_ascii_case("txt") => whole.rsplit_once('.'),
        parts => parts,
    }
    .unwrap_or_default();
    let ending = ending.to_ascii_lowercase();
    let is_backup_or_folder = ending.ends_with(['~', '_', '/']);
    let is_near = |meant: &&str| !is_backup_or_folder && strsim::osa_distance(&ending, meant) <= 1;
    let endings = ["toml", "ron"].into_iter().filter(is_near);
    let cases = endings.flat_map(|ending| [ending.to_owned(), ending.to_ascii_uppercase()]);
    cases.map(|ending| format!("{stem}.{ending}")).collect()
}

/// Matches one name against one part of a pattern.
fn matcher(part: &str) -> Result<Regex, GlobError> {
    if part.len() > LONGEST_PART {
        return Err(GlobError::Pattern("it is too long".to_owned()));
    }
    let glob = GlobBuilder::new(part).backslash_escape(false).build();
    let glob = glob.map_err(|error| GlobError::Pattern(error.kind().to_string()))?;
    Regex::new(&over_characters(glob.regex()))
        .map_err(|_| GlobError::Pattern("it is nested too deeply".to_owned()))
}

/// `globset` writes an expression over bytes, in which `?` and `[ó]` match only half of an `ó`.
fn over_characters(expression: &str) -> String {
    let mut pieces = expression.trim_start_matches("(?-u)").split("\\x");
    let mut bytes = format!("(?s){}", pieces.next().unwrap_or_default()).into_bytes();
    for (hex, rest) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(hex, 16));
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn folders_in(
    source: &dyn Source,
    folders: &[String],
    matcher: &Regex,
) -> Result<Vec<String>, GlobError> {
    let mut found = Vec::new();
    for folder in folders {
        let names = visible_names(source, folder)?;
        let inner = names.iter().filter_map(|name| name.strip_suffix('/'));
        let matching = inner.filter(|name| matcher.is_match(*name));
        found.extend(matching.map(|name| join(folder, name)));
    }
    Ok(found)
}

/// Each folder once, however many links lead to it, and with `descend` all those below too.
fn distinct_folders(
    source: &dyn Source,
    folders: Vec<String>,
    descend: bool,
) -> Result<Vec<String>, GlobError> {
    let mut waiting = VecDeque::from(folders);
    let mut seen = HashSet::new();
    let mut distinct = Vec::new();
    while let Some(folder) = waiting.pop_front() {
        let identity = unless_missing(source.identity(&folder), &folder)?;
        if !identity.is_some_and(|identity| seen.insert(identity)) {
            continue;
        }
        if descend {
            let names = visible_names(source, &folder)?;
            let inner = names.iter().filter(|name| name.ends_with('/'));
            waiting.extend(inner.map(|name| join(&folder, name)));
        }
        distinct.push(folder);
    }
    Ok(distinct)
}

fn visible_names(source: &dyn Source, folder: &str) -> Result<Vec<String>, GlobError> {
    let mut names = unless_missing(source.list(folder), folder)?.unwrap_or_default();
    names.retain(|name| !name.starts_with('.'));
    names.sort_unstable();
    Ok(names)
}

/// A folder that is not there just matches nothing.
fn unless_missing<T>(result: io::Result<T>, folder: &str) -> Result<Option<T>, GlobError> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => {
            let folder = if folder.is_empty() { "." } else { folder }.to_owned();
            Err(GlobError::Listing { folder, error })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Files;
    use super::*;

    #[test]
    fn matches_are_sorted_visible_world_files() {
        let paths = "w/b.toml w/a.RON w/.c.toml w/d.txt w/in/e.toml w/in/deep/f.ron w/.git/g.toml";
        let files = paths
            .split(' ')
            .fold(Files::new(), |all, path| all.with(path, ""));
        let found = |pattern| expand(&files, "w", pattern).unwrap().files.join(" ");
        assert_eq!(found("*"), "w/a.RON w/b.toml");
        assert_eq!(found("**/*.toml"), "w/b.toml w/in/e.toml");
        assert_eq!(found("in/**"), "w/in/deep/f.ron w/in/e.toml");
        assert_eq!(found("*/e.toml"), "w/in/e.toml");
        assert_eq!(found("../w/{a,b}.toml"), "w/b.toml");
        assert_eq!(found("none/*"), "");
        assert!(matches!(
            expand(&files, "w", "[a"),
            Err(GlobError::Pattern(_))
        ));
    }
}
