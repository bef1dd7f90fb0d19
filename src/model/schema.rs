//! The JSON Schema of the format, made from its declarations.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use super::WorldFile;
use super::reader::NARROWED;

/// The schema that every world file fits. It is draft-07, which TOML editors understand.
pub(crate) fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(generate);
    &SCHEMA
}

fn generate() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings
        .transforms
        .insert(0, Box::new(RecursiveTransform(tidy)));
    let generator = settings.into_generator();
    let mut schema = generator.into_root_schema_for::<WorldFile>().to_value();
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
    schema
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
