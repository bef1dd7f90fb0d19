//! The calls through which the game, the terminal, tests and saves act on a world. They take
//! [`Value`]s, which already fit their types and ranges.

use std::sync::Arc;

use super::rules::calls;
use super::rules::fields::{self, Givens};
use super::rules::{attach, causes, derived, frame, messages, spawn, timers, tracing, turn};
use super::{Call, Dispatch, Flow, Machine, Task};
use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId, PrefabId, StateId, Target};
use crate::state::{
    Callee, Envelope, Exporter, Importer, Instance, Job, Payload, ScheduledCall, TypeId, list,
};
use crate::value::{EntityRef, FRAME, FunctionId, Value};

/// Up to this many fields are given values with no allocation.
const FEW_GIVENS: usize = 64;

impl Machine<'_> {
    /// Frame 0, up to the point where its commands run.
    pub fn start(&mut self) -> Flow {
        frame::start(self, false)
    }

    /// The same without the world's `schedules`, `telegrams` and `commands`.
    #[cfg(feature = "cli")]
    pub fn start_quietly(&mut self) -> Flow {
        frame::start(self, true)
    }

    /// A later frame, up to the same point.
    pub fn advance(&mut self) -> Flow {
        frame::advance(self)
    }

    /// Does something as an operation. Gives `None` if a fault cut it short.
    pub fn operation<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        turn::operation(self, body)
    }

    /// Does something with values side by side on the stack, from the position that it is given.
    ///
    /// Values from a save come with the importer that keeps them shared.
    fn with_values<'v, T>(
        &mut self,
        values: impl IntoIterator<Item = (TypeId, &'v Value)>,
        mut importer: Option<&mut Importer>,
        span: &Span,
        body: impl FnOnce(&mut Self, usize) -> Flow<T>,
    ) -> Flow<T> {
        let (first, mut objects) = (self.top, Vec::new());
        self.reserve_stack(first, 0);
        for (ty, value) in values {
            let words = match &mut importer {
                Some(importer) => fields::import_with(self, value, ty, importer, span)?,
                None => fields::import(self, value, ty, span)?,
            };
            self.reserve_stack(self.top, words.len())[..words.len()].copy_from_slice(&words);
            let info = &self.state.heap.types()[ty];
            objects.extend(info.is_object().then_some(words[0]));
            self.top += info.width;
        }
        let outcome = body(self, first);
        self.top = first;
        objects
            .into_iter()
            .for_each(|object| self.state.heap.release(object));
        outcome
    }

    fn with_tuple<T>(
        &mut self,
        (tuple, values): (TypeId, &[Value]),
        importer: Option<&mut Importer>,
        span: &Span,
        body: impl FnOnce(&mut Self, usize) -> Flow<T>,
    ) -> Flow<T> {
        let types = self.code.heap.types().members(tuple).map(|(ty, _)| ty);
        self.with_values(types.zip(values), importer, span, body)
    }

    fn with_givens<T>(
        &mut self,
        values: &[(FieldId, Value)],
        span: &Span,
        body: impl FnOnce(&mut Self, Givens) -> Flow<T>,
    ) -> Flow<T> {
        let (mut few, many): ([FieldId; FEW_GIVENS], Vec<FieldId>);
        let ids = values.iter().map(|(field, _)| *field);
        let fields = if values.len() <= FEW_GIVENS {
            few = [FieldId::default(); FEW_GIVENS];
            few.iter_mut().zip(ids).for_each(|(place, id)| *place = id);
            &few[..values.len()]
        } else {
            many = ids.collect();
            &many
        };
        let layout = self.layout;
        let typed = values
            .iter()
            .map(|(field, value)| (layout.field(*field).ty, value));
        self.with_values(typed, None, span, |machine, at| {
            body(machine, Givens { fields, at })
        })
    }

    /// Reads a result off the stack, and lets go of it.
    fn take_result(&mut self, at: usize, ty: Option<TypeId>) -> Option<Value> {
        let value = Exporter::unlimited().value(self.state, &self.work.stack[at..], ty?);
        calls::release(self, at, ty?);
        Some(value)
    }

    /// Runs a block that has no `self`, and gives its result.
    pub fn evaluate(&mut self, block: crate::program::BlockId) -> Flow<Option<Value>> {
        calls::evaluate(self, block)?;
        Ok(self.take_result(self.top, self.code.function(block.into()).returns))
    }

    /// Calls a function or a method. `entity` is ignored for a function.
    pub fn call(
        &mut self,
        id: FunctionId,
        entity: EntityRef,
        args: &[Value],
        span: &Span,
    ) -> Flow<Option<Value>> {
        self.with_tuple(
            (self.layout.parameters[id.index()], args),
            None,
            span,
            |machine, at| {
                let result = calls::call(machine, id, entity, at, span)?;
                Ok(machine.take_result(result, machine.layout.returns[id.index()]))
            },
        )
    }

    fn seal(&mut self, telegram: &Dispatch, importer: Option<&mut Importer>) -> Flow<Envelope> {
        let tuple = self.layout.message(telegram.message);
        self.with_tuple(
            (tuple, &telegram.payload),
            importer,
            &telegram.span,
            |machine, at| {
                Ok(telegram.with_payload(Payload::new(
                    &mut machine.state.heap,
                    tuple,
                    &machine.work.stack[at..],
                )))
            },
        )
    }

    /// Sends a telegram as an action would, and gives its timer ID, or 0 if it had no delay.
    pub fn send(&mut self, telegram: &Dispatch, delay: i64, indexed: bool) -> Flow<u64> {
        let envelope = self.seal(telegram, None)?;
        messages::send(self, envelope, delay, indexed)
    }

    /// Delivers a telegram at once, and gives whether anyone has handled it yet.
    pub fn dispatch(&mut self, telegram: &Dispatch) -> Flow<bool> {
        let envelope = self.seal(telegram, None)?;
        messages::dispatch_and_release(self, &envelope)
    }

    fn prepare(&mut self, call: &Call, importer: Option<&mut Importer>) -> Flow<ScheduledCall> {
        let callee = match call.function {
            None => Callee::Print(Arc::new(call.args.first().cloned().unwrap_or_default())),
            Some(id) => {
                let tuple = self.layout.parameters[id.index()];
                self.with_tuple((tuple, &call.args), importer, &call.span, |machine, at| {
                    let words = &machine.work.stack[at..machine.top];
                    Ok(Callee::Function(
                        id,
                        list::create(&mut machine.state.heap, tuple, 1, words),
                    ))
                })?
            }
        };
        Ok(ScheduledCall {
            callee,
            entity: call.entity,
            every: call.every,
            span: call.span,
            cause: call.cause,
        })
    }

    /// Sets a call, and gives its timer ID. It has `after`, a period above zero, or both.
    pub fn schedule(&mut self, call: &Call, after: Option<i64>, indexed: bool) -> Flow<u64> {
        let call = self.prepare(call, None)?;
        timers::schedule(self, call, after, indexed)
    }

    /// Puts back something that was pending in a save.
    pub fn restore_task(
        &mut self,
        (id, task): (u64, &Task),
        (keeper, due): (EntityRef, i64),
        indexed: bool,
        importer: &mut Importer,
    ) -> Flow {
        let job = match task {
            Task::Telegram(telegram) => Job::Telegram(self.seal(telegram, Some(importer))?),
            Task::Call(call) => Job::Call(self.prepare(call, Some(importer))?),
        };
        let bytes = self.state.heap.bytes(job.handle());
        let keeper = self.state.restored_keeper(self.layout, keeper, due);
        self.state.timers.restore((id, job), keeper, due, indexed);
        self.grow(bytes, &Span::default())
    }

    /// Stops or restarts the clock of an existing entity, or with `NONE` the world's.
    pub fn set_paused(&mut self, entity: EntityRef, is_paused: bool, span: &Span) -> Flow {
        if self.state.speed_of(entity).1 == is_paused {
            return Ok(());
        }
        self.state.change_clock(self.layout, entity).is_paused = is_paused;
        let change = if is_paused { "is paused" } else { "is resumed" };
        tracing::clock(self, entity, span, || change.to_owned())
    }

    /// The same for its speed, in millionths.
    pub fn set_speed(&mut self, entity: EntityRef, speed: i64, span: &Span) -> Flow {
        if self.state.speed_of(entity).0 == speed {
            return Ok(());
        }
        self.state.change_clock(self.layout, entity).speed = speed;
        let change = || format!("gets the speed {}", speed as f64 / FRAME as f64);
        tracing::clock(self, entity, span, change)
    }

    /// Gives whether it was pending.
    pub fn cancel(&mut self, timer: u64) -> bool {
        self.state.timers.index(timer);
        self.state.timers.cancel(timer, &mut self.state.heap)
    }

    pub fn spawn(
        &mut self,
        prefab: PrefabId,
        values: &[(FieldId, Value)],
        parent: EntityRef,
        span: &Span,
    ) -> Flow<EntityRef> {
        self.with_givens(values, span, |machine, givens| {
            spawn::spawn(machine, prefab, givens, parent, span)
        })
    }

    pub fn attach(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        values: &[(FieldId, Value)],
        span: &Span,
    ) -> Flow {
        self.with_givens(values, span, |machine, givens| {
            attach::attach(machine, entity, component, givens, span)
        })
    }

    /// Stores values in an entity's fields together, as a turn. No `on_set` runs.
    pub fn store(&mut self, entity: EntityRef, values: &[(FieldId, Value)], span: &Span) -> Flow {
        self.with_givens(values, span, |machine, givens| {
            turn::take(machine, entity, span, |machine| {
                fields::give(machine, entity, givens, span)?;
                derived::flush(machine)
            })
        })
    }

    /// Takes a component to a state, as a turn.
    pub fn goto(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        state: StateId,
        span: &Span,
    ) -> Flow {
        let at = calls::instance(self, entity, component, span)?;
        self.goto_all(at, &mut vec![state], span)
    }

    /// The same for states that can be active together. The list is only borrowed.
    pub fn goto_all(&mut self, at: Instance, states: &mut Vec<StateId>, span: &Span) -> Flow {
        let target = Target::States(std::mem::take(states));
        let outcome = turn::take(self, at.entity, span, |machine| {
            turn::request_goto(machine, at, &target, StateId::ROOT, span)
        });
        if let Target::States(borrowed) = target {
            *states = borrowed;
        }
        outcome
    }

    /// Writes a field as another entity would, or a global.
    #[inline]
    pub fn write(&mut self, at: Instance, field: FieldId, value: &Value) -> Flow {
        fields::write(self, at, field, value, &Span::default())?;
        fields::note_write(self, at.entity, field);
        Ok(())
    }

    /// Writes a field or a global, and runs its `on_set`. For a field that is a turn.
    pub fn set(&mut self, at: Instance, id: FieldId, value: &Value) -> Flow {
        let field = &self.program[id];
        let store = |machine: &mut Machine| {
            fields::write(machine, at, id, value, &field.declared.span)?;
            if machine.outbox.linking {
                causes::wrote(machine, at.entity, id, &Span::default());
            }
            calls::run_hook(machine, field.on_set, at)
        };
        match at.entity {
            EntityRef::NONE => store(self),
            entity => turn::take(self, entity, &field.declared.span, store),
        }
    }
}
