//! The schemas that allow a world's names and no others.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};

use super::pieces::{nothing, reference};
use crate::model::Verb;
use crate::program::{Declared, Program};
use crate::syntax::is_name;

const REMOVED: &str = "RemovedName";

/// What mods remove is no longer in the world but is still named in its files, so it passes for any name.
#[derive(Clone, Copy)]
pub(super) struct Naming {
    has_removed: bool,
}

impl Naming {
    pub fn define(program: &Program, definitions: &mut Json) -> Naming {
        let deeds = program.mods.iter().flat_map(|it| &it.deeds);
        let removals = deeds.filter(|deed| deed.verb == Verb::Remove);
        let removed: BTreeSet<&str> = removals.filter_map(|it| lost_name(&it.path)).collect();
        let has_removed = !removed.is_empty();
        if has_removed {
            definitions[REMOVED] = json!({ "type": "string", "enum": removed });
        }
        Naming { has_removed }
    }

    pub fn one_of<'a>(self, names: impl Iterator<Item = &'a str>) -> Json {
        let names: Vec<&str> = names.collect();
        let present = match names.is_empty() {
            true => nothing(),
            false => json!({ "type": "string", "enum": names }),
        };
        match self.has_removed {
            true => json!({ "anyOf": [present, reference(REMOVED)] }),
            false => present,
        }
    }

    /// A table that may hold these names and no others.
    pub fn closed<'a>(self, entries: impl Iterator<Item = (&'a Declared, Json)>) -> Json {
        let mut properties = Map::new();
        for (declared, mut schema) in entries {
            let notes = [declared.doc.as_deref(), schema["description"].as_str()];
            let notes: Vec<&str> = notes.into_iter().flatten().collect();
            if !notes.is_empty() {
                schema["description"] = json!(notes.join("\n\n"));
            }
            properties.insert(declared.name.clone(), schema);
        }
        let mut table = json!({ "type": "object", "additionalProperties": self.has_removed });
        if self.has_removed {
            table["propertyNames"] = self.one_of(properties.keys().map(String::as_str));
        }
        table["properties"] = properties.into();
        table
    }
}

/// The name at the end of a path that was removed. What an entry loses is still declared.
fn lost_name(path: &str) -> Option<&str> {
    let (above, name) = path.rsplit_once('.')?;
    let is_in_entry = above.starts_with("prefabs.") || above.starts_with("entities.");
    (is_name(name) && !is_in_entry).then_some(name)
}
