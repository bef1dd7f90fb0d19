//! Code that tells a recording what is written and what guards read. Other code has none of it.
//!
//! It takes no steps, and no choice of what to inline or to leave to the rules depends on it.

use super::{Lowerer, handlers};
use crate::diagnostic::Span;
use crate::program::{BlockId, ComponentId, FieldId, Owner, StateId};
use crate::run::Aspect;
use crate::run::code::{Atom, Reg};
use crate::run::rules::causes;
use crate::value::EntityRef;

/// Notes a write, around the code that works out what follows from it.
pub(super) fn write(
    lowerer: &mut Lowerer,
    (entity, field): (Atom, FieldId),
    span: Span,
    consequences: impl FnOnce(&mut Lowerer),
) {
    if !lowerer.out.code.is_recorded {
        return consequences(lowerer);
    }
    let is_heeded = lowerer.out.code.layout.field(field).is_heeded;
    lowerer
        .out
        .perform(&[entity.shared()], move |machine, args| {
            let [entity] = machine.arguments(args);
            let line = causes::wrote(machine, EntityRef(entity), field, &span);
            causes::set_trigger(machine, line.filter(|_| is_heeded));
            Ok(())
        });
    consequences(lowerer);
    if is_heeded {
        lowerer.out.perform(&[], |machine, _| {
            causes::set_trigger(machine, None);
            Ok(())
        });
    }
}

/// Whether this is recorded code that a guard could run.
fn notes_reads(lowerer: &Lowerer) -> bool {
    lowerer.out.code.is_recorded && lowerer.scope.block.is_some_and(|it| !it.changes_world)
}

pub(super) fn read(lowerer: &mut Lowerer, entity: Atom, aspects: &[Aspect]) {
    if !notes_reads(lowerer) {
        return;
    }
    let aspects = aspects.to_vec();
    lowerer
        .out
        .perform(&[entity.shared()], move |machine, args| {
            let [entity] = machine.arguments(args);
            for &aspect in &aspects {
                causes::read(machine, Some((EntityRef(entity), aspect)));
            }
            Ok(())
        });
}

/// Of all fields, only those of entities and the globals change.
pub(super) fn read_field(lowerer: &mut Lowerer, holder: Atom, field: FieldId) {
    match lowerer.program[field].owner {
        Owner::Component(_) => read(lowerer, holder, &[Aspect::Value(field)]),
        Owner::Global => read(lowerer, Atom::ZERO, &[Aspect::Value(field)]),
        _ => {}
    }
}

/// Notes a read of something that no line records.
pub(super) fn read_other(lowerer: &mut Lowerer) {
    if notes_reads(lowerer) {
        lowerer.out.perform(&[], |machine, _| {
            causes::read(machine, None);
            Ok(())
        });
    }
}

/// Notes that a guard of the own row is false.
pub(super) fn denial(lowerer: &mut Lowerer, (id, state): (ComponentId, StateId), guard: BlockId) {
    if lowerer.out.code.is_recorded {
        let row = Atom::Named(Reg::ROW);
        lowerer.out.perform(&[row], move |machine, args| {
            let at = handlers::instance(machine, id, args);
            causes::denied(machine, at, state, Some(guard));
            Ok(())
        });
    }
}

/// Notes that a telegram's handler is taken.
pub(super) fn handler(lowerer: &mut Lowerer, place: Span) {
    if lowerer.out.code.is_recorded {
        lowerer.out.perform(&[], move |machine, _| {
            causes::handled(machine, place);
            Ok(())
        });
    }
}
