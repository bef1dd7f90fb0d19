//! Noting from when until when each timer, delayed telegram and scheduled call was pending.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::entities::Followed;
use super::quotes::{Quotes, shorten};
use super::recording::Pending;
use crate::diagnostic::Span;
use crate::program::Route;
use crate::run::{Task, View};
use crate::state::{Cause, Exporter, StateAlarm};
use crate::value::{Clock, EntityRef};

/// Roughly what one takes in the page, beside its text.
const BYTES_EACH: usize = 110;

#[derive(Default)]
pub(super) struct Waiting {
    pub all: Vec<Pending>,
    /// By the timer queue's number, the position of each that is not over.
    open: BTreeMap<u64, usize>,
    pub bytes: usize,
}

/// Something pending that concerns a followed entity, or none at all.
struct Found {
    due: i64,
    entities: Vec<String>,
    text: String,
    span: Span,
    cause: Cause,
}

impl Waiting {
    pub fn note_frame(&mut self, view: View, followed: &Followed, places: &mut Quotes) {
        let names: BTreeMap<EntityRef, &str> = followed.references().collect();
        let named = |concerned: &[EntityRef]| {
            let known: Vec<String> = concerned
                .iter()
                .filter_map(|entity| Some((*names.get(entity)?).to_owned()))
                .collect();
            (!known.is_empty()
                || concerned
                    .iter()
                    .all(|&entity| !view.state.entities.exists(entity)))
            .then_some(known)
        };
        let (mut still, mut new) = (BTreeSet::new(), BTreeMap::new());
        let mut is_old = |number: u64| self.open.contains_key(&number) && still.insert(number);
        let rows = followed_rows(view, followed);
        for (
            StateAlarm {
                timer, due, number, ..
            },
            at,
        ) in view.state_timers(|row| rows.contains(&row))
        {
            let owner = at.entity;
            if let Some(entities) = (!is_old(number)).then(|| named(&[owner])).flatten() {
                let span = view.state_timer_span(timer, at);
                let (text, cause) = (view.show_state_timer(timer), Cause::default());
                new.insert(
                    number,
                    Found {
                        due,
                        entities,
                        text,
                        span,
                        cause,
                    },
                );
            }
        }
        let mut exporter = Exporter::unlimited();
        for waiting in view
            .state
            .timers
            .jobs()
            .filter(|waiting| !is_old(waiting.number))
        {
            let pending = view.pending(&waiting, &mut exporter);
            let found = describe(view, pending.due, &pending.task, named);
            new.extend(found.map(|found| (pending.number, found)));
        }
        let frame = view.state.frame();
        for (_, at) in self
            .open
            .extract_if(.., |number, _| !still.contains(number))
        {
            self.all[at].over = Some(frame);
        }
        for (
            number,
            Found {
                due,
                entities,
                text,
                span,
                cause,
            },
        ) in new
        {
            let (text, place) = (shorten(&text), places.note(&view.program.sources, span));
            self.bytes += text.len() + BYTES_EACH;
            self.open.insert(number, self.all.len());
            self.all.push(Pending {
                set: frame,
                over: None,
                due: Clock::frame_at(due),
                entities,
                text,
                place,
                cause: cause.0,
            });
        }
    }
}

/// The rows of the entities that are followed.
fn followed_rows(view: View, followed: &Followed) -> HashSet<u32> {
    let instances = followed
        .references()
        .flat_map(|(entity, _)| view.state.instances_of(entity));
    instances.map(|at| at.row).collect()
}

fn describe(
    view: View,
    due: i64,
    task: &Task,
    named: impl Fn(&[EntityRef]) -> Option<Vec<String>>,
) -> Option<Found> {
    Some(match task {
        Task::Call(call) => Found {
            due,
            entities: named(&[call.entity])?,
            text: format!("call {}", view.show_call(call.function, &call.args)),
            span: call.span,
            cause: call.cause,
        },
        Task::Telegram(dispatch) => {
            let to = match dispatch.route {
                Route::Direct(to) | Route::Cascade(to) => to,
                Route::Broadcast | Route::Notify => EntityRef::NONE,
            };
            Found {
                due,
                entities: named(&[dispatch.sender, to])?,
                text: view.show_dispatch(dispatch),
                span: dispatch.span,
                cause: dispatch.cause,
            }
        }
    })
}
