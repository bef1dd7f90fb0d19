//! Attaching a component to an entity that is already there.

use super::calls;
use super::fields::{self, Givens};
use super::turn::{self, Mail};
use super::{causes, derived, greeting, lasting, spawn, start, update};
use crate::diagnostic::Span;
use crate::program::{ComponentId, StateId};
use crate::run::machine::contain;
use crate::run::{Flow, Machine, Subject, TraceKind, View};
use crate::value::EntityRef;

/// What attaching a component would add, in component order.
fn missing(view: View, entity: EntityRef, component: ComponentId) -> Vec<ComponentId> {
    // What an attached component requires is attached too, so the search stops there.
    view.program
        .requirements_unless([component], |id| view.state.instance(entity, id).is_some())
}

/// Why a component cannot be attached, if it cannot.
pub(crate) fn refusal(view: View, entity: EntityRef, component: ComponentId) -> Option<String> {
    let (program, missing) = (view.program, missing(view, entity, component));
    let name = |id: ComponentId| &program[id].declared.name;
    let is_there = |id: &&ComponentId| {
        view.state.instance(entity, **id).is_some() || missing.binary_search(id).is_ok()
    };
    let why = missing.iter().find_map(|&new| {
        if let Some(&rival) = program[new].excludes.iter().find(is_there) {
            return Some(format!(
                "`{}` cannot be together with `{}`",
                name(new),
                name(rival)
            ));
        }
        let mut fields = program[new].fields.ids().map(|id| &program[id]);
        let open = fields.find(|field| field.required && new != component)?;
        Some(format!(
            "it requires `{}`, whose `{}` needs a value",
            name(new),
            open.declared.name
        ))
    })?;
    Some(format!(
        "cannot attach `{}` to `{}`: {why}",
        name(component),
        view.name(entity)
    ))
}

/// Attaches a component to an existing entity, or leaves that in its mailbox.
pub(crate) fn attach(
    machine: &mut Machine,
    entity: EntityRef,
    component: ComponentId,
    givens: Givens,
    span: &Span,
) -> Flow {
    check_change(
        machine,
        entity,
        |view| refusal(view, entity, component),
        span,
    )?;
    let (objects, count) = fields::objects_among(machine, givens.fields);
    let words = machine.reserve_stack(givens.at, count)[..count].to_vec();
    objects
        .into_iter()
        .for_each(|offset| machine.state.heap.retain(words[offset]));
    turn::hand(
        machine,
        entity,
        Mail::Attach(component, givens.fields.to_vec(), words, *span),
        span,
    )
}

/// Judges an attach or a detach that will happen at once, as the fault of whoever asks.
pub(super) fn check_change(
    machine: &mut Machine,
    entity: EntityRef,
    refusal: impl FnOnce(View) -> Option<String>,
    span: &Span,
) -> Flow {
    if !machine.state.entities.exists(entity) {
        return Err(machine.fault(span, "cannot change the components of `none`"));
    }
    if turn::is_busy(machine, entity) {
        return Ok(());
    }
    match refusal(machine.view()) {
        Some(refusal) => Err(machine.fault(span, refusal)),
        None => machine.check_depth(span),
    }
}

/// Attaches a component and its missing requirements, within a turn of the entity.
pub(super) fn attach_now(
    machine: &mut Machine,
    entity: EntityRef,
    component: ComponentId,
    givens: Givens,
    span: &Span,
) -> Flow {
    if let Some(refusal) = refusal(machine.view(), entity, component) {
        return Err(machine.fault_of(entity, span, &refusal));
    }
    let missing = missing(machine.view(), entity, component);
    machine.charge(missing.len(), span)?;
    let (asker, mut asked_for) = (machine.cause, machine.cause);
    for &new in &missing {
        machine.cause = asker;
        let at = spawn::add_component(machine, entity, new, &[], span)?;
        machine.report(at, StateId::ROOT, true)?;
        machine.trace(TraceKind::Attach, entity, span, |view| {
            (view.program[new].declared.name.clone(), Subject::Nothing)
        })?;
        causes::attached(machine, at);
        if new == component {
            asked_for = machine.cause;
        }
        update::note_latecomer(machine, entity, new);
    }
    machine.cause = asked_for;
    machine.state.note_new_components(entity);
    fields::give(machine, entity, givens, span)?;
    if machine.outbox.linking {
        // The asker may have finished long ago, so the line that asked stands for the writer.
        let outer = std::mem::replace(&mut machine.this, EntityRef::NONE);
        for &field in givens.fields {
            causes::wrote(machine, entity, field, span);
        }
        machine.this = outer;
    }
    missing
        .iter()
        .for_each(|&new| derived::note_new(machine, entity, new));
    derived::flush(machine)?;
    if let Some(at) = machine
        .state
        .instance(entity, component)
        .filter(|_| missing.is_empty())
    {
        calls::run_hook(machine, machine.program[component].on_reattach, at)?;
        return lasting::renew(machine, at);
    }

    let mut listenings = Vec::new();
    start::register(machine, entity, missing.iter().copied(), &mut listenings)?;
    start::create(machine, entity, missing.iter().copied())?;
    let providers_before = machine.state.subscriptions.serials;
    contain(start::start(machine, entity, missing.into_iter()))?;
    greeting::greet_all(machine, listenings, providers_before, span)
}
