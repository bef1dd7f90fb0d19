//! Moving entities within the tree.

use super::{influence, spawn, update};
use crate::diagnostic::Span;
use crate::run::{Flow, Machine};
use crate::value::EntityRef;

fn note_move(machine: &mut Machine, entity: EntityRef) {
    let keeps_path = update::may_have_latecomers(machine);
    machine
        .state
        .lists
        .note_move(&mut machine.state.entities, entity, keeps_path);
}

pub(crate) fn set_order(machine: &mut Machine, entity: EntityRef, order: i64) {
    if machine.state.entities.record(entity).order != order {
        note_move(machine, entity);
        machine.state.set_order(machine.program, entity, order);
    }
}

/// Why an existing entity cannot be moved under a parent, if it cannot.
pub(crate) fn refusal(
    machine: &mut Machine,
    entity: EntityRef,
    parent: EntityRef,
    span: &Span,
) -> Flow<Option<String>> {
    if machine
        .state
        .entities
        .lineage(parent)
        .any(|above| above == entity)
    {
        let (entity, parent) = (machine.view().name(entity), machine.view().name(parent));
        return Ok(Some(format!(
            "putting `{entity}` under `{parent}` would make a loop"
        )));
    }
    let subtree = machine.state.subtree(entity);
    machine.charge(subtree.len(), span)?;
    let height = subtree.iter().map(|(_, level)| *level).max().unwrap_or(0);
    Ok(spawn::parent_refusal(machine, parent, height))
}

/// Moves an existing entity under another, or under `NONE` to the top level.
pub(crate) fn set_parent(
    machine: &mut Machine,
    entity: EntityRef,
    parent: EntityRef,
    span: &Span,
) -> Flow {
    let parent = machine.state.entities.live(parent);
    if let Some(refusal) = refusal(machine, entity, parent, span)? {
        return Err(machine.fault(span, refusal));
    }
    note_move(machine, entity);
    relink(machine, entity, parent)
}

/// Gives an entity another parent. Its time goes on, and its influence goes with it.
pub(super) fn relink(machine: &mut Machine, entity: EntityRef, parent: EntityRef) -> Flow {
    influence::around(machine, entity, |machine| {
        machine.state.keep_clock(machine.layout, entity, parent);
        machine.state.set_parent(machine.program, entity, parent);
        machine.outbox.moves += 1;
    })
}
