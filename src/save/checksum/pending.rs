//! Hashing what is yet to happen: timers, delayed telegrams, scheduled calls and queued lines.

use super::Checksum;
use super::digest::Digest;
use crate::program::Route;
use crate::save::capture::pending::{Item, put_in_order};
use crate::state::{
    Callee, Envelope, Job, LinePiece, QueuedLine, REAL_TIME, ScheduledCall, Waiting, list,
};
use crate::value::EntityRef;

impl Checksum<'_> {
    pub(super) fn pending(&mut self) -> Digest {
        let (view, timers) = (self.view, &self.view.state.timers);
        let mut all = Vec::with_capacity(timers.most_pending());
        view.state_timers(|_| true).for_each(|(alarm, at)| {
            let digest = Digest::of(self.ranks.of(at.entity)).then(alarm.timer as u64);
            all.push(Item::alarm(view, alarm, at, digest));
        });
        let living = timers.living_keepers(&view.state.entities);
        timers.jobs().for_each(|waiting| {
            let digest = self.job(&waiting, &living);
            all.push(Item::job(waiting.number, waiting.due, digest));
        });
        put_in_order(&mut all);
        let digests = all.iter().map(|item| item.what.then_signed(item.time));
        digests.fold(Digest::EMPTY, Digest::then)
    }

    #[inline]
    fn job(&mut self, waiting: &Waiting, living: impl Fn(EntityRef) -> EntityRef) -> Digest {
        // Its `Item` has the time and the number.
        let Waiting {
            id,
            due: _,
            number: _,
            keeper,
            ref job,
        } = *waiting;
        let keeper = match living(keeper) {
            REAL_TIME => u32::MAX,
            entity => self.ranks.of(entity),
        };
        // No alarm starts so, since each has an entity.
        let digest = Digest::of(0u8).then(id).then(keeper);
        match job {
            Job::Telegram(envelope) => self.telegram(digest.then(false), envelope),
            Job::Call(call) => self.call(digest.then(true), call),
        }
    }

    #[inline]
    fn telegram(&mut self, digest: Digest, envelope: &Envelope) -> Digest {
        let Envelope {
            message,
            sender,
            route,
            receipt,
            ref payload,
            span: _,
            cause: _,
        } = *envelope;
        let (way, to): (u8, EntityRef) = match route {
            Route::Direct(to) => (0, to),
            Route::Broadcast => (1, EntityRef::NONE),
            Route::Notify => (2, EntityRef::NONE),
            Route::Cascade(top) => (3, top),
        };
        let digest = digest.then(message.0).then(receipt).then(way);
        let digest = digest.then(self.ranks.of(sender)).then(self.ranks.of(to));
        let (heap, tuple) = (&self.view.state.heap, self.view.layout.message(message));
        self.values
            .members(digest, payload.words(heap, tuple), tuple)
    }

    fn call(&mut self, digest: Digest, call: &ScheduledCall) -> Digest {
        let ScheduledCall {
            ref callee,
            entity,
            every,
            span: _,
            cause: _,
        } = *call;
        let digest = digest.then(self.ranks.of(entity)).then(every.is_some());
        let digest = digest.then_signed(every.unwrap_or(0));
        match *callee {
            Callee::Print(ref value) => digest.then(u64::MAX).then(self.values.kept(value)),
            Callee::Function(id, arguments) => {
                let tuple = self.view.layout.parameters[id.index()];
                let words = list::elements(&self.view.state.heap, arguments, tuple);
                self.values.members(digest.then(id.0), words, tuple)
            }
        }
    }

    pub(super) fn commands(&mut self) -> Digest {
        let mut digest = Digest::EMPTY;
        for QueuedLine { pieces, span: _ } in &self.view.state.commands {
            digest = digest.then(pieces.len() as u64);
            for piece in pieces {
                digest = digest
                    .then_bytes(piece.text().as_bytes())
                    .then(match piece {
                        LinePiece::Text(_) => Digest::EMPTY,
                        LinePiece::Data(value, _) => self.values.kept(value),
                    });
            }
        }
        digest
    }
}
