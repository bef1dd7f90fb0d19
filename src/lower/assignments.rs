//! Code for assignments.

use super::expressions::{self, evaluate, evaluate_held};
use super::facts::may_write;
use super::places::{Base, Slot, Target, load, object_in, store, unshare};
use super::{Lowerer, fields, text};
use crate::program::tree::{Assignment, LinkKind, Order, Term};
use crate::program::{Binary, FieldId};
use crate::run::code::{Note, Op, Operand};
use crate::value::Type;

pub(super) fn assign(lowerer: &mut Lowerer, assignment: &Assignment) {
    let Assignment { place, value, .. } = assignment;
    let Some(target) = Target::new(lowerer, place, &[value]) else {
        return;
    };
    if accumulate(lowerer, &target, assignment).is_some()
        || change_element(lowerer, &target, assignment)
    {
        return target.close(lowerer, assignment.span);
    }
    let mut root = None;
    if assignment.compound {
        lowerer.out.span = place.span;
        let slot = target.root(lowerer);
        lowerer.scope.current = Some(target.read(lowerer, slot));
        // A call may detach the component.
        root = Some(slot).filter(|_| !may_write(lowerer.program, [value]));
    }
    let root =
        move |lowerer: &mut Lowerer, target: &Target| root.unwrap_or_else(|| target.root(lowerer));
    match (target.base, target.base_type.scalar()) {
        (Base::Local(first), Some(_)) => {
            expressions::evaluate_into(lowerer, value, first.plus(place.part.unwrap_or(0)))
        }
        (Base::Field(_, field), Some(_)) => {
            let new = evaluate(lowerer, value);
            lowerer.out.span = assignment.span;
            set_scalar(lowerer, field, (new, value.ty()), |lowerer| {
                root(lowerer, &target).plus(place.part.unwrap_or(0))
            });
        }
        (_, None) => match text_parts(lowerer, &target, value) {
            Some(parts) => {
                lowerer.out.span = assignment.span;
                let slot = root(lowerer, &target);
                let slot = target.open(lowerer, slot);
                let old = load(lowerer, slot, 1).word();
                let new = parts.finish(lowerer, old);
                store(lowerer, slot, &new.atoms);
                lowerer.out.hand_over(&new);
            }
            None => {
                let new = evaluate_held(lowerer, value);
                lowerer.out.span = assignment.span;
                let slot = root(lowerer, &target);
                set_within(lowerer, &target, slot, (new, value.ty()));
            }
        },
    }
    target.close(lowerer, assignment.span);
}

/// The parts of a text, if they can be put together after its place has been opened. That may add
/// a key to a map, so a text that could show the map is made first.
fn text_parts(lowerer: &mut Lowerer, target: &Target, value: &Term) -> Option<text::Parts> {
    if !target.keys.is_empty() && text::shows_collection(value) {
        return None;
    }
    text::parts(lowerer, value)
}

/// Writes `+=` or `-=` on a number in a field as one instruction, if that is all there is to it.
fn accumulate(lowerer: &mut Lowerer, target: &Target, assignment: &Assignment) -> Option<()> {
    let (Base::Field(_, id), true, [link]) = (
        target.base,
        assignment.compound,
        &assignment.value.links[..],
    ) else {
        return None;
    };
    let (field, is_float) = (&lowerer.program[id], link.ty == Type::Float);
    let (subtracts, amount) = match &link.kind {
        LinkKind::Binary(Binary::AddFloat | Binary::AddInt, _, amount) => (false, amount),
        LinkKind::Binary(Binary::SubtractFloat | Binary::SubtractInt, Order::Written, amount) => {
            (true, amount)
        }
        _ => return None,
    };
    let is_plain = field.ty.scalar().is_some()
        && field.min.is_none()
        && field.max.is_none()
        && !field.follows.has_bounds()
        && link.ty.width() == 1;
    if !is_plain || may_write(lowerer.program, [amount]) {
        return None;
    }
    lowerer.out.span = target.place.span;
    let Slot::Memory(base, offset) = target.root(lowerer).plus(target.place.part.unwrap_or(0))
    else {
        return None;
    };
    let amount = evaluate(lowerer, amount).word();
    let (offset, from) = (offset as u32, lowerer.out.register(amount));
    lowerer.out.span = if is_float { assignment.span } else { link.span };
    match is_float {
        true => lowerer.out.emit_noting(
            Op::AddToFloat {
                base,
                offset,
                from,
                subtracts,
            },
            Note::Field(id),
        ),
        false => lowerer.out.emit(Op::AddToInt {
            base,
            offset,
            from,
            subtracts,
        }),
    }
    Some(())
}

/// Writes a compound assignment to an element so that it is looked up once, if the new value cannot
/// move it. Gives whether it did.
fn change_element(lowerer: &mut Lowerer, target: &Target, assignment: &Assignment) -> bool {
    let (value, ty) = (&assignment.value, assignment.value.ty());
    let is_element = assignment.compound && !target.keys.is_empty() && ty.scalar().is_some();
    if !is_element || may_write(lowerer.program, [value]) {
        return false;
    }
    lowerer.out.span = target.place.span;
    let root = target.root(lowerer);
    let element = target.reach(lowerer, root, target.keys.len());
    let slot = element.plus(target.place.part.unwrap_or(0));
    lowerer.scope.current = Some(load(lowerer, slot, ty.width()));
    let new = evaluate(lowerer, value);
    lowerer.out.span = assignment.span;
    let new = target.admit(lowerer, &new, ty);
    store(lowerer, slot, &new.atoms);
    true
}

/// Writes a field that is not an object, or one part of it.
fn set_scalar(
    lowerer: &mut Lowerer,
    id: FieldId,
    (value, ty): (Operand, &Type),
    locate: impl FnOnce(&mut Lowerer) -> Slot,
) {
    let field = &lowerer.program[id];
    let is_lone_float = *ty == Type::Float && field.min.is_none() && field.max.is_none();
    // Clamping would hide an infinity, and a fault must not leave half a vector.
    let value = if is_lone_float {
        value
    } else {
        fields::admit(lowerer, &value, ty, id)
    };
    match locate(lowerer) {
        Slot::Memory(base, offset) if is_lone_float && fields::may_be_infinite(value.word()) => {
            let (offset, from) = (offset as u32, lowerer.out.register(value.word()));
            lowerer
                .out
                .emit_noting(Op::StoreFinite { base, offset, from }, Note::Field(id));
        }
        slot => store(lowerer, slot, &value.atoms),
    }
}

/// Writes an object, or something inside one. The place takes over the value.
fn set_within(lowerer: &mut Lowerer, target: &Target, root: Slot, (value, ty): (Operand, &Type)) {
    let value = target.admit(lowerer, &value, ty);
    if let Some(last) = target.keys.len().checked_sub(1)
        && matches!(target.type_after(last), Type::List(element) if element.scalar().is_some() && element.width() == 1)
    {
        let slot = target.reach(lowerer, root, last);
        let list = unshare(lowerer, slot, target.type_after(last));
        let index = lowerer.out.register(target.key(last));
        let from = lowerer.out.register(value.word());
        return lowerer.out.emit(Op::SetElement { list, index, from });
    }
    let slot = target.open(lowerer, root);
    if ty.scalar().is_none() {
        let object = object_in(lowerer, slot);
        lowerer.out.emit(Op::Release { object });
    }
    store(lowerer, slot, &value.shared().atoms);
    lowerer.out.hand_over(&value);
}
