//! Code that reads fields, and that writes to fields and locals.

use super::Generator;
use super::registers::{Atom, Operand};
use crate::check::actions::tree::{Assignment, Change, Place, Root};
use crate::diagnostic::Span;
use crate::program::{
    self, Action, Builtin, Column, ComponentId, Edit, FieldId, Holder, Op, Owner, Reg, Var,
};
use crate::value::{Scalar, Type, Value};

/// The root of a place, once its entity has been evaluated.
#[derive(Clone, Copy)]
enum Base {
    Local(Var),
    Field(Holder, FieldId),
}

impl Generator<'_> {
    pub(super) fn is_own(&self, entity: Atom, component: ComponentId) -> bool {
        entity == Atom::Named(Reg::SELF) && self.job.context.component == Some(component)
    }

    pub(super) fn holder(&mut self, entity: Atom, field: FieldId) -> Holder {
        match self.program[field].owner {
            Owner::Component(component) if self.is_own(entity, component) => Holder::Own,
            Owner::Component(_) => Holder::Entity(self.registers.of(entity)),
            Owner::Message(_) => Holder::Message,
            Owner::Global | Owner::Constant => Holder::World,
        }
    }

    /// Reads a field, or one part of it.
    pub(super) fn load(
        &mut self,
        holder: Holder,
        field: FieldId,
        part: Option<usize>,
        span: Span,
    ) -> Operand {
        let declared = &self.program[field];
        let Some(whole) = declared.ty.scalar() else {
            let to = self.registers.temporary(&declared.ty);
            self.act(Action::Load { to, holder, field }, span);
            return Operand::temporary(to);
        };
        let scalar = part.map_or(whole, |_| Scalar::Float);
        let first = self.registers.words(scalar.width());
        for at in 0..scalar.width() {
            let (to, cell) = (first.plus(at), declared.cell + part.unwrap_or(at) as u32);
            let column = Column(cell);
            let op = match holder {
                Holder::Own => Op::Load { to, column },
                Holder::Entity(entity) => Op::LoadOf { to, entity, column },
                Holder::World => Op::LoadGlobal { to, column },
                Holder::Message => Op::LoadMessage { to, cell },
            };
            self.emit(op, span);
        }
        Operand::temporary(Var::Words(first, scalar))
    }

    /// Writes a field that takes words, or one part of it.
    fn store(
        &mut self,
        holder: Holder,
        field: FieldId,
        part: Option<usize>,
        value: Operand,
        span: Span,
    ) {
        let declared = &self.program[field];
        let scalar = declared.ty.scalar().unwrap_or(Scalar::Int);
        let limit = |bound: &Option<Value>| bound.as_ref().map(|it| Atom::Constant(it.words()[0]));
        let (low, high) = (limit(&declared.min), limit(&declared.max));
        let is_ranged = scalar.width() == 1 && low.or(high).is_some();
        let may_be_infinite = |atom: Atom| match atom {
            Atom::Constant(word) => scalar.is_floating() && !f64::from_bits(word).is_finite(),
            _ => scalar.is_floating(),
        };
        // Clamping would hide an infinity, and a fault must not leave half a vector.
        let checks_first = is_ranged || value.atoms().len() > 1;
        for &atom in value.atoms() {
            if checks_first && may_be_infinite(atom) {
                let value = self.registers.of(atom);
                self.emit(Op::Finite { value, field }, span);
            }
        }
        for (at, mut atom) in value.atoms().iter().copied().enumerate() {
            if is_ranged {
                atom = self.bound(atom, low, high, scalar, span);
            }
            let column = Column(declared.cell + part.unwrap_or(at) as u32);
            let finite = !checks_first && may_be_infinite(atom);
            let op = store_op(holder, column, self.registers.of(atom), finite);
            self.emit(op, span);
        }
    }

    fn base(&mut self, root: &Root) -> Option<Base> {
        match root {
            Root::Local(local) => self.locals[local.index()].map(Base::Local),
            Root::Field(entity, field) => {
                let entity = self.evaluate(entity).word();
                Some(Base::Field(self.holder(entity, *field), *field))
            }
        }
    }

    /// Evaluates a place's indices and keys. Any that is `read_twice` is kept in a local.
    fn path(&mut self, place: &Place, read_twice: bool) -> Vec<Var> {
        let mut path = Vec::with_capacity(place.path.len());
        for (key, _) in &place.path {
            let mut var = self.variable(key);
            if let (Var::Temporary(_), true) = (var, read_twice) {
                let kept = self.registers.local(key.ty());
                self.assign(kept, Operand::Object(var), key.span());
                var = kept;
            }
            path.push(var);
        }
        path
    }

    fn read_place(&mut self, place: &Place, base: Base, path: &[Var]) -> Operand {
        let span = place.span;
        let mut value = match base {
            Base::Local(var) => Operand::named(var),
            Base::Field(holder, field) if path.is_empty() => {
                return self.load(holder, field, place.part, span);
            }
            Base::Field(holder, field) => self.load(holder, field, None, span),
        };
        for (&key, (_, ty)) in path.iter().zip(&place.path) {
            let args = vec![self.whole(value, span), key];
            value = self.builtin(Builtin::Element, args, ty, span);
        }
        match place.part {
            Some(part) => Operand::single(Scalar::Float, value.part(part)),
            None => value,
        }
    }

    pub(super) fn assignment(&mut self, assignment: &Assignment) {
        let Assignment {
            place, value, span, ..
        } = assignment;
        let Some(base) = self.base(&place.root) else {
            return;
        };
        let path = self.path(place, assignment.compound);
        if assignment.compound {
            self.current = Some(self.read_place(place, base, &path));
        }
        match (base, place.part) {
            (Base::Local(Var::Words(first, _)), Some(part)) => {
                self.evaluate_into(value, Var::Words(first.plus(part), Scalar::Float));
            }
            (Base::Local(var), _) if path.is_empty() => self.evaluate_into(value, var),
            (Base::Field(holder, field), part) if self.program[field].ty.scalar().is_some() => {
                let value = self.evaluate(value);
                self.store(holder, field, part, value, *span);
            }
            (_, part) => {
                let edit = match part {
                    Some(part) => Edit::SetPart(part, self.register(value)),
                    None => Edit::Set(self.variable(value)),
                };
                self.change_object(base, path, edit, *span);
            }
        }
    }

    pub(super) fn edit(
        &mut self,
        place: &Place,
        change: &Change,
        ty: &Type,
        span: Span,
    ) -> Operand {
        let Some(base) = self.base(&place.root) else {
            return Operand::NOTHING;
        };
        let path = self.path(place, false);
        let result = (*ty != Type::Unknown).then(|| self.registers.temporary(ty));
        let edit = match change {
            Change::Push(element) => Edit::Push(self.variable(element)),
            Change::Remove(item) => Edit::Remove(self.variable(item)),
            Change::Pop => Edit::Pop(result),
            Change::Clear => Edit::Clear,
        };
        self.change_object(base, path, edit, span);
        result.map_or(Operand::NOTHING, Operand::temporary)
    }

    fn change_object(&mut self, base: Base, path: Vec<Var>, edit: Edit, span: Span) {
        let place = match base {
            Base::Local(Var::Local(slot)) => program::Place::Local(slot),
            Base::Field(holder, field) => program::Place::Field(holder, field),
            Base::Local(_) => return,
        };
        self.act(Action::Edit { place, path, edit }, span);
    }
}

fn store_op(holder: Holder, column: Column, from: Reg, finite: bool) -> Op {
    match holder {
        Holder::Entity(entity) => Op::StoreOf {
            entity,
            column,
            from,
            finite,
        },
        Holder::World => Op::StoreGlobal {
            column,
            from,
            finite,
        },
        Holder::Own | Holder::Message => Op::Store {
            column,
            from,
            finite,
        },
    }
}
