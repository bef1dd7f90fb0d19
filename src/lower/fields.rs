//! Code that finds and reads fields, and that makes a value fit to be stored in one.

use super::Lowerer;
use super::constants::constant;
use crate::builtins;
use crate::program::{ComponentId, FieldId, Owner};
use crate::run::code::{Atom, Note, Op, Operand, Reg};
use crate::run::objects;
use crate::run::rules::sweep;
use crate::value::{EntityRef, Type, Word};

/// An entity, and whether it was written as `self`.
pub(super) type Holder = (Atom, bool);

/// Whether a component of an entity is the one whose code this is.
pub(super) fn is_own(lowerer: &Lowerer, (_, is_self): Holder, component: ComponentId) -> bool {
    is_self && lowerer.scope.component == Some(component)
}

/// The address of an entity's row. Without one that is 0, or with `must` a fault.
pub(super) fn row(
    lowerer: &mut Lowerer,
    holder: Holder,
    component: ComponentId,
    must: bool,
) -> Reg {
    if is_own(lowerer, holder, component) {
        return lowerer.scope.row;
    }
    let (entity, to) = (lowerer.out.register(holder.0), lowerer.out.allocate(1));
    lowerer.out.emit(Op::Row {
        to,
        entity,
        component,
        must,
    });
    to
}

/// The address of a field or a global, as a register and an offset.
pub(super) fn locate(lowerer: &mut Lowerer, holder: Holder, field: FieldId) -> (Reg, usize) {
    let offset = lowerer.out.code.layout.field(field).offset;
    let globals = lowerer.out.code.layout.globals;
    match lowerer.program[field].owner.component() {
        Some(component) => (row(lowerer, holder, component, true), offset),
        None => (lowerer.out.register(Atom::ZERO), globals + offset),
    }
}

/// Reads a field, or one part of it. An object is borrowed.
pub(super) fn read(
    lowerer: &mut Lowerer,
    holder: Holder,
    id: FieldId,
    part: Option<usize>,
) -> Operand {
    let field = &lowerer.program[id];
    let parts = part.map_or(0..field.ty.width(), |part| part..part + 1);
    match field.owner {
        Owner::Constant => constant(lowerer, &field.default, &field.ty)
            .atoms
            .drain(parts)
            .collect(),
        Owner::Message(_) => {
            let first = lowerer
                .scope
                .sender
                .plus(1 + lowerer.out.code.layout.field(id).offset);
            parts.map(|part| Atom::Named(first.plus(part))).collect()
        }
        Owner::Component(_) | Owner::Global => {
            let (base, offset) = locate(lowerer, holder, id);
            if parts.len() == 1 && base != lowerer.scope.row {
                return lowerer.out.load_from_row(base, offset + parts.start).into();
            }
            parts
                .map(|part| lowerer.out.load(Atom::Named(base), offset + part))
                .collect()
        }
    }
}

/// Makes sure that an entity settles at its next place in an update.
pub(super) fn wake(lowerer: &mut Lowerer, entity: Atom) {
    lowerer.out.perform(&[entity.shared()], |machine, args| {
        let [entity] = machine.arguments(args);
        sweep::wake(machine, EntityRef(entity));
        Ok(())
    });
}

pub(super) fn may_be_infinite(atom: Atom) -> bool {
    atom.constant()
        .is_none_or(|word| !f64::from_bits(word).is_finite())
}

/// Faults if a value holds a NaN or an infinity.
pub(super) fn require_finite(lowerer: &mut Lowerer, value: &Operand, ty: &Type, note: Note) {
    let out = &mut lowerer.out;
    if !ty.holds_floats() {
        return;
    }
    if ty.scalar().is_some() {
        for &atom in value.atoms.iter().filter(|&&atom| may_be_infinite(atom)) {
            let value = out.register(atom);
            out.emit_noting(Op::Finite { value }, note);
        }
        return;
    }
    let id = out.type_id(ty);
    let is_finite = out.ask(&[value.word().shared()], move |machine, args| {
        objects::is_finite(machine, args.at, id, args.span).map(Word::from)
    });
    let word = out.register(is_finite);
    out.emit_noting(Op::Require { word }, note);
}

/// A value, or a part of one, as a field will hold it: finite, and within its range.
pub(super) fn admit(lowerer: &mut Lowerer, value: &Operand, ty: &Type, id: FieldId) -> Operand {
    let field = &lowerer.program[id];
    require_finite(lowerer, value, ty, Note::Field(id));
    let limits = [&field.min, &field.max]
        .map(|limit| limit.as_ref().map(|it| Atom::Constant(it.words()[0])));
    match limits {
        [None, None] => value.clone(),
        _ => builtins::bound(&mut lowerer.out, value.word(), limits, ty).into(),
    }
}
