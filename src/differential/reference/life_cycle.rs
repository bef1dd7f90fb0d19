//! How entities and components begin and end.

use std::collections::BTreeSet;

use super::statements::act;
use super::subscriptions::{self, Subscription};
use super::turns::{self, Deferred, Inbox, Mail};
use super::values::{Fields, bind, rewrite, with_defaults};
use super::world::{At, Entity, Fate, Flow, Instance, Stop, World};
use super::{prefabs, scripts, timers, transitions, tree};
use crate::diagnostic::Span;
use crate::differential::fact::Topic;
use crate::program::{Children, ComponentId, Observed, PrefabId, StateId, Template};
use crate::value::{EntityRef, Value};

/// Entities that have been made and not yet started, in tree order.
type Newborn<'p> = Vec<(EntityRef, &'p Template)>;

pub(super) fn start_declared(world: &mut World) -> Flow {
    let mut newborn = Newborn::new();
    make_children(
        world,
        &world.program.entities,
        EntityRef::NONE,
        &mut newborn,
    )?;
    wire(world, &newborn);
    start_entities(world, &newborn)
}

pub(super) fn spawn(
    world: &mut World,
    prefab: PrefabId,
    values: Fields,
    parent: EntityRef,
    span: Span,
) -> Flow<EntityRef> {
    let (program, spawner, parent) = (world.program, world.this, world.live(parent));
    let template = &program[program[prefab].template];
    world.require(prefabs::is_complete(program, template, &values), span)?;
    world.require(
        tree::has_room(world, parent, template.children.height as usize),
        span,
    )?;
    world.check_depth(span)?;
    if world.population.saturating_add(template.children.size) >= world.limits.entities {
        return Err(Stop::Halt);
    }
    let stream = world[spawner].stream.numbered(world[spawner].offspring);
    world[spawner].offspring += 1;
    let number = world.spawns.entry(prefab).or_default();
    *number += 1;
    let name = format!("{}#{number}", program[prefab].declared.name);
    let mut newborn = Newborn::new();
    let entity = make(
        world,
        Entity::new(name, parent, stream),
        template,
        &mut newborn,
    )?;
    world[entity].prefabs = vec![prefab];
    wire(world, &newborn);
    store(world, entity, values);
    start_entities(world, &newborn)?;
    Ok(entity)
}

/// Makes an entity and its descendants, with their defaults.
fn make<'p>(
    world: &mut World<'p>,
    new: Entity,
    template: &'p Template,
    newborn: &mut Newborn<'p>,
) -> Flow<EntityRef> {
    let entity = EntityRef(world.entities.len() as u64);
    let made = Entity {
        order: template.order,
        prefabs: template.extends.to_vec(),
        clock: world[new.parent].clock.offspring(template.own_clock),
        ..new
    };
    world.entities.push(made);
    world.population += 1;
    world.charge(1)?;
    for part in template.parts.iter() {
        add_component(
            world,
            At {
                entity,
                component: part.component,
            },
        );
    }
    newborn.push((entity, template));
    make_children(world, &template.children, entity, newborn)?;
    Ok(entity)
}

fn make_children<'p>(
    world: &mut World<'p>,
    children: &Children,
    parent: EntityRef,
    newborn: &mut Newborn<'p>,
) -> Flow {
    for child in &children.list {
        for index in 0..child.count.unwrap_or(1) {
            let mut name = match parent {
                EntityRef::NONE => child.declared.name.clone(),
                _ => format!("{}/{}", world[parent].name, child.declared.name),
            };
            let mut stream = world[parent].stream.named(&child.declared.name);
            if child.count.is_some() {
                name += &format!("[{index}]");
                stream = stream.numbered(index.into());
            }
            let new = Entity {
                index,
                ..Entity::new(name, parent, stream)
            };
            make(world, new, &world.program[child.template], newborn)?;
        }
    }
    Ok(())
}

/// Stores the values that the files give, now that all that a relative path may lead to exists.
fn wire(world: &mut World, newborn: &Newborn) {
    for &(entity, template) in newborn {
        let follow = |value: &Value| match value {
            Value::Entity(named) if let Some(path) = named.as_relative() => {
                Value::Entity(tree::follow(world, entity, &world.program[path])[0])
            }
            _ => value.clone(),
        };
        let given = template.parts.iter().flat_map(|part| part.values.iter());
        let values = given.map(|it| (it.field, rewrite(&it.value, &follow)));
        store(world, entity, values.collect());
    }
}

pub(super) fn add_component(world: &mut World, at: At) {
    let instance = Instance {
        serial: world.next_serial(),
        active: BTreeSet::from([StateId::ROOT]),
        ..Instance::default()
    };
    world[at.entity].components.insert(at.component, instance);
    let defaults = with_defaults(world.program, &world.program[at.component].fields, []);
    store(world, at.entity, defaults);
    let fields = world.program[at.component].fields.ids();
    let following = fields.filter(|&id| world.program[id].follows.default.is_some());
    world[at].following = following.collect();
}

/// Stores values in whichever of an entity's components own their fields.
pub(super) fn store(world: &mut World, entity: EntityRef, values: Fields) {
    for (field, value) in values {
        let component = world.program[field].owner.component().unwrap();
        let value = bind(world, &value, entity);
        let instance = &mut world[At { entity, component }];
        instance.fields.insert(field, value);
        instance.following.remove(&field);
    }
}

fn start_entities(world: &mut World, newborn: &Newborn) -> Flow {
    let mut new = Vec::new();
    for &(entity, template) in newborn {
        let instances = world.instances(entity);
        new.extend(register(world, &instances));
        let listened = template.listens.iter().copied().map(Topic::Listen);
        let observed = template.observes.iter().flat_map(|entry| match *entry {
            Observed::Declared(group) => group.members().collect(),
            Observed::Relative(path) => tree::follow(world, entity, &world.program[path]),
        });
        let topics = Vec::from_iter(listened.chain(observed.map(Topic::Observe)));
        for topic in topics {
            new.extend(subscriptions::join(world, entity, topic, None));
        }
        create(world, &instances)?;
    }
    let last_serial = world.serials;
    for &(entity, _) in newborn {
        turns::take(world, entity, |world| {
            start(world, &world.instances(entity))
        })?;
    }
    subscriptions::greet(world, new, last_serial)
}

/// Registers what some components listen to and provide, and gives the new subscriptions.
fn register(world: &mut World, instances: &[At]) -> Vec<Subscription> {
    let mut new = Vec::new();
    for at in instances {
        let component = &world.program[at.component];
        let listened = component.listens.iter().copied().map(Topic::Listen);
        let provided = component
            .provides
            .iter()
            .map(|it| Topic::Provide(it.message));
        for topic in listened.chain(provided) {
            new.extend(subscriptions::join(
                world,
                at.entity,
                topic,
                Some(at.component),
            ));
        }
    }
    new
}

fn create(world: &mut World, instances: &[At]) -> Flow {
    let mut instances = instances.iter();
    instances.try_for_each(|&at| act(world, world.program[at.component].on_create, at))
}

fn start(world: &mut World, instances: &[At]) -> Flow {
    for &at in instances {
        world[at].counts = true;
        act(world, world.program[at.component].on_attach, at)?;
        timers::renew(world, at)?;
        transitions::start(world, at)?;
    }
    Ok(())
}

/// What attaching a component would add, in component order. `None` if that is refused.
fn additions(world: &World, at: At) -> Option<Vec<At>> {
    let (program, entity) = (world.program, at.entity);
    let mut missing = program.with_requirements([at.component]);
    missing.retain(|&id| !world.has(entity, id));
    let is_there = |id: &ComponentId| world.has(entity, *id) || missing.contains(id);
    for &id in &missing {
        let needs_value = program[id]
            .fields
            .ids()
            .any(|field| program[field].required);
        if program[id].excludes.iter().any(is_there) || (needs_value && id != at.component) {
            return None;
        }
    }
    Some(
        missing
            .iter()
            .map(|&component| At { entity, component })
            .collect(),
    )
}

fn is_required(world: &World, at: At) -> bool {
    let mut others = world[at.entity].components.keys();
    others.any(|&other| world.program[other].requires.contains(&at.component))
}

/// An attach or a detach that would happen at once is judged first, as the fault of whoever asks.
fn request(world: &mut World, entity: EntityRef, is_allowed: bool, mail: Mail, span: Span) -> Flow {
    world.require(world.exists(entity), span)?;
    if !world[entity].is_busy {
        world.require(is_allowed, span)?;
        world.check_depth(span)?;
    }
    turns::hand(world, entity, mail)
}

pub(super) fn attach(world: &mut World, at: At, values: Fields, span: Span) -> Flow {
    let is_allowed = additions(world, at).is_some();
    request(
        world,
        at.entity,
        is_allowed,
        Mail::Attach(at, values, span),
        span,
    )
}

pub(super) fn attach_now(world: &mut World, at: At, values: Fields, span: Span) -> Flow {
    let added = additions(world, at).ok_or_else(|| world.fault_of(at.entity, span))?;
    added.iter().for_each(|&at| add_component(world, at));
    store(world, at.entity, values);
    if added.is_empty() {
        act(world, world.program[at.component].on_reattach, at)?;
        return timers::renew(world, at);
    }
    let new = register(world, &added);
    create(world, &added)?;
    let last_serial = world.serials;
    start(world, &added)?;
    subscriptions::greet(world, new, last_serial)
}

pub(super) fn detach(world: &mut World, at: At, span: Span) -> Flow {
    request(
        world,
        at.entity,
        !is_required(world, at),
        Mail::Detach(at, span),
        span,
    )
}

pub(super) fn detach_now(world: &mut World, at: At, span: Span) -> Flow {
    if is_required(world, at) {
        return Err(world.fault_of(at.entity, span));
    }
    match world.has(at.entity, at.component) {
        true => end_component(world, at),
        false => Ok(()),
    }
}

fn end_component(world: &mut World, at: At) -> Flow {
    transitions::exit_all(world, at)?;
    act(world, world.program[at.component].on_detach, at)?;
    world[at].counts = false;
    timers::stop_state_timers(world, at, StateId::ROOT);
    scripts::cancel(world, at, StateId::ROOT);
    timers::cancel_calls(world, at.entity, Some(at.component));
    subscriptions::release(world, at.entity, Some(at.component), |_| true);
    let entity = &mut world[at.entity];
    entity.inbox.gotos.retain(|goto| goto.at != at);
    entity.inbox.dones.retain(|done| done.0 != at);
    entity.components.remove(&at.component);
    Ok(())
}

pub(super) fn despawn(world: &mut World, entity: EntityRef) {
    if world.is_alive(entity) {
        world[entity].fate = Fate::Doomed;
        world.changed.insert(entity);
        world.deferred.push_back(Deferred::Removal(entity));
    }
}

pub(super) fn remove(world: &mut World, entity: EntityRef) -> Flow {
    if !world.exists(entity) {
        return Ok(());
    }
    world.charge(1)?;
    world[entity].fate = Fate::Leaving;
    turns::occupy(world, entity, |world| {
        let last_first = world.instances(entity).into_iter().rev();
        for at in last_first.clone() {
            act(world, world.program[at.component].on_destroy, at)?;
        }
        remove_children(world, entity)?;
        world[entity].fate = Fate::Childless;
        last_first
            .into_iter()
            .try_for_each(|at| end_component(world, at))
    })?;
    let observed = Topic::Observe(entity);
    world
        .subscriptions
        .retain(|it| it.entity != entity && it.topic != observed);
    timers::bequeath(world, entity);
    world[entity].inbox = Inbox::default();
    world[entity].fate = Fate::Removed;
    world.population -= 1;
    Ok(())
}

/// Their `on_destroy` may move entities in or out, so this goes on until there are none.
fn remove_children(world: &mut World, parent: EntityRef) -> Flow {
    loop {
        let children = tree::children(world, parent);
        if children.is_empty() {
            return Ok(());
        }
        for child in children.into_iter().rev() {
            if world[child].parent != parent {
                continue;
            }
            match world[child].fate {
                // It is an old ancestor, whose own removal is waiting for this one.
                Fate::Leaving => tree::relink(world, child, EntityRef::NONE),
                _ => remove(world, child)?,
            }
        }
    }
}
