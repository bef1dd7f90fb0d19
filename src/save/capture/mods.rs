//! The mods, and what each has brought to the catalog.

use std::collections::{BTreeSet, HashMap};

use super::catalog::Cataloguer;
use crate::program::Program;
use crate::save::snapshot::{Mod, Thing};

pub(super) fn capture(program: &Program, catalog: &mut Cataloguer) -> Vec<Mod> {
    if program.mods.is_empty() {
        return Vec::new();
    }
    let mut brought: HashMap<&str, BTreeSet<Thing>> = HashMap::new();
    for (thing, span) in catalog.things() {
        if let Some(name) = program.sources.file(span.file).mod_name.as_deref() {
            brought.entry(name).or_default().insert(thing);
        }
    }
    let mods = program.mods.iter().map(|it| Mod {
        name: it.name().to_owned(),
        version: it.version().map(str::to_owned),
        things: brought.remove(it.name()).into_iter().flatten().collect(),
    });
    mods.collect()
}
