//! How today's mods differ from a save's, and which of the missing ones is behind a loss.

use std::collections::{HashMap, HashSet};

use crate::program::Program;
use crate::save::changes::{Changes, brief};
use crate::save::snapshot::{Mod, Thing};

/// How many missing mods each have a change to themselves. A forged list may be of any length.
const MOST_TOLD: usize = 256;
/// How many a loss names, when it could be the doing of any.
const MOST_SUSPECTS: usize = 3;

pub(super) struct Mods<'a> {
    /// They have the same names and versions, in the same order.
    pub are_same: bool,
    missing: Vec<&'a str>,
    /// The position of the missing mod that brought a thing, unless several did.
    bringers: HashMap<Thing, Option<usize>>,
}

fn title(name: &str, version: Option<&str>) -> String {
    match version {
        Some(version) => format!("the mod `{}` (version {})", brief(name), brief(version)),
        None => format!("the mod `{}`", brief(name)),
    }
}

fn new_version(name: &str, old: Option<&str>, new: Option<&str>) -> String {
    let old = title(name, old);
    match new {
        Some(new) => format!("{old} now has version {}", brief(new)),
        None => format!("{old} now has no version"),
    }
}

impl<'a> Mods<'a> {
    /// Notes each difference as a change.
    pub fn compare(saved: &'a [Mod], program: &Program, changes: &mut Changes) -> Mods<'a> {
        let old = saved.iter().map(|it| (&*it.name, it.version.as_deref()));
        let new = program.mods.iter().map(|it| (it.name(), it.version()));
        let mut mods = Mods {
            are_same: old.eq(new.clone()),
            missing: Vec::new(),
            bringers: HashMap::new(),
        };
        let (versions, mut kept) = (new.clone().collect::<HashMap<_, _>>(), HashSet::new());
        for it in saved {
            let (name, old) = (it.name.as_str(), it.version.as_deref());
            let Some(&new) = versions.get(name) else {
                changes.changed_mod(match mods.missing.len() < MOST_TOLD {
                    true => format!("{} is missing", title(name, old)),
                    false => "another mod is missing".to_owned(),
                });
                mods.note_missing(it);
                continue;
            };
            if kept.insert(name) && new != old {
                changes.changed_mod(new_version(name, old, new));
            }
        }
        for (name, version) in new.filter(|(name, _)| !kept.contains(name)) {
            changes.changed_mod(format!("{} is new", title(name, version)));
        }
        mods
    }

    fn note_missing(&mut self, missing: &'a Mod) {
        let position = Some(self.missing.len());
        self.missing.push(&missing.name);
        for &thing in &missing.things {
            let bringer = self.bringers.entry(thing).or_insert(position);
            if *bringer != position {
                *bringer = None;
            }
        }
    }

    /// The missing mod that brought one of these.
    pub fn bringer(&self, things: impl IntoIterator<Item = Thing>) -> Option<usize> {
        if self.bringers.is_empty() {
            return None;
        }
        let mut things = things.into_iter();
        things.find_map(|thing| *self.bringers.get(&thing)?)
    }

    /// The words that end a loss.
    pub fn blame(&self, bringer: Option<usize>) -> String {
        let quoted = |name: &&str| format!("`{}`", brief(name));
        if let Some(at) = bringer {
            let name = quoted(&self.missing[at]);
            return format!("; that came from the missing mod {name}");
        }
        let suspects = self.missing.iter().take(MOST_SUSPECTS);
        let mut names: Vec<String> = suspects.map(quoted).collect();
        if self.missing.len() > MOST_SUSPECTS {
            names.push(format!("{} more", self.missing.len() - MOST_SUSPECTS));
        }
        match names.as_slice() {
            [] => String::new(),
            [name] => format!("; the mod {name} is missing"),
            [names @ .., last] => format!("; the mods {} and {last} are missing", names.join(", ")),
        }
    }
}
