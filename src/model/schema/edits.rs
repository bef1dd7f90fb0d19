//! The schemas of a mod's `change`, `add` and `remove`, derived from that of a world file.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::model::{Verb, WorldFile};

const CHOICES: [&str; 3] = ["anyOf", "oneOf", "allOf"];
const DEFINITIONS: &str = "#/definitions/";

/// Adds the three edits to the schema of a file. `narrow` may first restrict the top-level keys that
/// each is derived from.
pub(crate) fn add_edits(schema: &mut Value, narrow: impl Fn(Verb, &mut Value)) {
    let section = |key: &str| (key.to_owned(), schema["properties"][key].clone());
    let sections = Value::Object(WorldFile::SECTIONS.into_iter().map(section).collect());
    let mut deriver = Deriver {
        originals: &schema["definitions"],
        derived: Map::new(),
    };
    let edits = Verb::EDITS.map(|verb| {
        let mut keys = sections.clone();
        narrow(verb, &mut keys);
        let shape = json!({ "type": "object", "additionalProperties": false, "properties": keys });
        let mut edit = match verb {
            Verb::Remove => deriver.removal(&shape),
            _ => deriver.table(&shape, Deriver::partial),
        };
        edit["description"] = json!(description(verb));
        (verb.word(), edit)
    });
    for (name, definition) in deriver.derived {
        schema["definitions"][name] = definition;
    }
    for (key, edit) in edits {
        schema["properties"][key] = edit;
    }
}

fn description(verb: Verb) -> &'static str {
    match verb {
        Verb::Remove => {
            "In a mod: what to take out, in the shape of a world file. A list at a table names \
            keys, and a list at a list names elements."
        }
        Verb::Add => {
            "In a mod: what to add to declarations that exist, in the shape of a world file. A list \
            is appended to, handlers go in front, and actions run after those that are there."
        }
        Verb::Change | Verb::Declare => {
            "In a mod: values that replace those that are there, in the shape of a world file. \
            Every name on the way must exist."
        }
    }
}

struct Deriver<'a> {
    originals: &'a Value,
    derived: Map<String, Value>,
}

/// Gives the schema that stands for another in an edit.
type Rule<'a> = fn(&mut Deriver<'a>, &Value) -> Value;

fn referred(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix(DEFINITIONS)
}

fn choices(schema: &Value) -> Option<(&'static str, &Vec<Value>)> {
    let list = |key| Some((key, schema[key].as_array()?));
    let is_choice = schema.get("type").is_none();
    CHOICES.into_iter().find_map(list).filter(|_| is_choice)
}

/// A field that is edited has its type already, so a list too can be its short form.
fn is_field(schema: &Value) -> bool {
    referred(schema) == Some("Field")
}

fn is_table(schema: &Value) -> bool {
    schema["type"] == "object"
}

/// Whether it takes a table or a list, with parts that can be removed.
fn has_parts(schema: &Value) -> bool {
    let holds = |name: &Value| name == "object" || name == "array";
    match &schema["type"] {
        Value::Array(names) => names.iter().any(holds),
        Value::Null => referred(schema).is_none() && choices(schema).is_none(),
        name => holds(name),
    }
}

impl<'a> Deriver<'a> {
    /// Whether a test holds for a schema, for any that it refers to or offers as a choice, or for
    /// any that `inner` finds in those.
    fn finds<'s>(
        &'s self,
        schema: &'s Value,
        test: fn(&Value) -> bool,
        inner: fn(&'s Value) -> Vec<&'s Value>,
    ) -> bool {
        let (mut waiting, mut seen) = (vec![schema], HashSet::new());
        while let Some(schema) = waiting.pop() {
            if test(schema) {
                return true;
            }
            let target = referred(schema).filter(|&name| seen.insert(name));
            waiting.extend(target.map(|name| &self.originals[name]));
            waiting.extend(choices(schema).into_iter().flat_map(|(_, list)| list));
            waiting.extend(inner(schema));
        }
        false
    }

    /// A reference or a choice with a rule applied to what it offers, if it is either.
    fn follow(&mut self, schema: &Value, prefix: &str, rule: Rule<'a>) -> Option<Value> {
        let mut result = schema.clone();
        if let Some(original) = referred(schema) {
            let name = format!("{prefix}{original}");
            if !self.derived.contains_key(&name) {
                // It holds the place, as a definition may refer to itself.
                self.derived.insert(name.clone(), Value::Null);
                self.derived[&name] = rule(self, &self.originals[original]);
            }
            result["$ref"] = json!(format!("{DEFINITIONS}{name}"));
            if is_field(schema) {
                return Some(json!({ "anyOf": [result, { "type": "array" }] }));
            }
        } else {
            let (key, list) = choices(schema)?;
            result[key] = list.iter().map(|it| rule(self, it)).collect();
        }
        Some(result)
    }

    /// A table that requires no key, with a rule applied to its values.
    fn table(&mut self, schema: &Value, rule: Rule<'a>) -> Value {
        let mut table = schema.clone();
        if let Some(keys) = table.as_object_mut() {
            keys.remove("required");
        }
        let fixed = table.get_mut("properties").and_then(Value::as_object_mut);
        for value in fixed.into_iter().flat_map(Map::values_mut) {
            *value = rule(self, value);
            // In an edit, any list of one declaration may drop its brackets.
            if value["type"] == "array" && referred(&value["items"]).is_some() {
                let one = value["items"].clone();
                *value = choice(value.take(), [one]);
            }
        }
        if schema["additionalProperties"].is_object() {
            table["additionalProperties"] = rule(self, &schema["additionalProperties"]);
        }
        table
    }

    /// For `change` and `add`: nothing is required on the way down. A list's elements are whole.
    fn partial(&mut self, schema: &Value) -> Value {
        fn values(table: &Value) -> Vec<&Value> {
            let fixed = table["properties"].as_object().into_iter().flatten();
            let fixed = fixed.map(|(_, value)| value);
            fixed.chain(table.get("additionalProperties")).collect()
        }
        let differs = |it: &Value| it.get("required").is_some() || is_field(it);
        if !self.finds(schema, differs, values) {
            return schema.clone();
        }
        self.follow(schema, "PartOf", Deriver::partial)
            .unwrap_or_else(|| self.table(schema, Deriver::partial))
    }

    /// What stands at a key under `remove`. Nothing can be taken out of a plain value.
    fn removal(&mut self, schema: &Value) -> Value {
        if self.finds(schema, has_parts, |_| Vec::new()) {
            return self.removed_parts(schema);
        }
        json!({ "not": {} })
    }

    fn removed_parts(&mut self, schema: &Value) -> Value {
        if let Some(followed) = self.follow(schema, "RemovalFrom", Deriver::removed_parts) {
            return followed;
        }
        if is_table(schema) {
            let key = key_of(schema);
            let keys = json!({ "type": "array", "items": key });
            return choice(self.table(schema, Deriver::removal), [keys, key]);
        }
        let mut result = schema.clone();
        if let Some(items) = schema.get("items") {
            result["items"] = self.partial(items);
        }
        result
    }
}

/// A choice between a schema and some others, which takes over its description.
fn choice<const N: usize>(mut first: Value, others: [Value; N]) -> Value {
    let keys = first.as_object_mut();
    let description = keys.and_then(|keys| keys.remove("description"));
    let mut choice = json!({ "anyOf": Value::from_iter([first].into_iter().chain(others)) });
    if let Some(description) = description {
        choice["description"] = description;
    }
    choice
}

/// A key of a table, written as a value.
fn key_of(table: &Value) -> Value {
    if let Some(names) = table.get("propertyNames") {
        let expression = json!({ "type": "string", "pattern": "^=" });
        return json!({ "anyOf": [names, { "type": "integer" }, expression] });
    }
    match table["properties"].as_object() {
        Some(keys) if table["additionalProperties"] == false && keys.is_empty() => {
            json!({ "not": {} })
        }
        Some(keys) if table["additionalProperties"] == false => {
            json!({ "type": "string", "enum": Vec::from_iter(keys.keys()) })
        }
        _ => json!({ "type": "string" }),
    }
}
