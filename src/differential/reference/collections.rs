//! The built-in functions on text, lists and maps.

use std::cmp::Ordering;

use super::builtins::on_numbers;
use super::places;
use super::values::{self, from_parts, int, parts, show, text};
use super::world::{Flow, World};
use crate::program::types::zero;
use crate::value::{Type, Value};

/// `ty` is the type of the result. `None` is a fault.
pub(super) fn call(
    world: &mut World,
    name: &str,
    args: &[Value],
    ty: &Type,
) -> Flow<Option<Value>> {
    Ok(match (name, args) {
        ("len", [Value::Text(text)]) => Some(Value::Int(text.chars().count() as i64)),
        ("len", [Value::List(list)]) => Some(Value::Int(list.len() as i64)),
        ("len", [map]) => Some(Value::Int(values::entries(world, map).len() as i64)),
        ("keys", [map]) => {
            let entries = values::entries(world, map).into_iter();
            Some(Value::list(entries.map(|(key, _)| key).collect()))
        }
        ("get", [collection, key, fallback]) => {
            let found = places::element(collection, &values::as_key(world, key));
            Some(found.unwrap_or(fallback).clone())
        }
        ("index_of", [Value::List(list), wanted]) => {
            let position = values::position(world, list, wanted)?;
            Some(Value::Int(position.map_or(-1, |it| it as i64)))
        }
        ("join", [Value::List(list), between]) => {
            world.charge(list.len())?;
            let shown = list.iter().map(|element| show(world, element));
            let shown = shown.collect::<Flow<Vec<String>>>()?;
            Some(Value::text(&shown.join(text(between))))
        }
        ("slice", [Value::List(list), from, to]) => {
            let part = slice(list.iter().cloned(), from, to);
            world.charge(part.len())?;
            Some(Value::list(part))
        }
        ("sum", [Value::List(list)]) if list.is_empty() => Some(zero(world.program, ty)),
        (_, [Value::List(list), rest @ ..]) => {
            world.charge(list.len())?;
            on_list(world, name, list, rest)
        }
        (_, [whole, rest @ ..]) => {
            world.charge(text(whole).len())?;
            on_text(name, text(whole), rest)
        }
        _ => panic!("the reference lacks `{name}`"),
    })
}

fn slice<T>(items: impl Iterator<Item = T>, from: &Value, to: &Value) -> Vec<T> {
    let wanted = int(from)..int(to);
    let within = (0..).zip(items).filter(|(at, _)| wanted.contains(at));
    within.map(|(_, item)| item).collect()
}

fn on_list(world: &mut World, name: &str, list: &[Value], rest: &[Value]) -> Option<Value> {
    let mut list = list.to_vec();
    match (name, rest) {
        ("reversed", []) => list.reverse(),
        ("shuffled", []) => {
            let this = world.this;
            for last in (1..list.len()).rev() {
                list.swap(last, world[this].stream.between(0, last as i64) as usize);
            }
        }
        ("sorted", []) => list = sorted(&list, &list)?,
        ("sorted", [Value::List(keys)]) => list = sorted(&list, keys)?,
        _ => {
            let mut elements = list.into_iter();
            let first = elements.next()?;
            return elements.try_fold(first, |total, next| match name {
                "sum" => add(&total, &next),
                _ => on_numbers(name, &[total, next]),
            });
        }
    }
    Some(Value::list(list))
}

fn add(a: &Value, b: &Value) -> Option<Value> {
    match a {
        Value::Int(_) => int(a).checked_add(int(b)).map(Value::Int),
        Value::Duration(_) => int(a).checked_add(int(b)).map(Value::Duration),
        _ => {
            let pairs = parts(a).into_iter().zip(parts(b));
            Some(from_parts(&Vec::from_iter(pairs.map(|(a, b)| a + b))))
        }
    }
}

fn sorted(list: &[Value], keys: &[Value]) -> Option<Vec<Value>> {
    if keys.len() != list.len() || keys.iter().any(|key| compare(key, key).is_none()) {
        return None;
    }
    let mut pairs = Vec::from_iter(keys.iter().zip(list));
    pairs.sort_by(|a, b| compare(a.0, b.0).unwrap());
    Some(pairs.into_iter().map(|(_, it)| it.clone()).collect())
}

fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Text(a), Value::Text(b)) => a.chars().partial_cmp(b.chars()),
        (Value::Enum(_, a), Value::Enum(_, b)) => a.partial_cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.partial_cmp(b),
        _ => int(a).partial_cmp(&int(b)),
    }
}

fn on_text(name: &str, whole: &str, rest: &[Value]) -> Option<Value> {
    Some(match (name, rest) {
        ("lower", []) => Value::text(&whole.to_lowercase()),
        ("upper", []) => Value::text(&whole.to_uppercase()),
        ("trim", []) => Value::text(whole.trim()),
        ("slice", [from, to]) => Value::text(&String::from_iter(slice(whole.chars(), from, to))),
        ("replace", [old, _]) if text(old).is_empty() => return None,
        ("replace", [old, new]) => Value::text(&whole.replace(text(old), text(new))),
        ("split", [at]) if text(at).is_empty() => {
            let letters = whole.chars().map(|it| Value::text(&it.to_string()));
            Value::list(letters.collect())
        }
        ("split", [at]) => Value::list(whole.split(text(at)).map(Value::text).collect()),
        _ => panic!("the reference lacks `{name}`"),
    })
}
