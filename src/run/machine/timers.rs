//! State timers and scheduled calls.

use super::choose::Stimulus;
use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{StateId, StateTimer};
use crate::run::state::Agenda;
use crate::run::{Call, Happening, Instance, Subject, Task, TraceKind, View};
use crate::value::{EntityRef, Value};

impl Machine<'_> {
    /// The time after a delay. A delay of zero or less counts as one unit.
    #[inline]
    pub(super) fn due_after(
        &mut self,
        from: i64,
        delay: i64,
        of: EntityRef,
        span: &Span,
    ) -> Flow<i64> {
        let due = from.checked_add(delay.max(1));
        due.ok_or_else(|| {
            self.fault_of(of, span, "overflow: this delay ends too far in the future")
        })
    }

    fn check_period(&mut self, period: i64, of: EntityRef, span: &Span) -> Flow {
        if period > 0 {
            return Ok(());
        }
        let period = self.program.clock.format(period);
        Err(self.fault_of(
            of,
            span,
            &format!("a period must be above zero, but this is {period}"),
        ))
    }

    /// For a state that has some.
    #[inline]
    pub(super) fn arm_timers(&mut self, at: Instance, state: StateId) -> Flow {
        let timers = &self.program[at.component].state(state).timers;
        let layout = self.layout.chart(at.component).states[state.index()];
        self.state
            .store
            .set_ticket(layout.ticket, at.row, Some(self.state.agenda.numbers));
        for (id, timer) in (layout.first_timer as usize..).zip(timers) {
            contain(self.arm(at, id, timer, self.state.now()))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn arm(&mut self, at: Instance, id: usize, timer: &StateTimer, from: i64) -> Flow {
        let delay = self.run(timer.delay, at, None)? as i64;
        if timer.repeats {
            self.check_period(delay, at.entity, &timer.span)?;
        }
        let due = self.due_after(from, delay, at.entity, &timer.span)?;
        self.state.agenda.arm(id, at.row, due);
        self.grow(Agenda::BYTES_PER_TIMER, &timer.span)
    }

    pub(super) fn fire_state_timer(&mut self, id: usize, row: u32, due: i64) -> Flow {
        let site = self.layout.timers[id];
        let at = self.state.store.instance_in(site.component, row);
        let timer = &self.program[site.component].state(site.state).timers[site.index];
        self.turn(at.entity, &timer.span, |machine| {
            machine.cause =
                machine.link(Happening::StateTimer, at.entity, &timer.span, |view| {
                    (
                        view.show_state_timer(id),
                        Subject::States(site.component, vec![site.state]),
                    )
                })?;
            if timer.repeats {
                contain(machine.arm(at, id, timer, due))?;
            }
            match machine.first_holding(at, site.state, &timer.handlers, Stimulus::Own)? {
                Some(handler) => machine.take_handler(at, site.state, handler, None),
                None => Ok(()),
            }
        })
    }

    /// Sets a call, and gives its timer ID. It has `after`, a period, or both.
    pub fn schedule(&mut self, mut call: Call, after: Option<i64>, indexed: bool) -> Flow<u64> {
        let span = call.span;
        if let Some(period) = call.every {
            self.check_period(period, self.this(), &span)?;
        }
        for arg in &call.args {
            if !self.is_finite(arg, &span)? {
                return Err(
                    self.fault(&span, "a NaN or an infinity cannot be a scheduled argument")
                );
            }
        }
        let delay = after.or(call.every).unwrap_or(0);
        let due = self.due_after(self.state.now(), delay, self.this(), &span)?;
        self.grow(
            Agenda::BYTES_PER_TASK + size_of_val(call.args.as_slice()),
            &span,
        )?;
        call.cause = self.link(Happening::Schedule, self.this(), &span, |view| {
            (view.show_call(call.function, &call.args), Subject::Nothing)
        })?;
        Ok(self.state.agenda.add(Task::Call(call), due, indexed))
    }

    pub(super) fn fire_call(&mut self, call: &Call) -> Flow {
        self.follow_from(call.cause);
        match call.function {
            Some(function) => self
                .call(function, call.entity, &call.args, &call.span)
                .map(drop),
            None => {
                let text = |view: View| view.show_call(None, &call.args);
                self.trace(TraceKind::Call, call.entity, &call.span, text)?;
                call.args
                    .iter()
                    .try_for_each(|value: &Value| self.print(value, &call.span))
            }
        }
    }
}
