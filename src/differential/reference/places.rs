//! Reading and writing locals, fields, and what is inside them.

use std::sync::Arc;

use super::derived;
use super::expressions::{evaluate, evaluate_all};
use super::statements::Scope;
use super::values::{self, admit, entity, float, from_parts, int, parts};
use super::world::{At, Flow, World};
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
        Owner::Global => Some(&world.globals[&field]),
        Owner::Component(_) => {
            let at = owner(world, holder, field, span)?;
            return derived::read(world, at, field);
        }
    };
    found.cloned().ok_or_else(|| world.fault(span))
}

/// A field of an entity without its modifiers, or a global.
pub(super) fn read_base(
    world: &mut World,
    holder: &Value,
    field: FieldId,
    span: Span,
) -> Flow<Value> {
    if world.program[field].owner == Owner::Global {
        return Ok(world.globals[&field].clone());
    }
    let at = owner(world, holder, field, span)?;
    derived::base(world, at, field)
}

/// The component that has a field. It is a fault if the entity lacks it.
fn owner(world: &mut World, holder: &Value, field: FieldId, span: Span) -> Flow<At> {
    let (entity, component) = (
        entity(holder),
        world.program[field].owner.component().unwrap(),
    );
    world.require(world.has(entity, component), span)?;
    Ok(At { entity, component })
}

/// Where a field of a record is among its values.
fn position(world: &World, field: FieldId) -> Value {
    let (_, fields) = world.program.fields_of(world.program[field].owner).unwrap();
    Value::Int(fields.ids().position(|it| it == field).unwrap() as i64)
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

/// What is at an address, without modifiers. It is a fault if nothing is.
fn look(world: &mut World, scope: &Scope, address: &Address, span: Span) -> Flow<Value> {
    let root = match address.root {
        Root::Local(local) => scope.locals[local.index()].clone(),
        Root::Field(_, field) => read_base(world, &address.holder, *field, span)?,
    };
    let found = address.keys.iter().try_fold(&root, element);
    found.cloned().ok_or_else(|| world.fault(span))
}

/// Changes what is at an address. It is a fault if nothing is, or if the action fails.
fn visit<T>(
    world: &mut World,
    scope: &mut Scope,
    address: &Address,
    span: Span,
    action: impl FnOnce(&mut Value) -> Option<T>,
) -> Flow<T> {
    let change = |root: &mut Value| {
        address
            .keys
            .iter()
            .try_fold(root, element_mut)
            .and_then(action)
    };
    let result = match *address.root {
        Root::Local(local) => change(&mut scope.locals[local.index()]),
        Root::Field(_, field) if world.program[field].owner == Owner::Global => {
            change(world.globals.get_mut(&field).unwrap())
        }
        Root::Field(_, field) => {
            let at = owner(world, &address.holder, field, span)?;
            change_field(world, at, field, change)?
        }
    };
    result.ok_or_else(|| world.fault(span))
}

fn change_field<T>(
    world: &mut World,
    at: At,
    field: FieldId,
    change: impl FnOnce(&mut Value) -> Option<T>,
) -> Flow<Option<T>> {
    world.reckonings += u64::from(world.program.derivations.involves(field));
    if world.program[field].follows.is_empty() {
        return Ok(change(world[at].fields.get_mut(&field).unwrap()));
    }
    let mut value = derived::base(world, at, field)?;
    let result = change(&mut value);
    if result.is_some() {
        world[at].fields.insert(field, value);
        world[at].following.remove(&field);
        derived::commit(world, at, field)?;
    }
    Ok(result)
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
        let old = look(world, scope, &address, place.span)?;
        scope.current = match place.part {
            Some(part) => Value::Float(parts(&old)[part]),
            None => old,
        };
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
            if let Value::List(list) = look(world, scope, &address, span)? {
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
