//! When modifiers and `scales_time` begin and cease to count.

use super::{derived, tracing};
use crate::program::{Reading, Scaled, StateId};
use crate::run::{Flow, Machine};
use crate::state::Instance;
use crate::value::EntityRef;

/// Which of a state's influences are meant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    All,
    Parent,
}

/// For a component that is about to start, or has just ended; and for a state that has just
/// become active, or has just stopped being so.
pub(super) fn set(machine: &mut Machine, at: Instance, state: StateId, counts: bool) -> Flow {
    if state == StateId::ROOT {
        enlist(machine, at, counts);
    }
    apply(machine, at, state, Reach::All, counts);
    derived::flush(machine)?;
    tracing::influence(machine, at, state, counts)
}

/// Lets a restored component count, with its active states. Nothing is worked out yet.
pub(super) fn restore(machine: &mut Machine, at: Instance) {
    enlist(machine, at, true);
    apply_all(machine, at, Reach::All, true);
}

fn enlist(machine: &mut Machine, at: Instance, counts: bool) {
    let state = &mut *machine.state;
    state.influences.set(&state.entities, at.entity, at, counts);
    enlist_with_parent(machine, at, counts);
}

fn enlist_with_parent(machine: &mut Machine, at: Instance, counts: bool) {
    let state = &mut *machine.state;
    let parent = state.entities.parent(at.entity);
    if parent != EntityRef::NONE && machine.layout.components[at.component.index()].modifies_parent
    {
        let counts = counts && state.entities.is_alive(at.entity);
        state.influences.set(&state.entities, parent, at, counts);
    }
}

fn apply(machine: &mut Machine, at: Instance, id: StateId, reach: Reach, counts: bool) {
    let (state, parent) = (
        machine.program[at.component].state(id),
        machine.state.entities.parent(at.entity),
    );
    for modifier in state
        .modifiers
        .iter()
        .filter(|it| it.is_for_parent || reach == Reach::All)
    {
        let target = if modifier.is_for_parent {
            parent
        } else {
            at.entity
        };
        derived::schedule(machine, target, Reading::modified(modifier.field));
    }
    for scale in &state.scales {
        let target = match (scale.clock, reach) {
            (Scaled::Parent, _) => parent,
            (Scaled::Own, Reach::All) => at.entity,
            (Scaled::World, Reach::All) => EntityRef::NONE,
            _ => continue,
        };
        let clock = machine.state.change_clock(machine.layout, target);
        match counts {
            true => clock.add_scale(scale.factor),
            false => clock.remove_scale(scale.factor),
        }
    }
}

fn apply_all(machine: &mut Machine, at: Instance, reach: Reach, counts: bool) {
    let mut next = Some(StateId::ROOT);
    while let Some(state) = next {
        apply(machine, at, state, reach, counts);
        next = machine
            .state
            .active(machine.layout, at)
            .next(StateId(state.0 + 1));
    }
}

/// Makes a change to an entity's parent or fate, and moves what the entity does to its parent along.
pub(super) fn around(
    machine: &mut Machine,
    entity: EntityRef,
    change: impl FnOnce(&mut Machine),
) -> Flow {
    if machine.state.influences.is_empty() {
        change(machine);
        return Ok(());
    }
    let instances = &mut machine.work.rules.instances;
    let first = instances.len();
    instances.extend(machine.state.influences.of(entity));
    let set_all = |machine: &mut Machine, counts| {
        for position in first..machine.work.rules.instances.len() {
            let at = machine.work.rules.instances[position];
            enlist_with_parent(machine, at, counts);
            apply_all(machine, at, Reach::Parent, counts);
        }
    };
    set_all(machine, false);
    change(machine);
    set_all(machine, true);
    machine.work.rules.instances.truncate(first);
    derived::flush(machine)
}
