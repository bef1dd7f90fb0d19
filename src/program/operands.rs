//! Which registers an op reads.

use super::{Action, Callee, Edit, Holder, Op, Piece, Place, Reg, Route, Var};

impl Var {
    /// Its word registers. An object has none.
    pub fn registers(self) -> impl Iterator<Item = Reg> {
        let (first, width) = match self {
            Var::Words(first, scalar) => (first, scalar.width()),
            _ => (Reg::SELF, 0),
        };
        (0..width).map(move |part| first.plus(part))
    }
}

impl Op {
    pub fn for_each_read(&self, mut visit: impl FnMut(Reg)) {
        match *self {
            Op::Copy { from: a, .. }
            | Op::Unary { a, .. }
            | Op::Branch { condition: a, .. }
            | Op::Require { condition: a, .. }
            | Op::Finite { value: a, .. }
            | Op::Store { from: a, .. }
            | Op::StoreGlobal { from: a, .. }
            | Op::LoadOf { entity: a, .. }
            | Op::Live { entity: a, .. }
            | Op::Has { entity: a, .. }
            | Op::Is { entity: a, .. }
            | Op::IndexOf { entity: a, .. }
            | Op::ParentOf { entity: a, .. }
            | Op::Member { index: a, .. } => visit(a),
            Op::Binary { a, b, .. }
            | Op::StoreOf {
                entity: a, from: b, ..
            } => {
                visit(a);
                visit(b);
            }
            Op::Jump { .. }
            | Op::Repeat { .. }
            | Op::Return
            | Op::Load { .. }
            | Op::LoadGlobal { .. }
            | Op::LoadMessage { .. }
            | Op::Sender { .. } => {}
            Op::Act(ref action) => action.reads().into_iter().for_each(visit),
        }
    }
}

impl Holder {
    fn register(self) -> Option<Reg> {
        match self {
            Holder::Entity(entity) => Some(entity),
            Holder::Own | Holder::World | Holder::Message => None,
        }
    }
}

impl Callee {
    fn registers(self) -> Vec<Reg> {
        match self {
            Callee::Of(entity, _) => vec![entity],
            Callee::Value(first) => vec![first, first.plus(1)],
            Callee::Direct(_) | Callee::Print => Vec::new(),
        }
    }
}

impl Action {
    fn reads(&self) -> Vec<Reg> {
        let mut registers: Vec<Reg> = Vec::new();
        let mut vars: Vec<Var> = Vec::new();
        match self {
            Action::Move { from, .. } => vars.push(*from),
            Action::Load { holder, .. } => registers.extend(holder.register()),
            Action::Edit { place, path, edit } => {
                if let Place::Field(holder, _) = place {
                    registers.extend(holder.register());
                }
                vars.extend(path);
                match *edit {
                    Edit::Set(var) | Edit::Push(var) | Edit::Remove(var) => vars.push(var),
                    Edit::SetPart(_, value) => registers.push(value),
                    Edit::Pop(_) | Edit::Clear => {}
                }
            }
            Action::Builtin { args, .. } => vars.extend(args),
            Action::Format { pieces, .. } | Action::Command { pieces } => {
                for piece in pieces {
                    match *piece {
                        Piece::Value(var) => vars.push(var),
                        Piece::Decimals(value, _) => registers.push(value),
                        Piece::Text(_) => {}
                    }
                }
            }
            Action::Call { callee, args, .. } => {
                registers = callee.registers();
                vars.extend(args);
            }
            Action::Schedule {
                callee,
                args,
                after,
                every,
                ..
            } => {
                registers = callee.registers();
                registers.extend(after.iter().chain(every));
                vars.extend(args);
            }
            Action::Send(send) => {
                if let Route::Direct(entity) | Route::Cascade(entity) = send.route {
                    registers.push(entity);
                }
                registers.extend(send.after);
                vars.extend(send.fields.iter().map(|(_, var)| var));
            }
            Action::Attach { entity, values, .. } => {
                registers.push(*entity);
                vars.extend(values.iter().map(|(_, var)| var));
            }
            Action::Spawn { values, parent, .. } => {
                registers.extend(parent);
                vars.extend(values.iter().map(|(_, var)| var));
            }
            Action::Cancel { timer: register }
            | Action::Observe {
                entity: register, ..
            }
            | Action::Detach {
                entity: register, ..
            }
            | Action::Despawn { entity: register } => registers.push(*register),
            Action::Goto(_) | Action::Listen { .. } => {}
        }
        registers.extend(vars.into_iter().flat_map(Var::registers));
        registers
    }
}
