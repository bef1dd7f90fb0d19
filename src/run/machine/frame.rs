//! The start, and the parts of a frame that come before its commands.

use super::warm::WARMED;
use super::{Flow, Machine};
use crate::diagnostic::Span;
use crate::program::{InitialCall, InitialTelegram, Route};
use crate::run::state::{Crew, Due, Lane};
use crate::run::{Call, Cause, Dispatch, Payload, QueuedLine, Task, Telegram, TraceKind, View};

impl Machine<'_> {
    /// Frame 0, up to the point where its commands run.
    pub fn start(&mut self) -> Flow {
        let program = self.program;
        let first = program.entities.list.first();
        let span = first.map_or(Span::default(), |child| child.declared.span);
        self.operation(|machine| machine.start_entities(&span))?;
        for call in &program.schedules {
            self.operation(|machine| machine.set_initial_call(call))?;
        }
        for telegram in &program.telegrams {
            self.operation(|machine| machine.send_initial_telegram(telegram))?;
        }
        self.state.agenda.note_all_set();
        let lines = program.commands.iter();
        self.state
            .commands
            .extend(lines.map(|line| QueuedLine::typed(&line.text, Some(line.span))));
        Ok(())
    }

    fn set_initial_call(&mut self, initial: &InitialCall) -> Flow {
        let InitialCall {
            span,
            function,
            entity,
            ref args,
            after,
            every,
        } = *initial;
        let component = self.program[function].component;
        if component.is_some_and(|id| self.state.store.instance(entity, id).is_none()) {
            let text = |view: View| {
                format!(
                    "{}: its owner has gone",
                    view.show_call(Some(function), args)
                )
            };
            return self.trace(TraceKind::Drop, entity, &span, text);
        }
        let mut args = args.clone();
        args.iter_mut()
            .try_for_each(|arg| self.bind(arg, entity, &span))?;
        let call = Call {
            function: Some(function),
            entity,
            args,
            every,
            span,
            cause: Cause::default(),
        };
        self.schedule(call, after, false).map(drop)
    }

    fn send_initial_telegram(&mut self, initial: &InitialTelegram) -> Flow {
        let data = initial
            .data
            .iter()
            .map(|given| (given.field, given.value.clone()));
        let telegram = Telegram {
            message: initial.message,
            sender: initial.from,
            payload: Payload::with_values(self.program, initial.message, data),
            span: initial.span,
            cause: Cause::default(),
        };
        let route = initial.to.map_or(Route::Broadcast, Route::Direct);
        let dispatch = Dispatch {
            telegram,
            route,
            receipt: initial.receipt,
        };
        self.send(dispatch, initial.after, false).map(drop)
    }

    /// Moves on one frame, fires what is due in it, and updates.
    pub fn advance(&mut self) -> Flow {
        self.state.frame += 1;
        self.show_time();
        self.state.agenda.advance(self.layout, &self.state.store);
        for fired in 0_usize.. {
            if self.state.agenda.is_parcel_next() {
                self.deliver_due()?;
            }
            if fired % WARMED == 0 {
                self.warm_timers();
            }
            let Some(due) = self.state.agenda.next_due(self.layout, &self.state.store) else {
                break;
            };
            self.operation(|machine| match due {
                Due::StateTimer { timer, row, due } => machine.fire_state_timer(timer, row, due),
                Due::Task(Task::Telegram(dispatch)) => machine.dispatch(&dispatch).map(drop),
                Due::Task(Task::Call(call)) => machine.fire_call(&call),
            })?;
        }
        self.update()?;
        self.account_to(None);
        Ok(())
    }
}

impl View<'_> {
    /// Whether no later frame can do anything, unless the host acts.
    pub fn is_at_rest(&self) -> bool {
        let state = self.state;
        let is_working = |crew: &Crew| {
            let chart = self.layout.chart(crew.component);
            let is_timed = |at: usize| state.store.any_active(chart, crew.rows[at], &chart.timed);
            [Lane::Update, Lane::UpdateAfter, Lane::Stirred]
                .iter()
                .any(|&l| crew.count(l) > 0)
                || crew.count(Lane::Polled) > 0
                    && (state.changed_since_update || crew.positions(Lane::Polled).any(is_timed))
        };
        state.commands.is_empty()
            && state.crews.arrivals.is_empty()
            && state.agenda.is_empty(self.layout, &state.store)
            && !state.crews.all.iter().any(is_working)
    }
}
