//! Small schemas that larger ones are made of.

use serde_json::{Map, Value as Json, json};

use crate::program::Declared;

pub(super) fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// A reference that can take a description: draft-07 ignores whatever stands beside `$ref`.
pub(super) fn wrapped(name: &str) -> Json {
    json!({ "allOf": [reference(name)] })
}

pub(super) fn nothing() -> Json {
    json!({ "not": {} })
}

pub(super) fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> Json {
    let names: Vec<&str> = names.collect();
    if names.is_empty() {
        return nothing();
    }
    json!({ "type": "string", "enum": names })
}

/// A table that may hold these names and no others.
pub(super) fn closed<'a>(entries: impl Iterator<Item = (&'a Declared, Json)>) -> Json {
    let mut properties = Map::new();
    for (declared, mut schema) in entries {
        let notes = [declared.doc.as_deref(), schema["description"].as_str()];
        let notes: Vec<&str> = notes.into_iter().flatten().collect();
        if !notes.is_empty() {
            schema["description"] = json!(notes.join("\n\n"));
        }
        properties.insert(declared.name.clone(), schema);
    }
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

pub(super) fn list_of(items: Json) -> Json {
    json!({ "type": "array", "items": items })
}

/// What a definition allows, or a list of that.
pub(super) fn one_or_many(name: &str) -> Json {
    json!({ "anyOf": [reference(name), list_of(reference(name))] })
}
