//! The steps by which new entities and components start: registering, creating and a first turn.

use std::ops::Range;

use super::calls;
use super::greeting::{self, Listening};
use super::{derived, fields, influence, lasting, transition, turn};
use crate::diagnostic::Span;
use crate::program::{ComponentId, StateId, Template};
use crate::run::{Flow, Machine};
use crate::state::{Status, Topic, names};
use crate::value::EntityRef;

/// Registers, creates, starts and greets the entities made since `first`.
pub(super) fn start_newborn(machine: &mut Machine, first: usize, span: &Span) -> Flow {
    let mut listenings = Vec::new();
    let newborn = prepare_newborn(machine, first, span, &mut listenings)?;
    let providers_before = machine.state.subscriptions.serials;
    give_first_turns(machine, newborn, span)?;
    greeting::greet_all(machine, listenings, providers_before, span)
}

#[inline]
fn newborn<'a>(machine: &Machine<'a>, position: usize) -> (EntityRef, &'a Template) {
    let newborn = machine.work.rules.newborn[position];
    (
        Status::occupant(machine.state.entities.statuses(), newborn.slot),
        &machine.program[newborn.template],
    )
}

#[inline]
fn components(template: &Template) -> impl Iterator<Item = ComponentId> {
    template.parts.iter().map(|part| part.component)
}

/// Follows the relative paths in the fields of the entities made since `first`.
#[inline]
pub(super) fn wire_newborn(machine: &mut Machine, first: usize, span: &Span) -> Flow {
    if machine.program.relatives.is_empty() {
        return Ok(());
    }
    for position in first..machine.work.rules.newborn.len() {
        let template = machine.work.rules.newborn[position].template;
        fields::wire(machine, newborn(machine, position).0, template, span)?;
    }
    Ok(())
}

/// Registers and creates the entities made since `first`, and gives their range.
pub(super) fn prepare_newborn(
    machine: &mut Machine,
    first: usize,
    span: &Span,
    listenings: &mut Vec<Listening>,
) -> Flow<Range<usize>> {
    let made = first..machine.work.rules.newborn.len();
    if machine.layout.has_tended {
        for position in made.clone() {
            let (entity, template) = newborn(machine, position);
            components(template).for_each(|id| derived::note_new(machine, entity, id));
            derived::flush(machine)?;
        }
    }
    for position in made.clone() {
        let (entity, template) = newborn(machine, position);
        register(machine, entity, components(template), listenings)?;
        for &message in &template.listens {
            listenings.extend(greeting::register(
                machine,
                entity,
                Topic::Listen(message),
                None,
                span,
            )?);
        }
        for &entry in &template.observes {
            for observed in names::observed(machine.program, &machine.state.entities, entity, entry)
            {
                greeting::register(machine, entity, Topic::Observe(observed), None, span)?;
            }
        }
        create(machine, entity, components(template))?;
    }
    Ok(made)
}

pub(super) fn give_first_turns(machine: &mut Machine, made: Range<usize>, span: &Span) -> Flow {
    for position in made.clone() {
        let (entity, template) = newborn(machine, position);
        turn::take(machine, entity, span, |machine| {
            start(machine, entity, components(template))
        })?;
    }
    machine.work.rules.newborn.truncate(made.start);
    Ok(())
}

/// Registers what some components listen to and provide.
#[inline]
pub(super) fn register(
    machine: &mut Machine,
    entity: EntityRef,
    components: impl Iterator<Item = ComponentId>,
    listenings: &mut Vec<Listening>,
) -> Flow {
    for id in components {
        let component = &machine.program[id];
        let span = &component.declared.span;
        for &message in &component.listens {
            listenings.extend(greeting::register(
                machine,
                entity,
                Topic::Listen(message),
                Some(id),
                span,
            )?);
        }
        for reaction in &component.provides {
            greeting::register(
                machine,
                entity,
                Topic::Provide(reaction.message),
                Some(id),
                span,
            )?;
        }
    }
    Ok(())
}

/// Runs each `on_create`.
#[inline]
pub(super) fn create(
    machine: &mut Machine,
    entity: EntityRef,
    components: impl Iterator<Item = ComponentId>,
) -> Flow {
    for component in components {
        let hook = machine.program[component].on_create;
        if !hook.is_empty()
            && let Some(at) = machine.state.instance(entity, component)
        {
            calls::run_hook(machine, hook, at)?;
        }
    }
    Ok(())
}

/// Runs each `on_attach`, and enters the initial states.
#[inline]
pub(super) fn start(
    machine: &mut Machine,
    entity: EntityRef,
    components: impl Iterator<Item = ComponentId>,
) -> Flow {
    let cause = machine.cause;
    for component in components {
        if let Some(at) = machine.state.instance(entity, component) {
            machine.cause = cause;
            super::causes::entered(machine, at, StateId::ROOT);
            if machine.layout.components[component.index()].has_influence {
                influence::set(machine, at, StateId::ROOT, true)?;
            }
            calls::run_hook(machine, machine.program[component].on_attach, at)?;
            lasting::renew(machine, at)?;
            transition::enter_initial_states(machine, at)?;
        }
    }
    Ok(())
}
