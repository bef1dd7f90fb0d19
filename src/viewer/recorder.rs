//! Following a world with its trace on, and keeping as much as a page can hold.

use std::collections::VecDeque;

use super::entities::{Followed, MOST_FOLLOWED};
use super::pending::Waiting;
use super::quotes::{Quotes, shorten};
use super::recording::{Component, Event, Recording};
use crate::diagnostic::Span;
use crate::program::Program;
use crate::run::{Engine, Happening, Outbox, Output, StandIns, Subject, TraceEntry};
use crate::state::{Cause, Incident};

/// Roughly the bytes of a recording at which the run is cut.
const MOST_BYTES: usize = 8 << 20;
/// Roughly what an event takes in the page, beside its text and its entity's name.
const BYTES_PER_EVENT: usize = 90;

#[derive(Default)]
pub(crate) struct Recorder {
    seed: u64,
    followed: Followed,
    waiting: Waiting,
    places: Quotes,
    events: Vec<Event>,
    bytes: usize,
    problems: u64,
    has_dropped_events: bool,
    /// It was full when another frame was to run.
    is_cut: bool,
    /// From before a reload in the present frame: the output, and the names of those that spawned.
    earlier: (VecDeque<Output>, Vec<String>),
}

fn recording(mut recorder: Recorder, engine: &Engine) -> Recording {
    let (program, frame) = (&engine.program, engine.state.frame());
    let mut notices = Vec::new();
    if let Some(halt) = &engine.state.halt {
        let event = recorder.incident("halt", program, halt);
        recorder.events.push(event);
        notices.push(format!(
            "The world halted in frame {frame}: it {}.",
            halt.message
        ));
    } else if recorder.has_dropped_events || recorder.is_cut {
        let partly = if recorder.has_dropped_events {
            ", whose last events are left out"
        } else {
            ""
        };
        notices.push(format!(
            "A page holds about {} MiB of a run, so this one is cut at frame {frame}{partly}.",
            MOST_BYTES >> 20
        ));
    }
    if recorder.followed.left_out > 0 {
        let left_out = recorder.followed.left_out;
        notices.push(format!("A page follows {MOST_FOLLOWED} entities at a time, so {left_out} and their events are left out."));
    }
    Recording {
        world: program.name.clone(),
        tick_rate: program.clock.tick_rate,
        seed: recorder.seed.to_string(),
        last_frame: frame,
        notices,
        problems: recorder.problems,
        components: components(program),
        messages: program
            .messages
            .iter()
            .map(|message| message.declared.name.clone())
            .collect(),
        globals: recorder.followed.globals,
        clock: recorder.followed.clock,
        entities: recorder.followed.all,
        events: recorder.events,
        pending: recorder.waiting.all,
        places: recorder.places.into_list(),
    }
}

fn components(program: &Program) -> Vec<Component> {
    let described = program.components.iter().map(|component| Component {
        name: component.declared.name.clone(),
        doc: component.declared.doc.clone(),
        states: component
            .states
            .iter()
            .map(|state| (state.declared.name.clone(), state.children.is_empty()))
            .collect(),
    });
    described.collect()
}

impl Recorder {
    /// Takes over the output of an engine that has not started.
    pub fn new(engine: &mut Engine, seed: u64) -> Recorder {
        let outbox = &mut engine.outbox;
        (outbox.tracing, outbox.linking) = (true, true);
        (outbox.reports_spawns, outbox.is_recorded) = (true, true);
        Recorder {
            seed,
            ..Recorder::default()
        }
    }

    /// Notes a frame that is over, and gives whether there is room for another.
    pub fn end_frame(&mut self, engine: &mut Engine) -> bool {
        if !self.is_cut {
            self.note_frame(engine);
            self.is_cut = self.is_full();
        }
        !self.is_cut
    }

    /// A reload makes a new engine, with other references. Gives what [`Self::after_reload`] needs.
    pub fn before_reload(&mut self, engine: &mut Engine) -> Outbox {
        let mut outputs = VecDeque::new();
        engine.take_output(&mut outputs);
        for output in outputs {
            match output {
                Output::Spawned(entity, _) if engine.state.entities.exists(entity) => {
                    self.earlier.1.push(engine.view().name(entity));
                }
                Output::Spawned(..) => {}
                other => self.earlier.0.push_back(other),
            }
        }
        std::mem::take(&mut engine.outbox)
    }

    pub fn after_reload(&mut self, engine: &mut Engine, outbox: Outbox) {
        engine.outbox = outbox;
        self.followed.rebind(engine.view());
        self.waiting.forget(engine.state.frame());
    }

    /// Notes the last frame.
    pub fn finish(mut self, engine: &mut Engine) -> Recording {
        if !self.is_cut {
            self.note_frame(engine);
        }
        recording(self, engine)
    }

    fn is_full(&self) -> bool {
        self.bytes + self.followed.bytes + self.waiting.bytes > MOST_BYTES
    }

    fn note_frame(&mut self, engine: &mut Engine) {
        let (mut outputs, names) = std::mem::take(&mut self.earlier);
        engine.take_output(&mut outputs);
        let view = engine.view();
        let spawned = outputs.iter().filter_map(|output| match output {
            Output::Spawned(entity, _) => Some(*entity),
            _ => None,
        });
        let newcomers = if view.state.frame() == 0 {
            view.state.entities.by_age()
        } else {
            let earlier = names.iter().filter_map(|name| view.find(name));
            earlier.chain(spawned).collect()
        };
        self.followed.admit(view, newcomers);
        for output in outputs {
            if let Some(mut event) = self.event(view.program, output) {
                event.frame = view.state.frame();
                self.keep(event);
            }
        }
        // A halt leaves a turn half done.
        if view.state.halt.is_none() || view.state.frame() == 0 {
            let (places, has_changed) = (&mut self.places, engine.state.changed_since_update);
            self.followed
                .note_frame(&mut engine.machine(&mut StandIns), places);
            // A machine is taken to change the world, which would keep it from coming to rest.
            engine.state.changed_since_update = has_changed;
            self.waiting
                .note_frame(engine.view(), &self.followed, places);
        }
    }

    fn keep(&mut self, event: Event) {
        if self.is_full() {
            self.has_dropped_events = true;
            return;
        }
        self.bytes +=
            event.text.len() + event.entity.as_ref().map_or(0, String::len) + BYTES_PER_EVENT;
        self.events.push(event);
    }

    fn event(&mut self, program: &Program, output: Output) -> Option<Event> {
        let plain = |kind: &str, text: &str| Event {
            kind: kind.to_owned(),
            text: shorten(text),
            ..Event::default()
        };
        Some(match output {
            Output::Print(line) => plain("print", &line),
            Output::Reply {
                outcome: Ok(reply), ..
            } => plain("reply", &reply?),
            Output::Reply {
                line,
                span,
                outcome: Err(why),
            } => {
                self.problems += 1;
                let text = format!("the command `{}` failed: {why}", shorten(&line));
                Event {
                    text,
                    place: span.and_then(|span| self.place(program, span)),
                    ..plain("fault", "")
                }
            }
            Output::Fault(fault) => self.incident("fault", program, &fault),
            Output::Trace(entry) => self.traced(program, *entry)?,
            Output::Telegram(_) | Output::Spawned(..) | Output::Despawned(..) => return None,
            Output::Entered(..) | Output::Left(..) => return None,
        })
    }

    fn place(&mut self, program: &Program, span: Span) -> Option<usize> {
        (span != Span::default()).then(|| self.places.note(&program.sources, span))
    }

    fn incident(&mut self, kind: &str, program: &Program, incident: &Incident) -> Event {
        self.problems += 1;
        Event {
            frame: incident.frame,
            kind: kind.to_owned(),
            text: incident.message.clone(),
            entity: incident.entity.clone(),
            place: self.place(program, incident.span),
            ..Event::default()
        }
    }

    fn traced(&mut self, program: &Program, mut entry: TraceEntry) -> Option<Event> {
        if entry
            .entity
            .as_ref()
            .is_some_and(|name| !self.followed.covers(name))
        {
            return None;
        }
        self.waiting.origins.link(&mut entry);
        let kind = match (entry.happening, &entry.subject) {
            (_, Subject::Receipt(_)) => "receipt".to_owned(),
            (Happening::Traced(kind), _) => kind.to_string(),
            (Happening::Send, _) => "send".to_owned(),
            (Happening::Schedule, _) => "schedule".to_owned(),
            (Happening::StateTimer, _) => "timer".to_owned(),
            (Happening::Command, _) => "command".to_owned(),
        };
        let (message, states) = match entry.subject {
            Subject::Nothing | Subject::Wait(..) | Subject::Lasts(_) => (None, None),
            Subject::Telegram(id) | Subject::Receipt(id) => (Some(id.0), None),
            Subject::States(id, states) => (
                None,
                Some((id.0, states.iter().map(|state| state.0).collect())),
            ),
        };
        Some(Event {
            frame: entry.frame,
            kind,
            text: shorten(&entry.text),
            id: Some(entry.id.0),
            cause: (entry.cause != Cause::default()).then_some(entry.cause.0),
            place: self.place(program, entry.span),
            entity: entry.entity,
            message,
            states,
        })
    }
}
