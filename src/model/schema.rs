//! The JSON Schema of the format, made from its declarations.

use std::borrow::Cow;
use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::reader::NARROWED;
use super::{Field, Form, Handler, List, Method, OneOrMany, Raw, Spanned, Table, WorldFile};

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

/// Gives a wrapper a schema that stands in its place, with no definition of its own.
macro_rules! inline_schema {
    (<$($item:ident)?> $wrapper:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($item: JsonSchema)?> JsonSchema for $wrapper {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(<T> Spanned<T>, |generator| generator.subschema_for::<T>());
inline_schema!(<T> List<T>, |generator| generator.subschema_for::<Vec<T>>());
inline_schema!(<T> Table<T>, |generator| json_schema!({
    "type": "object",
    "additionalProperties": generator.subschema_for::<T>(),
}));
inline_schema!(<T> OneOrMany<T>, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()],
}));
inline_schema!(<> Raw, |_| json_schema!({
    "type": ["boolean", "number", "string", "array", "object"],
    // Without this, tombi's strict mode warns of every key.
    "additionalProperties": true,
}));
inline_schema!(<> Form<Field>, |generator| json_schema!({
    "anyOf": [{ "type": ["boolean", "number", "string"] }, generator.subschema_for::<Field>()],
}));
inline_schema!(<> Form<Method>, |generator| text_or::<Method>(generator));
inline_schema!(<> Form<Handler>, |generator| text_or::<Handler>(generator));

fn text_or<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] })
}
