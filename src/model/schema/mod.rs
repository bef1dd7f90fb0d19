//! The JSON Schema of the format, made from its declarations.

mod edits;
mod order;
mod wrappers;

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::reader::NARROWED;
use super::{ModKeys, Verb, WorldFile, is_for_worlds_only};
pub(crate) use edits::add_edits;
pub(crate) use order::keys_in_order;
pub(super) use order::note_order;

/// The schema that every file of a world or a mod fits. It is draft-07, which TOML editors understand.
pub(crate) fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        let mut schema = schema_without_edits();
        add_edits(&mut schema, |_, _| {});
        schema
    });
    &SCHEMA
}

fn generate<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings
        .transforms
        .insert(0, Box::new(RecursiveTransform(tidy)));
    let generator = settings.into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

/// What [`add_edits`] starts from.
pub(crate) fn schema_without_edits() -> Value {
    let mut schema = generate::<WorldFile>();
    schema["title"] = json!("A worldloom world");
    schema["x-tombi-toml-version"] = json!("v1.1.0");
    for narrowed in &NARROWED {
        let mut definition = schema["definitions"][narrowed.wide_name].clone();
        if let Some(keys) = definition["properties"].as_object_mut() {
            keys.retain(|key, _| !narrowed.without.contains(&key.as_str()));
        }
        schema["definitions"][narrowed.name] = definition;
        redirect(&mut schema, narrowed.owner, narrowed.name, false);
    }
    add_mod_keys(&mut schema);
    schema
}

fn add_mod_keys(schema: &mut Value) {
    let mod_keys = generate::<ModKeys>();
    for key in ModKeys::KEYS {
        schema["properties"][key] = mod_keys["properties"][key].clone();
        if key != "mod" {
            schema["dependencies"][key] = json!(["mod"]);
        }
    }
    schema["properties"]["mod"]["minLength"] = json!(1);
    let of_mods = ["mod"].into_iter().chain(Verb::EDITS.map(Verb::word));
    let has_one: Value = of_mods.map(|key| json!({ "required": [key] })).collect();
    for key in WorldFile::ROOT_ONLY {
        if is_for_worlds_only(key) {
            schema["dependencies"][key] = json!({ "not": { "anyOf": has_one } });
        }
    }
}

/// Drops `null`, which TOML cannot write, and the line breaks of doc comments.
fn tidy(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            schema.insert("type".to_owned(), only);
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

/// Makes every reference below the key `owner` lead to the definition `name`.
fn redirect(schema: &mut Value, owner: &str, name: &str, is_below: bool) {
    match schema {
        Value::Object(keys) => {
            for (key, value) in keys {
                if is_below && key == "$ref" {
                    *value = json!(format!("#/definitions/{name}"));
                }
                redirect(value, owner, name, is_below || key == owner);
            }
        }
        Value::Array(items) => {
            for item in items {
                redirect(item, owner, name, is_below);
            }
        }
        _ => {}
    }
}
