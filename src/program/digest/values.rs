//! What counts of types and values.

use std::collections::BTreeMap;

use super::{Counts, Digest, Shared, stand_ins, structs};
use crate::value::{Clock, EntityRef, FnRef, Key, Signature, Type, Value};

structs! {
    Clock { tick_rate }
    FnRef { function, entity }
    Signature { params, returns }
}

stand_ins! {
    _program;
    // A declared entity's position follows from the tree, which counts.
    entity: EntityRef => match entity.as_relative() {
        Some(path) => (Some(path), 0),
        None => (None, entity.0),
    },
}

impl Counts for Type {
    fn count(&self, digest: &mut Digest) {
        match self {
            Type::Bool => "bool".count(digest),
            Type::Int => "int".count(digest),
            Type::Float => "float".count(digest),
            Type::Text => "string".count(digest),
            Type::Duration => "duration".count(digest),
            Type::Vec2 => "vec2".count(digest),
            Type::Vec3 => "vec3".count(digest),
            Type::Entity => "entity".count(digest),
            Type::Timer => "timer".count(digest),
            Type::Unknown => "unknown".count(digest),
            Type::Enum(id) => ("enum", id).count(digest),
            Type::Prefab(needs) => ("prefab", needs).count(digest),
            Type::Record(id) => ("record", id).count(digest),
            Type::Fn(signature) => ("fn", signature).count(digest),
            Type::List(element) => ("list", element).count(digest),
            Type::Map(key, element) => {
                digest.shows_prefab_order |= matches!(**key, Type::Prefab(_));
                ("map", (key, element)).count(digest);
            }
        }
    }
}

impl Counts for Value {
    fn count(&self, digest: &mut Digest) {
        match self {
            Value::Bool(flag) => ("bool", flag).count(digest),
            Value::Int(number) => ("int", number).count(digest),
            Value::Float(number) => ("float", number).count(digest),
            Value::Duration(units) => ("duration", units).count(digest),
            Value::Vec2(parts) => ("vec2", &parts[..]).count(digest),
            Value::Vec3(parts) => ("vec3", &parts[..]).count(digest),
            Value::Enum(id, position) => {
                let value = &digest.program[*id].values[*position as usize];
                ("enum", (id, Shared(value))).count(digest);
            }
            Value::Entity(entity) => ("entity", entity).count(digest),
            Value::Timer(id) => ("timer", id).count(digest),
            Value::Fn(function) => ("fn", function).count(digest),
            Value::Text(text) => ("string", text).count(digest),
            Value::List(elements) => ("list", elements).count(digest),
            Value::Map(entries) => ("map", entries).count(digest),
            Value::Record(id, fields) => ("record", (id, fields)).count(digest),
        }
    }
}

impl Counts for BTreeMap<Key, Value> {
    fn count(&self, digest: &mut Digest) {
        digest.in_order(self.iter().map(|(key, value)| (key.to_value(), value)));
    }
}
