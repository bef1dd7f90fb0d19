//! The names of entities, which follow from where each came from.

use super::entities::{Entities, Origin};
use crate::program::{Child, Children, Observed, PrefabId, Program, TemplateId};
use crate::value::{EntityRef, RelativeId};

/// The siblings that an origin's position counts from.
fn siblings_of(program: &Program, origin: Origin) -> &Children {
    match origin.spawn {
        0 => &program.entities,
        _ => &program[program[origin.prefab].template].children,
    }
}

/// The entry that an entity was made from, with its index there. The root of a spawn has none.
fn entry(program: &Program, origin: Origin) -> Option<(&Child, u32)> {
    program
        .descend(siblings_of(program, origin), origin.position)
        .last()
}

pub(crate) fn template(program: &Program, origin: Origin) -> TemplateId {
    entry(program, origin).map_or_else(
        || program[origin.prefab].template,
        |(child, _)| child.template,
    )
}

/// The prefab that an entity was spawned from, or else those that it extends.
pub(crate) fn prefabs<'a>(program: &'a Program, origin: &'a Origin) -> &'a [PrefabId] {
    match entry(program, *origin) {
        Some((child, _)) => &program[child.template].extends,
        None => std::slice::from_ref(&origin.prefab),
    }
}

/// Where a relative path leads from an entity, among those that were made with it and still exist.
pub(crate) fn follow(
    program: &Program,
    entities: &Entities,
    from: EntityRef,
    path: RelativeId,
) -> Vec<EntityRef> {
    let origin = entities.record(from).origin;
    let group = program.follow(
        siblings_of(program, origin),
        origin.position,
        &program[path],
    );
    let members = group.into_iter().flat_map(|group| group.members());
    let found = members.filter_map(|member| match origin.spawn {
        0 => entities.exists(member).then_some(member),
        _ => entities.spawned(Origin {
            position: member.slot(),
            ..origin
        }),
    });
    found.collect()
}

/// The same for a path in a value, which names one entity.
pub(crate) fn follow_to_one(
    program: &Program,
    entities: &Entities,
    from: EntityRef,
    path: RelativeId,
) -> EntityRef {
    let found = follow(program, entities, from, path);
    found.first().copied().unwrap_or(EntityRef::GONE)
}

/// Those that an entry of an entity's `observes` names.
pub(crate) fn observed(
    program: &Program,
    entities: &Entities,
    observer: EntityRef,
    entry: Observed,
) -> Vec<EntityRef> {
    match entry {
        Observed::Declared(group) => group.members().collect(),
        Observed::Relative(path) => follow(program, entities, observer, path),
    }
}

pub(crate) fn full_name(program: &Program, origin: Origin) -> String {
    let mut name = match origin.spawn {
        0 => String::new(),
        spawn => format!("{}#{spawn}", program[origin.prefab].declared.name),
    };
    program.append_path(&mut name, siblings_of(program, origin), origin.position);
    name
}

/// What follows the last `/` of a name.
pub(super) fn last_part(program: &Program, origin: Origin) -> std::borrow::Cow<'_, str> {
    match entry(program, origin) {
        Some((child, _)) if child.count.is_none() => child.declared.name.as_str().into(),
        Some((child, index)) => format!("{}[{index}]", child.declared.name).into(),
        None => full_name(program, origin).into(),
    }
}

fn position_in(program: &Program, siblings: &Children, path: &str) -> Option<u32> {
    let found = program.find_path(siblings, path)?;
    (!found.is_list).then_some(found.group.first)
}

/// That of a name such as `wolf#1` or `wolf#1/tail`, whether or not there is such an entity.
pub(crate) fn spawn_origin(program: &Program, name: &str) -> Option<Origin> {
    let (prefab, rest) = name.split_once('#')?;
    let (number, path) = rest
        .split_once('/')
        .map_or((rest, None), |(n, p)| (n, Some(p)));
    let mut origin = Origin {
        prefab: program.names.prefabs.get(prefab)?,
        position: 0,
        spawn: number
            .parse()
            .ok()
            .filter(|_| !number.starts_with(['0', '+']))?,
    };
    if let Some(path) = path {
        origin.position = position_in(program, siblings_of(program, origin), path)?;
    }
    Some(origin)
}

/// The entity with a full name, unless it has been removed.
pub(crate) fn find(program: &Program, entities: &Entities, name: &str) -> Option<EntityRef> {
    if name.contains('#') {
        return entities.spawned(spawn_origin(program, name)?);
    }
    let entity = EntityRef::declared(position_in(program, &program.entities, name)?);
    entities.exists(entity).then_some(entity)
}
