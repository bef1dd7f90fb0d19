//! Code for the statements that act on the world.

use std::collections::BTreeMap;

use super::Generator;
use super::registers::Operand;
use crate::check::actions::tree::{Deferred, Schedule, Telegram, Values, Verb};
use crate::diagnostic::Span;
use crate::program::{Action, Callee, FieldId, Reg, Route, Send, Var};
use crate::value::Type;

impl Generator<'_> {
    pub(super) fn verb(&mut self, verb: &Verb, ty: &Type, span: Span) -> Operand {
        let result = (*ty != Type::Unknown).then(|| self.registers.temporary(ty));
        let result = result.map(Operand::temporary);
        let to = result.and_then(|it| it.word().register());
        let action = self.action(verb, to, span);
        self.act(action, span);
        result.unwrap_or(Operand::NOTHING)
    }

    /// Each operand is evaluated in the order in which it is written.
    fn action(&mut self, verb: &Verb, to: Option<Reg>, span: Span) -> Action {
        match verb {
            Verb::Plain(action) => action.clone(),
            Verb::Command(fragments) => Action::Command {
                pieces: self.pieces(fragments),
            },
            Verb::Cancel(timer) => Action::Cancel {
                timer: self.register(timer),
            },
            Verb::Observe(entity, on) => Action::Observe {
                entity: self.register(entity),
                on: *on,
            },
            Verb::Attach(component, values, entity) => Action::Attach {
                component: *component,
                values: self.values(values),
                entity: self.register(entity),
            },
            Verb::Detach(component, entity) => Action::Detach {
                component: *component,
                entity: self.register(entity),
            },
            Verb::Despawn(entity) => Action::Despawn {
                entity: self.register(entity),
            },
            Verb::Spawn(prefab, values, parent) => Action::Spawn {
                prefab: *prefab,
                values: self.values(values),
                parent: parent.as_ref().map(|parent| self.register(parent)),
                to,
            },
            Verb::Send(telegram) => Action::Send(self.send(telegram, to, span)),
            Verb::Schedule(schedule) => self.schedule(schedule, to, span),
        }
    }

    fn values(&mut self, values: &Values) -> Vec<(FieldId, Var)> {
        let evaluate = |(field, value): &_| (*field, self.variable(value));
        values.iter().map(evaluate).collect()
    }

    fn send(&mut self, telegram: &Telegram, to: Option<Reg>, span: Span) -> Send {
        let program = self.program;
        let given = BTreeMap::from_iter(self.values(&telegram.values));
        let mut fields = Vec::new();
        for field in program[telegram.message].fields.ids() {
            let var = given.get(&field).copied().unwrap_or_else(|| {
                let declared = &program[field];
                let default = self.registers.constant(&declared.default, &declared.ty);
                self.whole(default, span)
            });
            fields.push((field, var));
        }
        let route = match &telegram.route {
            Route::Direct(entity) => Route::Direct(self.register(entity)),
            Route::Cascade(entity) => Route::Cascade(self.register(entity)),
            Route::Broadcast => Route::Broadcast,
            Route::Notify => Route::Notify,
        };
        Send {
            route,
            message: telegram.message,
            fields,
            after: telegram.after.as_ref().map(|delay| self.register(delay)),
            receipt: telegram.receipt,
            to,
        }
    }

    fn schedule(&mut self, schedule: &Schedule, to: Option<Reg>, span: Span) -> Action {
        let (callee, args) = match &schedule.call {
            Deferred::Print(value) => (Callee::Print, vec![self.variable(value)]),
            Deferred::Call(before, call) => {
                let before = self.evaluate(before);
                (self.callee(&before, call, span), self.variables(&call.args))
            }
        };
        let after = schedule.after.as_ref().map(|delay| self.register(delay));
        let every = schedule.every.as_ref().map(|period| self.period(period));
        Action::Schedule {
            callee,
            args,
            after,
            every: every.map(|period| self.registers.of(period.word())),
            to,
        }
    }
}
