//! How components and entities end: `detach`, `despawn` and removal.

use super::calls;
use super::turn::{self, Deferred, Mail};
use super::{attach, causes, influence, lasting, moves, transition};
use crate::diagnostic::Span;
use crate::program::{ComponentId, StateId};
use crate::run::{Aspect, Flow, Machine, Output, Subject, TraceKind, View};
use crate::state::{Fate, Instance, Topic};
use crate::value::EntityRef;

/// Why a component cannot be detached, if it cannot.
pub(crate) fn detach_refusal(
    view: View,
    entity: EntityRef,
    component: ComponentId,
) -> Option<String> {
    let name = |id: ComponentId| &view.program[id].declared.name;
    let dependents = &view.layout.components[component.index()].dependents;
    let dependent = match dependents.len() <= view.state.entities.status(entity).components as usize
    {
        true => dependents
            .iter()
            .copied()
            .find(|&id| view.state.instance(entity, id).is_some()),
        false => view
            .components(entity)
            .into_iter()
            .find(|id| dependents.binary_search(id).is_ok()),
    }?;
    let (component, entity, dependent) = (name(component), view.name(entity), name(dependent));
    Some(format!(
        "cannot detach `{component}` from `{entity}`: `{dependent}` requires it"
    ))
}

/// Detaches a component from an existing entity, or leaves that in its mailbox.
pub(crate) fn detach(
    machine: &mut Machine,
    entity: EntityRef,
    component: ComponentId,
    span: &Span,
) -> Flow {
    attach::check_change(
        machine,
        entity,
        |view| detach_refusal(view, entity, component),
        span,
    )?;
    turn::hand(machine, entity, Mail::Detach(component, *span), span)
}

/// Detaches a component, within a turn of the entity.
pub(super) fn detach_now(
    machine: &mut Machine,
    entity: EntityRef,
    component: ComponentId,
    span: &Span,
) -> Flow {
    if let Some(refusal) = detach_refusal(machine.view(), entity, component) {
        return Err(machine.fault_of(entity, span, &refusal));
    }
    let Some(at) = machine.state.instance(entity, component) else {
        return Ok(());
    };
    machine.trace(TraceKind::Detach, entity, span, |view| {
        (
            view.program[component].declared.name.clone(),
            Subject::Nothing,
        )
    })?;
    causes::changed(machine, entity, Aspect::Has(component));
    end_component(machine, at)?;
    machine.state.note_new_components(entity);
    Ok(())
}

fn end_component(machine: &mut Machine, at: Instance) -> Flow {
    let program = machine.program;
    transition::exit_all(machine, at)?;
    calls::run_hook(machine, program[at.component].on_detach, at)?;
    if machine.layout.components[at.component.index()].has_influence {
        influence::set(machine, at, StateId::ROOT, false)?;
    }
    transition::leave(machine, at, StateId::ROOT);
    lasting::cancel(machine, at);
    turn::drop_transitions(machine, at);
    let state = &mut *machine.state;
    state.timers.cancel_calls(at.entity, &mut state.heap, |id| {
        program[id].component == Some(at.component)
    });
    state
        .subscriptions
        .leave_all(at.entity, Some(at.component), &mut state.heap);
    state.remove_component(machine.layout, at);
    machine.report(at, StateId::ROOT, false)
}

fn set_fate(machine: &mut Machine, entity: EntityRef, fate: Fate) -> Flow {
    influence::around(machine, entity, |machine| {
        machine.state.set_fate(machine.program, entity, fate)
    })
}

/// Dooms an entity, and asks for its removal.
pub(crate) fn despawn(machine: &mut Machine, entity: EntityRef, span: &Span) -> Flow {
    if !machine.state.entities.is_alive(entity) {
        return Ok(());
    }
    set_fate(machine, entity, Fate::Doomed)?;
    turn::defer(
        machine,
        Deferred::Removal(entity, *span, machine.cause),
        span,
    )
}

/// Removes an entity and its descendants, unless that has happened.
///
/// It keeps its own stack, since `on_destroy` can hang ever more entities below the one leaving.
pub(super) fn remove(machine: &mut Machine, top: EntityRef, span: &Span) -> Flow {
    if !machine.state.entities.exists(top) {
        return Ok(());
    }
    // Each entity whose last turn is open is followed by its children that are yet to go.
    let mut stack = std::mem::take(&mut machine.work.rules.leaving);
    let mut children = std::mem::take(&mut machine.work.rules.children);
    stack.push((top, machine.state.entities.parent(top)));
    // The removal of the top one is the cause of the rest.
    let mut cause = machine.cause;
    while let Some(&(entity, parent)) = stack.last() {
        machine.cause = cause;
        let entities = &machine.state.entities;
        let fate = entities.status_if_exists(entity).map(|status| status.fate);
        if fate != Some(Fate::Leaving) {
            if fate.is_none() || entities.parent(entity) != parent {
                stack.pop();
                continue;
            }
            begin_removal(machine, entity, span)?;
            if entity == top {
                cause = machine.cause;
            }
        }
        machine.state.push_children(entity, &mut children);
        if children.is_empty() {
            stack.pop();
            finish_removal(machine, entity, span)?;
        }
        for child in children.drain(..) {
            machine.charge(1, span)?;
            match machine.state.entities.status(child).fate {
                Fate::Leaving => moves::relink(machine, child, EntityRef::NONE)?,
                _ => stack.push((child, entity)),
            }
        }
    }
    (machine.work.rules.leaving, machine.work.rules.children) = (stack, children);
    Ok(())
}

/// Visits the components of a busy entity, last first.
fn for_each_component_reversed(
    machine: &mut Machine,
    entity: EntityRef,
    visit: fn(&mut Machine, Instance) -> Flow,
) -> Flow {
    let instances = &mut machine.work.rules.instances;
    let first = instances.len();
    instances.extend(machine.state.instances_of(entity));
    instances[first..].sort_unstable_by_key(|at| at.component);
    for position in (first..instances.len()).rev() {
        visit(machine, machine.work.rules.instances[position])?;
    }
    machine.work.rules.instances.truncate(first);
    Ok(())
}

fn begin_removal(machine: &mut Machine, entity: EntityRef, span: &Span) -> Flow {
    set_fate(machine, entity, Fate::Leaving)?;
    turn::open(machine, entity);
    machine.depth += 1;
    machine.charge(1, span)?;
    machine.trace(TraceKind::Despawn, entity, span, |_| {
        (String::new(), Subject::Nothing)
    })?;
    causes::changed(machine, entity, Aspect::Exists);
    for_each_component_reversed(machine, entity, |machine, at| {
        calls::run_hook(machine, machine.program[at.component].on_destroy, at)
    })
}

fn finish_removal(machine: &mut Machine, entity: EntityRef, span: &Span) -> Flow {
    machine
        .state
        .set_fate(machine.program, entity, Fate::Childless);
    for_each_component_reversed(machine, entity, end_component)?;
    turn::return_inbox(machine, entity);
    machine.depth -= 1;
    turn::close(machine, entity);
    let state = &mut *machine.state;
    state.subscriptions.leave_all(entity, None, &mut state.heap);
    state
        .subscriptions
        .clear(Topic::Observe(entity), &mut state.heap);
    let tag = state.entities.tag(entity);
    let origin = state.entities.record(entity).origin;
    state.remove_entity(machine.program, entity);
    machine.steps_left -= machine.limits.steps_per_entity as i64;
    if machine.outbox.tracing {
        machine.outbox.note_departure(entity, origin);
    }
    if machine.outbox.reports_spawns {
        machine.emit(Output::Despawned(entity, tag, origin), span)?;
    }
    Ok(())
}
