//! What the files say of prefabs, asked while the world runs.

use super::values::{self, Fields};
use super::world::World;
use crate::program::{ComponentId, FieldId, Part, PrefabId, Program, Template};
use crate::value::{EntityRef, Value};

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

/// What the files give a prefab for a field. With no entity to start from, a relative path is `none`.
pub(super) fn preset(program: &Program, prefab: &Value, field: FieldId) -> Option<Value> {
    let component = program[field].owner.component()?;
    let part = part(program, prefab.as_prefab()?, component)?;
    let given = part.values.iter().find(|given| given.field == field);
    let value = given.map_or(&program[field].default, |given| &given.value);
    Some(values::rewrite(value, &|inner| match inner {
        Value::Entity(it) if it.as_relative().is_some() => Value::Entity(EntityRef::NONE),
        _ => inner.clone(),
    }))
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
