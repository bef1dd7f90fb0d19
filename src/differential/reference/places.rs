//! Reading and writing locals, fields, and what is inside them.

use std::sync::Arc;

use super::expressions::{evaluate, evaluate_all};
use super::statements::Scope;
use super::values::{self, admit, entity, float, from_parts, int, parts};
use super::world::{Flow, World};
use crate::diagnostic::Span;
use crate::program::tree::{Assignment, Change, Place, Root};
use crate::program::{FieldId, Owner};
use crate::value::{Key, Value};

/// A place whose entity, indices and keys have been evaluated.
struct Address<'a> {
    root: &'a Root,
    holder: Value,
    keys: Vec<Value>,
}

pub(super) fn read_field(
    world: &mut World,
    scope: &Scope,
    holder: &Value,
    field: FieldId,
    span: Span,
) -> Flow<Value> {
    let found = match world.program[field].owner {
        Owner::Constant => Some(&world.program[field].default),
        Owner::Message(_) => Some(&scope.stimulus.fields[&field]),
        Owner::Global | Owner::Component(_) => field_mut(world, holder, field).map(|it| &*it),
    };
    found.cloned().ok_or_else(|| world.fault(span))
}

fn field_mut<'w>(world: &'w mut World, holder: &Value, field: FieldId) -> Option<&'w mut Value> {
    let fields = match world.program[field].owner {
        Owner::Component(id) => &mut world[entity(holder)].components.get_mut(&id)?.fields,
        _ => &mut world.globals,
    };
    fields.get_mut(&field)
}

pub(super) fn element<'v>(collection: &'v Value, key: &Value) -> Option<&'v Value> {
    match collection {
        Value::List(list) => list.get(usize::try_from(int(key)).ok()?),
        Value::Map(map) => map.get(&Key::of(key)?),
        _ => None,
    }
}

fn element_mut<'v>(collection: &'v mut Value, key: &Value) -> Option<&'v mut Value> {
    match collection {
        Value::List(list) => Arc::make_mut(list).get_mut(usize::try_from(int(key)).ok()?),
        Value::Map(map) => Arc::make_mut(map).get_mut(&Key::of(key)?),
        _ => None,
    }
}

fn locate<'a>(world: &mut World, scope: &mut Scope, place: &'a Place) -> Flow<Address<'a>> {
    Ok(Address {
        root: &place.root,
        holder: match &place.root {
            Root::Local(_) => Value::default(),
            Root::Field(entity, _) => evaluate(world, scope, entity)?,
        },
        keys: evaluate_all(world, scope, place.path.iter().map(|(key, _)| key))?,
    })
}

/// Does something to what is at an address. It is a fault if nothing is, or if the action fails.
fn visit<T>(
    world: &mut World,
    scope: &mut Scope,
    address: &Address,
    span: Span,
    action: impl FnOnce(&mut Value) -> Option<T>,
) -> Flow<T> {
    let root = match address.root {
        Root::Local(local) => Some(&mut scope.locals[local.index()]),
        Root::Field(_, field) => field_mut(world, &address.holder, *field),
    };
    let found = root.and_then(|root| address.keys.iter().try_fold(root, element_mut));
    found.and_then(action).ok_or_else(|| world.fault(span))
}

/// A value as a place will hold it. A local takes anything.
fn fit(world: &mut World, place: &Place, value: Value, span: Span) -> Flow<Value> {
    match place.root {
        Root::Local(_) => Ok(value),
        Root::Field(_, field) => admit(world, field, value, span),
    }
}

pub(super) fn assign(world: &mut World, scope: &mut Scope, assignment: &Assignment) -> Flow {
    let Assignment { place, span, .. } = assignment;
    let mut address = locate(world, scope, place)?;
    if assignment.compound {
        scope.current = visit(world, scope, &address, place.span, |old| match place.part {
            Some(part) => Some(Value::Float(parts(old)[part])),
            None => Some(old.clone()),
        })?;
    }
    let new = evaluate(world, scope, &assignment.value)?;
    let new = fit(world, place, new, *span)?;
    if let Some(part) = place.part {
        return visit(world, scope, &address, *span, |vector| {
            let mut parts = parts(vector);
            parts[part] = float(&new);
            *vector = from_parts(&parts);
            Some(())
        });
    }
    let last_key = address.keys.pop();
    visit(world, scope, &address, *span, |target| {
        match (target, last_key) {
            (Value::Map(map), Some(key)) => drop(Arc::make_mut(map).insert(Key::of(&key)?, new)),
            (list, Some(index)) => *element_mut(list, &index)? = new,
            (whole, None) => *whole = new,
        }
        Some(())
    })
}

/// `push`, `pop`, `remove` or `clear`.
pub(super) fn edit(
    world: &mut World,
    scope: &mut Scope,
    place: &Place,
    change: &Change,
    span: Span,
) -> Flow<Value> {
    let address = locate(world, scope, place)?;
    let mut operand = Value::default();
    if let Change::Push(term) | Change::Remove(term) = change {
        operand = evaluate(world, scope, term)?;
    }
    let mut position = None;
    if let Change::Push(_) = change {
        operand = fit(world, place, operand, span)?;
    } else if let Change::Remove(_) = change
        && let Value::List(list) = visit(world, scope, &address, span, |it| Some(it.clone()))?
    {
        position = values::position(world, &list, &operand)?;
    }
    visit(world, scope, &address, span, |collection| {
        match (collection, change) {
            (Value::List(list), Change::Pop) => return Arc::make_mut(list).pop(),
            (Value::List(list), Change::Push(_)) => Arc::make_mut(list).push(operand),
            (Value::List(list), Change::Remove(_)) => {
                position.map(|position| Arc::make_mut(list).remove(position));
            }
            (Value::List(list), Change::Clear) => *list = Arc::default(),
            (Value::Map(map), Change::Clear) => *map = Arc::default(),
            (Value::Map(map), _) => drop(Arc::make_mut(map).remove(&Key::of(&operand)?)),
            (other, _) => panic!("{other:?} cannot be edited"),
        }
        Some(Value::default())
    })
}
