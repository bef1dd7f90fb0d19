//! Code that reaches a local or a field, or something inside one, in order to write there.

use super::expressions::{self, evaluate};
use super::facts::may_write;
use super::fields::{self, Holder};
use super::{Lowerer, probes};
use crate::builtins::{Sequence, sequence};
use crate::diagnostic::Span;
use crate::program::tree::{Place, Root, Step, Term};
use crate::program::{FieldId, types};
use crate::run::code::{Atom, Note, Op, Operand, Reg};
use crate::run::objects;
use crate::value::{Type, Word};

/// Where some words are.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Registers(Reg),
    /// At an offset from an address.
    Memory(Reg, usize),
}

/// A place whose entity, indices and keys have been evaluated.
pub(super) struct Target<'a> {
    pub place: &'a Place,
    pub base: Base,
    pub base_type: &'a Type,
    /// One for each step of its path. That of a record's field is empty.
    pub keys: Vec<Operand>,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    Local(Reg),
    Field(Holder, FieldId),
}

impl<'a> Target<'a> {
    pub fn new<'l: 'a>(
        lowerer: &mut Lowerer<'l>,
        place: &'a Place,
        values: &[&Term],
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
        let keys: Vec<&Term> = place.keys().collect();
        let write_follows = !keys.is_empty() && may_write(lowerer.program, values.iter().copied());
        let mut keys = expressions::evaluate_all(lowerer, &keys, write_follows).into_iter();
        let keys = place.path.iter().map(|(step, _)| match step {
            Step::Key(_) => keys.next().unwrap_or_default(),
            Step::Field(_) => Operand::default(),
        });
        let keys = keys.collect();
        Some(Target {
            place,
            base,
            base_type,
            keys,
        })
    }

    /// The type that is reached after some of the keys.
    pub fn type_after(&self, keys: usize) -> &'a Type {
        keys.checked_sub(1)
            .map_or(self.base_type, |last| &self.place.path[last].1)
    }

    pub fn key(&self, at: usize) -> Atom {
        self.keys[at].word().shared()
    }

    pub fn root(&self, lowerer: &mut Lowerer) -> Slot {
        match self.base {
            Base::Local(first) => Slot::Registers(first),
            Base::Field(holder, field) => {
                let (base, first) = fields::locate(lowerer, holder, field);
                Slot::Memory(base, first + lowerer.out.code.layout.field(field).stored)
            }
        }
    }

    /// What it holds now, without modifiers. An object is borrowed.
    pub fn read(&self, lowerer: &mut Lowerer, mut root: Slot) -> Operand {
        if let Base::Field(_, field) = self.base {
            let field = lowerer.out.code.layout.field(field);
            root = root.plus(field.base - field.stored);
        }
        if let (Some(part), true) = (self.place.part, self.keys.is_empty()) {
            return load(lowerer, root.plus(part), 1);
        }
        let mut value = load(lowerer, root, self.base_type.width());
        for at in 0..self.keys.len() {
            value = match self.place.path[at].0 {
                Step::Field(field) => fields::read(lowerer, (value.word(), false), field, None),
                Step::Key(_) => {
                    let collection = Sequence::Object(value, self.type_after(at));
                    sequence::element(&mut lowerer.out, &collection, self.key(at))
                }
            };
        }
        self.place
            .part
            .map_or(value.clone(), |part| value.part(part).into())
    }

    /// The slot after some of the keys. The objects on the way to it are no longer shared.
    pub fn reach(&self, lowerer: &mut Lowerer, root: Slot, keys: usize) -> Slot {
        (0..keys).fold(root, |slot, at| {
            let object = unshare(lowerer, slot, self.type_after(at));
            if let Step::Field(field) = self.place.path[at].0 {
                return Slot::Memory(object, lowerer.out.code.layout.field(field).offset);
            }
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
    pub fn open(&self, lowerer: &mut Lowerer, root: Slot) -> Slot {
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
    pub fn require_finite(&self, lowerer: &mut Lowerer, value: &Operand, ty: &Type) {
        let mut steps = self.place.path.iter().rev();
        let innermost = steps.find_map(|(step, _)| match *step {
            Step::Field(field) => Some(field),
            Step::Key(_) => None,
        });
        if let (Some(field), _) | (_, Base::Field(_, field)) = (innermost, self.base) {
            fields::require_finite(lowerer, value, ty, Note::Field(field));
        }
    }

    /// The same, and it clamps a value for a field of a record.
    pub fn admit(&self, lowerer: &mut Lowerer, value: &Operand, ty: &Type) -> Operand {
        if let (Some(&(Step::Field(field), _)), None) = (self.place.path.last(), self.place.part) {
            return fields::admit(lowerer, value, ty, field);
        }
        self.require_finite(lowerer, value, ty);
        value.clone()
    }

    /// What follows a write, which is written at `span`.
    pub fn close(self, lowerer: &mut Lowerer, span: Span) {
        lowerer.out.release_all(&self.keys);
        let Base::Field(holder, field) = self.base else {
            return;
        };
        probes::write(lowerer, (holder.0, field), span, |lowerer| {
            if lowerer.out.code.layout.field(field).is_heeded {
                fields::note_write(lowerer, holder, field);
            }
        });
        if lowerer.out.code.layout.field(field).is_watched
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
    pub fn plus(self, words: usize) -> Slot {
        match self {
            Slot::Registers(first) => Slot::Registers(first.plus(words)),
            Slot::Memory(base, offset) => Slot::Memory(base, offset + words),
        }
    }
}

pub(super) fn load(lowerer: &mut Lowerer, slot: Slot, words: usize) -> Operand {
    match slot {
        Slot::Registers(first) => Operand::temporary(first, words).shared(),
        Slot::Memory(base, offset) => (0..words)
            .map(|part| lowerer.out.load(Atom::Named(base), offset + part))
            .collect(),
    }
}

pub(super) fn store(lowerer: &mut Lowerer, slot: Slot, atoms: &[Atom]) {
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
pub(super) fn object_in(lowerer: &mut Lowerer, slot: Slot) -> Reg {
    let object = load(lowerer, slot, 1).word();
    lowerer.out.register(object)
}

/// Puts another object in a slot, and in the register that had the old one.
fn replace(lowerer: &mut Lowerer, slot: Slot, register: Reg, new: Atom) {
    lowerer.out.assign(register, new);
    store(lowerer, slot, &[Atom::Named(register)]);
}

/// The list, map or record in a slot, which is copied first if it is shared.
pub(super) fn unshare(lowerer: &mut Lowerer, slot: Slot, ty: &Type) -> Reg {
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
    if matches!(ty, Type::Map(key, _) if types::has_none(lowerer.program, key)) {
        let word = lowerer.out.register(key);
        let note = Note::Message("`none` cannot be a key of a map");
        lowerer.out.emit_noting(Op::Require { word }, note);
    }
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
