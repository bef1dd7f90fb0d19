//! Carrying out actions: reading their operands, and handing each to the rule that governs it.

use super::scalar::Scope;
use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{Action, Callee, FieldId, Piece, Reg, Send, Var};
use crate::run::{Call, Cause, Dispatch, LinePiece, Payload, QueuedLine, Telegram, Topic};
use crate::value::{EntityRef, Value};

impl Machine<'_> {
    #[inline]
    pub(super) fn read(&mut self, var: Var) -> Value {
        match var {
            Var::Words(first, scalar) => {
                Value::from_words(scalar, |part| self.get(first.plus(part)))
            }
            Var::Local(slot) => self.work.objects[slot.index()].clone(),
            Var::Temporary(slot) => std::mem::take(&mut self.work.objects[slot.index()]),
            Var::Constant(at) => self.program.code.constants[at as usize].clone(),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, var: Var, value: Value) {
        match var {
            Var::Words(..) => {
                var.registers()
                    .zip(value.words())
                    .for_each(|(to, word)| self.set(to, word));
            }
            Var::Local(slot) | Var::Temporary(slot) => self.work.objects[slot.index()] = value,
            Var::Constant(_) => {}
        }
    }

    #[inline(always)]
    pub(super) fn transfer(&mut self, to: Var, from: Var) {
        if let (Var::Words(to, scalar), Var::Words(from, _)) = (to, from) {
            self.set(to, self.get(from));
            return (1..scalar.width())
                .for_each(|at| self.set(to.plus(at), self.get(from.plus(at))));
        }
        self.transfer_object(to, from);
    }

    #[inline(never)]
    fn transfer_object(&mut self, to: Var, from: Var) {
        let value = self.read(from);
        self.write(to, value);
    }

    fn give_result(&mut self, to: Option<Reg>, word: u64) {
        if let Some(to) = to {
            self.set(to, word);
        }
    }

    #[inline(never)]
    pub(super) fn act(&mut self, action: &Action, scope: &Scope, span: &Span) -> Flow {
        let at = scope.at;
        match *action {
            Action::Move { to, from } => {
                self.transfer(to, from);
                Ok(())
            }
            Action::Load { to, holder, field } => self.load_object(to, holder, field, scope, span),
            Action::Edit {
                place,
                ref path,
                edit,
            } => self.edit(place, path, edit, at, span),
            Action::Builtin {
                builtin,
                ref args,
                to,
            } => self.builtin(builtin, args, to, span),
            Action::Format { to, ref pieces } => self.format(to, pieces, span),
            Action::Command { ref pieces } => self.queue_command(pieces, span),
            Action::Call {
                callee,
                ref args,
                to,
            } => self.call_from_code(callee, args, to, scope, span),
            Action::Schedule {
                callee,
                ref args,
                after,
                every,
                to,
            } => self.schedule_from_code(callee, args, [after, every], to, span),
            Action::Cancel { timer } => {
                self.state.agenda.cancel(self.get(timer));
                Ok(())
            }
            Action::Goto(ref target) => self.request_goto(at, target, scope.block.state, span),
            Action::Send(ref send) => self.send_from_code(send, scope, span),
            Action::Listen { message, on } => self.follow(Topic::Listen(message), on, scope, span),
            Action::Observe { entity, on } => {
                self.follow(Topic::Observe(self.entity_in(entity)), on, scope, span)
            }
            Action::Attach {
                entity,
                component,
                ref values,
            } => {
                let values = self.admit_all(values, span)?;
                self.attach(self.entity_in(entity), component, values, span)
            }
            Action::Detach { entity, component } => {
                self.detach(self.entity_in(entity), component, span)
            }
            Action::Spawn {
                prefab,
                ref values,
                parent,
                to,
            } => {
                let parent = parent.map_or(EntityRef::NONE, |parent| self.entity_in(parent));
                let values = self.admit_all(values, span)?;
                let entity = self.spawn(prefab, values, parent, span)?;
                self.give_result(to, entity.0);
                Ok(())
            }
            Action::Despawn { entity } => self.despawn(self.entity_in(entity), span),
        }
    }

    fn follow(&mut self, topic: Topic, on: bool, scope: &Scope, span: &Span) -> Flow {
        if on {
            return self.subscribe(scope.at.entity, topic, scope.block.component, span);
        }
        self.state
            .subscriptions
            .leave(scope.at.entity, topic, scope.block.component);
        Ok(())
    }

    /// A value as a field will hold it: finite, and clamped to its range.
    #[inline]
    fn admit(&mut self, id: FieldId, var: Var, span: &Span) -> Flow<Value> {
        let (field, value) = (&self.program[id], self.read(var));
        if field.ty.holds_floats() && !self.is_finite(&value, span)? {
            return Err(self.not_finite(id, span));
        }
        Ok(field.passed_bound(&value).cloned().unwrap_or(value))
    }

    fn admit_all(&mut self, values: &[(FieldId, Var)], span: &Span) -> Flow<Vec<(FieldId, Value)>> {
        values
            .iter()
            .map(|&(field, var)| Ok((field, self.admit(field, var, span)?)))
            .collect()
    }

    fn send_from_code(&mut self, send: &Send, scope: &Scope, span: &Span) -> Flow {
        let dispatch = self.address(send, scope, span)?;
        let delay = send.after.map_or(0, |after| self.get(after) as i64);
        let timer = self.send(dispatch, delay, send.to.is_some())?;
        self.give_result(send.to, timer);
        Ok(())
    }

    #[inline]
    fn address(&mut self, send: &Send, scope: &Scope, span: &Span) -> Flow<Dispatch> {
        let mut payload = Payload::blank(&self.program[send.message]);
        for &(field, var) in &send.fields {
            let declared = &self.program[field];
            if let (Var::Words(word, scalar), None, None) = (var, &declared.min, &declared.max)
                && scalar.width() == 1
                && !scalar.is_floating()
            {
                payload.words_mut()[declared.cell as usize] = self.get(word);
                continue;
            }
            let value = self.admit(field, var, span)?;
            payload.write(declared, value);
        }
        self.grow(payload.bytes(), span)?;
        let sender = scope
            .block
            .component
            .map_or(EntityRef::NONE, |_| scope.at.entity);
        Ok(Dispatch {
            telegram: Telegram {
                message: send.message,
                sender,
                payload,
                span: *span,
                cause: Cause::default(),
            },
            route: send.route.map(|register| self.entity_in(register)),
            receipt: send.receipt,
        })
    }

    fn schedule_from_code(
        &mut self,
        callee: Callee,
        args: &[Var],
        times: [Option<Reg>; 2],
        to: Option<Reg>,
        span: &Span,
    ) -> Flow {
        let [after, every] = times.map(|time| time.map(|register| self.get(register) as i64));
        let (function, at) = self.resolve(callee, span)?;
        let args = args.iter().map(|&arg| self.read(arg)).collect();
        let call = Call {
            function,
            entity: at.unwrap_or_default().entity,
            args,
            every,
            span: *span,
            cause: Cause::default(),
        };
        let timer = self.schedule(call, after, to.is_some())?;
        self.give_result(to, timer);
        Ok(())
    }

    fn queue_command(&mut self, pieces: &[Piece], span: &Span) -> Flow {
        let mut line = QueuedLine {
            pieces: Vec::new(),
            span: Some(*span),
        };
        for piece in pieces {
            let value = match *piece {
                Piece::Text(ref text) => {
                    line.pieces.push(LinePiece::Text(text.clone()));
                    continue;
                }
                Piece::Value(var) => self.read(var),
                Piece::Decimals(..) => {
                    Value::text(&self.interpolate(std::slice::from_ref(piece), span)?)
                }
            };
            let printed = self.printed(&value, span)?;
            line.pieces.push(LinePiece::Data(value, printed));
        }
        let bytes: usize = line.pieces.iter().map(|piece| piece.text().len()).sum();
        self.charge(bytes, span)?;
        self.grow(
            bytes + size_of::<QueuedLine>() + size_of_val(line.pieces.as_slice()),
            span,
        )?;
        self.state.commands.push_back(line);
        Ok(())
    }
}
