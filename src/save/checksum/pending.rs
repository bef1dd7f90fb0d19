//! Hashing what is yet to happen: timers, delayed telegrams, scheduled calls and queued lines.

use super::Checksum;
use super::digest::Digest;
use crate::program::Route;
use crate::save::agenda::Agenda;
use crate::state::{
    Callee, Envelope, Job, LinePiece, QueuedLine, REAL_TIME, ScheduledCall, Waiting, list,
};
use crate::value::EntityRef;

impl Checksum<'_> {
    pub(super) fn pending(&mut self) -> Digest {
        let (view, ranks) = (self.view, self.ranks);
        let living = view.state.timers.living_keepers(&view.state.entities);
        let agenda = Agenda::new(
            view,
            |alarm, at| Digest::EMPTY.then_both(ranks.of(at.entity), alarm.timer as u32),
            #[inline(always)]
            |waiting| self.job(waiting, &living),
        );
        let digests = agenda.in_order().map(|(time, it)| it.then_signed(time));
        digests.fold(Digest::EMPTY, Digest::then)
    }

    #[inline(always)]
    pub(super) fn job(
        &mut self,
        waiting: &Waiting,
        living: impl Fn(EntityRef) -> EntityRef,
    ) -> Digest {
        // The agenda has the time and the number.
        let Waiting {
            id,
            due: _,
            number: _,
            keeper,
            ref job,
        } = *waiting;
        let keeper = match self.ranks.of(keeper) {
            0 => match living(keeper) {
                REAL_TIME => u32::MAX,
                heir => self.ranks.of(heir),
            },
            rank => rank,
        };
        let id = self.values.timer(id);
        let of_kind = |kind: u32| Digest::of(id).then_both(keeper, kind);
        match job {
            Job::Telegram(envelope) => self.telegram(of_kind(0), envelope),
            Job::Call(call) => self.call(of_kind(1), call),
        }
    }

    #[inline(always)]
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
        let (way, to): (u32, EntityRef) = match route {
            Route::Direct(to) => (0, to),
            Route::Broadcast => (1, EntityRef::NONE),
            Route::Notify => (2, EntityRef::NONE),
            Route::Cascade(top) => (3, top),
        };
        let digest = digest.then_both(message.0, 2 * way + u32::from(receipt));
        let digest = digest.then_both(self.ranks.of(sender), self.ranks.of(to));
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
