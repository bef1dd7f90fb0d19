//! The events that wait for the game to read them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::identities::Identities;
use super::scope::{Scope, for_a_frame};
use super::{
    Attachment, DatedEvent, Entity, Event, Fault, Origin, Reply, StateChange, Telegram, Trace,
};
use crate::diagnostic::Location;
use crate::program::{Program, StateId};
use crate::run::{Engine, Output};
use crate::state::{Instance, Tag};
use crate::value::{EntityRef, Value};

/// What is kept of the events that have gone unread for a whole step: how many, and their bytes.
const MOST_STALE: usize = 65_536;
const MOST_STALE_BYTES: usize = 64 << 20;

/// An event, with the origin of an entity that it reports as removed.
pub(super) struct Notice {
    pub event: Event,
    origin: Option<Origin>,
}

impl From<Event> for Notice {
    fn from(event: Event) -> Notice {
        Notice {
            event,
            origin: None,
        }
    }
}

struct Unread {
    notice: Notice,
    frame: u64,
    is_replay: bool,
    /// How many came before it, read or not.
    serial: u64,
    /// Roughly its size.
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Inbox {
    unread: VecDeque<Unread>,
    bytes: usize,
    /// How many, and how many bytes, were already there when the last step began.
    stale: (usize, usize),
    /// How many have been dropped, and the frame of the last.
    missed: Option<(u64, u64)>,
    /// How many there have ever been.
    pub total: u64,
    /// Those that the events last taken report as removed, sorted.
    departed: Vec<(Entity, Origin)>,
    /// Empty between calls, and kept so that its memory is.
    outputs: VecDeque<Output>,
}

impl Inbox {
    fn push(&mut self, notice: Notice, (frame, is_replay): (u64, bool), bytes: usize) {
        self.unread.push_back(Unread {
            notice,
            frame,
            is_replay,
            serial: self.total,
            bytes,
        });
        self.bytes += bytes;
        self.total += 1;
    }

    /// Adds events that no frame or call gave rise to, and which are therefore never a replay.
    pub fn extend(&mut self, notices: impl IntoIterator<Item = Notice>, frame: u64) {
        for notice in notices {
            self.push(notice, (frame, false), size_of::<Event>());
        }
    }

    #[cfg(feature = "cli")]
    pub fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.missed.is_none()
    }

    /// Takes over a world's output, while what it refers to can still be looked up.
    pub fn collect(&mut self, engine: &mut Engine, identities: &Identities) {
        // A game that only makes calls never begins a step.
        while self.bytes as u64 > engine.limits.memory && self.drop_oldest() {}
        let mut outputs = std::mem::take(&mut self.outputs);
        engine.take_output(&mut outputs);
        let (departed, view) = (departed(&outputs), engine.view());
        let mut scope = Scope::new(view, identities, &for_a_frame(engine.limits, view));
        scope.departed = Some(&departed);
        let date = (view.state.frame(), identities.timeline.is_repeating_events);
        for output in outputs.drain(..) {
            let (bytes, before) = (output.bytes(), scope.allowance());
            let notice = structural(&output, &engine.program, identities);
            if let Some(notice) = notice.or_else(|| event(output, &scope).map(Notice::from)) {
                let copied = (before - scope.allowance()) as usize;
                self.push(notice, date, bytes + copied * size_of::<Value>());
            }
        }
        self.outputs = outputs;
    }

    /// Forgets the oldest of the events that nobody seems to be reading.
    pub fn begin_step(&mut self) {
        while (self.stale.0 > MOST_STALE || self.stale.1 > MOST_STALE_BYTES) && self.drop_oldest() {
        }
        self.stale = (self.unread.len(), self.bytes);
    }

    /// Gives whether there was one.
    fn drop_oldest(&mut self) -> bool {
        let Some(oldest) = self.unread.pop_front() else {
            return false;
        };
        let (count, bytes) = self.stale;
        self.stale = (count.saturating_sub(1), bytes.saturating_sub(oldest.bytes));
        self.bytes -= oldest.bytes;
        self.missed = Some((self.missed.map_or(1, |it| it.0 + 1), oldest.frame));
        true
    }

    /// Takes back the unread events that have come since `total` was as given.
    pub fn take_back(&mut self, total: u64) -> Vec<Notice> {
        let kept = self.unread.partition_point(|it| it.serial < total);
        let bytes: usize = self.unread.range(kept..).map(|it| it.bytes).sum();
        self.bytes -= bytes;
        self.stale = (self.stale.0.min(kept), self.stale.1.min(self.bytes));
        self.unread.drain(kept..).map(|it| it.notice).collect()
    }

    pub fn take(&mut self) -> impl Iterator<Item = DatedEvent> + use<> {
        let mut unread = std::mem::take(&mut self.unread);
        (self.bytes, self.stale) = (0, (0, 0));
        self.departed.clear();
        for Unread { notice, .. } in &mut unread {
            if let Event::Despawned(entity) = notice.event {
                let origin = notice.origin.take();
                self.departed.extend(origin.map(|origin| (entity, origin)));
            }
        }
        self.departed.sort_unstable_by_key(|it| it.0);
        let missed = self.missed.take().map(|(count, frame)| DatedEvent {
            event: Event::Missed(count),
            frame,
            is_replay: false,
        });
        let dated = unread.into_iter().map(|it| DatedEvent {
            event: it.notice.event,
            frame: it.frame,
            is_replay: it.is_replay,
        });
        missed.into_iter().chain(dated)
    }

    /// That of an entity whose removal is unread, or was among the events last taken.
    pub fn origin(&self, entity: Entity) -> Option<&Origin> {
        if let Ok(at) = self.departed.binary_search_by_key(&entity, |it| it.0) {
            return Some(&self.departed[at].1);
        }
        let mut notices = self.unread.iter().rev().map(|it| &it.notice);
        let removal = notices.find(|it| it.event == Event::Despawned(entity))?;
        removal.origin.as_ref()
    }
}

/// A watched telegram names its sender even if that was removed straight after sending.
fn departed(outputs: &VecDeque<Output>) -> BTreeMap<EntityRef, Tag> {
    let from_first_telegram = outputs
        .iter()
        .skip_while(|output| !matches!(output, Output::Telegram(_)));
    let removals = from_first_telegram.filter_map(|output| match *output {
        Output::Despawned(entity, tag, _) => Some((entity, tag)),
        _ => None,
    });
    removals.collect()
}

/// The event for an entity, a component or a state that has come or gone.
pub(super) fn structural(
    output: &Output,
    program: &Arc<Program>,
    identities: &Identities,
) -> Option<Notice> {
    let owner = |at: Instance, tag: Tag| Attachment {
        program: program.clone(),
        entity: identities.entity(at.entity, tag),
        component: at.component,
    };
    let change = |at: Instance, tag: Tag, state: StateId| {
        let owner = owner(at, tag);
        StateChange { owner, state }
    };
    let event = match *output {
        Output::Spawned(entity, tag) => Event::Spawned(identities.entity(entity, tag)),
        Output::Despawned(entity, tag, origin) => {
            let program = program.clone();
            return Some(Notice {
                event: Event::Despawned(identities.entity(entity, tag)),
                origin: Some(Origin { program, origin }),
            });
        }
        Output::Entered(at, tag, StateId::ROOT) => Event::Attached(owner(at, tag)),
        Output::Left(at, tag, StateId::ROOT) => Event::Detached(owner(at, tag)),
        Output::Entered(at, tag, state) => Event::Entered(change(at, tag, state)),
        Output::Left(at, tag, state) => Event::Left(change(at, tag, state)),
        _ => return None,
    };
    Some(event.into())
}

/// The event for any other output.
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
        Output::Spawned(..) | Output::Despawned(..) | Output::Entered(..) | Output::Left(..) => {
            return None;
        }
    })
}
