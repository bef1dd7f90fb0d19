//! Sending and delivering telegrams, and their receipts.

use std::collections::BTreeMap;

use super::choose::{Reception, Stimulus};
use super::turn::{Deferred, Mail};
use super::{Flow, Machine};
use crate::program::Route;
use crate::run::state::Agenda;
use crate::run::{Dispatch, Happening, Output, Subject, Task, Telegram, Topic, TraceKind};
use crate::value::EntityRef;

/// With this many turns open a telegram waits for the operation to end, so a long chain works.
const MOST_OPEN_TURNS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ReceiptId(u64);

#[derive(Default)]
pub(super) struct Post {
    /// A broadcast is going round its listeners.
    broadcasting: bool,
    /// Telegrams that owe a receipt, each with how many copies have yet to be offered.
    owing: BTreeMap<ReceiptId, (Telegram, usize)>,
    receipts: u64,
}

impl Machine<'_> {
    /// Sends a telegram, and gives its timer ID, or 0 if it had no delay.
    ///
    /// With `indexed` the ID can be looked up at once.
    #[inline]
    pub fn send(&mut self, mut dispatch: Dispatch, delay: i64, indexed: bool) -> Flow<u64> {
        let span = dispatch.telegram.span;
        dispatch.telegram.cause =
            self.link(Happening::Send, dispatch.telegram.sender, &span, |view| {
                let (telegram, to) = (
                    view.show_telegram(&dispatch.telegram),
                    view.show_route(dispatch.route),
                );
                let later =
                    (delay > 0).then(|| format!(" after {}", view.program.clock.format(delay)));
                (
                    format!("{telegram} to {to}{}", later.unwrap_or_default()),
                    Subject::Telegram(dispatch.telegram.message),
                )
            })?;
        if delay <= 0 {
            return self.send_now(dispatch).map(|()| 0);
        }
        let due = self.due_after(self.state.now(), delay, self.this(), &span)?;
        self.grow(Agenda::BYTES_PER_TASK, &span)?;
        Ok(self
            .state
            .agenda
            .add(Task::Telegram(dispatch), due, indexed))
    }

    fn send_now(&mut self, dispatch: Dispatch) -> Flow {
        let span = dispatch.telegram.span;
        let (waits, opens_turn) = match dispatch.route {
            Route::Direct(to) => (false, self.state.entities.is_alive(to) && !self.is_busy(to)),
            Route::Broadcast => (self.work.post.broadcasting, true),
            Route::Notify => (false, true),
            Route::Cascade(_) => (true, true),
        };
        if waits || self.work.turns.open.len() >= MOST_OPEN_TURNS {
            return self.defer(Deferred::Dispatch(dispatch), &span);
        }
        if opens_turn {
            self.check_depth(&span)?;
        }
        self.dispatch(&dispatch).map(drop)
    }

    /// Delivers a telegram along its route, and gives whether anyone has handled it yet.
    pub fn dispatch(&mut self, dispatch: &Dispatch) -> Flow<bool> {
        let telegram = &dispatch.telegram;
        if self.state.outbox.watched[telegram.message.index()] {
            self.emit(Output::Telegram(dispatch.clone()), &telegram.span)?;
        }
        let receipt = dispatch.receipt.then(|| self.owe_receipt(telegram));
        let reception = match dispatch.route {
            Route::Direct(to) => self.deliver(to, telegram, receipt)?,
            Route::Broadcast => {
                self.work.post.broadcasting = true;
                let reception =
                    self.go_round(Topic::Listen(telegram.message), telegram, receipt)?;
                self.work.post.broadcasting = false;
                reception
            }
            Route::Notify => self.go_round(Topic::Observe(telegram.sender), telegram, receipt)?,
            Route::Cascade(top) => self.cascade(top, telegram, receipt)?,
        };
        self.copy_done(receipt)?;
        Ok(reception != Reception::Ignored)
    }

    /// The delivery itself counts as one copy, so that the receipt waits for its end.
    fn owe_receipt(&mut self, telegram: &Telegram) -> ReceiptId {
        let post = &mut self.work.post;
        post.receipts += 1;
        post.owing
            .insert(ReceiptId(post.receipts), (telegram.clone(), 1));
        ReceiptId(post.receipts)
    }

    fn go_round(
        &mut self,
        topic: Topic,
        telegram: &Telegram,
        receipt: Option<ReceiptId>,
    ) -> Flow<Reception> {
        let subscribed = self.state.subscriptions.roster(topic).len();
        self.charge(1, &telegram.span)?;
        let handled = self.deliver_round((topic, subscribed), telegram, receipt)?;
        Ok(if handled {
            Reception::Handled
        } else {
            Reception::Ignored
        })
    }

    fn cascade(
        &mut self,
        top: EntityRef,
        telegram: &Telegram,
        receipt: Option<ReceiptId>,
    ) -> Flow<Reception> {
        if !self.state.entities.exists(top) {
            return self.deliver(top, telegram, receipt);
        }
        let tree = self.state.entities.subtree(top);
        self.charge(tree.len(), &telegram.span)?;
        let mut reception = Reception::Ignored;
        for (entity, _) in tree {
            reception = reception.max(self.deliver(entity, telegram, receipt)?);
            if reception == Reception::Consumed {
                break;
            }
        }
        Ok(reception)
    }

    /// Gives one entity its copy.
    #[inline]
    pub(super) fn deliver(
        &mut self,
        to: EntityRef,
        telegram: &Telegram,
        receipt: Option<ReceiptId>,
    ) -> Flow<Reception> {
        if !self.state.entities.is_alive(to) {
            return self.drop_copy(to, telegram).map(|()| Reception::Ignored);
        }
        if self.is_busy(to) {
            return self
                .leave_copy(to, telegram, receipt)
                .map(|()| Reception::Ignored);
        }
        self.turn(to, &telegram.span, |machine| {
            machine.offer(to, telegram, false)
        })
    }

    fn drop_copy(&mut self, to: EntityRef, telegram: &Telegram) -> Flow {
        self.charge(1, &telegram.span)?;
        let why = if self.state.entities.exists(to) {
            "despawned"
        } else {
            "not there"
        };
        let outer = self.cause;
        self.follow_from(telegram.cause);
        self.trace_about(TraceKind::Drop, to, &telegram.span, |view| {
            (
                format!("{}: the recipient is {why}", view.show_telegram(telegram)),
                Subject::Telegram(telegram.message),
            )
        })?;
        self.cause = outer;
        Ok(())
    }

    fn leave_copy(
        &mut self,
        to: EntityRef,
        telegram: &Telegram,
        receipt: Option<ReceiptId>,
    ) -> Flow {
        if let Some((_, copies)) = receipt.and_then(|id| self.work.post.owing.get_mut(&id)) {
            *copies += 1;
        }
        self.hand(
            to,
            Mail::Telegram(telegram.clone(), receipt),
            &telegram.span,
        )
    }

    /// Offers a telegram to each of an entity's components, within a turn of that entity.
    #[inline]
    pub(super) fn offer(
        &mut self,
        to: EntityRef,
        telegram: &Telegram,
        is_receipt: bool,
    ) -> Flow<Reception> {
        let outbox = &self.state.outbox;
        let traced = outbox.tracing.then_some(outbox.unread.len());
        self.follow_from(telegram.cause);
        self.trace_about(TraceKind::Delivery, to, &telegram.span, |view| {
            let shown = view.show_telegram(telegram);
            match is_receipt {
                true => (
                    format!("receipt for {shown}"),
                    Subject::Receipt(telegram.message),
                ),
                false => (
                    format!("{shown} from {}", view.name(telegram.sender)),
                    Subject::Telegram(telegram.message),
                ),
            }
        })?;
        let delivery = self.cause;
        let stimulus = if is_receipt {
            Stimulus::Receipt(telegram)
        } else {
            Stimulus::Telegram(telegram)
        };
        let shape = self.state.entities.status(to).shape;
        let (mut reception, mut next) = (Reception::Ignored, 0);
        while let Some(&component) = self.state.shapes.components(shape).get(next) {
            next += 1;
            if self.layout.chart(component).may_handle(telegram.message)
                && let Some(at) = self.state.store.instance(to, component)
            {
                reception = reception.max(self.react(at, stimulus)?);
                self.cause = delivery;
            }
        }
        // The line stands before what the telegram caused, but its end is known only now.
        if let Some(Output::Trace(entry)) =
            traced.and_then(|at| self.state.outbox.unread.get_mut(at))
        {
            entry.text += if reception == Reception::Ignored {
                ": not handled"
            } else {
                ": handled"
            };
        }
        Ok(reception)
    }

    /// Notes that a copy has been offered, and sends the receipt after the last.
    #[inline]
    pub(super) fn copy_done(&mut self, receipt: Option<ReceiptId>) -> Flow {
        receipt.map_or(Ok(()), |id| self.count_down(id))
    }

    fn count_down(&mut self, id: ReceiptId) -> Flow {
        let Some((telegram, copies)) = self.work.post.owing.remove(&id) else {
            return Ok(());
        };
        if copies > 1 {
            self.work.post.owing.insert(id, (telegram, copies - 1));
            return Ok(());
        }
        let (to, span) = (telegram.sender, telegram.span);
        let receipt = Telegram {
            sender: EntityRef::NONE,
            ..telegram
        };
        if self.work.turns.open.len() >= MOST_OPEN_TURNS {
            return self.defer(Deferred::Receipt(to, receipt), &span);
        }
        self.return_receipt(to, receipt)
    }

    pub(super) fn return_receipt(&mut self, to: EntityRef, receipt: Telegram) -> Flow {
        if !self.state.entities.is_alive(to) {
            return self.drop_copy(to, &receipt);
        }
        let span = receipt.span;
        self.hand(to, Mail::Receipt(receipt), &span)
    }
}
