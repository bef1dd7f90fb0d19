//! `worldloom schema`.

use std::path::PathBuf;

use serde_json::{Map, Value as Json, json};

use super::output::{Failure, Output, Verdict};
use super::roots;
use crate::model;
use crate::program::{Declared, Field, FieldId, Names, Program};
use crate::value::{Type, Value};

/// Each key that holds names: the definitions that have it, and the definition of its names.
const NAME_LISTS: [(&[&str], &str, &str); 5] = [
    (&["Component"], "requires", "ComponentName"),
    (&["Component"], "excludes", "ComponentName"),
    (&["Entity", "Prefab"], "without", "ComponentName"),
    (&["Entity", "Prefab"], "extends", "PrefabName"),
    (&["Component", "Entity", "Prefab"], "listens", "MessageName"),
];

/// Each key that holds a table of names, in the same form.
const NAME_TABLES: [(&[&str], &str, &str); 4] = [
    (&["Entity", "Prefab"], "components", "ComponentValues"),
    (&["Component", "State"], "on", "MessageHandlers"),
    (&["Component", "State"], "on_receipt", "MessageHandlers"),
    (&["Component"], "provides", "MessageHandlers"),
];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A world whose components, fields, messages and prefabs the schema is to know
    world: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict, Failure> {
    let schema = match &arguments.world {
        None => model::schema().clone(),
        Some(path) => match roots::load(&roots::only_root(path)?, output)? {
            Ok(world) => for_world(&world.program),
            Err(verdict) => return Ok(verdict),
        },
    };
    output.result(format_args!("{schema:#}"))?;
    Ok(Verdict::Fine)
}

fn for_world(program: &Program) -> Json {
    let mut schema = model::schema().clone();
    schema["title"] = json!(format!("The world `{}`", program.name));
    let definitions = &mut schema["definitions"];
    define_names(definitions, program);
    define_tables(definitions, program);
    for (owners, key, name) in NAME_LISTS {
        let list = json!({ "type": "array", "items": reference(name) });
        let either = json!({ "anyOf": [reference(name), list] });
        narrow(definitions, owners, key, &either);
    }
    for (owners, key, name) in NAME_TABLES {
        narrow(definitions, owners, key, &wrapped(name));
    }
    narrow_telegrams(definitions, program);
    schema
}

fn define_names(definitions: &mut Json, program: &Program) {
    let names = &program.names;
    definitions["ComponentName"] = one_of(names.components.names());
    definitions["MessageName"] = one_of(names.messages.names());
    definitions["PrefabName"] = one_of(names.prefabs.names());
    // They go by number, since a reference cannot hold every letter that a name can.
    for (index, declared) in program.enums.iter().enumerate() {
        definitions[format!("Enum{index}")] = one_of(declared.positions.names());
    }
}

fn define_tables(definitions: &mut Json, program: &Program) {
    let components = program.components.iter();
    definitions["ComponentValues"] =
        closed(components.map(|it| (&it.declared, values(program, &it.fields))));
    let handlers = &definitions["State"]["properties"]["on"]["additionalProperties"];
    definitions["Handlers"] = handlers.clone();
    let messages = program.messages.iter();
    definitions["MessageHandlers"] = closed(messages.map(|it| (&it.declared, wrapped("Handlers"))));
}

fn narrow_telegrams(definitions: &mut Json, program: &Program) {
    let name = wrapped("MessageName");
    narrow(definitions, &["Telegram"], "message", &name);
    let payloads = program.messages.iter().map(|message| {
        json!({
            "if": { "properties": { "message": { "const": message.declared.name } } },
            "then": { "properties": { "data": values(program, &message.fields) } },
        })
    });
    if !program.messages.is_empty() {
        definitions["Telegram"]["allOf"] = payloads.collect();
    }
}

/// Replaces the schema of a key, and keeps its description.
fn narrow(definitions: &mut Json, owners: &[&str], key: &str, schema: &Json) {
    for &owner in owners {
        let place = &mut definitions[owner]["properties"][key];
        let wide = std::mem::replace(place, schema.clone());
        if let Some(description) = wide.get("description") {
            place["description"] = description.clone();
        }
    }
}

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// A reference that can take a description: draft-07 ignores whatever stands beside `$ref`.
fn wrapped(name: &str) -> Json {
    json!({ "allOf": [reference(name)] })
}

fn nothing() -> Json {
    json!({ "not": {} })
}

fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> Json {
    let names: Vec<&str> = names.collect();
    if names.is_empty() {
        return nothing();
    }
    json!({ "type": "string", "enum": names })
}

/// A table that may hold these names and no others.
fn closed<'a>(entries: impl Iterator<Item = (&'a Declared, Json)>) -> Json {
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

/// No field is `required` here, since its value may be inherited.
fn values(program: &Program, fields: &Names<FieldId>) -> Json {
    let fields = fields.ids().map(|id| &program[id]);
    closed(fields.map(|field| (&field.declared, of_field(program, field))))
}

fn of_field(program: &Program, field: &Field) -> Json {
    let mut schema = of_type(&field.ty);
    let mut description = format!("`{}`", program.type_name(&field.ty));
    for (key, bound) in [("minimum", &field.min), ("maximum", &field.max)] {
        match bound {
            Some(Value::Int(number)) => schema[key] = json!(number),
            Some(Value::Float(number)) => schema[key] = json!(number),
            Some(Value::Duration(units)) => {
                description += &format!(", {key} {}", program.clock.format(*units));
            }
            _ => {}
        }
    }
    schema["description"] = json!(description);
    schema
}

fn of_type(ty: &Type) -> Json {
    let vector = |length: usize| {
        let number = json!({ "type": "number" });
        json!({ "type": "array", "items": number, "minItems": length, "maxItems": length })
    };
    match ty {
        Type::Bool => json!({ "type": "boolean" }),
        Type::Int => json!({ "type": "integer" }),
        Type::Float => json!({ "type": "number" }),
        Type::Record(_) => json!({ "type": "object" }),
        Type::Text | Type::Entity | Type::Prefab(_) | Type::Fn(_) => json!({ "type": "string" }),
        Type::Duration => json!({ "type": "string", "pattern": r"(s|min|h|frame)\s*$" }),
        Type::Vec2 => vector(2),
        Type::Vec3 => vector(3),
        Type::Enum(id) => wrapped(&format!("Enum{}", id.index())),
        Type::Timer | Type::Unknown => nothing(),
        Type::List(element) => json!({ "type": "array", "items": of_type(element) }),
        Type::Map(key, element) => json!({
            "type": "object",
            "propertyNames": of_type(key),
            "additionalProperties": of_type(element),
        }),
    }
}
