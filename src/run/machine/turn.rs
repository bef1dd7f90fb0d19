//! Turns, mailboxes, settling, and what waits for an operation to end.

use std::collections::VecDeque;

use super::greeting::Greeting;
use super::post::ReceiptId;
use super::{Flow, Machine, contain};
use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId, StateId, Target};
use crate::run::state::Meter;
use crate::run::{Cause, Dispatch, Instance, Telegram};
use crate::value::{EntityRef, Value};

/// Transitions before the limit whose states the fault names.
const NAMED_TRANSITIONS: u64 = 32;

/// What a busy entity will do when it settles.
pub(super) enum Mail {
    Telegram(Telegram, Option<ReceiptId>),
    Receipt(Telegram),
    Attach(ComponentId, Vec<(FieldId, Value)>, Span),
    Detach(ComponentId, Span),
    Greeting(Greeting),
}

/// What waits for the end of an operation.
pub(super) enum Deferred {
    Removal(EntityRef, Span, Cause),
    Dispatch(Dispatch),
    Receipt(EntityRef, Telegram),
}

/// A `goto` that has been asked for.
#[derive(Clone, Copy)]
pub(super) struct Goto {
    pub at: Instance,
    /// How many entries of its inbox's `targets` are its own. With none it is `previous`.
    pub targets: usize,
    pub written_in: StateId,
    pub span: Span,
    pub cause: Cause,
}

#[derive(Default)]
pub(super) struct Inbox {
    pub gotos: VecDeque<Goto>,
    pub targets: VecDeque<StateId>,
    pub dones: VecDeque<(Instance, StateId)>,
    mail: VecDeque<Mail>,
}

#[derive(Default)]
pub(super) struct Turns {
    /// Whose turns are open, outermost first.
    pub open: Vec<EntityRef>,
    /// An entity borrows one while it has something waiting. Its status holds the index plus one.
    inboxes: Vec<Inbox>,
    spare: Vec<u32>,
    deferred: VecDeque<Deferred>,
}

impl Turns {
    pub fn measure(&self, meter: &mut Meter) {
        for inbox in &self.inboxes {
            meter.bytes += inbox.gotos.len() * size_of::<Goto>();
            meter.bytes += inbox.mail.len() * size_of::<Mail>();
            for mail in &inbox.mail {
                match mail {
                    Mail::Telegram(telegram, _) | Mail::Receipt(telegram) => {
                        meter.telegram(telegram)
                    }
                    Mail::Attach(_, values, _) => values.iter().for_each(|v| meter.value(&v.1)),
                    Mail::Detach(..) | Mail::Greeting(_) => {}
                }
            }
        }
        meter.bytes += self.deferred.len() * size_of::<Deferred>();
        for deferred in &self.deferred {
            if let Deferred::Dispatch(Dispatch { telegram, .. }) | Deferred::Receipt(_, telegram) =
                deferred
            {
                meter.telegram(telegram);
            }
        }
    }
}

/// Counts the `goto`, `always` and `done` transitions of one settling.
#[derive(Default)]
pub(super) struct Settling {
    taken: u64,
    recent: Vec<(ComponentId, StateId)>,
    /// The limit has been passed, so no more are taken.
    resting: bool,
}

impl Machine<'_> {
    /// Does something as an operation, and then everything that was waiting for its end.
    #[inline]
    pub fn operation<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        self.cause = Cause::default();
        let result = contain(body(self))?;
        if !self.work.turns.deferred.is_empty() {
            self.run_deferred()?;
        }
        self.state.subscriptions.tidy();
        Ok(result)
    }

    fn run_deferred(&mut self) -> Flow {
        while let Some(deferred) = self.work.turns.deferred.pop_front() {
            contain(match deferred {
                Deferred::Removal(entity, span, cause) => {
                    self.cause = cause;
                    self.remove(entity, &span)
                }
                Deferred::Dispatch(dispatch) => self.dispatch(&dispatch).map(drop),
                Deferred::Receipt(entity, telegram) => self.return_receipt(entity, telegram),
            })?;
        }
        Ok(())
    }

    pub(super) fn defer(&mut self, deferred: Deferred, span: &Span) -> Flow {
        self.work.turns.deferred.push_back(deferred);
        self.grow(size_of::<Deferred>(), span)
    }

    #[inline]
    pub(super) fn is_busy(&self, entity: EntityRef) -> bool {
        self.state.entities.status(entity).busy
    }

    #[inline(always)]
    pub(super) fn open_turn(&mut self, entity: EntityRef, span: &Span) -> Flow {
        self.state.entities.status_mut(entity).busy = true;
        self.touch(entity);
        self.work.turns.open.push(entity);
        self.depth += 1;
        self.charge(1, span)
    }

    #[inline]
    pub(super) fn close_turn(&mut self, entity: EntityRef) {
        self.state.entities.status_mut(entity).busy = false;
        self.work.turns.open.pop();
        self.depth -= 1;
    }

    /// One turn of an entity that is not busy. It settles even if the body faults.
    #[inline]
    pub fn turn<T>(
        &mut self,
        entity: EntityRef,
        span: &Span,
        body: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let outer = self.cause;
        self.open_turn(entity, span)?;
        let result = contain(body(self))?;
        self.settle(entity)?;
        self.close_turn(entity);
        self.cause = outer;
        result.ok_or(super::Stop::Fault)
    }

    #[inline]
    pub(super) fn settle(&mut self, entity: EntityRef) -> Flow {
        let status = self.state.entities.status(entity);
        if status.inbox == 0 && self.state.shapes.with_always(status.shape).is_empty() {
            return Ok(());
        }
        self.settle_fully(entity)
    }

    fn settle_fully(&mut self, entity: EntityRef) -> Flow {
        let mut settling = Settling::default();
        loop {
            if let Some(goto) = self
                .waiting(entity)
                .and_then(|inbox| inbox.gotos.pop_front())
            {
                self.cause = goto.cause;
                self.take_goto(goto, &mut settling)?;
            } else if !settling.resting && self.take_always(entity, &mut settling)? {
                continue;
            } else if let Some(done) = self.waiting(entity).and_then(|i| i.dones.pop_front()) {
                self.take_done(done.0, done.1, &mut settling)?;
            } else if let Some(mail) = self.waiting(entity).and_then(|i| i.mail.pop_front()) {
                contain(self.open_mail(entity, mail))?;
            } else {
                break;
            }
        }
        self.return_inbox(entity);
        if settling.resting {
            self.wake(entity);
        }
        Ok(())
    }

    /// Whether one more transition may be taken in this settling. The first refusal is a fault.
    #[inline]
    pub(super) fn may_take(
        &mut self,
        settling: &mut Settling,
        at: Instance,
        span: &Span,
    ) -> Flow<bool> {
        settling.taken += 1;
        if settling.taken + NAMED_TRANSITIONS <= self.limits.transitions {
            return Ok(true);
        }
        self.near_transition_limit(settling, at, span)
    }

    #[cold]
    fn near_transition_limit(
        &mut self,
        settling: &mut Settling,
        at: Instance,
        span: &Span,
    ) -> Flow<bool> {
        if settling.resting {
            return Ok(false);
        }
        let is_leaf = |id: &StateId| self.program[at.component].state(*id).children.is_empty();
        let leaves = self.view().active_states(at).filter(is_leaf);
        settling
            .recent
            .extend(leaves.map(|leaf| (at.component, leaf)));
        let limit = self.limits.transitions;
        if settling.taken <= limit {
            return Ok(true);
        }
        settling.resting = true;
        settling.recent.sort_unstable();
        settling.recent.dedup();
        let names = settling.recent.iter().map(|&(component, state)| {
            format!("`{}`", self.program[component].state(state).declared.name)
        });
        let names = names.collect::<Vec<String>>().join(", ");
        let message = format!("passed the limit of {limit} transitions in one turn, among {names}");
        contain::<()>(Err(self.fault_of(at.entity, span, &message)))?;
        Ok(false)
    }

    /// Hands mail to an entity: into its mailbox if it is busy, or else as a turn.
    pub(super) fn hand(&mut self, entity: EntityRef, mail: Mail, span: &Span) -> Flow {
        if self.is_busy(entity) {
            self.inbox(entity).mail.push_back(mail);
            self.charge(1, span)?;
            return self.grow(size_of::<Mail>(), span);
        }
        self.turn(entity, span, |machine| machine.open_mail(entity, mail))
    }

    fn open_mail(&mut self, entity: EntityRef, mail: Mail) -> Flow {
        match mail {
            Mail::Telegram(telegram, receipt) => {
                self.offer(entity, &telegram, false)?;
                self.copy_done(receipt)
            }
            Mail::Receipt(telegram) => self.offer(entity, &telegram, true).map(drop),
            Mail::Attach(component, values, span) => {
                self.attach_now(entity, component, values, &span)
            }
            Mail::Detach(component, span) => self.detach_now(entity, component, &span),
            Mail::Greeting(greeting) => self.greet_now(greeting),
        }
    }

    /// A transition that the host or the terminal asks for, as a turn.
    pub fn goto(
        &mut self,
        entity: EntityRef,
        component: ComponentId,
        target: &Target,
        span: &Span,
    ) -> Flow {
        let at = self.instance(entity, component, span)?;
        self.turn(entity, span, |machine| {
            machine.request_goto(at, target, StateId::ROOT, span)
        })
    }

    /// Asks for a transition, which is taken when the entity's turn settles.
    pub(super) fn request_goto(
        &mut self,
        at: Instance,
        target: &Target,
        written_in: StateId,
        span: &Span,
    ) -> Flow {
        let targets = match target {
            Target::States(states) => states.as_slice(),
            Target::Previous => &[],
        };
        let cause = self.cause;
        let inbox = self.inbox(at.entity);
        inbox.targets.extend(targets);
        inbox.gotos.push_back(Goto {
            at,
            targets: targets.len(),
            written_in,
            span: *span,
            cause,
        });
        self.grow(size_of::<Goto>(), span)
    }

    /// The entity's inbox, if anything has been put in it.
    #[inline]
    pub(super) fn waiting(&mut self, entity: EntityRef) -> Option<&mut Inbox> {
        let index = self.state.entities.status(entity).inbox.checked_sub(1)?;
        Some(&mut self.work.turns.inboxes[index as usize])
    }

    pub(super) fn inbox(&mut self, entity: EntityRef) -> &mut Inbox {
        let turns = &mut self.work.turns;
        let status = self.state.entities.status_mut(entity);
        if status.inbox == 0 {
            status.inbox = turns.spare.pop().unwrap_or_else(|| {
                turns.inboxes.push(Inbox::default());
                turns.inboxes.len() as u32
            });
        }
        &mut turns.inboxes[status.inbox as usize - 1]
    }

    /// Gives the entity's inbox back, dropping whatever is still in it.
    #[inline]
    pub(super) fn return_inbox(&mut self, entity: EntityRef) {
        if let Some(inbox) = self.waiting(entity) {
            inbox.gotos.clear();
            inbox.targets.clear();
            inbox.dones.clear();
            inbox.mail.clear();
            let index = std::mem::take(&mut self.state.entities.status_mut(entity).inbox);
            self.work.turns.spare.push(index);
        }
    }

    /// Drops the waiting `goto`s and `done`s of a component.
    pub(super) fn drop_transitions(&mut self, at: Instance) {
        let Some(Inbox {
            gotos,
            targets,
            dones,
            ..
        }) = self.waiting(at.entity)
        else {
            return;
        };
        dones.retain(|done| done.0 != at);
        gotos.retain(|goto| {
            if goto.at == at {
                targets.drain(..goto.targets);
            } else {
                targets.rotate_left(goto.targets);
            }
            goto.at != at
        });
    }
}
