//! Finding the world files that a pattern matches.

use std::collections::{HashSet, VecDeque};
use std::io::{self, ErrorKind};

use globset::{GlobBuilder, GlobSet};

use super::path::join;
use super::{Format, Source};

/// The longest pattern for one name. `globset` recurses over a pattern's braces.
const LONGEST_PART: usize = 255;

#[derive(Debug)]
pub(super) enum GlobError {
    Pattern(String),
    Listing { folder: String, error: io::Error },
}

pub(super) fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// The world files that `pattern` matches, starting from `base`, sorted by path.
pub(super) fn expand(
    source: &dyn Source,
    base: &str,
    pattern: &str,
) -> Result<Vec<String>, GlobError> {
    let mut parts: Vec<&str> = pattern.split('/').collect();
    parts.dedup_by(|next, last| *next == "**" && *last == "**");
    if parts.last() == Some(&"**") {
        parts.push("*");
    }
    let name = parts.pop().unwrap_or_default();
    let mut folders = vec![base.to_owned()];
    for part in parts {
        let found = if has_wildcard(part) && part != "**" {
            matches_in(source, &folders, part, |name| name.strip_suffix('/'))?
        } else if part == "**" {
            folders
        } else {
            folders.iter().map(|folder| join(folder, part)).collect()
        };
        folders = distinct_folders(source, found, part == "**")?;
    }
    let mut files = matches_in(source, &folders, name, |name| {
        Format::of(name).map(|_| name)
    })?;
    files.sort_unstable();
    Ok(files)
}

/// The paths in `folders` whose names `select` keeps and `part` matches.
fn matches_in(
    source: &dyn Source,
    folders: &[String],
    part: &str,
    select: fn(&str) -> Option<&str>,
) -> Result<Vec<String>, GlobError> {
    if part.len() > LONGEST_PART {
        return Err(GlobError::Pattern("it is too long".to_owned()));
    }
    let glob = GlobBuilder::new(part).backslash_escape(false).build();
    // A set gives an error where a lone matcher would panic.
    let matcher = glob
        .and_then(|glob| GlobSet::new([glob]))
        .map_err(|error| GlobError::Pattern(error.kind().to_string()))?;
    let mut found = Vec::new();
    for folder in folders {
        let names = visible_names(source, folder)?;
        let selected = names.iter().filter_map(|name| select(name));
        let matching = selected.filter(|name| matcher.is_match(name));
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
        let found = |pattern| expand(&files, "w", pattern).unwrap().join(" ");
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
