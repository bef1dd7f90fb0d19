//! Turns, mailboxes, settling, and what waits for an operation to end.

use std::collections::VecDeque;

use super::fields::{self, Givens};
use super::greeting::{self, Greeting};
use super::messages::{self, ReceiptId};
use super::{attach, choice, derived, removal, scripts, sweep};
use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId, StateId, Target};
use crate::run::machine::contain;
use crate::run::{Flow, Machine, Stop};
use crate::state::{Cause, Envelope, Instance, Status};
use crate::value::{EntityRef, Word};

/// Transitions before the limit whose states the fault names.
const NAMED_TRANSITIONS: u64 = 32;

/// What a busy entity will do when it settles. It holds its objects.
pub(super) enum Mail {
    Telegram(Envelope, Option<ReceiptId>),
    Receipt(Envelope),
    Attach(ComponentId, Vec<FieldId>, Vec<Word>, Span),
    Detach(ComponentId, Span),
    Greeting(Greeting),
}

/// What waits for the end of an operation. It holds its objects.
pub(super) enum Deferred {
    Removal(EntityRef, Span, Cause),
    Telegram(Envelope),
    Receipt(EntityRef, Envelope),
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
    gotos: VecDeque<Goto>,
    pub targets: VecDeque<StateId>,
    pub scripts: VecDeque<scripts::Ready>,
    pub dones: VecDeque<(Instance, StateId, Cause)>,
    mail: VecDeque<(Mail, Cause)>,
}

#[derive(Default)]
pub(super) struct Turns {
    /// An entity borrows one while it has something waiting. Its status holds the index plus one.
    inboxes: Vec<Inbox>,
    spare: Vec<u32>,
    deferred: VecDeque<Deferred>,
}

impl Turns {
    pub fn bytes(&self) -> usize {
        let waiting = |inbox: &Inbox| {
            inbox.gotos.len() * size_of::<Goto>() + inbox.mail.len() * size_of::<Mail>()
        };
        self.inboxes.iter().map(waiting).sum::<usize>()
            + self.deferred.len() * size_of::<Deferred>()
    }
}

/// The turns that are open. Compiled code opens and closes those that need nothing of the rules.
#[derive(Default)]
pub(in crate::run) struct OpenTurns {
    pub count: usize,
    /// Something waits for the end of the operation.
    pub has_deferred: bool,
    /// Every turn must go through the rules, which trace it or time it.
    pub is_observed: bool,
}

impl OpenTurns {
    /// With this many open a telegram waits for the operation to end, so a long chain works.
    pub const MOST: usize = 32;

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count >= OpenTurns::MOST
    }

    #[inline]
    pub fn open(&mut self, status: &mut Status) {
        status.busy = true;
        self.count += 1;
    }

    #[inline]
    pub fn close(&mut self, status: &mut Status) {
        status.busy = false;
        self.count -= 1;
    }
}

/// Counts the `goto`, `always` and `done` transitions of one settling, and the runs of scripts.
#[derive(Default)]
pub(super) struct Settling {
    taken: u64,
    recent: Vec<(ComponentId, StateId)>,
    /// The limit has been passed, so no more are taken.
    resting: bool,
}

/// Does something as an operation, and then everything that was waiting for its end.
#[inline(always)]
pub(crate) fn operation<'a, T>(
    machine: &mut Machine<'a>,
    body: impl FnOnce(&mut Machine<'a>) -> Flow<T>,
) -> Flow<Option<T>> {
    machine.cause = Cause::default();
    let result = contain(body(machine))?;
    end_operation(machine)?;
    Ok(result)
}

#[inline(always)]
pub(super) fn end_operation(machine: &mut Machine) -> Flow {
    if machine.turns.has_deferred {
        run_deferred(machine)?;
    }
    machine.state.subscriptions.tidy(&mut machine.state.heap);
    Ok(())
}

fn run_deferred(machine: &mut Machine) -> Flow {
    derived::conclude(machine)?;
    while let Some(deferred) = machine.work.rules.turns.deferred.pop_front() {
        contain(match deferred {
            Deferred::Removal(entity, span, cause) => {
                machine.cause = cause;
                removal::remove(machine, entity, &span)
            }
            Deferred::Telegram(envelope) => {
                messages::dispatch_and_release(machine, &envelope).map(drop)
            }
            Deferred::Receipt(entity, envelope) => {
                messages::return_receipt(machine, entity, envelope)
            }
        })?;
        derived::conclude(machine)?;
    }
    machine.turns.has_deferred = false;
    Ok(())
}

pub(super) fn defer(machine: &mut Machine, deferred: Deferred, span: &Span) -> Flow {
    machine.work.rules.turns.deferred.push_back(deferred);
    machine.turns.has_deferred = true;
    machine.grow(size_of::<Deferred>(), span)
}

#[inline]
pub(super) fn is_busy(machine: &Machine, entity: EntityRef) -> bool {
    machine.state.entities.status(entity).busy
}

/// Makes an entity busy. The caller counts the depth.
#[inline]
pub(super) fn open(machine: &mut Machine, entity: EntityRef) {
    machine
        .turns
        .open(machine.state.entities.status_mut(entity));
}

#[inline]
pub(super) fn close(machine: &mut Machine, entity: EntityRef) {
    machine
        .turns
        .close(machine.state.entities.status_mut(entity));
}

/// One turn of an entity that is not busy. It settles even if the body faults.
#[inline(always)]
pub(crate) fn take<'a, T>(
    machine: &mut Machine<'a>,
    entity: EntityRef,
    span: &Span,
    body: impl FnOnce(&mut Machine<'a>) -> Flow<T>,
) -> Flow<T> {
    let outer = machine.cause;
    open(machine, entity);
    machine.depth += 1;
    machine.charge(1, span)?;
    let result = contain(body(machine))?;
    settle(machine, entity)?;
    machine.depth -= 1;
    close(machine, entity);
    machine.cause = outer;
    result.ok_or(Stop::Fault)
}

#[inline]
pub(super) fn settle(machine: &mut Machine, entity: EntityRef) -> Flow {
    if machine.state.entities.status(entity).is_settled() {
        return Ok(());
    }
    settle_fully(machine, entity)
}

/// Settles and closes a turn that compiled code has opened.
pub(crate) fn finish(machine: &mut Machine, entity: EntityRef) -> Flow {
    settle(machine, entity)?;
    close(machine, entity);
    Ok(())
}

fn settle_fully(machine: &mut Machine, entity: EntityRef) -> Flow {
    let mut settling = Settling::default();
    loop {
        if let Some(goto) = waiting(machine, entity).and_then(|inbox| inbox.gotos.pop_front()) {
            machine.cause = goto.cause;
            choice::take_goto(machine, goto, &mut settling)?;
        } else if let Some(ready) =
            waiting(machine, entity).and_then(|inbox| inbox.scripts.pop_front())
        {
            scripts::run(machine, ready, &mut settling)?;
        } else if !settling.resting && choice::take_always(machine, entity, &mut settling)? {
            continue;
        } else if let Some((at, state, cause)) =
            waiting(machine, entity).and_then(|inbox| inbox.dones.pop_front())
        {
            machine.cause = cause;
            choice::take_done(machine, at, state, &mut settling)?;
        } else if let Some((mail, cause)) =
            waiting(machine, entity).and_then(|inbox| inbox.mail.pop_front())
        {
            machine.cause = cause;
            contain(open_mail(machine, entity, mail))?;
        } else {
            break;
        }
    }
    return_inbox(machine, entity);
    if settling.resting {
        sweep::wake(machine, entity);
    }
    Ok(())
}

/// Whether one more transition may be taken in this settling. The first refusal is a fault.
#[inline]
pub(super) fn may_take(
    machine: &mut Machine,
    settling: &mut Settling,
    at: Instance,
    span: &Span,
) -> Flow<bool> {
    settling.taken += 1;
    if settling.taken + NAMED_TRANSITIONS <= machine.limits.transitions {
        return Ok(true);
    }
    near_transition_limit(machine, settling, at, span)
}

#[cold]
fn near_transition_limit(
    machine: &mut Machine,
    settling: &mut Settling,
    at: Instance,
    span: &Span,
) -> Flow<bool> {
    if settling.resting {
        return Ok(false);
    }
    let (program, limit) = (machine.program, machine.limits.transitions);
    let is_leaf = |id: &StateId| program[at.component].state(*id).children.is_empty();
    let leaves = machine.view().active_states(at).filter(is_leaf);
    settling
        .recent
        .extend(leaves.map(|leaf| (at.component, leaf)));
    if settling.taken <= limit {
        return Ok(true);
    }
    settling.resting = true;
    settling.recent.sort_unstable();
    settling.recent.dedup();
    let names = settling.recent.iter();
    let names = names
        .map(|&(component, state)| format!("`{}`", program[component].state(state).declared.name));
    let names = names.collect::<Vec<String>>().join(", ");
    let message = format!("passed the limit of {limit} transitions in one turn, among {names}");
    contain::<()>(Err(machine.fault_of(at.entity, span, &message)))?;
    Ok(false)
}

/// Hands mail to an entity: into its mailbox if it is busy, or else as a turn.
pub(super) fn hand(machine: &mut Machine, entity: EntityRef, mail: Mail, span: &Span) -> Flow {
    if is_busy(machine, entity) {
        let cause = machine.cause;
        inbox(machine, entity).mail.push_back((mail, cause));
        machine.charge(1, span)?;
        return machine.grow(size_of::<Mail>(), span);
    }
    take(machine, entity, span, |machine| {
        open_mail(machine, entity, mail)
    })
}

fn open_mail(machine: &mut Machine, entity: EntityRef, mail: Mail) -> Flow {
    let outcome = match &mail {
        Mail::Telegram(envelope, receipt) => messages::offer(machine, entity, envelope, false)
            .and_then(|_| messages::copy_done(machine, *receipt)),
        Mail::Receipt(envelope) => messages::offer(machine, entity, envelope, true).map(drop),
        Mail::Attach(component, fields, words, span) => {
            let at = machine.top;
            machine.reserve_stack(at, words.len())[..words.len()].copy_from_slice(words);
            machine.top += words.len();
            let outcome =
                attach::attach_now(machine, entity, *component, Givens { fields, at }, span);
            machine.top = at;
            outcome
        }
        Mail::Detach(component, span) => removal::detach_now(machine, entity, *component, span),
        Mail::Greeting(greeting) => greeting::greet_now(machine, *greeting),
    };
    discard(machine, mail);
    outcome
}

fn discard(machine: &mut Machine, mail: Mail) {
    match mail {
        Mail::Telegram(envelope, _) | Mail::Receipt(envelope) => {
            envelope.payload.release(&mut machine.state.heap)
        }
        Mail::Attach(_, fields, words, _) => {
            for offset in fields::objects_among(machine, &fields).0 {
                machine.state.heap.release(words[offset]);
            }
        }
        Mail::Detach(..) | Mail::Greeting(_) => {}
    }
}

/// Asks for a transition, which is taken when the entity's turn settles.
pub(crate) fn request_goto(
    machine: &mut Machine,
    at: Instance,
    target: &Target,
    written_in: StateId,
    span: &Span,
) -> Flow {
    let targets = match target {
        Target::States(states) => states.as_slice(),
        Target::Previous => &[],
    };
    let cause = machine.cause;
    let inbox = inbox(machine, at.entity);
    inbox.targets.extend(targets);
    inbox.gotos.push_back(Goto {
        at,
        targets: targets.len(),
        written_in,
        span: *span,
        cause,
    });
    machine.grow(size_of::<Goto>(), span)
}

/// The entity's inbox, if anything has been put in it.
#[inline]
pub(super) fn waiting<'m>(machine: &'m mut Machine, entity: EntityRef) -> Option<&'m mut Inbox> {
    let index = machine.state.entities.status(entity).inbox.checked_sub(1)?;
    Some(&mut machine.work.rules.turns.inboxes[index as usize])
}

pub(super) fn inbox<'m>(machine: &'m mut Machine, entity: EntityRef) -> &'m mut Inbox {
    let turns = &mut machine.work.rules.turns;
    let status = machine.state.entities.status_mut(entity);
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
pub(super) fn return_inbox(machine: &mut Machine, entity: EntityRef) {
    while let Some(inbox) = waiting(machine, entity) {
        if let Some((mail, _)) = inbox.mail.pop_front() {
            discard(machine, mail);
            continue;
        }
        inbox.gotos.clear();
        inbox.targets.clear();
        inbox.dones.clear();
        let index = std::mem::take(&mut machine.state.entities.status_mut(entity).inbox);
        machine.work.rules.turns.spare.push(index);
    }
}

/// Drops the waiting `goto`s and `done`s of a component.
pub(super) fn drop_transitions(machine: &mut Machine, at: Instance) {
    let Some(Inbox {
        gotos,
        targets,
        dones,
        ..
    }) = waiting(machine, at.entity)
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
