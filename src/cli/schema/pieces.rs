//! Small schemas that larger ones are made of.

use serde_json::{Value as Json, json};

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

pub(super) fn list_of(items: Json) -> Json {
    json!({ "type": "array", "items": items })
}

/// What a definition allows, or a list of that.
pub(super) fn one_or_many(name: &str) -> Json {
    json!({ "anyOf": [reference(name), list_of(reference(name))] })
}
