//! The events that wait for the game to read them.

use std::collections::{BTreeMap, VecDeque};

use super::identities::Identities;
use super::scope::{Scope, for_a_frame};
use super::{Event, Fault, Reply, Telegram, Trace};
use crate::diagnostic::Location;
use crate::run::{Engine, Output};
use crate::state::Tag;
use crate::value::EntityRef;

/// What is kept of the events that have gone unread for a whole step: how many, and their bytes.
const MOST_STALE: usize = 65_536;
const MOST_STALE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Inbox {
    /// Each with roughly its size.
    events: VecDeque<(Event, usize)>,
    bytes: usize,
    /// How many, and how many bytes, were already there when the last step began.
    stale: (usize, usize),
    missed: u64,
    /// Empty between calls, and kept so that its memory is.
    unread: VecDeque<Output>,
}

impl Inbox {
    pub fn push(&mut self, event: Event, bytes: usize) {
        self.bytes += bytes;
        self.events.push_back((event, bytes));
    }

    #[cfg(feature = "cli")]
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.missed == 0
    }

    /// Takes over a world's output, while what it refers to can still be looked up.
    pub fn collect(&mut self, engine: &mut Engine, identities: &Identities) {
        // A game that only makes calls never begins a step.
        while self.bytes as u64 > engine.limits.memory && self.drop_oldest() {}
        let mut unread = std::mem::take(&mut self.unread);
        engine.take_output(&mut unread);
        let (departed, view) = (departed(&unread), engine.view());
        let mut scope = Scope::new(view, identities, &for_a_frame(engine.limits, view));
        scope.departed = Some(&departed);
        for output in unread.drain(..) {
            let (bytes, before) = (output.bytes(), scope.allowance());
            if let Some(event) = event(output, &scope) {
                let copied = (before - scope.allowance()) as usize;
                self.push(event, bytes + copied * size_of::<serde_json::Value>());
            }
        }
        self.unread = unread;
    }

    /// Forgets the oldest of the events that nobody seems to be reading.
    pub fn begin_step(&mut self) {
        while (self.stale.0 > MOST_STALE || self.stale.1 > MOST_STALE_BYTES) && self.drop_oldest() {
        }
        self.stale = (self.events.len(), self.bytes);
    }

    /// Gives whether there was one.
    fn drop_oldest(&mut self) -> bool {
        let Some((_, size)) = self.events.pop_front() else {
            return false;
        };
        let (count, bytes) = self.stale;
        self.stale = (count.saturating_sub(1), bytes.saturating_sub(size));
        self.bytes -= size;
        self.missed += 1;
        true
    }

    pub fn take(&mut self) -> impl Iterator<Item = Event> + use<> {
        let Inbox { events, missed, .. } = std::mem::take(self);
        let missed = (missed > 0).then_some(Event::Missed(missed));
        missed
            .into_iter()
            .chain(events.into_iter().map(|(event, _)| event))
    }
}

/// A watched telegram names its sender even if that was removed straight after sending.
fn departed(outputs: &VecDeque<Output>) -> BTreeMap<EntityRef, Tag> {
    let from_first_telegram = outputs
        .iter()
        .skip_while(|output| !matches!(output, Output::Telegram(_)));
    let removals = from_first_telegram.filter_map(|output| match *output {
        Output::Despawned(entity, tag) => Some((entity, tag)),
        _ => None,
    });
    removals.collect()
}

fn event(output: Output, scope: &Scope) -> Option<Event> {
    let sources = &scope.view.program.sources;
    Some(match output {
        Output::Print(line) => Event::Print(line),
        Output::Reply {
            line,
            span,
            outcome,
        } => Event::Reply(Reply {
            line,
            location: span.map(|span| Location::new(sources, span)),
            result: outcome.transpose()?,
        }),
        Output::Fault(incident) => Event::Fault(Fault::new(sources, incident)),
        Output::Trace(entry) => Event::Trace(Trace::new(sources, *entry)?),
        Output::Telegram(dispatch) => Event::Telegram(Telegram::seen(&dispatch, scope)),
        Output::Spawned(entity, tag) => Event::Spawned(scope.identities.entity(entity, tag)),
        Output::Despawned(entity, tag) => Event::Despawned(scope.identities.entity(entity, tag)),
    })
}
