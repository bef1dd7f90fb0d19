//! Making entities with their field values: the declared ones, and `spawn`.

use super::fields::{self, Givens};
use super::start;
use crate::diagnostic::Span;
use crate::program::{Child, Children, ComponentId, PrefabId, StateId, TemplateId, admission};
use crate::run::{Flow, Machine, Output, Subject, TraceKind};
use crate::state::{Entities, Fate, Instance, NewEntity, Origin};
use crate::value::{EntityRef, Stream, Word};

/// What a component takes later: its entries in an update list and a query.
const BYTES_PER_COMPONENT: usize = 6 * size_of::<Word>();

/// An entity that has been made, and has not yet had its first turn. It cannot be removed before that.
#[derive(Clone, Copy)]
pub(super) struct Newborn {
    pub slot: u32,
    pub template: TemplateId,
}

/// An entity that is about to be made.
struct Plan {
    template: TemplateId,
    parent: EntityRef,
    index: u32,
    stream: Stream,
}

impl Plan {
    /// `named` is the stream of the child's name within its parent's.
    fn of(child: &Child, index: u32, parent: EntityRef, named: &Stream) -> Plan {
        Plan {
            template: child.template,
            parent,
            index,
            stream: child
                .count
                .map_or(named.clone(), |_| named.numbered(index.into())),
        }
    }
}

/// Makes and starts the declared entities.
pub(super) fn start_declared(machine: &mut Machine, span: &Span) -> Flow {
    let declared = &machine.program.entities;
    make_room(machine, declared.size, span)?;
    machine.state.entities.reserve(declared.size as usize);
    machine.work.rules.newborn.reserve(declared.size as usize);
    let mut origin = Origin {
        prefab: PrefabId(0),
        position: 1,
        spawn: 0,
    };
    make_children(machine, declared, EntityRef::NONE, &mut origin)?;
    start::wire_newborn(machine, 0, span)?;
    start::start_newborn(machine, 0, span)?;
    machine.work.rules.newborn = Vec::new();
    Ok(())
}

pub(crate) fn make_room(machine: &mut Machine, entities: u64, span: &Span) -> Flow {
    let limit = machine.limits.entities;
    if machine.state.entities.count.saturating_add(entities) > limit {
        return Err(machine.halt(span, format!("passed the limit of {limit} entities")));
    }
    machine.grow(
        (entities as usize).saturating_mul(Entities::BYTES_EACH),
        span,
    )
}

/// Why an entity with this many levels below it cannot go under a parent, if it cannot.
pub(crate) fn parent_refusal(
    machine: &Machine,
    parent: EntityRef,
    height: usize,
) -> Option<String> {
    let (entities, limit) = (&machine.state.entities, machine.limits.nesting);
    if parent != EntityRef::NONE && entities.status(parent).fate == Fate::Childless {
        let name = machine.view().name(parent);
        return Some(format!(
            "`{name}` is being removed, and takes no more children"
        ));
    }
    let levels = entities.lineage(parent).count() + 1 + height;
    (levels > limit).then(|| format!("passed the limit of {limit} nested entities"))
}

/// Faults if a prefab needs a value that it is not given.
pub(crate) fn require_fields(
    machine: &mut Machine,
    prefab: PrefabId,
    givens: Givens,
    span: &Span,
) -> Flow {
    let program = machine.program;
    let Some(why) = admission::spawn_refusal(program, prefab, |id| givens.fields.contains(&id))
    else {
        return Ok(());
    };
    let name = &program[prefab].declared.name;
    Err(machine.fault(span, format!("cannot spawn `{name}`: {why}")))
}

/// Makes and starts an instance of a prefab. The values fit their fields.
pub(crate) fn spawn(
    machine: &mut Machine,
    prefab: PrefabId,
    givens: Givens,
    parent: EntityRef,
    span: &Span,
) -> Flow<EntityRef> {
    let template = machine.program[prefab].template;
    let children = &machine.program[template].children;
    let parent = machine.state.entities.live(parent);
    if let Some(refusal) = parent_refusal(machine, parent, children.height as usize) {
        return Err(machine.fault(span, refusal));
    }
    machine.check_depth(span)?;
    make_room(machine, children.size.saturating_add(1), span)?;

    let spawner = machine.state.entities.record_mut(machine.this);
    let stream = spawner.stream.numbered(spawner.offspring);
    spawner.offspring += 1;
    let spawns = &mut machine.state.entities.spawns_by_prefab[prefab.index()];
    spawns.count += 1;
    let mut origin = Origin {
        prefab,
        position: 0,
        spawn: spawns.count,
    };
    let plan = Plan {
        template,
        parent,
        index: 0,
        stream,
    };
    let first = machine.work.rules.newborn.len();
    let entity = make(machine, plan, &mut origin, span)?;
    // A given value may have been read from a prefab, and its paths must then stay `none`.
    start::wire_newborn(machine, first, span)?;
    fields::give(machine, entity, givens, span)?;
    let outer = machine.cause;
    machine.trace(TraceKind::Spawn, entity, span, |view| {
        (format!("under {}", view.name(parent)), Subject::Nothing)
    })?;
    start::start_newborn(machine, first, span)?;
    machine.cause = outer;
    Ok(entity)
}

fn make_children(
    machine: &mut Machine,
    children: &Children,
    parent: EntityRef,
    origin: &mut Origin,
) -> Flow {
    for child in &children.list {
        let named = machine
            .state
            .entities
            .record(parent)
            .stream
            .named(&child.declared.name);
        for index in 0..child.count.unwrap_or(1) {
            make(
                machine,
                Plan::of(child, index, parent, &named),
                origin,
                &child.declared.span,
            )?;
        }
    }
    Ok(())
}

/// Makes an instance of a child that its parent was made without. [`super::resume`] starts it.
pub(crate) fn make_late(
    machine: &mut Machine,
    parent: EntityRef,
    siblings: &Children,
    at: usize,
    index: u32,
) -> Flow<EntityRef> {
    let program = machine.program;
    let child = &siblings.list[at];
    let record = machine.state.entities.record(parent);
    let plan = Plan::of(
        child,
        index,
        parent,
        &record.stream.named(&child.declared.name),
    );
    let mut origin = record.origin;
    make_room(
        machine,
        program[child.template].children.size.saturating_add(1),
        &child.declared.span,
    )?;
    origin.position = origin
        .position
        .wrapping_add(program.offset_of(siblings, at, index) as u32);
    make(machine, plan, &mut origin, &child.declared.span)
}

/// Makes an entity and its descendants, in tree order, with their field values.
fn make(machine: &mut Machine, plan: Plan, origin: &mut Origin, span: &Span) -> Flow<EntityRef> {
    let template = &machine.program[plan.template];
    machine.steps_left += machine.limits.steps_per_entity as i64;
    machine.charge(1, span)?;
    let entity = machine.state.entities.create(NewEntity {
        origin: *origin,
        index: plan.index,
        order: template.order,
        stream: plan.stream,
    });
    origin.position += 1;
    if plan.parent != EntityRef::NONE {
        machine
            .state
            .set_parent(machine.program, entity, plan.parent);
    }
    machine.state.start_clock(entity, template.own_clock);
    if origin.spawn != 0 && machine.outbox.reports_spawns {
        machine.emit(
            Output::Spawned(entity, machine.state.entities.tag(entity)),
            span,
        )?;
    }
    machine
        .state
        .reserve_components(entity, template.parts.len());
    for (part, values) in template
        .parts
        .iter()
        .zip(machine.layout.templates[plan.template.index()].iter())
    {
        let at = add_component(machine, entity, part.component, values, span)?;
        machine.report(at, StateId::ROOT, true)?;
    }
    machine.work.rules.newborn.push(Newborn {
        slot: entity.slot(),
        template: plan.template,
    });
    if !template.children.list.is_empty() {
        make_children(machine, &template.children, entity, origin)?;
    }
    Ok(entity)
}

/// Gives an entity a row, with some constant words written over the defaults.
#[inline]
pub(crate) fn add_component(
    machine: &mut Machine,
    entity: EntityRef,
    component: ComponentId,
    values: &[(usize, Word)],
    span: &Span,
) -> Flow<Instance> {
    let layout = &machine.layout.components[component.index()];
    let before = machine.state.heap.bytes_in_use();
    let at = machine
        .state
        .add_component(machine.layout, entity, component);
    let taken = machine.state.heap.bytes_in_use().saturating_sub(before);
    machine.grow(taken + BYTES_PER_COMPONENT, span)?;
    for &(offset, word) in values {
        machine.state.heap.words_mut()[at.address() + offset] = word;
    }
    for &field in &layout.unbound {
        fields::bind_field(machine, at, field, span)?;
    }
    Ok(at)
}
