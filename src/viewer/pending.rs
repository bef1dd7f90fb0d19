//! Noting from when until when each timer, delayed telegram and scheduled call was pending.

use std::collections::{BTreeMap, HashSet};

use super::clocks::note_countdown;
use super::entities::Followed;
use super::origins::Origins;
use super::quotes::{Quotes, shorten};
use super::recording::{Pending, Track};
use crate::diagnostic::Span;
use crate::program::Route;
use crate::run::{Task, View};
use crate::state::layout::TimerKind;
use crate::state::{Cause, Exporter};
use crate::value::EntityRef;

/// Roughly what one takes in the page, beside its text and its countdown.
const BYTES_EACH: usize = 100;

#[derive(Default)]
pub(super) struct Waiting {
    pub all: Vec<Pending>,
    pub origins: Origins,
    /// By the timer queue's number, the position of each that is not over.
    open: BTreeMap<u64, usize>,
    pub bytes: usize,
}

/// Something pending that concerns a followed entity, or none at all.
struct Found {
    entities: Vec<String>,
    text: String,
    span: Span,
    cause: Cause,
}

/// What is pending at the end of a frame, by number.
#[derive(Default)]
struct Survey {
    /// When each is due, and on whose clock.
    dues: BTreeMap<u64, (i64, EntityRef)>,
    new: BTreeMap<u64, Found>,
}

impl Waiting {
    /// Ends them all, because their numbers have changed. Those still pending are then met anew.
    pub fn forget(&mut self, frame: u64) {
        for at in std::mem::take(&mut self.open).into_values() {
            self.all[at].over = Some(frame);
        }
    }

    pub fn note_frame(&mut self, view: View, followed: &Followed, places: &mut Quotes) {
        let (mut survey, frame) = (Survey::default(), view.state.frame());
        self.survey_state_timers(view, followed, &mut survey);
        self.survey_jobs(view, followed, &mut survey);
        let is_over = |number: &u64, _: &mut usize| !survey.dues.contains_key(number);
        for (_, at) in self.open.extract_if(.., is_over) {
            self.all[at].over = Some(frame);
        }
        for (number, found) in survey.new {
            let text = shorten(&found.text);
            self.bytes += text.len() + BYTES_EACH;
            self.open.insert(number, self.all.len());
            self.all.push(Pending {
                set: frame,
                over: None,
                countdown: Track::new(),
                entities: found.entities,
                text,
                place: places.note(&view.program.sources, found.span),
                cause: found.cause.0,
            });
        }
        for (number, &at) in &self.open {
            self.bytes += note_countdown(view, survey.dues[number], &mut self.all[at].countdown);
        }
    }

    fn survey_state_timers(&self, view: View, followed: &Followed, survey: &mut Survey) {
        let rows = followed_rows(view, followed);
        for (alarm, at) in view.state_timers(|row| rows.contains(&row)) {
            // An `every` that has no sound period is not due at any time.
            if let TimerKind::Retry(_) = view.layout.timers[alarm.timer].kind {
                continue;
            }
            survey.dues.insert(alarm.number, (alarm.due, at.entity));
            if !self.open.contains_key(&alarm.number) {
                let name = view.name(at.entity);
                let found = Found {
                    cause: self.origins.of(&name, view.timer_subject(alarm.timer)),
                    entities: vec![name],
                    text: view.show_state_timer(alarm.timer),
                    span: view.state_timer_span(alarm.timer, at),
                };
                survey.new.insert(alarm.number, found);
            }
        }
    }

    fn survey_jobs(&self, view: View, followed: &Followed, survey: &mut Survey) {
        let names: BTreeMap<EntityRef, &str> = followed.references().collect();
        let named = |concerned: &[EntityRef]| {
            let known = concerned.iter().filter_map(|entity| names.get(entity));
            let known: Vec<String> = known.map(|&name| name.to_owned()).collect();
            let exists = |&entity: &EntityRef| view.state.entities.exists(entity);
            (!known.is_empty() || !concerned.iter().any(exists)).then_some(known)
        };
        let living = view.state.timers.living_keepers(&view.state.entities);
        let mut exporter = Exporter::unlimited();
        for waiting in view.state.timers.jobs() {
            if !self.open.contains_key(&waiting.number) {
                let task = view.pending(&waiting, &mut exporter).task;
                let Some(found) = describe(view, &task, named) else {
                    continue;
                };
                survey.new.insert(waiting.number, found);
            }
            survey
                .dues
                .insert(waiting.number, (waiting.due, living(waiting.keeper)));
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
    task: &Task,
    named: impl Fn(&[EntityRef]) -> Option<Vec<String>>,
) -> Option<Found> {
    Some(match task {
        Task::Call(call) => Found {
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
                entities: named(&[dispatch.sender, to])?,
                text: view.show_dispatch(dispatch),
                span: dispatch.span,
                cause: dispatch.cause,
            }
        }
    })
}
