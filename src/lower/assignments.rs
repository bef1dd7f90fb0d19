//! Code that writes to locals, to fields, and into the lists and maps that they hold.

use super::expressions::{self, evaluate, evaluate_held};
use super::facts::may_write;
use super::fields::{self, Holder};
use super::{Lowerer, text};
use crate::builtins::{Sequence, sequence};
use crate::diagnostic::Span;
use crate::program::tree::{Assignment, Change, LinkKind, Order, Place, Root, Term};
use crate::program::{Binary, FieldId};
use crate::run::code::{Atom, Note, Op, Operand, Reg};
use crate::run::objects;
use crate::state::{header, list};
use crate::value::{Type, Word};

/// Where some words are.
#[derive(Clone, Copy)]
enum Slot {
    Registers(Reg),
    /// At an offset from an address.
    Memory(Reg, usize),
}

/// A place whose entity, indices and keys have been evaluated.
struct Target<'a> {
    place: &'a Place,
    base: Base,
    base_type: &'a Type,
    keys: Vec<Operand>,
}

#[derive(Clone, Copy)]
enum Base {
    Local(Reg),
    Field(Holder, FieldId),
}

impl<'a> Target<'a> {
    fn new<'l: 'a>(
        lowerer: &mut Lowerer<'l>,
        place: &'a Place,
        value: Option<&Term>,
    ) -> Option<Target<'a>> {
        let (base, base_type) = match &place.root {
            Root::Local(id) => {
                let first = lowerer.scope.locals[id.index()].word().register()?;
                (
                    Base::Local(first),
                    &lowerer.scope.block?.body.locals[id.index()].ty,
                )
            }
            Root::Field(entity, field) => {
                let holder = (
                    evaluate(lowerer, entity).word().shared(),
                    entity.is_own_entity(),
                );
                (Base::Field(holder, *field), &lowerer.program[*field].ty)
            }
        };
        let keys: Vec<&Term> = place.path.iter().map(|(key, _)| key).collect();
        let keys = expressions::evaluate_all(
            lowerer,
            &keys,
            !keys.is_empty() && may_write(lowerer.program, value),
        );
        Some(Target {
            place,
            base,
            base_type,
            keys,
        })
    }

    /// The type that is reached after some of the keys.
    fn type_after(&self, keys: usize) -> &'a Type {
        keys.checked_sub(1)
            .map_or(self.base_type, |last| &self.place.path[last].1)
    }

    fn key(&self, at: usize) -> Atom {
        self.keys[at].word().shared()
    }

    fn root(&self, lowerer: &mut Lowerer) -> Slot {
        match self.base {
            Base::Local(first) => Slot::Registers(first),
            Base::Field(holder, field) => {
                let (base, offset) = fields::locate(lowerer, holder, field);
                Slot::Memory(base, offset)
            }
        }
    }

    /// What it holds now. An object is borrowed.
    fn read(&self, lowerer: &mut Lowerer, root: Slot) -> Operand {
        if let (Some(part), true) = (self.place.part, self.keys.is_empty()) {
            return load(lowerer, root.plus(part), 1);
        }
        let mut value = load(lowerer, root, self.base_type.width());
        for at in 0..self.keys.len() {
            value = sequence::element(
                &mut lowerer.out,
                &Sequence::Object(value, self.type_after(at)),
                self.key(at),
            );
        }
        self.place
            .part
            .map_or(value.clone(), |part| value.part(part).into())
    }

    /// The slot after some of the keys. The objects on the way to it are no longer shared.
    fn reach(&self, lowerer: &mut Lowerer, root: Slot, keys: usize) -> Slot {
        (0..keys).fold(root, |slot, at| {
            let object = unshare(lowerer, slot, self.type_after(at));
            let address = sequence::address(
                &mut lowerer.out,
                Atom::Named(object),
                self.type_after(at),
                self.key(at),
            );
            Slot::Memory(lowerer.out.register(address), 0)
        })
    }

    /// The slot at its end. A map gains the last key if it lacks it, unless only a part is written.
    fn open(&self, lowerer: &mut Lowerer, root: Slot) -> Slot {
        let keys = self.keys.len();
        match keys.checked_sub(1) {
            Some(last)
                if self.place.part.is_none() && matches!(self.type_after(last), Type::Map(..)) =>
            {
                let map = self.reach(lowerer, root, last);
                insert(lowerer, map, self.type_after(last), self.key(last))
            }
            _ => self
                .reach(lowerer, root, keys)
                .plus(self.place.part.unwrap_or(0)),
        }
    }

    /// Faults if it is within a field, and a value holds a NaN or an infinity.
    fn require_finite(&self, lowerer: &mut Lowerer, value: &Operand, ty: &Type) {
        if let Base::Field(_, field) = self.base {
            fields::require_finite(lowerer, value, ty, Note::Field(field));
        }
    }

    /// What follows a write.
    fn close(self, lowerer: &mut Lowerer) {
        lowerer.out.release_all(&self.keys);
        if let Base::Field(holder, field) = self.base
            && lowerer.out.code.layout.field(field).is_watched
            && lowerer.program[field]
                .owner
                .component()
                .is_some_and(|id| !fields::is_own(lowerer, holder, id))
        {
            fields::wake(lowerer, holder.0);
        }
    }
}

impl Slot {
    fn plus(self, words: usize) -> Slot {
        match self {
            Slot::Registers(first) => Slot::Registers(first.plus(words)),
            Slot::Memory(base, offset) => Slot::Memory(base, offset + words),
        }
    }
}

fn load(lowerer: &mut Lowerer, slot: Slot, words: usize) -> Operand {
    match slot {
        Slot::Registers(first) => Operand::temporary(first, words).shared(),
        Slot::Memory(base, offset) => (0..words)
            .map(|part| lowerer.out.load(Atom::Named(base), offset + part))
            .collect(),
    }
}

fn store(lowerer: &mut Lowerer, slot: Slot, atoms: &[Atom]) {
    let (base, offset) = match slot {
        Slot::Registers(first) => return lowerer.out.assign_all(first, atoms),
        Slot::Memory(base, offset) => (base, offset),
    };
    for (offset, &atom) in (offset as u32..).zip(atoms) {
        let from = lowerer.out.register(atom);
        lowerer.out.emit(Op::Store { base, offset, from });
    }
}

/// The register that has the object in a slot.
fn object_in(lowerer: &mut Lowerer, slot: Slot) -> Reg {
    let object = load(lowerer, slot, 1).word();
    lowerer.out.register(object)
}

/// Puts another object in a slot, and in the register that had the old one.
fn replace(lowerer: &mut Lowerer, slot: Slot, register: Reg, new: Atom) {
    lowerer.out.assign(register, new);
    store(lowerer, slot, &[Atom::Named(register)]);
}

/// The list or map in a slot, which is copied first if it is shared.
fn unshare(lowerer: &mut Lowerer, slot: Slot, ty: &Type) -> Reg {
    let object = object_in(lowerer, slot);
    let id = lowerer.out.type_id(ty);
    let is_alone = lowerer.out.label();
    lowerer.out.emit(Op::JumpShared {
        object,
        when: false,
        target: is_alone.0,
    });
    lowerer.out.begin_rare();
    let copy = lowerer
        .out
        .ask(&[Atom::Named(object)], move |machine, args| {
            objects::unshare(machine, machine.arguments::<1>(args)[0], id, 0, args.span)
        });
    replace(lowerer, slot, object, copy);
    lowerer.out.land(is_alone);
    object
}

/// The value for a key of the map in a slot. A new one is all zeros.
fn insert(lowerer: &mut Lowerer, slot: Slot, ty: &Type, key: Atom) -> Slot {
    let (map, id) = (object_in(lowerer, slot), lowerer.out.type_id(ty));
    let address = lowerer.out.allocate(1);
    let adds = lowerer.out.label();
    let end = lowerer.out.label();
    lowerer.out.emit(Op::JumpShared {
        object: map,
        when: true,
        target: adds.0,
    });
    let found = sequence::find(&mut lowerer.out, Atom::Named(map), ty, key);
    lowerer.out.assign(address, found);
    lowerer.out.jump_if(Atom::Named(address), true, end);
    lowerer.out.land(adds);
    lowerer.out.begin_rare();
    let both = lowerer.out.routine(
        &[Atom::Named(map), key],
        2,
        &[],
        Box::new(move |machine, args| {
            let (map, address) = objects::insert(machine, machine.arguments(args), id, args.span)?;
            machine.window(args).0[..2].copy_from_slice(&[map, address as Word]);
            Ok(())
        }),
    );
    store(lowerer, slot, &both.atoms[..1]);
    lowerer.out.assign(address, both.atoms[1]);
    lowerer.out.land(end);
    Slot::Memory(address, 0)
}

pub(super) fn assign(lowerer: &mut Lowerer, assignment: &Assignment) {
    let Assignment { place, value, .. } = assignment;
    let Some(target) = Target::new(lowerer, place, Some(value)) else {
        return;
    };
    if accumulate(lowerer, &target, assignment).is_some()
        || change_element(lowerer, &target, assignment)
    {
        return target.close(lowerer);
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
        (_, None) => match text::parts(lowerer, value) {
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
    target.close(lowerer);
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
    target.require_finite(lowerer, &new, ty);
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
    target.require_finite(lowerer, &value, ty);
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

/// `push`, `pop`, `remove` or `clear`.
pub(super) fn edit(lowerer: &mut Lowerer, place: &Place, change: &Change, span: Span) -> Operand {
    let Some(target) = Target::new(lowerer, place, change.operand()) else {
        return Operand::default();
    };
    let operand = match change {
        Change::Push(element) => evaluate_held(lowerer, element),
        Change::Remove(item) => evaluate(lowerer, item),
        Change::Pop | Change::Clear => Operand::default(),
    };
    lowerer.out.span = span;
    let (root, ty) = (target.root(lowerer), target.type_after(target.keys.len()));
    if let Change::Push(element) = change {
        target.require_finite(lowerer, &operand, element.ty());
    }
    let slot = target.reach(lowerer, root, target.keys.len());
    let id = lowerer.out.type_id(ty);
    let mut result = Operand::default();
    match (change, ty) {
        (Change::Push(_), _) => push(lowerer, slot, ty, &operand),
        (Change::Pop, Type::List(element)) => result = pop(lowerer, slot, ty, element),
        _ => {
            let words = [load(lowerer, slot, 1).atoms, operand.shared().atoms].concat();
            let new = match (change, ty) {
                (Change::Remove(_), Type::List(element)) => {
                    let types = [id, lowerer.out.type_id(element)];
                    lowerer.out.ask(&words, move |machine, args| {
                        objects::remove_element(machine, args.at, types, args.span)
                    })
                }
                (Change::Remove(_), _) => lowerer.out.ask(&words, move |machine, args| {
                    objects::remove_key(machine, machine.arguments(args), id, args.span)
                }),
                _ => lowerer.out.ask(&words, move |machine, args| {
                    let [object] = machine.arguments(args);
                    Ok(objects::clear(&mut machine.state.heap, object, id))
                }),
            };
            store(lowerer, slot, &[new]);
            lowerer.out.release(&operand);
        }
    }
    target.close(lowerer);
    result
}

/// The list takes over the element.
fn push(lowerer: &mut Lowerer, slot: Slot, ty: &Type, element: &Operand) {
    let list = object_in(lowerer, slot);
    let id = lowerer.out.type_id(ty);
    let end = lowerer.out.label();
    let width = element.atoms.len();
    if let [word] = element.atoms[..] {
        let from = lowerer.out.register(word);
        lowerer.out.emit(Op::Push {
            list,
            from,
            target: end.0,
        });
        lowerer.out.begin_rare();
    }
    let grown = lowerer.out.ask(
        &[&[Atom::Named(list)], element.shared().atoms.as_slice()].concat(),
        move |machine, args| {
            let list =
                objects::unshare(machine, machine.arguments::<1>(args)[0], id, 1, args.span)?;
            let (words, state) = machine.window(args);
            list::push(&mut state.heap, list, &words[1..=width]);
            Ok(list)
        },
    );
    store(lowerer, slot, &[grown]);
    lowerer.out.land(end);
    lowerer.out.hand_over(element);
}

fn pop(lowerer: &mut Lowerer, slot: Slot, ty: &Type, element: &Type) -> Operand {
    let list = unshare(lowerer, slot, ty);
    let length = lowerer.out.load(Atom::Named(list), header::LEN);
    let word = lowerer.out.register(length);
    lowerer.out.emit_noting(
        Op::Require { word },
        Note::Message("cannot pop from an empty list"),
    );
    let last = lowerer
        .out
        .binary(Binary::SubtractInt, length, Atom::ONE)
        .shared();
    let value = sequence::element(
        &mut lowerer.out,
        &Sequence::Object(Atom::Named(list).into(), ty),
        last,
    );
    store(lowerer, Slot::Memory(list, header::LEN), &[last]);
    lowerer.out.adopt(value, element)
}
