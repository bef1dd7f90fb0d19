//! Following names to today's declarations: by name, then by `was`.

use std::collections::HashMap;

use crate::program::Declared;

/// What a name has become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Heir<T> {
    pub to: T,
    /// Another old name leads there too, and has the better claim.
    pub is_merged: bool,
}

/// For each old name, its position among the new declarations.
pub(crate) fn find_merged<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a Declared>,
) -> Vec<Option<Heir<usize>>> {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    let mut found = Vec::new();
    for name in old {
        unmatched.entry(name).or_insert(found.len());
        found.push(None);
    }
    let (mut strangers, mut renamed) = (Vec::new(), Vec::new());
    let mut give = |at: usize, to: usize, is_merged: bool| found[at] = Some(Heir { to, is_merged });
    for (position, declared) in new.enumerate() {
        match unmatched.remove(declared.name.as_str()) {
            Some(at) => give(at, position, false),
            None => strangers.push((position, declared)),
        }
        renamed.extend(declared.was.iter().map(|name| (position, name)));
    }
    for (position, declared) in strangers {
        let mut former = declared.was.iter();
        if let Some(at) = former.find_map(|name| unmatched.remove(name.as_str())) {
            give(at, position, false);
        }
    }
    for (position, name) in renamed {
        if let Some(at) = unmatched.remove(name.as_str()) {
            give(at, position, true);
        }
    }
    found
}

/// The same for things that cannot be merged: no two share a position.
pub(crate) fn find_renamed<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a Declared>,
) -> Vec<Option<usize>> {
    let heirs = find_merged(old, new).into_iter();
    heirs
        .map(|heir| Some(heir.filter(|heir| !heir.is_merged)?.to))
        .collect()
}

/// Each former name, with the first of some things that claims it.
pub(super) fn former_names<'a, T: Copy>(
    all: impl Iterator<Item = (T, &'a Declared)>,
) -> HashMap<&'a str, T> {
    let mut names = HashMap::new();
    for (id, declared) in all {
        for name in &declared.was {
            names.entry(name.as_str()).or_insert(id);
        }
    }
    names
}

pub(super) fn refusal_to_merge(subject: &str, new: &str) -> String {
    format!("`was` cannot merge {subject} into `{new}`, which has a saved state of its own")
}
