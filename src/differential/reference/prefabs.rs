//! What the files say of prefabs, asked while the world runs.

use super::values::{self, Fields};
use super::world::{At, Entity, Fate, Flow, World};
use super::{derived, life_cycle};
use crate::program::{ComponentId, FieldId, Part, PrefabId, Program, Template};
use crate::value::{EntityRef, Stream, Value};

/// `prefab_of`, `is_a`, or `has` with a value on either side.
pub(super) fn call(world: &World, name: &str, args: &[Value]) -> Value {
    let program = world.program;
    let prefabs = match args[0] {
        Value::Entity(entity) if world.exists(entity) => world[entity].prefabs.clone(),
        ref other => Vec::from_iter(other.as_prefab()),
    };
    match (name, args) {
        ("prefab_of", _) => Value::prefab(prefabs.last().copied()),
        ("is_a", [_, base]) => {
            let base = base.as_prefab();
            Value::Bool(base.is_some_and(|base| is_among(program, &prefabs, base)))
        }
        _ => Value::Bool(args[1].as_component().is_some_and(|id| match args[0] {
            Value::Entity(entity) => world.has(entity, id),
            _ => prefabs.iter().any(|&it| part(program, it, id).is_some()),
        })),
    }
}

/// Whether one of some prefabs is or extends another.
fn is_among(program: &Program, prefabs: &[PrefabId], base: PrefabId) -> bool {
    let leads_there = |&it: &PrefabId| it == base || is_among(program, &program[it].extends, base);
    prefabs.iter().any(leads_there)
}

fn part(program: &Program, prefab: PrefabId, component: ComponentId) -> Option<&Part> {
    let parts = &program[program[prefab].template].parts;
    parts.iter().find(|part| part.component == component)
}

/// What the files give a prefab for a field. `None` if it lacks the component.
pub(super) fn preset(world: &mut World, prefab: &Value, field: FieldId) -> Flow<Option<Value>> {
    let (program, component) = (
        world.program,
        world.program[field].owner.component().unwrap(),
    );
    let Some(prefab) = prefab.as_prefab() else {
        return Ok(None);
    };
    match part(program, prefab, component) {
        None => Ok(None),
        Some(part) if program[field].follows.is_empty() => Ok(Some(written(program, part, field))),
        Some(_) => {
            worked_out(world, &program[program[prefab].template], component, field).map(Some)
        }
    }
}

/// Reads a field of a stand-in, which never starts and so has no modifiers.
fn worked_out(
    world: &mut World,
    template: &Template,
    component: ComponentId,
    field: FieldId,
) -> Flow<Value> {
    let entity = EntityRef(world.entities.len() as u64);
    world.entities.push(Entity {
        fate: Fate::Removed,
        ..Entity::new(String::new(), EntityRef::NONE, Stream::seeded(0))
    });
    for part in template.parts.iter() {
        let component = part.component;
        life_cycle::add_component(world, At { entity, component });
        let given = part.values.iter().map(|it| (it.field, it.value.clone()));
        life_cycle::store(world, entity, given.collect());
    }
    let value = derived::base(world, At { entity, component }, field);
    world.entities.pop();
    world.changed.remove(&entity);
    value
}

/// With no entity to start from, a relative path is `none`.
fn written(program: &Program, part: &Part, field: FieldId) -> Value {
    let given = part.values.iter().find(|given| given.field == field);
    let value = given.map_or(&program[field].default, |given| &given.value);
    values::rewrite(value, &|inner| match inner {
        Value::Entity(it) if it.as_relative().is_some() => Value::Entity(EntityRef::NONE),
        _ => inner.clone(),
    })
}

/// Whether every required field has a value, in a template and all below it.
pub(super) fn is_complete(program: &Program, template: &Template, given: &Fields) -> bool {
    let is_filled = |part: &Part| {
        let is_written = |id| part.values.iter().any(|it| it.field == id);
        let mut fields = program[part.component].fields.ids();
        fields.all(|id| !program[id].required || is_written(id) || given.contains_key(&id))
    };
    let children = template.children.list.iter();
    let mut made = children.filter(|child| child.count != Some(0));
    template.parts.iter().all(is_filled)
        && made.all(|child| is_complete(program, &program[child.template], &Fields::new()))
}
