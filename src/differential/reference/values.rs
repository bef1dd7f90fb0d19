//! What can be done with a value: comparing, printing, and making it fit for a field.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::world::{Flow, World};
use crate::diagnostic::Span;
use crate::program::{FieldId, Names, Program};
use crate::value::{EntityRef, FnRef, Value};

pub(super) type Fields = BTreeMap<FieldId, Value>;

pub(super) fn is_true(value: &Value) -> bool {
    *value == Value::Bool(true)
}

/// Of an int or a duration.
pub(super) fn int(value: &Value) -> i64 {
    match *value {
        Value::Int(number) | Value::Duration(number) => number,
        _ => panic!("{value:?} is not an int"),
    }
}

/// Of a number.
pub(super) fn float(value: &Value) -> f64 {
    match *value {
        Value::Float(number) => number,
        _ => int(value) as f64,
    }
}

pub(super) fn entity(value: &Value) -> EntityRef {
    match *value {
        Value::Entity(entity) => entity,
        _ => panic!("{value:?} is not an entity"),
    }
}

pub(super) fn text(value: &Value) -> &str {
    match value {
        Value::Text(text) => text,
        _ => panic!("{value:?} is not text"),
    }
}

/// The parts of a vector, or a number alone.
pub(super) fn parts(value: &Value) -> Vec<f64> {
    match value {
        Value::Vec2(parts) => parts.to_vec(),
        Value::Vec3(parts) => parts.to_vec(),
        _ => vec![float(value)],
    }
}

pub(super) fn from_parts(parts: &[f64]) -> Value {
    match *parts {
        [x, y] => Value::Vec2([x, y]),
        [x, y, z] => Value::Vec3([x, y, z]),
        _ => Value::Float(parts[0]),
    }
}

pub(super) fn entity_list(entities: impl IntoIterator<Item = EntityRef>) -> Value {
    Value::list(entities.into_iter().map(Value::Entity).collect())
}

/// The keys of a map with their values, in order. Those of removed entities are gone.
pub(super) fn entries(world: &World, map: &Value) -> Vec<(Value, Value)> {
    let Value::Map(map) = map else {
        panic!("{map:?} is not a map");
    };
    let all = map.iter().map(|(key, it)| (key.to_value(), it.clone()));
    all.filter(|(key, _)| !is_none(world, key)).collect()
}

/// Whether it is the `none` of a type that can key a map.
pub(super) fn is_none(world: &World, value: &Value) -> bool {
    match *value {
        Value::Entity(entity) => !world.exists(entity),
        Value::Enum(id, position) => position == 0 && world.program[id].has_none(),
        _ => false,
    }
}

/// A removed entity is looked up as `none`, which no map has.
pub(super) fn as_key(world: &World, value: &Value) -> Value {
    match *value {
        Value::Entity(entity) => Value::Entity(world.live(entity)),
        _ => value.clone(),
    }
}

/// The language's `==`, for which every removed entity is `none`.
pub(super) fn equal(world: &mut World, a: &Value, b: &Value) -> Flow<bool> {
    world.charge(1)?;
    let have_same_shape = match (a, b) {
        (Value::Entity(a), Value::Entity(b)) => return Ok(world.live(*a) == world.live(*b)),
        (Value::List(a), Value::List(b)) => a.len() == b.len(),
        (Value::Record(..), Value::Record(..)) => true,
        (Value::Map(_), Value::Map(_)) => {
            let [a, b] = [a, b].map(|map| {
                let pairs = entries(world, map).into_iter();
                Value::list(pairs.flat_map(|(key, value)| [key, value]).collect())
            });
            return equal(world, &a, &b);
        }
        _ => return Ok(a == b),
    };
    if !have_same_shape {
        return Ok(false);
    }
    for (a, b) in a.elements().zip(b.elements()) {
        if !equal(world, a, b)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Where a list first has a value.
pub(super) fn position(world: &mut World, list: &[Value], wanted: &Value) -> Flow<Option<usize>> {
    for (position, element) in list.iter().enumerate() {
        if equal(world, element, wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

/// A value as it prints.
pub(super) fn show(world: &mut World, value: &Value) -> Flow<String> {
    let program = world.program;
    let shown = match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Duration(units) => program.clock.format(*units),
        Value::Vec2([x, y]) => format!("({x:?}, {y:?})"),
        Value::Vec3([x, y, z]) => format!("({x:?}, {y:?}, {z:?})"),
        Value::Enum(id, position) => program[*id].values[*position as usize].name.clone(),
        Value::Entity(entity) if world.exists(*entity) => world[*entity].name.clone(),
        Value::Timer(id @ 1..) => id.to_string(),
        Value::Fn(FnRef {
            function: Some(id), ..
        }) => program[*id].declared.name.clone(),
        Value::Entity(_) | Value::Timer(_) | Value::Fn(_) => "none".to_owned(),
        Value::Text(text) => text.to_string(),
        Value::List(list) => {
            let elements = list.iter().map(|element| show(world, element));
            return Ok(format!(
                "[{}]",
                elements.collect::<Flow<Vec<_>>>()?.join(", ")
            ));
        }
        Value::Map(_) => {
            let pairs = show_pairs(world, entries(world, value))?;
            return Ok(format!("{{{pairs}}}"));
        }
        Value::Record(id, values) => {
            let fields = program[*id].fields.ids();
            let names = fields.map(|field| Value::text(&program[field].declared.name));
            let pairs = show_pairs(world, names.zip(values.iter().cloned()).collect())?;
            return Ok(format!("{}({pairs})", program[*id].declared.name));
        }
    };
    world.charge(shown.len())?;
    Ok(shown)
}

fn show_pairs(world: &mut World, pairs: Vec<(Value, Value)>) -> Flow<String> {
    let mut shown = Vec::new();
    for (key, value) in pairs {
        shown.push(format!("{}: {}", show(world, &key)?, show(world, &value)?));
    }
    Ok(shown.join(", "))
}

pub(super) fn is_finite(value: &Value) -> bool {
    match value {
        Value::Float(_) | Value::Vec2(_) | Value::Vec3(_) => {
            parts(value).iter().all(|part| part.is_finite())
        }
        _ => value.elements().all(is_finite),
    }
}

/// A value as a field will hold it: finite, and within its range.
pub(super) fn admit(world: &mut World, field: FieldId, value: Value, span: Span) -> Flow<Value> {
    let field = &world.program[field];
    world.require(!field.ty.holds_floats() || is_finite(&value), span)?;
    Ok(field.passed_bound(&value).cloned().unwrap_or(value))
}

/// Makes each method that a value names without an entity that entity's.
pub(super) fn bind(world: &World, value: &Value, entity: EntityRef) -> Value {
    rewrite(value, &|inner| match *inner {
        Value::Fn(FnRef {
            function: function @ Some(id),
            entity: EntityRef::NONE,
        }) if world.program[id].component.is_some() => Value::Fn(FnRef { function, entity }),
        _ => inner.clone(),
    })
}

/// Changes everything in a value that is not itself a list, a map or a record.
pub(super) fn rewrite(value: &Value, change: &dyn Fn(&Value) -> Value) -> Value {
    let within = |element| rewrite(element, change);
    match value {
        Value::List(list) => Value::list(list.iter().map(within).collect()),
        Value::Record(id, fields) => {
            Value::Record(*id, Arc::new(fields.iter().map(within).collect()))
        }
        Value::Map(map) => {
            let entries = map.iter().map(|(key, it)| (key.clone(), within(it)));
            Value::Map(Arc::new(entries.collect()))
        }
        _ => change(value),
    }
}

pub(super) fn with_defaults(
    program: &Program,
    fields: &Names<FieldId>,
    given: impl IntoIterator<Item = (FieldId, Value)>,
) -> Fields {
    let defaults = fields.ids().map(|id| (id, program[id].default.clone()));
    let mut values: Fields = defaults.collect();
    values.extend(given);
    values
}
