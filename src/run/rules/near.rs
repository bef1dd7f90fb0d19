//! Finding the entities that are near a point.

use crate::diagnostic::Span;
use crate::program::FieldId;
use crate::run::{Flow, Machine, objects};
use crate::state::{Handle, Types, list};
use crate::value::Type;

/// Looking at entities is free up to here. Beyond, where they crowd just outside the radius or
/// radii of every size are in use, this many are a step.
const FREE_LOOKS: usize = 4096;
const LOOKS_IN_A_STEP: usize = 16;

/// The list of those that are not doomed, nearest first and then oldest. The caller holds it.
pub(crate) fn near(
    machine: &mut Machine,
    field: FieldId,
    centre: [f64; 3],
    radius: f64,
    span: &Span,
) -> Flow<Handle> {
    if radius.is_nan() || radius < 0.0 || centre.iter().any(|it| it.is_nan()) {
        return Ok(0);
    }
    if machine.state.places.grid(field, radius).is_none() {
        build(machine, field, radius, span)?;
    }
    let (state, found) = (&mut *machine.state, &mut machine.work.rules.neighbours);
    let Some(grid) = state.places.grid(field, radius) else {
        return Ok(0);
    };
    let looks = grid.search(centre, radius, found);
    let entities = &state.entities;
    // Whoever is doomed waits among the deferred, or is being removed.
    if machine.turns.has_deferred {
        found.retain(|it| entities.is_alive(it.1));
    }
    found.sort_unstable_by(|a, b| {
        let by_age = || entities.age(a.1).cmp(&entities.age(b.1));
        a.0.to_bits().cmp(&b.0.to_bits()).then_with(by_age)
    });
    found.dedup_by_key(|it| it.1);
    let count = found.len();
    let steps = count + (looks - count).saturating_sub(FREE_LOOKS) / LOOKS_IN_A_STEP;
    objects::pay_for(machine, Types::ENTITY_LIST, count, steps, span)?;
    let found = machine.work.rules.neighbours.iter().map(|it| it.1.0);
    Ok(list::collect(
        &mut machine.state.heap,
        Types::ENTITY_LIST,
        count,
        found,
    ))
}

#[cold]
fn build(machine: &mut Machine, id: FieldId, radius: f64, span: &Span) -> Flow {
    let (field, layout, state) = (&machine.program[id], machine.layout, &mut *machine.state);
    let rows = state.instances(layout, field.component());
    let members: Vec<_> = rows
        .map(|at| (at.entity, state.point(layout, at.row, id)))
        .collect();
    let is_thrashing = state
        .places
        .build((id, field.ty == Type::Vec2), radius, &members);
    machine.charge(usize::from(is_thrashing) * members.len(), span)
}
