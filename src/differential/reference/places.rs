//! Reading and writing locals, fields, and what is inside them.

use std::sync::Arc;

use super::expressions::{evaluate, evaluate_all};
use super::statements::Scope;
use super::values::{self, admit, entity, float, from_parts, int, parts};
use super::world::{Flow, World};
use crate::diagnostic::Span;
use crate::program::tree::{Assignment, Change, Place, Root, Step};
use crate::program::{FieldId, Owner};
use crate::value::{Key, Value};

/// A place whose entity, indices and keys have been evaluated.
struct Address<'a> {
    root: &'a Root,
    holder: Value,
    /// A field of a record has its position here.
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
        Owner::Constant | Owner::Parameter => Some(&world.program[field].default),
        Owner::Record(_) => element(holder, &position(world, field)),
        Owner::Table(_) => match *holder {
            Value::Enum(_, row @ 1..) => Some(&world.program[field].cells[row as usize]),
            _ => None,
        },
        Owner::Message(_) => Some(&scope.stimulus.fields[&field]),
        Owner::Global | Owner::Component(_) => field_mut(world, holder, field).map(|it| &*it),
    };
    found.cloned().ok_or_else(|| world.fault(span))
}

/// Where a field of a record is among its values.
fn position(world: &World, field: FieldId) -> Value {
    let (_, fields) = world.program.fields_of(world.program[field].owner).unwrap();
    Value::Int(fields.ids().position(|it| it == field).unwrap() as i64)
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
        Value::List(list) | Value::Record(_, list) => list.get(usize::try_from(int(key)).ok()?),
        Value::Map(map) => map.get(&Key::of(key)?),
        _ => None,
    }
}

fn element_mut<'v>(collection: &'v mut Value, key: &Value) -> Option<&'v mut Value> {
    match collection {
        Value::List(list) | Value::Record(_, list) => {
            Arc::make_mut(list).get_mut(usize::try_from(int(key)).ok()?)
        }
        Value::Map(map) => Arc::make_mut(map).get_mut(&Key::of(key)?),
        _ => None,
    }
}

fn locate<'a>(world: &mut World, scope: &mut Scope, place: &'a Place) -> Flow<Address<'a>> {
    let holder = match &place.root {
        Root::Local(_) => Value::default(),
        Root::Field(entity, _) => evaluate(world, scope, entity)?,
    };
    let mut keys = Vec::new();
    for (step, _) in &place.path {
        let key = match step {
            Step::Key(key) => evaluate(world, scope, key)?,
            Step::Field(field) => position(world, *field),
        };
        keys.push(values::as_key(world, &key));
    }
    let root = &place.root;
    Ok(Address { root, holder, keys })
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

/// A value as a place will hold it. The innermost field decides, and a local takes anything.
fn fit(world: &mut World, place: &Place, value: Value, span: Span) -> Flow<Value> {
    let mut innermost = match place.root {
        Root::Local(_) => None,
        Root::Field(_, field) => Some(field),
    };
    for (step, _) in &place.path {
        if let Step::Field(field) = step {
            innermost = Some(*field);
        }
    }
    match innermost {
        Some(field) => admit(world, field, value, span),
        None => Ok(value),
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
    let is_none = |key| values::is_none(world, key);
    world.require(!last_key.as_ref().is_some_and(is_none), *span)?;
    visit(world, scope, &address, *span, |target| {
        match (target, last_key) {
            (Value::Map(map), Some(key)) => drop(Arc::make_mut(map).insert(Key::of(&key)?, new)),
            (list, Some(index)) => *element_mut(list, &index)? = new,
            (whole, None) => *whole = new,
        }
        Some(())
    })
}

/// A method that changes a list or a map, or `+=` on a list.
pub(super) fn edit(
    world: &mut World,
    scope: &mut Scope,
    place: &Place,
    change: &Change,
    span: Span,
) -> Flow<Value> {
    let address = locate(world, scope, place)?;
    let terms = match change {
        Change::Pop | Change::Clear => vec![],
        Change::Push(it) | Change::Extend(it) | Change::RemoveAt(it) | Change::Remove(it) => {
            vec![it]
        }
        Change::Insert(index, element) => vec![index, element],
    };
    let mut operands = evaluate_all(world, scope, terms)?;
    let mut operand = operands.pop().unwrap_or_default();
    if let Change::Push(_) | Change::Extend(_) | Change::Insert(..) = change {
        operand = fit(world, place, operand, span)?;
    }
    let mut position = None;
    match change {
        Change::Insert(..) => position = usize::try_from(int(&operands[0])).ok(),
        Change::RemoveAt(_) => position = usize::try_from(int(&operand)).ok(),
        Change::Extend(_) => world.charge(operand.elements().count())?,
        Change::Remove(_) => {
            if let Value::List(list) = visit(world, scope, &address, span, |it| Some(it.clone()))? {
                position = values::position(world, &list, &operand)?;
            }
        }
        _ => {}
    }
    visit(world, scope, &address, span, |collection| {
        match (collection, change) {
            (Value::List(list), _) => {
                return edit_list(Arc::make_mut(list), change, position, operand);
            }
            (Value::Map(map), Change::Clear) => *map = Arc::default(),
            (Value::Map(map), _) => drop(Arc::make_mut(map).remove(&Key::of(&operand)?)),
            (other, _) => panic!("{other:?} cannot be edited"),
        }
        Some(Value::default())
    })
}

fn edit_list(
    list: &mut Vec<Value>,
    change: &Change,
    position: Option<usize>,
    operand: Value,
) -> Option<Value> {
    match change {
        Change::Pop => return list.pop(),
        Change::RemoveAt(_) => return Some(list.remove(position.filter(|&at| at < list.len())?)),
        Change::Push(_) => list.push(operand),
        Change::Extend(_) => list.extend(operand.elements().cloned()),
        Change::Insert(..) => list.insert(position.filter(|&at| at <= list.len())?, operand),
        Change::Remove(_) => drop(position.map(|at| list.remove(at))),
        Change::Clear => list.clear(),
    }
    Some(Value::default())
}
