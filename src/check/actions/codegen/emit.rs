//! Appending ops: folding constants, patching jumps, and writing results where they are wanted.

use super::Generator;
use super::registers::{Atom, Operand};
use crate::diagnostic::Span;
use crate::program::{Action, Binary, Builtin, Edit, Op, Reg, Unary, Var};
use crate::value::Type;

/// How far back the op that wrote a result is looked for: enough for the parts of a vector.
const LOOK_BACK: usize = 8;

/// Jumps that all lead to one place, which has not been reached yet.
#[derive(Default)]
pub(super) struct Label(Vec<usize>);

impl Generator<'_> {
    pub(super) fn emit(&mut self, op: Op, span: Span) {
        self.ops.push(op);
        self.spans.push(span);
    }

    pub(super) fn act(&mut self, action: Action, span: Span) {
        self.emit(Op::Act(Box::new(action)), span);
    }

    /// Emits an op that writes one new word.
    pub(super) fn produce(&mut self, op: impl FnOnce(Reg) -> Op, span: Span) -> Atom {
        let to = self.registers.words(1);
        self.emit(op(to), span);
        Atom::Temporary(to)
    }

    /// Emits an action that gives a value, which is not kept if the type is unknown.
    pub(super) fn act_for(
        &mut self,
        ty: &Type,
        action: impl FnOnce(Option<Var>) -> Action,
        span: Span,
    ) -> Operand {
        let to = (*ty != Type::Unknown).then(|| self.registers.temporary(ty));
        self.act(action(to), span);
        to.map_or(Operand::NOTHING, Operand::temporary)
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: Vec<Var>,
        ty: &Type,
        span: Span,
    ) -> Operand {
        self.act_for(ty, |to| Action::Builtin { builtin, args, to }, span)
    }

    /// An operator that would fault is not folded, so that it faults if it is ever reached.
    pub(super) fn unary(&mut self, op: Unary, a: Atom, span: Span) -> Atom {
        if let Atom::Constant(a) = a
            && let Ok(word) = op.apply(a)
        {
            return Atom::Constant(word);
        }
        let a = self.registers.of(a);
        self.produce(|to| Op::Unary { op, to, a }, span)
    }

    pub(super) fn binary(&mut self, op: Binary, a: Atom, b: Atom, span: Span) -> Atom {
        if let (Atom::Constant(a), Atom::Constant(b)) = (a, b)
            && let Ok(word) = op.apply(a, b)
        {
            return Atom::Constant(word);
        }
        let (a, b) = (self.registers.of(a), self.registers.of(b));
        self.produce(|to| Op::Binary { op, to, a, b }, span)
    }

    pub(super) fn jump(&mut self, label: &mut Label, span: Span) {
        label.0.push(self.ops.len());
        self.emit(Op::Jump { target: 0 }, span);
    }

    pub(super) fn jump_if(&mut self, flag: Atom, when: bool, label: &mut Label, span: Span) {
        let Some(condition) = flag.register() else {
            if (flag != Atom::ZERO) == when {
                self.jump(label, span);
            }
            return;
        };
        label.0.push(self.ops.len());
        let op = Op::Branch {
            condition,
            when,
            target: 0,
        };
        self.emit(op, span);
    }

    /// The position of the next op, as the target of a jump.
    pub(super) fn here(&mut self) -> u32 {
        self.last_label = self.ops.len();
        self.last_label as u32
    }

    pub(super) fn land(&mut self, label: Label) {
        for at in label.0 {
            let here = self.here();
            if let Op::Jump { target } | Op::Branch { target, .. } = &mut self.ops[at] {
                *target = here;
            }
        }
    }

    /// Gives an operand as a whole value, gathering its words side by side if need be.
    pub(super) fn whole(&mut self, operand: Operand, span: Span) -> Var {
        let scalar = match operand {
            Operand::Words(scalar, _) => scalar,
            Operand::Object(var) => return var,
        };
        if let Some(value) = self.registers.known(&operand) {
            let words = &value.words()[..scalar.width()];
            return Var::Words(self.registers.constant_words(words), scalar);
        }
        if let Some(var) = in_place(&operand) {
            return var;
        }
        let var = Var::Words(self.registers.words(scalar.width()), scalar);
        self.assign(var, operand, span);
        var
    }

    pub(super) fn assign(&mut self, to: Var, value: Operand, span: Span) {
        if self.redirect_action(to, &value) {
            return;
        }
        match (to, value) {
            (Var::Words(first, _), Operand::Words(..)) => self.assign_words(first, &value, span),
            (_, Operand::Object(from)) if from != to => self.act(Action::Move { to, from }, span),
            _ => {}
        }
    }

    fn assign_words(&mut self, first: Reg, value: &Operand, span: Span) {
        let mut atoms = value.atoms().to_vec();
        // In `v = vec2(v.y, v.x)` a part would be overwritten before it is read.
        for (part, atom) in atoms.iter_mut().enumerate() {
            if let Atom::Named(from) = *atom
                && (first..first.plus(part)).contains(&from)
            {
                *atom = self.produce(|to| Op::Copy { to, from }, span);
            }
        }
        for (part, &atom) in atoms.iter().enumerate() {
            let to = first.plus(part);
            let is_there = match atom {
                Atom::Temporary(from) => self.redirect_word(from, to),
                _ => atom == Atom::Named(to),
            };
            if !is_there {
                let from = self.registers.of(atom);
                self.emit(Op::Copy { to, from }, span);
            }
        }
    }

    /// Has the op that wrote `from` write `to`, if no op since could tell the difference.
    fn redirect_word(&mut self, from: Reg, to: Reg) -> bool {
        for op in self.ops[self.last_label..].iter_mut().rev().take(LOOK_BACK) {
            let Some((written, read)) = word_registers(op) else {
                return false;
            };
            if *written == from {
                *written = to;
                return true;
            }
            if *written == to || read.contains(&Some(to)) || read.contains(&Some(from)) {
                return false;
            }
        }
        false
    }

    /// Has the last op write to `to`, if it is an action whose result is this value.
    fn redirect_action(&mut self, to: Var, value: &Operand) -> bool {
        let Some(Op::Act(action)) = self.ops[self.last_label..].last_mut() else {
            return false;
        };
        let is_temporary = match value {
            Operand::Object(var) => matches!(var, Var::Temporary(_)),
            Operand::Words(..) => matches!(value.word(), Atom::Temporary(_)),
        };
        match result_of(action) {
            Some(result) if is_temporary && Some(*result) == in_place(value) => {
                *result = to;
                true
            }
            _ => false,
        }
    }
}

/// The variable that already holds all of an operand.
fn in_place(operand: &Operand) -> Option<Var> {
    let scalar = match *operand {
        Operand::Words(scalar, _) => scalar,
        Operand::Object(var) => return Some(var),
    };
    let first = operand.word().register()?;
    let mut parts = operand.atoms().iter().enumerate();
    let is_side_by_side = parts.all(|(part, atom)| atom.register() == Some(first.plus(part)));
    is_side_by_side.then_some(Var::Words(first, scalar))
}

/// For an op that only works out one word: the register that it writes, and those that it reads.
fn word_registers(op: &mut Op) -> Option<(&mut Reg, [Option<Reg>; 2])> {
    match op {
        Op::Binary { to, a, b, .. } => Some((to, [Some(*a), Some(*b)])),
        Op::Copy { to, from: read }
        | Op::Unary { to, a: read, .. }
        | Op::LoadOf {
            to, entity: read, ..
        }
        | Op::Live { to, entity: read }
        | Op::Has {
            to, entity: read, ..
        }
        | Op::Is {
            to, entity: read, ..
        }
        | Op::IndexOf { to, entity: read }
        | Op::ParentOf { to, entity: read }
        | Op::Member {
            to, index: read, ..
        } => Some((to, [Some(*read), None])),
        Op::Load { to, .. }
        | Op::LoadGlobal { to, .. }
        | Op::LoadMessage { to, .. }
        | Op::Sender { to } => Some((to, [None, None])),
        _ => None,
    }
}

fn result_of(action: &mut Action) -> Option<&mut Var> {
    match action {
        Action::Load { to, .. } | Action::Format { to, .. } => Some(to),
        Action::Builtin { to, .. }
        | Action::Call { to, .. }
        | Action::Edit {
            edit: Edit::Pop(to),
            ..
        } => to.as_mut(),
        _ => None,
    }
}
