//! Sending and delivering telegrams, and their receipts.

use std::collections::BTreeMap;

use super::calls::Fields;
use super::choice::{self, Reception};
use super::turn::{self, Deferred, Mail};
use super::{timers, update};
use crate::program::{MessageId, Route};
use crate::run::code::{CodeId, Receiver, Reg};
use crate::run::{Flow, Happening, Machine, Subject, TraceKind, View, interpreter};
use crate::state::{Cause, Envelope, Instance, Job, TimerQueue, Topic, rows};
use crate::value::{EntityRef, Word};

/// The route of a listener that the compiled loop cannot serve. Its row is 0, so it fits no component.
const GENERAL_ROUTE: Word = Word::MAX << 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ReceiptId(u64);

#[derive(Default)]
pub(super) struct Post {
    /// A broadcast is going round its listeners.
    broadcasting: bool,
    /// Telegrams that owe a receipt, each with how many copies have yet to be offered.
    owing: BTreeMap<ReceiptId, (Envelope, usize)>,
    receipts: u64,
}

/// Takes over a telegram and sends it. Gives its timer ID, or 0 if it had no delay.
///
/// With `indexed` the ID can be looked up at once.
pub(crate) fn send(
    machine: &mut Machine,
    mut envelope: Envelope,
    delay: i64,
    indexed: bool,
) -> Flow<u64> {
    let (span, payload) = (envelope.span, envelope.payload);
    if machine.outbox.linking {
        envelope.cause = link_sending(machine, envelope, delay)?;
    }
    if delay <= 0 {
        return send_now(machine, &envelope).map(|()| 0);
    }
    let keeper = machine.state.keeper(if envelope.sender == EntityRef::NONE {
        machine.this
    } else {
        envelope.sender
    });
    let now = machine.state.clocks[keeper.clock].reading;
    let due = timers::due_after(machine, now, delay, machine.this, &span);
    let due = due.inspect_err(|_| payload.release(&mut machine.state.heap))?;
    machine.grow(
        TimerQueue::BYTES_PER_JOB + payload.bytes(&machine.state.heap),
        &span,
    )?;
    Ok(machine
        .state
        .timers
        .add(Job::Telegram(envelope), keeper, due, indexed))
}

#[cold]
fn link_sending(machine: &mut Machine, envelope: Envelope, delay: i64) -> Flow<Cause> {
    machine.link(Happening::Send, envelope.sender, &envelope.span, |view| {
        let telegram = view.show_envelope(&envelope);
        let to = view.show_route(envelope.route);
        let later = (delay > 0).then(|| format!(" after {}", view.program.clock.format(delay)));
        (
            format!("{telegram} to {to}{}", later.unwrap_or_default()),
            Subject::Telegram(envelope.message),
        )
    })
}

fn send_now(machine: &mut Machine, envelope: &Envelope) -> Flow {
    let (waits, opens_turn) = match envelope.route {
        Route::Direct(to) => (
            false,
            machine
                .state
                .entities
                .status_if_exists(to)
                .is_some_and(|it| it.is_ready()),
        ),
        Route::Broadcast => (machine.work.rules.post.broadcasting, true),
        Route::Notify => (false, true),
        Route::Cascade(_) => (true, true),
    };
    if waits || machine.turns.is_full() {
        machine.grow(envelope.payload.bytes(&machine.state.heap), &envelope.span)?;
        return turn::defer(machine, Deferred::Telegram(*envelope), &envelope.span);
    }
    if opens_turn {
        let outcome = machine.check_depth(&envelope.span);
        outcome.inspect_err(|_| envelope.payload.release(&mut machine.state.heap))?;
    }
    dispatch_and_release(machine, envelope).map(drop)
}

/// Takes over a telegram, delivers it along its route, and gives whether anyone has handled it yet.
pub(crate) fn dispatch_and_release(machine: &mut Machine, envelope: &Envelope) -> Flow<bool> {
    if machine.watched[envelope.message.index()] {
        let output = machine
            .outbox
            .prepare_telegram(envelope, &mut machine.state.heap);
        machine.emit(output, &envelope.span)?;
        machine.grow(envelope.payload.bytes(&machine.state.heap), &envelope.span)?;
    }
    let receipt = envelope.receipt.then(|| owe_receipt(machine, envelope));
    let reception = match envelope.route {
        Route::Direct(to) => deliver(machine, to, envelope, receipt)?,
        Route::Broadcast => broadcast(machine, envelope, receipt)?,
        Route::Notify => notify(machine, envelope, receipt)?,
        Route::Cascade(top) => cascade(machine, top, envelope, receipt)?,
    };
    envelope.payload.release(&mut machine.state.heap);
    copy_done(machine, receipt)?;
    Ok(reception != Reception::Ignored)
}

/// The delivery itself counts as one copy, so that the receipt waits for its end.
fn owe_receipt(machine: &mut Machine, envelope: &Envelope) -> ReceiptId {
    envelope.payload.retain(&mut machine.state.heap);
    let post = &mut machine.work.rules.post;
    post.receipts += 1;
    post.owing.insert(ReceiptId(post.receipts), (*envelope, 1));
    ReceiptId(post.receipts)
}

/// Gives its copy to whoever has a place in a list.
fn deliver_to_place(
    machine: &mut Machine,
    (topic, position): (Topic, usize),
    envelope: &Envelope,
    receipt: Option<ReceiptId>,
) -> Flow<Reception> {
    match machine.state.subscriptions.subscribers(topic)[position].entity {
        EntityRef::NONE => Ok(Reception::Ignored),
        entity => deliver(machine, entity, envelope, receipt),
    }
}

fn notify(
    machine: &mut Machine,
    envelope: &Envelope,
    receipt: Option<ReceiptId>,
) -> Flow<Reception> {
    let (topic, mut reception) = (Topic::Observe(envelope.sender), Reception::Ignored);
    machine.charge(1, &envelope.span)?;
    for position in 0..machine.state.subscriptions.subscribers(topic).len() {
        reception = reception.max(deliver_to_place(
            machine,
            (topic, position),
            envelope,
            receipt,
        )?);
    }
    Ok(reception)
}

/// Runs of listeners with one handling component go through its compiled loop, and the rest one by one.
fn broadcast(
    machine: &mut Machine,
    envelope: &Envelope,
    receipt: Option<ReceiptId>,
) -> Flow<Reception> {
    let (topic, mut reception) = (Topic::Listen(envelope.message), Reception::Ignored);
    let (mut position, end) = (0, machine.state.subscriptions.subscribers(topic).len());
    machine.work.rules.post.broadcasting = true;
    machine.charge(1, &envelope.span)?;
    while position < end {
        let reached = match compiled_loop(machine, envelope.message, position..end) {
            Some(function) => run_loop(machine, function, envelope, position..end)?,
            None => (position, Reception::Ignored),
        };
        (position, reception) = match reached {
            (next, got) if next > position => (next, reception.max(got)),
            _ => (
                position + 1,
                reception.max(deliver_to_place(
                    machine,
                    (topic, position),
                    envelope,
                    receipt,
                )?),
            ),
        };
    }
    machine.work.rules.post.broadcasting = false;
    Ok(reception)
}

/// The loop that serves the first of some listeners. Works out their routes if they are not known.
fn compiled_loop(
    machine: &mut Machine,
    message: MessageId,
    places: std::ops::Range<usize>,
) -> Option<CodeId> {
    if machine.outbox.tracing {
        return None;
    }
    let routes = machine
        .state
        .subscriptions
        .routes(message, &mut machine.state.heap);
    for position in places.clone() {
        if machine.state.heap.words()[routes + position] != 0 {
            break;
        }
        let listener = machine
            .state
            .subscriptions
            .subscribers(Topic::Listen(message))[position]
            .entity;
        machine.state.heap.words_mut()[routes + position] =
            route(machine, listener, message).unwrap_or(GENERAL_ROUTE);
    }
    let (component, _) = rows::split_entry(machine.state.heap.words()[routes + places.start]);
    receiver(&machine.code.receivers[message.index()][0], component)?.broadcast
}

/// A listener's only component that handles a message, if no other has an `always` to be asked after it.
fn route(machine: &mut Machine, listener: EntityRef, message: MessageId) -> Option<Word> {
    let first_always = machine
        .state
        .entities
        .status_if_exists(listener)?
        .first_always;
    let first = push_receivers(
        machine,
        listener,
        &machine.code.receivers[message.index()][0],
    );
    let only = <[Instance; 1]>::try_from(&machine.work.rules.instances[first..]);
    machine.work.rules.instances.truncate(first);
    let [at] = only.ok()?;
    let words = machine.state.heap.words();
    let is_alone =
        first_always == 0 || rows::follow_always(words, listener, first_always) == (at, 0);
    is_alone.then(|| at.entry())
}

/// Whether any listener might be busy or doomed. Only a turn changes that, and a turn stops the loop.
fn may_be_hindered(machine: &Machine, envelope: &Envelope) -> bool {
    let (state, sender) = (&machine.state, envelope.sender);
    let status = state.entities.status_if_exists(sender);
    let mut held = (state.subscriptions).holders(sender, Topic::Listen(envelope.message));
    let is_bystander = status.is_some_and(|it| it.busy) && held.next().is_none();
    let has_unstarted = machine.work.rules.is_resuming || !machine.work.rules.newborn.is_empty();
    // Whoever is doomed waits among the deferred.
    has_unstarted || machine.turns.has_deferred || machine.turns.count > usize::from(is_bystander)
}

/// Gives the position that it reached, and what came of the copies so far.
fn run_loop(
    machine: &mut Machine,
    function: CodeId,
    envelope: &Envelope,
    places: std::ops::Range<usize>,
) -> Flow<(usize, Reception)> {
    let routes = machine
        .state
        .subscriptions
        .routes(envelope.message, &mut machine.state.heap);
    let base = machine.top;
    update::prepare_loop(machine, places.clone(), routes, 0);
    put_fields(machine, envelope, base + Reg::BROADCAST.index());
    machine.work.stack[base + Reg::MAY_BE_HINDERED.index()] =
        may_be_hindered(machine, envelope).into();
    machine.depth += 1;
    interpreter::call(machine, function, base)?;
    let is_handled = machine.work.stack[base + Reg::HANDLED.index()] != 0;
    let (position, opened) = update::loop_outcome(machine);
    machine.charge(position - places.start, &envelope.span)?;
    if let Some(entity) = opened {
        turn::finish(machine, entity)?;
    }
    machine.depth -= 1;
    Ok((
        position,
        if is_handled {
            Reception::Handled
        } else {
            Reception::Ignored
        },
    ))
}

fn cascade(
    machine: &mut Machine,
    top: EntityRef,
    envelope: &Envelope,
    receipt: Option<ReceiptId>,
) -> Flow<Reception> {
    if !machine.state.entities.exists(top) {
        return deliver(machine, top, envelope, receipt);
    }
    let (tree, mut reception) = (machine.state.subtree(top), Reception::Ignored);
    machine.charge(tree.len(), &envelope.span)?;
    for (entity, _) in tree {
        reception = reception.max(deliver(machine, entity, envelope, receipt)?);
        if reception == Reception::Consumed {
            break;
        }
    }
    Ok(reception)
}

/// Gives one entity its copy.
#[inline(always)]
fn deliver(
    machine: &mut Machine,
    to: EntityRef,
    envelope: &Envelope,
    receipt: Option<ReceiptId>,
) -> Flow<Reception> {
    if machine
        .state
        .entities
        .status_if_exists(to)
        .is_some_and(|status| status.is_ready())
    {
        return turn::take(
            machine,
            to,
            &envelope.span,
            #[inline(always)]
            |machine| offer(machine, to, envelope, false),
        );
    }
    match machine.state.entities.is_alive(to) {
        true => leave_copy(machine, to, envelope, receipt),
        false => machine
            .charge(1, &envelope.span)
            .and_then(|()| drop_copy(machine, to, envelope)),
    }
    .map(|()| Reception::Ignored)
}

pub(super) fn drop_copy(machine: &mut Machine, to: EntityRef, envelope: &Envelope) -> Flow {
    let why = if machine.state.entities.exists(to) {
        "despawned"
    } else {
        "not there"
    };
    let outer = machine.cause;
    machine.follow_from(envelope.cause);
    machine.trace(TraceKind::Drop, to, &envelope.span, |view| {
        (
            format!("{}: the recipient is {why}", view.show_envelope(envelope)),
            delivery(view, envelope, false),
        )
    })?;
    machine.cause = outer;
    Ok(())
}

fn delivery(view: View, envelope: &Envelope, is_receipt: bool) -> Subject {
    Subject::Delivery {
        message: envelope.message,
        label: view.show_envelope(envelope),
        sender: view.name_if_any(envelope.sender),
        is_receipt,
    }
}

fn leave_copy(
    machine: &mut Machine,
    to: EntityRef,
    envelope: &Envelope,
    receipt: Option<ReceiptId>,
) -> Flow {
    if let Some((_, copies)) = receipt.and_then(|id| machine.work.rules.post.owing.get_mut(&id)) {
        *copies += 1;
    }
    envelope.payload.retain(&mut machine.state.heap);
    machine.grow(envelope.payload.bytes(&machine.state.heap), &envelope.span)?;
    turn::hand(
        machine,
        to,
        Mail::Telegram(*envelope, receipt),
        &envelope.span,
    )
}

/// Writes a telegram's sender and fields on the stack, and gives a position that is past them.
#[inline(always)]
fn put_fields(machine: &mut Machine, envelope: &Envelope, at: usize) -> usize {
    if let Some([a, b, c]) = envelope.payload.as_inline() {
        machine.reserve_stack(at, 0)[..4].copy_from_slice(&[envelope.sender.0, a, b, c]);
        return at + 4;
    }
    let tuple = machine.layout.message(envelope.message);
    let count = machine.state.heap.types()[tuple].stride;
    machine.reserve_stack(at, 1 + count)[0] = envelope.sender.0;
    let words = envelope.payload.words(&machine.state.heap, tuple);
    machine.work.stack[at + 1..][..count].copy_from_slice(words);
    at + 1 + count
}

#[inline]
fn receiver(receivers: &[Receiver], component: crate::program::ComponentId) -> Option<&Receiver> {
    let position = receivers.binary_search_by_key(&component, |receiver| receiver.component);
    position.ok().map(|position| &receivers[position])
}

/// Pushes an entity's components that are among some receivers, in order. Gives where they start.
fn push_receivers(machine: &mut Machine, entity: EntityRef, receivers: &[Receiver]) -> usize {
    let (state, found) = (&*machine.state, &mut machine.work.rules.instances);
    let first = found.len();
    if receivers.len() <= state.entities.status(entity).components as usize {
        found.extend(
            receivers
                .iter()
                .filter_map(|receiver| state.instance(entity, receiver.component)),
        );
    } else {
        found.extend(
            state
                .instances_of(entity)
                .filter(|at| receiver(receivers, at.component).is_some()),
        );
        found[first..].sort_unstable_by_key(|at| at.component);
    }
    first
}

/// Offers a telegram to each of an entity's components, within a turn of that entity.
#[inline(always)]
pub(super) fn offer(
    machine: &mut Machine,
    to: EntityRef,
    envelope: &Envelope,
    is_receipt: bool,
) -> Flow<Reception> {
    machine.follow_from(envelope.cause);
    match machine.outbox.tracing {
        true => offer_traced(machine, to, envelope, is_receipt),
        false => offer_to_components(machine, to, envelope, is_receipt),
    }
}

#[cold]
fn offer_traced(
    machine: &mut Machine,
    to: EntityRef,
    envelope: &Envelope,
    is_receipt: bool,
) -> Flow<Reception> {
    let line = machine.outbox.position();
    machine.trace(TraceKind::Delivery, to, &envelope.span, |view| {
        let shown = view.show_envelope(envelope);
        let text = match is_receipt {
            true => format!("receipt for {shown}"),
            false => format!("{shown} from {}", view.name(envelope.sender)),
        };
        (text, delivery(view, envelope, is_receipt))
    })?;
    let reception = offer_to_components(machine, to, envelope, is_receipt)?;
    // The line stands before what the telegram caused, but its end is known only now.
    let is_handled = reception != Reception::Ignored;
    machine.outbox.amend(
        line,
        if is_handled {
            ": handled"
        } else {
            ": not handled"
        },
    );
    Ok(reception)
}

#[inline(always)]
fn offer_to_components(
    machine: &mut Machine,
    to: EntityRef,
    envelope: &Envelope,
    is_receipt: bool,
) -> Flow<Reception> {
    let receivers =
        machine.code.receivers[envelope.message.index()][usize::from(is_receipt)].as_slice();
    let end = put_fields(
        machine,
        envelope,
        machine.top + Reg::FIRST_PARAMETER.index(),
    );
    if let [only] = receivers {
        return match machine.state.instance(to, only.component) {
            Some(at) => react(machine, at, only, is_receipt, end),
            None => Ok(Reception::Ignored),
        };
    }
    let first = push_receivers(machine, to, receivers);
    let mut reception = Reception::Ignored;
    for position in first..machine.work.rules.instances.len() {
        let at = machine.work.rules.instances[position];
        if let Some(receiver) = receiver(receivers, at.component) {
            reception = reception.max(react(machine, at, receiver, is_receipt, end)?);
        }
    }
    machine.work.rules.instances.truncate(first);
    Ok(reception)
}

/// Offers a telegram to one component. It is at the top of the stack, where a function's parameters
/// go, up to `end`.
#[inline(always)]
fn react(
    machine: &mut Machine,
    at: Instance,
    receiver: &Receiver,
    is_receipt: bool,
    end: usize,
) -> Flow<Reception> {
    let (base, delivery) = (machine.top, machine.cause);
    let reception = if let Some(function) = receiver.single {
        machine.work.stack[base..base + 2].copy_from_slice(&[at.entity.0, at.row.into()]);
        interpreter::call(machine, function, base)?;
        Reception::from_word(machine.work.stack[base])
    } else {
        let telegram = Fields(base + Reg::FIRST_PARAMETER.index());
        machine.top = end;
        let reception = choice::react_in_parallel(machine, at, receiver, is_receipt, telegram);
        machine.top = base;
        reception?
    };
    machine.cause = delivery;
    Ok(reception)
}

/// Notes that a copy has been offered, and sends the receipt after the last.
#[inline]
pub(super) fn copy_done(machine: &mut Machine, receipt: Option<ReceiptId>) -> Flow {
    receipt.map_or(Ok(()), |id| count_down(machine, id))
}

fn count_down(machine: &mut Machine, id: ReceiptId) -> Flow {
    let Some((envelope, copies)) = machine.work.rules.post.owing.remove(&id) else {
        return Ok(());
    };
    if copies > 1 {
        machine
            .work
            .rules
            .post
            .owing
            .insert(id, (envelope, copies - 1));
        return Ok(());
    }
    let receipt = Envelope {
        sender: EntityRef::NONE,
        ..envelope
    };
    if machine.turns.is_full() {
        return turn::defer(
            machine,
            Deferred::Receipt(envelope.sender, receipt),
            &envelope.span,
        );
    }
    return_receipt(machine, envelope.sender, receipt)
}

/// Takes over the receipt.
pub(super) fn return_receipt(machine: &mut Machine, to: EntityRef, receipt: Envelope) -> Flow {
    if machine.state.entities.is_alive(to) {
        return turn::hand(machine, to, Mail::Receipt(receipt), &receipt.span);
    }
    drop_copy(machine, to, &receipt)?;
    receipt.payload.release(&mut machine.state.heap);
    Ok(())
}
